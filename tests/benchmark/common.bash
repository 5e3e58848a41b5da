# SPDX-License-Identifier: GPL-2.0-only
# What the benchmarks share.  They work in a folder that is removed afterwards.
# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

export LC_ALL=C
[ -z "${WILL_IT_SCALE:-}" ] || WILL_IT_SCALE=$(realpath "$WILL_IT_SCALE")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Usage: figure NAME VALUE TARGET
figure() {
	printf '%-50s %-28s %s\n' "$1" "$2" "${3:+target: $3}"
}

calc() {
	awk "BEGIN { printf \"%.3g\", $1 }"
}

# Prints a command's wall time.  Its output goes to `log`; only a verdict may make it fail.
seconds() {
	local start=$EPOCHREALTIME
	"$@" >log 2>&1 || [ $? = 1 ] || { cat log >&2 && return 1; }
	calc "$EPOCHREALTIME - $start"
}

median_and_longest() {
	printf '%s\n' "$@" | sort -g | awk '{ t[NR] = $1 } END { print t[int((NR + 1) / 2)] " s, at most " t[NR] }'
}

# Usage: repeat NAME TARGET COUNT WANTED COMMAND...  Of an `ab` into out/.
# WANTED is its findings, such as "slower" or "".  A kernel that misbehaves is never wanted.
repeat() {
	local run right=0 again=0 times=()
	for ((run = 0; run < $3; run++)); do
		rm -rf out
		times+=("$(seconds "${@:5}")")
		if [ "$(field verdict out | grep -E 'slower|faster' | sort -u)$(grep -o misbehaved log)" = "$4" ]; then
			right=$((right + 1))
		else
			tail -n 12 log >&2
		fi
		again=$((again + $(find out -name 'emulator-crash-*' | wc -l)))
	done
	figure "$1" "$(median_and_longest "${times[@]}"); right $right/$3" "$2"
	[ $again = 0 ] || figure '  boots that the emulator crashed' $again ''
}

# Of pairs "ours theirs": the geometric mean of their ratios, with a 95% interval.
ratio() {
	awk '{ x = log($1 / $2); sum += x; squares += x * x }
	END {
		df = NR - 1; mean = sum / NR
		t = 1.96 + 2.37 / df + 2.82 / df^2 + 2.56 / df^3 # Cornish and Fisher
		margin = t * sqrt((squares - NR * mean^2) / df / NR)
		printf "%.3f (%.3f to %.3f)", exp(mean), exp(mean - margin), exp(mean + margin)
	}'
}

# Usage: spread COLUMN  Its standard deviation, in percent.
spread() {
	awk -v column="$1" '{ x = log($column); sum += x; squares += x * x } END { printf "%.1f%%", 100 * sqrt((squares - sum^2 / NR) / (NR - 1)) }'
}
