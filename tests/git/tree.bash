# SPDX-License-Identifier: GPL-2.0-only
# A repository of real kernel sources with planted commits, for the tests and the benchmark.
# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

linux_source=${LINUX_SOURCE:-/usr/src/linux-source-6.1.tar.xz}

# Usage: plant TAG SUBJECT FILE SED_SCRIPT
plant() {
	cp "$3" .git/unplanted
	sed -i "$4" "$3"
	fails cmp -s "$3" .git/unplanted
	commit "$2" "$3"
	git tag "$1"
}

# Usage: make_tree FOLDER  From the tarball that LINUX_SOURCE names, or Debian's 6.1.
make_tree() (
	mkdir "$1"
	cd "$1" || exit
	tar -xf "$linux_source" --strip-components=1 --exclude=Documentation/devicetree
	git init -q .
	git config core.compression 0
	git config gc.auto 0
	commit Linux .
	git tag base
	plant comment 'mm: add a comment' mm/mincore.c '1a /* Nothing. */'
	plant guilty 'mm: spend ten instructions in an allocation' mm/page_alloc.c \
		's/^\tgfp &= gfp_allowed_mask;/\tasm volatile(".rept 10; nop; .endr");\n&/'
	plant data 'mm: add an unused array' mm/mincore.c '/^SYSCALL_DEFINE3(mincore/i int mincore_unused[77];'
	plant leak 'mm: forget an object in mprotect' mm/mprotect.c 's/^\tstart = untagged_addr(start);/&\n\tbarrier_data(kmalloc(64, GFP_KERNEL));/'
)
