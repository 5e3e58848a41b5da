#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Faults of the emulator's that only a distribution's kernel turns into a hang.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"

# Measures the script on standard input, which does nothing in any boot but the first.  Sets output and status.
run_in_first_boot() {
	needs_kernels int3_retried
	printf '%s\n' '#!/bin/sh' 'grep -q first_boot /proc/cmdline || exit 0' \
		'mount -t tracefs none /sys/kernel/tracing' "$(cat)" >script
	chmod +x script
	only_in_first_boot first_boot
	status=0
	output=$(faultline ab --kernel "k=${stock[int3_retried]}" --append k=first_boot --out out --accel tcg \
		--exec ./script --cpus 2 --boots 1 --repeat 1 --time 0.01 --timeout 4 --no-explain 2>&1) || status=$?
	echo "$output"
}

# Usage: patch_under COMMAND SWITCH
# One CPU runs the command while the other flips a static key under it.
patch_under() {
	# stat_refresh waits for every CPU, so that no further patch frees one that is stuck.
	run_in_first_boot <<-END
		taskset 2 sh -c '$1' &
		while :; do for on in 1 0; do echo \$on >$2; echo 1 >/proc/sys/vm/stat_refresh; done; done
	END
}

needs_a_hang() {
	[[ -e out/k/boot-1/emulator-crash-1.log || $(trials out status)/$(trials out kernel_complaint) != 'timed out/' ]] ||
		skip 'this QEMU kept no stale translation in that time'
}

was_booted_again() {
	needs_a_hang
	[ -e out/k/boot-1/emulator-crash-1.log ]
	names emulator int3
	[ "$status" = 0 ]
	values out rate | within 0.01 1e9
}

@test "an endless stale int3 with interrupts off, which silences the guest, is not the kernel's hang" {
	patch_under 'yes | cat >/dev/null' /proc/sys/kernel/sched_schedstats
	was_booted_again
}

@test "nor is one with interrupts on, which leaves a task that survives SIGKILL" {
	# Unlike most, this tracepoint is under no lock that the agent would wait for.
	patch_under 'while :; do printf 0; done >/proc/$$/oom_score_adj' /sys/kernel/tracing/events/oom/oom_score_adj_update/enable
	was_booted_again
}

@test "an error before such a hang is not thrown away with the boot" {
	# This kernel warns when it is asked for a buffer of more than the largest order.
	local error='dd if=/dev/zero of=/proc/irq/default_smp_affinity bs=8M count=1'
	patch_under "$error; yes | cat >/dev/null" /proc/sys/kernel/sched_schedstats
	needs_a_hang
	[ "$status" = 1 ]
	trials out kernel_complaint | grep -q 'WARNING: .*page_alloc'
}

@test "a task that survives SIGKILL is still reported while a real int3 traps at every tick" {
	# The probe is set while one CPU is off, so that it leaves no stale translation itself.
	run_in_first_boot <<-'END'
		set -e
		echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 0 >/proc/sys/debug/kprobes-optimization
		echo 'p:tick scheduler_tick+5' >/sys/kernel/tracing/kprobe_events
		echo 1 >/sys/kernel/tracing/events/kprobes/tick/enable
		echo 1 >/sys/devices/system/cpu/cpu1/online
		mkdir /freezer
		mount -t cgroup -o freezer none /freezer
		mkdir /freezer/stuck
		echo $$ >/freezer/stuck/tasks
		echo FROZEN >/freezer/stuck/freezer.state
	END
	[ "$status" = 1 ]
	trials out kernel_complaint | grep -q SIGKILL
	[ ! -e out/k/boot-1/emulator-crash-1.log ]
}
