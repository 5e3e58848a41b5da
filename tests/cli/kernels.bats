#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What --kernel and --git refuse before anything boots, and how configs are told apart.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: refused WORDS OPTION...  The words name the cause or the remedy.
refused() {
	mkdir -p tmp
	exits 2 env TMPDIR="$PWD/tmp" "$FAULTLINE" "${@:2}" --out out
	names "$1"
	[[ ! -e out && -z $(ls tmp) ]]
}

@test "a .deb without an image names the one to use" {
	command -v dpkg-deb || skip 'needs dpkg-deb'
	while read -r name depends use; do
		make_deb "$name" "$name" "$depends"
		refused "$use" ab --kernel "k=${name}_1_all.deb" brk
	done <<-END
		linux-image-amd64 linux-image-6.12.74+deb13-amd64 linux-image-6.12.74+deb13-amd64
		linux-image-cloud-amd64 linux-image-7.3.4+deb13-cloud-amd64 linux-binary-7.3.4+deb13-cloud-amd64
		linux-image-6.19.14+deb13-amd64 kmod,linux-base-6.19.14+deb13-amd64,linux-binary-6.19.14+deb13-amd64 linux-binary-6.19.14+deb13-amd64
		linux-image-6.1.0-59-amd64-dbg kmod linux-image-6.1.0-59-amd64
		linux-modules-6.8.0-45-generic kmod linux-image-6.8.0-45-generic
		linux-generic linux-image-generic linux-image-generic
		hello libc6 vmlinuz
	END
}

@test "an .rpm without an image names the one to use" {
	mkdir -p files/usr
	touch files/usr/readme
	make_rpm files kernel 'kernel-modules-core-uname-r = 6.8.5-301.fc40.x86_64, kernel-core-uname-r = 6.8.5-301.fc40.x86_64'
	refused kernel-core-6.8.5-301.fc40.x86_64 ab --kernel k=kernel-1-1.noarch.rpm brk
}

@test "a package that is cut short, or holds another architecture's kernel, is refused" {
	mkdir -p files/boot
	head -c 200000 /dev/urandom | base64 >files/boot/vmlinuz-1
	make_rpm files kernel
	refused "$(uname -m)" ab --kernel k=kernel-1-1.noarch.rpm brk
	head -c 100000 kernel-1-1.noarch.rpm >'-half a.rpm'
	refused unpack ab --kernel 'k=-half a.rpm' brk
}

@test "a package that does not fit in TMPDIR is not called damaged" {
	command -v dpkg-deb || skip 'needs dpkg-deb'
	mkdir -p files/boot tmp
	truncate -s 3M files/boot/vmlinuz-1
	make_rpm files kernel
	make_deb files kernel
	export TMPDIR=$PWD/tmp
	for package in kernel_1_all.deb kernel-1-1.noarch.rpm; do
		exits 3 prlimit --fsize=2000000 "$FAULTLINE" ab --kernel "k=$package" brk --out out
		names TMPDIR
		[ -z "$(ls -A tmp)" ]
		unshare -m true || continue
		exits 3 in_small tmp 2m "$FAULTLINE" ab --kernel "k=$package" brk --out out
		names space "$TMPDIR"
		exits 128 in_small tmp 2m "$FAULTLINE" bisect --kernel "good=$package" --kernel "bad=$package" --kernel "new=$package" brk --out out
		names space
	done
}

@test "a program that is killed while it unpacks an image is named" {
	[ "$(uname -m)" = x86_64 ] || skip 'makes a bzImage'
	mkdir bin
	printf '%s\n' '#!/bin/sh' 'kill -9 $$' >bin/gzip
	chmod +x bin/gzip
	# A header whose payload starts at the second sector, with gzip's magic.
	truncate -s 1K bzImage
	poke() { printf '%b' "$2" | dd of=bzImage bs=1 seek=$(($1)) conv=notrunc status=none; }
	poke 0x200 '\x1f\x8bHdrS'
	poke 0x24c '\x10'
	exits 3 env PATH="$PWD/bin:$PATH" "$FAULTLINE" ab --kernel k=bzImage brk --out out
	names gzip Killed
}

@test "a folder must hold one kernel" {
	mkdir 'a [folder]'
	refused --git ab --kernel 'k=a [folder]' brk
	touch 'a [folder]'/vmlinuz-{1,2}
	refused vmlinuz-2 ab --kernel 'k=a [folder]' brk
}

@test "mistakes with --git are named before anything is built" {
	export FAULTLINE_CACHE=$PWD/cache
	refused --git ab --series a..b brk
	refused --git ab --kernel k=x --config y brk
	refused 'not a git repository' ab --git / --kernel k=HEAD brk
	refused --config ab --git . --host nowhere.invalid --kernel k=HEAD brk
	git init -q linux
	cd linux
	mkdir mm
	touch README mm/Kconfig
	commit 'before Linux' README
	commit 'with Linux' mm
	echo 1 >README
	commit 'a patch' README
	refused "commit 'v9.9'" ab --git . --kernel k=v9.9 brk
	refused "commit '--all'" ab --git . --kernel k=--all brk
	refused sources ab --git . --kernel k=HEAD~2 brk
	refused FROM..TO ab --git . --series HEAD~1 brk
	refused FROM..TO ab --git . --series HEAD~1...HEAD brk
	refused FROM ab --git . --series HEAD..HEAD~1 brk
	refused --kernel ab --git . --series HEAD~1.. --kernel k=HEAD brk
	refused "workload 'brick'" ab --git . --series HEAD~1.. brick
	refused CONFIG_SMP=y ab --git . --config README --kernel k=HEAD brk
	refused NUL ab --git . --config /bin/sh --kernel k=HEAD brk
	refused 'File too large' ab --git . --config /dev/zero --kernel k=HEAD brk
	exits 128 faultline bisect --git . --kernel good=HEAD --kernel bad=HEAD~1 brk --out out
	names good first
	[ ! -e "$FAULTLINE_CACHE" ]
}

# Usage: with_config SIDE LINE...
with_config() {
	[ -d "$1" ] || cp -r "$samples/format-1/$1" .
	printf '%s\n' "${@:2}" >"$1/boot-1/config.txt"
}

@test "config differences that bear on the result are named, and the rest counted" {
	with_config good 'CONFIG_CC_VERSION_TEXT="gcc-12 (Debian 12.2.0-14) 12.2.0"' CONFIG_HZ=250 CONFIG_RETPOLINE=y \
		CONFIG_PAGE_TABLE_ISOLATION=y '# CONFIG_KASAN is not set' CONFIG_SND=y CONFIG_DEBUG_INFO=y
	with_config bad 'CONFIG_CC_VERSION_TEXT="Debian clang version 14.0.6"' CONFIG_HZ=1000 CONFIG_MITIGATION_RETPOLINE=y \
		CONFIG_KASAN=y CONFIG_KASAN_INLINE=y '# Memory Management options' CONFIG_YET_TO_COME=y CONFIG_PER_VMA_LOCK=y CONFIG_ARCH_HAS_IT=y \
		'# end of Memory Management options' CONFIG_DRM=m
	exits 1 faultline compare good bad
	names WARNING
	listed differences good bad
	[ "$(grep WARNING <<<"$output" | grep -o 'CONFIG_.*')" = CONFIG_KASAN ]
	grep -q ': +CONFIG_PER_VMA_LOCK=y CONFIG_HZ=250->1000 +CONFIG_YET_TO_COME=y$' <<<"$output"
	grep -q ': -CONFIG_PAGE_TABLE_ISOLATION=y$' <<<"$output"
	names 5 'gcc 12.2.0 -> clang 14.0.6'
	faultline report good bad --out report
	grep -qw CONFIG_KASAN report/report.txt
}

@test "a debug option on both sides is no warning, and a missing config is said" {
	with_config good CONFIG_DEBUG_VM=y CONFIG_SND=y
	with_config bad CONFIG_DEBUG_VM=y
	exits 1 faultline compare good bad
	fails names WARNING
	names -CONFIG_SND=y
	rm bad/*/config.txt
	exits 1 faultline compare good bad
	names config unknown
}
