#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `ab` with KVM, on any machine: QEMU emulates AMD's SVM, so it runs inside an emulated guest.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../../helpers.bash"

server=$("$top/tests/hosts/build.sh")
release=$(tail -1 "$server/releases")

# One CPU, so that no code is patched under another.  Emulated SVM can lose a timer interrupt, which
# stops a one-shot timer for good; so the tick is periodic.  This fails if the heartbeat stops all
# the same.  A hang of faultline leaves it beating.
boot_outer_guest() {
	: >console.log
	"${emulator[@]}" -cpu 'qemu64,-cx16,+svm,+npt' -m 4G -no-reboot -serial file:console.log -serial file:work.tar.gz \
		-kernel root/vmlinuz -initrd initrd -append 'console=ttyS0 quiet panic=-1 cryptomgr.notests tsc=reliable no_timer_check nohz=off highres=off' </dev/null &
	local qemu=$! frozen=0
	while sleep 1 && kill -0 $qemu 2>/dev/null; do
		((EPOCHSECONDS - $(stat -c %Y console.log) < 90)) || { frozen=1 && kill -KILL $qemu; }
	done
	cat console.log
	((!frozen)) || echo '# the outer guest froze' >&3
	wait $qemu
}

# Usage: with_kvm <SCRIPT  Runs it in an empty folder, which it brings back.  The kernel is also /vmlinuz.
with_kvm() {
	mkdir -p root/{bin,usr/bin,usr/share/qemu,proc,sys,dev,tmp,run,work}
	cp "$(command -v busybox)" root/bin/
	cp "$(command -v qemu-system-x86_64)" root/usr/bin/
	cp "$FAULTLINE" root/usr/bin/faultline
	ldd root/usr/bin/* | grep -o '[[:space:]]/[^ ]*' | sort -u | xargs cp -L --parents -t root
	cp /usr/share/seabios/bios-256k.bin /usr/share/qemu/{linuxboot_dma,kvmvapic}.bin root/usr/share/qemu/
	cp "$server/kvm/$release"/* root/
	cp "$server/boot/vmlinuz-$release" root/vmlinuz
	cat >root/script
	cat >root/init <<-'END'
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		export PATH=/usr/bin:/bin
		mount -t proc proc /proc
		mount -t sysfs sysfs /sys
		mount -t devtmpfs dev /dev
		unxz /*.ko.xz
		for module in irqbypass kvm kvm-amd; do insmod /$module.ko; done
		while sleep 5; do echo -n .; done &
		cd /work && timeout 1200 sh /script
		stty -F /dev/ttyS1 raw
		tar -cz . >/dev/ttyS1
		reboot -f
	END
	chmod +x root/init
	(cd root && find . | cpio -o -H newc -R 0:0 --quiet) >initrd
	boot_outer_guest || boot_outer_guest || boot_outer_guest
	tar -xf work.tar.gz
}

@test "ab uses KVM where it works, and says why not where it does not" {
	with_kvm <<-'END'
		faultline ab --kernel a=/vmlinuz --kernel b=/vmlinuz page_fault1 --mode process --tasks 2 --size 4M --pages base \
			--nodes 2 --numa remote --time 0.05 --repeat 1 --boots 1 --boot-noise 1000 --boot-timeout 500 --out out
		echo $? >status
		faultline ab --kernel a=/vmlinuz --footprint discard --size 200M --repeat 1 --boot-timeout 500 --out memory
		faultline check --kernel a=/vmlinuz hotplug_alloc --boot-timeout 1 >races.txt 2>&1 # only for what it says first
		mkdir /etc && echo user:x:1000:1000::/:/bin/sh >/etc/passwd
		su user -c '/usr/bin/faultline doctor' >user.txt 2>&1
		mount --bind /dev/null /dev/kvm
		faultline ab --kernel a=/vmlinuz brk --dry-run >default.txt 2>&1
		faultline ab --kernel a=/vmlinuz brk --dry-run --accel kvm >forced.txt 2>&1
	END
	[ "$(<status) $(fact out engine)" = '0 QEMU with KVM' ]
	[ "$(grep -hE '^(cpus|nodes|hypervisor),' out/*/*/boot.csv | sort -u | xargs)" = 'cpus,2,1 hypervisor,KVM,1 nodes,2,1' ]
	[ "$(values out pages_placed | xargs)" = '100 100' ]
	values out faults | within 0.99 1.1
	[ "$(fact memory accelerator)" = KVM ]
	values memory footprint.page_tables | within $((400 << 10)) $((500 << 10))
	values memory leaked | equals 0
	fails grep unstable out/*/*/console.log
	output=$(<races.txt)
	names Races emulation
	output=$(<user.txt)
	names /dev/kvm 'Permission denied' group
	output=$(<default.txt)
	names /dev/kvm machine 'QEMU emulation'
	output=$(<forced.txt)
	names '--accel kvm' /dev/kvm machine
}
