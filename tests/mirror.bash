# SPDX-License-Identifier: GPL-2.0-only
# For scripts that fetch packages from this machine's own Debian mirror, through an apt state that is kept apart.

# shellcheck disable=SC2034
cache=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}

mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Usage: use_mirror deb|deb-src ARCHITECTURE RELEASE...  Moves into a folder that is deleted when the script ends.
use_mirror() {
	local release
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	cd "$scratch" || return
	mkdir -p {lists,archives}/partial
	[ -n "$(mirror)" ] || apt-get update -qq
	for release in "${@:3}"; do
		echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror) $release main"
	done >sources.list
	cat >apt.conf <<-END
		Dir::Etc::SourceList "$scratch/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		Dir::State::Lists "$scratch/lists";
		Dir::State::Status "/dev/null";
		Dir::Cache "$scratch";
		APT::Architecture "$2";
		APT::Architectures "$2";
		APT::Sandbox::User "$(id -un)";
	END
	export APT_CONFIG=$scratch/apt.conf
	apt-get update -qq
}
