#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Prints a folder with Debian's arm64 libraries, a kernel as Image and kernel.deb, and UEFI firmware that keeps NUMA.
set -euo pipefail
# shellcheck source=tests/mirror.bash
source "$(dirname "$0")/../mirror.bash"

folder=$cache/stock/arm64-$(cksum <"$0" | cut -d' ' -f1)

# Test files run side by side.
mkdir -p "$folder"
exec {lock}<"$folder"
flock "$lock"
if [ ! -s "$folder/Image" ]; then
	use_mirror deb arm64 bookworm trixie
	kernel=$(apt-cache depends linux-image-cloud-arm64/trixie | awk '$1 == "Depends:" { print $2; exit }')
	apt-get download -qq {libc6,libudev1,libhwloc15,libhwloc-dev,libnuma1,libnuma-dev,zlib1g-dev}/bookworm qemu-efi-aarch64/trixie "$kernel"
	for package in lib*.deb zlib*.deb qemu*.deb; do dpkg -x "$package" "$folder"; done
	dpkg-deb --fsys-tarfile linux*.deb | tar -xO --wildcards './boot/vmlinuz*' >"$folder/Image.part"
	cp linux*.deb "$folder/kernel.deb"
	mv "$folder/Image.part" "$folder/Image"
fi >&2
echo "$folder"
