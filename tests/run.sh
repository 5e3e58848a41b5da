#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: run.sh TEST...  Runs cmocka programs and bats files, and counts their results.
set -uo pipefail

unset MAKEFLAGS MFLAGS MAKELEVEL TASKS SIZE NUMA BUDGET LABEL SUITE ALLOW RESULTS REPORT
passed=0 failed=0 skipped=0
for test; do
	echo "# $test"
	failed_before=$failed
	while IFS= read -r line; do
		echo "$line"
		case $line in
		'not ok '*) failed=$((failed + 1)) ;;
		'ok '*'# '[Ss][Kk][Ii][Pp]*) skipped=$((skipped + 1)) ;;
		'ok '*) passed=$((passed + 1)) ;;
		'# exited'*) [ "$failed" != "$failed_before" ] || failed=$((failed + 1)) ;;
		esac
	done < <(
		case $test in
		*.bats) bats --tap --timing "$test" ;;
		*) CMOCKA_MESSAGE_OUTPUT=TAP "$test" ;;
		esac </dev/null 2>&1 || echo "# exited with status $?"
	)
done
[ "$skipped" = 0 ] || echo "$skipped skipped"
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" != 0 ]
