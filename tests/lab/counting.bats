#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What --exact counts, and what it does not.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"
find_lab_kernel

toggle=(--exact mprotect --pages base --size 400K --boots 1 --repeat 1)
# shellcheck disable=SC2016 # the guest expands it: more work in each boot, alike on both sides
unsettled=(--exec 'seq "$(tr -dc 1-9 </faultline/boot)0000" >/dev/null')

@test "work left to RCU or to a kernel thread is counted, though the window ends before it runs" {
	for plant in rcu_work thread_work; do
		rm -rf out
		exits 1 lab_ab $plant "${toggle[@]}" --time 0.004
		difference | within 57000 66000
	done
}

@test "a boot that goes on for seconds is waited for, and a kernel that is never idle is refused" {
	lab_ab busy_boot "${toggle[@]}" || [ $? = 1 ]
	field change_pct out | within -0.2 0.2
	sed -n 's/^boot_work_instructions,\([0-9]*\).*/\1/p' out/bad/*/boot.csv | within 5e7 1e9
	rm -r out
	exits 3 lab_ab busy "${toggle[@]}"
	says 'the guest never became idle'
	[ -z "$(values out/bad instructions)" ]
}

@test "idle time is left out with a periodic tick too, and a program's own clock is not trusted with it" {
	lab_ab 'none nohz=off' --exact --exec 'sleep 0.4' --boots 1 --repeat 1 || [ $? = 1 ]
	[ "$(values out instructions | wc -l)" = 2 ]
	values out instructions | within 1e6 8e6
	exits 3 faultline ab --kernel "k=$image" --exact --exec 'sleep 0.1; echo 100' --pick '[0-9]+' --unit ms --repeat 1 --out own
	says 'would count idle time'
}

@test "a point that two boots have settled is not counted again, and an open one is" {
	output=$(lab_ab none --exact mprotect --pages base --size 400K --smallest 5 "${unsettled[@]}" 2>&1)
	[ "$(values out/bad instructions mprotect | wc -l)" = 2 ]
	boots=$(values out/bad instructions exec | wc -l)
	says "2 to $boots boots"
}

@test "a point that a crash kept from one boot is counted in the next ones" {
	output=$(lab_ab panic --exact hugetlb_fork mprotect --tasks 1 --smallest 5 "${unsettled[@]}" 2>&1) || [ $? = 1 ]
	says 'bad misbehaved in hugetlb_fork'
	[ -z "$(values out/bad/boot-1 instructions mprotect)" ]
	[ "$(values out/bad instructions 'mprotect.*,base,' | wc -l)" = 2 ]
}

@test "an earlier command's open point does not keep the boots going" {
	lab_ab none --exact "${unsettled[@]}" --boots 2
	lab_ab none --exact mprotect --pages base --size 400K --smallest 5
	[ "$(field verdict out --smallest 5 | sort | xargs)" = 'same unresolved' ]
	[ "$(values out/bad instructions mprotect | wc -l)" = 2 ]
}
