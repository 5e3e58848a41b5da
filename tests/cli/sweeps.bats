#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What gets planned: the default plan, ranges and budgets.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

on_196_cpus() {
	export HWLOC_SYNTHETIC='pack:2 [numa] core:49 pu:2'
}

# Usage: points OPTION...  One line for each point that would run.
points() {
	faultline run --dry-run "$@" 2>/dev/null | awk '$1 ~ /^[0-9]+$/ && $2 ~ /^[0-9.]+$/' | cut -c28- | sed 's/ (and causes)//'
}

# Usage: axis NAME  Its values among the points on standard input, in their order.
axis() {
	grep -o " $1=[^ ]*" | cut -d= -f2 | awk '!seen[$0]++' | xargs
}

estimate() {
	faultline run --dry-run "$@" 2>/dev/null | awk '/^Estimated/ { print $3 }'
}

@test "a dry run plans 196 CPUs within ten minutes and two within two, and writes nothing" {
	HWLOC_SYNTHETIC='pack:2 [numa] core:1 pu:1' estimate | within 60 120
	on_196_cpus
	estimate | within 300 600
	estimate brk --tasks 1 --time 100 | within 300 302
	# A cycle to warm up and two more, each of 196 x 128 MiB at 17 GB/s.
	estimate page_fault1 --mode thread --tasks max --pages base --repeat 10 | within 46 48
	[ "$(points page_fault1 --tasks node,50%,cores,max | axis tasks)" = '49 98 196' ]
	[ -z "$(ls -A)" ]
}

@test "the default plan sweeps tasks, sizes and placements for page_fault1 to 3, and crosses them" {
	on_196_cpus
	points >plan
	for workload in page_fault{1,2,3}; do
		grep "^$workload " plan >own
		[ "$(axis tasks <own)" = '1 2 4 8 16 32 49 98 196' ]
		for pages in base thp; do
			grep pages=$pages own | axis size | wc -w | within 4 10
		done
		for numa in remote interleave; do
			[ "$(grep numa=$numa own | axis tasks)" = '1 49 98' ]
		done
		grep -v ' tasks=1 ' own | axis size | wc -w | within 3 10
	done
	grep numa=remote plan | axis size | wc -w | within 3 10
	[ "$(grep numa=remote plan | axis pages) $(grep numa=remote plan | axis mode)" = 'base thp thread' ]
	for workload in fork mprotect mremap dontneed cow hugetlb_fork hugetlb_remap small_allocs; do
		grep -c "^$workload " plan | within 2 30
	done
}

@test "a range is both its ends and the doublings between" {
	on_196_cpus
	[ "$(points brk --tasks 1..max | axis tasks)" = '1 2 4 8 16 32 64 128 196' ]
	[ "$(points brk --tasks 3..20,50%..max | axis tasks)" = '3 6 12 20 98 196' ]
	[ "$(points mprotect --tasks 1 --size 400K..1.5M,4K..4K | axis size)" = '400K 800K 1536K 4K' ]
	[ "$(HWLOC_SYNTHETIC='core:2 pu:1' points brk --tasks 4..max | axis tasks)" = 2 ]
	for range in 4K.. ..4K 0..4K 4K...8K 4K..8K..16K; do
		exits 2 faultline run --size $range
		names --size "'$range'"
	done
	exits 2 faultline run --size 32M..4K
	names 4K..32M
	exits 2 faultline run --tasks 1..auto
	exits 2 faultline run --numa local..remote
}

@test "a short budget keeps every workload with fewer points, and a long one adds points and repeats" {
	on_196_cpus
	for budget in 60 150 400 1000 7200; do
		estimate --budget $budget | within $((budget * 8 / 10)) $budget
	done
	points >usual
	points --budget 105 >short
	points --budget 3600 >long
	[ "$(cut -d' ' -f1 short | uniq)" = "$(cut -d' ' -f1 usual | uniq)" ]
	[ "$(axis numa <short)" = 'remote interleave' ]
	[ -z "$(grep -vxFf usual short)$(grep -vxFf long usual)" ]
	(($(wc -l <short) < $(wc -l <usual) && $(wc -l <usual) < $(wc -l <long)))
	faultline run --dry-run --budget 3600 | awk '/ dontneed tasks=1 / { print $1 }' | within 4 100
	faultline run --dry-run --budget 3600 --repeat 2 | awk '/ dontneed tasks=1 / { print $1 }' | within 2 2
	points mprotect --tasks 1 --pages base --size 4K..32M --budget 3 | axis size >sizes
	[[ $(<sizes) == '4K '*' 32M' ]]
	exits 0 faultline run --dry-run page_fault1 --tasks max --size 1G --budget 1
	[ "$(awk '/ page_fault1 / { print $1 }' <<<"$output")" = 1 ]
	[ "$(faultline run --dry-run --budget 600 --exec 'sleep 10' | awk '/ exec / { print $1 }')" = 3 ]
	# Three timed trials, three of latencies, and two probes.
	faultline run --dry-run --budget 450 --repeat 3 | awk '/ page_fault1 tasks=196 size=128M / { print $1 }' | within 8 8
}
