#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: kernel.sh [--deb [--with KIND] | --debug] VERSION
# Prints the path of Debian's amd64 cloud kernel, such as 6.12.74, or of its package.  Beside that
# go its linux-base package and its linux-KIND, such as linux-modules, where they are on offer.
# With --debug it is the path of its -dbg package.
# A series, such as 6.1, stands for its newest release.  Exits 77 if there is none on offer.
# kernel.sh --list prints the versions that are on offer, or were fetched before.
# Packages come from this machine's own mirror, through an apt state that is kept apart.
set -euo pipefail

wanted=image kinds=(base)
[ "$1" != --deb ] || { wanted=deb && shift; }
[ "$1" != --debug ] || { wanted=debug && shift; }
[ "$1" != --with ] || { kinds+=("$2") && shift 2; }
version=$1
cache=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}/stock
image=$cache/vmlinuz-$version deb=$cache/packages/linux-$version.deb
export APT_CONFIG=$cache/apt.conf

# Usage: mirror LABEL
mirror() {
	# shellcheck disable=SC2016
	env -u APT_CONFIG apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

update_lists() {
	local release main security
	[ -n "$(mirror Debian)" ] || env -u APT_CONFIG apt-get update -qq
	main=$(mirror Debian) security=$(mirror Debian-Security)
	if [ -z "$main" ]; then
		echo "this machine's apt sources have no Debian mirror"
		exit 77
	fi
	mkdir -p "$cache"/{lists,archives}/partial
	cat >"$APT_CONFIG" <<-END
		Dir::Etc::SourceList "$cache/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		Dir::State::Lists "$cache/lists";
		Dir::Cache "$cache";
		APT::Sandbox::User "$(id -un)";
	END
	for release in bullseye bookworm trixie; do
		printf 'deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s main\n' \
			"$main $release" "$main $release-backports" ${security:+"$security $release-security"}
	done >"$cache/sources.list"
	# A suite that has been retired must not stop the others.
	apt-get update -qq 2>"$cache/update.log" || true
	apt-cache search --names-only --full '^linux-(image|binary)-([0-9]+\.){2}.*-cloud-amd64$' |
		awk '$1 == "Package:" { name = $2 } $1 == "Version:" { split($2, part, /[-~]/); print part[1], name }' |
		sort -k1,1Vr -k2,2 >"$cache/offers"
	[ -s "$cache/offers" ] || { cat "$cache/update.log" && exit 1; }
}

# From 6.19 the image is in linux-binary, which sorts first.
package() {
	awk -v wanted="$version" '$1 == wanted || index($1, wanted ".") == 1 { print $2; exit }' "$cache/offers"
}

download() {
	[[ -s $cache/offers && -n $(package) ]] && apt-get download -qq "$(package)"
}

# Tests run side by side, and share the cache and its apt state.
mkdir -p "$cache"
exec {lock}<"$cache"
flock "$lock"

if [ "$version" = --list ]; then
	[ -s "$cache/offers" ] || update_lists >&2
	{ cut -d' ' -f1 "$cache/offers" && find "$cache" -maxdepth 1 -name 'vmlinuz-*.*.*[0-9]' -printf '%f\n' | cut -d- -f2; } | sort -Vu
	exit
fi
if [[ ! -s $image || ! -s $deb ]]; then
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	cd "$scratch"
	if ! download 2>/dev/null; then
		update_lists
		if [ -z "$(package)" ]; then
			echo "Linux $version is no longer on offer"
			exit 77
		fi
		download
	fi
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards '*/vmlinuz*' >"$image.part"
	mkdir -p "${deb%/*}"
	mv ./*.deb "$deb"
	mv "$image.part" "$image"
fi >&2
name=$(dpkg-deb --field "$deb" Package)
if [[ $wanted = deb && $name = linux-binary-* ]]; then
	cd "${deb%/*}"
	for kind in "${kinds[@]}"; do
		compgen -G "${name/binary/$kind}_*" >/dev/null || apt-get download -qq "${name/binary/$kind}" 2>/dev/null || true
	done
fi >&2
if [ $wanted = debug ]; then
	name=${name/binary/image}-dbg
	cd "${deb%/*}"
	compgen -G "${name}_*" >/dev/null || apt-get download -qq "$name" >&2 || exit 77
	# shellcheck disable=SC2034 # it is printed through its name
	debug=$(compgen -G "$PWD/${name}_*")
fi
echo "${!wanted}"
