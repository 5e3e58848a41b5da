# SPDX-License-Identifier: GPL-2.0-only
# Series of three patches for `gate`, on the tree of tests/git/tree.bash.
# shellcheck source=tests/git/tree.bash
source "$(dirname "${BASH_SOURCE[0]}")/tree.bash"

# Usage: insert FILE FUNCTION STATEMENT  After the function's declarations.
insert() {
	awk -v name="$2" -v statement="$3" '
		!done && /^[a-z]/ && $0 ~ "(^|[ *])" name "\\(" { found = 1 }
		found && !inside && /;$/ { found = 0 }
		found && $0 == "{" { inside = 1 }
		{ print }
		inside && $0 == "" { print "\t" statement; found = inside = 0; done = 1 }
		END { exit !done }' "$1" >.git/edited
	cp .git/edited "$1"
}

nops() {
	echo "asm volatile(\".rept $1; nop; .endr\");"
}

# Each of these makes one patch.  Those from slow_ on are planted costs.
edit() {
	case $1 in
	comment) sed -i '1a /* Nothing. */' mm/mincore.c ;;
	documentation) echo 'Nothing.' >>Documentation/mm/index.rst ;;
	rename) sed -i 's/\bdo_mincore\b/mincore_range/g' mm/mincore.c ;;
	unused) sed -i '/^SYSCALL_DEFINE3(mincore/i int mincore_unused[77];' mm/mincore.c ;;
	nop_in_fault) insert mm/memory.c handle_mm_fault "$(nops 2)" ;;
	nop_in_mprotect) insert mm/mprotect.c mprotect_fixup "$(nops 2)" ;;
	nop_in_mremap) insert mm/mremap.c move_page_tables "$(nops 2)" ;;
	nop_in_mlock) insert mm/mlock.c do_mlock "$(nops 2)" ;;
	check_in_madvise) insert mm/madvise.c do_madvise 'WARN_ON_ONCE(!mm);' ;;
	check_in_swap) insert mm/page_io.c swap_writepage 'WARN_ON_ONCE(!wbc);' ;;
	nop_in_oom) insert mm/oom_kill.c out_of_memory "$(nops 2)" ;;
	slow_mprotect) insert mm/mprotect.c do_mprotect_pkey "$(nops 200)" ;;
	slow_fault) insert mm/memory.c do_anonymous_page "$(nops 150)" ;;
	slow_fork) insert mm/memory.c copy_present_pte "$(nops 15)" ;;
	slow_swap) insert mm/memory.c do_swap_page "$(nops 900)" ;;
	locked_mremap) insert mm/mremap.c move_ptes '{ static atomic_t n; for (int i = 0; i < 200; i++) atomic_inc(&n); }' ;;
	flushing_brk) insert mm/mmap.c do_brk_flags '{ static int n; if (!(++n & 7)) flush_tlb_local(); }' ;;
	shared_fault) insert mm/memory.c do_fault '{ static long n; WRITE_ONCE(n, n + 1); }' ;;
	ipi_in_mmap) insert mm/mmap.c do_mmap '{ static int n; if (!(++n & 1)) kick_all_cpus_sync(); }' ;;
	leak_in_mremap) insert mm/mremap.c move_vma '{ static int n; if (!(++n & 7)) barrier_data(kmalloc(64, GFP_KERNEL)); }' ;;
	large_vma) sed -i 's/KMEM_CACHE(vm_area_struct, \(.*\));/kmem_cache_create("vm_area_struct", sizeof(struct vm_area_struct) + 64, 8, \1, NULL);/' kernel/fork.c ;;
	esac
}

# Usage: make_series TREE NAME EDIT...  A tag of that name, on top of `base`.
make_series() (
	cd "$1" || exit
	! git rev-parse -q --verify "refs/tags/$2" >/dev/null || return 0
	git checkout -q --detach base
	for name in "${@:3}"; do
		edit "$name"
		commit "mm: $name" "$(git diff --name-only)"
	done
	git tag "$2"
)

# Usage: use_kept_tree NAME  Sets $tree.
# The repository and its objects are kept, so only the first run compiles a whole kernel.  The kernels are not.
use_kept_tree() {
	local kept
	kept=${FAULTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/faultline}/$1-$(cat "$linux_source" "$BATS_TEST_DIRNAME/tree.bash" | cksum | cut -d' ' -f1)
	export tree="$kept/my tree" FAULTLINE_CACHE=$kept/cache
	rm -rf "$FAULTLINE_CACHE/kernels" "$tree.part"
	mkdir -p "$kept"
	[ ! -d "$tree" ] || return 0
	make_tree "$tree.part"
	mv "$tree.part" "$tree"
}
