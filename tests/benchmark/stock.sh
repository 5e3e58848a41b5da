#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: stock.sh [PART...]  On Debian's kernels: how often faultline is right, how soon, how exactly.
set -euo pipefail
# shellcheck source=tests/stock/kernels.bash
source "$(dirname "$0")/../stock/kernels.bash"
# shellcheck source=tests/stock/machine.bash
source "$(dirname "$0")/../stock/machine.bash"
# shellcheck source=tests/benchmark/common.bash
source "$(dirname "$0")/common.bash"

# Ends the part, each of which has a shell of its own.
skip() {
	figure "$part" "skipped: $1" ''
	exit 0
}

fork() {
	needs_kernels 6.12.74 6.12.73
	repeat 'ab hugetlb_fork, 6.12.74 to 6.12.73' '45 s, right in 19 of 20' "${RUNS:-20}" slower stock_ab 6.12.74 6.12.73 hugetlb_fork
}

fork_explained() {
	needs_kernels 6.12.74 6.12.73
	repeat 'the same with --explain' '45 s, right in 19 of 20' "${RUNS:-20}" slower stock_ab 6.12.74 6.12.73 hugetlb_fork --explain
}

# Usage: checks VERSION LINE OPTION...  How often `check` gives a line that starts so.
checks() {
	local run right=0 runs=${RUNS:-10}
	needs_kernels "$1"
	for ((run = 0; run < runs; run++)); do
		stock_check "$1" "${@:3}" >said 2>log || true
		if grep -q "^$2" said; then right=$((right + 1)); else tail -qn3 log said >&2; fi
	done
	figure "check $1 ${*:4}: ${2:0:28}" "$right/$runs" '9 of 10'
}

remap() {
	checks 5.10.223 'hugetlb_remap: affected' hugetlb_remap
	checks 6.1 'hugetlb_remap: not affected' hugetlb_remap
	repeat 'ab hugetlb_remap, 6.1 to 5.10.223' slower "${RUNS:-3}" slower stock_ab 6.1 5.10.223 hugetlb_remap
	sed -n '/^Findings/,/^$/p' log
}

hotplug() {
	checks 7.3.4 'hotplug_alloc: fail.*node mask' hotplug_alloc
	checks 6.12.74 'hotplug_alloc: fail.*node mask' hotplug_alloc
}

no_hotplug() {
	checks 7.3.4 'hotplug_alloc: pass' hotplug_alloc --set block=none --nodes 3
}

sharing() {
	needs_kernels 5.10.223 6.1 6.17.8
	repeat 'ab --sharing hugetlb_remap, 6.1 to 5.10.223' '60 s, i_mmap_rwsem' "${RUNS:-5}" slower stock_ab 6.1 5.10.223 --sharing hugetlb_remap
	field cause out
	repeat 'ab --sharing page_fault1, 6.17.8 to 6.1' '60 s, mmap_lock' "${RUNS:-5}" slower stock_ab 6.17.8 6.1 --sharing page_fault1 --mode thread
	field cause out
}

same_sharing() {
	local run workloads=(hugetlb_remap page_fault1 small_allocs) versions=(5.10.223 6.1 6.17.8 7.3.4) called=0 times=()
	needs_kernels "${versions[@]}"
	for ((run = 0; run < ${RUNS:-20}; run++)); do
		rm -rf out
		times+=("$(seconds stock_ab "${versions[run % 4]}" "${versions[run % 4]}" --sharing "${workloads[run % 3]}")")
		! grep '^Result: .*\(slower\|faster\|misbehaved\)' log || called=$((called + 1))
	done
	figure 'ab --sharing, each kernel against itself' "called in $called/$run; $(median_and_longest "${times[@]}")" 'never, 60 s'
}

# Usage: outcomes OPTION...  Of the hotplug race, without stalls and with the declared ones.
outcomes() {
	local stall run
	needs_kernels 7.3.4
	for stall in --stall=none ''; do
		figure "check 7.3.4 hotplug_alloc $* $stall" '' ''
		for ((run = 0; run < ${RUNS:-20}; run++)); do
			stock_check 7.3.4 hotplug_alloc --tasks 2 "$@" $stall 2>log || true
		done | sort | uniq -c
	done
}

stalls() {
	outcomes --pages base --size 256K --time 0.005
}

pool_stalls() {
	outcomes --pages 2M --size 4M --time 1
}

# Usage: full_suite BASE OTHER TARGET
full_suite() {
	needs_kernels "$1" "$2"
	rm -rf out
	figure "--exact --suite full, $1 to $2" "$(seconds stock_ab "$1" "$2" --exact --suite full) s" "$3"
	{ faultline compare out --format json || true; } | jq -r '
		(.cells | map(select(.verdict == "slower" or .verdict == "faster")) | length) as $called |
		.cells | map(select(.metric == "instructions" and .ci_high_pct)) |
		(map((.ci_high_pct - .ci_low_pct) / 2) | sort) as $margins |
		"  \(length) cells, \(map(select(.verdict == "unresolved")) | length) unresolved, up to \(map(.base_boots) | max) boots; " +
		"\($called) called; median interval \($margins[length / 2 | floor] * 1000 | round / 1000)%; " +
		"\($margins | map(select(. <= 1)) | length) within 1%"'
}

same() {
	local version
	for version in ${SERIES:-5.10 6.12 6.18 7.3}; do
		full_suite "$version" "$version" '480 s, none called, 0.2%, nine in ten'
	done
}

releases() {
	full_suite 6.19.14 7.0.13 ''
}

# Usage: finding BASE OTHER WORKLOAD
finding() {
	full_suite "$1" "$2" '480 s'
	{ faultline compare out --format json || true; } | jq -r --arg workload "$3" '.cells[] | select(.workload == $workload and .verdict == "slower") |
		"  \(.change_pct | round)% \(.workload) \(.pages) \(.params): \(.cause)"'
}

reported() {
	finding 6.16.12 6.17.8 mprotect
	finding 6.12.74 6.16.12 overwrite
	finding 7.1.13 7.2.12 cold_read
}

# With KEEP=DIR, the results and the report are left there.
stress() {
	local version took
	needs_kernels 6.12.74 6.12.73
	make_disk SUITE=stress
	for version in 6.12.74 6.12.73; do
		took=$(seconds boot_disk "${stock[$version]}")
		figure "make stress under $version" "$took s" ''
		sed -n 's/^The emulator crashed.*/  & That time is included./p' log
	done
	read_disk
	cat report/report.txt
	[ -z "${KEEP:-}" ] || cp -r results report console "$KEEP"
}

[ $# != 0 ] || set -- fork fork_explained remap hotplug no_hotplug sharing same_sharing stalls pool_stalls same releases reported stress
for part; do ("$part"); done
