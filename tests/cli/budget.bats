#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What a short budget keeps: the curves against tasks first.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

large='pack:2 [numa(memory=256GB)] core:49 pu:2'
small='[numa(memory=16GB)] core:2 pu:1'

# Usage: plan TOPOLOGY BUDGET [OPTION...]  Into ./plan.  It must use most of the budget, and no more.
plan() {
	HWLOC_SYNTHETIC=$1 faultline run --dry-run --budget "$2" "${@:3}" >plan
	awk '/^Estimated/ { print $3 }' plan | within $(($2 * 8 / 10)) "$2"
}

# Usage: curve WORKLOAD SETTINGS  Its task counts in the plan.
curve() {
	sed -nE "s/^ +[0-9].* $1 tasks=([0-9]+) $2( \(and causes\))?$/\1/p" plan | xargs
}

# Usage: fault_curves_are TASKS [MODE]  Those of page_fault1 to 3, in both modes if none is given.
fault_curves_are() {
	local workload mode counts
	for workload in page_fault{1,2,3}; do
		for mode in ${2:-process thread}; do
			counts=$(curve "$workload" "$([ "$mode" = process ] || echo 'mode=thread ')size=128M")
			# shellcheck disable=SC2053
			[[ $counts == $1 ]] || { echo "$workload, $mode: '$counts' is not '$1'" && return 1; }
		done
	done
}

# The timed trials of each point.
repeats() {
	awk '/ page_fault3 tasks=1 size=128M$/ { print $1 }' plan
}

@test "on two CPUs, 30 s keep every curve whole, with more than one trial a point" {
	plan "$small" 30
	fault_curves_are '1 2'
	[ "$(curve small_allocs size=512M), $(curve small_allocs 'size=512M backing=anon')" = '1 2, 1 2' ]
	[ "$(curve hugetlb_fork 'size=1200G.*')" = '20 200 1000' ]
	grep -q ' hugetlb_remap ' plan
	repeats | within 2 3
}

@test "on 196 CPUs, repeats and other axes go before any point of a curve" {
	for budget in 100 200 300; do
		plan "$large" $budget
		fault_curves_are '1 2 4 8 16 32 49 98 196'
		[ "$(curve small_allocs size=512M)" = '1 2 4 8 16 32 49 98 196' ]
		[ "$(repeats)" = $((budget / 100)) ]
	done
}

@test "curves that do not fit are thinned evenly, and keep both ends" {
	plan "$large" 67
	fault_curves_are '1 *4 *16 *49 *196'
	fails grep -E 'numa=|pages=thp|causes' plan
}

@test "where 35 s cannot hold every top, each workload has one, and no curve is left without points" {
	plan "$large" 35
	fault_curves_are '1 *16 *196' process
	fault_curves_are '1 *16*' thread
	[[ $(curve small_allocs size=512M) == '1 '*'16 '*196 ]]
	[ "$(curve hugetlb_fork 'size=1200G.*')" = '20 200 1000' ]
	plan 'pack:2 group:4 [numa(memory=192GB)] core:12 pu:2' 35
	fault_curves_are '1 *16 *192' process
	fault_curves_are '1 *16*' thread
}

@test "after the curves come the sizes and placements of one task" {
	HWLOC_SYNTHETIC=$large faultline run --dry-run | grep -o ' page_fault. tasks=1 [^(]*[^ (]' >wanted
	plan "$large" 112
	grep -q numa=remote wanted
	[ "$(grep -o ' page_fault. tasks=1 [^(]*[^ (]' plan)" = "$(<wanted)" ]
	fails grep ' tasks=196 .*causes' <(grep page_fault plan)
}

@test "--repeat and --explain are obeyed, at the cost of points" {
	plan "$large" 60 --repeat 3
	[ "$(awk '/ tasks=/ && !/causes/ && $1 != "skipped" { print $1 }' plan | sort -u)" = 3 ]
	plan "$large" 60 --explain
	[ "$(grep -c ' tasks=' plan)" = "$(grep -c causes plan)" ]
}
