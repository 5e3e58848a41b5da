#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: lab.sh PART...  Time to a verdict on the lab kernel, and how often it is right.
set -euo pipefail
# shellcheck source=tests/benchmark/common.bash
source "$(dirname "$0")/common.bash"
find_lab_kernel

runs=${RUNS:-20}

# Usage: repeat NAME TARGET COUNT WANTED PLANTS OPTION...  WANTED is the findings, such as "slower" or "".
repeat() {
	local run right=0 times=()
	for ((run = 0; run < $3; run++)); do
		rm -rf out
		times+=("$(seconds lab_ab "${@:5}")")
		[ "$(field verdict out | grep -E 'slower|faster' | sort -u)" != "$4" ] || right=$((right + 1))
	done
	figure "$1" "$(printf '%s\n' "${times[@]}" | sort -g | awk '{ t[NR] = $1 } END { print t[int((NR + 1) / 2)] " s, at most " t[NR] }'); right $right/$3" "$2"
}

fork() {
	repeat 'ab on the IPI per table' '45 s, always right' "$runs" slower ipi hugetlb_fork
}

remap() {
	repeat 'ab on the lock in the fault path' slower 1 slower lock hugetlb_remap
	field cause out
}

exact() {
	repeat 'ab --exact on ten instructions' '20 s' 3 slower nops page_fault1 --exact
	figure '  instructions added per page' "$(paste <(field other_value out) <(field base_value out) | awk '{ printf "%.1f ", $1 - $2 }')" ''
}

same() {
	repeat 'ab, good against good' 'right in 19 of 20' "$runs" '' none hugetlb_fork
}

# Usage: counted OPTION...  Instructions per operation on the good kernel.
counted() {
	rm -rf counts
	faultline ab --exact --kernel "k=$image" --tasks 1 --repeat 1 --out counts "$@" >log 2>&1
	values counts instructions
}

overhead() {
	local ours bare workload mode theirs line_buffering
	ours=$(counted page_fault1 --mode process)
	bare=$(counted --exec "${BUILD:-$top/build}/tests/lab/bare_loop" --pick 'each: ([0-9.]+)' --unit ns)
	figure "Harness's share of a page_fault1 operation" "$(calc "100 * ($ours - $bare) / $ours")% ($ours, $bare)" 'under 0.5%'
	[ -n "${WILL_IT_SCALE:-}" ] || return 0
	line_buffering=$(stdbuf -oL printenv LD_PRELOAD)
	for workload in page_fault1 page_fault2 page_fault3; do
		for mode in process:processes thread:threads; do
			ours=$(counted $workload --mode "${mode%:*}")
			# Its last whole second.
			theirs=$(counted --pick 'total:([0-9]+)' --unit op/s --exec \
				"LD_PRELOAD=$line_buffering _STDBUF_O=L timeout --foreground 2.05 $WILL_IT_SCALE/${workload}_${mode#*:}; true")
			figure "Their instructions over ours: $workload ${mode#*:}" "$(calc "$theirs / $ours")" '0.98 or more'
		done
	done
}

# All slowdowns at once, or those in PLANTS.  Prints each finding, largest first.
suite() {
	local plants=${PLANTS:-$(grep -o 'slow_[a-z_]*' "$top/tests/lab/plants" | sort -u | paste -sd,)}
	figure 'ab --exact --nodes 2 --suite full' "$(seconds lab_ab "$plants" --exact --nodes 2 --suite full) s" '600 s or less'
	echo "Planted: $plants"
	{ faultline compare out --format json || true; } | jq -r '.cells | map(select(.verdict == "slower" or .verdict == "faster")) | sort_by(-.change_pct)[] |
		"\(.change_pct * 100 | round / 100)% \(.workload) \(.mode) \(.size) \(.pages) \(.params) \(.metric)"'
}

for part; do "$part"; done
