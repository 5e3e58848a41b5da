# SPDX-License-Identifier: GPL-2.0-only
# A stub of a kernel tree, whose build makes an image that names a recording.  No test may change it.
# shellcheck source=tests/replay/replay.bash
source "$(dirname "${BASH_SOURCE[0]}")/replay.bash"

# Makes $tree, and enters it.
make_stub_tree() {
	mkdir bin
	for tool in flex bison bc; do ln -s "$(type -P true)" bin/$tool; done
	export tree="$PWD/my tree" PATH=$PWD/bin:$PATH
	git init -q "$tree"
	cd "$tree" || return
	mkdir mm
	cp "$BATS_TEST_DIRNAME/stub.mk" Makefile
	touch mm/{Kconfig,other.c}
	git add .
}

# Usage: plant TAG FILE TEXT  A commit that gives the file that text.
plant() {
	echo "$3" >"$2"
	commit "mm: $1" "$2"
	git tag "$1"
}

tree_state() {
	find "$tree" -printf '%p %s %T@\n' | sort
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export FAULTLINE_CACHE=$PWD/cache
	tree_state >before
}

teardown() {
	tree_state | cmp - "$BATS_TEST_TMPDIR/before"
}

# Usage: hash_of TAG...
hash_of() {
	local tag
	for tag; do git -C "$tree" rev-parse --short=12 "$tag"; done | xargs
}
