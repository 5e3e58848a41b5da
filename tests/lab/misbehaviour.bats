#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A kernel, an emulator or a QEMU that goes wrong.  tests/replay has what later boots make of it.
# shellcheck source=tests/lab/signals.bash
source "$BATS_TEST_DIRNAME/signals.bash"

small=(brk hugetlb_fork --tasks 2 --set touches=4 --time 0.02 --repeat 1)

@test "a warning is tied to its trial" {
	exits 1 alone warn "${small[@]}" --report r
	trials out kernel_complaint hugetlb_fork | grep -q 'WARNING: CPU'
	[ -z "$(trials out kernel_complaint ,brk,)" ]
	grep -A9 '^--- hugetlb_fork' out/k/boot-1/kernel.log | grep -q huge_pmd_unshare
	grep -A30 'Call Trace' r/report.txt | grep -q exit_mmap
}

@test "a panic keeps the finished trials and the console" {
	exits 1 alone panic "${small[@]}"
	[ "$(trials out status | xargs)" = 'ok failed' ]
	trials out kernel_complaint hugetlb_fork | grep -q 'Kernel panic'
	grep -q 'not syncing: planted' out/k/boot-1/console.log
	values out rate brk | within 1 1e12
}

@test "a real oops is reported by its first trace, not by the panic that follows" {
	exits 1 alone 'oops oops=panic' "${small[@]}" --report r
	trials out kernel_complaint hugetlb_fork | grep -qF 'int3: 0000 [#1]'
	[ ! -e out/k/boot-1/emulator-crash-1.log ]
	grep -A12 '^  int3: 0000' r/report.txt | grep -q 'RIP: .*huge_pmd_unshare'
}

@test "what a program calls itself, logs or prints is no kernel error, and does not hide one" {
	cat >forge <<-'END'
		#!/bin/sh
		echo 8 >/proc/sys/kernel/printk
		for name in 'a BUG: b' 'BUG: b' 'Oops: 0000 [#1]' '\nWARNING: b'; do
			sh -c 'printf "$0" >/proc/$$/comm; echo 1 >/proc/sys/vm/drop_caches' "$name"
		done
		echo '<0>BUG: logged' >/dev/kmsg
		printf 'faultline: printed\n<0>[    1.000000] BUG: printed\r\nunfinished' >/dev/console
		[ ! -e crash ] || echo c >/proc/sysrq-trigger
	END
	chmod +x forge
	exits 0 alone none --exec ./forge --time 0.001 "${unjudged[@]}"
	[ "$(trials out status)/$(trials out kernel_complaint)" = ok/ ]
	grep -q 'a BUG: b' out/k/boot-1/kernel.log
	touch crash
	exits 1 alone none --exec ./forge --time 0.001 "${unjudged[@]}"
	[ "$(trials out kernel_complaint)" = 'Kernel panic - not syncing: sysrq triggered crash' ]
	[ "$(grep -cE 'BUG: (logged|printed)' out/k/boot-1/console.log)" = 2 ]
}

@test "a crash of the emulator's is booted again and recorded, and never blamed on the kernel" {
	for fatal in '' oops=panic; do
		only_in_first_boot stale_int3
		exits 0 alone "stale_int3 $fatal" mprotect --pages base --tasks 1 --time 0.02 --report r
		[ "$(trials out status)/$(trials out kernel_complaint)" = ok/ ]
		grep -q 'int3: 0000' out/k/boot-1/emulator-crash-1.log
		grep -q emulator-crash-1.log r/report.txt
	done
}

@test "no QEMU outlives a killed ab" {
	for signal in KILL TERM; do
		start_slow_ab ab brk --tasks 1 --time 600 --out $signal
		kill -s $signal "$harness"
		await fails own_qemus
	done
}

@test "commas and quotes get through to QEMU and the kernel" {
	exits 0 faultline ab --kernel "k=$image" --append 'k=a,b="c d"' --out 'o,ut' brk --tasks 1 --time 0.01
	fact o,ut cmdline | grep -qF 'a,b=""c d""'
}

@test "results say when a guest had more CPUs than its host" {
	local options=(--kernel "k=$image" brk --tasks 1 --time 0.01 --boots 1 --repeat 1)
	local note='2 CPUs shared 1'
	exits 0 taskset -c 0 "$FAULTLINE" ab "${options[@]}" --cpus 2 --out crowded
	says "$note"
	listed caveats crowded/k crowded/k
	says "$note"
	exits 0 taskset -c 0 "$FAULTLINE" ab "${options[@]}" --cpus 1 --out enough
	[ "$(fact enough cpus) $(fact enough host_cpus)" = '1 1' ]
	fails says "${note/2 CPUs/}"
}

@test "a missing QEMU, a truncated image and a guest that never starts get a clear error" {
	QEMU=/no/qemu exits 3 lab_ab none brk
	names /no/qemu
	head -c 100000 "$image" >short
	exits 3 faultline ab --kernel k=short --append k=lab= brk --out o --boot-timeout 3
	[ ! -e o/k/boot-1/trials.csv ]
	names started
	exits 3 alone 'none rdinit=/missing' brk --time 0.01
	names 'Kernel panic'
}

@test "a QEMU that is killed is no crash of the kernel's" {
	for signal in KILL TERM; do
		start_slow_ab ab brk --tasks 1 --time 600 --out out
		kill -s $signal "$guest"
		ends_with 3
		names QEMU "signal $(kill -l $signal)"
		[ ! -e out/k/boot-1/trials.csv ]
	done
	start_slow_ab check zero_private --time 600
	kill -9 "$guest"
	ends_with 3
}

@test "an interruption does not forget what the kernel has logged in the running trial" {
	start_slow_ab ab --append k=lab=warn hugetlb_fork --tasks 2 --set touches=4 --time 600 --out out
	await grep -q 'end trace' out/k/boot-1/console.log
	kill "$harness"
	ends_with 1
	trials out kernel_complaint | grep -q 'WARNING: CPU'
	[ -e out/k/boot-1/unfinished ]
}

@test "check cannot tell of a race if the guest's CPUs never ran at once" {
	exits 3 taskset -c 0 "$FAULTLINE" check --kernel "k=$image" hugetlb_unshare zero_private --time 0.01
	names 'hugetlb_unshare: cannot tell' 'zero_private: pass'
}

@test "a guest that was suspended is booted again" {
	suspend_for 0
}

@test "an image that is rebuilt during ab does not get into its boots" {
	cp "$image" rebuilt
	before_qemu 'echo half written >rebuilt'
	exits 0 faultline ab --kernel k=rebuilt brk --tasks 1 --time 0.01 --boots 2 --out out
	[ "$(values out rate | wc -l)" = 2 ]
	grep -qE '^build_id,[0-9a-f]{40},' out/k/boot-2/boot.csv
}
