#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `ab` spends its later boots on.  Counted, so that nothing depends on timing.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"
find_lab_kernel

@test "given a range, later boots stay near the onset, and the findings are profiled unasked" {
	exits 1 lab_ab large_mprotect mprotect --exact --pages base --size 4K..2M --report r
	says 'absent at size=256K, present from size=512K'
	says 'instructions in do_mprotect_pkey per toggle'
	grep -q do_mprotect_pkey r/report.txt
	[ -z "$(values out/bad/evidence-* instructions)" ]
	faultline explain out --format json | jq -r '.rows[0] | "\(.name) \(.change)"' >first
	[ "$(cut -d' ' -f1 first)" = do_mprotect_pkey ]
	# Two calls, each with 30,000 turns of three instructions.
	cut -d' ' -f2 first | within 170000 190000
}

@test "--boots is still the number of boots, the last taking the evidence; a skip is said once" {
	exits 1 lab_ab large_mprotect mprotect --exact --pages base --size 4K,512K --tasks 1,2 --boots 2
	[ "$(grep -c 'skipped: needs more than one CPU' <<<"$output")" = 1 ]
	[ "$(cd out/bad && echo *)" = 'boot-1 boot-2' ]
	[ "$(point_values out/bad/boot-2 profile_samples | cut -d, -f5 | tail -1)" = 524288 ]
	says do_mprotect_pkey
	rm -r out
	exits 1 lab_ab large_mprotect mprotect --exact --pages base --size 512K --no-explain
	[ -z "$(values out profile_samples)" ]
}

@test "spread tasks take the nodes in turn" {
	for pin in cores spread; do
		faultline ab --kernel "k=$image" --nodes 2 --cpus 4 --out $pin --tasks 2 --pin $pin --time 0.01 \
			--exec "grep Cpus_allowed: /proc/self/status" --pick '[0-9]+$' --unit op/s
	done
	[ "$(values cores rate) $(values spread rate)" = '3 5' ]
}
