#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# One real regression between Debian's kernels under each measure; main_job.bats has the timed verdict.
# docs/figures.md has the table.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"

@test "counters beside a time: 6.12.73 sends an IPI per table, and 6.12.74 does not" {
	needs_kernels ipis_batched ipi_per_table
	exits 0 stock_ab ipis_batched ipi_per_table hugetlb_fork --tasks 50 --cpus 2 "${unjudged[@]}"
	# A child leaves 96 tables, and each IPI waits for its answer, however slow the host is.
	values out/old ipi_call | within 0 20
	values out/new ipi_call | within 40 120
	[ "$(explained '.[0] | "\(.name) \(.moved)"' out)" = 'ipi_call yes' ]
	causes out --boot-noise 1000
	names IPIs
}

@test "--exact: mprotect takes 5% more on 6.17.8 at 4K, 18% at 16K, 42% at 64K and 72% at 400K, in one function" {
	needs_kernels mprotect_by_page mprotect_by_batch
	exits 1 stock_ab mprotect_by_page mprotect_by_batch --exact mprotect --pages base --size 4K,16K,64K,400K --boots 1 --repeat 1 --report r
	field change_pct out | paste - <(printf '%s\n' 5 18 42 72) | awk '{ print $1 - $2 }' | within -3 3
	[ "$(explained 'map(select(.kind == "function")) | max_by(.net_change).name' out)" = prot_commit_flush_ptes ]
	grep -q '^Subject: .REGRESSION.*mprotect' r/report.txt
	grep -qw prot_commit_flush_ptes r/report.txt
	causes out
	says 'in prot_commit_flush_ptes, which change_pte_range now calls'
	[ -s r/flame.png ]
}

@test "--sharing: 6.1's threads share mmap_lock, and 6.17.8's do not; its variables are named, though listed as text" {
	needs_kernels vma_lock_in_faults mmap_lock_in_faults
	exits 1 stock_ab vma_lock_in_faults mmap_lock_in_faults --sharing page_fault1 --mode thread --size 4M --boots 1
	[ "$(explained '.[0].name' out)" = mmap_lock ]
	causes out
	names mmap_lock 'up_read in do_user_addr_fault'
	values out/old shared_line.vm_node_stat | within 0.001 1
	# Debian's kernels have BTF.
	names mm_struct.mmap_lock
}

@test "--footprint: 6.12 fills sparse mappings with huge pages, as 6.1 does stacks" {
	needs_kernels maps_unaligned maps_aligned
	exits 1 stock_ab maps_unaligned maps_aligned --footprint sparse_maps idle_threads --boots 1 --repeat 1 --report r
	says '4.0x more memory'
	says 'per mapping, in anonymous pages'
	[ "$(compared '.cells[] | select(.metric == "footprint" and .size == 2101248) | .verdict' out)" = same ]
	compared '.cells[] | select(.metric == "footprint" and .params == "guard=no") | .base_value / .other_value' out | within 40 60
	grep -q '^Subject: .REGRESSION.*sparse_maps uses 4.0x more memory' r/report.txt
}
