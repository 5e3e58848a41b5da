#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

good=$samples/format-1/good
bad=$samples/format-1/bad

# Usage: fits_a_mail FOLDER [LINES]
fits_a_mail() {
	fails grep -E '^.{79}| $' "$1/report.txt"
	wc -l <"$1/report.txt" | within 5 "${2:-60}"
}

@test "a regression becomes a mail, pictures that can be redrawn, a page and a tarball" {
	faultline report "$good" "$bad" --out r --no-anonymize
	output=$(cat r/report.txt)
	says 'Subject: [REGRESSION] mm: hugetlb_fork 44% slower on 6.1.195 lab=ipi than 6.1.195'
	names '20 to 1000 tasks' IPIs 1013af4f585f '20 tasks 539 317 41% slower 24..54%'
	names 'faultline run hugetlb_fork --tasks=1000 --size=1200G'
	fails names preemptions
	[ "$(grep -cw -e 649 -e 364 -e 97.9 r/report.txt)" = 2 ]
	fails names regzbot
	fits_a_mail r
	fails grep -E '(src|href)="[^d]|<script' r/index.html
	mkdir away
	tar -xf r/report.tar.gz -C away
	cd away/report
	for plot in summary change hugetlb_fork-by-tasks; do
		rm "$plot".{png,svg}
		[ -z "$(gnuplot "$plot.gp" 2>&1)" ]
		[ "$(head -c 4 "$plot.png" | tail -c 3)" = PNG ]
		grep -q hugetlb_fork "$plot.svg"
		grep -c "href=.#gpPt.*translate" "$plot.svg" | within 2 100
	done
	cc reproducer.c
	exits 1 faultline compare data/good data/bad
}

@test "an onset is claimed only above a point that is shown to be unaffected" {
	# Usage: opening VALUES_AT_2_TASKS VALUES_AT_20  Three boots each, where the base has about 100.
	opening() {
		local side values tasks value boot
		for side in 'a|99 100 101|99 100 101|99 100 101' "b|$1|$2|49 50 51"; do
			IFS='|' read -r -a values <<<"$side"
			echo boot,workload,tasks,value,unit >"${values[0]}.csv"
			for tasks in 2 20 200; do
				boot=0
				for value in ${values[${#tasks}]}; do echo "$((++boot)),w,$tasks,$value,op/s"; done
			done >>"${values[0]}.csv"
		done
		faultline report a.csv b.csv --out r
		output=$(head -12 r/report.txt)
	}
	opening '99 100 101' '99 100 101'
	says 'It is absent at 20 tasks, present from 200 tasks.'
	opening '99 100 101' '30 56 100'
	says 'absent at 2 tasks, present from 200 tasks, and unresolved between'
	opening '30 56 100' '30 56 100'
	says 'present from 200 tasks; a loss at 20 tasks is not ruled out'
	fails says absent
	opening '95 100 105' '95 100 105'
	says 'present from 200 tasks; at 20 tasks it is at most 1'
}

@test "a longer path is more instructions in prose, and slower as a verdict" {
	printf '%s\n' workload,value,unit w,1000,instructions/op >a.csv
	sed s/1000/1200/ a.csv >b.csv
	faultline report a.csv b.csv --out r
	output=$(cat r/report.txt)
	says 'w takes 20% more instructions per operation on b than on a'
	fails says ' 20% slower'
	[ "$(field verdict a.csv b.csv)" = slower ]
}

@test "a race that every kernel has is no regression of the one that hit it" {
	cp -r "$good" hit
	sed -i '2s/,,1$/,it raced; a known problem\, which no release has fixed,1/; 2s/it raced.*fixed/"&"/' hit/boot-1/trials.csv
	exits 1 faultline compare "$good" hit
	faultline report "$good" hit --out r
	output=$(cat r/report.txt)
	names 'it raced'
	fails names REGRESSION
}

@test "regzbot is told only on request, and no regression reads as a cost section" {
	faultline report "$good" "$bad" "$good/boot-1" --out r --introduced 1013af4f585f
	[ "$(grep -C1 '^#regzbot' r/report.txt)" = $'\n#regzbot introduced: 1013af4f585f' ]
	echo mine >r/notes
	faultline report "$bad" "$good" --out r --introduced 1013af4f585f
	output=$(cat r/report.txt)
	names hugetlb_fork faster
	fails names REGRESSION
	fails names regzbot
	[[ -e r/notes && ! -e r/reproducer.c ]]
}

@test "a second report keeps an edited mail, the user's own files, and the data that it is made from" {
	mkdir r
	echo mine >r/summary.png
	cp -r "$good" third
	faultline report "$good" "$bad" third --out r
	echo 'my words' >>r/report.txt
	before=$(find r/data | sort)
	exits 0 faultline report r/data/{good,bad} --out r
	names 'report.txt.~1~'
	[ "$(cat r/summary.png.~1~) $(tail -1 r/report.txt.~1~)" = 'mine my words' ]
	[ "$(find r -name '*~' | wc -l)" = 2 ]
	[ -z "$(comm -23 - <(find r/data | sort) <<<"$before")" ]
}

@test "sweeps over size and placement are plotted, for one kernel too" {
	printf '%s\n' workload,tasks,size,numa,value,unit w,1,4K,local,5,op/s w,1,1G,local,4,op/s w,1,4K,remote,3,op/s >a.csv
	exits 0 faultline report a.csv --out r
	all_drawn r
	[[ -s r/w-tasks-1-by-size.png && -s r/w-size-4K-tasks-1-by-numa.svg && -s r/summary.png ]]
}

@test "an interrupted report leaves nothing to the next one" {
	printf '%s\n' kernel,workload,value,unit {a,b,c,d},w,1.00,s >four.csv
	cp -r "$good" .
	echo hostname,db7,1 >>good/boot-1/boot.csv
	mkdir bin
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/sh' 'kill -9 $PPID' >bin/gzip
	chmod +x bin/gzip
	faultline report "$good" "$bad" --out clean
	for sides in four.csv "good $bad"; do
		# shellcheck disable=SC2086
		exits 137 env PATH="$PWD/bin:$PATH" "$FAULTLINE" report $sides --out r --no-anonymize
		[ -s r/report.txt ]
		faultline report good "$bad" --out r
		[ "$(cd r && find . | sort)" = "$(cd clean && find . | sort)" ]
		fails grep -rqw db7 r/data
	done
}

@test "a report that ran out of room leaves nothing to the next one" {
	printf '%s\n' kernel,workload,value,unit {a,b,c,d},w,1.00,s >four.csv
	exits 3 bash -c "trap '' XFSZ; ulimit -f 8; '$FAULTLINE' report four.csv --out r"
	[ -s r/history.txt ]
	faultline report "$good" "$bad" --out r
	[ -z "$(find r -name 'history*' -o -name '*~' -o -name '*.part' -o -name kernels.csv)" ]
}

@test "a boot that the user left among the copies is not taken into the next report" {
	faultline report "$good" "$bad" --out r
	cp -r "$good/boot-1" r/data/bad/mine
	faultline report "$good" "$bad" --out r
	[ -s r/data/bad/mine/boot.csv ]
	tar -tf r/report.tar.gz | fails grep mine
	grep -q 'faultline compare data-1/good data-1/bad' r/report.txt
}

@test "root's report refuses another user's link before it removes the earlier report" {
	needs_root
	ln -s "$bad" link
	chown -h nobody link
	faultline report "$good" "$bad" --out r
	exits 2 env -u SUDO_UID "$FAULTLINE" report "$good" link --out r
	[ -s r/report.txt ]
}

@test "without gnuplot, everything but the pictures is written" {
	exits 0 env PATH=/nowhere "$FAULTLINE" report "$good" "$bad" --out r
	names gnuplot
	[[ -s r/report.txt && -s r/summary.gp && -s r/report.tar ]]
}

# Usage: grid FILE FACTOR  Three boots of 126 points; FACTOR is awk, and may use tasks, size, numa and boot.
grid() {
	awk 'BEGIN {
		print "boot,workload,tasks,size,numa,value,unit"
		split("local remote interleave", places)
		for (boot = 1; boot <= 3; boot++) for (place = 1; place <= 3; place++)
			for (tasks = 64; tasks >= 1; tasks /= 2) for (size = 4096; size < 2^23; size *= 4) {
				numa = places[place]
				printf "%d,w,%d,%d,%s,%.2f,op/s\n", boot, tasks, size, numa, 1e9 * tasks / size * (1 + boot / 500) * ('"$2"')
			}
	}' >"$1"
}

@test "a large sweep gives a short mail, a heat map, and a result that fits a screen" {
	grid a.csv 1
	grid b.csv '(numa == "remote" && tasks > 8 && size > 65536 ? 0.4 : numa == "interleave" ? boot / 2 : 1)'
	faultline report a.csv b.csv --out r
	fits_a_mail r
	output=$(cat r/report.txt)
	says 'absent at size=64K, present from size=256K. It is absent at 8 tasks, present from 16 tasks.'
	says 'It shows with numa=remote; local is the same; interleave is unresolved.'
	[ "$(cut -d, -f1,5 r/w-heat-map.csv | sed 1d | sort | uniq -c | xargs)" = '42 0,2 9 1,0 33 1,2 42 2,3' ]
	[ "$(grep -c '>2.5x<' r/w-heat-map.svg) $(grep -c '% ?<' r/w-heat-map.svg)" = '9 42' ]
	find r -name '*.png' | wc -l | within 7 9
	exits 1 faultline compare a.csv b.csv
	sed -n '/^Findings/,$p' <<<"$output" | wc -l | within 5 20
	[[ $(tail -1 <<<"$output") == 'Result: 9 slower'* ]]
	[ "$(grep -m7 -oE '^  [0-9]+ task' <<<"$output" | tr -d '[:lower:]' | xargs)" = '1 2 4 8 16 32 64' ]
	[ "$(grep -m6 -oE '^w size=[^ ]*' <<<"$output" | cut -d= -f2 | xargs)" = '4K 16K 64K 256K 1M 4M' ]
}

@test "the mail's table follows the leading sweeps, and an open placement is given its bound" {
	grid a.csv 1
	grid b.csv '(numa == "remote" ? 0.1 + 0.3 / tasks + size / 1e8 : numa == "interleave" ? 0.91 + boot * 0.03 : 1)'
	faultline report a.csv b.csv --out r
	output=$(cat r/report.txt)
	says 'local is the same; interleave is unresolved, and at most 11% slower.'
	[ "$(grep -c '^  4K, ' r/report.txt) $(grep -c ', 64 tasks  ' r/report.txt)" = '7 6' ]
}

@test "a long sweep keeps no other workload out of the mail's table" {
	grid a.csv 1
	grid b.csv 0.3
	for workload in p{1..9}; do
		printf "%d,$workload,1,4096,local,%d,op/s\n" 1 1000 2 1001 3 1002 >>a.csv
		printf "%d,$workload,1,4096,local,%d,op/s\n" 1 600 2 601 3 602 >>b.csv
	done
	faultline report a.csv b.csv --out r
	[ "$(grep -c '^p[1-9] ' r/report.txt)" = 9 ]
}

@test "a factor is the same in the table and in the findings" {
	printf '%s\n' workload,value,unit w,1.00,s >a.csv
	printf '%s\n' workload,value,unit w,20.00,s >b.csv
	exits 1 faultline compare a.csv b.csv
	names '20.0 s 20x' 20.0x
}

@test "a slowdown that ends again is not said to go on" {
	grid a.csv 1
	grid b.csv '(size == 65536 ? 0.4 : 1)'
	exits 1 faultline compare a.csv b.csv
	says 'absent at size=16K, present from size=64K. It is gone at size=256K.'
}

@test "with no finding there are three suspects and the curves, and the rest can be drawn" {
	grid a.csv 1
	grid b.csv '(tasks == 4 ? boot / 3 : 1)'
	field suspect a.csv b.csv | grep -c yes | within 4 18
	faultline report a.csv b.csv --out r
	fits_a_mail r
	[ "$(tr -s ' \n' ' ' <r/report.txt | grep -o 'should settle it' | wc -l)" = 3 ]
	[ "$(cd r && echo *.png)" = 'curves-by-numa.png curves-by-size.png curves-by-tasks.png summary.png' ]
	cd r/more
	[ -z "$(gnuplot ./*.gp 2>&1)" ]
	[ -s w-heat-map.png ]
}

@test "a change is drawn where its words say, whichever way is better" {
	printf '%s\n' workload,tasks,value,unit t,1,100.0,ms r,1,100.0,op/s >a.csv
	printf '%s\n' workload,tasks,value,unit t,1,176.0,ms r,1,70.0,op/s >b.csv
	faultline report a.csv b.csv --out r
	[ "$(sed 1d r/change.csv | awk -F, '{ print $(NF - 2) }' | xargs)" = '-76 -30' ]
	[ "$(grep -oE '[0-9]+% slower' r/change.svg | xargs)" = '76% slower 30% slower' ]
	echo x,1,100.0,op/s >>a.csv
	echo x,1,25.0,op/s >>b.csv
	faultline report a.csv b.csv --out r
	[ "$(grep -oE '[0-9.]+[%x] slower' r/change.svg | xargs)" = '4.0x slower 76% slower 30% slower' ]
	[ "$(sed 1d r/change.csv | awk -F, '{ printf "%.2f ", exp(-$(NF - 2)) }')" = '4.00 1.76 1.30 ' ]
}

@test "a percentile that only repeats the rate is left out of the mail and the pictures; a tail is not" {
	printf '%s\n' workload,tasks,metric,value,unit w,1,{rate\,1000\,op/s,latency_p50\,100\,us,latency_p99\,200\,us} >a.csv
	sed 's/,1000,/,400,/; s/,100,/,250,/; s/,200,/,9000,/' a.csv >b.csv
	[ "$(field verdict a.csv b.csv | xargs)" = 'slower slower slower' ]
	faultline report a.csv b.csv --out r
	[ "$(grep -ho 'latency_p[0-9]*' r/{report.txt,change.csv,summary.csv} | uniq -c | xargs)" = '3 latency_p99' ]
	sed -i /,rate,/d a.csv b.csv
	faultline report a.csv b.csv --out r
	grep -q 'REGRESSION.*latency' r/report.txt
}

@test "twelve kernels each have a colour and a place in the legend, and no font is needed for their names" {
	for kernel in k{1..11} 内核; do
		printf '%s\n' workload,tasks,value,unit "w,1,$((1000 / ++slowdown)),op/s" w,2,2000,op/s >"$kernel.csv"
	done
	faultline report k{1..11}.csv 内核.csv --out r
	[ "$(grep -cE '>(k[0-9]+|内核)<' r/w-by-tasks.svg)" = 12 ]
	[ "$(grep 'gpPt.*translate' r/w-by-tasks.svg | grep -o "color='[^']*'" | sort -u | wc -l)" = 12 ]
	exits 1 faultline compare k{1..11}.csv 内核.csv
	output=$(tail -20 <<<"$output")
	names k2 2.0x 内核
	grep -qF "'png' ? 'U+5185U+6838' :" r/w-by-tasks.gp
}

@test "a title is shortened by the room that it takes when drawn, and between characters" {
	for workload in 内核内核内核内核内核内核{1..8}; do
		printf '%s\n' "$workload",{1,2,4},100,op/s
	done | cat <(echo workload,tasks,value,unit) - >a.csv
	faultline report a.csv --out r
	# Each of the four panels across has room for 37 characters.
	grep -F "'png' ? 'U+5185U+6838U+5185U+6838U+5185...' : '内核内核内...'" r/curves-by-tasks.gp
}

@test "a name that may be wider or narrower than its bytes stands in no column" {
	for kernel in a:1000 b:500 内核:400; do
		printf '%s\n' workload,tasks,value,unit "w,1,${kernel#*:},op/s" >"${kernel%:*}.csv"
	done
	faultline report a.csv b.csv 内核.csv --out r
	grep -qx '  1 task, 内核' r/report.txt
	exits 1 faultline compare a.csv 内核.csv
	names 'base other'
	exits 1 faultline compare a.csv b.csv
	names 'a b'
}

@test "two machines are named as such, and a gain leads its mail" {
	cp -r "$bad" .
	sed -i 's/^cpus,2/cpus,64/' bad/*/boot.csv
	faultline report "$good" bad --out r
	output=$(cat r/report.txt)
	says 'than 6.1.195 (on different machines)'
	names '2 -> 64'
	fails names REGRESSION
	faultline report "$bad" "$good" --out r
	grep -q '^Subject: mm: hugetlb_fork [0-9]*% faster' r/report.txt
}

@test "the subject has the releases, as short as tells them apart" {
	cp -r "$good" "$bad" .
	while read -r base other subject; do
		sed -i "s/^release,[^,]*/release,$base/" good/*/boot.csv
		sed -i "s/^release,[^,]*/release,$other/" bad/*/boot.csv
		faultline report good bad --out r
		output=$(sed '/^$/,$d' r/report.txt)
		[[ $(xargs <<<"$output") == *" slower on $subject" ]]
	done <<-END
		6.12.74+deb12-cloud-amd64 6.12.73+deb12-cloud-amd64 6.12.73 than 6.12.74
		6.1.0-37-amd64 6.1.0-38-amd64 6.1.0-38 than 6.1.0-37
		6.18.0-rc1 6.19.0-rc1 6.19.0-rc1 than 6.18.0-rc1
		6.17.0-dirty 6.18.0-dirty 6.18.0-dirty than 6.17.0-dirty
		6.18.0 6.18.0-dirty 6.18.0-dirty than 6.18.0
	END
}
