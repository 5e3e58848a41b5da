#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Guests on a host like RHEL: its programs need a later CPU, and its QEMU lacks devices.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/kernels.bash"

# Usage: without_device NAME  From now on QEMU does not have that device.
without_device() {
	before_qemu "set -- \"\${@/#$1,/absent,}\""
}

@test "an emulated CPU has the level that its programs need, and the kernel keeps off cmpxchg16b" {
	needs_kernels 6.12
	echo 'int main(void) { return 0; }' >empty.c
	for level in 2 3; do
		cc -march=x86-64-v$level -Wl,-z,x86-64-v$level -o v$level empty.c
		exits 0 faultline ab --kernel "k=${stock[6.12]}" --accel tcg --cpus 1 "${unjudged[@]}" --out out$level \
			--exec "./v$level && ! grep -qw cx16 /proc/cpuinfo"
	done
	output=$(fact out2 emulated_cpu)
	names cx16 sse4.2
	output=$(fact out3 emulated_cpu)
	names cx16 sse4.2 avx2
	cc -Wl,-z,x86-64-v4 -o v4 empty.c
	exits 3 faultline ab --kernel "k=${stock[6.12]}" --accel tcg --exec ./v4 --out out4
	names x86-64-v4
}

@test "without NVMe a guest's disks are virtio, from a package's modules; a bare image is told so" {
	needs_kernels 6.12
	without_device nvme
	exits 3 faultline ab --kernel "package=$(package_of 6.12)" --kernel "bare=${stock[6.12]}" "${unjudged[@]}" --no-explain \
		writeback swap --tasks 1 --pages base --size 4M --set dirty=faults --set direction=out --time 0.05 --out out
	names CONFIG_VIRTIO_BLK
	[ "$(trials out/package status | sort -u)" = ok ]
	[ "$(fact out/package disk_bus)" = virtio ]
	values out/package vmstat.nr_written writeback | within 0.9 1.2
	values out/package vmstat.pswpout swap | within 0.9 3
}
