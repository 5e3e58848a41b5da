#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# An arm64 host: faultline is cross-compiled and runs under qemu-user, and its guests are emulated.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"
# shellcheck source=tests/stock/large_host.bash
source "$BATS_TEST_DIRNAME/../stock/large_host.bash"

setup_file() {
	arm64=$("$top/tests/arm64/fetch.sh")
	export arm64
	local libraries=$arm64/usr/lib/aarch64-linux-gnu
	make -s -C "$top" -j"$(nproc)" BUILD="$BATS_FILE_TMPDIR" CC=aarch64-linux-gnu-gcc PLUGIN_CC=cc CFLAGS=-O1 WERROR=1 SANITIZE= PERF_LIBS= \
		CPPFLAGS="-I$arm64/usr/include -I$arm64/usr/include/aarch64-linux-gnu" \
		LDFLAGS="-L$libraries -Wl,--disable-new-dtags,-rpath,$libraries:$arm64/lib/aarch64-linux-gnu,--dynamic-linker=$arm64/lib/ld-linux-aarch64.so.1"
}

# Usage: with_firmware FOLDER OPTION...  Runs `ab` where Debian's firmware is that folder's.
with_firmware() {
	# shellcheck disable=SC2016
	unshare -m sh -ec 'mount --bind "$0" /usr/share/qemu-efi-aarch64 && exec "$@"' "$1" \
		qemu-aarch64 "$BATS_FILE_TMPDIR/faultline" ab --time 0.05 --repeat 1 --boots 1 --boot-timeout 300 --out out "${@:2}"
}

little_endian() {
	printf '%b' "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"
}

# Debian ships no zboot image, so this has a real one's header and payload, without the EFI program.
make_zboot() {
	zstd -q "$arm64/Image" -o payload
	{ printf 'MZ\0\0zimg' && little_endian 4096 && little_endian "$(stat -c %s payload)" && printf '\0\0\0\0\0\0\0\0zstd'; } >zboot
	truncate -s 4096 zboot
	cat payload >>zboot
}

@test "a zboot image boots as a virtual machine with a named CPU; without firmware, only the DIMM is missing" {
	needs_root
	make_zboot
	mkdir none
	exits 0 with_firmware none --kernel k=zboot page_fault1 hotplug_alloc --mode process --tasks 2 --size 4M --pages thp-64K
	names DIMM UEFI
	values out page_size page_fault1 | within 65536 65536
	grep -q '^cpu_model,implementer 0x41 part 0xd07,' out/k/*/boot.csv
	grep -q '^hypervisor,.*dummy-virt' out/k/*/boot.csv
	grep -q '^nodes,3,' out/k/*/boot.csv
}

@test "with firmware, the DIMM is plugged" {
	needs_root
	output=$(with_firmware "$arm64/usr/share/qemu-efi-aarch64" --kernel "k=$arm64/Image" hotplug_alloc --tasks 2 --size 4M --pages base 2>&1) ||
		trials out kernel_complaint | grep -q 'known problem'
	names DIMM
	fails names UEFI
	grep -qE ',hotplug_alloc,.*,(ok|failed),' out/k/*/trials.csv
	grep -q '^hypervisor,QEMU,' out/k/*/boot.csv
}

@test "the plugin follows arm64's calls and locks" {
	needs_root
	mkdir none
	exits 0 with_firmware none --kernel "k=$arm64/Image" --sharing small_allocs --set backing=zero
	names down_write
	values out shared_line.i_mmap_rwsem | within 0.3 5
}

@test "the plugin counts arm64's atomics, TLB flushes and cold lines, by call path" {
	needs_root
	mkdir none
	exits 0 with_firmware none --kernel "k=$arm64/Image" --exact cow --pages base --size 4M
	values out locked_ops | within 5 50
	# Each copy replaces a PTE.  KPTI and an erratum can each repeat its flush.
	values out tlb_flushes | within 1 4.1
	# The page that is copied is 64 lines.
	values out lines_touched | within 64 200
	cp -r out/k out/copy
	faultline explain out/k out/copy --format folded >stacks
	grep -q ';do_wp_page' stacks
	grep -E '(^|;)do_wp_page[ ;]' stacks | fails grep -v '^vectors;.*;do_page_fault;handle_mm_fault;'
}

# With KPTI, exceptions from user space pass a trampoline.  Without it, all pass the table that mitigates Spectre-BHB.
@test "call paths are whole on arm64, with and without KPTI" {
	needs_root
	mkdir none
	exits 1 with_firmware none --kernel "off=$arm64/Image" --append off=kpti=off --kernel "on=$arm64/Image" --append on=kpti=on \
		--exact fork --pages base --size 4M
	faultline explain out/off out/on --format folded >stacks
	[ "$(grep -cE '(^|;)copy_page_range ' stacks)" = 2 ]
	grep -E '(^|;)copy_page_range[ ;]' stacks | fails grep -vE '^(__bp_harden_el1_vectors;)?vectors;.*;el0_svc;.*;copy_process;'
	# The child stores its ID just after a call has returned, and that faults.
	grep -E '^ret_from_fork;.*;el1_abort ' stacks >faults
	fails grep -vE '^ret_from_fork;schedule_tail;\w*vectors;' faults
}

@test "as a static program's interpreter, the layout's library adds mappings" {
	cat >mappings.c <<-END
		#include <stdio.h>
		const char interpreter[] __attribute__((section(".interp"))) = "$BATS_FILE_TMPDIR/preload.so";
		int main(void)
		{
			FILE *maps = fopen("/proc/self/maps", "r");

			for (int c; (c = getc(maps)) != EOF;)
				putchar(c);
		}
	END
	aarch64-linux-gnu-gcc -static -o mappings mappings.c
	echo $(($(FAULTLINE_LAYOUT=7 qemu-aarch64 ./mappings | wc -l) - $(qemu-aarch64 ./mappings | wc -l))) | within 10 14
}

@test "a QEMU without a PCI serial port or NVMe, such as RHEL's, gives the guest virtio" {
	needs_root
	mkdir none
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/bash' 'set -- "${@/#nvme,/absent,}"' 'exec qemu-system-aarch64 "${@/#pci-serial,/absent,}"' >qemu
	chmod +x qemu
	QEMU=$PWD/qemu exits 0 with_firmware none --kernel "k=$arm64/kernel.deb" writeback --tasks 1 --cpus 1 --pages base --size 4M --set dirty=faults --no-explain
	[ "$(fact out disk_bus)" = virtio ]
	values out vmstat.nr_written | within 0.9 1.2
}

# The program finds its loader and libraries where they are on this machine, so they go to the same place.
make_arm64_root() {
	cp -a "$(debian_system debian-arm64 --variant=extract --architectures=arm64 --include=bash,dash,coreutils,mount)" root
	mkdir -p root/{faultline,proc,sys,run,dev,tmp,root} "root$arm64/usr"
	cp -a "$arm64/lib" "root$arm64"
	cp -a "$arm64/usr/lib" "root$arm64/usr"
	cp "$BATS_FILE_TMPDIR/faultline" "$top/run.sh" root/faultline
}

@test "a large host with 64K pages runs the whole default plan on ext4" {
	needs_root
	image=$("$top/tests/arm64/build.sh")
	make_arm64_root
	pack_whole_plan
	emulator=(qemu-system-aarch64 -nodefaults -display none -accel tcg -machine 'virt,gic-version=3' -cpu neoverse-n1)
	# A huge page is 512M, and one task takes up to eight.
	FIRST_NODE=5632 OTHER_NODES=2048 APPEND='console=ttyAMA0 maxcpus=32' boot_large "$image"
	read_results arm64 1
	# This kernel shares no page tables, and has no huge pages for files.
	ran_whole_plan results/6.12* '^hugetlb_fork,|,thp,files=shmem'
	used_the_topology results/6.12*
	values results page_size ',page_fault1,.*,base,' | within 65536 65536
	values results page_size ',page_fault1,process,1,.*,thp,' | within 536870912 536870912
	# The guest has no gnuplot.
	exits 0 faultline report results --out drawn
	all_drawn drawn
}
