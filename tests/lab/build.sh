#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the lab kernel from Debian's source package and prints its image's path.
# The tree is cached, so a changed plant recompiles only the file it is in.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}
tarball=/usr/src/linux-source-6.1.tar.xz

# Leaves an unchanged file's timestamp alone, for make.
update() {
	cat >"$1.new"
	if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi
}

switches() {
	local name
	echo '#include <linux/init.h>'
	echo '#include <linux/kernel.h>'
	grep -v '^#' "$here/plants" | grep -Eo 'LAB(_BURN)?\([a-z0-9_]+' | cut -d'(' -f2 | sort -u >lab.names
	while read -r name; do echo "volatile int lab_$name;"; done <lab.names
	echo 'static int __init lab_setup(char *list) {'
	while read -r name; do echo "lab_$name = parse_option_str(list, \"$name\");"; done <lab.names
	echo 'return 1; }'
	echo '__setup("lab=", lab_setup);'
}

plant() {
	local file
	update include/linux/lab.h <"$here/lab.h"
	switches | update mm/lab.c
	grep -qw lab.o mm/Makefile || echo 'obj-y += lab.o' >>mm/Makefile
	touch lab.files
	awk '$1 == "@" { print $2 }' "$here/plants" | sort -u - lab.files -o lab.files
	while read -r file; do
		[ -e "$file.pristine" ] || cp "$file" "$file.pristine"
		awk -v file="$file" -f "$here/plant.awk" "$here/plants" "$file.pristine" >lab.planted
		update "$file" <lab.planted
	done <lab.files
}

configure() {
	cmp -s "$here/kernel.config" lab.config && return
	make tinyconfig
	cat "$here/kernel.config" >>.config
	make olddefconfig
	cp "$here/kernel.config" lab.config
}

if [ ! -r "$tarball" ]; then
	echo "$tarball is missing: install linux-source-6.1" >&2
	exit 1
fi
tree=$cache/linux-$(cksum <"$tarball" | cut -d' ' -f1)
inputs=$(cat "$here"/{build.sh,kernel.config,lab.h,plant.awk,plants} | cksum)

if [ "$(cat "$tree/lab.built" 2>/dev/null)" != "$inputs" ]; then
	echo "Building the lab kernel in $tree (minutes, the first time)" >&2
	if [ ! -d "$tree" ]; then
		mkdir -p "$tree.part"
		tar -xf "$tarball" -C "$tree.part" --strip-components=1
		mv "$tree.part" "$tree"
	fi
	cd "$tree"
	unset MAKEFLAGS MFLAGS MAKELEVEL
	export KBUILD_BUILD_USER=lab KBUILD_BUILD_HOST=lab
	{
		plant
		configure
		make -s -j"$(nproc)" bzImage
	} >&2
	echo "$inputs" >lab.built
fi
echo "$tree/arch/x86/boot/bzImage"
