#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: embed.sh VERSION PLUGIN FILE...  Prints C that holds the plugin, and the files' text.
set -eu

printf '#include "util/util.h"\nconst char faultline_version[] = "%s";\n' "$1"
printf '__asm__(".pushsection .rodata; .globl embedded_plugin, embedded_plugin_end\\n"\n'
printf '"embedded_plugin: .incbin \\"%s\\"\\nembedded_plugin_end: .popsection");\n' "$2"
shift 2
echo 'const struct embedded_file embedded_files[] = {'
for file; do
	printf '{ "%s", ""\n' "$file"
	sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
	echo '},'
done
echo '{ 0 } };'
