#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `gate` on two real kernels; --jobs, --setting and the estimates in a guest.
# shellcheck source=tests/lab/lab.bash
source "$BATS_TEST_DIRNAME/lab.bash"

gate() {
	FAULTLINE_CACHE=$PWD/cache faultline gate --kernel "base=$image" --kernel "new=$image" --append new=lab=slow_mremap \
		mremap brk --out out "$@"
}

@test "the gate runs all three measures, fails a planted cost, and accepts it without another boot" {
	exits 1 gate
	[ "$(checks .group | xargs -n1 | uniq | xargs)" = 'exact sharing footprint' ]
	[ "$(checks 'select(.state == "fail") | .workload' | xargs -n1 | uniq)" = mremap ]
	names move_page_tables
	all_formats_agree
	output=$(python3 -B "${image%/arch/*}/tools/testing/kunit/kunit.py" parse "$PWD/out/gate.ktap") || true
	says "Ran $(checks 1 | wc -w) tests"
	says "failed: $(checks 'select(.state == "fail") | 1' | wc -w)"
	jq -r '.accept_lines[]' out/gate.json >accept
	exits 0 gate --accept accept
	fails grep ' left\] ' <<<"$output"
}

@test "two guests share a boot's points, and each point is counted once" {
	exits 0 alone none --exact --jobs 2 --boots 1 --repeat 1 range_call --size 1M --pages base \
		--set call=mlock,populate,free,cold,mincore,smaps,pagemap,gup
	[ "$(trials out params | sort | uniq -c | awk '{ print $1 }' | xargs)" = '1 1 1 1 1 1 1 1' ]
	[ "$(values out instructions | wc -l) $(boots_in out/k)" = '8 boot-1' ]
	[ "$(grep -c -- '--- trial' out/k/boot-1/console.log) $(grep -c '^release,' out/k/boot-1/boot.csv)" = '8 1' ]
}

@test "an estimate follows the time that this host's QEMU takes for a loop" {
	estimate() {
		before_qemu "[[ \$* != *-bios* ]] || $1"
		alone none --exact page_fault1 --dry-run | awk '/^Estimated/ { print $3 }'
	}
	untimed=$(estimate 'exit 1')
	estimate 'sleep 3' | within $((5 * untimed)) 1e9
}

@test "one kernel is two sides by a setting, which outlasts each snapshot" {
	thp=/sys/kernel/mm/transparent_hugepage/enabled
	exits 1 faultline ab --kernel "k=$image" --setting always=$thp=always --setting never=$thp=never --exact --boots 1 --repeat 1 \
		page_fault1 --mode process --size 4M --pages default,thp --out out
	[ "$(trials out/always pages_obtained | xargs -d'\n')" = '2M THP 2M THP' ]
	[ "$(trials out/never status | xargs)" = 'ok skipped' ]
	says 'than --setting gives it'
	exits 2 faultline ab --kernel "k=$image" --setting low=vm.swapiness=1 --exact brk --out bad
	names /proc/sys/vm/swapiness
}
