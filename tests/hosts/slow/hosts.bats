#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Fleets, boot commands, and servers that go wrong.
# shellcheck source=tests/hosts/servers.bash
source "$BATS_TEST_DIRNAME/../servers.bash"

@test "two stock kernels compare end to end in QEMU" {
	exits 0 faultline ab --kernel "old=$server/boot/vmlinuz-$old" --kernel "new=$server/boot/vmlinuz-$new" "${plan[@]}" --explain --out out
	[ "$(fact out/old release) $(fact out/new release)" = "$old $new" ]
	field change_pct out | head -1 | equals "$(change_between out/old out/new)"
	values out/old profile_samples | within 1 1e9
	values out/new lock_events_lost | within 0 0
}

@test "a fleet of two under GNU parallel kexecs between releases, and is compared within each host" {
	start_server one
	start_server two
	await_server one two
	# The second kernel is an image from here, with an option of its own.
	parallel --will-cite -q "$FAULTLINE" ab --host {} --yes --kernel "old=$old" --kernel "new=$server/boot/vmlinuz-$new" \
		--append "new=added='a \$b'" "${plan[@]}" --out 'fleet/{}' ::: one two
	[ "$(field host fleet/* | xargs)" = 'one two' ]
	field change_pct fleet/* | head -1 | equals "$(change_between fleet/one/{old,new})"
	field change_pct fleet/* | tail -1 | equals "$(change_between fleet/two/{old,new})"
	grep -qF "release,$old," fleet/two/old/boot-1/boot.csv
	grep -qF "release,$new," fleet/two/new/boot-1/boot.csv
	[ "$(on one cat /proc/cmdline)" = "console=ttyS0 quiet own=option faultline.append added='a \$b'" ]
	[ -z "$(on one 'ls -A /tmp /run | grep faultline')" ]
}

@test "a finding on a host is profiled in one more boot of each kernel" {
	start_server one
	await_server one
	# shellcheck disable=SC2016 # the host expands it
	exits 1 faultline ab --host one --yes --kernel "a=$old" --kernel "b=$old" --append b=slow --out out --time 0.05 --repeat 1 \
		--exec 'seq 100000 >/dev/null; grep -qw slow /proc/cmdline && echo 100.0 || echo 1000.0' --pick '[0-9.]+' --unit op/s
	[ "$(cd out/b && echo *)" = 'boot-1 boot-2 evidence-3' ]
	values out/a/evidence-3 profile_samples | within 1 1e9
	values out/b/evidence-3 profile_samples | within 1 1e9
	[ "$(field other_boots out)" = 2 ]
}

@test "a boot command is checked for the kernel it gives, and a host that does not come back is reported" {
	start_server one
	await_server one
	# A reset starts the old kernel; the command for the second one only turns the machine off.
	# shellcheck disable=SC2016
	exits 3 faultline ab --host one --yes --kernel "a=$old" --kernel "b=$old" "${plan[@]}" --out out --boot-timeout 45 \
		--boot-command '(sleep 1; [ "$LABEL" = a ] && reboot -f; poweroff -f) >/dev/null 2>&1 &'
	names one --boot-timeout
	values out/a rate | within 1 1e9

	start_server two
	await_server two
	exits 3 faultline ab --host two --yes --kernel "b=$new" "${plan[@]}" --out wrong --boot-command '(sleep 1; reboot -f) >/dev/null 2>&1 &'
	names 'reboot -f' "$old"
}

@test "a lost connection is not a crash, and a crash is" {
	start_server one
	await_server one
	options=(ab --host one --yes --kernel "k=$old" --time 0.01 --repeat 1 --boots 1 --boot-command '(sleep 1; reboot -f) >/dev/null 2>&1 &')
	# shellcheck disable=SC2016
	exits 3 faultline "${options[@]}" --out dropped --exec 'for pid in $(pidof dropbear); do [ $pid = 1 ] || kill -9 $pid; done'
	names connection
	[ ! -e dropped/k/boot-1/trials.csv ]
	exits 1 faultline "${options[@]}" --out crashed --exec 'echo 1 >/proc/sys/kernel/panic; echo c >/proc/sysrq-trigger'
	[ "$(trials crashed status)" = failed ]
	[ -n "$(trials crashed kernel_complaint)" ]
}

@test "a kernel that is said to need no initrd gets none" {
	start_server one
	await_server one
	# This kernel does need one, so the console shows that it was given none.
	"$FAULTLINE" ab --host one --yes --kernel "b=$new" --initrd b=none "${plan[@]}" --out out >/dev/null 2>&1 3>&- &
	guests+=($!)
	await grep -q 'Unable to mount root' one.log
}

@test "settings take turns on a host's running kernel, with no reboot, and are put back" {
	start_server one
	await_server one
	before=$(on one cat /proc/sys/kernel/random/boot_id /proc/sys/vm/swappiness)
	exits 1 faultline ab --host one --yes --setting low=vm.swappiness=10 --setting high=vm.swappiness=100 --out out --time 0.05 --repeat 1 \
		--no-explain --exec 'cat /proc/sys/vm/swappiness' --pick '[0-9]+' --unit s
	field change_pct out | head -1 | within 899 901
	[ "$(on one cat /proc/sys/kernel/random/boot_id /proc/sys/vm/swappiness)" = "$before" ]
}
