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
	needs_kernels ipis_batched ipi_per_table
	repeat 'ab hugetlb_fork, 6.12.74 to 6.12.73' '45 s, right in 19 of 20' "${RUNS:-20}" slower stock_ab ipis_batched ipi_per_table hugetlb_fork
}

fork_explained() {
	needs_kernels ipis_batched ipi_per_table
	repeat 'the same with --explain' '45 s, right in 19 of 20' "${RUNS:-20}" slower stock_ab ipis_batched ipi_per_table hugetlb_fork --explain
}

# Usage: checks KERNEL LINE OPTION...  How often `check` gives a line that starts so.
checks() {
	local run right=0 runs=${RUNS:-10}
	needs_kernels "$1"
	for ((run = 0; run < runs; run++)); do
		stock_check "$1" "${@:3}" >said 2>log || true
		if grep -q "^$2" said; then right=$((right + 1)); else tail -qn3 log said >&2; fi
	done
	figure "check ${version_of[$1]} ${*:4}: ${2:0:28}" "$right/$runs" '9 of 10'
}

remap() {
	checks rwsem_in_faults 'hugetlb_remap: affected' hugetlb_remap
	checks no_rwsem_in_faults 'hugetlb_remap: not affected' hugetlb_remap
	repeat 'ab hugetlb_remap, 6.1 to 5.10.223' slower "${RUNS:-3}" slower stock_ab no_rwsem_in_faults rwsem_in_faults hugetlb_remap
	sed -n '/^Findings/,/^$/p' log
}

hotplug() {
	checks hotplug_race_later 'hotplug_alloc: fail.*node mask' hotplug_alloc
	checks hotplug_race 'hotplug_alloc: fail.*node mask' hotplug_alloc
}

no_hotplug() {
	checks hotplug_race_later 'hotplug_alloc: pass' hotplug_alloc --set block=none --nodes 3
}

sharing() {
	needs_kernels {no_,}rwsem_in_faults {vma,mmap}_lock_in_faults {no_,}barn ipis_batched ipi_per_table ipi_per_migration migration_batched
	repeat 'ab --sharing hugetlb_remap, 6.1 to 5.10.223' '60 s, i_mmap_rwsem' "${RUNS:-5}" slower stock_ab no_rwsem_in_faults rwsem_in_faults --sharing hugetlb_remap
	field cause out
	repeat 'ab --sharing page_fault1, 6.17.8 to 6.1' '60 s, mmap_lock' "${RUNS:-5}" slower stock_ab vma_lock_in_faults mmap_lock_in_faults --sharing page_fault1 --mode thread --size 4M
	field cause out
	repeat 'ab --sharing brk, 6.17.13 to 6.18.15' "60 s, the barn's lock" "${RUNS:-5}" slower stock_ab no_barn barn --sharing brk
	field cause out
	repeat 'ab --sharing hugetlb_fork, 6.12.74 to 6.12.73' '60 s, IPIs' "${RUNS:-5}" slower stock_ab ipis_batched ipi_per_table --sharing hugetlb_fork
	repeat 'ab --sharing migrate, 6.1 to 6.12.74' '60 s, IPIs' "${RUNS:-5}" faster stock_ab ipi_per_migration migration_batched --sharing migrate
	rm -rf out
	figure 'ab --sharing, 6.17.13 to 6.18.15' "$(seconds stock_ab no_barn barn --sharing) s" "300 s, the barn's lock"
	sed -n '/^Findings/,$p' log
}

memory() {
	needs_kernels maps_{un,}aligned empty_tables_{freed,kept}
	for pair in 'maps_unaligned maps_aligned' 'maps_aligned maps_unaligned' 'empty_tables_freed empty_tables_kept'; do
		rm -rf out
		figure "ab --footprint, ${version_of[${pair% *}]} to ${version_of[${pair#* }]}" "$(seconds stock_ab "${pair% *}" "${pair#* }" --footprint) s" '120 s'
		sed -n '/^Findings/,$p' log
	done
}

same_memory() {
	local series
	for series in ${SERIES:-5.10 6.1 6.12 7.3}; do
		needs_kernels "$series"
		repeat "ab --footprint, ${version_of[$series]} against itself" 'never called' "${RUNS:-5}" '' stock_ab "$series" "$series" --footprint
	done
}

# Each default point's mean count, with the default --time and with ten times that.
sharing_windows() {
	local time
	needs_kernels barn
	for time in 0.2 2; do
		faultline ab --sharing --kernel "k=${stock[barn]}" --time $time --repeat "${RUNS:-3}" --out "time-$time" >log 2>&1
		point_values "time-$time" shared_writes | awk -F'\t' -v OFS='\t' '{ sum[$1] += $2; n[$1]++ } END { for (point in n) print point, sum[point] / n[point] }' | sort >"means-$time"
	done
	join -t $'\t' means-0.2 means-2 | while IFS=$'\t' read -r point short long; do
		figure "ab --sharing ${point#,}" "$short, and $long with --time 2" 'within a fifth, or under 0.1'
	done
}

same_sharing() {
	local run workloads=(hugetlb_remap page_fault1 small_allocs brk mmap) versions=(5.10 6.1 6.18 7.3) called=0 times=()
	needs_kernels "${versions[@]}"
	for ((run = 0; run < ${RUNS:-20}; run++)); do
		rm -rf out
		times+=("$(seconds stock_ab "${versions[run % 4]}" "${versions[run % 4]}" --sharing "${workloads[run % 5]}")")
		! grep '^Result: .*\(slower\|faster\|misbehaved\)' log || called=$((called + 1))
	done
	figure 'ab --sharing, each kernel against itself' "called in $called/$run; $(median_and_longest "${times[@]}")" 'never, 60 s'
}

# Usage: outcomes OPTION...  Of the hotplug race, without stalls and with the declared ones.
outcomes() {
	local stall run
	needs_kernels hotplug_race_later
	for stall in --stall=none ''; do
		figure "check ${version_of[hotplug_race_later]} hotplug_alloc $* $stall" '' ''
		for ((run = 0; run < ${RUNS:-20}; run++)); do
			stock_check hotplug_race_later hotplug_alloc --tasks 2 "$@" $stall 2>log || true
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
	figure "--exact --suite full, ${version_of[$1]} to ${version_of[$2]}" "$(seconds stock_ab "$1" "$2" --exact --suite full) s" "$3"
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
	full_suite 6.19 7.0 ''
}

# Usage: finding BASE OTHER WORKLOAD
finding() {
	full_suite "$1" "$2" '480 s'
	{ faultline compare out --format json || true; } | jq -r --arg workload "$3" '.cells[] | select(.workload == $workload and .verdict == "slower") |
		"  \(.change_pct | round)% \(.workload) \(.pages) \(.params): \(.cause)"'
}

reported() {
	finding mprotect_by_page mprotect_by_batch mprotect
	finding small_ext4_folios large_ext4_folios overwrite
	finding readahead_goes_on readahead_gives_up cold_read
}

# Usage: time_between FILE FILE  From the last write of one to that of the other.
time_between() {
	calc "$(date -r "$2" +%s.%N) - $(date -r "$1" +%s.%N)"
}

# What call paths and source lines cost.  EARLIER is a faultline that counts by function alone.
paths() {
	local run program counts=(--exact --suite stress --boots 1 --repeat 1 --no-explain) debug
	needs_kernels uffd_tests_inline uffd_tests_called
	for ((run = 0; run < ${RUNS:-3}; run++)); do
		for program in "$FAULTLINE" "${EARLIER:?name an earlier faultline}"; do
			rm -rf out
			/usr/bin/time -qo used -f '%e %M' "$program" ab --kernel "k=${stock[uffd_tests_called]}" "${counts[@]}" --out out >log 2>&1
			echo -n "$(cat used) $(du -sb out/k | cut -f1) "
		done
		echo
	done >runs
	figure 'paths: time, to that without' "$(cut -d' ' -f1,4 runs | ratio)" 1.5
	figure 'paths: more memory' "$(awk '{ sum += $2 - $5 } END { printf "%.0f MB", sum / NR / 1024 }' runs)" '256 MB'
	figure 'paths: a stored boot, to that without' "$(cut -d' ' -f3,6 runs | ratio)" 2
	rm -rf out
	debug=$(debug_package_of uffd_tests_called)
	touch began
	faultline ab --kernel "k=${stock[uffd_tests_called]}" --debug "k=$debug" "${counts[@]}" --out out >log 2>&1
	# The time of the boot itself varies by more than this.
	figure 'lines: unpacking a -dbg package' "$(time_between began out/k/boot-1/plan.csv) s" '30 s, with the next'
	figure 'lines: looking them up' "$(time_between out/k/boot-1/{trials,lines}.csv) s" ''
	figure 'lines: a stored boot, to that without paths' "$(calc "$(du -sb out/k | cut -f1) / $(tail -1 runs | cut -d' ' -f6)")" ''
}

# Usage: estimated_and_taken OPTION...  Of an `ab` into a new out/.
estimated_and_taken() {
	rm -rf out
	echo "$(faultline ab "$@" --dry-run 2>/dev/null | awk '/^Estimated/ { print $3 }') s estimated, $(seconds faultline ab "$@" --out out) s"
}

suite_time() {
	needs_kernels ipis_batched ipi_per_table
	local pair=(--kernel "a=${stock[ipi_per_table]}" --kernel "b=${stock[ipis_batched]}" --exact)
	figure 'one workload' "$(estimated_and_taken "${pair[@]}" mprotect)" '20 s'
	figure 'the full suite' "$(estimated_and_taken "${pair[@]}" --suite full)" '240 s'
}

cores() {
	local count
	needs_kernels ipis_batched
	for count in 1 2; do
		figure "the full suite on one kernel, --jobs $count" \
			"$(estimated_and_taken --kernel "k=${stock[ipis_batched]}" --exact --suite full --jobs $count)" '1.8 times as fast with two'
	done
}

# UPDATES may name fewer pairs.
updates() {
	local pair status
	for pair in ${UPDATES:-ipi_per_table:ipis_batched ipi_per_table_later:barn one_package:6.1 vma_lock_in_faults:no_barn split_packages:uffd_tests_called}; do
		needs_kernels "${pair%:*}" "${pair#*:}"
		SECONDS=0 status=0
		FAULTLINE_CACHE=$PWD/cache faultline gate --kernel "base=${stock[${pair%:*}]}" --kernel "new=${stock[${pair#*:}]}" --out out >log 2>&1 || status=$?
		figure "gate, ${version_of[${pair%:*}]} to ${version_of[${pair#*:}]}" "$SECONDS s; exit $status" ''
		cat out/gate.txt >&2
	done
}

# With KEEP=DIR, the results and the report are left there.
stress() {
	local version took
	needs_kernels ipis_batched ipi_per_table
	make_disk SUITE=stress
	for version in ipis_batched ipi_per_table; do
		took=$(seconds boot_disk "${stock[$version]}")
		figure "make stress under ${version_of[$version]}" "$took s" ''
		sed -n 's/^The emulator crashed.*/  & That time is included./p' log
	done
	read_disk
	cat report/report.txt
	[ -z "${KEEP:-}" ] || cp -r results report console "$KEEP"
}

[ $# != 0 ] || set -- fork fork_explained remap hotplug no_hotplug sharing sharing_windows same_sharing memory same_memory stalls pool_stalls same releases reported suite_time cores updates stress
for part; do ("$part"); done
