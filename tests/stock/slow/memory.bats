#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Memory on Debian's kernels.  docs/figures.md has the table.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"

@test "with no workload named, the page tables that 6.12 keeps lead, and nothing leaks" {
	needs_kernels empty_tables_freed empty_tables_kept
	exits 1 stock_ab empty_tables_freed empty_tables_kept --footprint --report r
	says '+4 KiB per stretch, in page tables'
	grep -q '^Subject: .REGRESSION.*discard uses' r/report.txt
	values out leaked | equals 0
	trials out status | fails grep -vx ok
}

@test "a kernel against itself is quiet, also with two CPUs and two nodes" {
	needs_kernels 7.3
	exits 0 stock_ab 7.3 7.3 --footprint --cpus 2 --nodes 2 --boots 2
	field verdict out | fails grep -E 'slower|faster|incomparable'
}

@test "a timed run calls all three by the task's own memory" {
	needs_kernels maps_unaligned maps_aligned empty_tables_freed
	stock_ab maps_unaligned maps_aligned --suite stress sparse_maps idle_threads --boots 1 --repeat 1 --no-explain >said || true
	[ "$(verdicts_on task_rss out)" = 'slower faster' ]
	rm -r out
	stock_ab empty_tables_freed maps_aligned --suite stress discard --boots 1 --repeat 1 --no-explain >said || true
	[ "$(verdicts_on task_page_tables out)" = slower ]
}

@test "a program needs no figure, under --footprint or beside a count" {
	needs_kernels maps_unaligned maps_aligned
	faultline export sparse_maps --size 2M --time 0.001 | cc -O -x c -o arenas -
	exits 1 stock_ab maps_unaligned maps_aligned --footprint --exec ./arenas
	says 'in anonymous pages'
	compared '.cells[] | select(.metric == "footprint") | .other_value / .base_value' out | within 3.7 4
	rm -r out
	exits 1 stock_ab maps_unaligned maps_aligned --exact --exec ./arenas --boots 1 --repeat 1
	[ "$(verdicts_on task_rss out)" = slower ]
}
