#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: lab.sh PART...  Time to a verdict on the lab kernel, and how often it is right.
set -euo pipefail
# shellcheck source=tests/benchmark/common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=tests/lab/lab.bash
source "$top/tests/lab/lab.bash"

runs=${RUNS:-20}

fork() {
	repeat 'ab on the IPI per table' '45 s, always right' "$runs" slower lab_ab ipi hugetlb_fork
}

remap() {
	repeat 'ab on the lock in the fault path' slower 1 slower lab_ab lock hugetlb_remap
	field cause out
}

exact() {
	repeat 'ab --exact on ten instructions' '20 s' 3 slower lab_ab nops page_fault1 --exact --pages base
	figure '  instructions added per page' "$(difference | awk '{ printf "%.1f ", $1 }')" ''
}

same() {
	repeat 'ab, good against good' 'right in 19 of 20' "$runs" '' lab_ab none hugetlb_fork
}

# Usage: counted OPTION...  Instructions per operation on the good kernel.
counted() {
	rm -rf counts
	faultline ab --exact --kernel "k=$image" --tasks 1 --repeat 1 --out counts "$@" >log 2>&1
	values counts instructions
}

overhead() {
	local ours user workload mode theirs line_buffering
	ours=$(counted page_fault1 --mode process --pages default)
	user=$(values counts 'instructions.[user]')
	figure "User space's share of a page_fault1 operation" "$(calc "100 * $user / $ours")% ($user of $ours)" 'under 0.5%'
	[ -n "${WILL_IT_SCALE:-}" ] || return 0
	# Their figures come from the guest's clock.  Only without the plugin does ours too.
	(without_plugins)
	local -x QEMU=$PWD/qemu
	line_buffering=$(stdbuf -oL printenv LD_PRELOAD)
	for workload in page_fault1 page_fault2 page_fault3; do
		for mode in process:processes thread:threads; do
			ours=$(counted $workload --mode "${mode%:*}" --pages default)
			# Its last whole second.
			theirs=$(counted --pick 'total:([0-9]+)' --unit op/s --exec \
				"LD_PRELOAD=$line_buffering _STDBUF_O=L timeout --foreground 2.05 $WILL_IT_SCALE/${workload}_${mode#*:}; true")
			figure "Their instructions over ours: $workload ${mode#*:}" "$(calc "$theirs / $ours")" '0.98 or more'
		done
	done
}

# All slow_ plants at once, or those in PLANTS.  Prints each finding, largest first.
suite() {
	local plants=${PLANTS:-$(grep -o 'slow_[a-z_]*' "$top/tests/lab/plants" | sort -u | paste -sd,)}
	rm -rf out
	figure 'ab --exact --nodes 2 --suite full' "$(seconds lab_ab "$plants" --exact --nodes 2 --suite full) s" '600 s or less'
	echo "Planted: $plants"
	{ faultline compare out --format json || true; } | jq -r '.cells | map(select(.verdict == "slower" or .verdict == "faster")) | sort_by(-.change_pct)[] |
		"\(.change_pct * 100 | round / 100)% \(.workload) \(.mode) \(.size) \(.pages) \(.params) \(.metric): \(.cause)"'
}

drags() {
	PLANTS=$(grep -o 'drag_[a-z_]*' "$top/tests/lab/plants" | paste -sd,) suite
}

# The functions of mm/ that no window of the full suite runs, by file.  Start-up code is left out.
# RESULTS names the folder of a boot that is already made.
coverage() {
	local object boot=${RESULTS:-out/k/boot-1}
	[ -n "${RESULTS:-}" ] || faultline ab --kernel "k=$image" --exact --suite full --repeat 1 --no-explain --out out >log 2>&1
	for object in "${image%/arch/*}"/mm/*.o; do
		objdump -t "$object" | awk -v file="$(basename "$object" .o).c" '$3 == "F" && $4 !~ /init|exit/ && $NF !~ /^(__SCT__|trace_|__traceiter|perf_trace)/ {
			sub(/\..*/, "", $NF); print file, $NF, ("0x" $5) }'
	done | while read -r file name size; do echo "$file $name $((size))"; done >all
	awk 'NR == FNR { ran[$1]; next }
		{ bytes += $3; run_bytes += ($2 in ran) * $3 }
		!seen[$1, $2]++ { count++; if ($2 in ran) run++; else never[$1] = never[$1] " " $2 }
		END {
			for (file in never) print file ":" never[file] | "sort"
			close("sort")
			printf "Run: %d of %d functions of mm/ (%.0f%%), which are %.0f%% of its code\n", run, count, 100 * run / count, 100 * run_bytes / bytes
		}' "$boot/functions.txt" all
}

# Does the default plan find a slowdown in one corner of its sweep, and only there?
corners() {
	local plant
	for plant in ${PLANTS:-remote_load large_fault every_fault}; do
		rm -rf out
		figure "ab with the default plan, lab=$plant" "$(seconds lab_ab "$plant" --report report) s" ''
		{ faultline compare out --format json 2>/dev/null || true; } | jq -r '.cells | map(select(.metric == "rate")) | group_by(.verdict)[] |
			"  \(length) \(.[0].verdict)" + if .[0].verdict == "unresolved" then "" else ": " +
			(map("\(.workload)/\(.size / 1024)K/\(.pages)/\(.numa)/\(.tasks)") | join(" ")) end'
		[ -z "${KEEP:-}" ] || { mkdir -p "$KEEP/$plant" && cp -r out report log "$KEEP/$plant"; }
	done
}

# What counting by function costs, beside a QEMU that refuses the plugin.
functions() {
	local round qemu options=(nops page_fault1 fork mprotect --exact --mode process --pages base --boots 2 --no-explain)
	(without_plugins)
	for ((round = 0; round < ${RUNS:-3}; round++)); do
		for qemu in qemu-system-x86_64 "$PWD/qemu"; do
			rm -rf out
			QEMU=$qemu /usr/bin/time -qf '%e %M' -o cost "$FAULTLINE" ab --kernel "good=$image" --kernel "bad=$image" \
				--append "bad=lab=${options[0]}" "${options[@]:1}" --out out >log 2>&1 || [ $? = 1 ]
			printf '%s ' "$(cat cost)"
		done
		echo
	done >costs
	figure '--exact by function: time over totals alone' "$(awk '{ print $1, $3 }' costs | ratio)" '2 or less'
	figure '  more memory, in its largest process' "$(awk '{ sum += $2 - $4 } END { printf "%.0f MB", sum / NR / 1024 }' costs)" '256 MB or less'
}

sharing() {
	local plant
	for plant in true_sharing false_sharing; do
		repeat "ab --sharing, lab=$plant" '60 s' "${RUNS:-3}" slower lab_ab $plant --sharing page_fault1 --mode process --size 4M
	done
	repeat 'ab --sharing, the harmless twin' 'never called' "${RUNS:-3}" '' lab_ab no_sharing --sharing page_fault1 --mode process --size 4M
}

memory() {
	local plant
	for plant in leak_page leak_object large_vma large_mm; do
		repeat "ab --footprint, lab=$plant" called "${RUNS:-1}" slower lab_ab $plant --footprint
		sed -n '/^Findings/,$p' log
	done
	for plant in filling_cache "$(grep -o 'drag_[a-z_]*' "$top/tests/lab/plants" | paste -sd,)"; do
		repeat "ab --footprint, lab=${plant:0:20}" 'never called' "${RUNS:-1}" '' lab_ab "$plant" --footprint
	done
	# The pages that wait to be freed are part of a footprint, so only the leaks are asked for.
	alone late_free --footprint >log 2>&1
	figure 'lab=late_free: trials with a leak' "$(values out leaked | grep -cvx 0 || true)" 0
}

stall() {
	local place run found
	for place in none lab_narrow_window; do
		found=0
		for ((run = 0; run < runs; run++)); do
			faultline check --kernel "k=$image" --append k=lab=narrow hugetlb_unshare --stall $place >said 2>log || true
			found=$((found + $(grep -c '^hugetlb_unshare: fail.*where page' said || true)))
		done
		figure "The narrow race, with --stall $place" "found in $found/$runs" ''
	done
}

for part; do "$part"; done
