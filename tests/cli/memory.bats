#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Memory in stored results, and in other tools' figures.
# shellcheck source=tests/cli/pasted.bash
source "$BATS_TEST_DIRNAME/pasted.bash"

stored=$samples/footprint

@test "a footprint is larger and never slower, in the text, the mail and a history" {
	exits 1 faultline compare "$stored"/{6.1,6.12}
	says '4.0x more memory'
	says '+1.50 MiB per mapping, in anonymous pages'
	fails grep -iE 'slow|fast|speed' <<<"$output"
	faultline report "$stored"/{6.1,6.12} --out r
	grep -q '^Subject: .REGRESSION.*uses 4.0x more memory' r/report.txt
	fails grep -iE 'slow|fast|speed' r/report.txt
	all_drawn r
	exits 1 faultline compare r/data/{6.1,6.12}
	exits 1 faultline history "$stored"/{6.1,6.12,6.16}
	fails grep -iE 'slow|fast|speed' <<<"$output"
	says 'in page tables'
	fails says 'could not be compared'
}

@test "the parts of a footprint add up to its change" {
	whole=$(compared '.cells[] | select(.metric == "footprint" and .workload == "discard") | .other_value - .base_value' "$stored"/{6.16,6.12})
	explained "map(select(.kind == \"memory\" and .workload == \"discard\").change) | add / $whole" "$stored"/{6.16,6.12} | within 0.999 1.001
	[ "$(explained '.[0] | "\(.name) \(.unit)"' "$stored"/{6.16,6.12})" = 'page_tables bytes' ]
}

@test "a memory finding's reproducer prints the memory" {
	faultline report "$stored"/{6.1,6.12} --out r
	cc -o reproducer r/reproducer.c
	exits 0 ./reproducer
	names before fullest AnonPages:
}

@test "the idle kernel is incomparable in a guest of another size, and the rest is not" {
	cp -r "$stored/6.12" large
	sed -i 's/^guest_memory,[^,]*/guest_memory,768M/' large/*/boot.csv
	exits 3 faultline compare "$stored/6.12" large
	[ "$(compared '.cells[] | select(.verdict == "incomparable") | .workload' "$stored/6.12" large)" = idle ]
}

@test "a pasted RSS is judged, beside a time or alone, and only if both sides have it" {
	exits 1 faultline compare "$pasted"/pasted-maxrss/{base,other}
	says '20.3x more memory'
	for line in 'rss={30556|122224} kB' 'VmHWM:\t  {30556|122224} kB' 'Peak memory: {30|120} MiB' 'Peak RSS: {30.0|120.0}M'; do
		for timing in '' 'real 4.00'; do
			pair '$ ./arenas' "$line" "$timing"
			exits 1 faultline compare a b
			says '4.0x more memory'
			exits 0 faultline compare b a
			says '4.0x less memory'
		done
	done
	echo 'real 4.00' >b
	exits 0 faultline compare a b
}

@test "a small process's RSS may vary, and a limit or a few pages are no result" {
	pair 'rss={1760|1884} kB' 'RssShmem: {0|4} kB' 'RSS limit: {512|1024} MB'
	[ "$(field verdict a b)" = same ]
	pair 'rss={100|400} kB'
	exits 1 faultline compare a b
}

@test "of a log of RSS the peak is judged, also in a run of fixed length" {
	pair '$ time timeout 4 ./server' 'rss=30000 kB' 'rss=35000 kB' 'rss={40000|80000} kB' 'real 4.00'
	exits 1 faultline compare a b
	says '2.0x more memory'
	sed -i '$d' a b
	[ "$(field change_pct a b)" = 100 ]
}

@test "the RSS of two commands is two rows" {
	pair '$ ./first' 'rss=1000 kB' '$ ./second' 'rss={1200|4800} kB'
	[ "$(field verdict a b | xargs)" = 'same slower' ]
}

@test "a table's RSS is judged: as its value, as a metric, or in a column with its unit" {
	while read -ra lines; do
		pair "${lines[@]}"
		exits 1 faultline compare a b
		says '4.0x more memory'
		exits 0 faultline compare a a
	done <<-'END'
		workload,value,unit w,{30|120},MB
		workload,value,unit w,{30720,kB|120,MiB}
		workload,metric,value,unit w,time,1.00,s w,max_rss,{30556|122224},kB
		workload,value,unit,rss_kb w,1.00,s,{30556|122224}
	END
	pair workload,metric,value,unit w,time,1.00,s 'w,MemFree,{30|120},MB'
	exits 0 faultline compare a b
}

@test "a size of 0 can be compared, and its growth is given in bytes" {
	pair workload,metric,value,unit 'w,rss_huge,{0|2048},kB'
	exits 0 faultline compare a a
	exits 1 faultline compare a b
	says '2 MiB more memory'
}

@test "an RSS beside a time takes nothing from the time's verdict" {
	pair 'real {50.0|80.0}'
	alone=$(field table_low_pct a b)
	pair 'real {50.0|80.0}' 'rss=1000 kB'
	[ "$(field table_low_pct a b | head -1)" = "$alone" ]
}

@test "a task's memory has a row only if it moved, and results without it still compare whole" {
	timed() {
		mkdir -p "$1"
		cp -r "$samples/format-1/good/." "$1"
		[ -z "$2" ] || sed -i -E "s/^(.*),rate,[^,]*,[^,]*,1$/&\n\1,task_rss,$2,bytes,1/" "$1"/*/samples.csv
	}
	timed old ''
	timed small 30000000
	timed near 36000000
	timed large 120000000
	for side in old near; do
		exits 0 faultline compare small $side
		fails names task_rss
	done
	exits 1 faultline compare small large
	says '4.0x more resident memory'
	exits 1 faultline history small near large
	exits 0 faultline history small large small
}
