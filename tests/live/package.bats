#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# As a new user would: from the tarball, away from the checkout.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$BATS_FILE_TMPDIR/root/opt/f/bin:$PATH
}

setup_file() {
	unpack_source "$BATS_FILE_TMPDIR/faultline-test"
	cd "$BATS_FILE_TMPDIR/faultline-test" || return
	# shellcheck disable=SC2016
	sed -n '/^```c$/,/^```$/{/```/!p}' docs/writing-a-workload.md >bench/zero_page.c
	cp tests/live/{whole_api,odd_layout}.c bench/
	sed -i 's/^PARAM_NUMBER(touches/PARAM_NUMBER(added, 7, 0, 9, "new");\n&/' repro/hugetlb_fork.c
	echo 'PARAM_NUMBER(added, 7, 0, 9, "new");' >>bench/page_fault1.c
	make -s -j"$(nproc)" install bundle DESTDIR="$BATS_FILE_TMPDIR/root" PREFIX=/opt/f
}

quick=(--tasks 1 --size 4M --time 0.01 --repeat 1)

@test "make stress twice ends with a comparison and plots; make compare and report find them" {
	cd "$BATS_FILE_TMPDIR/faultline-test"
	unset FAULTLINE
	# shellcheck disable=SC2016
	label='old $(touch x) `touch x`'
	exits 0 make stress BUDGET=3 TASKS=1 SIZE=4M NUMA=local LABEL="$label"
	names boot other
	[[ -s report/summary.png && ! -e report/comparison.csv && ! -e x ]]
	exits 0 ./run.sh --label new --tasks 1 --size 4M --time 0.01 --repeat 1 --no-explain
	names "$label"
	[ "$(column_of base <report/comparison.csv | sort -u)" = "$label" ]
	[[ -s report/summary.png && ! -e x ]]

	# Whether one run was slower is chance, so the second gets the first's rates, a tenth as high.
	sed -E 's/(,rate,[0-9.]+),/\1e-1,/' results/old*/*/samples.csv >"$(echo results/new/*/samples.csv)"
	exits 2 make -s compare
	names new 10.0x
	make -s report REPORT=again
	grep -q "Subject:.* 10.0x slower" again/report.txt
	[ -s again/summary.png ]
}

@test "make stress puts the workloads' files in DIR, whatever its name" {
	cd "$BATS_FILE_TMPDIR/faultline-test"
	unset FAULTLINE
	# shellcheck disable=SC2016
	folder=$BATS_TEST_TMPDIR/'my $(touch x) `touch x` files'
	mkdir "$folder"
	exits 0 make stress BUDGET=3 TASKS=1 SIZE=4M NUMA=local DIR="$folder" RESULTS="$BATS_TEST_TMPDIR/results" REPORT="$BATS_TEST_TMPDIR/report"
	[ "$(fact "$BATS_TEST_TMPDIR/results" folder)" = "$folder" ]
	[ ! -e x ]
}

@test "a libperf that is installed between two builds does not change the program" {
	cd "$BATS_FILE_TMPDIR/faultline-test"
	before=$(cksum faultline)
	mkdir "$BATS_TEST_TMPDIR/bin"
	printf '#!/bin/sh\necho -lperf\n' >"$BATS_TEST_TMPDIR/bin/pkg-config"
	chmod +x "$BATS_TEST_TMPDIR/bin/pkg-config"
	PATH=$BATS_TEST_TMPDIR/bin:$PATH make -s
	[ "$(cksum faultline)" = "$before" ]
}

@test "installed, it runs the manual's example workload and draws plots" {
	command faultline run zero_page "${quick[@]}" --label a --pages base
	command faultline run zero_page "${quick[@]}" --label b --pages base --report r
	values results faults | within 0.99 1.1
	[ -s r/summary.png ]
	command faultline export zero_page | cc -x c -
}

@test "a workload that uses all of the interface runs, and so does its export" {
	command faultline run whole_api "${quick[@]}"
	values results answer | within 42 42
	values results pages_written | within 1 1
	command faultline export whole_api "${quick[@]}" | cc -Werror=implicit-function-declaration -x c -
	./a.out | cut -d' ' -f1 | within 1 1e12
}

@test "an export does not depend on how the source is laid out" {
	command faultline export odd_layout --tasks 1 --set count=5 --time 0.01 >odd.c
	cc -Werror=implicit-function-declaration odd.c
	./a.out | cut -d' ' -f1 | within 1 1e12
	fails grep how_much odd.c
}

@test "after a parameter is added, results in format 1 match new ones at its default" {
	needs_root
	command faultline run hugetlb_fork --tasks 20 --set added=7,8 --time 0.01 --repeat 1
	output=$(command faultline compare "$samples/format-1/good" results/* --format json |
		jq -r '.cells[] | select(.tasks == 20) | "\(.params[:7]) \(.base_boots)+\(.other_boots)"' | xargs)
	[ "$output" = 'touches 6+1 added=8 0+1' ]
}

@test "after a parameter is added, old and new points of one sweep have one name" {
	command faultline run page_fault1 --mode process --tasks 1 --size 1M --pages base --time 0.01 --repeat 1 --out old
	sed -i 's/,added=7,/,,/' old/*/*/*.csv
	command faultline run page_fault1 --mode process --tasks 2 --size 1M --pages base --time 0.01 --repeat 1 --out new
	grep -q added=7 new/*/*/samples.csv
	mkdir both
	cp -r old/*/* both/boot-1
	cp -r new/*/* both/boot-2
	cp -r both again
	exits 0 command faultline compare both again
	names '2 tasks'
	[ "$(grep -c '^page_fault1' <<<"$output")" = 1 ]
}

@test "the man page is well formed, and completion offers commands, options and workloads" {
	share=$BATS_FILE_TMPDIR/root/opt/f/share
	mandoc -T lint -W warning "$share/man/man1/faultline.1"
	grep -q 'boot\\-noise' "$share/man/man1/faultline.1"
	# shellcheck source=scripts/completion.bash
	source "$share/bash-completion/completions/faultline"
	COMP_CWORD=1 _faultline "$FAULTLINE" comp ''
	[ "${COMPREPLY[*]}" = compare ]
	COMP_WORDS=(faultline run)
	COMP_CWORD=2 _faultline "$FAULTLINE" --dr run
	[ "${COMPREPLY[*]}" = --dry-run ]
	COMP_CWORD=2 _faultline "$FAULTLINE" hugetlb_f run
	[ "${COMPREPLY[*]}" = hugetlb_fork ]
}

@test "installed or bundled, it has the QEMU plugin with it" {
	command -v qemu-system-x86_64 || skip 'needs QEMU'
	tar -xf "$BATS_FILE_TMPDIR"/faultline-test/faultline-*.tar.gz --strip-components=1
	for program in faultline ./faultline; do
		exits 0 command $program doctor
		says 'It loads the plugin'
	done
}

@test "the bundle runs where there is no library at all" {
	needs_root
	mkdir -p 'bare/some where' bare/{proc,sys,tmp,dev}
	tar -xf "$BATS_FILE_TMPDIR"/faultline-test/faultline-*.tar.gz -C 'bare/some where' --strip-components=1
	'bare/some where/faultline' run brk "${quick[@]}" --report r
	[ -s r/summary.png ]
	unshare -m sh -ec "for d in proc sys dev; do mount --bind /\$d bare/\$d; done
		chroot bare '/some where/lib/ld.so' --library-path '/some where/lib' '/some where/lib/faultline' run page_fault1 ${quick[*]}"
	values bare/results rate | within 1 1e12
}
