# SPDX-License-Identifier: GPL-2.0-only
# A machine to run `make stress` on: Debian on a disk that outlives its boots.
# Making the disk takes root.

: "${top:?tests/helpers.bash comes first}" "${emulator:?}"
PATH=$PATH:/usr/sbin:/sbin

# Usage: debian_system NAME MMDEBSTRAP_OPTION...  Prints the folder of that system, made once.
debian_system() {
	local lock descriptor folder=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}/stock/$1
	mkdir -p "${folder%/*}"
	(
		exec {lock}>"$folder.lock"
		flock "$lock"
		[ ! -d "$folder" ] || exit 0
		rm -rf "$folder.part"
		# mmdebstrap hands a descriptor to /bin/sh, which takes none above 9.  bats and make hold several of those.
		for descriptor in {3..9}; do exec {descriptor}>&-; done
		# shellcheck disable=SC2016
		mmdebstrap --quiet "${@:2}" bookworm "$folder.part" \
			"$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)" >&2 && mv "$folder.part" "$folder"
	) && echo "$folder"
}

# Makes ./root: Debian with what a user would install, and faultline built in it.
# With FROM_SCRATCH=yes, all of the tarball is compiled there.
make_root() {
	local packages=mount,make,gcc,libc6-dev,libnuma-dev,libhwloc-dev,zlib1g-dev,gnuplot-nox,fonts-dejavu-core
	cp -a "$(debian_system debian --variant=essential --include=$packages)" root
	unpack_source root/faultline
	# Our objects would not link against another release's libraries.
	if [[ -n ${FROM_SCRATCH:-} || $(</etc/debian_version) != 12.* ]]; then rm -r root/faultline/build; fi
	# Compiling under emulation would take longer than the measurements.
	chroot root env -i PATH=/usr/bin make -s -C /faultline -j"$(nproc)" WERROR="${WERROR:-}" >/dev/null
}

# Usage: pack_root COMMAND...  Turns ./root into ./disk, each boot of which runs the command in /faultline.
pack_root() {
	cp "$top/tests/stock/init.sh" root/init
	printf '%q ' "$@" >root/command
	mke2fs -q -t ext4 -d root disk 12G >/dev/null
	rm -rf root
}

# Usage: make_disk MAKE_ARGUMENT...  Each boot of ./disk then runs `make stress` with them.
make_disk() {
	make_root
	pack_root make stress "$@" "WERROR=${WERROR:-}"
}

# Usage: boot_once IMAGE DISK QEMU_OPTION...  Prints the console.  Any oops ends the boot, which might otherwise hang.
# APPEND has more words for the kernel's command line.
boot_once() {
	timeout --foreground "${BOOT_SECONDS:-3600}" "${emulator[@]}" -no-reboot "${@:3}" -serial stdio \
		-drive "file=$2,format=raw,if=none,id=disk,cache=unsafe" -device nvme,drive=disk,serial=disk -kernel "$1" \
		-append "root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 quiet oops=panic panic=-1 cryptomgr.notests tsc=reliable no_timer_check maxcpus=1 noreplace-smp ${APPEND:-}" \
		</dev/null | sed -u 's/\r//g'
}

# Usage: boot_disk IMAGE  With four CPUs on two nodes.  Prints the console, and fails unless `make stress` came to its end.
# Opening a perf event patches the kernel's code, which can end in the emulator's stale int3
# (setup/testbed/qemu_faults.c).  As under `ab`, that boot is discarded and made again.
# One thread for all vCPUs has no such race, but hides most of what the IPIs cost.
boot_disk() {
	local attempt node shape=(-smp '4,sockets=2' -m 6G)
	for node in 0 1; do
		shape+=(-object "memory-backend-ram,id=m$node,size=3G" -numa "node,memdev=m$node,cpus=$((2 * node))-$((2 * node + 1))")
	done
	for attempt in 1 2 3 4; do
		cp --sparse=always disk disk.booted || return 3
		boot_once "$1" disk.booted "${shape[@]}" >console
		grep -A5 'int3: 0000 \[#1\]' console || break
		echo "The emulator crashed boot $attempt of $1."
	done
	cat console
	grep -q '^make stress exited' console && mv disk.booted disk || return 3
}

# Copies results/ and report/ off the disk.
read_disk() {
	debugfs -R 'rdump /faultline/results /faultline/report .' disk 2>/dev/null
}
