#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: install-deps.sh GROUP...  Installs what the groups need and is missing.
# It asks first on a terminal.  With INSTALL_DEPS=no it only says what is missing.
set -euo pipefail

compiler=${CC:-cc}

# group, what shows that it is there, Debian's packages, Fedora's ("-": none).
# A group that ends in ? is one that faultline works without.
table="
build  ${compiler%% *}  gcc  gcc
build  <stdio.h>  libc6-dev  glibc-devel
build  <numa.h>  libnuma-dev  numactl-devel
build  <hwloc.h>  libhwloc-dev  hwloc-devel
build  cmp  diffutils  diffutils
build?  pkg-config  pkg-config  pkgconf-pkg-config
build?  <perf/evsel.h>  -  libperf-devel
build?  gnuplot  gnuplot-nox,fonts-dejavu-core  gnuplot,dejavu-sans-fonts
test  gnuplot  gnuplot-nox,fonts-dejavu-core  gnuplot,dejavu-sans-fonts
test  <cmocka.h>  libcmocka-dev  libcmocka-devel
test  bats  bats  bats
test  jq  jq  jq
test  git  git  git
test  pgrep  procps  procps-ng
test  sudo  sudo  sudo
test  mandoc  mandoc  mandoc
lint  clang  clang  clang
lint  clang-format  clang-format  clang-tools-extra
lint  clang-tidy  clang-tidy  clang-tools-extra
lint  shellcheck  shellcheck  ShellCheck
fuzz  clang  clang  clang
fuzz  /usr/lib/clang/*/lib/*/libclang_rt.fuzzer*  libclang-rt-dev  compiler-rt
qemu  qemu-system-x86_64  qemu-system-x86  qemu-system-x86-core
lab  /usr/src/linux-source-6.1.tar.xz  linux-source-6.1  -
lab  <libelf.h>  libelf-dev  elfutils-libelf-devel
lab  flex  flex  flex
lab  bison  bison  bison
lab  bc  bc  bc
lab  xz  xz-utils  xz
hosts  ssh  openssh-client  openssh-clients
hosts  dropbear  dropbear-bin  dropbear
hosts  kexec  kexec-tools  kexec-tools
hosts  busybox  busybox-static  busybox
hosts  cpio  cpio  cpio
hosts  parallel  parallel  parallel
stock  mmdebstrap  mmdebstrap  -
stock  mke2fs  e2fsprogs  e2fsprogs
benchmark  /usr/bin/time  time  time
"

present() {
	case $1 in
	\<*)
		printf '#include <%s>\n' stdarg.h stddef.h setjmp.h stdint.h "${1:1:-1}" |
			${CC:-cc} -E - >/dev/null 2>&1
		;;
	/*) compgen -G "$1" >/dev/null ;;
	*) PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null ;;
	esac
}

install_packages() {
	local as_root=() answer
	[ "${INSTALL_DEPS:-yes}" != no ] && [ "${INSTALL_DEPS:-yes}" != 0 ] && [ -n "$manager" ] || return 1
	if [ -t 0 ]; then
		read -r -p "Install them with $manager? [Y/n] " answer
		[[ ${answer:-y} == [yY]* ]] || return 1
		[ "$EUID" = 0 ] || as_root=(sudo)
	else
		echo "Installing them with $manager; INSTALL_DEPS=no prevents this." >&2
		[ "$EUID" = 0 ] || as_root=(sudo -n)
	fi
	if [ "$manager" = dnf ]; then
		"${as_root[@]}" dnf install -y -q "$@"
	else
		"${as_root[@]}" apt-get update -qq || true # one dead source must not stop us
		"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y -qq --no-install-recommends "$@"
	fi >&2
}

manager=
present dnf && manager=dnf
present apt-get && manager=apt-get
missing=()
required=
while read -r group proof debian fedora; do
	packages=$debian
	[ "$manager" != dnf ] || packages=$fedora
	if [ -z "$group" ] || [[ " $* " != *" ${group%\?} "* ]] || [ "$packages" = - ] || present "$proof"; then
		continue
	fi
	IFS=, read -r -a names <<<"$packages"
	missing+=("${names[@]}")
	[[ $group == *\? ]] || required=yes
done <<<"$table"

[ ${#missing[@]} != 0 ] || exit 0
echo "Missing packages: ${missing[*]}" >&2
install_packages "${missing[@]}" && exit 0
if [ -n "$required" ]; then
	echo "Install them, then run this again." >&2
	exit 1
fi
echo "Going on without them." >&2
