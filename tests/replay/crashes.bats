#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `ab` and its report make of a kernel that warns, panics, hangs or does not start.
# shellcheck source=tests/replay/replay.bash
source "$BATS_TEST_DIRNAME/replay.bash"

good=$recorded/crashes/none
# The second workload meets the fault, so the third comes after it.
plan=(brk hugetlb_fork thread_create --tasks 1 --set touches=4 --boot-noise 1000 --no-explain)

@test "a warning is a finding, names its trial, and keeps no boot from going on" {
	exits 1 replay "$good" "$recorded/crashes/warn" "${plan[@]}" --boots 2 --report r
	[ "$(trials out/bad status | sort -u)" = ok ]
	listed incidents out
	names bad hugetlb_fork boot-1 boot-2 WARNING
	fails names brk
	grep -A30 'Call Trace' r/report.txt | grep -q exit_mmap
	exits 1 faultline compare out
}

@test "after a panic the finished trials are kept, and later boots skip only its workload" {
	exits 1 replay "$good" "$recorded/crashes/panic" "${plan[@]}" --boots 2 --report r
	names out/bad/boot-1/console.log
	[ "$(trials out/bad/boot-1 status | xargs)" = 'ok failed' ]
	[ "$(trials out/bad/boot-2 status ,hugetlb_fork,)" = skipped ]
	[ "$(trials out/bad/boot-2 status ,brk,) $(trials out/good status | sort -u)" = 'ok ok' ]
	listed incidents out
	names bad hugetlb_fork boot-1 'Kernel panic'
	grep -q 'REGRESSION.*hugetlb_fork' r/report.txt
	grep -A30 'Call Trace' r/report.txt | grep -q huge_pmd_unshare
}

@test "a point that a crash kept from one boot is counted in the next ones, as long as they go on" {
	scaled crashing '(kib == 256 ? 1.06 + (boot - 2) / 50 : 1)'
	cp -r "$recorded/crashes/panic/boot-1" crashing/panic
	# The recorded panic is moved to the first point of this plan.
	sed -i -E '/,brk,/d; s/,hugetlb_fork,.*reserve=no",/,brk,process,1,65536,local,cores,base,,/' crashing/panic/trials.csv
	exits 1 replay "$recorded/mprotect/good" crashing --exact brk mprotect --tasks 1 --size 64K,256K --pages base --smallest 10 --boot-noise 3
	[ -z "$(values out/bad/boot-1 instructions)" ]
	[ "$(values out/bad instructions ,65536, | wc -l)" = 2 ]
	values out/bad instructions ,262144, | wc -l | within 3 10
}

@test "a point that a crash kept from the first boot gets its second, though the first looks the same" {
	cp -r "$recorded/mprotect/good" crashing
	cp -r "$recorded/crashes/panic/boot-1" crashing/panic
	sed -i -E '/,brk,/d; s/,hugetlb_fork,.*reserve=no",/,brk,process,1,65536,local,cores,base,,/' crashing/panic/trials.csv
	exits 1 replay "$recorded/mprotect/good" crashing --exact brk mprotect --tasks 1 --size 64K --pages base --smallest 10
	[ "$(compared '.cells[] | select(.workload == "mprotect") | "\(.verdict) \(.other_boots)"' out --smallest 10)" = 'same 2' ]
	[ "$(boots_in out/bad)" = 'boot-1 boot-2 boot-3' ]
}

@test "a hang is named, and later boots skip its workload" {
	exits 1 replay "$good" "$recorded/crashes/hang" "${plan[@]}" --boots 2
	[ "$(trials out/bad status ,hugetlb_fork, | xargs)" = 'timed out skipped' ]
	listed incidents out
	names bad hugetlb_fork hang
}

@test "the wait for a silent guest is short once its kernel has logged an oops or a stall, but not a warning" {
	local line least most
	while IFS='|' read -r least most line; do
		rm -rf k out
		cp -r "$recorded/crashes/hang" k
		printf '<4>[ 9.0] %s\r\n' "$line" >>k/boot-1/console.log
		exits 1 faultline ab --kernel k=k "${plan[@]}" --time 100 --boots 1 --out out
		trials out kernel_complaint | grep -oP 'life for \K[0-9]+' | within "$least" "$most"
	done <<-END
		100|150|Oops: 0000 [#1] SMP
		100|150|rcu: INFO: rcu_sched self-detected stall on CPU
		400|1e9|WARNING: CPU: 0 PID: 7 at mm/a.c:1
	END
}

@test "a crash in a pass that looks for causes is not repeated either" {
	cp -r "$recorded/crashes/panic" late
	grep ,hugetlb_fork, "$good/boot-1/samples.csv" >>late/boot-1/samples.csv
	sed -i '/,hugetlb_fork,/s/,time,/,profile,/' late/boot-1/trials.csv
	grep ,hugetlb_fork, "$good/boot-1/trials.csv" | sed -i '1r /dev/stdin' late/boot-1/trials.csv
	exits 1 faultline ab --kernel k=late hugetlb_fork --tasks 1 --set touches=4 --explain --boots 2 --out out
	[ "$(trials out/k/boot-1 status | xargs) $(trials out/k/boot-1 pass | tail -1)" = 'ok failed profile' ]
	[ "$(trials out/k/boot-2 status)" = skipped ]
}

@test "a kernel that does not start is dropped, and the others are still compared" {
	mkdir dead
	exits 3 replay "$good" "$good" --kernel dead=dead "${plan[@]}" --boots 2
	names dead started
	[ "$(field other_boots out/good out/bad | sort -u) $(boots_in out/dead)" = '2 boot-1' ]
}

stall='watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [a:7]'

# Usage: on_host RECORDING CPUS  A copy of it as k/, in which a guest of two CPUs had that many of the host's.
on_host() {
	rm -rf k out
	cp -r "$recorded/crashes/$1" k
	sed -i "s/^cpus,1,/cpus,2,/; s/^host_cpus,2,/host_cpus,$2,/" k/boot-1/boot.csv
	[ "$1" != warn ] || sed -i "s/WARNING: [^,]*/$stall/" k/boot-1/trials.csv k/boot-1/kernel.log
}

# Usage: all_exit STATUS  Of ab, of its stored results, and of the recording's as an older faultline stored them.
all_exit() {
	exits "$1" faultline compare k k
	exits "$1" faultline ab --kernel base=k --kernel new=k "${plan[@]}" --boots 1 --out out
	exits "$1" faultline history out
	exits "$1" faultline compare out
}

@test "a stall or a hang is the kernel's only if the guest had its CPUs" {
	for recording in warn hang; do
		on_host $recording 2
		all_exit 1
		on_host $recording 1
		all_exit 3
		listed incidents out
		[ -z "$output" ]
		listed caveats out
		names hugetlb_fork 'cannot tell' '2 CPUs'
		[ -z "$(values out rate hugetlb_fork)" ]
	done
}

@test "a guest that lacks CPUs is still blamed for a panic, and for a warning that follows a stall" {
	on_host panic 1
	all_exit 1
	on_host warn 1
	echo '[ 99.0] WARNING: CPU: 0 PID: 7 at mm/a.c:1' >>k/boot-1/kernel.log
	all_exit 1
	names WARNING
}

@test "check cannot tell from a hang in a guest that lacks CPUs" {
	for cpus_and_status in 2:1 1:3; do
		on_host hang "${cpus_and_status%:*}"
		exits "${cpus_and_status#*:}" faultline check --kernel k=k hugetlb_fork --tasks 1 --set touches=4 --set alive=0
	done
	names 'hugetlb_fork: cannot tell' --cpus
}
