# SPDX-License-Identifier: GPL-2.0-only
# Shared by the bats files and the benchmarks.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export top samples=$top/tests/samples
FAULTLINE=${FAULTLINE:-$top/faultline}

# For guests that faultline does not start.  setup/testbed/qemu_faults.c says why cx16 is hidden.
# shellcheck disable=SC2034
emulator=(qemu-system-x86_64 -nodefaults -display none -accel tcg -cpu 'qemu64,-cx16')

faultline() {
	"$FAULTLINE" "$@"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

needs_root() {
	[ "$EUID" = 0 ] || skip 'needs root'
}

# Usage: exits STATUS COMMAND...  Leaves both its streams in $output.
exits() {
	local expected=$1 actual=0
	shift
	output=$("$@" 2>&1) || actual=$?
	[ "$actual" = "$expected" ] && return
	echo "exit status $actual, not $expected: $*"$'\n'"$output"
	return 1
}

# $output holds the text, however it was wrapped.  Only for tests of the wording itself.
says() {
	[[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] && return
	echo "no '$1' in:"$'\n'"$output"
	return 1
}

# Usage: names WORD...  $output has each as a whole word: a name, an option or a number that any wording needs.
names() {
	local word
	for word; do
		tr -s ' \n' ' ' <<<"$output" | grep -qFw -e "$word" && continue
		echo "no '$word' in:"$'\n'"$output"
		return 1
	done
}

# The command answers no.  An error, such as grep's of a missing file, is no answer.
fails() {
	local status=0
	"$@" || status=$?
	[ $status = 1 ]
}

# Usage: column_of NAME [PATTERN] <CSV  That column of the rows that match.  Each header starts a new table.
column_of() {
	awk -v name="$1" -v pattern="${2:-.}" '{
		for (count = 0; rest != "" || !count; rest = substr(rest, RLENGTH + 2)) {
			if (!count)
				rest = $0
			match(rest, /^("([^"]|"")*"|[^,]*)/)
			cell[++count] = substr(rest, 1, RLENGTH)
		}
		if (NR == 1 || $0 == header) {
			header = $0
			for (i = 1; i <= count; i++)
				if (cell[i] == name)
					wanted = i
		} else if (wanted && $0 ~ pattern) {
			print cell[wanted]
		}
	}'
}

# Usage: trials FOLDER COLUMN [PATTERN]  Of each trial below the folder.
trials() {
	find "$1" -name trials.csv -print0 | sort -zV | xargs -0r cat | column_of "${@:2}"
}

# Usage: fact FOLDER KEY  Its values in the boots below the folder, each once.
fact() {
	find "$1" -name boot.csv -exec cat {} + | column_of value "^$2," | sort -u
}

# Usage: boots_in FOLDER  Their names, on one line.
boots_in() {
	find "$1" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -V | xargs
}

# Usage: point_values FOLDER METRIC [PATTERN]  For each trial below the folder: its point, a tab and its value.
# The pattern sees only the point, so that a word of the metric's name or unit selects nothing.
point_values() {
	find "$1" -name samples.csv -exec cat {} + | awk -F, -v metric="$2" -v pattern="${3:-.}" '$(NF - 3) == metric {
		point = ""
		for (i = 2; i < NF - 4; i++)
			point = point "," $i
		if (point ~ pattern)
			print point "\t" $(NF - 2)
	}'
}

# Usage: values FOLDER METRIC [PATTERN]
values() {
	point_values "$@" | cut -f2
}

# Usage: within LOW HIGH  There is a number on standard input, and every one is in range.
within() {
	awk -v low="$1" -v high="$2" '
		$1 !~ /^[-+]?[0-9.]+(e[-+]?[0-9]+)?$/ || $1 < low + 0 || $1 > high + 0 { print $1 " is not within " low ".." high; bad = 1 }
		END { exit bad || !NR }'
}

# Usage: compared FILTER SIDE... [OPTION...]  What jq's filter takes from their comparison.
compared() {
	# A verdict's exit status must not end a benchmark.
	{ faultline compare "${@:2}" --format json 2>/dev/null || true; } | jq -r "$1"
}

# For jq: the cells, without the three counts that --exact makes beside instructions.
main_cells='.cells[] | select(.metric | IN("locked_ops", "tlb_flushes", "lines_touched") | not)'

# Usage: field NAME SIDE... [OPTION...]  One line for each of those.
field() {
	compared "$main_cells | .$1" "${@:2}"
}

# Usage: verdicts_on METRIC SIDE... [OPTION...]  On one line.
verdicts_on() {
	compared ".cells[] | select(.metric == \"$1\") | .verdict" "${@:2}" | xargs
}

# Usage: listed differences|incidents|caveats SIDE... [OPTION...]  Leaves them in $output, a line each.
listed() {
	output=$(compared ".$1[]" "${@:2}")
}

# Usage: causes SIDE... [OPTION...]  Leaves each cell's in $output.
causes() {
	output=$(field cause "$@")
}

# Usage: explained FILTER SIDE... [OPTION...]  What jq's filter takes from the rows of their evidence.
explained() {
	faultline explain "${@:2}" --format json 2>/dev/null | jq -r ".rows | $1"
}

# The other side's value less the base's, for each of those in out/.
difference() {
	compared "$main_cells | .other_value - .base_value" out
}

# Usage: all_drawn FOLDER  Each of a report's plots has its picture.
all_drawn() {
	local script
	for script in "$1"/*.gp; do
		[ -s "${script%.gp}.png" ] || { echo "$script is not drawn" && return 1; }
	done
}

# Usage: await COMMAND...  For up to a minute, or AWAIT_SECONDS.
await() {
	local deadline=$((SECONDS + ${AWAIT_SECONDS:-60}))
	while ((SECONDS < deadline)); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.02
	done
	echo "gave up waiting for: $*"
	return 1
}

machine_state() {
	cat /sys/kernel/mm/hugepages/*/nr_{,overcommit_}hugepages /proc/sys/vm/max_map_count
	find /sys/kernel/mm/transparent_hugepage -name '*enabled' -exec cat {} +
	find /sys/fs/cgroup -name faultline
	find /run -maxdepth 1 -name 'faultline*'
}

no_trial_left() {
	! pgrep -x -r D,R,S,T faultline-trial
}

# For a timed comparison whose verdict is not the point.  With so much noise assumed, none can be reached,
# so `ab` exits 0 unless a kernel misbehaves or a trial fails.
# shellcheck disable=SC2034
unjudged=(--boots 1 --repeat 1 --boot-noise 1000)

# Usage: change_between BASE OTHER  In percent, of the geometric means of their rates.
change_between() {
	paste <(values "$1" rate) <(values "$2" rate) | awk '{ sum += log($2 / $1) } END { printf "%.4f\n", 100 * (exp(sum / NR) - 1) }'
}

# Usage: equals NUMBER  As within, to a hundredth.
equals() {
	within "$(jq -n "$1 - 0.01")" "$(jq -n "$1 + 0.01")"
}

# Usage: before_qemu COMMAND  From now on, bash runs that with QEMU's arguments before each start of QEMU.
before_qemu() {
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/bash' "$1" 'exec qemu-system-x86_64 "$@"' >qemu
	chmod +x qemu
	export QEMU=$PWD/qemu
}

# From now on a guest's clock counts its instructions, and jumps ahead when it is idle.
# What it times is then the same on any host, under any load.  It needs --cpus 1 --accel tcg.
on_instruction_clock() {
	# shellcheck disable=SC2016
	before_qemu 'set -- "$@" -icount shift=0,sleep=off'
}

# Usage: only_in_first_boot WORD  The first kernel command line that has the word keeps it, and later ones lose it.
only_in_first_boot() {
	rm -rf booted
	before_qemu "[[ \$* != *$1* ]] || mkdir booted 2>/dev/null || set -- \"\${@//$1/none}\""
}

# From now on QEMU is as one built without plugins, such as Fedora's.
without_plugins() {
	before_qemu '[[ $* != *-plugin* ]] || { echo "qemu: -plugin: invalid option" >&2; exit 1; }'
}

# Usage: unpack_source FOLDER  As from the tarball.  It gets our objects too, so that make compiles only what changes.
unpack_source() {
	local build=${BUILD:-$top/build} name=faultline-$BASHPID
	make -s -C "$top" dist NAME=$name
	mkdir -p "$1/build"
	tar -xf "$top/$name.tar.gz" -C "$1" --strip-components=1
	rm "$top/$name.tar.gz"
	cp -a "$build"/{flags,libraries,plugin.so,preload.so,util,lib,setup,harness,bench,repro} "$1/build"
}

# Usage: in_small FOLDER SIZE COMMAND...  For that command alone, the folder is an empty filesystem of that size.
in_small() {
	# shellcheck disable=SC2016
	unshare -m sh -c 'mount -t tmpfs -o "size=$2" tmpfs "$1" && shift 2 && exec "$@"' - "$@"
}

# Usage: make_deb FOLDER NAME [DEPENDS]  Of the folder's files, as NAME_1_all.deb.
make_deb() {
	mkdir -p "$1/DEBIAN"
	printf '%s\n' "Package: $2" 'Version: 1' 'Architecture: all' 'Maintainer: test' 'Description: test' ${3:+"Depends: $3"} >"$1/DEBIAN/control"
	dpkg-deb -Zgzip -z1 --build "$1" "${2}_1_all.deb" >/dev/null
}

# Usage: make_rpm FOLDER NAME [REQUIRES]  Of the folder's files, as NAME-1-1.noarch.rpm.
make_rpm() {
	printf '%s\n' "Name: $2" 'Version: 1' 'Release: 1' 'Summary: test' 'License: GPL' 'BuildArch: noarch' 'AutoReqProv: no' \
		${3:+"Requires: $3"} %description test %install "cp -a '$PWD/$1/.' %{buildroot}" %files '/*' >"$2.spec"
	rpmbuild --quiet -bb --define "_topdir $PWD/rpmbuild" --define '__os_install_post %{nil}' --define '_binary_payload w1.gzdio' "$2.spec"
	mv "rpmbuild/RPMS/noarch/$2-1-1.noarch.rpm" .
}

# Usage: commit SUBJECT FILE...
commit() {
	git add -f "${@:2}"
	git -c user.name=test -c user.email=test@example.invalid commit -qm "$1"
}

# Usage: checks FILTER  What jq's filter takes from each check of the gate in out/, on one line.
checks() {
	jq -r ".checks[] | $1" out/gate.json | paste -sd' '
}

# The gate's files in out/ go through their consumers' parsers, which must find its failures.
all_formats_agree() {
	local failures
	failures=$(checks 'select(.state == "fail") | 1' | wc -w)
	/usr/bin/python3 -m jsonschema -i out/gate.json "$top/docs/gate.schema.json"
	/usr/bin/python3 - "$failures" "$(checks 1 | wc -w)" <<-'END'
		import sys, junitparser
		cases = [case for suite in junitparser.JUnitXml.fromfile("out/gate.xml") for case in suite]
		failed = [case for case in cases if any(isinstance(r, junitparser.Failure) for r in case.result)]
		sys.exit([len(failed), len(cases)] != [int(n) for n in sys.argv[1:]])
	END
	cmark-gfm -e table -e strikethrough -t plaintext --width 0 out/gate.md | grep -qxF "$(jq -r .summary out/gate.json)"
}
