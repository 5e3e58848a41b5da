#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The main job, as its user does it.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"
# shellcheck source=tests/stock/machine.bash
source "$BATS_TEST_DIRNAME/machine.bash"

# The machine's clock counts its instructions, so its timings are the same on any host, under any load.
boot_counted() {
	exits 0 boot_once "${stock[$1]}" disk -m 2G -icount shift=0
	names 'make stress exited with status 0'
}

@test "make stress, a reboot from 6.16.12 into 6.17.8, make stress: the report finds mprotect slower" {
	needs_root
	needs_kernels mprotect_by_page mprotect_by_batch
	make_disk SIZE=400K BUDGET=10
	boot_counted mprotect_by_page
	boot_counted mprotect_by_batch
	names mprotect slower
	read_disk
	[[ $(column_of base <report/comparison.csv | uniq) == "${version_of[mprotect_by_page]}"* ]]
	[ "$(column_of verdict '^mprotect,.*,base,.*,rate,' <report/comparison.csv | sort -u)" = slower ]
	column_of change_pct '^mprotect,.*,base,.*,rate,' <report/comparison.csv | within -47 -39
	grep -q '^Subject: .REGRESSION.*mprotect' report/report.txt
	wc -l <report/report.txt | within 20 60
	[[ -s report/summary.png && -s report/report.tar.gz ]]
}
