#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `ab` makes of the results that are in its folder already.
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

@test "an interrupted run does not pass, until it is resumed" {
	same=("$recorded/mprotect/good" "$recorded/mprotect/good" mprotect --exact --pages base --size '64K,256K' --boots 3 --smallest 5)
	REPLAY_INTERRUPT='good/boot-3 15' exits 3 replay "${same[@]}"
	[ "$(field verdict out --smallest 5 | xargs)" = 'same same' ]
	exits 3 faultline compare out --smallest 5
	exits 0 replay "${same[@]}"
	exits 0 faultline compare out --smallest 5
}
