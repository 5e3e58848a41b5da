# SPDX-License-Identifier: GPL-2.0-only
# Debian's kernels by what must be true of them, for the tests and the benchmark.
# shellcheck source=tests/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

# A name, the version that docs/figures.md was measured on, and the first and last that may stand in for it.
# The mirror drops old point releases, so every row allows more than one.
# Where any release of a series will do, the series is the name, as in `needs_kernels 6.12`.
kernel_table='
rwsem_in_faults       5.10.223  5.10.0   5.10.223
no_rwsem_in_faults    6.1.195   6.1.0    6.1.999
int3_retried          5.10.223  5.10.0   5.10.999
ipi_per_table         6.12.73   6.12.35  6.12.73
ipi_per_table_later   6.18.12   6.18.0   6.18.12
ipis_batched          6.12.74   6.12.74  6.12.999
mmap_lock_in_faults   6.1.195   6.1.0    6.1.999
vma_lock_in_faults    6.17.8    6.17.0   6.17.999
no_barn               6.17.13   6.17.0   6.17.999
barn                  6.18.15   6.18.0   6.18.999
ipi_per_migration     6.1.195   6.1.0    6.1.999
migration_batched     6.12.74   6.12.0   6.12.999
mprotect_by_page      6.16.12   6.16.0   6.16.999
mprotect_by_batch     6.17.8    6.17.0   6.17.999
mprotect_untuned      7.0.13    7.0.0    7.0.999
mprotect_tuned        7.1.13    7.1.0    7.1.999
small_ext4_folios     6.12.74   6.12.0   6.12.999
large_ext4_folios     6.16.12   6.16.0   6.16.999
tmpfs_huge_for_all    6.12.74   6.12.0   6.12.999
tmpfs_huge_by_write   6.16.12   6.16.0   6.16.999
readahead_goes_on     7.1.13    7.1.0    7.1.999
readahead_gives_up    7.2.12    7.2.0    7.2.999
idle_time_listed      7.1.13    7.1.0    7.1.999
idle_time_unlisted    7.2.12    7.2.0    7.2.999
uffd_tests_inline     7.2.12    7.2.0    7.2.999
uffd_tests_called     7.3.8     7.3.0    7.3.999
maps_unaligned        6.1.195   6.1.0    6.1.999
maps_aligned          6.12.74   6.12.0   6.12.999
empty_tables_kept     6.12.74   6.12.0   6.12.999
empty_tables_freed    6.16.12   6.16.0   6.16.999
hotplug_race          6.12.74   6.12.0   6.12.999
hotplug_race_later    7.3.4     7.3.0    7.3.999
one_package           6.1.195   6.1.0    6.1.999
split_packages        7.3.4     7.3.0    7.3.999
'

declare -gA stock version_of

# Usage: choose_version NAME <VERSIONS  The usual one, or else the newest that may stand in for it, or nothing.
choose_version() {
	local usual first last
	[[ $1 == [0-9]* || $kernel_table == *$'\n'"$1 "* ]] || { echo "no kernel is called $1" >&2 && return 2; }
	read -r _ usual first last < <(grep "^$1 " <<<"$kernel_table" || echo "$1 none $1.0 $1.999")
	awk -v usual="$usual" -v first="$first" -v last="$last" '
		function rank(version, part) { split(version, part, "."); return (part[1] * 1000 + part[2]) * 1000 + part[3] }
		$1 == usual { has_usual = 1 }
		rank($1) >= rank(first) && rank($1) <= rank(last) && rank($1) > rank(newest) { newest = $1 }
		END { print has_usual ? usual : newest }'
}

# Usage: fetch_kernel NAME  Returns 77 if none is on offer.
fetch_kernel() {
	local versions
	versions=$("$top/tests/stock/kernel.sh" --list) || return
	version_of[$1]=$(choose_version "$1" <<<"$versions") || return
	[ -n "${version_of[$1]}" ] || return 77
	stock[$1]=$("$top/tests/stock/kernel.sh" "${version_of[$1]}")
}

# Usage: needs_kernels NAME...  Sets stock[NAME] to its image, and version_of[NAME].
# Without one the test is skipped.  In CI it fails, since CI promises a real regression under each measure.
needs_kernels() {
	local name status
	for name; do
		status=0
		# A download that fails also brings the list up to date, and that may name another.
		fetch_kernel "$name" || fetch_kernel "$name" || status=$?
		[ $status != 0 ] || continue
		[ $status = 77 ] || return $status
		[ -n "${CI:-}" ] || skip "the mirror has no kernel for $name"
		echo "The mirror has no kernel for $name; choose another in tests/stock/kernels.bash."
		return 1
	done
}

# Usage: stock_ab BASE OTHER OPTION...  Into out/, as old and new.
stock_ab() {
	faultline ab --kernel "old=${stock[$1]}" --kernel "new=${stock[$2]}" --out out "${@:3}"
}

# Usage: stock_check NAME OPTION...
stock_check() {
	faultline check --kernel "k=${stock[$1]}" "${@:2}"
}

# Usage: package_of NAME [--with KIND]  After needs_kernels.
package_of() {
	"$top/tests/stock/kernel.sh" --deb "${@:2}" "${version_of[$1]}"
}

# Usage: debug_package_of NAME  After needs_kernels.
debug_package_of() {
	"$top/tests/stock/kernel.sh" --debug "${version_of[$1]}"
}
