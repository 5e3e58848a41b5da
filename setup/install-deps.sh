#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: install-deps.sh GROUP...  Installs what the groups need and is missing.
# It asks first on a terminal.  With INSTALL_DEPS=no it only says what is missing.
set -euo pipefail

compiler=${CC:-cc}

# Optional packages that could not be had, so that every make does not ask again.
unavailable=${BUILD:-build}/unavailable-packages

# group, what shows that it is there (any one), and its packages for apt, dnf and zypper ("-": none).
# A group that ends in ? is one that faultline works without.
table="
build  ${compiler%% *}  gcc  gcc  gcc
build  <stdio.h>  libc6-dev  glibc-devel  glibc-devel
build  <numa.h>  libnuma-dev  numactl-devel  libnuma-devel
build  <hwloc.h>  libhwloc-dev  hwloc-devel  hwloc-devel
build  /usr/lib*/libz.a,/usr/lib/*/libz.a  zlib1g-dev  zlib-static  zlib-devel-static
build  cmp  diffutils  diffutils  diffutils
build?  gnuplot  gnuplot-nox,fonts-dejavu-core  gnuplot,dejavu-sans-fonts  gnuplot,dejavu-fonts
test  gnuplot  gnuplot-nox,fonts-dejavu-core  gnuplot,dejavu-sans-fonts  gnuplot,dejavu-fonts
test  <cmocka.h>  libcmocka-dev  libcmocka-devel  libcmocka-devel
test  bats  bats  bats  bats
test  jq  jq  jq  jq
test  git  git  git  git
test  pgrep  procps  procps-ng  procps
test  sudo  sudo  sudo  sudo
test  mandoc  mandoc  mandoc  mandoc
test  cmark-gfm  cmark-gfm  cmark-gfm  cmark-gfm
test  /usr/lib/python3*/*-packages/junitparser  python3-junitparser  python3-junitparser  python3-junitparser
test  /usr/lib/python3*/*-packages/jsonschema  python3-jsonschema  python3-jsonschema  python3-jsonschema
test  zstd  zstd  zstd  zstd
test  rpm2cpio  rpm2cpio  rpm  rpm
test  rpmbuild  rpm  rpm-build  rpm-build
test  cpio  cpio  cpio  cpio
test  xz  xz-utils  xz  xz
lint  clang  clang  clang  clang
lint  clang-format  clang-format  clang-tools-extra  clang-tools
lint  clang-tidy  clang-tidy  clang-tools-extra  clang-tools
lint  shellcheck  shellcheck  ShellCheck  ShellCheck
fuzz  clang  clang  clang  clang
fuzz  /usr/lib/clang/*/lib/*/libclang_rt.fuzzer*  libclang-rt-dev  compiler-rt  -
qemu  qemu-system-x86_64,/usr/libexec/qemu-kvm  qemu-system-x86  qemu-kvm-core  qemu-x86
qemu  mkfs.ext4  e2fsprogs  e2fsprogs  e2fsprogs
lab  /usr/src/linux-source-6.1.tar.xz  linux-source-6.1  -  -
lab  <libelf.h>  libelf-dev  elfutils-libelf-devel  libelf-devel
lab  flex  flex  flex  flex
lab  bison  bison  bison  bison
lab  bc  bc  bc  bc
lab  xz  xz-utils  xz  xz
hosts  ssh  openssh-client  openssh-clients  openssh-clients
hosts  dropbear  dropbear-bin  dropbear  dropbear
hosts  kexec  kexec-tools  kexec-tools  kexec-tools
hosts  busybox  busybox-static  busybox  busybox-static
hosts  cpio  cpio  cpio  cpio
hosts  parallel  parallel  parallel  gnu_parallel
stock  mmdebstrap  mmdebstrap  -  -
stock  mkfs.xfs  xfsprogs  xfsprogs  xfsprogs
stock  bzip2  bzip2  bzip2  bzip2
arm64  aarch64-linux-gnu-gcc  gcc-aarch64-linux-gnu  -  -
arm64  /usr/aarch64-linux-gnu/include/stdio.h  libc6-dev-arm64-cross  -  -
arm64  qemu-aarch64  qemu-user  -  -
arm64  qemu-system-aarch64  qemu-system-arm  -  -
arm64  /usr/share/qemu-efi-aarch64  qemu-efi-aarch64  -  -
benchmark  /usr/bin/time  time  time  time
"

present() {
	case $1 in
	*,*) present "${1%%,*}" || present "${1#*,}" ;;
	\<*)
		# shellcheck disable=SC2086
		printf '#include <%s>\n' stdarg.h stddef.h setjmp.h stdint.h "${1:1:-1}" |
			$compiler ${CPPFLAGS:-} -E - >/dev/null 2>&1
		;;
	/*) compgen -G "$1" >/dev/null ;;
	*) PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null ;;
	esac
}

# Sets as_root.
may_install() {
	local answer
	[ "${INSTALL_DEPS:-yes}" != no ] && [ "${INSTALL_DEPS:-yes}" != 0 ] && [ -n "$manager" ] || return 1
	as_root=()
	if [ -t 0 ]; then
		read -r -p "Install them with $manager? [Y/n] " answer
		[[ ${answer:-y} == [yY]* ]] || return 1
		[ "$EUID" = 0 ] || as_root=(sudo)
	else
		echo "Installing them with $manager; INSTALL_DEPS=no prevents this."
		[ "$EUID" = 0 ] || as_root=(sudo -n)
	fi
	# One dead source must not stop us.
	[ "$manager" != apt-get ] || "${as_root[@]}" apt-get update -qq || true
}

# Each of them installs nothing if it lacks any one of the packages.
install_packages() {
	case $manager in
	apt-get) "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ;;
	dnf) "${as_root[@]}" dnf install -y -q "$@" ;;
	# 106 is success, with a dead source.
	zypper) "${as_root[@]}" zypper --non-interactive --quiet install --no-recommends "$@" || [ $? = 106 ] ;;
	esac
}

# RHEL and its rebuilds keep many headers in CodeReady Builder, which is off, and has many names.
install_from_builder() {
	local repository _
	[ "$manager" = dnf ] || return 1
	while read -r repository _; do
		[[ $repository =~ ^(crb|powertools|ol[0-9]+_codeready_builder|codeready-builder-for-rhel-[0-9]+-[^-]+(-rhui)?-rpms)$ ]] || continue
		echo "Trying again with the repository $repository, for this once."
		install_packages "--enablerepo=$repository" "$@"
		return
	done < <("${as_root[@]}" dnf repolist -q --disabled)
	return 1
}

# Other distributions package apt too, or a script of that name.
manager=
present dnf && manager=dnf
present zypper && manager=zypper
present apt-get && [ -e /etc/debian_version ] && manager=apt-get
needed=()
optional=()
while read -r group proof packages dnf zypper; do
	[ "$manager" != dnf ] || packages=$dnf
	[ "$manager" != zypper ] || packages=$zypper
	if [ -z "$group" ] || [[ " $* " != *" ${group%\?} "* ]] || [ "$packages" = - ] || present "$proof"; then
		continue
	fi
	IFS=, read -r -a names <<<"$packages"
	if [[ $group != *\? ]]; then
		needed+=("${names[@]}")
	elif ! grep -qsxF "${names[*]}" "$unavailable"; then
		optional+=("${names[*]}")
	fi
done <<<"$table"

[ -n "${needed[*]}${optional[*]}" ] || exit 0
exec >&2
echo "Missing packages:" "${needed[@]}" "${optional[@]}"
if ! may_install; then
	[ -n "${needed[*]}" ] || { echo "Going on without them." && exit 0; }
	echo "Install them, then run this again."
	exit 1
fi
if [ -n "${needed[*]}" ] && ! install_packages "${needed[@]}" && ! install_from_builder "${needed[@]}"; then
	echo "Cannot install ${needed[*]}. Install them, then run this again."
	[ "$manager" != dnf ] || echo "On RHEL, some are in the CodeReady Builder or EPEL repositories."
	exit 1
fi
for packages in "${optional[@]}"; do
	# shellcheck disable=SC2086
	install_packages $packages && continue
	echo "Going on without $packages, and not asking again until 'make clean'."
	{ mkdir -p "${unavailable%/*}" && echo "$packages" >>"$unavailable"; } || true
done
