#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --git on real sources.  The tests share one cache, so only the first builds a whole kernel.
# shellcheck source=tests/git/tree.bash
source "$BATS_TEST_DIRNAME/tree.bash"

point=(--exact page_fault1 --mode process --pages base --size 32M)

setup_file() {
	export tree="$BATS_FILE_TMPDIR/my tree" FAULTLINE_CACHE=$BATS_FILE_TMPDIR/cache
	make_tree "$tree"
	# Its owner is in the middle of things.
	git -C "$tree" bisect start mended data
	echo '#error staged' >>"$tree/mm/memory.c"
	git -C "$tree" add -f mm/memory.c
	echo '#error unstaged' >>"$tree/mm/mmap.c"
	touch "$BATS_FILE_TMPDIR/left"
}

teardown() {
	[ -z "$(find "$tree" -newer "$BATS_FILE_TMPDIR/left")" ]
}

hash_of() {
	git -C "$tree" rev-parse --short=12 "$1"
}

@test "an interrupted build ends its compilers, and is no verdict on the commit" {
	"$FAULTLINE" ab --git "$tree" --kernel k=base "${point[@]}" --out out 2>log &
	AWAIT_SECONDS=300 await grep -Eq '[1-9][0-9]* files? compiled' log
	kill $!
	wait $! || [ $? = 3 ]
	output=$(<log)
	says 'interrupted; the same command goes on'
	await fails pgrep -f "$FAULTLINE_CACHE"
}

@test "of a series only the guilty patch is flagged, and put down to its function" {
	exits 1 faultline ab --git "$tree" --series base..data "${point[@]}" --out out --report report
	says "1 $(hash_of comment) same mm: add a comment 2 $(hash_of guilty) 0."
	says 'all in __alloc_'
	says "3 $(hash_of data) same mm: add an unused array"
	[ "$(grep -Ec 'built in .*, compiling [0-9]{1,2} files' <<<"$output")" = 3 ]
	[ "$(field base out | xargs)" = "$(hash_of base) $(hash_of comment) $(hash_of guilty)" ]
	[ "$(field verdict out | xargs)" = 'same slower same' ]
	difference | sed -n 2p | within 9 11
	grep -q "^Subject: .*REGRESSION.*page_fault1" report/report.txt
	grep -q "2  $(hash_of guilty)  .* more " report/report.txt
	grep -qx CONFIG_HUGETLBFS=y "out/$(hash_of base)/boot-1/config.txt"
}

@test "a commit that does not build is reported with its log, and skipped" {
	exits 3 faultline ab --git "$tree" --series data..mended --append quiet "${point[@]}" --out out
	[ "$(grep -l '^cmdline,.* quiet' out/*/boot-1/boot.csv | wc -l)" = 2 ]
	says 'built before'
	says 'does not build, and is skipped'
	says 'error: #error planted'
	says "1 $(hash_of broken) build fails mm: break the build 2 $(hash_of mended) same"
	grep -q planted "$(grep -o '/.*build.log' <<<"$output")"
}

@test "bisect finds the first bad commit by itself, though a later one adds to the slowdown" {
	exits 0 faultline bisect --git "$tree" --kernel good=base --kernel bad=accomplice "${point[@]}" --out out
	says 'of the slowdown; other commits have the rest'
	says "$(git -C "$tree" rev-parse guilty) is the first bad commit"
	says 'all in __alloc_'
	exits 125 faultline bisect --git "$tree" --kernel good=guilty --kernel bad=mended "${point[@]}" --out out
	says 'not clearly slower'
}

@test "our config has what the workloads need" {
	exits 0 faultline ab --git "$tree" --kernel k=base --suite full --time 0.01 --repeat 1 --no-explain --boots 1 --nodes 3 --out out
	fails says CONFIG_
	# The kernel may give up on compaction's faults, whatever its config.
	[ "$(awk -F, '$13 == "ok" && $2 != "compaction" { print $2 }' out/k/boot-1/trials.csv | sort -u | wc -l)" -ge \
		"$(find "$top/bench" "$top/repro" -name '*.c' ! -name exec.c ! -name compaction.c | wc -l)" ]
}

@test "a tool that the config calls for is named before anything is compiled" {
	fails command -v lzop || skip 'lzop is installed'
	echo CONFIG_KERNEL_LZO=y >config
	exits 3 faultline ab --git "$tree" --config config --kernel k=base --exact brk --out out
	says 'building with this config takes lzop'
	fails grep -E '[1-9][0-9]* files? compiled' <<<"$output"
}

@test "a config of the user's gets what a guest needs, however little it has" {
	sed -E '/EXPERT|64BIT/!s/^(CONFIG_\w+)=y/# \1 is not set/; s/$/\r/' "$FAULTLINE_CACHE/kernels/$(git -C "$tree" rev-parse base)"-*/.config | gzip >config.gz
	exits 0 faultline ab --git "$tree" --config config.gz --kernel k=base --exact brk --out out
	says 'Building in what a guest needs: CONFIG_PRINTK'
	grep -qx '# CONFIG_SMP is not set' out/k/boot-1/config.txt
	values out instructions | within 100 100000
}
