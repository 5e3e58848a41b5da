#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: run.sh TEST...  Runs cmocka programs and bats files, and counts their results.
set -uo pipefail

unset MAKEFLAGS MFLAGS MAKELEVEL TASKS SIZE NUMA LABEL SUITE RESULTS REPORT
for test; do
	echo "# running $test"
	case $test in
	*.bats) bats --tap "$test" ;;
	*) CMOCKA_MESSAGE_OUTPUT=TAP "$test" ;;
	esac </dev/null 2>&1 || echo "exited: $test"
done | awk '
	{ print; fflush() }
	/^# running / { failed_here = 0 }
	/^not ok / { failed++; failed_here = 1 }
	/^ok .* # (skip|SKIP)/ { skipped++; next }
	/^ok / { passed++ }
	/^exited: / && !failed_here { failed++ }
	END {
		printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
		exit failed || !passed
	}'
