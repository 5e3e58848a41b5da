#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `gate` on a stub tree and recorded boots.  tests/lab and tests/git have real kernels.
# shellcheck source=tests/replay/stub.bash
source "$BATS_TEST_DIRNAME/stub.bash"

# shellcheck disable=SC2016
awkward='mm: <b> & "*bold*" `$x` # _no_ [a](b)'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	scaled plain 1 user_fault
	scaled slightly 1.005 user_fault
	# shellcheck disable=SC2016
	scaled slower '($0 ~ /segv/ ? 1.1 : 1)' user_fault
	scaled lucky '(boot == 1 ? 1.1 : 1)' user_fault
	cp -r plain/boot-1 lucky/boot-2
	# shellcheck disable=SC2016
	scaled less_slow '($0 ~ /segv/ ? 1.05 : 1)' user_fault
	make_stub_tree
	plant base mm/speed.c "$BATS_FILE_TMPDIR/plain"
	plant comment mm/other.c '/* Nothing. */'
	plant slight mm/speed.c "$BATS_FILE_TMPDIR/slightly"
	echo "$BATS_FILE_TMPDIR/slower" >mm/speed.c
	commit "$awkward" mm/speed.c
	git tag guilty
	plant data mm/other.c 'int unused;'
	plant function mm/other.c 'int unused; int never_called(void) { return 1; }'
	plant broken mm/other.c '#error planted'
	plant mended mm/other.c 'int unused;'
	git checkout -q --detach slight
	plant elsewhere mm/other.c 'int elsewhere;'
	plant unbootable mm/speed.c "$BATS_FILE_TMPDIR/bin"
	plant also-unbootable mm/other.c 'int still;'
	git checkout -q --detach guilty
	plant undone mm/speed.c "$BATS_FILE_TMPDIR/plain"
	plant again mm/speed.c "$BATS_FILE_TMPDIR/less_slow"
}

# Usage: gate RANGE OPTION...
gate() {
	faultline gate --git "$tree" --series "$1" user_fault --out out "${@:2}"
}

gate_mbox() {
	faultline gate --git "$tree" --mbox "$1" user_fault --out out "${@:2}"
}

# Usage: gate_kernels RECORDING OPTION...
gate_kernels() {
	faultline gate --kernel "base=$BATS_FILE_TMPDIR/plain" --kernel "new=$BATS_FILE_TMPDIR/$1" user_fault --out out "${@:2}"
}

@test "a series fails at its guilty patch and point, in every format" {
	exits 1 gate base..data
	names "$(hash_of guilty)" kind=segv
	[ "$(checks 'select(.state == "fail") | "\(.patch) \(.params) \(.metric) \(.change_pct | round)"')" = '3 kind=segv instructions 10' ]
	[ "$(checks 'select(.patch) | .subject')" = "$awkward" ]
	all_formats_agree
	for format in text:txt markdown:md junit:xml ktap:ktap json:json; do
		fails gate base..data --format "${format%:*}" >printed 2>/dev/null
		cmp printed "out/gate.${format#*:}"
	done
}

@test "a cost that a later patch takes back passes, and is not blamed for another" {
	exits 0 gate base..undone
	exits 1 gate base..again
	[ "$(checks '.subject | values')" = 'mm: again' ]
}

@test "the first patch that does not boot is named, and no accept line is called unused" {
	echo 'user_fault instructions +5% # why' >accept
	exits 3 gate slight..also-unbootable --accept accept
	says "$(hash_of unbootable) (\"mm: unbootable\") does not boot"
	[ -z "$(checks 'select(.group == "accept")')" ]
}

@test "a loss that comes and goes on the new kernel alone is no pass" {
	boot=0
	for factor in 1.04 1.6 1.25 1.01 2; do
		scaled "by$factor" $factor user_fault
		mkdir -p jumpy
		mv "by$factor/boot-1" jumpy/boot-$((++boot))
	done
	exits 3 faultline gate --kernel "base=$BATS_FILE_TMPDIR/plain" --kernel new=jumpy user_fault --out out
}

@test "an error of the base's excuses only the same error" {
	for case in 'base:WARNING: CPU 0 PID 7 at foo+0x1a' 'same:WARNING: CPU 0 PID 9 at foo+0x2b' 'new:BUG: Bad page state'; do
		scaled "${case%%:*}" 1 user_fault
		sed -i "2s/,,1\$/,${case#*:},1/" "${case%%:*}/boot-1/trials.csv"
	done
	exits 0 faultline gate --kernel base=base --kernel new=same user_fault --out out
	names foo+0x1a
	exits 1 faultline gate --kernel base=base --kernel new=new user_fault --out out
	says 'Bad page state'
}

@test "a loss within the bound passes after one boot, and --smallest sets the bound" {
	exits 0 gate base..slight
	[ "$(boots_in out/exact/new)" = boot-1 ]
	all_formats_agree
	exits 1 gate base..slight --smallest 0.2
}

@test "one unlucky boot fails nothing" {
	exits 0 gate_kernels lucky --smallest 8
	[ -e out/exact/new/boot-2 ]
}

@test "a point that fails once is run again, and one that fails twice is named once" {
	scaled flaky 1 user_fault
	cp -r flaky/boot-1 flaky/boot-2
	cp -r flaky/boot-1 flaky/boot-3
	fail_in() {
		sed -i '/segv/s/,ok,/,failed,killed/' "flaky/$1/trials.csv"
		sed -i /segv/d "flaky/$1/samples.csv"
	}
	fail_in boot-1
	exits 0 faultline gate --kernel "base=$BATS_FILE_TMPDIR/plain" --kernel new=flaky --append new=once user_fault --out out
	fail_in boot-2
	exits 1 faultline gate --kernel "base=$BATS_FILE_TMPDIR/plain" --kernel new=flaky --append new=twice user_fault --out out
	[ "$(checks 'select(.state == "fail") | .state')" = fail ]
}

@test "the points of a lost guest are run again, but a second loss is no pass" {
	lose_guest() {
		rm -rf lossy
		cp -r "$BATS_FILE_TMPDIR/$1" lossy
		cp -r lossy/boot-1 lossy/boot-2
		cp -r lossy/boot-1 lossy/boot-3
		for boot in "${@:2}"; do sed -i '/segv/s/,ok,/,failed,QEMU was killed/' "lossy/boot-$boot/trials.csv"; done
		faultline gate --kernel "base=$BATS_FILE_TMPDIR/plain" --kernel new=lossy --append "new=$*" user_fault --out out
	}
	exits 0 lose_guest plain 1
	says 'QEMU was killed'
	[ "$(checks 'select(.metric == "instructions") | .state')" = 'pass pass pass' ]
	exits 1 lose_guest slower 1
	exits 3 lose_guest plain 1 2
}

@test "the next push replaces the results, and measures only what is new" {
	exits 1 gate base..guilty
	exits 0 gate base..elsewhere
	fails grep '^base boot-1: \[' <<<"$output"
	grep -q '^new boot-1: \[' <<<"$output"
	[ "$(fact out/exact/new commit | cut -c1-12) $(boots_in out/exact)" = "$(hash_of elsewhere) base new" ]
	exits 0 faultline compare out/exact --smallest 2
}

@test "the printed line accepts the cost, up to its bound, until it no longer applies" {
	exits 1 gate_kernels slower
	grep -F '#' out/gate.txt >accept
	exits 0 gate_kernels slower --accept accept
	[ "$(checks 'select(.state == "accepted") | .params')" = kind=segv ]
	exits 0 gate_kernels plain --accept accept
	says 'no longer applies'
	for line in 'user_fault instructions +9%' 'user_fault size=1M instructions 2x' 'user_fault locked_ops +50%' 'brk instructions +50%'; do
		echo "$line # reason" >accept
		exits 1 gate_kernels slower --accept accept
	done
	printf '\xef\xbb\xbf# Known costs\r\n\r\nuser_*\tsize=1024K *  instructions 12,5 %%  # reason\r\n' >accept
	exits 0 gate_kernels slower --accept accept
}

@test "a count that was next to nothing gets a value as its bound, which allows no more elsewhere" {
	cp -r "$BATS_FILE_TMPDIR/plain" flushing
	sed -i '/kind=segv/s/,tlb_flushes,[^,]*/,tlb_flushes,2/' flushing/*/samples.csv
	gate_flushing() {
		faultline gate --kernel "base=$BATS_FILE_TMPDIR/plain" --kernel new=flushing user_fault --out out "$@"
	}
	exits 1 gate_flushing
	[[ $(checks 'select(.state == "fail") | .message') == *'the bound is 0.'* ]]
	jq -r '.accept_lines[]' out/gate.json >accept
	sed 's/.* max=\([^ ]*\) .*/\1/' accept | within 2 2.3
	exits 0 gate_flushing --accept accept
	echo 'user_fault tlb_flushes max=1.9 # reason' >accept
	exits 1 gate_flushing --accept accept
	echo 'user_fault instructions max=9000 # more than another point takes' >accept
	exits 1 gate_kernels slower --accept accept
}

@test "a bad accept file is refused with its line, before anything is built" {
	for line in 'user_fault instructions +5%' 'user_fault instructions 5 # why' 'user_fault speed +5% # why' \
		'user_fault segv instructions +5% # why' 'user_fault knd=segv instructions +5% # why' 'instructions +5% # why' \
		'user_fault instructions max=5% # why' 'user_fault instructions max= # why'; do
		printf '# Known costs\n%s\n' "$line" >accept
		exits 2 gate base..data --accept accept
		says accept:2:
	done
	[ ! -e cache ]
}

@test "a changed function that nothing ran is named, and is no pass" {
	exits 3 gate data..function
	says 'never_called() in mm/other.c'
	all_formats_agree
}

@test "a series of comments passes, and says that nothing was measured" {
	exits 0 gate base..comment
	says 'changes no code'
	[ ! -e out/exact ]
}

@test "a patch that does not build is named with its error, though a later one mends it" {
	exits 3 gate function..mended
	says "patch 1/2 $(hash_of broken) (\"mm: broken\") does not build"
	[ "$(checks .state)" = 'unknown skip' ]
	grep -q '#error planted' out/gate.txt
	all_formats_agree
}

@test "an mbox is applied to its base-commit outside the tree, also with a reply, CRLF and gzip" {
	git -C "$tree" -c user.name=test -c user.email=test@example.invalid format-patch --stdout --cover-letter --base=base base..data >mbox
	exits 1 gate_mbox mbox
	[ "$(checks 'select(.patch) | "\(.patch) \(.subject)"')" = "3 $awkward" ]
	git -C "$tree" format-patch --stdout guilty..undone | sed 's/^Subject: /&Re: /' >>mbox
	sed 's/$/\r/' mbox | gzip >windows
	exits 1 gate_mbox windows
	fails grep 'built in' <<<"$output"
	# A reviewer's clone does not have those commits.
	git init -q clone
	git -C clone fetch -q "$tree" tag base
	tree=$PWD/clone exits 1 gate_mbox mbox
}

@test "a patch that does not apply is named, and an mbox without patches is bad usage" {
	git -C "$tree" format-patch --stdout slight..data >mbox
	exits 3 gate_mbox mbox --onto elsewhere
	says 'patch 2/2 ("mm: data") does not apply'
	names mm/other.c
	exits 2 gate_mbox mbox --onto nowhere
	exits 2 gate_mbox "$tree/Makefile"
	says 'has no patch'
	sed '/^From [0-9a-f]* Mon/d' mbox >joined
	exits 2 gate_mbox joined
	says 'parts the mail'
}

@test "a folder of the user's is not replaced, and an earlier verdict is not left behind" {
	mkdir -p out/exact
	exits 2 gate_kernels plain
	rmdir out/exact
	exits 0 gate_kernels plain
	exits 2 gate nowhere..data
	[ ! -e out/gate.json ]
}
