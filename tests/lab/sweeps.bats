#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `ab` spends its later boots on.  Counted, so that nothing depends on timing.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"
find_lab_kernel

# Usage: interrupt_at PATH OPTION...  As lab_ab with large mprotect() calls slowed, until the path exists.
interrupt_at() {
	local harness status=0
	"$FAULTLINE" ab --kernel "good=$image" --kernel "bad=$image" --append bad=lab=large_mprotect --out out "${@:2}" >log 2>&1 3>&- &
	harness=$!
	while [ ! -e "$1" ] && kill -0 $harness; do sleep 0.05; done
	kill $harness
	wait $harness || status=$?
	output=$(cat log)
	[ $status != 0 ]
}

# Usage: sizes_in FOLDER METRIC  In KiB.
sizes_in() {
	point_values "$@" | awk -F, '{ print $5 / 1024 }' | sort -nu | xargs
}

# Counts by function would need no boot for evidence.
count_only_totals() {
	without_plugins >qemu
	chmod +x qemu
	export QEMU=$PWD/qemu
}

@test "later boots run only the two sizes below the onset, while those are open" {
	# No count is sure enough to be the same within that.  Equally long command lines keep it from differing.
	interrupt_at out/bad/boot-4 mprotect --exact --pages base --size 32K..1M --smallest 0.0001 --append good=lab=nothing_at_all
	[ "$(sizes_in out/bad/boot-2 instructions)" = '32 64 128 256 512 1024' ]
	[ "$(sizes_in out/bad/boot-3 instructions)" = '128 256' ]
	[ "$(sizes_in out/good/boot-3 instructions)" = '128 256' ]
}

@test "an evidence boot that was interrupted is made by the same command, and no other boot" {
	count_only_totals
	options=(mprotect --exact --pages base --size 512K)
	interrupt_at out/bad/evidence-3 "${options[@]}"
	says 'Stopped before the evidence was gathered'
	counted=$(values out instructions | sort)
	exits 1 lab_ab large_mprotect "${options[@]}"
	says 'Resuming'
	says 'instructions in do_mprotect_pkey per toggle'
	[ "$(values out instructions | sort)" = "$counted" ]
}

@test "given a range, the onset is found, and the findings are profiled unasked" {
	count_only_totals
	exits 1 lab_ab large_mprotect mprotect --exact --pages base --size 4K..2M --report r
	says 'absent at size=256K, present from size=512K'
	says 'instructions in do_mprotect_pkey per toggle'
	grep -q do_mprotect_pkey r/report.txt
	[ -z "$(values out/bad/evidence-* instructions)" ]
	faultline explain out --format json | jq -r '.rows[0] | "\(.name) \(.change)"' >first
	[ "$(cut -d' ' -f1 first)" = do_mprotect_pkey ]
	# Two calls, each with 30,000 turns of three instructions.
	cut -d' ' -f2 first | within 170000 190000
}

@test "--boots is still the number of boots, the last taking the evidence; a skip is said once" {
	count_only_totals
	exits 1 lab_ab large_mprotect mprotect --exact --pages base --size 4K,512K --tasks 1,2 --boots 2
	[ "$(grep -c 'skipped: needs more than one CPU' <<<"$output")" = 1 ]
	[ "$(cd out/bad && echo *)" = 'boot-1 boot-2' ]
	[ "$(point_values out/bad/boot-2 profile_samples | cut -d, -f5 | tail -1)" = 524288 ]
	says do_mprotect_pkey
	rm -r out
	exits 1 lab_ab large_mprotect mprotect --exact --pages base --size 512K --no-explain
	[ -z "$(values out profile_samples)" ]
}

@test "spread tasks take the nodes in turn" {
	for pin in cores spread; do
		faultline ab --kernel "k=$image" --nodes 2 --cpus 4 --out $pin --tasks 2 --pin $pin --time 0.01 \
			--exec "grep Cpus_allowed: /proc/self/status" --pick '[0-9]+$' --unit op/s
	done
	[ "$(values cores rate) $(values spread rate)" = '3 5' ]
}

@test "the export of a remote hugetlb point runs with the pool that its head asks for" {
	faultline export page_fault1 --tasks 2 --mode process --size 16M --pages 2M --numa remote --time 0.05 >remote.c
	cc -o remote remote.c
	exits 0 faultline ab --kernel "k=$image" --nodes 2 --cpus 2 --memory 1G --out out --time 0.01 --repeat 1 \
		--exec "$(sed -n 's|^// As root: ||p' remote.c) && ./remote"
}

@test "the export of a remote point has remote memory for the tasks of every node" {
	faultline export page_fault1 --tasks 2 --mode process --size 16M --pages base --numa remote --time 0.3 | cc -x c -o remote -
	faultline ab --kernel "k=$image" --nodes 2 --cpus 2 --out out --exec ./remote --time 0.01 --repeat 1
	paste <(values out vmstat.numa_other) <(values out faults) | awk '{ print $1 / $2 }' | within 0.9 1.1
}
