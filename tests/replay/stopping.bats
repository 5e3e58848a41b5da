#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `ab` spends its boots on, when it stops, and how it goes on after an interruption.
# shellcheck source=tests/replay/replay.bash
source "$BATS_TEST_DIRNAME/replay.bash"

good=$recorded/mprotect/good
bad=$recorded/mprotect/bad # slower from 400K on
toggle=(mprotect --exact --pages base)

# Usage: sizes_in FOLDER METRIC  In KiB.
sizes_in() {
	point_values "$@" | awk -F, '{ print $5 / 1024 }' | sort -nu | xargs
}

@test "equal kernels take two boots each" {
	exits 0 replay "$good" "$good" "${toggle[@]}" --size 256K --smallest 5
	[ "$(field verdict out --smallest 5) $(boots_in out/good) $(boots_in out/bad)" = 'same boot-1 boot-2 boot-1 boot-2' ]
}

@test "a point that two boots have settled is not counted again, and an open one is" {
	scaled noisy '(kib == 64 ? 1 + (boot - 2) / 50 : 1)'
	exits 0 replay "$good" noisy "${toggle[@]}" --size 64K,256K --smallest 5
	[ "$(sizes_in out/bad/boot-2 instructions)" = '64 256' ]
	[ "$(sizes_in out/bad/boot-3 instructions)" = 64 ]
	[ "$(field verdict out --smallest 5 | xargs)" = 'same same' ]
}

@test "an earlier command's open point does not keep the boots going" {
	scaled noisy '(kib == 64 ? 1 + (boot - 2) / 5 : 1)'
	exits 0 replay "$good" noisy "${toggle[@]}" --size 64K --boots 2
	exits 0 replay "$good" noisy "${toggle[@]}" --size 256K --smallest 5
	[ "$(field verdict out --smallest 5 | xargs)" = 'unresolved same' ]
	[ "$(boots_in out/bad)" = 'boot-1 boot-2 boot-3 boot-4' ]
}

@test "a budget ends the boots before the round that would overrun it, and says how to get more" {
	scaled noisy '1 + (boot - 2) / 20'
	# A round is two boots of five seconds and their trials of one.
	for case in 20:1 23:1 24:2 35:2; do
		rm -rf out
		exits 0 replay "$good" noisy "${toggle[@]}" --size 64K --smallest 5 --budget "${case%:*}"
		[ "$(field other_boots out)" = "${case#*:}" ]
		names --budget --boots
	done
}

@test "what does not fit in a budget is left out and named, and is no pass" {
	exits 3 replay "$good" "$good" "${toggle[@]}" --size 32K..1M --smallest 5 --budget 12 --boots 2
	says '--budget leaves out 4 of 6 points, in mprotect'
	says 'does not fit in --budget): mprotect'
	[ "$(sizes_in out/bad instructions)" = '32 1024' ]
}

@test "a point that would need far more boots than there is time for is given up" {
	scaled noisy '1 + (boot - 2) / 5'
	exits 0 replay "$good" noisy "${toggle[@]}" --size 64K --budget 240
	[ "$(field verdict out) $(field other_boots out)" = 'unresolved 3' ]
}

@test "given a range, the onset is found, and the findings are profiled unasked" {
	exits 1 replay "$good" "$bad" "${toggle[@]}" --size 32K..1M --smallest 5 --report r
	[ "$(field verdict out --smallest 5 | xargs)" = 'same same same same slower slower' ]
	names size=256K size=512K do_mprotect_pkey
	grep -qw do_mprotect_pkey r/report.txt
	[ "$(boots_in out/bad)" = 'boot-1 boot-2 evidence-3' ]
	[ "$(sizes_in out/bad/evidence-3 profile_samples)" = '512 1024' ]
	[ "$(trials out/bad/evidence-3 pass | uniq)" = profile ]
}

@test "later boots run only the two sizes below the onset, while those are open" {
	scaled noisy '(kib > 256 ? 1.2 : 1 + (boot - 2) / 20)'
	exits 1 replay "$good" noisy "${toggle[@]}" --size 32K..1M --smallest 5
	[ "$(sizes_in out/bad/boot-2 instructions)" = '32 64 128 256 512 1024' ]
	[ "$(sizes_in out/bad/boot-3 instructions)" = '128 256' ]
	[ "$(sizes_in out/good/boot-3 instructions)" = '128 256' ]
}

@test "--boots is the number of boots, the last taking the evidence; a skip is said once" {
	exits 1 replay "$good" "$bad" "${toggle[@]}" --size 32K,512K --tasks 1,2 --boots 2 --smallest 5
	[ "$(trials out status ,mprotect,process,2, | uniq -c | xargs)" = '8 skipped' ]
	[ "$(grep -c 'boot-.: .*tasks=2' <<<"$output")" = 1 ]
	[ "$(boots_in out/bad)" = 'boot-1 boot-2' ]
	[ "$(sizes_in out/bad/boot-2 profile_samples)" = 512 ]
	names do_mprotect_pkey
}

@test "--no-explain, or a budget with no room for it, takes no evidence" {
	for option in --no-explain --budget=30; do
		rm -rf out
		exits 1 replay "$good" "$bad" "${toggle[@]}" --size 512K $option
		[ "$(boots_in out/bad)" = 'boot-1 boot-2' ]
	done
}

@test "an interrupted or killed run keeps what it measured, and the same command makes only the boots that it lacks" {
	options=("${toggle[@]}" --size '64K,256K' --boots 3 --smallest 5)
	for signal_and_status in 15:3 9:137; do
		rm -rf out
		REPLAY_INTERRUPT="good/boot-2 ${signal_and_status%:*}" exits "${signal_and_status#*:}" replay "$good" "$good" "${options[@]}"
		flock out cat out/*/boot-1/boot.csv out/bad/boot-2/boot.csv >finished
		exits 0 replay "$good" "$good" "${options[@]}"
		cat out/*/boot-1/boot.csv out/bad/boot-2/boot.csv | cmp - finished
		[ "$(boots_in out/bad)" = 'boot-1 boot-2 boot-3' ]
		[ "$(boots_in out/good)" = 'boot-1 boot-2 boot-2-cut1 boot-3' ]
		[ "$(sizes_in out/good/boot-2-cut1 instructions)" = 64 ]
	done
}

@test "an evidence boot that was interrupted is made by the same command, and no other boot" {
	REPLAY_INTERRUPT='bad/evidence-3 15' exits 1 replay "$good" "$bad" "${toggle[@]}" --size 512K
	cat out/*/boot-*/boot.csv >timed
	exits 1 replay "$good" "$bad" "${toggle[@]}" --size 512K
	names do_mprotect_pkey
	cat out/*/boot-*/boot.csv | cmp - timed
	[ ! -e out/bad/evidence-3/unfinished ]
}

@test "a finished run gets more boots from the same command, but none of another kernel" {
	for _ in 1 2; do
		exits 0 replay "$good" "$good" "${toggle[@]}" --size 64K --boots 1 --smallest 5
	done
	[ "$(boots_in out/bad)" = 'boot-1 boot-2' ]
	exits 2 replay "$good" "$good" "${toggle[@]}" --size 64K --append bad=other
	names out/bad
}

@test "a kernel that is added later catches up by itself" {
	options=("${toggle[@]}" --size 512K --boots 2 --no-explain)
	exits 0 replay "$good" "$good" "${options[@]}"
	exits 1 replay "$good" "$good" --kernel "late=$bad" "${options[@]}"
	[ "$(boots_in out/good) $(boots_in out/late)" = 'boot-1 boot-2 boot-1 boot-2' ]
}

@test "a kernel that catches up is not run at points that the base lacks in that boot" {
	scaled noisy '(kib == 64 ? 1 + (boot - 2) / 50 : 1)'
	scaled late '(kib == 256 ? 1 + (boot - 2) / 50 : 1)'
	options=("${toggle[@]}" --size '64K,256K' --smallest 5 --no-explain)
	exits 0 replay "$good" noisy "${options[@]}"
	[ "$(sizes_in out/good/boot-3 instructions)" = 64 ]
	exits 0 replay "$good" noisy --kernel late=late "${options[@]}"
	[[ ! -e out/late/boot-3 || $(sizes_in out/late/boot-3 instructions) == 64 ]]
	[ "$(field verdict out --smallest 5 | xargs)" = 'same same same same' ]
}

@test "kernels take turns at going first" {
	exits 0 replay "$good" "$good" "${toggle[@]}" --size 64K --boots 2 --no-explain
	[ "$(grep -oE '^(good|bad) boot-.' <<<"$output" | uniq | xargs)" = 'good boot-1 bad boot-1 bad boot-2 good boot-2' ]
}
