#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

good=$samples/format-1/good
bad=$samples/format-1/bad

# Usage: csv FILE ROW...
csv() {
	printf '%s\n' boot,workload,tasks,metric,value,unit "${@:2}" >"$1"
}

@test "one boot a side: a large change is called, a small one at ten tasks is not" {
	csv a.csv 1,fork,,,2.475,s
	csv b.csv 1,fork,,,11275,ms
	exits 1 faultline compare a.csv b.csv
	[ "$(field verdict a.csv b.csv) $(field provisional a.csv b.csv)" = 'slower yes' ]
	field change_pct a.csv b.csv | within 355.5 355.6
	exits 0 faultline compare b.csv a.csv

	csv a.csv 1,pf,10,,4.16,M/s 1,pf,1,,100,M/s 1,pf,1,,101,M/s 1,pf,80,,10,M/s
	csv b.csv 1,pf,10,,4.002,M/s 1,pf,1,,80,M/s 1,pf,1,,81,M/s 1,pf,80,,7,M/s
	[ "$(field verdict a.csv b.csv | xargs)" = 'unresolved slower unresolved' ]
	exits 1 faultline compare a.csv b.csv
	[ "$(field suspect a.csv b.csv | xargs)" = 'no no yes' ]
	[ "$(field verdict a.csv b.csv --boot-noise 1 --smallest 10 | xargs)" = 'same slower slower' ]
}

@test "a regression only in the tail is a finding, and counters are not judged" {
	for boot in 1 2 3 4; do
		old+=("$boot,w,1,rate,100$boot,op/s" "$boot,w,1,latency_p99,50$boot,ns" "$boot,w,1,system_time,1$boot,ns/op")
		new+=("$boot,w,1,rate,100$boot,op/s" "$boot,w,1,latency_p99,150$boot,ns" "$boot,w,1,system_time,9$boot,ns/op")
	done
	csv a.csv "${old[@]}"
	csv b.csv "${new[@]}"
	[ "$(field verdict a.csv b.csv | xargs)" = 'same slower' ]
}

@test "results in format 1 open whole, and give their verdict and cause" {
	exits 1 faultline compare "$good" "$bad"
	listed differences "$good" "$bad"
	names +lab=ipi
	causes "$good" "$bad"
	names IPIs 1.13 95.9
	[ "$(field verdict "$good" "$bad" | xargs)" = 'slower slower slower' ]
	[ "$(field base_boots "$good" "$bad" | sort -u)" = 6 ]
	[ "$(field other_boots "$good/boot-1" "$bad/boot-2/samples.csv" | sort -u)" = 1 ]
	exits 1 faultline compare "$samples/format-1" --format csv
	[ "$(head -1 <<<"$output" | cut -d, -f1,3,9,15-18)" = workload,tasks,metric,change_pct,ci_low_pct,ci_high_pct,verdict ]
}

@test "different work is incomparable; a page size that the kernel chose is a cause" {
	cp -r "$bad" version
	sed -i 's/,time,1,ok,/,time,2,ok,/' version/*/trials.csv
	[ "$(field verdict "$good" version | sort -u)" = incomparable ]
	output=$(field note "$good" version)
	names versions 1 2
	cp -r "$bad" denied
	sed -i 's/,ok,,2M hugetlb,yes/,ok,asked for 2M and got 4K,4K,no/' denied/*/trials.csv
	[ "$(field verdict "$good" denied | sort -u)" = incomparable ]
	cp -r "$bad" chosen
	sed -i 's/,2M hugetlb,yes/,4K,yes/' chosen/*/trials.csv
	exits 1 faultline compare "$good" chosen
	[ "$(field pages_obtained "$good" chosen | sort -u)" = '2M hugetlb -> 4K' ]
	names '2M hugetlb -> 4K'
}

@test "a cell on one side only is shown, and so is a large difference of state" {
	csv a.csv 1,old,1,,1,s 1,both,1,,1,s
	csv b.csv 1,new,1,,1,s 1,both,1,,1,s
	[ "$(field verdict a.csv b.csv | xargs)" = 'incomparable unresolved incomparable' ]
	exits 3 faultline compare a.csv b.csv
	names old new incomparable
	[ "$(compared '.cells[] | "\(.workload):\(.base_value):\(.other_value)"' a.csv b.csv | xargs)" = 'old:1:null both:1:1 new:null:1' ]
	cp -r "$good" .
	sed -i 's/^uptime_s,[0-9]*/uptime_s,900/' good/*/boot.csv
	[ "$(compared '.differences | length' good "$bad")" = 1 ]
	sed -i 's/^uptime_s,900/&000/' good/*/boot.csv
	exits 1 faultline compare good "$bad"
	listed differences good "$bad"
	names 900000
}

@test "a stored file that a spreadsheet has saved opens, or the error names the damage" {
	cp -r "$bad" saved
	sed -i 's/$/\r/' saved/*/*.csv
	sed -i 'y/,/\t/' saved/boot-2/samples.csv
	[ "$(field change_pct "$good" saved)" = "$(field change_pct "$good" "$bad")" ]
	sed -i '3s/1288490188800/1.28849E+12/' saved/boot-1/samples.csv
	exits 2 faultline compare "$good" saved
	names saved/boot-1/samples.csv:3 size 1.28849E+12
}

@test "a stored row keeps its own point in any order, and damage after a trial's first row is named" {
	cp -r "$bad" sorted
	for file in sorted/*/samples.csv; do
		# By metric, so that no two neighbours are of one trial.
		{ head -1 "$file" && tail -n+2 "$file" | sort -st, -k11,11; } >rows
		mv rows "$file"
	done
	[ "$(field change_pct "$good" sorted)" = "$(field change_pct "$good" "$bad")" ]
	[ "$(field change_pct "$good" sorted | sort -u | wc -l)" = 3 ]
	cp "$bad/boot-1/samples.csv" sorted/boot-1
	sed -i '3s/,fault_rate,/&x/' sorted/boot-1/samples.csv
	exits 2 faultline compare "$good" sorted
	names samples.csv:3 value x38166.113
}

@test "a point is named by every setting that another lacks, and sides by where their paths differ" {
	mkdir -p {old,new}/boot
	printf '%s\n' workload,size,numa,params,value,unit 'w,4K,local,a=1;cgroup=4,1,s' w,1M,local,a=1,1,s | tee {old,new}/boot/x.csv
	exits 0 faultline compare {old,new}/boot/x.csv
	names 'w size=4K cgroup=4' 'w size=1M' old/boot/x.csv
	fails names a=1
	[ "$(field base {old,new}/boot/x.csv | uniq)" = old/boot/x.csv ]
}

@test "a threads column counts tasks, and a column that is not read is named" {
	printf '%s\n' workload,threads,date,value,unit w,1,mon,100,op/s w,64,tue,6400,op/s >a.csv
	sed s/6400/640/ a.csv >b.csv
	exits 1 faultline compare a.csv b.csv
	[ "$(compared '.cells[] | select(.verdict == "slower") | "\(.tasks) \(.change_pct)"' a.csv b.csv)" = '64 -90' ]
	listed caveats a.csv b.csv
	names date
}

@test "counters are shown where time cannot tell, but not a few stray events" {
	csv a.csv 1,w,1,rate,1000,op/s 1,w,1,ipi_call,1,1/op 1,w,1,sleeps,0.2,1/op 1,w,1,operations,40,count
	for rate in 750 990; do
		csv b.csv "1,w,1,rate,$rate,op/s" 1,w,1,ipi_call,96,1/op 1,w,1,sleeps,0.9,1/op 1,w,1,operations,40,count
		exits 0 faultline compare a.csv b.csv --boot-noise 15%
		names IPIs 96.0
		causes a.csv b.csv --boot-noise 15
		names IPIs 1.00 96.0
		fails names sleeps
	done
}

@test "a tenfold counter, boot after boot, lets a point stand on its own interval" {
	# Usage: boots FILE IPIS RATE...
	boots() {
		csv "$1"
		for ((boot = 3; boot <= $#; boot++)); do
			printf '%s\n' "$boot,w,1,rate,${!boot},op/s" "$boot,w,1,ipi_call,$2,1/op" "$boot,quiet,1,rate,10$boot,op/s" >>"$1"
		done
	}
	boots a.csv 1 900 1000 1100
	for case in '96 slower 680 740 840' '4 unresolved 680 740 840' '96 unresolved 700 950 1200' '96 unresolved 780' '96 slower 660 740' '96 unresolved 1200 1330 1480'; do
		read -r ipis verdict rates <<<"$case"
		# shellcheck disable=SC2086
		boots b.csv "$ipis" $rates
		[ "$(field verdict a.csv b.csv | head -1)" = "$verdict" ]
	done
	boots b.csv 96 680 740 840
	exits 1 faultline compare a.csv b.csv
	names interval alone
	[ "$(compared '.cells[] | .caveats != ""' a.csv b.csv | xargs)" = 'true false' ]
}

# Stored results, because the noise of a live run decides how much the mail has room for.
@test "the mail has each side's command, where they differ" {
	cp -r "$good" "$bad" .
	for side in good bad; do
		sed -i "s/^command,.*/command,faultline run hugetlb_fork --label $side,1/" $side/*/boot.csv
	done
	faultline report good bad --out r
	output=$(<r/report.txt)
	names 'faultline run hugetlb_fork --label '{good,bad}
}

@test "a point that times out only on the other kernel is a finding" {
	cp -r "$good" stuck
	sed -i '/,process,1000,/d' stuck/*/samples.csv
	sed -i '/,process,1000,/s/,ok,,/,timed out,too slow,/' stuck/*/trials.csv
	exits 1 faultline compare "$good" stuck
	output=$(tail -3 <<<"$output")
	names hugetlb_fork 1000 'timed out'
	faultline report "$good" stuck --out r
	grep -q 'REGRESSION.*hugetlb_fork timed out' r/report.txt
}

@test "a counter that ticks at a steady rate is no cause, and a large open change leads the mail" {
	csv a.csv 1,w,1,rate,1000,op/s 1,w,1,ipi_call,4,1/op 1,w,1,sleeps,1,1/op
	csv b.csv 1,w,1,rate,500,op/s 1,w,1,ipi_call,8,1/op 1,w,1,sleeps,9,1/op
	causes a.csv b.csv
	names sleeps 1.00 9.00
	fails names IPIs
	faultline report a.csv b.csv --boot-noise 50 --out r
	output=$(head -6 r/report.txt)
	names w 2.0x
	fails names REGRESSION
}

@test "other tools' files compare, and a dead worker is no measurement" {
	cp "$samples/will-it-scale-page_fault1.csv" a.csv
	sed 's/^1,285986/1,85986/; s/560743/-1/' a.csv >b.csv
	[ "$(field verdict a.csv b.csv | xargs)" = 'slower unresolved unresolved incomparable' ]
	exits 2 faultline compare "$samples"/will-it-scale-{page_fault1-2-processes,one-worker-killed}.txt
	names will-it-scale-one-worker-killed.txt worker
	exits 1 faultline compare <(printf 'real\t0m2.475s\n') <(printf 'real\t0m11.275s\n' | iconv -t UTF-16)
}

@test "a file beyond the limit is refused at once" {
	truncate -s 9G huge.csv
	exits 2 faultline compare huge.csv huge.csv
	names huge.csv '8 GiB'
}
