#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `gate` on real sources.  tests/benchmark/gate.sh has twenty series, with all workloads.
# shellcheck source=tests/git/series.bash
source "$BATS_TEST_DIRNAME/series.bash"

setup_file() {
	use_kept_tree gate
}

# Usage: gate NAME EDIT...
gate() {
	make_series "$tree" "$@"
	git -C "$tree" format-patch --stdout --base=base "base..$1" >mbox
	faultline gate --git "$tree" --mbox mbox mprotect mremap brk --out out
}

@test "only the points that run the changed code are counted, and the guilty patch and line are named" {
	exits 1 gate mprotect comment slow_mprotect nop_in_mremap
	[ "$(checks '.patch | values' | xargs -n1 | uniq)" = 2 ]
	names "mm/mprotect.c:$(git -C "$tree" grep -n rept mprotect -- mm/mprotect.c | cut -d: -f3)"
	[ "$(trials out/exact/new workload | sort -u | xargs)" = 'mprotect mremap' ]
	[ "$(checks 'select(.group == "coverage") | .state')" = 'pass pass' ]
}

@test "a changed function that no point runs is named, and has all points counted" {
	exits 0 gate quiet5 nop_in_oom nop_in_mprotect comment
	[ "$(checks 'select(.group == "coverage" and .state != "pass") | .name')" = 'out_of_memory() in mm/oom_kill.c' ]
	[ "$(trials out/exact/new workload | sort -u | xargs)" = 'brk mprotect mremap' ]
}
