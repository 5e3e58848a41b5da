#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Debian's kernels as they are packaged, with their configs and modules.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"

@test "packages boot with their configs and modules, however they are split" {
	needs_kernels one_package split_packages
	exits 0 faultline ab --kernel "old=$(package_of one_package)" --kernel "new=$(package_of split_packages --with modules)" \
		--append 'old=modules_load=xfs,zram zram.num_devices=2' --append 'new=modules_load=xfs,zram,ext4 zram.num_devices=2' \
		--exec 'grep -q ^xfs /proc/modules && [ -e /dev/zram1 ]' "${unjudged[@]}" --out out
	listed differences out
	names +CONFIG_PER_VMA_LOCK=y 'gcc 12.2.0'
	grep -q '^# Linux/x86 7\.3' out/new/boot-1/config.txt
	exits 2 faultline ab --kernel "k=$(package_of one_package)" --append k=modules_load=no_such brk --out out
	names no_such
}

@test "the oldest kernel and the newest each refuse a misspelt parameter, and a module a bad value" {
	needs_kernels 5.10 split_packages
	exits 2 stock_check 5.10 zero_private --append 'k=transparent_hugpage=never nopti'
	names transparent_hugpage=never
	fails names nopti
	exits 2 faultline check --kernel "k=$(package_of split_packages --with modules)" zero_private \
		--append 'k=preempt=ful nokaslr modules_load=zram zram.num_devices=two'
	names preempt=ful 'unsupported mode' zram.num_devices=two invalid
	fails names nokaslr
}

@test "Debian's empty linux-image names linux-binary" {
	needs_kernels split_packages
	binary=$(package_of split_packages --with image)
	name=$(dpkg-deb --field "$binary" Package)
	exits 2 faultline ab --kernel "k=$(echo "${binary%/*}/${name/binary/image}"_*)" brk --out out
	names "$name"
}
