#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Results that must not be pooled, hide a loss, or pass for certain.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

good=$samples/format-1/good
bad=$samples/format-1/bad

# Usage: boots FILE UNIT VALUE...
boots() {
	echo boot,workload,value,unit >"$1"
	for ((boot = 3; boot <= $#; boot++)); do echo "$((boot - 2)),w,${!boot},$2" >>"$1"; done
}

# Usage: time_out FOLDER...  Their points with 1000 children.
time_out() {
	for boot; do
		sed -i '/,process,1000,/d' "$boot/samples.csv"
		sed -i '/,process,1000,/s/,ok,,/,timed out,too slow,/' "$boot/trials.csv"
	done
}

@test "a stray boot, on either side, hides no loss, and is named" {
	boots a op/s 1000 1010 990 1005 995
	boots b op/s 500 505 495 502 20
	exits 1 faultline compare a b
	says 'judged without boot 5 of b, which at 20.0 op/s is far from its others'
	field change_pct a b | within -50.1 -49.8
	boots b op/s 900 905 895 30 20
	field change_pct a b | within -10.1 -9.9
	boots c op/s 1000 1010 20
	boots b op/s 500 505 495
	[ "$(field verdict c b)" = slower ]
	boots b op/s 1000 1005 995 1002 20
	[ "$(field verdict a b)" = unresolved ]
}

@test "rounded values are no more certain than their last digit" {
	boots a s 10 10
	boots b s 11 11
	field ci_low_pct a b | within -20 0
	exits 0 faultline compare a b
	says 'the values are rounded'
	[ "$(field verdict a a)" = unresolved ]
	# shellcheck disable=SC2046
	boots a s $(yes 10 | head -50) && boots b s $(yes 11 | head -50)
	[ "$(field verdict a b)" = unresolved ]
	boots b s 20 20
	[ "$(field verdict a b)" = slower ]
	boots a s 10.00 10.00
	boots b s 11.00 11.00
	[ "$(field verdict a b)" = slower ]
	field ci_low_pct a b | within 9 9.95
}

@test "boots that time out count, though others finish" {
	cp -r "$good" some
	time_out some/boot-1
	exits 3 faultline compare "$good" some
	says '1 of 6 trials timed out'
	time_out some/boot-[2-5]
	exits 1 faultline compare "$good" some
	says '5 of 6 trials timed out on some'
	faultline report "$good" some --out r
	grep -q 'REGRESSION.*hugetlb_fork timed out' r/report.txt
	exits 3 faultline compare some "$good"
	printf '%s\n' tasks,processes,threads 1,100,100 >a.csv
	printf '%s\n' tasks,processes,threads 1,-1,100 >b.csv
	exits 3 faultline compare a.csv b.csv
}

@test "boots of two kernels under one label are refused" {
	cp -r "$good" mixed
	cp -r "$bad/boot-1" mixed/boot-7
	exits 2 faultline compare mixed "$bad"
	says 'mixed holds boots of two kernels'
	says lab=ipi
	rm -r mixed/boot-7
	sed -i '/^version,/s/#[0-9]*/#77/' mixed/boot-3/boot.csv
	exits 2 faultline compare mixed "$bad"
	says "and boot-3 has 'Linux version"
	exits 1 faultline compare mixed/boot-3 "$bad"
}

@test "a boot's folder that was copied counts once, and so do two runs in one boot" {
	mkdir twice files
	cp -r "$good/boot-1" twice/a
	cp -r "$good/boot-1" 'twice/a (copy)'
	sed -i '20,$d' twice/a/samples.csv
	[ "$(field base_boots twice "$bad" | xargs)" = '1 1 1' ]
	output=$(faultline compare twice "$bad" || true)
	says 'a and a (copy) are copies of one boot'

	for out in one two; do faultline run brk --tasks 1 --time 0.01 --repeat 1 --label k --out $out; done
	mv two/k/* one/k/again
	[ "$(field base_boots one/k one/k)" = 1 ]
	faultline report one/k --out r
	[ "$(find r/data -name samples.csv | wc -l)" = 2 ]

	echo 'real 1.25' | tee files/{1,2}.txt
	exits 0 faultline compare files files
	says '1.txt and 2.txt are identical'
}

@test "every metric with a direction is judged, and the rest are named" {
	printf '%s\n' workload,metric,value,unit w,time,10.0,s w,bandwidth,800,MB/s w,reads,9000,IOPS w,commit,5.00,ms w,rss,100,MB w,system_time,1.0,s >a.csv
	sed 's/800/200/; s/9000/3000/' a.csv >b.csv
	[ "$(field metric a.csv b.csv | xargs)" = 'time bandwidth reads commit' ]
	[ "$(field verdict a.csv b.csv | xargs)" = 'unresolved slower slower unresolved' ]
	exits 1 faultline compare a.csv b.csv
	says 'nor a rate: rss (MB), system_time (s)'
}

@test "units convert only where they mean the same" {
	while IFS=, read -r base other change; do
		boots a "$base" 100.0
		boots b "$other" 100.0
		[ "$(field change_pct a b)" = "$change" ]
	done <<-END
		MB/s,Mb/s,null
		MBps,Mbps,null
		MB/s,GB/s,null
		ns/op,ns/KB,null
		ns/op,us/op,99900
		ops/s,Op/sec,0
		op/s,op/ms,99900
		KB/s,kB per second,0
		IOPS,iops,0
	END
	printf '%s\n' workload,value,unit w,1,ns/op w,1,ns/KB >a
	exits 2 faultline compare a a
	says "a:3: unit 'ns/KB' differs"
}

@test "CSV and JSON carry the caveats that the text has" {
	cp -r "$bad" cut
	touch cut/boot-2/unfinished
	time_out cut/boot-1
	for caveat in 'command line: +lab=ipi' 'boot-2 did not finish' 'Timed under emulation' '1 of 6 trials timed out'; do
		for format in text csv json; do
			output=$(faultline compare "$good" cut --format $format 2>/dev/null || true)
			says "$caveat"
		done
		output=$(faultline compare "$good" cut --format json 2>/dev/null | jq -r '.caveats[]')
		says "$caveat"
	done
}
