# SPDX-License-Identifier: GPL-2.0-only
# `ab` and `bisect` on recorded boots of the lab kernel, through testbed.c.
# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

FAULTLINE=${BUILD:-$top/build}/tests/replay/replay
recorded=$samples/recorded

# Usage: replay BASE OTHER OPTION...  Two recordings, as good and bad, into out/.
replay() {
	faultline ab --kernel "good=$1" --kernel "bad=$2" --out out "${@:3}"
}

# Usage: scaled FOLDER FACTOR [RECORDING]  The good kernel's counts, each times the factor, which is awk in kib and boot.
scaled() {
	local boot
	cp -r "$recorded/${3:-mprotect/good}" "$1"
	for boot in "$1"/boot-*; do
		awk -F, -v OFS=, -v CONVFMT=%.8g -v boot="${boot##*-}" \
			'$(NF - 3) == "instructions" { kib = $5 / 1024; $(NF - 2) *= '"$2"' } { print }' "$boot/samples.csv" >rows
		mv rows "$boot/samples.csv"
	done
}
