#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Results from a scrollback or a mail.  Each sample's expected.txt says what is right, and why.
# shellcheck disable=SC2016 # the pasted commands have dollars of their own
# shellcheck source=tests/cli/pasted.bash
source "$BATS_TEST_DIRNAME/pasted.bash"

@test "each sample gives its answer, also quoted, coloured, indented, in a fence or from Windows" {
	while read -r name expected; do
		reads "$expected" "$pasted/$name"/{base,other}.txt
		for edit in 's/^/> > /' 's/.*/\x1b[1;32m&\x1b[0m/' 's/^/    /' '/=3D/!s/ /\xc2\xa0/g' '1i Hi,\n\nhere it is:\n```' '$a ```\n\nThanks,\n-- \nA' 's/$/\r/'; do
			sed "$edit" "$pasted/$name/other.txt" >other
			reads "$expected" "$pasted/$name/base.txt" other
		done
	done <<-END
		fish-time 60!
		gnu-time 60!
		gnu-time-v 75!
		perf-stat 70!
		perf-stat-one-heading 118!
		quoted-table 0 0 0 0 -50! 0
		quoted-time 100!
		repeated-header -60!
		session-table 0 0 0 0 -50! 0
		stress-ng -50! 0
		time-sizes 0 0 100!
		usemem-qp -40!
		wis-average -40!
		wis-tasks 0 0 -60!
		wis-trimmed -50!
		zsh-time 70!
	END
	exits 1 faultline compare "$pasted"/wis-trimmed/{base,other}.txt
	fails names warm-up
	[ "$(field tasks "$pasted"/wis-tasks/{base,other}.txt | xargs)" = '1 4 16' ]
}

@test "what cannot be compared names its cause" {
	exits 3 faultline compare "$pasted"/usemem-workers/{base,other}.txt
	output=$(field note "$pasted"/usemem-workers/{base,other}.txt)
	names workers 4 2
	exits 2 faultline compare "$pasted/time-columns/both.txt"
	names both.txt:2 columns
	exits 2 faultline compare "$pasted/kernel-column/both.csv"
	names 'kernel, test, run, seconds' "'test'" workload "'seconds'" value unit
	echo 'Dear all, it is slow.' >prose
	exits 2 faultline compare prose prose
	names prose 'perf stat'
}

@test "a kernel column holds the sides, the first seen being the base" {
	both=$pasted/kernel-column-ours/both.csv
	reads '60!' "$both"
	[ "$(field other "$both")" = new ]
	printf '%s\n' Unit,Kernel,Workload,Value s,z,w,1.00 s,a,w,2.00 s,m,w,1.00 s,z,w,1.00 >three.csv
	reads '100! 0' three.csv
	exits 2 faultline compare three.csv "$both"
	names three.csv kernel
	mkdir boots
	grep -v new "$both" >boots/1.csv
	grep -v old "$both" >boots/2.csv
	reads '60!' boots/{1,2}.csv
	exits 2 faultline compare boots boots/1.csv
	names boots kernel
	for option in '' --no-anonymize; do
		faultline report "$both" --out r $option
		grep -q 'fork 60% slower on new' r/report.txt
		reads '60!' r/data/*
	done
}

@test "times are read whole in every tool's longer and local forms" {
	while read -r expected line; do
		printf '%b\n' "$line" >one
		field base_value one one | head -1 | equals "$expected"
	done <<-'END'
		62.5 real\t1m 2.50s
		62.5 real\t1m2,500s
		62.5 real 62.50
		3723 1.20user 2.00system 1:02:03elapsed 0%CPU (0avgtext+0avgdata 20maxresident)k
		3723 Elapsed (wall clock) time (h:mm:ss or m:ss): 1:02:03
		64.02 make -j4  0.20s user 3.78s system 6% cpu 1:04.02 total
		0.51 Executed in  512.30 millis    fish           external
		150 Executed in    2.50 mins
		2.01 2,012345678 seconds time elapsed
		12.35 12.345 +- 0.012 seconds time elapsed  ( +-  0.10% )
	END
	pair 'Command exited with non-zero status 1' '0.00user 0.00system 0:00.01elapsed 0%CPU'
	exits 2 faultline compare a b
	names 'status 1'
}

@test "runs under different commands or headings are a row each" {
	for prompt in '$ ' '# ' 'me@box:~/t$ ' '[root@box t]# ' 'box:/tmp # ' '(env) me@box ~> ' 'box% ' '+ '; do
		pair "${prompt}time ./t 1G" 'real 1.00' "${prompt}time ./t 2G" 'real {1.10|2.20}' "${prompt}time ./t 1G" 'real 1.00'
		reads '0 100!' a b
	done
	pair '{Hi all,|Hello}' '{the numbers|these}:' '== 1 thread ==' 'done' 'real 1.00' 'done' 'real 1.00' '== 2 threads ==' 'done' 'real {1.10|2.20}' 'done' 'real {1.10|2.20}'
	reads '0 100!' a b
	pair 'THP on:' '$ ./t 1' 'real 1.00' '$ ./t 2' 'real 1.00' 'THP off:' '$ ./t 1' 'real 1.00' '$ ./t 2' 'real {1.00|2.00}'
	reads '0 0 0 100!' a b
	pair '$ for s in 1G 2G 3G; do time ./t $s; done' 'real 1.00' 'real 1.10' 'real {1.20|2.40}'
	reads '0 0 100!' a b
	pair '$ for s in {1G 2G|2G 4G}; do time ./t $s; done' 'real {1.00|4.00}' 'real {2.00|8.00}'
	reads 'none 100! none' a b
	pair '$ for s in $(seq 2); do time ./t $s; done' 'real 1.00' 'real {1.10|2.20}'
	reads '0 100!' a b
	pair '$ for t in on off; do echo $t >knob; time ./t; done' 'real 1.00' 'real {1.10|2.20}'
	reads '0 100!' a b
	pair '$ for i in 1 2; do time ./a && time ./b; done' 'real 1.00' 'real {1.10|2.20}' 'real 1.00' 'real {1.10|2.20}'
	reads '0 100!' a b
	for headings in 'size 1.5 GB|size 2.5 GB' 'ratio=0.5|ratio=0.9' 'run 4 threads|run 8 threads' 'me@box:/xfs$ ./t|me@box:/tmp$ ./t'; do
		pair "${headings%|*}" 'real 1.00' "${headings#*|}" 'real {1.10|2.20}'
		reads '0 100!' a b
	done
	pair '4K: real 0m1.00s' 'THP: real 0m{1.10|2.20}s'
	reads '0 100!' a b
	pair './t 1G  0.20s user 0.70s system 99% cpu 1.000 total' './t 2G  0.20s user 0.70s system 99% cpu {1.100|2.200} total'
	reads '0 100!' a b
	pair '$ ./runtest.py one' tasks,processes,threads 1,100,100 '$ ./runtest.py two' tasks,processes,threads '1,{100|50},100'
	reads '0 0 -50! 0' a b
	pair 'pf1.log:average:1000' 'pf2.log:average:{1100|550}'
	reads '0 -50!' a b
	pair '1073741824 bytes / 1 usecs = 1000 KB/s' '9 usecs to free memory' '2147483648 bytes / 1 usecs = {1000|500} KB/s' '9 usecs to free memory'
	reads '0 -50!' a b
}

@test "repeats stay repeats, whatever they print of their own" {
	pair '$ for i in 1 2 3; do time ./t; done' 'real {1.00|2.00}' 'real {1.00|2.00}' 'real {1.00|2.00}'
	reads '100!' a b
	pair 'Run 1, 10:00:01' 'took 523 ms, 1.31 GB/s at 0x7f12' 'real {1.00|2.00}' 'Run 2, 10:00:07' 'took 530 ms, 1.28 GB/s at 0x7fa3' 'real {1.00|2.00}'
	reads '100!' a b
	pair '{$ time ./t|}' 'real {1.00|2.00}'
	reads '100!' a b
	pair '$ time ./t {old|new}' 'real {1.00|2.00}'
	exits 1 faultline compare a b
	names 'command=./t old' 'command=./t new'
	listed caveats a b
	names 'command=./t old' 'command=./t new'
	pair '# Date: {1|2} May' '# run 1' 'real {1.00|2.00}' '# run 2' 'real {1.00|2.00}'
	reads '100!' a b
	pair '$ ./t' '107 MB/s, 999 ops/s' 'real {1.00|2.00}' '$ ./t' '98 MB/s, 500 ops/s' 'real {1.00|2.00}'
	reads '100!' a b
	pair '$ for i in 1 2; do echo run $i; time ./t; done' 'run 1' 'real {1.00|2.00}' 'run 2' 'real {1.00|2.00}'
	reads '100!' a b
	pair '[    9.10] real 0m{1|2}.00s' '[    9.11] user 0m0.10s' '[   10.20] real 0m{1|2}.00s' '[   10.21] user 0m0.10s'
	reads '100!' a b
	pair '{testcase:t|}' '{measurement|}' '{min:5000 max:5000 total:10000|}' 'average:{10000|5000}'
	reads '-50!' a b
	pair '$ usemem -n 2 1G' '1 bytes / 1 usecs = 1000 KB/s' '1 bytes / 1 usecs = {1000|200} KB/s' '1 bytes / 1 usecs = 1000 KB/s' '1 bytes / 1 usecs = {1000|200} KB/s'
	reads '-40!' a b
}

@test "repeats stay repeats under one heading, and with a figure after each" {
	pair "Performance counter stats for './t':" '12 cs' '{1.00|2.00} seconds time elapsed' \
		'<not supported> cycles' '14 cs' '990.10 msec task-clock # 1 CPUs' '{1.00|2.00} seconds time elapsed'
	reads '100!' a b
	[ "$(field params a b)" = command=./t ]
	pair 'Command being timed: "./t"' 'Elapsed (wall clock) time: 0:0{1|2}.00' 'Swaps: 1' 'Elapsed (wall clock) time: 0:0{1|2}.00' 'Swaps: 2'
	reads '100!' a b
	pair '51,745 faults' 'real {1.00|2.00}' '52,111 faults' 'real {1.00|2.00}'
	reads '100!' a b
	pair '$ time ./t' 'real {1.00|2.00}' '1.31 GB/s' '$ time ./t' 'real {1.00|2.00}' '1.28 GB/s'
	reads '100!' a b
	pair "Performance counter stats for './t':" '1.00 seconds time elapsed' '9.00 seconds time elapsed'
	exits 2 faultline compare a b
	names 9.0 repeats
}

@test "a Markdown table is refused by its header, not by its rule" {
	exits 2 faultline compare "$pasted"/hyperfine-markdown/{base,other}.md
	names base.md:1 "'command'" "'mean_[ms]'" number
	pair '| Test | 6.1 | 6.2 |' '| --- | ---: | ---: |' '| fork | 12 ms | 13 ms |'
	exits 2 faultline compare a b
	names a:1 "'test'"
	pair '+------+------+' '| test | secs |' '+------+------+' '| fork | 12 |'
	exits 2 faultline compare a b
	names a:2 "'test'" "'secs'"
	pair '| workload | value | unit |' '|:--|--:|--|' '| fork | {12.0|24.0} | s |'
	reads '100!' a b
}

@test "runs that nothing tells apart, and that are unlike, are refused" {
	grep -v '^\$' "$pasted/time-sizes/base.txt" >a
	exits 2 faultline compare a a
	names 16.0 repeats
	printf '%s\n' testcase:t measurement 'min:1000 max:1000 total:1000' testcase:t measurement 'min:250 max:250 total:1000' >a
	exits 2 faultline compare a a
	names a:4 tasks 1
	printf '%s\n' '> real 1.00' 'I get:' 'real 1.10' >a
	exits 2 faultline compare a a
	names mails
	printf '%s\n' '$ cat old.csv' workload,value,unit w,1,s '$ cat new.csv' workload,value,unit w,2,s >a
	exits 2 faultline compare a a
	names 'cat new.csv'
	printf '%s\n' workload,value,unit w,1,s w w,2,s >a
	exits 2 faultline compare a a
	names a:3 fields
}

@test "stress-ng's newer table, and one without its prefix, are read" {
	pair 'stress-ng: metrc: [7] stressor       bogo ops real time  usr time  sys time   bogo ops/s     bogo ops/s CPU used per       RSS Max' \
		'stress-ng: metrc: [7] fault            100000     10.00      0.50      9.40     {10000.00|5000.00}       10101.01        99.00          1800' \
		'stress-ng: metrc: [7] miscellaneous metrics:' 'stress-ng: metrc: [7] fault 1234.56 minor page faults per sec (geometric mean of 1 instances)'
	reads '-50!' a b
	sed -i 's/^.*\] //' a
	reads '-50!' a b
}

@test "a run that died is no speed-up" {
	while IFS=@ read -r death words; do
		pair '$ time ./t' "{|$death}" 'real {5.00|1.00}'
		exits 2 faultline compare a b
		names "${words:-$death}" 'line 2'
	done <<-'END'
		Killed
		^C
		Terminated
		Segmentation fault (core dumped)@Segmentation fault
		Trace/breakpoint trap (core dumped)@core dumped
		./t: Killed@Killed
		Killed      ./t@Killed
		bash: line 1:  7 Bus error   ./t@Bus error
		zsh: killed     ./t@Killed
		-bash: ./t: No such file or directory@No such file
	END
	pair '$ time ./t' 'real 5.00' '$ time ./t' '{|Killed}' 'real {5.00|1.00}' '$ time ./t' 'real 5.00'
	reads 0 a b
	exits 0 faultline compare a b
	names '1 of 3' failed
	pair '$ ./other' Killed '$ time ./t' '[1]+  Killed   ./hog' 'Out of memory: Killed process 7 (hog)' 'real {1.00|2.00}'
	reads '100!' a b
	pair 'dispatching hogs: 4 mmap, 4 brk' 'stressor bogo ops real time' 'mmap 1 1 1 1 {100|900} 1' 'brk 1 1 1 1 {100.0|50.0} 1' \
		'{failed: 0|failed: 4: mmap (4)}' '{|un}successful run completed in 1s'
	reads 'none -50!' a b
}

@test "a failure or a note does not quote the line that it is about" {
	while IFS=@ read -r words text; do
		pair "$text"
		output=$(faultline compare a b) || true
		names "$words"
		fails grep SEKRET <<<"$output"
		rm -rf r
		faultline report a b --out r
		fails grep -r SEKRET r
	done <<-'END'
		Segmentation@real 5.00\n{|Segmentation fault (core dumped) PASS=SEKRET5 ./b}\nreal 5.00\nreal 5.00
		found@real 5.00\n{|bash: SEKRET: command not found}\nreal 5.00\nreal 5.00
		signal@real 5.00\n{|Command terminated by signal 9 SEKRET}\n1.00user 1.00system 0:05.00elapsed\nreal 5.00
		failure@dispatching hogs: 4 brk\nstressor bogo ops\nbrk 1 1 1 1 100.0 1\n{|failed: 4: brk (4) SEKRET}\nstressor bogo ops\nbrk 1 1 1 1 100.0 1
		repeats@workload,value,unit\nw,1.00,s\n# PASS=SEKRET5 bench\nw,1.00,s
	END
}

@test "other task counts or amounts are not compared, however little of the run was pasted" {
	pair measurement '{min:1000 max:1000 total:1000|min:990 max:1010 total:4000}'
	exits 3 faultline compare a b
	output=$(field note a b)
	names workers 1 4
	mkdir both
	cp a b both
	exits 2 faultline compare both a
	names tasks
	pair 'dispatching hogs: {4|2} mmap' 'stressor bogo ops real time' 'mmap 1 1 1 1 {1000|500} 1'
	exits 3 faultline compare a b
	pair '$ ./case' '1 bytes / 1 usecs = {400|640} KB/s' '9 usecs to free memory' '{1 bytes / 1 usecs = 400 KB/s|}' '{9 usecs to free memory|}'
	exits 3 faultline compare a b
	pair '$ time make -j{32|8}' 'real {1.00|4.00}'
	exits 3 faultline compare a b
	output=$(field note a b)
	names 'make -j32' 'make -j8'
}

@test "perf stat's own error counts" {
	pair '{2.00 +- 0.01|3.50 +- 0.01} seconds time elapsed'
	reads '75!' a b
	pair '{2.00 +- 1.10|3.50 +- 1.90} seconds time elapsed'
	reads 75 a b
	pair '{2.00|3.50} seconds time elapsed   ( +- 55.00% )'
	reads 75 a b
}

@test "a file per test, or a column that is not read, does not become repeats" {
	mkdir old new
	for test in page_fault1 page_fault2; do
		pair tasks,processes,threads "1,{1000|$([ $test = page_fault1 ] && echo 1000 || echo 500)},0"
		mv a old/$test.csv
		mv b new/$test.csv
	done
	reads '0 -50!' old new
	rm old/*
	echo 'real 1.00' >old/fork.txt
	echo 'real 9.00' >old/unmap.txt
	exits 2 faultline compare old old
	names fork.txt unmap.txt 9.0
	mv old/fork.txt old/boot1.txt
	mv old/unmap.txt old/boot2.txt
	reads 0 old old
	pair workload,jobs,value,unit fio,1,1000,IOPS 'fio,64,{40000|10000},IOPS'
	exits 2 faultline compare a b
	names jobs
	sed -i s/jobs/params/ a b
	reads '0 -75!' a b
}

@test "a name that is spelt in two ways is pointed out, and unlike names are not" {
	twins='count as two'
	for spelling in 'CAFÉ x' 'café x.' 'café_x' 'cafe\xcc\x81 x' 'ｃａｆé x'; do
		pair workload,tasks,value,unit 'café x,2,100,op/s' "{café x|$spelling},2,101,op/s"
		reads '0 none' a b
		for format in text csv json; do
			exits 3 faultline compare a b --format $format
			says "$twins"
		done
	done
	pair workload,metric,value,unit w,read,100,op/s 'w,{read|Read},101,op/s'
	exits 3 faultline compare a b
	names "'read'" "'Read'"
	pair boot,workload,value,unit boot1,w,100,op/s '{boot1|Boot1},w,101,op/s'
	exits 0 faultline compare a b
	names "'boot1'" "'Boot1'"
	printf '%s\n' kernel,workload,value,unit old,w,100,op/s new,w,100,op/s Old,w,100,op/s >both
	exits 0 faultline compare both
	names "'old'" "'Old'"

	pair boot,workload,value,unit 1-12,w,100,op/s 11-2,w,100,op/s '1-12,{读取|写入},1,op/s' '1-12,{1.5G|15G},1,op/s'
	exits 3 faultline compare a b
	fails says "$twins"
}

@test "an extension in capitals is no part of the label" {
	pair workload,value,unit w,100,op/s
	mv b NEW.CSV
	[ "$(field other a NEW.CSV)" = NEW ]
}
