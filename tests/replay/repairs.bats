#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A kernel is repaired, and `ab` is run again into the same folder.
# shellcheck source=tests/replay/replay.bash
source "$BATS_TEST_DIRNAME/replay.bash"

point=(--exact mprotect --pages base --size 512K --no-explain --boots 2)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	scaled plain 1
	scaled slower 1.2
	mkdir dead
}

@test "a base that did not boot is measured once it is repaired, and is still the base" {
	exits 3 replay dead slower "${point[@]}"
	cp out/bad/boot-1/samples.csv measured
	exits 1 replay plain slower "${point[@]}"
	cmp measured out/bad/boot-1/samples.csv
	[ "$(field base out) $(field verdict out) $(field base_boots out)" = 'good slower 2' ]
}

@test "the boot that never started is no boot of the repaired kernel" {
	exits 3 replay plain plain --kernel third=dead "${point[@]}"
	exits 1 replay plain plain --kernel third=slower "${point[@]}"
	[ "$(fact out/third setup_id | wc -l) $(boots_in out/third)" = '1 boot-3 boot-4' ]
	listed caveats out
	fails names boot-1
}

@test "a kernel that skipped every point may be replaced" {
	exits 3 replay plain "$recorded/crashes/none" "${point[@]}"
	[ "$(trials out/bad status | sort -u)" = skipped ]
	exits 1 replay plain slower "${point[@]}"
	[ "$(trials out/bad status | sort -u)" = ok ]
}

@test "a value or a crash of another image is kept, and that folder is refused" {
	exits 1 replay plain slower "${point[@]}"
	exits 2 replay plain plain "${point[@]}"
	names out/bad
	rm -r out
	crash=(hugetlb_fork --tasks 1 --set touches=4 --no-explain --boots 1)
	exits 1 replay "$recorded"/crashes/{none,panic} "${crash[@]}"
	[ -z "$(values out/bad rate)" ]
	exits 2 replay "$recorded"/crashes/{none,none} "${crash[@]}"
	[ "$(trials out/bad status)" = failed ]
}
