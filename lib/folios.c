// SPDX-License-Identifier: GPL-2.0-only
/*
 * The size of a mapped file's folios.  Readahead makes large ones on XFS, and on ext4 from
 * Linux 6.16, whatever PR_SET_THP_DISABLE says.  smaps shows only those that a PMD maps.
 */
#include <linux/kernel-page-flags.h>

#include "lib/internal.h"

#define BATCH 512
#define PAGEMAP_FILE (1ULL << 61)
#define PAGEMAP_PRESENT (1ULL << 63)
#define PAGEMAP_PFN ((1ULL << 55) - 1) /* 0 without CAP_SYS_ADMIN */

static bool is_tail_page(int kpageflags, uint64_t pfn)
{
	uint64_t flags;

	return pread(kpageflags, &flags, sizeof(flags), (off_t)(pfn * sizeof(flags))) > 0 &&
	       flags >> KPF_COMPOUND_TAIL & 1;
}

/*
 * Returns the largest folio so far, in pages, given one more page.  Folios are aligned to
 * their size, so a tail page at an odd multiple of N is in a folio of at least 2N pages.
 */
static size_t with_page(size_t largest, uint64_t entry, int kpageflags)
{
	const uint64_t pfn = entry & PAGEMAP_PFN;
	const size_t pages = MAX(largest, 1);

	if (!(entry & PAGEMAP_PRESENT) || !(entry & PAGEMAP_FILE))
		return largest;
	if (!pfn || kpageflags < 0)
		return FOLIO_UNSEEN;
	return pfn % (2 * pages) == pages && is_tail_page(kpageflags, pfn) ? 2 * pages : pages;
}

size_t largest_file_folio(const void *start, size_t len)
{
	const int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	const int kpageflags = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC);
	const size_t first = (uintptr_t)start / base_page, pages = len / base_page;
	size_t largest = 0;

	for (size_t page = 0; page < pages && largest != FOLIO_UNSEEN; page += BATCH) {
		uint64_t entries[BATCH];
		const ssize_t got = pread(pagemap, entries,
					  MIN(pages - page, BATCH) * sizeof(*entries),
					  (off_t)((first + page) * sizeof(*entries)));

		if (got < 0)
			largest = FOLIO_UNSEEN;
		for (size_t i = 0; largest != FOLIO_UNSEEN && i < got / sizeof(*entries); i++)
			largest = with_page(largest, entries[i], kpageflags);
	}
	close(pagemap);
	close(kpageflags);
	return largest;
}
