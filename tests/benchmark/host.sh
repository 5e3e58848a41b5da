#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# faultline's own costs on this machine.  With WILL_IT_SCALE=DIR, a built copy, also beside it.
set -euo pipefail
# shellcheck source=tests/benchmark/common.bash
source "$(dirname "$0")/common.bash"

rounds=${ROUNDS:-8}

fixed_cost() {
	local few many
	few=$(seconds faultline run page_fault1 --mode process --tasks 1 --size 4K --pages default --time 0.001 --repeat 20)
	many=$(seconds faultline run page_fault1 --mode process --tasks 1 --size 4K --pages default --time 0.001 --repeat 520)
	# Each trial also spends its window, and about as long again on warm-up and the controls.
	figure 'Fixed cost per trial' "$(calc "($many - $few) * 1000 / 500 - 2") ms" '20 ms or less'
}

point_time() {
	local total
	total=$(seconds faultline run page_fault1 page_fault2 page_fault3 --tasks 1,max --pages default --out points)
	figure 'Wall time per point of 128M, three repeats' "$(calc "$total / 12") s" '1 s or less'
	HWLOC_SYNTHETIC='pack:2 [numa] core:49 pu:2' faultline run --dry-run >plan
	figure 'Planned time for make stress on 196 CPUs' "$(awk '/^Estimated/ { print $3 }' plan) s" '600 s or less'
}

estimates() {
	local options total
	for options in '' '--budget 15' '--budget 45' '--budget 150' '--suite full' 'mprotect --size 4K..32M --tasks 1..max'; do
		rm -rf results
		# shellcheck disable=SC2086
		total=$(seconds faultline run $options)
		figure "run $options" "$total s, for $(head -5 log | grep -o '[0-9]* points, .*')" 'within 25%'
	done
}

# Usage: pair_counts NAME BASES OTHERS  Over all pairs of those runs: as they are, and without their controls.
pair_counts() {
	local folder base other
	for folder in runs bare; do
		for base in $2; do
			for other in $3; do
				[ "$base" = "$other" ] || faultline compare "$folder/$base" "$folder/$other" --format json 2>/dev/null || true
			done
		done | jq -sr '
			def mean(f): map(.cells | map(select(f)) | length) | add / length * 10 | round / 10;
			"\(length) pairs, drift in \(map(select(.cells[0].machine_speed_pct != 0)) | length), " +
			"any call in \(map(select(any(.cells[]; .verdict == "slower" or .verdict == "faster"))) | length); " +
			"mean \(mean(.verdict == "slower")) slower, \(mean(.suspect == "yes")) suspects"' >counts
		figure "$1$([ $folder = runs ] || echo ', without the controls')" "$(<counts)" ''
	done
}

# The default plan again and again under one kernel, and then with a rival for each CPU.
one_kernel() {
	local run cpu rivals=() quiet
	quiet=$(seq -f 'quiet%.0f' "${RUNS:-6}")
	for run in $quiet; do seconds faultline run --out runs --label "$run" >/dev/null; done
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		timeout 900 taskset -c $cpu sh -c 'while :; do :; done' &
		rivals+=($!)
	done
	seconds faultline run --out runs --label busy >/dev/null
	kill "${rivals[@]}"
	cp -r runs bare
	sed -i /,control_/d bare/*/*/samples.csv
	pair_counts 'One kernel' "$quiet" "$quiet"
	pair_counts 'With rivals' "$quiet" busy
	[ -z "${KEEP:-}" ] || cp -r runs "$KEEP"
}

# Usage: rows COUNT  In our own format: 200 points, 25 metrics each, and as many boots as it takes.
rows() {
	awk -v count="$1" 'BEGIN {
		print "boot,workload,mode,tasks,size,numa,pin,pages,params,rep,metric,value,unit,faultline_format"
		for (i = 0; i < count; i++)
			printf "b%d,page_fault1,process,%d,134217728,local,cores,default,,%d,%s,%.3f,%s,1\n", i / 50000,
				1 + i / 25 % 200, i / 5000 % 10, i % 25 ? "vmstat.counter" i % 25 : "rate", 1e5 + 1e4 * rand(), i % 25 ? "1/op" : "touch/s"
	}'
}

# A folder of results goes through the strict reader, and a lone file through the importer.
compare_speed() {
	local count boot side
	for count in 1000000 10000000; do
		rows $((count / 2)) >rows.csv
		for ((boot = 0; boot < count / 2 / 50000; boot++)); do mkdir -p "stored/b$boot"; done
		awk -F, 'NR == 1 { header = $0; next }
			$1 != boot { close(file); boot = $1; file = "stored/" boot "/samples.csv"; print header >file }
			{ print >file }' rows.csv
		for side in stored rows.csv; do
			figure "compare on $count rows: $side" "$(cost compare $side $side)" "$((count / 1000000)) s, $((count * 150 / 1000000)) MB"
		done
	done
	rm -r stored rows.csv
}

# Usage: cost COMMAND...
cost() {
	{ command time -f '%e s, %M KiB' "$FAULTLINE" "$@" 2>&1 >/dev/null || true; } | tail -1
}

# Each size, and ten times it: the second figure should be at most ten times the first.
compare_growth() {
	local count
	for count in 5000 50000; do
		{ echo workload,metric,value,unit && seq -f 'w,metric%.0f,1.5,ms' $count; } >metrics.csv
		figure "compare on $count metrics of one point" "$(cost compare metrics.csv metrics.csv)" ''
		{ echo tasks,processes,threads && seq -f '%.0f,-1,1000' $count; } >failed.csv
		figure "compare on $count rows with -1" "$(cost compare failed.csv failed.csv)" ''
	done
}

report_speed() {
	local count kernel
	figure '--suite full' "$(seconds faultline run --suite full --out full --label a) s" '600 s or less'
	cp -r full/a full/b
	figure 'report for the full suite' "$(seconds faultline report full --out report) s" '5 s or less'
	for count in 50 500; do
		for ((kernel = 3; kernel <= count; kernel++)); do
			[ -e full/k$kernel ] || cp -rl full/a full/k$kernel
		done
		figure "report on $count kernels" "$(cost report full --out report$count)" ''
		rm -r report$count
	done
}

# 90 points, of which every tenth has a step.
report_growth() {
	local count times=()
	for count in 100 1000; do
		awk -v count=$count 'BEGIN {
			print "kernel,boot,workload,tasks,value,unit"
			for (k = 0; k < count; k++) for (boot = 1; boot <= 2; boot++) for (p = 0; p < 90; p++)
				printf "k%d,%d,w%d,%d,%.2f,op/s\n", k, boot, p / 9, 2 ^ (p % 9), (p % 10 || k < count * (p + 5) / 100 ? 1000 : 800) + 20 * rand()
		}' >kernels.csv
		times+=("$(seconds faultline report kernels.csv --out "history$count")")
	done
	figure 'report on 1,000 kernels, over 100' "$(calc "${times[1]} / ${times[0]}") (${times[1]} s, ${times[0]} s)" '10 or less'
}

# Two whole seconds of its output, after a first one of warm-up.
their_rate() {
	{ timeout 3.3 setarch -R stdbuf -oL "$WILL_IT_SCALE/$1" -t "$(nproc)" || true; } |
		awk -F'total:' 'NF > 1 && seen++ { sum += $2 } END { print sum / (seen - 1) }'
}

our_rate() {
	rm -rf ours
	faultline run "$1" --mode "$2" --tasks "$(nproc)" --pages default --out ours >/dev/null 2>&1
	values ours rate | sort -g | sed -n 2p
}

beside_will_it_scale() {
	local workload mode round ours theirs
	for ((round = 0; round < rounds; round++)); do
		for workload in page_fault1 page_fault2 page_fault3; do
			for mode in process:processes thread:threads; do
				((round % 2)) || ours=$(our_rate $workload "${mode%:*}")
				theirs=$(their_rate "${workload}_${mode#*:}")
				((round % 2 == 0)) || ours=$(our_rate $workload "${mode%:*}")
				echo "$ours $theirs" | tee -a all.pairs >>"$workload ${mode#*:}.pairs"
			done
		done
	done
	for pairs in page_fault*.pairs; do
		figure "Our rate over theirs: ${pairs%.pairs}" "$(ratio <"$pairs")" '0.99 or more'
		figure '  spread between runs: ours, theirs' "$(spread 1 <"$pairs"), $(spread 2 <"$pairs")" ''
	done
	figure 'Our rate over theirs: all six' "$(ratio <all.pairs)" '0.99 or more'
	figure 'Their wall time per sweep point' "$(seconds "$WILL_IT_SCALE/page_fault1_processes" -t 1 -s 5) s" ''
}

[ $# != 0 ] || set -- fixed_cost point_time estimates one_kernel compare_speed compare_growth report_speed report_growth ${WILL_IT_SCALE:+beside_will_it_scale}
for part; do "$part"; done
