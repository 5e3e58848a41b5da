#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The main job at its full size.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"
# shellcheck source=tests/stock/large_host.bash
source "$BATS_TEST_DIRNAME/../large_host.bash"

@test "a large host runs the whole default plan on ext4, under 6.12 and 7.3, and gets its report" {
	needs_root
	needs_kernels 6.12 7.3
	# Before 8.1, QEMU does not share a counting clock fairly among the CPUs.
	emulator[0]=$("$top/tests/stock/qemu.sh") || skip "QEMU 10 is not on offer from this machine's mirror"
	make_root
	pack_whole_plan
	# Linux believes in the threads of an emulated CPU only if it is Intel's.
	for series in 6.12 7.3; do
		boot_large "${stock[$series]}" -cpu 'qemu64,-cx16,vendor=GenuineIntel'
	done
	read_results x86 2
	for series in 6.12 7.3; do
		ran_whole_plan results/"${version_of[$series]}"*
		used_the_topology results/"${version_of[$series]}"*
	done
	[ "$(field verdict results | wc -l)" -ge "$(timed_points results ok | sort -u | wc -l)" ]
	fails grep -x incomparable <(field verdict results)
	all_drawn report
	[[ -s report/report.txt && -s report/report.tar.gz ]]
}
