#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: gate.sh [SERIES...]  `gate` on planted and harmless series, for docs/figures.md.
# TREE may name a tree from make_tree, whose builds are then reused.
set -euo pipefail
# shellcheck source=tests/git/series.bash
source "$(dirname "$0")/../git/series.bash"
# shellcheck source=tests/benchmark/common.bash
source "$(dirname "$0")/common.bash"

# The name, the guilty patch (0: none), and the patches.
table='
mprotect  2  comment slow_mprotect nop_in_mremap
fault     1  slow_fault nop_in_mlock comment
fork      3  nop_in_mprotect rename slow_fork
swap      2  check_in_swap slow_swap comment
locked    1  locked_mremap nop_in_mprotect nop_in_mlock
flush     3  documentation nop_in_mremap flushing_brk
shared    2  nop_in_mlock shared_fault nop_in_mprotect
ipi       1  ipi_in_mmap comment nop_in_mremap
leaking   2  nop_in_mprotect leak_in_mremap check_in_madvise
vma       2  nop_in_mlock large_vma nop_in_mremap
quiet1    0  comment nop_in_mprotect nop_in_mremap
quiet2    0  nop_in_fault comment documentation
quiet3    0  rename nop_in_mlock documentation
quiet4    0  check_in_madvise check_in_swap comment
quiet5    0  nop_in_oom nop_in_mprotect comment
quiet6    0  unused nop_in_mlock nop_in_mremap
quiet7    0  documentation comment rename
quiet8    0  nop_in_mremap nop_in_fault nop_in_mprotect
quiet9    0  check_in_swap documentation nop_in_mlock
quiet10   0  comment unused check_in_madvise
'

if [ -z "${TREE:-}" ]; then
	export FAULTLINE_CACHE=$scratch/cache
	TREE=$scratch/linux
	make_tree "$TREE"
fi
while read -r name guilty edits; do
	[[ -n $name && ($# == 0 || " $* " == *" $name "*) ]] || continue
	# shellcheck disable=SC2086
	make_series "$TREE" "$name" $edits
	SECONDS=0 status=0
	faultline gate --git "$TREE" --series "base..$name" --out out >log 2>&1 </dev/null || status=$?
	blamed=$(jq -r '[.checks[].patch | values] | unique | join(",")' out/gate.json)
	figure "$name" "$SECONDS s; exit $status; patch ${blamed:-0}" "480 s; exit $((guilty > 0)); patch $guilty"
	if [ $status -le 1 ]; then cat out/gate.txt; else cat log; fi >&2
done <<<"$table"
