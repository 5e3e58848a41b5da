#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `explain`, and the evidence that a mail picks from it.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: side FILE RATE SYSTEM_NS IPIS SHARE_OF_SEND SHARE_OF_COPY [ROW...]
side() {
	{
		echo boot,workload,tasks,metric,value,unit
		for boot in 1 2 3; do
			printf "$boot,w,4,%s\n" "rate,$2.$boot,op/s" user_time,0,ns/op "system_time,$3,ns/op" "ipi_call,$4,1/op" "faults,10$boot,1/op"
			printf "$boot,quiet,1,%s\n" "rate,500.$boot,op/s" faults,1,1/op
		done
		printf '1,w,4,%s\n' profile_samples,10000,count "profile.send_ipi,$5,%" "profile.copy_page,$6,%" "${@:7}"
	} >"$1"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	side a.csv 1000 1000000 1 1 80 lock_events_lost,0,count
	side b.csv 250 4000000 96 70 20 lock_events_lost,0,count 'lock_waits.rwsem in fault,2,1/op' profile.flush,5,%
}

# Usage: rows KIND [ARGUMENT...]
rows() {
	explained ".[] | select(.kind == \"$1\")"' | "\(.name):\(.base_value):\(.other_value):\(.moved)"' a.csv b.csv "${@:2}" | xargs
}

@test "functions are compared by their time per operation, not their share, the largest change first" {
	[ "$(rows function)" = 'send_ipi:10000:2800000:yes flush:0:200000:yes copy_page:800000:800000:no' ]
	[ "$(rows counter w)" = 'ipi_call:1:96:yes faults:102:102:no' ]
	[ "$(rows lock_waits)" = 'rwsem in fault:0:2:yes' ]
	exits 0 faultline explain a.csv b.csv
	names 4.0x '10.0 us 1.0% 2.80 ms 70.0% +2.79 ms send_ipi'
	fails names quiet
	exits 0 faultline explain a.csv b.csv quiet
	names quiet same --explain
	[ "$(faultline explain a.csv b.csv --format csv | cut -d, -f1,9,10 | sed -n 1,2p | xargs)" = 'workload,kind,name w,function,send_ipi' ]
}

@test "one trial a side shows only a large change" {
	printf '%s\n' 1,w,4,{sleeps\,1.0,preemptions\,1},1/op >>a.csv
	printf '%s\n' 1,w,4,{sleeps\,1.2,preemptions\,3},1/op >>b.csv
	[[ $(rows counter w) == *'preemptions:1:3:yes sleeps:1:1.2:no'* ]]
}

@test "what one side did not measure is missing, not zero" {
	sed -i /,profile/d a.csv
	[ "$(rows function)" = 'send_ipi:null:2800000:no copy_page:null:800000:no flush:null:200000:no' ]
}

@test "the mail names the counter and the function, and not one that only lost its share" {
	faultline report a.csv b.csv --out r
	output=$(cat r/report.txt)
	names IPIs '1.00 -> 96.0' send_ipi '10.0 us -> 2.80 ms'
	fails names copy_page
	fails names faults
}

@test "stored results are explained, from two folders or the one that holds both" {
	moved='map(select(.name == "ipi_call" and .moved == "yes")) | length'
	[ "$(explained "$moved" "$samples"/format-1/{good,bad} hugetlb_fork)" = 3 ]
	[ "$(explained "$moved" "$samples/format-1" hugetlb_fork)" = 3 ]
}

@test "an unknown workload, a lone side and results without evidence are named" {
	exits 2 faultline explain a.csv b.csv nope
	names nope 'w, quiet'
	exits 2 faultline explain a.csv
	grep -E 'workload|,rate,' a.csv >bare.csv
	exits 3 faultline explain bare.csv bare.csv
	names profile
}

@test "a cause has always moved, by the same rule that explain shows" {
	printf '%s\n' 1,w,4,{sleeps\,1.4,preemptions\,3},1/op {1,2,3},w,4,major_faults,14,1/op >>a.csv
	printf '%s\n' 1,w,4,{sleeps\,1.0,preemptions\,1},1/op {1,2,3},w,4,major_faults,10,1/op >>b.csv
	exits 1 faultline compare a.csv b.csv --format csv
	names IPIs preemptions 'major faults'
	fails names sleeps
	[[ $(rows counter w) == *'major_faults:14:10:yes preemptions:3:1:yes sleeps:1.4:1:no'* ]]
}

@test "a result that is a time has its counters as causes too" {
	for each in 'a 10 1' 'b 40 90'; do
		read -r name ms ipis <<<"$each"
		echo boot,workload,metric,value,unit >"$name.csv"
		for boot in 1 2 3; do
			printf "$boot,w,%s\n" "time,$ms.$boot,ms" "window,${ms}e-3,s" operations,100,count "ipi_call,$ipis,1/op"
		done >>"$name.csv"
	done
	exits 1 faultline compare a.csv b.csv
	names IPIs '1.00 -> 90.0'
}

@test "a count's parts are listed though the other side has no count" {
	printf '%s\n' workload,metric,value,unit w,shared_writes,9,shared_writes/op w,shared_line.mmap_lock,8,shared_writes/op >a.csv
	printf '%s\n' workload,metric,value,unit w,faults,1,1/op >b.csv
	[ "$(rows shared_line)" = mmap_lock:8:null:no ]
}
