#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Prints a folder with the machines that hwloc's own tests describe, from Debian's source package.
# Each folder in linux/ is a snapshot of a machine's /sys and /proc, and xml/ has exported topologies.
set -euo pipefail
# shellcheck source=tests/mirror.bash
source "$(dirname "$0")/../mirror.bash"

folder=$cache/stock/hwloc

if [ ! -d "$folder" ]; then
	use_mirror deb-src amd64 trixie
	apt-get source -qq --download-only hwloc
	tar -xf hwloc_*.orig.tar.* --strip-components=3 --wildcards '*/tests/hwloc/linux/*.tar.bz2' '*/tests/hwloc/xml/*.xml'
	rm -rf "$folder.part"
	mkdir -p "$folder.part/linux"
	mv xml "$folder.part"
	for snapshot in linux/*.tar.bz2; do
		mkdir "$folder.part/${snapshot%.tar.bz2}"
		tar -xf "$snapshot" -C "$folder.part/${snapshot%.tar.bz2}" --strip-components=1 --no-same-owner
	done
	mv "$folder.part" "$folder"
fi >&2
echo "$folder"
