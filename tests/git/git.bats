#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --git on real sources.  tests/replay/git.bats has the rest of it, on a stub tree.
# shellcheck source=tests/git/series.bash
source "$BATS_TEST_DIRNAME/series.bash"

point=(--exact page_fault1 --mode process --pages base --size 32M)

setup_file() {
	use_kept_tree git
}

hash_of() {
	git -C "$tree" rev-parse --short=12 "$1"
}

@test "of a series only the guilty patch is flagged, and put down to its line" {
	exits 1 faultline ab --git "$tree" --series base..data "${point[@]}" --out out --report report
	# The first of the two planted lines is in the bulk allocator, which a fault does not call.
	line=$(git -C "$tree" grep -n 'rept 10' guilty -- mm/page_alloc.c | tail -n 1 | cut -d: -f3)
	names "mm/page_alloc.c:$line"
	for patch in comment guilty data; do
		grep -c '^  CC ' "$FAULTLINE_CACHE/kernels/$(hash_of $patch)"*/build.log | within 1 99
	done
	[ "$(field base out | xargs)" = "$(hash_of base) $(hash_of comment) $(hash_of guilty)" ]
	[ "$(field verdict out | xargs)" = 'same slower same' ]
	difference | sed -n 2p | within 9 11
	output=$(field cause out | sed -n 2p)
	says "at mm/page_alloc.c:$line in __alloc_"
	says 'rept 10; nop'
	# The patch has shifted all the later lines of its function and file.
	[ "$(explained 'map(select(.kind == "line" and .moved == "yes" and .unit == "instructions/op")) | length' "out/$(hash_of comment)" "out/$(hash_of guilty)")" = 1 ]
	grep -q "^Subject: .*REGRESSION.*page_fault1" report/report.txt
	grep -q "mm/page_alloc.c:$line" report/report.txt
	grep -qx CONFIG_HUGETLBFS=y "out/$(hash_of base)/boot-1/config.txt"
}

@test "under --footprint the patch that leaks is flagged, with its slab cache" {
	exits 1 faultline ab --git "$tree" --series guilty..leak --footprint mprotect --out out
	names kmalloc-64
	[ "$(verdicts_on leaked out)" = 'same slower' ]
}

@test "our config has what the workloads need" {
	exits 0 faultline ab --git "$tree" --kernel k=base --suite full --time 0.01 --repeat 1 --no-explain --boots 1 --nodes 3 --out out
	trials out reason | fails grep CONFIG_
	# The kernel may give up on compaction's faults, whatever its config.
	[ "$(awk -F, '$13 == "ok" && $2 != "compaction" { print $2 }' out/k/boot-1/trials.csv | sort -u | wc -l)" -ge \
		"$(grep -l --exclude=compaction.c '\.full = ' "$top"/{bench,repro}/*.c | wc -l)" ]
}

@test "a config of the user's gets what a guest needs, however little it has" {
	sed -E '/EXPERT|64BIT/!s/^(CONFIG_\w+)=y/# \1 is not set/; s/$/\r/' "$FAULTLINE_CACHE/kernels/$(git -C "$tree" rev-parse base)"-*/.config | gzip >config.gz
	exits 0 faultline ab --git "$tree" --config config.gz --kernel k=base --exact brk --out out
	names CONFIG_PRINTK
	grep -qx '# CONFIG_SMP is not set' out/k/boot-1/config.txt
	values out instructions | within 100 100000
}
