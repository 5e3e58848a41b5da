#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The QEMU plugin on Debian's kernels, and in a second QEMU.  docs/figures.md has the table.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"

# Usage: causes  Of out/, in $output.
causes() {
	output=$(field cause out)
}

@test "5.10.223's hugetlb faults share i_mmap_rwsem, and 6.1's do not" {
	needs_kernels 6.1 5.10.223
	stock_ab 6.1 5.10.223 --sharing hugetlb_remap --boots 1 || [ $? = 1 ]
	values out/old shared_line.i_mmap_rwsem | within 0 10
	values out/new shared_line.i_mmap_rwsem | within 40 200
	causes
	[[ $output == 'the line of i_mmap_rwsem,'*'down_read in hugetlb_fault'* ]]
}

@test "6.1's threads share mmap_lock, and 6.17.8's do not; its variables are named, though listed as text" {
	needs_kernels 6.17.8 6.1
	exits 1 stock_ab 6.17.8 6.1 --sharing page_fault1 --mode thread --boots 1
	causes
	[[ $output == 'the line of mmap_lock,'*'up_read in do_user_addr_fault'* ]]
	values out/old shared_line.vm_node_stat | within 0.01 1
}

@test "bisect skips a commit that lacks the place to stall at" {
	needs_kernels 6.17.8 6.1
	exits 125 faultline bisect --kernel "good=${stock[6.17.8]}" --kernel "bad=${stock[6.17.8]}" --kernel "new=${stock[6.1]}" \
		brk --tasks 1 --time 0.05 --repeat 1 --stall prot_commit_flush_ptes --out steps
	says 'no function prot_commit_flush_ptes'
}

lists_small_allocs_lines() {
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out out --sharing small_allocs
	says 'the line of i_mmap_rwsem - true sharing: written by down_write in mmap_region'
	says 'the line of struct file'
	values out 'shared_pair.struct file|false|fget|do_mmap' | within 0.2 1.1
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
	values counted instructions.clear_page_rep:rep | within 512 520
	values counted 'instructions.[rest]' | within -30 30
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out disk --exact cold_read --tasks 1 --size 8M --set order=sequential --repeat 2
	values disk instructions | awk 'NR == 1 { first = $1 } { print $1 / first } END { exit NR != 2 }' | within 0.99 1.01
	values disk sleeps | within 0 0.001
	exits 0 faultline ab --kernel "k=${stock[6.1]}" --out held --stall do_brk_flags brk --tasks 1 --repeat 1
	values held stalls.do_brk_flags | within 1 10000
}
