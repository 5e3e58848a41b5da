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

@test "results say when a guest had more CPUs than its host" {
	local options=(--kernel "k=$image" brk --tasks 1 --time 0.01 --boots 1 --repeat 1)
	local note="the guest's 2 CPUs shared 1 of the host's"
	exits 0 taskset -c 0 "$FAULTLINE" ab "${options[@]}" --cpus 2 --out crowded
	says "$note"
	exits 0 faultline compare crowded/k crowded/k --format json
	says "$note"
	exits 0 taskset -c 0 "$FAULTLINE" ab "${options[@]}" --cpus 1 --out enough
	fails says "of the host's"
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
	says 'To widen races, CPUs are held at build_zonerefs_node and get_page_from_freelist'
	says 'no CPU was held at build_zonerefs_node:'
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

@test "a kernel page in the movable block is named, is no hang, and does not end the check" {
	exits 1 faultline check --kernel "k=$image" --append k=lab=wrong_zone hotplug_alloc zero_private --time 0.05
	says 'a slab page was allocated in ZONE_MOVABLE'
	says 'zero_private: pass'
	fails says 'no sign of life'
}

# Usage: start_slow_ab  Returns during a trial of the guest, with $harness and $guest set.
start_slow_ab() {
	"$FAULTLINE" "$@" --kernel "k=$image" --append k=lab=none --time "${window:-3}" --repeat 1 >log 2>&1 3>&- &
	harness=$!
	await grep -q '\[1/' log
	guest=$(pgrep -f 'qemu-system.*lab=none' -P "$harness,$(pgrep -d, -P "$harness")")
}

ends_with() {
	local status=0
	wait "$harness" || status=$?
	output=$(cat log)
	[ $status = "$1" ]
}

@test "a QEMU that is killed is no crash of the kernel's" {
	for signal in KILL TERM; do
		window=30 start_slow_ab ab brk --tasks 1 --out out
		kill -s $signal "$guest"
		ends_with 3
		says 'stopped: QEMU'
		says "signal $(kill -l $signal)"
		fails says misbehaved
		[ ! -e out/k/boot-1/trials.csv ]
	done
	window=30 start_slow_ab check zero_private
	kill -9 "$guest"
	ends_with 3
}

@test "a guest that was suspended is booted again, and is not taken to hang" {
	start_slow_ab ab brk --tasks 1 --timeout 30 --out out
	kill -STOP "$guest"
	sleep 10
	kill -CONT "$guest"
	ends_with 0
	says 'suspended, which spoils its clock; booting again'
	[ "$(values out rate | wc -l)" = 1 ]
	values out window | within 3 9
}

@test "an image that is rebuilt during ab does not get into its boots" {
	cp "$image" rebuilt
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/sh' "echo half written >'$PWD/rebuilt'" 'exec qemu-system-x86_64 "$@"' >qemu
	chmod +x qemu
	QEMU=$PWD/qemu exits 0 faultline ab --kernel k=rebuilt brk --tasks 1 --time 0.01 --boots 2 --out out
	[ "$(values out rate | wc -l)" = 2 ]
	grep -qE '^build_id,[0-9a-f]{40},' out/k/boot-2/boot.csv
}

@test "a memory block comes back in the zone that it began in" {
	# The DIMM's other blocks come first, and take the kernel's allocations, which cannot move.
	# shellcheck disable=SC2016
	others='for other in /sys/devices/system/memory/memory*/state; do [ $other -ef state ] || grep -q online $other || echo online_kernel >$other; done'
	for zone in movable kernel; do
		# The command runs before the reproducer, when it sets the zone, and again after it.
		exits 0 faultline ab --kernel "k=$image" exec hotplug_alloc --tasks 2 --pages default --time 0.02 --repeat 2 --out $zone \
			--append "k=memory_hotplug.online_policy=$([ $zone = kernel ] && echo auto-movable || echo contig-zones)" \
			--exec "cd /faultline/dimm; $others; grep -q online state || echo online_$zone >state; [ \$(grep -c Movable valid_zones) = $([ $zone = movable ] && echo 1 || echo 0) ]"
		grep -q ',hotplug_alloc,.*,ok,' $zone/k/boot-1/trials.csv
	done
}

@test "the pool of unpinned tasks grows where they run, and not on a node without CPUs" {
	# shellcheck disable=SC2016
	exits 0 faultline ab --kernel "k=$image" --nodes 3 --cpus 2 --pages 2M --size 12M --time 0.01 --out out \
		--exec 'cd /sys/devices/system/node; [ "$(cat node*/hugepages/*2048kB/nr_hugepages | tr -d "\n")" = 330 ]'
}
