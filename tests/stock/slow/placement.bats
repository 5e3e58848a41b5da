#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Placement of a file's pages, on kernels whose readahead makes large folios and on those whose does not.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"

eight_nodes=(--nodes 8 --cpus 7 --memory 3G --boots 1 --repeat 1 --time 0.02 --no-explain)

@test "interleaved pages of a file on ext4 pass in small and in large folios, and say which they got" {
	needs_kernels small_ext4_folios 7.3
	for kernel in small_ext4_folios 7.3; do
		exits 0 faultline ab --kernel "k=${stock[$kernel]}" --out $kernel "${eight_nodes[@]}" page_fault3 \
			--tasks 1,2 --mode process --pages base --size 64K,512K,4632K --numa interleave --set files=ext4
		[ "$(trials $kernel status | sort -u)" = ok ]
		values $kernel pages_placed | within 90 100
	done
	[ "$(trials small_ext4_folios pages_obtained | sort -u)" = 4K ]
	[ "$(trials 7.3 pages_obtained ,4743168, | sort -u)" = '4K large-folio' ]
	values 7.3 largest_folio ,4743168, | within 16384 2097152
}
