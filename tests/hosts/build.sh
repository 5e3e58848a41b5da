#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Makes a stand-in for a server, from two of Debian's kernels, and prints its folder.
# Each kernel has its own initrd with its own modules; boot.tar is the machine's /boot.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}
folder=$cache/host-$(cat "$here"/{build.sh,init.sh} | cksum | cut -d' ' -f1)
PATH=$PATH:/usr/sbin:/sbin

# Usage: newest SERIES
newest() {
	apt-cache pkgnames "linux-image-$1." | grep -E '[0-9]-cloud-amd64$' | sort -V | tail -1
}

# Usage: add_kernel SERIES
add_kernel() {
	local package release module
	package=$(newest "$1") || { apt-get update -qq && package=$(newest "$1"); }
	release=${package#linux-image-}
	apt-get download -qq "$package" 2>/dev/null || { apt-get update -qq && apt-get download -qq "$(newest "$1")"; }
	dpkg -x linux-image-*.deb package
	release=$(basename package/boot/vmlinuz-* | cut -d- -f2-)
	cp "package/boot/vmlinuz-$release" boot/
	rm -f root/modules/*
	while read -r module; do
		xz -dcf "$module" >"root/modules/$(basename "${module%.xz}")"
	done < <(find package -regex '.*/\(virtio\(_ring\|_pci.*\|_net\|_blk\)?\|.*failover\|dimlib\)\.ko.*')
	(cd root && find . | cpio -o -H newc -R 0:0 --quiet) >"boot/initrd.img-$release"
	mkdir -p "kvm/$release"
	find package -regex '.*/\(irqbypass\|kvm\|kvm-amd\)\.ko.*' -exec cp -t "kvm/$release" {} +
	echo "$release" >>releases
	rm -r package linux-image-*.deb
}

if [ ! -e "$folder/boot.tar" ]; then
	rm -rf "$folder"
	mkdir -p "$folder"/{boot,root/{bin,modules,etc/dropbear,root/.ssh}}
	cd "$folder"
	{
		ssh-keygen -q -t ed25519 -N '' -C test -f key
		cp key.pub root/root/.ssh/authorized_keys
		dropbearkey -t ed25519 -f root/etc/dropbear/dropbear_ed25519_host_key >/dev/null 2>&1
		echo 'root:x:0:0::/root:/bin/sh' >root/etc/passwd
		cp "$here/init.sh" root/init
		for program in busybox dropbear kexec; do
			cp "$(command -v $program)" root/bin/
			{ ldd "root/bin/$program" 2>/dev/null || true; } | grep -o '/[^ ]*' | xargs -r cp -L --parents -t root || true
		done
		add_kernel 6.1
		add_kernel 6.12
		tar -cf boot.tar.part -C boot .
		mv boot.tar.part boot.tar
	} >&2
fi
echo "$folder"
