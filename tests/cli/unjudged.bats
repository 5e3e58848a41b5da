#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What a pasted file has beside its result, and times that are no result.
# shellcheck disable=SC2016 # the pasted commands have dollars of their own
# shellcheck source=tests/cli/pasted.bash
source "$BATS_TEST_DIRNAME/pasted.bash"

# Usage: result_of SIDE...  Leaves the comparison's last paragraph in $output.
result_of() {
	output=$({ faultline compare "$@" || true; } | sed -n '/^Result:/,$p')
}

@test "a figure that moved is shown with both values: beside the result, for scripts and in the mail" {
	while read -r name status words; do
		read -ra words <<<"$words"
		for format in text csv json; do
			exits "$status" faultline compare "$pasted/$name"/{base,other} --format $format
			names "${words[@]}"
		done
		result_of "$pasted/$name"/{base,other}
		names "${words[@]}"
		listed caveats "$pasted/$name"/{base,other}
		names "${words[@]}"
		faultline report "$pasted/$name"/{base,other} --out "$name" || true
		output=$(<"$name/report.txt")
		names "${words[@]}"
		exits "$status" faultline history "$pasted/$name"/{base,other}
		names "${words[@]}"
	done <<-END
		own-figure 0 14.0 9.79 GB/sec
		fixed-duration 3 tlb:tlb_flush 31205 2880814
		stress-ng-cpu 1 system_time 50.0 2400
	END
}

@test "figures are found in other programs' wording, before the time or after it" {
	while IFS=@ read -r line words; do
		read -ra words <<<"$words"
		for timing in 'real 4.00' '4.00 seconds time elapsed' '0.10user 3.00system 0:04.00elapsed' './t  0.10s user 3.00s system 99% cpu 4.000 total'; do
			pair '$ time ./t' "$line" "$timing"
			result_of a b
			names "${words[@]}"
			pair '$ time ./t' "$timing" "$line"
			result_of a b
			names "${words[@]}"
		done
	done <<-'END'
		Total time: {0.026|0.520} [sec]@Total 26.0 520 ms
		{37415|20000} ops/sec@37415 20000 ops/sec
		Requests/sec: {50123.11|30123.00}@50123 30123 Requests/sec
		1073741824 bytes (1.1 GB) copied, {2.1 GB|706 MB}/s@2.10 GB/s 706 MB/s
		read: IOPS={123k|61.5k}, BW=480MiB/s@IOPS 123000 61500
		clat (usec): min=2, avg={7.61|15.20}@clat avg 7.61 15.2 us
		Copy: 12000.5 {0.113|0.250}@Copy column 0.11 0.25
		tlb flushes = {3,000|282,000}@flushes 3000 282000 94x
		did {1.2e6|4.1e5} iterations@iterations 1200000 410000
		Written:\t{41000|830000} kB@Written 41.0 830 MB
		thp_fault_alloc {5000|0}@thp_fault_alloc 5000 0
	END
}

@test "perf's counters and GNU time's figures are compared in every layout" {
	pair "Performance counter stats for './t':" 'CPU0 {1.234|2.828.163} L1-dcache-load-misses # 3% of all (50.00%)' '<not counted> cycles' '4,00 seconds time elapsed'
	result_of a b
	names L1-dcache-load-misses 1234 2828163
	sed 's/Voluntary context switches: 12/&000/' "$pasted/gnu-time-v/base.txt" >b
	result_of "$pasted/gnu-time-v/base.txt" b
	names Voluntary 12 12000
	pair 'real 4.00' 'user {3.50|0.50}' 'sys {0.40|3.40}'
	result_of a b
	names system_time 400 3.40
}

@test "a figure is of the command that printed it" {
	pair '$ time ./first' 'real 1.00' 'score: {900|300}' '$ time ./second' 'real 1.00' 'score: 900'
	result_of a b
	names command=./first 900 300
	pair 'one:' 'score: 9001' 'real 1.00' 'two:' 'score: {9001|3001}' 'real 1.00'
	result_of a b
	names under=two 9001 3001
	pair 'stress-ng: metrc: [7] stressor bogo ops real time' 'stress-ng: metrc: [7] mmap 1 1 1 1 100 100 99 1800' 'stress-ng: metrc: [7] brk 1 1 1 1 100 100 99 1800' \
		'stress-ng: metrc: [7] mmap {400.10|1234.00} nanosecs per fault (geometric mean of 1 instances)'
	result_of a b
	names mmap nanosecs 400 1234
}

@test "a figure that moved is not hidden by others of its name" {
	pair '$ time ./t' 'size 4K: {100|10} MB/s' 'size 2M: 10000 MB/s' 'real 4.00'
	result_of a b
	names 'size 4K' 100 10.0
	run=('copy: 10000 MB/s' 'copy: {100|10} MB/s' 'real 4.00')
	pair "${run[@]}" "${run[@]}"
	result_of a b
	names 'value 2' copy 100 10.0
	faultline report a b --out r
	output=$(head -7 r/report.txt)
	names 'value 2' copy 100 10.0
	pair 'copy: {10000|20000} MB/s' 'copy: {100|10} MB/s' 'real 4.00'
	result_of a b
	names 'value 2' copy 100 10.0
}

@test "repeats of a figure that moved together are shown once" {
	pair 'run 1: {100|50} MB/s' 'run 2: {102|52} MB/s' 'real 4.00'
	listed caveats a b
	names 101 51.0
	[ "$(grep -c 'went from' <<<"$output")" = 1 ]
}

@test "among many figures of one name, only a large move of one is shown" {
	mapfile -t log < <(printf 'copy: %s MB/s\n' {100..139})
	pair "${log[@]}" 'copy: {100|82} MB/s' 'real 4.00'
	result_of a b
	fails names copy
	pair "${log[@]}" 'copy: {100|50} MB/s' 'real 4.00'
	result_of a b
	names 'value 41' 100 50.0
}

@test "a table's metrics and columns without a verdict are shown if they moved" {
	pair workload,metric,value,unit w,time,1.00,s 'w,written,{41|830},MB'
	result_of a b
	names written 41 830
	pair 'peak: 5 GB/s' workload,value,unit,read_kb 'w,1.00,s,{41000|830000}'
	exits 0 faultline compare a b
	names peak read_kb 41000 830000
}

@test "a figure that did not move is only named, and a plain time has no note" {
	pair '$ time ./t' 'Throughput: {14.0|13.9} GB/s' '{9|13} migrations' 'real 4.00' 'user {0.01|0.05}'
	listed caveats a b
	names Throughput migrations
	fails names 14.0
	result_of a b
	fails names judged
	for name in fish-time gnu-time gnu-time-v quoted-table quoted-time time-sizes wis-tasks wis-trimmed zsh-time; do
		exits 1 faultline compare "$pasted/$name"/{base,other}.txt
		fails names judged
	done
	mkdir old new
	for boot in 1000:1500 2000:2500; do
		pair "score: {${boot/:/|}}" 'real 4.00'
		mv a "old/$boot"
		mv b "new/$boot"
	done
	result_of old new
	fails names score
}

@test "a note quotes no path, host or token" {
	pair '$ time ./t' 'Jan 1 10:00:01 myhost bench[{12|999}]: took {5|50} ms' 'key=hunter wrote /home/bob/x on buildbox in {5.0|9.0} s' \
		'db7.example.com ghp_a1b2c3d4e5 {5|500} MB/s' 'password: {123456|654321}' 'pid {123|99999}' 'real 4.00'
	exits 0 faultline compare a b
	names took wrote 500
	for secret in myhost hunter bob buildbox example ghp_a1b2c3d4e5 654321 99999; do
		fails names "$secret"
	done
}

@test "a log full of figures gives a few notes, and says that it was cut" {
	for side in a:1 b:2; do
		{
			printf "%s: ${side#*:}00 ms\n" {a..z}{a..z}{x..z}
			printf '%s\n' "Performance counter stats for './t':" "${side#*:}${side#*:}00 cycles" '4.00 seconds time elapsed'
		} >"${side%:*}"
	done
	sed -i 's/^2200/9900/' b
	listed caveats a b
	names 1000 cycles 1100 9900
	wc -l <<<"$output" | within 1 10
}

@test "the time to free and the rate per CPU second get a row if they moved on their own" {
	reads '0 503!' "$pasted"/usemem-free/{base,other}
	reads '402 -83!' "$pasted"/stress-ng-cpu/{base,other}
	[ "$(field metric "$pasted"/usemem-free/{base,other} | xargs)" = 'rate figure.time_to_free' ]
	listed caveats "$pasted"/usemem-qp/{base,other}.txt
	names time_to_free
	pair '1073741824 bytes / 1 usecs = 1000 KB/s' '1000 usecs to free memory' '2147483648 bytes / 1 usecs = 1000 KB/s' '10:00:01 {2000|8000} usecs to free memory'
	reads '0 0 300!' a b
}

@test "a duration that the command fixed is no result" {
	while IFS=@ read -r command time; do
		pair "$command" "$time"
		exits 3 faultline compare a b
		output=$(field note a b)
		names fixed
	done <<-'END'
		$ time timeout 30 ./t@real 0m30.003s
		$ time timeout -s INT -k 5 2m ./t@real 2m0.003s
		$ time stress-ng --mmap 4 -t 2@real 0m2.310s
		$ time fio --runtime=30 --ramp_time=20 job@real 0m51.200s
		$ time wrk -t4 -d30s url@real 0m33.100s
		$ time ./t -d 10@real 0m10.010s
		$ time ./t -s 3@real 0m3.004s
		$ time ./t 2min@real 2m5.000s
		$ time (./t & sleep 10; kill %1)@real 0m10.010s
		$ for i in 1; do time sleep 3; done@real 0m3.001s
		time ./t -T 10@Executed in 10.01 secs fish external
		@./t --duration 4  1.00s user 3.00s system 99% cpu 4.012 total
		Command being timed: "sleep 3"@Elapsed (wall clock) time: 0:03.00
		$ perf stat --timeout 2000 ./t@Performance counter stats for './t':\n2.003 seconds time elapsed
		Performance counter stats for process id '12':@10.0027 seconds time elapsed
		stress-ng: info:  [4] setting to a 1 min, 30 secs run per stressor@real 1m32.030s
	END
}

@test "a limit that was not reached, or a number that is no duration, fixes nothing" {
	while IFS=@ read -r command time expected; do
		pair "$command" "real $time"
		reads "$expected" a b
	done <<-'END'
		$ time timeout 30 ./t@12.00@0
		$ time timeout 30 ./t@{12.00|30.00}@150!
		$ time timeout 30 ./t@{29.00|30.00}@none
		$ time ./t -t 8@{8.00|16.00}@100!
		$ time ./t -t 8@9.00@0
		$ time make -j32@32.03@0
		$ time ./t --threads 16@16.03@0
		$ sleep 10; time ./t@12.00@0
		$ time (sleep 1; ./t)@11.00@0
		$ time ./time-mmap 4@4.50@0
		$ time ./hackbench -g 20 -l 1000@{20.30|21.00}@3
		$ time ./alloc 10@{10.10|10.20}@1
		$ time ./alloc 10@10.00@0
		$ time ./alloc 1M@60.10@0
		$ time ./t -s 20@20.30@0
		$ time sh -c 'sleep 10; ./work'@{11.00|14.90}@35
		$ time sh -c 'sleep 10; ./work'@{14.90|11.00}@-26
		{$ time sleep 20|}@{20.00|20.01}@none
	END
}

@test "a fixed time around another tool's rates leaves those as the result" {
	pair '$ time stress-ng --mmap 2 -t 60 --metrics' 'stressor bogo ops real time' 'mmap 1 60 1 1 100.0 100.0' 'real 1m0.030s' 'sys 0m9.000s'
	reads 0 a b
	exits 0 faultline compare a b
	pair '$ time ./t_processes -s 10' 'average:{1000|500}' 'real 0m16.010s'
	reads '-50!' a b
}
