#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The settings that real kernels have.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"

@test "two boots of a kernel differ in no setting, a tuned one in just that, and two kernels in few" {
	needs_kernels 6.12 7.3
	exits 0 faultline ab --kernel "old=${stock[6.12]}" --kernel "again=${stock[6.12]}" --kernel "new=${stock[7.3]}" \
		--kernel "tuned=${stock[6.12]}" --append tuned=sysctl.vm.swappiness=10 \
		brk --tasks 1 --cpus 2 --nodes 3 "${unjudged[@]}" --out out
	[ "$(fact out/old /sys/kernel/mm/lru_gen/enabled)" ]
	[ "$(fact out/old vm.mmap_rnd_bits)" ]
	[ "$(fact out/old cpu_nodes)" = 0-1 ]
	[ "$(fact out/old node_distances)" = '10 20 20 | 20 10 20 | 20 20 10' ]
	fails grep -E 'stat_refresh|drop_caches|compact_memory|bitmap|/stats/|full_scans|free_hugepages' out/*/*/boot.csv
	settings_between() {
		compared '.differences[]' out/old "out/$1" | sed "s/^$1: //" | grep -E '^(settings|vm\.|[a-z_]+/[^ ]+: )' || true
	}
	[ -z "$(settings_between again)" ]
	[ "$(settings_between tuned)" = 'vm.swappiness: 60 -> 10' ]
	settings_between new | wc -l | within 1 6
}
