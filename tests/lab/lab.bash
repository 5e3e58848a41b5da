# SPDX-License-Identifier: GPL-2.0-only
# The lab kernel, for the tests and the benchmarks.
# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

# bats reads a file again for each test.
image=${image:-$("$top/tests/lab/build.sh")}
export image

# They serve mincore(), a query of move_pages(), and reads in /proc and /sys.
export checking_functions='mincore|do_pages_stat|pagemap_read|seq_read'

# Usage: lab_ab PLANTS OPTION...  The good kernel against one with those plants, into out/.
lab_ab() {
	faultline ab --kernel "good=$image" --kernel "bad=$image" --append "bad=lab=$1" --out out "${@:2}"
}

# Usage: alone PLANTS OPTION...  One kernel, into a new out/.
alone() {
	rm -rf out
	faultline ab --kernel "k=$image" --append "k=lab=$1" --out out "${@:2}"
}

# Usage: check_lab PLANTS ARGUMENT...
check_lab() {
	faultline check --kernel "k=$image" --append "k=lab=$1" "${@:2}"
}

# Prints the ids of this test's QEMUs, and fails if there is none.  Other tests' run in other folders.
own_qemus() {
	local pid
	for pid in $(pgrep -r D,R,S,T '^qemu-system'); do
		[ ! "/proc/$pid/cwd" -ef "$BATS_TEST_TMPDIR" ] || echo "$pid"
	done | grep .
}

teardown() {
	await fails own_qemus
}
