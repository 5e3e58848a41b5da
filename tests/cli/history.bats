#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# faultline history, and the report on many kernels.  tests/unit/history.c has its error rates.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: kernels COUNT WORKLOAD=VALUE...  Three boots of k1, k2 and so on, as all.csv.  VALUE is awk, in k and boot.
kernels() {
	local point
	echo kernel,boot,workload,tasks,metric,value,unit >all.csv
	for point in "${@:2}"; do
		awk -v count="$1" -v name="${point%%=*}" "BEGIN { for (k = 1; k <= count; k++) for (boot = 1; boot <= 3; boot++)
			if (value = ${point#*=}) printf \"k%d,%d,%s,1,rate,%.3f,op/s\\n\", k, boot, name, value * (1 + (boot - 2) / 200) }"
	done >>all.csv
}

# Usage: steps SIDE...
steps() {
	faultline history "$@" --format json 2>/dev/null |
		jq -r '[.steps[] | "\(.workload) \(.base) \(.other) \(.verdict) \(.change_pct | round)"] | join(", ")'
}

# Usage: remarks SIDE...  Leaves in $output the steps' notes, and then the caveats.
remarks() {
	output=$(faultline history "$@" --format json 2>/dev/null | jq -r '.steps[].note, .caveats[]')
}

@test "steps are named, the largest first, with what became of them" {
	kernels 8 flat=1000 'undone=(k == 3 || k == 4 ? 800 : 1000)' 'lasting=(k > 5 ? 600 : 1000)'
	exits 1 faultline history all.csv
	[ "$(steps all.csv)" = 'lasting k5 k6 slower -40, undone k4 k5 faster 25, undone k2 k3 slower -20' ]
	names '1000 1000 1000 1000 1000 600! 600 600'
	says 'lasting, 1 task: 40% slower between k5 and k6, never recovered'
	says 'undone, 1 task: 20% slower between k2 and k3, recovered in k5'
	names '1 of 3'
	[ -z "$(awk 'length > 78' <<<"$output")" ]
	[ "$(faultline history all.csv --format csv | head -1)" = "$(faultline compare all.csv --format csv | head -1)" ]
	[ "$(faultline history all.csv --format csv | wc -l)" = 4 ]
}

@test "it exits 1 only if the last kernel is slower than some earlier level" {
	kernels 6 'w=(k == 3 ? 700 : 1000)'
	exits 0 faultline history all.csv
	kernels 6 'w=(k < 3 ? 1000 : k < 5 ? 2000 : 1500)'
	exits 1 faultline history all.csv
	kernels 6 'w=(k < 3 ? 1000 : k < 5 ? 500 : 800)'
	exits 1 faultline history all.csv
	kernels 9 'w=(k < 4 ? 1000 : k < 7 ? 940 : 980)'
	exits 0 faultline history all.csv
	remarks all.csv
	names k7
	kernels 6 'w=(k < 3 ? 1000 : k < 6 ? 500 : 0)' other=5
	exits 3 faultline history all.csv
	remarks all.csv
	names k5
	kernels 2 'a=(k == 1)' 'b=(k == 2)'
	exits 3 faultline history all.csv
	exits 2 faultline history
	exits 2 faultline history "$samples/format-1/good"
}

@test "a lone bad boot is no step, wherever it is" {
	for at in 1 4 6; do
		kernels 6 "w=(k == $at && boot == 2 ? 500 : 1000)"
		exits 0 faultline history all.csv
		names '1000 1000 1000 1000 1000 1000'
		[ -z "$(steps all.csv)" ]
		remarks all.csv
		names 2 "k$at" 500
	done
}

# Usage: singles VALUE...  One boot of each kernel, with a task count and without.
singles() {
	local value k=0
	echo kernel,workload,tasks,value,unit >all.csv
	for value; do
		printf "k$((++k)),%s,$value,op/s\n" counted,1 uncounted,
	done >>all.csv
}

@test "a loss that the next kernel makes good is shown, though it rests on one boot" {
	singles 1000 1001 100 999 1002
	exits 0 faultline history all.csv
	[ "$(steps all.csv | tr , '\n' | grep -c 'k2 k3 slower -90')" = 2 ]
	says 'between k2 and k3, recovered in k4 (provisional)'
}

@test "a line that goes back and forth has steps, and ends slower" {
	singles 1000 501 1001 500 999 499 1002 502
	exits 1 faultline history all.csv
	[ "$(steps all.csv | tr , '\n' | grep -c ' slower -50')" = 8 ]
	singles 1000 1001 500 999 1002 499 1001 998 502
	exits 1 faultline history all.csv
	[ "$(steps all.csv | tr , '\n' | grep -c ' slower -50')" = 6 ]
}

@test "what compare would fail on the last kernel does not pass" {
	singles 1000 1200 850 1150 900 1100 830 1180 950 1050 700
	sed -i /,uncounted,/d all.csv
	exits 3 faultline history all.csv
	names k10 k11
	[ -z "$(steps all.csv)" ]
	kernels 5 w=1000
	sed -n 's/,rate,.*/,latency_p99,100.0,us/p' all.csv | sed '/^k5/s/100.0/900.0/' >tails
	cat tails >>all.csv
	exits 1 faultline history all.csv
	names latency_p99 9.0x
	faultline report all.csv --out r
	grep -q 'REGRESSION.*latency' r/report.txt
}

@test "single boots that all differ are steps, not noise" {
	kernels 6 'w=(boot == 1) * (k % 2 ? 1100 : 1000) / 2 ^ k'
	exits 1 faultline history all.csv
	[ "$(steps all.csv | grep -o slower | wc -l)" = 5 ]
	names provisional
	kernels 4 'w=(boot == 1) * (k == 1 ? 1000 : k == 2 ? 2400 : 1800)'
	sed -i 's/,rate,/,instructions,/; s,op/s$,instructions/op,' all.csv
	[ "$(steps all.csv)" = 'w k1 k2 slower 140, w k2 k3 faster -25' ]
}

@test "a drift is reported between its ends, and a step across a gap" {
	kernels 12 'slow=(k < 3 ? 1000 : k > 10 ? 1000 * 0.98 ^ 8 : 1000 * 0.98 ^ (k - 2))' 'gap=(k < 6 ? 1000 : k == 6 ? 0 : 1500)'
	[ "$(steps all.csv)" = 'gap k5 k7 faster 50, slow k2 k10 slower -15' ]
	exits 1 faultline history all.csv
	remarks all.csv
	names drift
}

# Usage: stored LABEL good|bad RELEASE POSITION  A copy of a sample, as another run's.
stored() {
	mkdir -p results
	cp -r "$samples/format-1/$2" "results/$1"
	sed -i -E "s/^(release),[^,]*/\1,$3/; s/^(position|started),[^,]*/\1,$4/" "results/$1"/*/boot.csv
}

@test "sides are in the order given, and a kernel added to a folder goes by its release" {
	stored a good 6.9.0 1000.001
	stored d bad 6.17.0 1000.002
	stored c bad 6.17.0-rc2 2000
	stored b good 6.12.3 3000
	[[ $(steps results) == 'hugetlb_fork b c slower'* ]]
	[[ $(steps results/{d,c,b,a}) == 'hugetlb_fork c b faster'* ]]
	exits 1 faultline history results
	names IPIs
	faultline report results --out report
	grep -q 'between b and c' report/history.txt
}

@test "a point whose trials all fail on the last kernel does not pass" {
	for k in 1 2 3; do stored k$k good 6.$k.0 ${k}000; done
	exits 0 faultline history results
	sed -i '/,process,1000,/d' results/k3/*/samples.csv
	sed -i '/,process,1000,/s/,ok,,/,failed,no room,/' results/k3/*/trials.csv
	exits 3 faultline history results
	names k3 'no room'
}

@test "names in a shell's order are taken by their versions, and any other order stays" {
	cp "$samples"/pasted/history-glob/linux-*.txt .
	exits 1 faultline history linux-*.txt
	[ "$(steps linux-*.txt)" = 'time linux-6.8 linux-6.12 slower 147' ]
	[ "$(steps linux-6.{17,12,8,1}.txt)" = 'time linux-6.12 linux-6.8 faster -59' ]
	faultline report linux-*.txt --out r
	grep -q 'slower on linux-6.12 than linux-6.8' r/report.txt
	mv linux-6.8.txt linux-6.12-rc7.txt
	[ "$(steps linux-*.txt)" = 'time linux-6.12-rc7 linux-6.12 slower 147' ]
	for form in 6.8.0-@-generic x86_64-6.@ linux_6_@; do
		mkdir "$form"
		for n in 9 45 100; do
			echo "real $((n > 99 ? 3 : 1)).00" >"$form/${form/@/$n}.txt"
		done
		echo 'real 3.00' >"$form/zz-next.txt"
		exits 1 faultline history "$form"/*
		[ "$(steps "$form"/*)" = "time ${form/@/45} ${form/@/100} slower 200" ]
	done
	kernels 11 'w=(k > 9 ? 500 : 1000)'
	{ head -1 all.csv && sed 1d all.csv | LC_ALL=C sort; } >sorted.csv
	[ "$(steps sorted.csv)" = 'w k9 k10 slower -50' ]
}

@test "a report tells the story of its history, and names the release where the step is" {
	# Only the whole line shows this: two boots alone do not.
	singles 1000 1003 998 1001 1002 800 801 799 803 798
	sed -i 's/,counted,1,/,counted,64,/; /,uncounted,/d' all.csv
	[ "$(field verdict all.csv | sort -u)" = unresolved ]
	faultline report all.csv --out r
	output=$(<r/history.txt)
	says '20% slower between k5 and k6, never recovered'
	for file in report.txt index.html summary.gp; do
		grep -q 'REGRESSION. mm: counted 20% slower on k6 than k5' r/$file
	done

	printf '%s\n' kernel,workload,tasks,value,unit 6.12,w,1,1000,op/s 6.17,w,1,700,op/s 7.3,w,1,690,op/s >three.csv
	faultline report three.csv --out r
	grep -q 'Subject:.* slower on 6.17 than 6.12' r/report.txt
	sed -i 's/^6.12/old/; s/^6.17/mid/; s/^7.3/new/' three.csv
	faultline report three.csv --out r
	grep -q 'Subject:.* slower on mid than old' r/report.txt
}

# Usage: subject_of NAME:VALUE...  Leaves in $output the subject of the report on those kernels.
subject_of() {
	local kernel
	echo kernel,workload,tasks,value,unit >all.csv
	for kernel; do echo "${kernel%:*},w,1,${kernel#*:},op/s"; done >>all.csv
	faultline report all.csv --out r
	output=$(sed '/^$/,$d' r/report.txt)
}

@test "kernels without an order are each compared with the first, and those with one in turn" {
	subject_of base:1000 always:1500 never:1000 off:1000
	fails names REGRESSION
	subject_of base:1000 v1:700 v2:1000 v3:900
	says '30% slower on v1 than base'
	subject_of 6.12:1000 6.17:500 next-20260105:300
	says 'slower on 6.17 than 6.12'
	subject_of 6.8.0-31-generic:1000 6.8.0-45-generic:500 6.8.0-90-generic:300
	says 'slower on 6.8.0-45-generic than'
	subject_of 6.16:1000 6.17-rc1:500 6.17:300 fix:1000
	says 'slower on 6.17-rc1 than 6.16 (provisional), recovered in fix'
}

@test "in a history, an error is put down to the first kernel that has it, and one that is over is no regression" {
	for k in 1 2 3 4; do stored k$k good 6.$k.0 ${k}000; done
	sed -i '2s/,,1$/,WARNING: here,1/' results/k[234]/boot-1/trials.csv
	faultline report results --out r
	grep -q 'REGRESSION.* 6.2.0 misbehaves' r/report.txt
	sed -i 's/WARNING: here//' results/k[34]/boot-1/trials.csv
	faultline report results --out r
	grep -q 'BUG.* 6.2.0 misbehaves' r/report.txt
	sed -i 's/WARNING: here//; /,process,1000,/s/,ok,,/,failed,no room,/' results/k2/*/trials.csv
	sed -i '/,process,1000,/d' results/k2/*/samples.csv
	faultline report results --out r
	output=$(<r/report.txt)
	fails names REGRESSION
	names 'no room'
}

@test "a report leads with the loss that lasts, and says if none does" {
	kernels 6 'undone=(k == 3 ? 200 : 1000)' 'lasting=(k > 4 ? 800 : 1000)'
	faultline report all.csv --out r
	grep -q 'Subject:.* lasting 20% slower on k5 than k4$' r/report.txt
	sed -i /lasting/d all.csv
	faultline report all.csv --out r
	grep -q 'Subject:.* undone 5.0x slower on k3 than k2, recovered in k4' r/report.txt
	kernels 6 flat=1000
	faultline report all.csv --out r
	fails grep REGRESSION r/report.txt
}

@test "of an amended series in one folder, the latest version is shown" {
	while read -r label sample position follows; do
		stored "$label" "$sample" "6.1.0-g$label" "$position"
		printf '%s,1\n' "commit,$label" "subject,about $label" ${follows:+"follows,$follows"} >>"results/$label/boot-1/boot.csv"
	done <<-END
		base good 1000.001
		one good 1000.002 base
		old good 1000.003 one
		new bad 2000.001 one
		last bad 2000.002 new
	END
	exits 1 faultline compare results
	names latest 44% 'about new'
	[ "$(field base results | uniq | xargs)" = 'base one new' ]
	[ "$(field base results/{base,last,new,one} | uniq | xargs)" = 'base one new' ]
	faultline report results --out report
	output=$(<report/report.txt)
	names '"about new"'

	echo 'unbuilt_after,broken about it,1' >>results/last/boot-6/boot.csv
	faultline report results --out report
	grep -q '4  broken  *build fails' report/report.txt
	sed -i 's/^started,[^,]*/started,3000/' results/last/boot-1/boot.csv
	faultline report results --out report
	fails grep 'build fails' report/report.txt
}

@test "a change of the workload's version is no step" {
	stored a good 6.1.0 1000
	stored b bad 6.2.0 2000
	stored c bad 6.3.0 3000
	sed -i 's/,time,[0-9]*,ok,/,time,99,ok,/' results/[bc]/*/trials.csv
	exits 3 faultline history results
	[ -z "$(steps results)" ]
	remarks results
	names 99
}

@test "a report on four kernels or more draws them, the largest step first" {
	kernels 3 flat=1000
	faultline report all.csv --out report
	[ ! -e report/history.png ]
	kernels 4 flat=1000 'small=(k > 1 ? 800 : 1000)' 'large=(k > 2 ? 3e9 : 1e9)' w{1..20}=5
	sed -i "s/^k2,/\"it's \`id\` 5%s\",/" all.csv
	exits 0 faultline report all.csv --out report
	all_drawn report
	[[ -s report/history.png && -s report/more/history-2.gp ]]
	[ "$(grep -Eo '>(large|small|flat)<' report/history.svg | tr -d '<>' | xargs)" = 'large small flat' ]
	grep -qF "it's \`id\` 5%s" report/history.svg
	grep -q '3.0x faster on k3' report/history.svg
	(cd report/more && gnuplot history-2.gp)
}

@test "a step that two neighbours show is not spread over a smaller change before it" {
	printf '%s\n' kernel,boot,workload,value,unit k1,1,w,99.9,op/s k1,2,w,101.7,op/s k2,1,w,94.5,op/s k2,2,w,93.1,op/s \
		k3,1,w,80.5,op/s k3,2,w,77.3,op/s k4,1,w,80.2,op/s k4,2,w,79.6,op/s k5,1,w,81.9,op/s k5,2,w,83.2,op/s \
		k6,1,w,77.1,op/s k6,2,w,80.0,op/s >all.csv
	[[ $(steps all.csv) == 'w k2 k3 slower'* ]]
}

@test "compare, history and report take only the workloads that are named" {
	kernels 4 flat=1000 'lasting=(k > 2 ? 600 : 1000)'
	for command in compare history; do
		exits 0 faultline $command all.csv flat
		fails grep lasting <<<"$output"
		exits 1 faultline $command all.csv flat lasting
		exits 2 faultline $command all.csv flt
		names flt flat lasting
	done
	exits 0 faultline report "$samples"/footprint/{6.1,6.12} idle --out r
	[ "$(column_of workload <r/comparison.csv | sort -u)" = idle ]
}
