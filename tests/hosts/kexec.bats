#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `ab --host` on one server.
# shellcheck source=tests/hosts/servers.bash
source "$BATS_TEST_DIRNAME/servers.bash"

@test "a host is rebooted only with consent, into a kernel that it can boot, and is left clean" {
	start_server one
	await_server one
	boot=$(on one cat /proc/sys/kernel/random/boot_id)
	exits 2 faultline ab --host one --kernel "a=$old" --kernel "b=$new" --out out
	names REBOOT one kexec --yes
	exits 2 faultline ab --host one --kernel a=9.9.9 --out out --yes
	names "$old" "$new"
	on one "mv /boot/initrd.img-$new /initrd && : >/boot/initrd.img-$new"
	for kernel in "$new" "$server/boot/vmlinuz-$new"; do
		exits 2 faultline ab --host one --yes --kernel "a=$old" --kernel "b=$kernel" "${plan[@]}" --out out
		names '--initrd b=none'
	done
	[ "$(on one cat /proc/sys/kernel/random/boot_id)" = "$boot" ]

	on one "mv /initrd /boot/initrd.img-$new"
	exits 0 faultline ab --host one --yes --kernel "new=$server/boot/vmlinuz-$new" --append "new=added='a \$b'" "${plan[@]}" --out out
	[ "$(fact out release) $(trials out status | xargs)" = "$new ok" ]
	[ "$(on one cat /proc/cmdline)" = "console=ttyS0 quiet own=option faultline.append added='a \$b'" ]
	exits 2 faultline ab --host one --yes --kernel "old=$old" --append old=sysctl.vm.swapiness=10 "${plan[@]}" --out refused
	names sysctl.vm.swapiness=10 'parameter not found'
	[ -z "$(on one 'ls -A /tmp /run | grep faultline')" ]
}
