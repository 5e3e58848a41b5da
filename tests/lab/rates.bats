#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What is timed, against paced.c's timetable and known programs.
# The guests' clocks count instructions, so the host's speed and load have no part in these.
# shellcheck source=tests/lab/lab.bash
source "$BATS_TEST_DIRNAME/lab.bash"

FAULTLINE=${BUILD:-$top/build}/tests/lab/paced

# Usage: timed OPTION...
timed() {
	on_instruction_clock
	alone none --cpus 1 --accel tcg --pin none "$@"
}

@test "workers that share evenly have the known rate, as processes and as threads, also in turns longer than the window" {
	exits 0 timed paced --tasks 4 --mode process,thread --set turn=1,300 --time 0.5
	[ "$(values out rate | wc -l)" = 4 ]
	values out rate 'turn=1;' | within 990 1010
	values out slowest_worker_rate 'turn=1;' | within 245 255
	values out fastest_worker_rate 'turn=1;' | within 245 255
	values out rate turn=300 | within 950 1050
}

@test "so have workers that queue for each other, over only a few cycles" {
	exits 0 timed paced --tasks 8 --set slot=20 --time 0.15
	values out rate | within 47 53
}

@test "a trial that is slow but at work outlasts the default timeout, though not one that was given" {
	exits 0 timed paced --tasks 1 --set stall=32
	values out window | within 32 33
	exits 3 timed paced --tasks 1 --set stall=32 --timeout 20
	[ "$(trials out status)" = 'timed out' ]
}

@test "a starved worker leaves the total right, and its kernel is shown as less fair" {
	exits 0 timed paced --tasks 3 --set starve=0,200 --time 0.6
	values out rate | within 990 1010
	values out slowest_worker_rate starve=200 | within 4 6
	values out fastest_worker_rate starve=200 | within 485 515
	mkdir fair unfair
	grep -v starve=200 out/k/boot-1/samples.csv >fair/samples.csv
	sed '/starve=0/d; s/starve=200/starve=0/' out/k/boot-1/samples.csv >unfair/samples.csv
	exits 0 faultline compare fair unfair
	says 'less fair'
	exits 0 faultline compare fair fair
	fails says 'less fair'
}

@test "CPU time goes to the user or the system, and an idle CPU is told from a busy one" {
	# Usage: share METRIC PROGRAM  Of its user and system time.
	share() {
		paste <(values out "$1" "=$2") <(values out user_time "=$2") <(values out system_time "=$2") | awk '{ print $1 / ($2 + $3) }'
	}
	exits 0 timed exec --set 'command=dd if=/dev/zero of=/dev/null bs=8M count=30,awk "BEGIN { while (++i < 2e6); }",sleep 0.5'
	share system_time dd | within 0.8 1
	share run_time dd | within 0.95 1.1
	share user_time awk | within 0.8 1
	share run_time awk | within 0.95 1.1
	values out idle =dd | within 0 10
	values out idle =sleep | within 90 100
	values out run_time =sleep | within 5e8 5.2e8
}

@test "a trial that runs out of its workload's own cgroup is run once more, and its OOM report is kept" {
	exits 0 timed overrun --tasks 1 --time 0.01 --repeat 1
	[ "$(trials out status)" = ok ]
	grep -q 'Memory cgroup out of memory' out/k/boot-1/kernel.log
	exits 3 timed overrun --tasks 1 --time 0.01 --repeat 1 --set times=2
	says 'its memory cgroup ran out'
}
