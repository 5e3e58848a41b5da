#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What every report shows, with a finding or none: the pictures of curves, and the mail's table by tasks.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

main_sweeps=(page_fault{1,2,3}' '{process,thread} small_allocs hugetlb_fork hugetlb_remap)

# Usage: simulate RELEASE [NAME=VALUE...]  A large host's results, in a folder of that name.
simulate() {
	FAULTLINE=$FAULTLINE "$top/tests/simulate_host.sh" . "$@"
}

# Usage: report SIDE...  Without pictures, in r/.  Leaves the mail in $output.
report() {
	PATH=/nowhere "$FAULTLINE" report "$@" --out r
	fails grep -E '^.{79}| $' r/report.txt
	wc -l <r/report.txt | within 5 60
	output=$(cat r/report.txt)
}

# Usage: row HEADING NAME  The entries of the mail's first such row below that heading.
row() {
	sed -n "/^$1/,/^\$/s/^$2  *//p" r/report.txt | head -1 | xargs
}

# Usage: shows PICTURE TEXT...  Each is a whole label in it.
shows() {
	local text
	for text in "${@:2}"; do
		grep -qF ">$text<" "r/$1.svg" || { echo "no '$text' in $1" && return 1; }
	done
}

# Usage: plotted PICTURE COLUMN [PATTERN]
plotted() {
	column_of "${@:2}" <"r/$1.csv" | xargs
}

# Usage: table FILE ROW...
table() {
	printf '%s\n' workload,tasks,value,unit "${@:2}" >"$1"
}

@test "one kernel on a large host has its curves by tasks, size and placement, in the page and the tarball" {
	simulate 6.18.0
	exits 0 faultline report 6.18.0 --out r
	all_drawn r
	shows curves-by-tasks "${main_sweeps[@]}" 'ideal: linear scaling' 'touch/s (higher is better)' 192 \
		'Simulated CPU, 192 CPUs, 8 nodes, 1.5 TiB'
	shows summary "${main_sweeps[@]}"
	shows curves-by-size page_fault{1,2,3}' process' hugetlb_fork 4632K
	shows curves-by-numa page_fault{1,2,3}' process' local remote interleave
	tar -tf r/report.tar.gz >files
	for axis in tasks size numa; do
		grep -qF "$(base64 -w0 r/curves-by-$axis.png | tail -c 2000)" r/index.html
		[ "$(grep -cE "/curves-by-$axis.(png|svg|csv|gp)$" files)" = 4 ]
	done
	grep -q 'touch/s  page_fault2 process size=4632K pages=base numa=remote' r/index.html
}

@test "with no finding, both kernels are drawn and no point is marked" {
	simulate 6.18.0
	simulate 6.18.1 noise=0.1
	exits 0 faultline report 6.18.0 6.18.1 --out r
	all_drawn r
	for picture in summary curves-by-{tasks,size,numa}; do
		shows "$picture" 6.18.0 6.18.1 'page_fault3 process'
		column_of '6.18.1 finding' <"r/$picture.csv" | within 0 0
		fails grep -q '% slower<' "r/$picture.svg"
	done
	cd r
	[ -z "$(gnuplot curves-*.gp summary.gp 2>&1)" ]
}

@test "a finding is marked at its points alone, in the picture and in the mail" {
	simulate 6.18.0 noise=0.01
	simulate 6.19.0 noise=0.01 loss=75 at='^page_fault2 .*mode=thread size=128M$' from=32 to=96
	faultline report 6.18.0 6.19.0 --out r
	[ "$(plotted curves-by-tasks '6.19.0 finding' 'page_fault2 thread')" = '0 0 0 0 0 0 1 1 1 0 0' ]
	[ "$(column_of '6.19.0 finding' <r/curves-by-tasks.csv | grep -c 1)" = 3 ]
	shows curves-by-tasks 'up to 4.0x slower' 'provisional finding'
	[ -s r/page_fault2-thread-size-128M-by-tasks.png ]
	[[ $(row 'Change on 6.19.0' 'page_fault2 thread') == *'0.0 -75* -75* -75* '?'0.0 '?'0.0' ]]
	[ "$(grep -o '[0-9]\*' r/report.txt | wc -l)" = 3 ]
}

@test "a sweep that is not its workload's longest is shown if it has a finding" {
	simulate 6.18.0
	simulate 6.19.0 loss=80 at='^page_fault3 .*numa=remote'
	report 6.18.0 6.18.0/boot-1
	fails grep -q numa=remote r/curves-by-tasks.csv
	report 6.18.0 6.19.0
	[ "$(plotted curves-by-tasks '6.19.0 finding' numa=remote)" = '1 1 1' ]
	[ "$(plotted curves-by-numa '6.19.0 finding' 'page_fault3.*, 1 task')" = '0 1 0' ]
	names 'page_fault3 process size=4632K pages=base numa=remote'
}

@test "a large host's mail always has its table, with every number of tasks" {
	simulate base
	simulate same
	simulate slow loss=70
	simulate part loss=70 at=page_fault1 from=16
	for sides in base 'base same' 'base slow' 'base part' 'base part same' 'base same slow part'; do
		# shellcheck disable=SC2086
		report $sides
		names 'tasks: 1 2 4 8 12 16 32 64 96 128 192'
		grep -cE '^page_fault[1-3]( process| thread)?( +[-+]?[0-9.]+\*?){11}( M/s)?$' r/report.txt | within 6 24
	done
	report base same
	names 'Measured on base' 'Change on same' '+ is faster'
	fails grep -qi 'intervals are' r/report.txt r/index.html
	report base part same
	names 'Change on part' 'Change on same'
}

@test "twelve numbers of tasks fit the mail" {
	export HWLOC_SYNTHETIC='pack:2 group:4 [numa(memory=192GB)] core:24 pu:2'
	simulate base
	simulate other
	report base other
	[ "$(row Measured tasks:)" = '1 2 4 8 16 24 32 64 128 192 256 384' ]
	[ "$(row Change page_fault3 | sed 's/^process //' | wc -w)" = 12 ]
}

@test "the table has the base's values in one scale a row, and says which way is better" {
	table a.csv r,1,460000,op/s r,10,4160000,op/s r,40,10510000,op/s t,1,0.002,s t,10,0.25,s
	table b.csv r,1,466900,op/s r,10,4001920,op/s t,1,0.002,s t,10,1.5,s
	report a.csv b.csv
	[ "$(row Measured r) | $(row Measured t)" = '0.46 4.16 10.5 M/s | 2.00 250 ms' ]
	[ "$(row Change r) | $(row Change t)" = '+1.5 -3.8 n/a | +0.0 6.0x*' ]
	says '+ is slower in a time and faster in a rate'
	table a.csv {v,w},{1,2},1000,instructions/op
	report a.csv a.csv
	says '+ is more instructions'
}

@test "results with no sweep of tasks have a table too: by size, or of their lone points" {
	printf '%s\n' workload,tasks,size,value,unit {v,w}{1..3},1,{4K,64K,1M,16M,256M},1000,op/s >a.csv
	report a.csv a.csv
	[ "$(row Measured size:) | $(row Measured 'w3, 1 task')" = '4K 64K 1M 16M 256M | 1.00 1.00 1.00 1.00 1.00 k/s' ]
	table a.csv w{1..70},1,1000,op/s
	report a.csv a.csv
	[ "$(row Measured w1) | $(row Change w1)" = '1.00 k/s | +0.0' ]
}

@test "will-it-scale's 192 numbers of tasks are all drawn, and thinned in the mail" {
	mkdir a
	{
		echo tasks,processes,processes_idle,threads,threads_idle,linear
		seq 192 | awk '{ print $1 "," 1000 * $1 ",50," 900 + $1 ",50," 1000 * $1 }'
	} >a/mmap2.csv
	faultline report a --out r
	shows curves-by-tasks 'mmap2 process' 'mmap2 thread' 100k
	[ "$(plotted curves-by-tasks tasks | wc -w)" = 384 ]
	report a
	[[ $(row Measured tasks:) == '1 '*' 192 ...' ]]
	[[ $(row Measured 'mmap2 process') == '1.00 '*' 192 k/s' ]]
}

@test "the ideal line is for rates, up to the number of CPUs, and not for one parent's children" {
	table a.csv r,2,100,op/s r,8,300,op/s t,1,5,s t,2,5,s c,1,900,instructions/op c,2,900,instructions/op
	report a.csv
	[ "$(plotted curves-by-tasks ideal)" = '100 400 NaN NaN NaN NaN' ]
	HWLOC_SYNTHETIC='[numa(memory=64GB)] core:4 pu:1' simulate small
	report small
	plotted curves-by-tasks ideal hugetlb_remap | awk '{ print $NF / $1 }' | within 3.99 4.01
	[ "$(plotted curves-by-tasks ideal hugetlb_fork)" = 'NaN NaN NaN' ]
}

@test "a workload without any sweep still has its panel, and a picture says if it cannot hold all" {
	table a.csv w,1,100,op/s w,2,200,op/s lone,8,50,op/s
	faultline report a.csv --out r
	shows curves-by-tasks w lone
	[ ! -e r/curves-by-size.png ]
	table a.csv w{1..30},{1,2},100,op/s
	table b.csv w{1..29},{1,2},100,op/s w30,{1,2},10,op/s
	report a.csv b.csv
	grep -q '20 of 30 sweeps' r/curves-by-tasks.gp
	grep -q w30 r/curves-by-tasks.csv
}

@test "a kernel that lacks points, or has values that cannot be drawn, spoils no picture" {
	table a.csv w,{1,2,64},100,op/s v,{1,2},1e-9,s z,{1,2},1e14,op/s
	table b.csv w,2,100,op/s z,{1,2},1,ms
	table c.csv other,1,1,op/s w,64,1e9,op/s
	for sides in a.csv 'a.csv b.csv' 'a.csv b.csv c.csv'; do
		# shellcheck disable=SC2086
		faultline report $sides --out r
		all_drawn r
		[ -z "$(cd r && gnuplot ./*.gp 2>&1)" ]
		[ -z "$(cd r/more 2>/dev/null && gnuplot ./*.gp 2>&1)" ]
	done
}

@test "long releases that differ only at their end are told apart" {
	for build in 1 2; do
		table "6.19.0-rc1-mm-unstable-2027-01-01-00123-build$build.csv" w,{1,2},100,op/s
	done
	faultline report 6.19.0-*.csv --out r
	shows curves-by-tasks 6.19.0-rc1-mm-unstable-2027-01-01-00123-build{1,2}
}

@test "the simulated host gives the same results for the same arguments" {
	simulate a seed=1
	simulate b seed=1
	simulate c seed=2
	cmp {a,b}/boot-1/samples.csv
	fails cmp -s {a,c}/boot-1/samples.csv
}

@test "a series is drawn with all its patches, each changed against the one before" {
	for patch in 0 1 2; do
		simulate "p$patch" noise=0.01 loss=$((patch ? 75 : 0)) at=small_allocs
		printf '%s\n' "commit,c$patch,1" "follows,c$((patch - 1)),1" >>"p$patch/boot-1/boot.csv"
	done
	report p0 p1 p2
	column_of 'p1 change_pct' small_allocs <r/curves-by-tasks.csv | within -76 -74
	column_of 'p2 change_pct' small_allocs <r/curves-by-tasks.csv | within -1 1
	grep -q 'change against the patch before' r/curves-by-tasks.gp
}
