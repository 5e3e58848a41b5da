# SPDX-License-Identifier: GPL-2.0-only
# A machine to run `make stress` on: Debian on a disk that outlives its boots, two nodes, four CPUs.
# Making the disk takes root.

: "${top:?tests/helpers.bash comes first}"
PATH=$PATH:/usr/sbin:/sbin

# Prints the folder of a Debian system with what a user would install, made once.
debian_system() {
	local packages=make,gcc,libc6-dev,libnuma-dev,libhwloc-dev,pkg-config,gnuplot-nox,fonts-dejavu-core
	local folder=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}/stock/debian
	if [ ! -d "$folder" ]; then
		rm -rf "$folder.part"
		mkdir -p "${folder%/*}"
		# shellcheck disable=SC2016
		mmdebstrap --quiet --variant=essential --include="mount,$packages" bookworm "$folder.part" \
			"$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)" >&2
		mv "$folder.part" "$folder"
	fi
	echo "$folder"
}

# Usage: make_disk MAKE_ARGUMENT...  Each boot of ./disk then runs `make stress` with them.
make_disk() {
	cp -a "$(debian_system)" root
	make -s -C "$top" dist NAME=faultline-stock
	mkdir root/faultline
	tar -xf "$top/faultline-stock.tar.gz" -C root/faultline --strip-components=1
	rm "$top/faultline-stock.tar.gz"
	cp "$top/tests/stock/init.sh" root/init
	printf '%s\n' "$@" >root/arguments
	# Compiling under emulation would take longer than the measurements.
	chroot root env -i PATH=/usr/bin make -s -C /faultline -j"$(nproc)" >/dev/null
	mke2fs -q -t ext4 -d root disk 4G >/dev/null
	rm -rf root
}

# Usage: boot_disk IMAGE  Prints the console.  setup/emulator_faults.c has the reason for -cx16 and maxcpus.
boot_disk() {
	local node nodes=()
	for node in 0 1; do
		nodes+=(-object "memory-backend-ram,id=m$node,size=3G" -numa "node,memdev=m$node,cpus=$((2 * node))-$((2 * node + 1))")
	done
	timeout --foreground 3600 qemu-system-x86_64 -nodefaults -display none -no-reboot -accel tcg -cpu qemu64,-cx16 \
		-smp 4,sockets=2 -m 6G "${nodes[@]}" -serial stdio \
		-drive file=disk,format=raw,if=none,id=disk -device nvme,drive=disk,serial=disk -kernel "$1" \
		-append 'root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 quiet panic=-1 tsc=reliable no_timer_check maxcpus=1 noreplace-smp' \
		</dev/null | sed -u 's/\r//g'
}

# Copies results/ and report/ off the disk.
read_disk() {
	debugfs -R 'rdump /faultline/results /faultline/report .' disk 2>/dev/null
}
