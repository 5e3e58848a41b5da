// SPDX-License-Identifier: GPL-2.0-only
/* Checks that a trial got the pages it asked for, where it asked for them. */
#include <numaif.h>

#include "lib/internal.h"

#define BATCH 512
#define MAX_ORDERS 16
#define MTHP_FILE(order, name) \
	format(THP_FOLDER "/hugepages-%zukB/" name, (base_page << (order)) / KIB)
#define FOLIOS(order, outcome) read_number(MTHP_FILE(order, "stats/anon_fault_" outcome))

static long got_before[MAX_ORDERS], missed_before[MAX_ORDERS];

void save_folio_counts(void)
{
	for (unsigned int order = 2; base_page << order < page_table_span(); order++) {
		got_before[order] = FOLIOS(order, "alloc");
		missed_before[order] = FOLIOS(order, "fallback");
	}
}

/*
 * smaps does not show mTHP, so this goes by the whole machine's counters.  It takes the size
 * whose faults could cover half of what is resident, and fell back less often than not.
 */
static size_t mthp_size(size_t resident)
{
	for (unsigned int order = 2; base_page << order < page_table_span(); order++) {
		const long got = FOLIOS(order, "alloc") - got_before[order];
		const char *enabled = read_file(MTHP_FILE(order, "enabled"));

		if (got * (base_page << order) * 2 >= resident &&
		    got >= FOLIOS(order, "fallback") - missed_before[order])
			return base_page << order;
		/* Linux 6.8 and 6.9 have the sizes, but do not count them. */
		shm->size_unseen |= got_before[order] < 0 && enabled && !strstr(enabled, "[never]");
	}
	return shm->size_unseen ? 0 : base_page;
}

/* The smaps entry of the mapping that holds the address. */
static const char *smaps_entry(const void *address)
{
	FILE *smaps = fopen("/proc/self/smaps", "re");
	struct buf entry = { 0 };
	bool inside = false;
	char line[512];

	while (smaps && fgets(line, sizeof(line), smaps)) {
		char *dash;
		const uintptr_t start = strtoul(line, &dash, 16);

		if (*dash == '-' && inside)
			break;
		if (*dash == '-')
			inside = start <= (uintptr_t)address &&
				 (uintptr_t)address < strtoul(dash + 1, NULL, 16);
		if (inside)
			buf_add(&entry, line, strlen(line));
	}
	if (smaps)
		fclose(smaps);
	return entry.text;
}

static void note_page_size(const void *start)
{
	const char *entry = smaps_entry(start);

	shm->size_unseen = !entry;
	if (!entry)
		return;

	const size_t page = number_after(entry, "KernelPageSize:") * KIB;
	const size_t resident = number_after(entry, "Rss:") * KIB;
	const size_t by_pmd = KIB * (MAX(number_after(entry, "AnonHugePages:"), 0) +
				     MAX(number_after(entry, "ShmemPmdMapped:"), 0) +
				     MAX(number_after(entry, "FilePmdMapped:"), 0));

	shm->got_hugetlb = page > base_page;
	shm->page_size_obtained = page;
	if (shm->got_hugetlb || !resident)
		return;
	if (2 * by_pmd >= resident)
		shm->page_size_obtained = page_table_span();
	else if (number_after(entry, "Anonymous:") > 0 && point.pages != PAGES_BASE)
		shm->page_size_obtained = mthp_size(resident);
}

/* Counts the mapped pages of each node, and the longest run on one node.  Returns their sum. */
static size_t count_by_node(const char *start, size_t len, size_t *counts, size_t *longest)
{
	size_t seen = 0, run = 0;
	int last = -1;

	for (size_t at = 0; at < len;) {
		void *pages[BATCH];
		int nodes[BATCH];
		size_t count = 0;

		for (; count < BATCH && at < len; at += page_step())
			pages[count++] = (void *)(start + at);
		if (move_pages(0, count, pages, NULL, nodes, 0)) {
			shm->nodes_unseen = true;
			return 0;
		}
		for (const int *node = nodes; node < nodes + count; last = *node++) {
			if (*node >= 0)
				seen++;
			run = *node == last && last >= 0 ? run + 1 : 1;
			*longest = MAX(*longest, run);
			for (unsigned int i = 0; i < shm->nodes; i++)
				if (*node == memory_node(i))
					counts[i]++;
		}
	}
	return seen;
}

/* The largest that a folio here can be, in pages.  A folio lies on one node, so within one run. */
static size_t folio_bound(size_t file_folio, size_t longest_run)
{
	const bool maybe_thp = point.pages == PAGES_DEFAULT || point.pages == PAGES_THP;

	if (maybe_thp || file_folio == FOLIO_UNSEEN)
		return MIN(longest_run, page_table_span() / base_page);
	return MAX(file_folio, 1);
}

/*
 * Interleaving deals out whole folios.  So a node's fair share is one folio, plus its part
 * of the rest.  A file's folios also take turns with the task's other allocations, such as
 * page tables.  If they are large, even a correct kernel may give the nodes very different
 * shares.
 */
void note_interleaving(struct slot *slot, const void *start, size_t len, size_t file_folio)
{
	size_t counts[shm->nodes], longest = 1, in_set = 0;
	bool all_used = true;

	memset(counts, 0, sizeof(counts));

	const size_t seen = count_by_node(start, len, counts, &longest);
	const size_t folio = folio_bound(file_folio, longest);
	const size_t share = folio + (seen - MIN(folio, seen)) / shm->interleaved;

	slot->pages_seen += seen;
	for (unsigned int i = 0; i < shm->interleaved; i++) {
		slot->pages_placed += MIN(counts[i], share);
		in_set += counts[i];
		all_used &= counts[i] > 0;
	}
	slot->dealt_unevenly = file_folio > 1 && all_used && in_set == seen;
}

static void note_node(struct slot *slot, const void *start, size_t len)
{
	const int wanted = shm_places(shm)[slot->worker.id].node;
	size_t counts[shm->nodes], longest = 1;

	if (wanted < 0)
		return;
	memset(counts, 0, sizeof(counts));
	slot->pages_seen += count_by_node(start, len, counts, &longest);
	for (unsigned int i = 0; i < shm->nodes; i++)
		if (memory_node(i) == wanted)
			slot->pages_placed += counts[i];
}

void verify_pages(const struct worker *w, const void *start, size_t len)
{
	if (w && !w->verifying)
		return;

	struct slot *slot = &shm->slots[w ? w->id : 0];
	const bool first = slot == shm->slots, interleaved = point.numa == NUMA_INTERLEAVE;
	const size_t file_folio = point.pages != PAGES_HUGETLB && (first || interleaved) ?
					  largest_file_folio(start, len) :
					  0;

	/* Only one worker reads smaps: it is slow, and util/'s allocator is not thread-safe. */
	if (first) {
		note_page_size(start);
		shm->file_folio_size = file_folio == FOLIO_UNSEEN ? 0 : file_folio * base_page;
	}
	if (interleaved)
		note_interleaving(slot, start, len, file_folio);
	else
		note_node(slot, start, len);
}

/*
 * Finds out whether a child shares our PMD table.  If it does, then after faulting one page
 * it finds a second one mapped too: for hugetlb, mincore() reads the page table.  This
 * touches two huge pages, and frees them again.
 */
void verify_shared_tables(char *start)
{
	char *aligned = start + -(uintptr_t)start % pmd_table_span();
	int status;

	if (point.huge_size != page_table_span() ||
	    aligned + pmd_table_span() > start + point.size) {
		gauge("tables_shared", 0, "flag");
		return;
	}
	write_pages(aligned, 2 * point.huge_size);

	const pid_t child = SYS(fork());

	if (!child) {
		unsigned char mapped;

		(void)*(volatile char *)aligned;
		SYS(mincore(aligned + point.huge_size, base_page, &mapped));
		_exit(!(mapped & 1));
	}
	SYS(waitpid(child, &status, 0));
	SYS(madvise(aligned, 2 * point.huge_size, MADV_REMOVE));
	gauge("tables_shared", status == 0, "flag");
}
