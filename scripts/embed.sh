#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: embed.sh VERSION FILE...  Prints C that holds the files' text.
set -eu

printf '#include "util/util.h"\nconst char faultline_version[] = "%s";\n' "$1"
shift
echo 'const struct embedded_file embedded_files[] = {'
for file; do
	printf '{ "%s", ""\n' "$file"
	sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
	echo '},'
done
echo '{ 0 } };'
