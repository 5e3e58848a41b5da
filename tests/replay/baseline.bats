#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `ab` with one kernel, into a folder that holds others.
# shellcheck source=tests/replay/replay.bash
source "$BATS_TEST_DIRNAME/replay.bash"

# Usage: alone LABEL good|bad OPTION...
alone() {
	faultline ab --kernel "$1=$recorded/mprotect/$2" mprotect --exact --pages base --size 1M --out out "${@:3}"
}

@test "a lone kernel is compared with the folder's first, and an earlier one's loss is not its own" {
	exits 0 alone base good
	exits 1 alone first bad --report r
	names base first
	grep -q REGRESSION r/report.txt
	exits 0 alone second good
	names base second
	fails names first
}

@test "a lone kernel that has no point in common with the first does not pass" {
	exits 0 alone base good --size 64K
	exits 3 alone new good
}
