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
	names 5 '20.0 op/s'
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
	names rounded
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
	names '1 of 6' 'timed out'
	time_out some/boot-[2-5]
	exits 1 faultline compare "$good" some
	names '5 of 6' 'timed out'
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
	names mixed boot-7 lab=ipi
	rm -r mixed/boot-7
	sed -i '/^version,/s/#[0-9]*/#77/' mixed/boot-3/boot.csv
	exits 2 faultline compare mixed "$bad"
	names boot-3 '#77'
	exits 1 faultline compare mixed/boot-3 "$bad"
}

@test "a boot's folder that was copied counts once" {
	mkdir twice
	cp -r "$good/boot-1" twice/a
	cp -r "$good/boot-1" 'twice/a (copy)'
	sed -i '20,$d' twice/a/samples.csv
	[ "$(field base_boots twice "$bad" | xargs)" = '1 1 1' ]
	listed caveats twice "$bad"
	names 'a (copy)'
}

@test "a copy of a file is no second boot, however it was saved" {
	mkdir a b
	printf 'real 10.%d0\n' 0 1 >a/run.txt
	printf 'real 11.%d0\n' 0 1 >b/run.txt
	for side in a b; do
		cp $side/run.txt "$side/run (copy).txt"
		sed 's/$/\r/' $side/run.txt >$side/saved.txt
		head -1 $side/run.txt >$side/early.txt
		tail -1 $side/run.txt >$side/late.txt
	done
	exits 0 faultline compare a b
	[ "$(field verdict a b) $(field base_boots a b) $(field other_boots a b)" = 'unresolved 1 1' ]
	names 'run (copy).txt' saved.txt early.txt
	echo 'real 10.06' >a/second.txt
	[ "$(field base_boots a b)" = 2 ]
}

@test "an edited copy of a boot's folder is no second boot" {
	mkdir twice
	cp -r "$good/boot-1" twice/a
	cp -r "$good/boot-1" twice/b
	sed -i 2d twice/b/samples.csv
	[ "$(field base_boots twice "$bad" | sort -u)" = 1 ]
}

@test "boots on another machine, with another setting or by another method are not pooled" {
	cp -r "$good" base
	echo random_pool,seeded,1 | tee -a base/*/boot.csv
	while read -r change word; do
		rm -rf mixed
		cp -r base mixed
		sed -i "$change" mixed/boot-6/boot.csv
		exits 3 faultline compare base mixed
		[ "$(field verdict base mixed | sort -u)" = incomparable ]
		output=$(field note base mixed)
		names mixed "$word"
	done <<-'END'
		/^memory,/s/615/8610/ 8610
		/^cpus,/s/2/64/ 64
		/^thp,/s/madvise/always/ always
		/^random_pool/d seeded
		$acpu_quota,0.50,1 0.50
		/^thp_sizes,/s/,,/,64kB=always,/ hugepages-64kB/enabled
	END
	# A kernel's memory varies a little, and most versions of faultline measure alike.
	cp base/boot-6/boot.csv mixed/boot-6
	sed -i '/^memory,/s/615/611/; s/^faultline,[^,]*/&+1/' mixed/boot-6/boot.csv
	exits 0 faultline compare base mixed
}

@test "sides that were measured in different ways are incomparable, or at least no regression" {
	cp -r "$bad" "$samples"/recorded/mprotect/good .
	echo random_pool,seeded,1 | tee -a bad/*/boot.csv
	exits 1 faultline compare "$good" bad
	faultline report "$good" bad --out r
	fails grep REGRESSION r/report.txt
	sed -i 's/^engine,[^,]*/engine,QEMU with KVM/' bad/*/boot.csv
	exits 3 faultline compare "$good" bad
	sed -i /^random_pool/d good/*/boot.csv
	exits 3 faultline compare good "$samples/recorded/mprotect/bad"
	names 'not seeded'
}

@test "a loss that something else than the kernel can explain is not tagged as a regression" {
	# Usage: tagged BASE OTHER  They differ, and the mail's subject has the tag.
	tagged() {
		exits 1 faultline compare "$@"
		faultline report "$@" --out r --introduced abc123
		grep -q 'slower' r/report.txt || return 2
		grep -qE 'REGRESSION|regzbot' r/report.txt
	}
	cp -r "$good" "$bad" .
	sed -i '/^engine,/d' ./*/*/boot.csv
	tagged good bad
	sed -i "s/^boot_id,.*/$(grep ^boot_id good/boot-1/boot.csv)/" bad/boot-1/boot.csv
	fails tagged good bad
	cp "$bad/boot-1/boot.csv" bad/boot-1
	printf '%s\n' '#' CONFIG_SMP=y | tee {good,bad}/boot-1/config.txt
	tagged good bad
	echo CONFIG_KASAN=y >>bad/boot-1/config.txt
	fails tagged good bad
	printf '%s\n' '$ time ./old' 'real 1.00' >a.txt
	printf '%s\n' '$ time ./old' 'real 3.00' >b.txt
	tagged a.txt b.txt
	sed -i s/old/new/ b.txt
	fails tagged a.txt b.txt
}

@test "two builds whose configs are unknown are said not to have been compared in that" {
	cp -r "$bad" .
	sed -i '/^version,/s/#[0-9]*/#77/' bad/*/boot.csv
	listed differences "$good" bad
	names config unknown
}

@test "exit 0 takes every planned point, on both sides" {
	# Usage: without_point FILE...
	without_point() {
		sed -i '/,process,1000,/d' "$@"
	}
	fresh() {
		rm -rf a b
		cp -r "$good" a
		cp -r "$good" b
	}
	fresh
	exits 0 faultline compare a b
	without_point b/*/{plan,samples,trials}.csv
	exits 3 faultline compare a b
	exits 3 faultline compare b a
	without_point a/*/{samples,trials}.csv
	exits 3 faultline compare a b
	without_point a/*/plan.csv
	exits 0 faultline compare a b
	for outcome in 'failed 3' 'skipped 0'; do
		fresh
		without_point {a,b}/*/samples.csv
		sed -i "/,process,1000,/s/,ok,,/,${outcome% *},no room,/" {a,b}/*/trials.csv
		exits "${outcome#* }" faultline compare a b
	done
}

@test "an interrupted run does not pass, until a later one has finished its points" {
	cp -r "$good" cut
	touch cut/boot-6/unfinished
	exits 3 faultline compare "$good" cut
	faultline report "$good" cut --out r
	exits 3 faultline compare r/data/{good,cut}
	mv cut/boot-{6,5}/unfinished
	exits 0 faultline compare "$good" cut
}

@test "every metric with a direction is judged, and the rest are named" {
	printf '%s\n' workload,metric,value,unit w,time,10.0,s w,bandwidth,800,MB/s w,reads,9000,IOPS w,commit,5.00,ms w,written,100,MB w,system_time,1.0,s >a.csv
	sed 's/800/200/; s/9000/3000/' a.csv >b.csv
	[ "$(field metric a.csv b.csv | xargs)" = 'time bandwidth reads commit' ]
	[ "$(field verdict a.csv b.csv | xargs)" = 'unresolved slower slower unresolved' ]
	exits 1 faultline compare a.csv b.csv
	names written system_time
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
	names a:3 ns/KB
}

@test "CSV and JSON carry the caveats that the text has" {
	cp -r "$bad" cut
	touch cut/boot-2/unfinished
	time_out cut/boot-1
	for caveat in +lab=ipi boot-2 emulation '1 of 6'; do
		for format in text csv json; do
			output=$(faultline compare "$good" cut --format $format 2>/dev/null | cat)
			names "$caveat"
		done
		listed caveats "$good" cut
		names "$caveat"
	done
}

@test "counts by two builds of faultline are not pooled, and are compared only for what is larger than that" {
	cp -r "$samples/recorded/mprotect/good" a
	for factor_and_verdict in '1.004 unresolved' '1.1 slower'; do
		rm -rf b
		cp -r a b
		for file in b/boot-*/samples.csv; do
			awk -F, -v OFS=, -v CONVFMT=%.8g "\$(NF - 3) == \"instructions\" { \$(NF - 2) *= ${factor_and_verdict% *} } 1" "$file" >rows
			mv rows "$file"
		done
		field verdict a b | grep -qx slower
		sed -i 's/^faultline,[^,]*/&+1/' b/*/boot.csv
		[ "$(field verdict a b | sort -u)" = "${factor_and_verdict#* }" ]
	done
	cp a/boot-1/boot.csv b/boot-1
	exits 3 faultline compare a b
	names faultline
}

@test "a word that the kernel did not take is no setting" {
	cp -r "$bad" .
	echo refused_parameters,lab=ipi,1 | tee -a bad/*/boot.csv
	listed differences "$good" bad
	says 'not taken by bad: lab=ipi'
	fails says 'command line: +lab=ipi'
	faultline report "$good" bad --out r --no-anonymize
	head -2 r/report.txt | fails grep lab=ipi
}

@test "equal command lines do not differ, though each kernel refuses another word" {
	cp -r "$good" "$bad" .
	sed -i 's/^cmdline,[^,]*/cmdline,quiet old_word new_word/' {good,bad}/*/boot.csv
	echo refused_parameters,new_word,1 | tee -a good/*/boot.csv
	echo refused_parameters,old_word,1 | tee -a bad/*/boot.csv
	listed differences good bad
	says 'not taken by good: new_word'
	says 'not taken by bad: old_word'
	fails says 'command line: '
}
