#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The QEMU plugin on Debian's kernels, and in a second QEMU.  docs/figures.md has the table.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"

@test "5.10.223's hugetlb faults share i_mmap_rwsem, and 6.1's do not" {
	needs_kernels no_rwsem_in_faults rwsem_in_faults
	exits 0 stock_ab no_rwsem_in_faults rwsem_in_faults --sharing hugetlb_remap "${unjudged[@]}"
	values out/old shared_line.i_mmap_rwsem | within 0 10
	values out/new shared_line.i_mmap_rwsem | within 40 200
	[ "$(explained '.[0].name' out)" = i_mmap_rwsem ]
	explained '.[].name' out | grep -q '^i_mmap_rwsem|true|down_read in hugetlb_fault'
}

@test "bisect skips a commit that lacks the place to stall at" {
	needs_kernels mprotect_by_batch 6.1
	exits 125 faultline bisect --kernel "good=${stock[mprotect_by_batch]}" --kernel "bad=${stock[mprotect_by_batch]}" --kernel "new=${stock[6.1]}" \
		brk --tasks 1 --time 0.05 --repeat 1 --stall prot_commit_flush_ptes --out steps
	names prot_commit_flush_ptes
}

lists_small_allocs_lines() {
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out out --sharing small_allocs
	names i_mmap_rwsem 'down_write in mmap_region' 'struct file'
	values out 'shared_pair.struct file|false|fget (file.f_count)|do_mmap (file.f_inode)' | within 0.2 1.1
	fails grep 'backing=anon.*\(i_mmap_rwsem\|struct file\)' out/k/*/samples.csv
}

@test "small_allocs shares that lock and, falsely, struct file; its anonymous control neither" {
	needs_kernels 6.1
	lists_small_allocs_lines
}

@test "QEMU 10 loads the same plugin, for all three uses" {
	needs_kernels 6.1
	QEMU=$("$top/tests/stock/qemu.sh") || skip "QEMU 10 is not on offer from this machine's mirror"
	export QEMU
	"$QEMU" --version | grep -q 'version 10\.'
	lists_small_allocs_lines
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out counted --exact page_fault1 --mode process --pages base --size 4M --repeat 1
	values counted instructions.clear_page_erms:rep | within 512 520
	values counted 'instructions.[rest]' | within -30 30
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out disk --exact cold_read --tasks 1 --size 8M --set order=sequential --repeat 2
	values disk instructions | awk 'NR == 1 { first = $1 } { print $1 / first } END { exit NR != 2 }' | within 0.99 1.01
	values disk sleeps | within 0 0.001
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out held --stall do_brk_flags brk --tasks 1 --repeat 1
	values held stalls.do_brk_flags | within 1 10000
}
