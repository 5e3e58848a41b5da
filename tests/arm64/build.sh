#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Prints the path of an arm64 kernel with 64K pages.  Debian has none, so it is built once from Debian's source.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/mirror.bash
source "$here/../mirror.bash"

source=linux-source-6.12
image=$cache/stock/Image-64k-$(cksum <"$here/64k.config" | cut -d' ' -f1)

if [ ! -s "$image" ]; then
	echo "Building a kernel with 64K pages (minutes, the first time)"
	use_mirror deb arm64 trixie
	apt-get download -qq $source
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$source.tar.xz" | tar -xJ
	cd $source
	unset MAKEFLAGS MFLAGS MAKELEVEL
	export ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- KBUILD_BUILD_USER=lab KBUILD_BUILD_HOST=lab
	make -s tinyconfig
	cat "$here/64k.config" >>.config
	make -s olddefconfig 2>/dev/null
	make -s -j"$(nproc)" Image
	mkdir -p "${image%/*}"
	cp arch/arm64/boot/Image "$image.part"
	mv "$image.part" "$image"
fi >&2
echo "$image"
