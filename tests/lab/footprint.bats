#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --footprint on planted leaks and larger structures.
# shellcheck source=tests/lab/lab.bash
source "$BATS_TEST_DIRNAME/lab.bash"

once=(--footprint --boots 1 --repeat 1)

@test "a page in 1,000 faults and an object in 10 calls are called, measured and named" {
	exits 1 lab_ab leak_page,leak_object "${once[@]}" page_fault1 mprotect --report r
	says 'B more leaked per toggle'
	fails names slower
	[ "$(verdicts_on leaked out)" = 'slower slower' ]
	[ "$(verdicts_on footprint out)" = 'same same' ]
	values out/good leaked | equals 0
	values out/bad leaked.other page_fault1 | within 3.7 4.5
	# A toggle is two calls.
	values out/bad leaked.slab.kmalloc-32 mprotect | within 6.2 6.6
	causes out
	names kmalloc-32 'alloc_page()'
	grep -q '^Subject: .REGRESSION.* leaks .* B more per' r/report.txt
	grep -q ',bytes/op$' r/summary-sweep.csv
	all_drawn r
}

@test "a leak that would fill the guest is called before it has" {
	exits 1 lab_ab fast_leak "${once[@]}" page_fault1
	values out/bad leaked | within 4000 4200
}

@test "64 more bytes in a mapping's structure, or in a process's, are called and named" {
	exits 1 lab_ab large_vma "${once[@]}" small_maps --set written=no
	[ "$(verdicts_on footprint out)" = slower ]
	explained '.[0] | select(.name == "slab.vm_area_struct" and .unit == "bytes") | .change / 4000' out | within 64 66
	rm -r out
	exits 1 lab_ab large_mm "${once[@]}" shared_map --tasks 400 --size 4K --pages base
	[ "$(verdicts_on footprint out) $(verdicts_on slab_objects out)" = 'same slower' ]
	causes out
	names mm_struct
}

@test "a cache that fills and a late free are no leak, and a slowdown is no growth" {
	for plant in filling_cache late_free; do
		exits 0 alone $plant "${once[@]}" page_fault1
		values out leaked | equals 0
	done
	rm -r out
	exits 0 lab_ab "$(grep -o 'drag_[a-z_]*' "$top/tests/lab/plants" | paste -sd,)" "${once[@]}" cow mremap
	[ "$(field verdict out | sort -u)" = same ]
}

@test "each workload's memory is in the part that it is about" {
	exits 0 alone none "${once[@]}" idle idle_threads discard shared_map small_files cgroups sparse_maps
	part() { values out "footprint.$1" "$2" | awk '{ print $1 / 1024 }' | within "$3" "$4"; }
	part stacks 'idle_threads.*,400,' 6400 6500
	part page_tables discard 8000 8200
	part anonymous sparse_maps 30720 31000
	part file small_files 3600 3700
	part percpu cgroups 20 1000
	part reserved idle, 10000 100000
	# 64 processes have 16 tables each for base pages, and share the 8 for hugetlb pages.
	part page_tables 'shared_map.*,33554432,' 4096 8000
	part page_tables 'shared_map.*,2M,' 1000 3000
	part hugetlb 'shared_map.*,2M,' 16384 16384
	values out leaked | equals 0
	for point in discard small_files 'idle,'; do
		sum=$(grep "^[^,]*,$point.*,footprint\." out/k/boot-1/samples.csv | awk -F, '{ sum += $(NF - 2) } END { print sum }')
		values out footprint "$point" | awk -v sum="$sum" '{ print $1 / sum }' | within 0.9999 1.0001
	done
}

@test "a program's peak is found though it is over before the program ends, and its files count" {
	cc -O -x c -o spike - <<-'END'
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		int main(void)
		{
			char *memory = mmap(0, 40 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			memset(memory, 1, 40 << 20);
			usleep(20000);
			munmap(memory, 40 << 20);
			return usleep(50000);
		}
	END
	# shellcheck disable=SC2016
	exits 0 alone none --footprint --boots 1 --repeat 3 --exec '[ -e $TMPDIR/kept ] || head -c 8M /dev/zero >$TMPDIR/kept; head -c 16K /dev/zero >>$TMPDIR/log; ./spike'
	values out footprint.anonymous | within $((39 << 20)) $((41 << 20))
	values out footprint.file | within $((7 << 20)) $((9 << 20))
	values out leaked | equals 0
	faultline export page_fault1 --tasks 1 --mode process --size 8M --pages 2M --time 0.05 | cc -x c -o huge -
	exits 0 alone none "${once[@]}" --exec ./huge --pages 2M --size 32M
	values out footprint.hugetlb | within $((6 << 20)) $((8 << 20))
}

@test "bisect tells which reference a kernel's memory is like" {
	references=(--kernel "good=$image" --kernel "bad=$image" --append bad=lab=large_vma --kernel "new=$image")
	exits 1 faultline bisect "${references[@]}" --append new=lab=large_vma --footprint small_maps --set written=no --out out
	names growth
}
