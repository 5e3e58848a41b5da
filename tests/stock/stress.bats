#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The main job.  `tests/benchmark/stock.sh stress` does it with the whole plan, which takes 20 minutes.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"
# shellcheck source=tests/stock/machine.bash
source "$BATS_TEST_DIRNAME/machine.bash"

@test "make stress, a reboot from 6.12.74 into 6.12.73, make stress: the report names hugetlb_fork and its IPIs" {
	needs_root
	needs_kernels 6.12.74 6.12.73
	# At this size the other workloads do not fit, and are skipped.
	make_disk TASKS=20,60 SIZE=1200G
	exits 0 boot_disk "${stock[6.12.74]}"
	says 'boot the other kernel'
	exits 0 boot_disk "${stock[6.12.73]}"
	says 'Base: 6.12.74'
	says 'Other: 6.12.73'
	says 'make stress exited with status 0'
	read_disk
	output=$(cat report/report.txt)
	says '[REGRESSION] mm: hugetlb_fork'
	says 'slower on 6.12.73 than 6.12.74'
	wc -l <report/report.txt | within 20 60
	says 'function-call IPIs per child'
	values results/6.12.73* ipi_call | within 200 400
	values results/6.12.74* ipi_call | within 0 50
	[ "$(grep -hE '^(cpus|nodes),' results/*/*/boot.csv | sort -u | xargs)" = 'cpus,4,1 nodes,2,1' ]
	[[ -s report/summary.png && -s report/report.tar.gz ]]
}
