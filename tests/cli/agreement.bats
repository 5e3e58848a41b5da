#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The terminal, the mail, the page and the summary picture print one result, and must agree.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

good=$samples/format-1/good
bad=$samples/format-1/bad

# Usage: render SIDE... [OPTION...]  Writes each form's text to a file of its name, and the report to r/.
render() {
	faultline compare "$@" >terminal || true
	PATH=/nowhere "$FAULTLINE" report "$@" --out r
	cp r/report.txt mail
	sed '/<h2>The mail/,$d; s/&gt;/>/g' r/index.html >page
	sed -nE "s/^(headline|(lead|note)\[[0-9]+\]) = '(.*)'$/\3/p" r/summary.gp | sed "s/''/'/g" >picture
}

# Usage: all_say TEXT...
all_say() {
	local form text
	for form in terminal mail page picture; do
		output=$(cat $form)
		for text; do
			says "$text" || { echo "in the $form" && return 1; }
		done
	done
}

# The terminal's first finding that is a loss.
first_loss() {
	sed -n '/^Findings/,$p' terminal | grep -m1 slower
}

subject() {
	sed '/^$/,$d' mail | xargs
}

# Usage: csv FILE ROW...
csv() {
	printf '%s\n' boot,workload,tasks,metric,value,unit "${@:2}" >"$1"
}

# Usage: as_patch FOLDER NUMBER  Makes those results the patch of that number in a series.
as_patch() {
	printf '%s\n' "commit,c$2,1" "follows,c$(($2 - 1)),1" | tee -a "$1"/*/boot.csv >/dev/null
}

# Usage: host FOLDER [NAME=VALUE...]  Two boots of a small host, without noise.
host() {
	HWLOC_SYNTHETIC='[numa(memory=64GB)] core:4 pu:1' FAULTLINE=$FAULTLINE "$top/tests/simulate_host.sh" . "$1" noise=0.01 boots=2 "${@:2}"
}

# Usage: scale FOLDER PATTERN FACTOR  The rates of the points that match.
scale() {
	local file
	for file in "$1"/*/samples.csv; do
		awk -F, -v OFS=, -v points="$2" -v factor="$3" '$0 ~ points && $(NF - 3) == "rate" { $(NF - 2) *= factor } { print }' "$file" >rows
		mv rows "$file"
	done
}

@test "a regression has one run of tasks, one size and one cause" {
	render "$good" "$bad"
	all_say hugetlb_fork '20 to 1000 tasks' '36% to 44% slower'
	cause=$(grep -m1 -o 'function-call IPIs .*' mail)
	all_say "$cause"
	fails grep -E 'fewest|[0-9] (children|workers)' terminal picture <(sed '/^The test/,$d' mail)
}

@test "with no regression, all give the same verdict and the same limit" {
	csv a.csv 1,{v,w},1,rate,1000,op/s
	csv b.csv 1,{v,w},1,rate,1010,op/s
	render a.csv b.csv
	all_say 'No regression found' "$(tr -s ' \n' ' ' <mail | grep -o 'Losses under [0-9.]*% could not')"
	[[ $(grep ^Result: terminal) == 'Result: 2 unresolved. No regression found.'* ]]
	csv b.csv 1,{v,w},1,rate,3000,op/s
	render a.csv b.csv
	all_say 'No regression found' '3.0x faster'
}

@test "all say that the kernel need not be to blame" {
	cp -r "$bad" .
	sed -i 's/^cpus,2/cpus,64/' bad/*/boot.csv
	render "$good" bad
	all_say "need not be the kernel's doing, as the two ran on different machines"
}

@test "the suspect that leads the mail leads the picture, with its cause" {
	csv a.csv 1,{loud,counted},2,rate,1000,op/s 1,counted,2,ipi_call,1,1/op
	csv b.csv 1,loud,2,rate,650,op/s 1,counted,2,rate,750,op/s 1,counted,2,ipi_call,96,1/op
	render a.csv b.csv --boot-noise 15
	all_say 'counted, 2 tasks' '25% slower' 'function-call IPIs per op: 1.00 -> 96.0'
	[ "$(column_of point <r/summary-sweep.csv)" = '"counted, 2 tasks"' ]
}

@test "a point that is too noisy is called so in every table" {
	csv a.csv {1,2,3},slow,1,rate,1000,op/s 1,w,1,rate,300,op/s 2,w,1,rate,1000,op/s 3,w,1,rate,3000,op/s
	sed 's/slow,1,rate,1000/slow,1,rate,500/' a.csv >b.csv
	render a.csv b.csv
	for form in terminal page r/change.gp; do
		grep -q 'too noisy' $form
	done
	fails grep '99 more' page
	[ "$(field verdict a.csv b.csv | xargs)" = 'slower unresolved' ]
}

@test "a series names the finding that its subject names" {
	host p0
	cp -r p0 p1
	scale p1 ,small_allocs, 0.52
	scale p1 ',cow,[a-z]*,1,' 0.5
	render p0 p1
	[[ $(subject) == *'small_allocs 48% slower'* && $(first_loss) == *small_allocs* ]]
	as_patch p0 0
	as_patch p1 1
	render p0 p1
	[[ $(subject) == *'small_allocs 48% slower'* ]]
	grep -E '^ +1 +p1 +48% slower' terminal
	grep -E '^ +1 +p1 +48% slower' mail
}

@test "a race that every kernel has is blamed on no patch" {
	cp -r "$good" p0
	cp -r "$good" p1
	sed -i '2s/,,1$/,"it raced; a known problem, which no release has fixed",1/' p1/boot-1/trials.csv
	as_patch p0 0
	as_patch p1 1
	render p0 p1
	all_say 'it raced'
	fails grep -E 'REGRESSION|misbehaves' terminal mail
}

@test "of several kernels, the first that has the loss begins with it in the terminal too" {
	csv a.csv {1,2,3},{x,y},1,rate,1000,op/s
	csv b.csv {1,2,3},x,1,rate,450,op/s {1,2,3},y,1,rate,420,op/s
	csv c.csv {1,2,3},x,1,rate,400,op/s {1,2,3},y,1,rate,1000,op/s
	render a.csv b.csv c.csv
	[[ $(subject) == *' x 2.2x slower on b than a' && $(first_loss) == '  x, 1 task: 2.2x slower' ]]
}

@test "the mail opens with what its subject says, a failure or a slowdown" {
	# Usage: rates FILE RATE_WITH_ONE_TASK RATE_WITH_TWO  will-it-scale writes -1 for a run that failed.
	rates() {
		mkdir -p "${1%/*}"
		printf '%s\n' tasks,processes,processes_idle,threads,threads_idle,linear "1,$2,0,1000,0,1000" "2,$3,0,1000,0,2000" >"$1"
	}
	rates a/brk.csv 1000 2000
	rates a/mmap.csv 1000 2000
	rates b/brk.csv 250 2000
	rates b/mmap.csv 1000 -1
	render a b
	[[ $(subject) == *'brk 4.0x slower'* && $(sed '1,/^$/d' mail | head -1) == *'4.0x slower'* ]]
	all_say failed
	rates b/brk.csv 4000 2000
	render a b
	[[ $(subject) == *'mmap failed on b' && $(grep -A2 ^Subject mail | tail -1) == mmap* ]]
	[[ $(grep -A1 ^Findings terminal | tail -1) == '  mmap'* ]]
}

@test "the terminal has room for the kernel that leads the mail, wherever it was given" {
	for side in a=1000 b=850 c=840 d=200; do
		csv "${side%=*}.csv" {1,2,3},w,1,rate,"${side#*=}",op/s
	done
	render a.csv c.csv b.csv d.csv
	all_say '5.0x slower'
}

@test "the mail's table puts every doubling as a factor" {
	csv a.csv {1,2,3},w,{1,2,4},rate,1000,op/s {1,2,3},v,{1,2,4},rate,1000,op/s
	csv b.csv {1,2,3},w,1,rate,1900,op/s {1,2,3},w,2,rate,10820,op/s {1,2,3},w,4,rate,12000,op/s {1,2,3},v,{1,2,4},rate,1000,op/s
	render a.csv b.csv
	[ "$(sed -n '/^Change on/,$s/^w  *//p' mail | head -1 | xargs)" = '+90* 11x* 12x*' ]
}

@test "a patch that breaks the kernel or a workload is named, and one that inherits that is not" {
	for patch in 0 1 2 3; do
		cp -r "$good" p$patch
		as_patch p$patch $patch
	done
	sed -i '2s/,,1$/,WARNING: here,1/' p{1,2}/boot-1/trials.csv
	sed -i '/,1000,/s/,ok,/,failed,/' p3/*/trials.csv
	sed -i '/^[^,]*,hugetlb_fork,[a-z]*,1000,/d' p3/*/samples.csv
	render p0 p1 p2 p3
	[[ $(subject) == *REGRESSION*' (p1) misbehaves'* ]]
	for form in terminal mail; do
		[ "$(grep -E '^ +[1-3] +p[1-3] ' $form | awk '{ print $3 }' | xargs)" = 'misbehaves unresolved fails' ]
		grep -q '^ *hugetlb_fork, 1000 tasks: failed' $form
	done
}
