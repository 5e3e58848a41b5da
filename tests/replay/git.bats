#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --git, --series and bisect on a stub tree, whose build makes an image that names a recording.
# tests/git has real sources.
# shellcheck source=tests/replay/stub.bash
source "$BATS_TEST_DIRNAME/stub.bash"

point=(--exact mprotect --pages base --size 512K --no-explain)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	scaled plain 1
	scaled slower 1.2
	scaled slowest 1.3
	make_stub_tree
	plant base mm/speed.c "$BATS_FILE_TMPDIR/plain"
	plant comment mm/other.c '/* Nothing. */'
	plant guilty mm/speed.c "$BATS_FILE_TMPDIR/slower"
	plant data mm/other.c 'int unused;'
	plant broken mm/other.c '#error planted'
	plant mended mm/other.c 'int unused;'
	plant accomplice mm/speed.c "$BATS_FILE_TMPDIR/slowest"
	plant profiled mm/speed.c "$recorded/mprotect/bad"
	plant unbootable mm/speed.c "$BATS_FILE_TMPDIR/bin"
	plant also-unbootable mm/other.c '/* Still. */'
	git checkout -q --detach comment
	plant amended mm/other.c 'int unused;'
	git checkout -q -
	# Its owner is in the middle of things.
	git bisect start mended data
	echo '#error staged' >>mm/other.c
	git add mm/other.c
	echo '#error unstaged' >>mm/speed.c
}

# Usage: compiled TAG  The files that its build compiled.
compiled() {
	awk '$1 == "CC" { print $2 }' cache/kernels/"$(hash_of "$1")"*/build.log | xargs
}

# Usage: compiler NAME <SCRIPT  For STUB_CC.  It gets the source and the object.
compiler() {
	{ echo '#!/bin/bash' && cat; } >"$1"
	chmod +x "$1"
}

# Usage: build TAG  Builds that commit, and measures it into a folder of that name.
build() {
	faultline ab --git "$tree" --kernel "k=$1" "${point[@]}" --out "$1"
}

# Usage: image_is TAG RECORDING  The kernel that is cached for that commit.
image_is() {
	[ "$(cat cache/kernels/"$(hash_of "$1")"*/arch/*/boot/*)" = "$BATS_FILE_TMPDIR/$2" ]
}

# Usage: series RANGE
series() {
	faultline ab --git "$tree" --series "$1" "${point[@]}" --smallest 5 --out out
}

# Usage: stands_for TAG...  compare, history and report take out/ as that base and those patches.
stands_for() {
	local all
	all=$(hash_of "$@")
	[ "$(field base out | xargs)" = "${all% *}" ]
	[ "$(field other out | xargs)" = "${all#* }" ]
	[ "$(faultline history out --format json | jq -r '.values[].kernel' | xargs)" = "$all" ]
	rm -rf report
	faultline report out --anonymize --out report
	[ "$(column_of base <report/comparison.csv | xargs)" = "${all% *}" ]
}

# The verdict in the row for the whole series.
total() {
	faultline compare out --smallest 5 | awk '$1 == "all" { print $2 }'
}

@test "of a series only the guilty patch is flagged, and each patch compiles only what it changed" {
	exits 1 faultline ab --git "$tree" --series base..data "${point[@]}" --smallest 5 --out out --report report
	names "$(hash_of guilty)" 20% 'mm: guilty'
	[ "$(field base out | xargs)" = "$(hash_of base comment guilty)" ]
	[ "$(field verdict out --smallest 5 | xargs)" = 'same slower same' ]
	[ "$(compiled base) / $(compiled comment) / $(compiled guilty)" = 'other.o speed.o / other.o / speed.o' ]
	grep -q '^Subject: .*REGRESSION.*mprotect' report/report.txt
	grep -q "$(hash_of guilty).* 20% " report/report.txt
	grep -qx CONFIG_HUGETLBFS=y "out/$(hash_of base)/boot-1/config.txt"
}

@test "a folder stands for the series as it was last given" {
	exits 1 series base..data
	[ "$(total)" = 20% ]
	exits 0 series base..amended
	stands_for base comment amended
	[ "$(total)" = same ]
	exits 1 series base..data
	stands_for base comment guilty data
	exits 0 series base..comment
	stands_for base comment
	exits 0 faultline compare out --smallest 5
	exits 0 series guilty..data
	stands_for guilty data
}

@test "a base that becomes a patch is compared with its parent, though it is not booted again" {
	exits 3 series data..mended
	exits 1 series base..data
	[ "$(boots_in "out/$(hash_of data)")" = 'boot-1 boot-2' ]
	stands_for base comment guilty data
	[ "$(field verdict out --smallest 5 | xargs)" = 'same slower same' ]
}

@test "a folder without a list of its series stands for its latest run" {
	exits 1 series base..data
	exits 1 series comment..guilty
	rm out/.series
	stands_for comment guilty
}

@test "a patch that was not measured keeps its row, and another kernel is not taken for the last patch" {
	exits 0 series base..amended
	exits 1 faultline ab --git "$tree" --kernel other=guilty "${point[@]}" --out out
	[ "$(field other out | xargs)" = "$(hash_of comment amended) other" ]
	[ "$(total)" = same ]
	rm -r out/other "out/$(hash_of amended)"
	[ "$(field verdict out --smallest 5 | xargs)" = 'same incomparable' ]
	faultline report out --anonymize --out report
	grep -q "$(hash_of amended)  *not compared" report/report.txt
}

@test "a commit that does not build is reported with its log, and skipped" {
	exits 3 faultline ab --git "$tree" --series data..mended --append quiet "${point[@]}" --smallest 5 --out out
	names '#error planted'
	grep -Eq "^ *1 +$(hash_of broken) .*mm: broken" <<<"$output"
	grep -q planted "$(grep -o '/.*build.log' <<<"$output")"
	[ "$(field base out) $(field other out) $(field verdict out --smallest 5)" = "$(hash_of data mended) same" ]
	[[ $(fact out unbuilt_before) == *"$(hash_of broken)"* ]]
	[ "$(grep -l '^cmdline,.* quiet' out/*/boot-1/boot.csv | wc -l)" = 2 ]
}

@test "a kernel is built once for each config" {
	exits 0 faultline ab --git "$tree" --kernel k=base "${point[@]}" --out first
	rm -r cache/trees
	exits 0 faultline ab --git "$tree" --kernel k=base "${point[@]}" --out second
	[ ! -e cache/trees ]
	printf '%s\r\n' CONFIG_MINE=y '# CONFIG_PRINTK is not set' 'CONFIG_EFI_SBAT_FILE="kernel.sbat"' | gzip >config.gz
	exits 0 faultline ab --git "$tree" --config config.gz --kernel k=base "${point[@]}" --out third
	names CONFIG_PRINTK CONFIG_EFI_SBAT_FILE
	fails grep SBAT third/k/boot-1/config.txt
	grep -qx CONFIG_MINE=y third/k/boot-1/config.txt
	[ "$(grep -w CONFIG_PRINTK third/k/boot-1/config.txt | tail -1)" = CONFIG_PRINTK=y ]
}

@test "an interrupted build ends its compilers, and is no verdict on the commit" {
	STUB_WAITS=$PWD/compiler "$FAULTLINE" ab --git "$tree" --kernel k=base "${point[@]}" --out out 3>&- &
	await test -s compiler
	kill $!
	status=0
	wait $! || status=$?
	[ $status = 3 ]
	await fails kill -0 "$(<compiler)"
	exits 0 faultline ab --git "$tree" --kernel k=base "${point[@]}" --out out
}

@test "an interrupted build goes on where it was, without its half-written object" {
	compiler slow <<-END
		[[ \$1 == *speed.c ]] || exec cp "\$@"
		echo half >"\$2"
		bash -c 'echo \$\$ >"$PWD/pid" && exec sleep 60'
		echo half >"\$2"
	END
	STUB_CC=$PWD/slow "$FAULTLINE" ab --git "$tree" --kernel k=base "${point[@]}" --out out 3>&- &
	await test -s pid
	kill $!
	wait $! || true
	AWAIT_SECONDS=30 await fails kill -0 "$(<pid)"
	exits 0 build base
	[ "$(compiled base)" = speed.o ]
	image_is base plain
}

@test "a compiler that outlives kill -9 cannot spoil the next commit's kernel" {
	mkfifo started go written
	compiler orphan <<-END
		[[ \$1 == *speed.c ]] || exec cp "\$@"
		text=\$(<"\$1")
		exec >/dev/null 2>&1
		echo >"$PWD/started"
		read -r <"$PWD/go"
		echo "\$text" >"\$2"
		echo >"$PWD/written"
	END
	compiler overtaken <<-END
		cp "\$@"
		[[ \$1 == *speed.c ]] || exit 0
		echo >"$PWD/go"
		read -r <"$PWD/written"
	END
	STUB_CC=$PWD/orphan "$FAULTLINE" ab --git "$tree" --kernel k=base "${point[@]}" --out out 3>&- &
	read -r <started
	kill -9 $!
	STUB_CC=$PWD/overtaken exits 0 build guilty
	image_is guilty slower
}

@test "nothing that a killed build or checkout left is used again" {
	exits 0 build base
	mkdir bin
	compiler bin/git <<-END
		[[ \$* == *read-tree* ]] || exec $(type -P git) "\$@"
		touch "\$GIT_INDEX_FILE.lock" "\$2/GNUmakefile"
		kill -9 \$PPID
	END
	PATH=$PWD/bin:$PATH exits 137 build comment
	exits 0 build comment
	compiler bin/make <<-END
		$(type -P make) "\$@"
		[[ \$* == *Image* ]] || exit 0
		find "$PWD/cache/trees" -name speed.o -exec truncate -s 3 {} +
		kill -9 \$PPID
	END
	rm bin/git
	PATH=$PWD/bin:$PATH exits 137 build guilty
	exits 0 build guilty
	image_is guilty slower
	[ "$(find cache/trees -name speed.o | wc -l)" = 1 ]
}

@test "a server that a build leaves running holds up neither it nor the next" {
	mkfifo quit
	compiler caching <<-END
		[[ \$1 != *speed.c ]] || { read -r <"$PWD/quit" & }
		cp "\$@"
	END
	status=0
	STUB_CC=$PWD/caching timeout 60 "$FAULTLINE" ab --git "$tree" --series base..comment "${point[@]}" --smallest 5 --out out 3>&- || status=$?
	echo >quit
	[ $status = 0 ]
}

@test "a failure of the machine stops the build with its cause, and is not the commit's" {
	compiler failing <<-'END'
		[[ $MESSAGE != kill ]] || kill -9 $$
		echo "$MESSAGE" >&2
		exit 1
	END
	export STUB_CC=$PWD/failing MESSAGE
	while IFS='|' read -r cause MESSAGE; do
		exits 3 series base..comment
		names "$cause" FAULTLINE_CACHE
		fails names skipped
	done <<-END
		space|mm/a.c:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device
		quota|{standard input}: Fatal error: can't write 4 bytes to section .text of mm/a.o: 'Disk quota exceeded'
		Read-only|mkdir: cannot create directory 'mm': Read-only file system
		denied|Fatal error: can't create mm/a.o: Permission denied
		memory|gcc: fatal error: Killed signal terminated program cc1
		memory|collect2: fatal error: ld terminated with signal 9 [Killed]
		memory|clang: error: unable to execute command: Killed
		memory|cc1: out of memory allocating 65536 bytes after a total of 1048576 bytes
		memory|kill
	END
	MESSAGE='kill' exits 128 faultline bisect --git "$tree" --kernel good=base --kernel bad=guilty "${point[@]}" --out out
	for MESSAGE in '   12 | // fails with: No space left on device' '/bin/sh: 1: scripts/a.sh: Permission denied' \
		'gcc: internal compiler error: Segmentation fault signal terminated program cc1'; do
		exits 125 faultline bisect --git "$tree" --kernel good=base --kernel bad=guilty "${point[@]}" --out out
	done
}

@test "a full cache is named, even if the compiler does not name it" {
	unshare -m true || skip 'needs to mount'
	mkdir cache
	compiler filling <<-'END'
		[[ $1 == *speed.c ]] && grep -q slower "$1" || exec cp "$@"
		cat /dev/zero >"$2.tmp" 2>/dev/null
	END
	STUB_CC=$PWD/filling exits 3 in_small cache 4m "$FAULTLINE" ab --git "$tree" --series base..data "${point[@]}" --out out
	names space "$PWD/cache"
	fails names skipped
}

@test "a tool that the config calls for is named before anything is compiled" {
	mkdir bin
	for tool in env git make gcc flex bison bc; do ln -s "$(type -P $tool)" bin; done
	printf '%s\n' CONFIG_64BIT=y CONFIG_KERNEL_LZO=y >config
	exits 3 env PATH="$PWD/bin" "$FAULTLINE" ab --git "$tree" --config config --kernel k=base "${point[@]}" --out out
	names lzop
	[ -z "$(compiled base)" ]
}

@test "bisect finds the first bad commit by itself, though a later one adds to the slowdown" {
	exits 0 faultline bisect --git "$tree" --kernel good=base --kernel bad=accomplice "${point[@]}" --out out
	# As git words it, for scripts.
	says "$(git -C "$tree" rev-parse guilty) is the first bad commit"
	names 69%
	exits 125 faultline bisect --git "$tree" --kernel good=guilty --kernel bad=mended "${point[@]}" --smallest 5 --out out
}

@test "bisect names the reference that did not boot, crashed or could not be compared" {
	mkdir dead
	judge() {
		exits 125 faultline bisect --kernel "old=$1" --kernel "slow=$2" --kernel "new=$3" "${@:4}" --out out
		output=$(grep ^skip: <<<"$output")
		fails names slower
	}
	exits 125 faultline bisect --git "$tree" --kernel good=unbootable --kernel bad=also-unbootable "${point[@]}" --out out
	output=$(grep ^skip: <<<"$output")
	says 'good did not boot; bad did not boot'
	judge dead dead "$BATS_FILE_TMPDIR/plain" "${point[@]}"
	says 'old did not boot; slow did not boot'
	judge "$recorded"/crashes/{none,panic,none} hugetlb_fork --tasks 1 --set touches=4 --no-explain
	says 'slow crashed'
	judge "$BATS_FILE_TMPDIR"/{plain,slower,plain} --exact mprotect --pages base --size 12K
	says 'skipped on old: it was not recorded'
	cp -r "$BATS_FILE_TMPDIR/slower" other
	sed -i 's/,time,[0-9]*,ok,/,time,99,ok,/' other/*/trials.csv
	judge "$BATS_FILE_TMPDIR/plain" other other "${point[@]}"
	names versions 99
	judge "$BATS_FILE_TMPDIR"/{plain,slower} other "${point[@]}"
	names versions 99
}

@test "bisect stops if this machine cannot store a boot, and skips no kernel for it" {
	exits 128 prlimit --fsize=600 "$FAULTLINE" bisect --kernel "good=$BATS_FILE_TMPDIR/plain" \
		--kernel "bad=$BATS_FILE_TMPDIR/slower" --kernel "new=$BATS_FILE_TMPDIR/plain" "${point[@]}" --out out
	names 'File too large'
}

@test "bisect names the function that the first bad commit slowed" {
	exits 0 faultline bisect --git "$tree" --kernel good=accomplice --kernel bad=profiled --exact mprotect --pages base --size 512K --out out
	names "$(git -C "$tree" rev-parse profiled)" do_mprotect_pkey
}

@test "git bisect run finds the commit, past a kernel that does not boot" {
	git init -q .
	for recording in plain ./plain bin ././plain slower ./slower; do
		echo "$BATS_FILE_TMPDIR/$recording" >kernel
		commit "$recording" kernel
	done
	cat >judge <<-END
		#!/bin/sh
		'$FAULTLINE' bisect --kernel 'good=$BATS_FILE_TMPDIR/plain' --kernel 'bad=$BATS_FILE_TMPDIR/slower' \\
			--kernel "new=\$(cat kernel)" ${point[*]} --out steps
		status=\$?
		echo \$status >>statuses
		exit \$status
	END
	chmod +x judge
	git bisect start HEAD HEAD~5
	exits 0 git bisect run ./judge
	[ "$(sort -nu statuses | xargs)" = '0 1 125' ]
	[ "$(git log -1 --format=%s refs/bisect/bad)" = slower ]
	exits 128 faultline bisect --no-such-option
}
