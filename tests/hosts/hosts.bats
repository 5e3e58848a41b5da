#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Stock kernels: in QEMU, and on guests that stand in for servers, over ssh on loopback.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

server=$("$top/tests/hosts/build.sh")
{ read -r old && read -r new; } <"$server/releases"
plan=(page_fault1 --mode process --tasks 1 --size 4M --pages base --time 0.05 --repeat 2 --boots 1)
export FAULTLINE_SSH="ssh -F $BATS_TEST_TMPDIR/ssh_config"

# Usage: start_server NAME [QEMU_OPTION...]
start_server() {
	local port=$((20000 + RANDOM % 10000))
	while (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
	"${emulator[@]}" -m 1G -serial "file:$1.log" "${@:2}" \
		-kernel "$server/boot/vmlinuz-$old" -initrd "$server/boot/initrd.img-$old" -append 'console=ttyS0 quiet own=option' \
		-drive "file=$server/boot.tar,format=raw,if=virtio,readonly=on" \
		-nic "user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" 3>&- &
	guests+=($!)
	printf '%s\n' "Host $1" 'HostName 127.0.0.1' "Port $port" 'User root' "IdentityFile $server/key" 'IdentitiesOnly yes' \
		'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'ConnectTimeout 5' 'LogLevel ERROR' >>ssh_config
}

on() {
	ssh -F ssh_config "$@"
}

teardown() {
	for guest in "${guests[@]}"; do
		kill "$guest" 2>/dev/null || true
		wait "$guest" || true
	done
}

@test "two stock kernels compare end to end in QEMU" {
	output=$(faultline ab --kernel "old=$server/boot/vmlinuz-$old" --kernel "new=$server/boot/vmlinuz-$new" "${plan[@]}" --explain --out out 2>&1) || [ $? = 1 ]
	says "Other: new ($new"
	says "Base: old ($old"
	field change_pct out | head -1 | equals "$(change_between out/old out/new)"
	values out/old profile_samples | within 1 1e9
	values out/new lock_events_lost | within 0 0
}

@test "a fleet of two under GNU parallel kexecs between releases, and is compared within each host" {
	start_server one
	start_server two
	await on one true
	await on two true
	exits 2 faultline ab --host one --kernel "a=$old" --kernel "b=$new" --out o
	says 'will REBOOT one until the verdicts are settled, with kexec,'
	says 'needs --yes'
	exits 2 faultline ab --host one --kernel a=9.9.9 --out o --yes
	says "installed there: $old $new"

	# The second kernel is an image from here, with an option of its own.
	parallel --will-cite -q "$FAULTLINE" ab --host {} --yes --kernel "old=$old" --kernel "new=$server/boot/vmlinuz-$new" \
		--append "new=added='a \$b'" "${plan[@]}" --out 'fleet/{}' ::: one two || true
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
	await on one true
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
	await on one true
	# A reset starts the old kernel; the command for the second one only turns the machine off.
	# shellcheck disable=SC2016
	exits 3 faultline ab --host one --yes --kernel "a=$old" --kernel "b=$old" "${plan[@]}" --out out --boot-timeout 45 \
		--boot-command '(sleep 1; [ "$LABEL" = a ] && reboot -f; poweroff -f) >/dev/null 2>&1 &'
	says 'did not come back'
	values out/a rate | within 1 1e9

	start_server two
	await on two true
	exits 3 faultline ab --host two --yes --kernel "b=$new" "${plan[@]}" --out wrong --boot-command '(sleep 1; reboot -f) >/dev/null 2>&1 &'
	says 'with `(sleep 1; reboot -f)'
	says "came back with $old"
}

@test "a kernel without an initrd is refused before any reboot, unless it is said to need none" {
	start_server one
	await on one true
	boot=$(on one cat /proc/sys/kernel/random/boot_id)
	on one ": >/boot/initrd.img-$new"
	for kernel in "$new" "$server/boot/vmlinuz-$new"; do
		exits 2 faultline ab --host one --yes --kernel "a=$old" --kernel "b=$kernel" "${plan[@]}" --out out
		says 'or --initrd b=none if this kernel needs none'
	done
	[ "$(on one cat /proc/sys/kernel/random/boot_id)" = "$boot" ]
	# This kernel does need one, so the console shows that it was given none.
	"$FAULTLINE" ab --host one --yes --kernel "b=$new" --initrd b=none "${plan[@]}" --out out >/dev/null 2>&1 3>&- &
	guests+=($!)
	await grep -q 'Unable to mount root' one.log
}

@test "a lost connection is not a crash, and a crash is" {
	start_server one
	await on one true
	options=(ab --host one --yes --kernel "k=$old" --time 0.01 --repeat 1 --boots 1 --boot-command '(sleep 1; reboot -f) >/dev/null 2>&1 &')
	# shellcheck disable=SC2016
	exits 3 faultline "${options[@]}" --out dropped --exec 'for pid in $(pidof dropbear); do [ $pid = 1 ] || kill -9 $pid; done'
	says 'the connection was lost, and one is still in the same boot'
	[ ! -e dropped/k/boot-1/trials.csv ]
	exits 1 faultline "${options[@]}" --out crashed --exec 'echo 1 >/proc/sys/kernel/panic; echo c >/proc/sysrq-trigger'
	says 'the machine went down'
}
