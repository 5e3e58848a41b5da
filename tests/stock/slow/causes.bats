#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Pairs of Debian's kernels in which the function that grew most is not the cause.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"

once=(--boots 1 --repeat 1 --no-explain)

# No amount in $output is larger than the first, which is the whole change.
within_whole() {
	grep -oE '(^| )\+[0-9.]+' <<<"$output" | tr -d + | awk 'NR == 1 { whole = $1 } $1 > whole { exit 1 }'
}

@test "7.3's fork leads to the lines that test userfaultfd's flags, from Debian's -dbg packages" {
	needs_kernels uffd_tests_inline uffd_tests_called
	old=$(debug_package_of uffd_tests_inline) || skip 'no -dbg package is on offer'
	new=$(debug_package_of uffd_tests_called) || skip 'no -dbg package is on offer'
	exits 1 stock_ab uffd_tests_inline uffd_tests_called --exact fork --size 32M --pages base --set vmas=0 "${once[@]}" --debug "old=$old" --debug "new=$new"
	causes out
	says 'under copy_page_range, which now calls userfaultfd_'
	says 'at include/linux/userfaultfd_k.h:'
	within_whole
	exits 2 stock_ab uffd_tests_inline uffd_tests_called --exact fork --debug "old=$new"
	says 'another build'
}

@test "helpers that 7.3 no longer inlines are no larger a cause than the change" {
	needs_kernels mprotect_by_batch uffd_tests_called
	exits 1 stock_ab mprotect_by_batch uffd_tests_called --exact mprotect --size 4632K --pages base "${once[@]}"
	causes out
	names change_pte_range
	fails names pte_needs_flush
	within_whole
}

@test "a renamed function is no cause: unmap_page_range became __zap_vma_range" {
	needs_kernels ipi_per_table uffd_tests_called
	exits 1 stock_ab ipi_per_table uffd_tests_called --exact page_fault1 --mode process --size 4M --pages base "${once[@]}"
	causes out
	fails names __zap_vma_range
	within_whole
	explained '.[] | select(.kind == "function" and .name == "__zap_vma_range" and .unit == "instructions/op") | .net_change / .change' out | within -0.3 0.3
}

@test "a profile leads with prot_commit_flush_ptes, and not with change_pte_range, which is only no longer inlined" {
	needs_kernels mprotect_by_page mprotect_by_batch
	on_instruction_clock
	exits 1 stock_ab mprotect_by_page mprotect_by_batch mprotect --size 4632K --pages base --tasks 1 --cpus 1 --accel tcg --boots 2 --explain
	causes out
	[[ ${output%%change_pte_range*} == *prot_commit_flush_ptes* ]]
}

@test "huge pages that a tmpfs file no longer gets come before any function" {
	needs_kernels tmpfs_huge_for_all tmpfs_huge_by_write
	exits 1 stock_ab tmpfs_huge_for_all tmpfs_huge_by_write --exact "${once[@]}" \
		--exec 'mkdir -p /huge; mount -t tmpfs -o huge=always none /huge; dd if=/dev/zero of=/huge/f bs=4096 count=4096 2>/dev/null; umount /huge'
	causes out
	[[ $output == thp_file_alloc* ]]
}
