#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks the direction of includes, in the tree at $1 or in this one.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# Each folder, and the folders or headers that it may include besides its own.
declare -A allowed=(
	[util]=''
	[plugin]='util/compiler.h util/histogram.h util/marks.h'
	[preload]='lib/layout.h'
	[lib]='util/'
	[measure]='lib/lib.h plugin/mode.h'
	[bench]='lib/workload.h'
	[repro]='lib/workload.h'
	[setup/kernel]='util/'
	[setup/machine]='util/ lib/lib.h'
	[setup/plugin]='util/ plugin/watch.h'
	[setup/testbed]='lib/layout.h measure/ setup/kernel/ setup/machine/ setup/plugin/'
	[harness/model]='measure/'
	[harness/probe]='harness/model/'
	[harness/store]='harness/model/'
	[harness/import]='harness/model/'
	[harness/stats]='harness/model/'
	[harness/export]='harness/model/'
	[harness/words]='harness/model/ harness/stats/'
	[harness/privacy]='harness/store/ harness/words/'
	[harness/result]='harness/stats/ harness/store/ harness/words/'
	[harness/print]='harness/result/ harness/words/'
	[harness/folder]='harness/model/'
	[harness/plot]='harness/folder/ harness/result/'
	[harness/report]='harness/plot/ harness/print/ harness/privacy/'
	[harness/run]='lib/layout.h lib/shm.h setup/ harness/model/ harness/probe/ harness/stats/ harness/store/'
	[harness/gate]='setup/kernel/ harness/export/ harness/print/ harness/store/'
	[harness/cli]='setup/ harness/'
)

# Prints "FILE HEADER" for each include of one of our headers, in quotes or in <>.
includes() {
	find util plugin preload lib measure bench repro setup harness -name '*.[ch]' -exec awk -F '["<>]' '
		/^[ \t]*#[ \t]*include[ \t]*("|<(util|plugin|lib|measure|bench|repro|setup|harness)\/)/ { print FILENAME, $2 }' {} +
}

may_include() {
	local folder=$1 header=$2 prefix
	[[ -v allowed[$folder] && -f $header && $header != *..* ]] || return 1
	for prefix in "$folder/" ${allowed[$folder]}; do
		[[ $header != "$prefix"* ]] || return 0
	done
	return 1
}

status=0
while read -r file header; do
	may_include "${file%/*}" "$header" && continue
	echo "$file may not include $header; see the table in tests/includes.sh" >&2
	status=1
done < <(includes)

# tsort fails on a loop, and names its members: first of files, then of folders.
includes | tsort >/dev/null || status=1
includes | sed -E 's,/[^/ ]*( |$),\1,g' | tsort >/dev/null || status=1
exit $status
