#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Other distributions' package managers, as stand-ins, and where they keep QEMU.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: stand_in MANAGER STATUS LACKED...  Like the real one, it installs all it is given or nothing.
# What ./builder lists is there only with that repository.  It logs to ./installed.
stand_in() {
	mkdir bin
	ln -s "$(command -v bash)" "$(command -v grep)" "$(command -v mkdir)" bin/
	printf '%s\n' "${@:3}" >lacked
	: >builder
	: >installed
	cat >"bin/$1" <<-END
		#!/bin/bash
		if [ "\$1" = repolist ]; then
			printf '%s Red Hat\n' codeready-builder-for-rhel-9-x86_64-{debug-,eus-,,source-}rpms
			exit
		fi
		for word; do
			! grep -qxe "\$word" lacked || exit $2
			! grep -qxe "\$word" builder || [[ \$* == *--enablerepo=codeready-builder-for-rhel-9-x86_64-rpms\ * ]] || exit $2
		done
		echo "\$*" >>installed
	END
	printf '#!/bin/bash\nshift && "$@"\n' >bin/sudo
	chmod +x "bin/$1" bin/sudo
}

install_deps() {
	env -u BUILD -u CC PATH="$PWD/bin" INSTALL_DEPS=yes "$top/setup/install-deps.sh" "$@" </dev/null
}

@test "optional packages that dnf lacks stop nothing, and are asked for once" {
	stand_in dnf 1 gnuplot
	exits 0 install_deps build
	[ "$(cut -d' ' -f1 build/unavailable-packages | xargs)" = gnuplot ]
	grep -q 'numactl-devel hwloc-devel' installed
	fails grep enablerepo installed
	exits 0 install_deps build
	fails names gnuplot
}

@test "a needed package is taken from CodeReady Builder, or else named" {
	stand_in dnf 1 bats
	echo hwloc-devel >builder
	exits 0 install_deps build
	names codeready-builder-for-rhel-9-x86_64-rpms
	grep -q hwloc-devel installed
	exits 1 install_deps test
	names bats EPEL
}

@test "zypper gets its own names" {
	stand_in zypper 104 numactl-devel dejavu-fonts qemu-kvm-core
	exits 0 install_deps build qemu
	grep -q gnuplot build/unavailable-packages
	grep -q '^--non-interactive .*install .*libnuma-devel hwloc-devel .*qemu-x86' installed
}

@test "QEMU is found where RHEL keeps it" {
	needs_root
	mkdir libexec
	printf '#!/bin/sh\necho "I am qemu-kvm" >&2\n' >libexec/qemu-kvm
	chmod +x libexec/qemu-kvm
	printf '%514sHdrS' '' >image
	# shellcheck disable=SC2016
	on_rhel=(unshare -m sh -ec 'mount --bind libexec /usr/libexec && PATH=/nowhere exec "$@"' sh)
	exits 3 "${on_rhel[@]}" "$FAULTLINE" ab --kernel k=image brk --out out
	names 'I am qemu-kvm'
	exits 0 "${on_rhel[@]}" /bin/bash "$top/setup/install-deps.sh" qemu
}
