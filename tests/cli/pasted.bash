# SPDX-License-Identifier: GPL-2.0-only
# For the tests of pasted results.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# shellcheck disable=SC2034
pasted=$samples/pasted

# Usage: changes SIDE...  Each speed's change in whole percent, and whether it is slower.
changes() {
	compared '[.cells[] | select(.unit != "bytes") | if .change_pct == null then "none" else "\(.change_pct | round + 0)\(if .verdict == "slower" then "!" else "" end)" end] | join(" ")' "$@" | sed 's/-0\b/0/g'
}

# Usage: reads EXPECTED SIDE...
reads() {
	[ "$(changes "${@:2}")" = "$1" ] && return
	echo "${*:2}: not $1"
	faultline compare "${@:2}"
	return 1
}

# Usage: pair LINE...  Writes the files a and b, with the first and the second of each {A|B}.
pair() {
	printf '%b\n' "$@" | sed -E 's/\{([^|{}]*)\|([^|{}]*)\}/\1/g' >a
	printf '%b\n' "$@" | sed -E 's/\{([^|{}]*)\|([^|{}]*)\}/\2/g' >b
}
