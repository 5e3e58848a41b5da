#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"
find_lab_kernel

small=(brk hugetlb_fork --tasks 2 --set touches=4 --time 0.02 --repeat 1)

no_qemu_left() {
	! pgrep -r D,R,S -f "qemu-system.*lab="
}

teardown() {
	await no_qemu_left
}

@test "a warning is tied to its trial" {
	exits 1 lab_ab warn "${small[@]}" --boots 1 --report r
	grep -A30 'Call Trace' r/report.txt | grep -q exit_mmap
	says 'bad misbehaved in hugetlb_fork, 2 tasks (boot-1): WARNING: CPU'
	grep -A9 '^--- hugetlb_fork' out/bad/boot-1/kernel.log | grep -q huge_pmd_unshare
	exits 1 faultline compare out
}

@test "a panic keeps the finished trials and the console, and the other boots go on" {
	exits 1 lab_ab panic "${small[@]}" --boots 2 --report r
	says 'misbehaved in hugetlb_fork, 2 tasks (boot-1): Kernel panic'
	grep -q 'not syncing: planted' out/bad/boot-1/console.log
	[ "$(values out/bad rate brk | wc -l) $(values out/good rate | wc -l)" = '2 4' ]
	grep -q 'REGRESSION.*misbehaves under hugetlb_fork' r/report.txt
	grep -A30 'Call Trace' r/report.txt | grep -q huge_pmd_unshare
}

@test "a crash in a pass that looks for causes is not repeated either" {
	# shellcheck disable=SC2016 # the guest expands it: the second trial crashes
	exits 1 faultline ab --kernel "k=$image" --out out --explain --boots 2 \
		--exec '[ "$(cat /tmp/trial || echo $PPID)" = $PPID ] || echo c >/proc/sysrq-trigger; echo $PPID >/tmp/trial'
	grep -q ',latency,.*sysrq triggered crash' out/k/boot-1/trials.csv
	grep -q ',skipped,it crashed or hung this kernel' out/k/boot-2/trials.csv
}

@test "a hang is named" {
	exits 1 lab_ab hang "${small[@]}" --boots 1 --timeout 4
	says 'misbehaved in hugetlb_fork, 2 tasks (boot-1): hang'
	[ -e out/bad/boot-1/console.log ]
}

@test "a missing QEMU, a truncated image and a guest that never starts get a clear error" {
	QEMU=/no/qemu exits 3 lab_ab none brk
	says 'is not installed'
	head -c 100000 "$image" >short
	exits 3 faultline ab --kernel k=short --append k=lab= brk --out o --boot-timeout 3
	says 'never started'
	exits 3 lab_ab 'none rdinit=/missing' brk --time 0.01
	says 'never started: Kernel panic'
}

@test "no QEMU outlives a killed ab, which then resumes" {
	arguments=(ab --kernel "good=$image" --kernel "bad=$image" --append 'bad=lab=none a,b="c d"' --out 'o,ut' brk --tasks 1 --time 0.05 --boots 2)
	for signal in KILL TERM; do
		"$FAULTLINE" "${arguments[@]}" >/dev/null 2>&1 3>&- &
		await test -s o,ut/good/boot-1/trials.csv -a ! -e o,ut/good/boot-1/unfinished
		await fails no_qemu_left
		kill -s $signal $!
		wait $! || true
		await no_qemu_left
	done
	first=$(cat o,ut/good/boot-1/samples.csv)
	output=$(faultline "${arguments[@]}" 2>&1 || true)
	says Resuming
	says 'Other: bad (6.1'
	[ "$(cat o,ut/good/boot-1/samples.csv)" = "$first" ]
	[ "$(find o,ut -name 'boot-[0-9]' | wc -l)" = 4 ]
	grep -qF 'a,b=""c d""' o,ut/bad/boot-2/boot.csv
	exits 2 faultline ab --kernel "good=$image" --append good=other --out o,ut brk
}

@test "a pool that comes up short is reported, and given back" {
	# Enough memory for two gigantic pages, but in this guest only one aligned gigabyte is free.
	# shellcheck disable=SC2016
	exits 0 faultline ab --kernel "k=$image" --memory 2900M --out out --pages 1G,default --size 2G --exec 'read -r pages </sys/kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages; exit $pages' --time 0.01
	says 'not 2; free some memory'
}

@test "a real oops is reported by its first trace, not by the panic that follows" {
	exits 1 lab_ab 'oops oops=panic' "${small[@]}" --boots 1 --report r
	says 'misbehaved in hugetlb_fork, 2 tasks (boot-1): int3: 0000 [#1]'
	fails says emulator
	grep -A12 '^  int3: 0000' r/report.txt | grep -q 'RIP: .*huge_pmd_unshare'
}

# Makes ./qemu, under which only the first boot with the stale_int3 plant has it.
crash_once() {
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/bash' '[[ $* != *lab=* ]] || mkdir crashed 2>/dev/null || set -- "${@//stale_int3/none}"' 'exec qemu-system-x86_64 "$@"' >qemu
	chmod +x qemu
}

@test "a crash of the emulator's is booted again and recorded, and never blamed on the kernel" {
	crash_once
	for fatal in '' oops=panic; do
		rm -rf crashed out
		QEMU=$PWD/qemu exits 0 lab_ab "stale_int3 $fatal" mprotect --pages base --tasks 1 --time 0.02 --boots 1 --repeat 1 --boot-noise 500 --report r
		says 'booting again'
		fails grep -i 'misbehave\|REGRESSION' r/report.txt - <<<"$output"
		grep -q 'started again, because the emulator' r/report.txt
		grep -q 'int3: 0000' out/bad/boot-1/emulator-crash-1.log
		[ "$(values out/bad rate | wc -l)" = 1 ]
	done
	rm -r out
	exits 3 lab_ab stale_int3 mprotect --tasks 1 --time 0.02 --boots 1 --repeat 1
	says 'giving up'
}

@test "a boot that the emulator crashed is kept for a new fault of the kernel's, but not for a known one" {
	crash_once
	options=(--kernel "k=$image" --append 'k=lab=past_end,stale_int3' hugetlb_truncate mprotect --time 0.02 --repeat 1)
	QEMU=$PWD/qemu exits 1 faultline ab "${options[@]}" --set tail=empty --out known
	says 'booting again'
	values known rate ,mprotect, | within 1 1e9
	grep -q 'beyond the end of the file' known/k/boot-1/trials.csv
	rmdir crashed
	QEMU=$PWD/qemu exits 1 faultline ab "${options[@]}" --set tail=resident --out new
	says 'the emulator, not the kernel, then caused'
	fails says 'booting again'
	grep -q 'beyond the end of the file' new/k/boot-1/trials.csv
}

@test "the race reproducers pass on the good kernel" {
	exits 0 faultline check --kernel "k=$image" hugetlb_truncate hugetlb_unshare zero_private hotplug_alloc --set tail=resident --set block=none --time 0.05
	[ "$(grep -c ': pass$' <<<"$output")" = 4 ]
}

@test "a pass that did not reach its path is no pass" {
	exits 3 faultline check --kernel "k=$image" hugetlb_unshare --set align=off --time 0.01
	says 'hugetlb_unshare: cannot tell: no page table was shared'
}

@test "each race reproducer hits the races planted for it" {
	while read -r plant workload setting; do
		exits 1 faultline check --kernel "k=$image" --append "k=lab=$plant" "$workload" ${setting:+--set "$setting"} --time 1 </dev/null
		grep -q "^$workload: fail: .*no release is known" <<<"$output"
	done <<-END
		early_size hugetlb_truncate tail=resident
		stale_tlb hugetlb_unshare
		loose_fault hugetlb_unshare
	END
}

@test "each race reproducer fails on its planted fault" {
	while read -r plant workload message; do
		exits 1 faultline check --kernel "k=$image" --append "k=lab=$plant" "$workload" hugetlb_truncate --set tail=resident --time 0.05 </dev/null
		says "$message"
	done <<-END
		past_end hugetlb_truncate left beyond the end of the file
		leak hugetlb_truncate the pool leaked
		wrong_page hugetlb_unshare where page
		lost_data zero_private wrong data after mremap
		wrong_node hotplug_alloc outside the task's node mask
	END
}
