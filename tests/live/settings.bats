#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `ab --setting` on the running kernel, and the deadline of --budget.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

maps=/proc/sys/vm/max_map_count

state() {
	machine_state
	cat /proc/sys/vm/{min_free_kbytes,dirty_{,background_}{bytes,ratio}}
}

setup() {
	needs_root
	cd "$BATS_TEST_TMPDIR" || return
	before=$(state)
}

teardown() {
	[ -n "${before:-}" ] || return 0
	after=$(state)
	faultline restore
	[ "$after" = "$before" ]
}

# The figure is the setting, as the program sees it.
reads_setting=(--exec "cat $maps" --pick '[0-9]+' --unit ns --time 0.01 --no-explain)

@test "sides take turns on the running kernel, and the report names them by their settings" {
	exits 1 faultline ab --setting a=vm.max_map_count=70000 --setting b=vm/max_map_count=700000 --setting c=$maps=80000 \
		--setting d=vm.max_map_count=0x15f90 "${reads_setting[@]}" --boots 2 --out out --report r
	[ "$(field other_boots out/a out/b | uniq) $(field provisional out/a out/b | uniq)" = '2 no' ]
	compared '.cells[0] | .other_value / .base_value' out/a out/b | equals 10
	[ "$(fact out/d settings)" = vm.max_map_count=90000 ]
	output=$(<r/report.txt)
	says 'on vm.max_map_count=700000 than vm.max_map_count=70000'
	says --setting=bad=vm.max_map_count=700000
	fails grep -E 'REGRESSION|same boot' r/report.txt
	[ ! -e r/history.png ]
	[[ $(fact r/data/a command) == *" a=vm.max_map_count=70000 "*" c=$maps=80000 "* ]]
}

@test "a lone setting is compared with the machine as it is" {
	faultline ab --setting more=vm.max_map_count=$(($(<$maps) + 1)) "${reads_setting[@]}" "${unjudged[@]}" --out out
	[ "$(fact out/current settings)" = "vm.max_map_count=$(<$maps)" ]
}

@test "a setting that the kernel works out again is put back too" {
	faultline ab --setting more=vm.min_free_kbytes=$(($(</proc/sys/vm/min_free_kbytes) + 4096)) page_fault1 --tasks 1 \
		--mode process --size 4M --pages thp-64K,base --time 0.01 "${unjudged[@]}" --out out || [ $? = 3 ]
	[ "$(trials out/more status ,base,)" = ok ]
}

@test "a setting that zeroes its partner is put back through that" {
	faultline ab --setting bytes=vm.dirty_bytes=1000000000 --setting ratio=vm.dirty_background_ratio=7 \
		"${reads_setting[@]}" "${unjudged[@]}" --out out
	[[ $(fact out/bytes settings) == *vm.dirty_bytes=1000000000* ]]
}

@test "a bad setting is refused before anything is measured" {
	for setting in a=vm.max_map_cont=1 a=vm.max_map_count=many a=vm.max_map_count a=/etc/motd=1 a=/sys/../etc/motd=1 \
		a=vm.drop_caches=0 a=/sys/kernel/mm/transparent_hugepage/enabled=alwys; do
		exits 2 faultline ab --setting first=vm.max_map_count=70000 --setting "$setting" brk --out out
		names --setting
		[ ! -e out ]
	done
	names madvise
}

@test "after kill -9 the journal has the setting" {
	"$FAULTLINE" ab --setting a=vm.max_map_count=70001 --setting b=vm.max_map_count=70002 --exec 'touch begun; sleep 600' --out out &
	await test -e begun
	kill -9 $!
	await no_trial_left
	[ "$(<$maps)" = 70001 ]
	await faultline restore
}

@test "a budget ends a trial that would outlast it, and names the point" {
	for command in run 'ab --setting more=vm.max_map_count=70000'; do
		rm -rf out
		# shellcheck disable=SC2086
		exits 3 timeout 300 "$FAULTLINE" $command --exec 'sleep 600' --budget 2 --out out
		says 'the time of --budget is over'
		says 'not measured in time: exec'
		await no_trial_left
	done
}
