// SPDX-License-Identifier: GPL-2.0-only
/* The checks of page size and placement, on machines and kernels that cannot be had. */
#include "tests/unit/check.h"

#include <numaif.h>
#include <sched.h>
#include <sys/mount.h>

#include "harness/run/run.h"
#include "lib/internal.h"

#define START ((char *)(1UL << 40))
#define MTHP THP_FOLDER "/hugepages-64kB"

/* The pages are dealt out by folios over some of the nodes.  One in `every` is mapped. */
static struct layout {
	size_t folio_bytes, nodes_used, every;
} layout;

/* Or a file is read ahead: its first pages are single, and its folios skip that many nodes. */
static struct readahead {
	size_t single_pages, skipped_nodes, as_seen;
} file;

/* Stands in for libnuma's. */
long move_pages(int pid, unsigned long count, void **pages, const int *to, int *nodes, int flags)
{
	for (size_t i = 0; i < count; i++) {
		const size_t at = (char *)pages[i] - START;
		const size_t turn = at / base_page < file.single_pages ?
					    at / base_page :
					    at / layout.folio_bytes * (1 + file.skipped_nodes);

		nodes[i] = (int)(turn % layout.nodes_used);
		if (at / base_page % layout.every)
			nodes[i] = -ENOENT;
	}
	return 0;
}

static void begin_trial(unsigned int workers, unsigned int nodes, struct point at)
{
	static struct shm *memory;

	memory = memory ?: aligned_alloc(256, MIB);
	shm = memset(memory, 0, MIB);
	shm->workers = shm->places = workers;
	shm->nodes = shm->interleaved = nodes;
	point = at;
	for (unsigned int i = 0; i < workers; i++) {
		shm->slots[i].worker = (struct worker){ .id = i, .verifying = true, .ops = 1 };
		shm->slots[i].timed_ops = 1;
	}
	for (unsigned int i = 0; i < nodes; i++)
		shm_nodes(shm)[i] = (int)i;
}

/* The percentage of an interleaved mapping that passes for well placed. */
static double placed(unsigned int nodes, size_t size, struct layout real)
{
	layout = real;
	begin_trial(1, nodes, (struct point){ .numa = NUMA_INTERLEAVE, .pages = PAGES_DEFAULT });
	verify_pages(NULL, START, size);
	return 100.0 * shm->slots[0].pages_placed / shm->slots[0].pages_seen;
}

static void interleaving_passes_with_any_nodes_and_folios(void **state)
{
	const size_t sizes[] = { 64 * KIB, 4632 * KIB, 128 * MIB, 600 * MIB };

	for (unsigned int nodes = 2; nodes <= 48; nodes += nodes / 2)
		for (size_t folio = base_page; folio <= page_table_span(); folio *= 8)
			for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
				assert_near(placed(nodes, sizes[i],
						   (struct layout){ folio, nodes, 1 }),
					    100, 0);
}

static void nodes_that_are_left_out_show(void **state)
{
	assert_between(placed(2, 4632 * KIB, (struct layout){ base_page, 1, 1 }), 50, 75);
	assert_between(placed(64, 128 * MIB, (struct layout){ base_page, 32, 1 }), 50, 51);
	assert_between(placed(16, 4632 * KIB, (struct layout){ 64 * KIB, 4, 1 }), 25, 35);
}

static void every_page_of_a_sparse_mapping_is_checked(void **state)
{
	placed(2, 1000 * 1024 * base_page, (struct layout){ base_page, 2, 1024 });
	assert_int_equal(shm->slots[0].pages_seen, 1000);
}

static struct trial summary(void)
{
	static const struct workload workload = { .op = "touch" };
	static const struct plan plan = { .measure = &default_measure };
	static struct entry entry = { .workload = &workload };
	struct trial trial = { .plan = &plan, .entry = &entry, .pages_as_asked = true };

	entry.point = point;
	summarize_trial(&trial, shm);
	return trial;
}

static void one_misplaced_task_of_196_is_mentioned(void **state)
{
	layout = (struct layout){ base_page, 1, 1 };
	for (int misplaced = 0; misplaced <= 1; misplaced++) {
		begin_trial(196, 2, (struct point){ .numa = NUMA_LOCAL });
		shm_places(shm)[77].node = misplaced;
		for (unsigned int i = 0; i < shm->workers; i++)
			verify_pages(&shm->slots[i].worker, START, MIB);
		assert_int_equal(!!summary().reason, misplaced);
	}
}

/* What becomes of a trial of base pages in a file that is interleaved over 8 nodes. */
static const char *outcome(size_t size, struct layout real, struct readahead read)
{
	layout = real;
	file = read;
	begin_trial(1, 8, (struct point){ .numa = NUMA_INTERLEAVE, .pages = PAGES_BASE });
	note_interleaving(shm->slots, START, size, read.as_seen);
	file = (struct readahead){ 0 };
	return summary().status != TRIAL_OK ? "failed" : summary().reason ? "remark" : "ok";
}

static void a_files_folios_may_have_any_size(void **state)
{
	for (size_t pages = 1; pages * base_page <= page_table_span(); pages *= 2) {
		const struct layout sound = { pages * base_page, 8, 1 };

		for (size_t size = 64 * KIB; size < 128 * MIB; size *= 3) {
			assert_string_equal(
				outcome(size, sound, (struct readahead){ 32, 0, pages }), "ok");
			assert_string_equal(outcome(size, sound,
						    (struct readahead){ 32, 0, FOLIO_UNSEEN }),
					    "ok");
		}
	}
}

/* A page table takes every other turn. */
static void folios_that_favour_some_nodes_are_remarked_on(void **state)
{
	const size_t span = page_table_span();

	assert_string_equal(outcome(64 * span, (struct layout){ span, 8, 1 },
				    (struct readahead){ 32, 1, span / base_page }),
			    "remark");
}

static void a_files_pages_on_too_few_nodes_fail(void **state)
{
	const size_t folio = 32 * base_page;

	assert_string_equal(outcome(4 * folio, (struct layout){ folio, 1, 1 },
				    (struct readahead){ 32, 0, 32 }),
			    "failed");
	assert_string_equal(outcome(999 * folio, (struct layout){ folio, 7, 1 },
				    (struct readahead){ 32, 0, 32 }),
			    "failed");
	assert_string_equal(outcome(999 * folio, (struct layout){ folio, 4, 1 },
				    (struct readahead){ 32, 0, FOLIO_UNSEEN }),
			    "failed");
	/* Pages on a ninth node, such as one without CPUs. */
	assert_string_equal(outcome(999 * folio, (struct layout){ folio, 9, 1 },
				    (struct readahead){ 32, 0, 32 }),
			    "failed");
}

static void count_folios(long got, long missed)
{
	make_folders(MTHP "/stats");
	write_text(MTHP "/stats/anon_fault_alloc", format("%ld\n", got));
	write_text(MTHP "/stats/anon_fault_fallback", format("%ld\n", missed));
}

/* What is said of 16 folios' worth of memory.  With got < 0 the kernel does not count. */
static const char *size_seen(const char *enabled, long got, long missed)
{
	char *memory = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, MIB, MADV_NOHUGEPAGE);
	memset(memory, 1, MIB);
	begin_trial(1, 1, (struct point){ .pages = PAGES_THP, .huge_size = 64 * KIB });
	shm_places(shm)->node = -1;
	assert_int_equal(mount("tmpfs", THP_FOLDER, "tmpfs", 0, NULL), 0);
	make_folders(MTHP);
	write_text(MTHP "/enabled", enabled);
	if (got >= 0)
		count_folios(5, 500);
	save_folio_counts();
	if (got >= 0)
		count_folios(5 + got, 500 + missed);
	verify_pages(NULL, memory, MIB);
	munmap(memory, MIB);
	return summary().reason ?: summary().pages;
}

static bool has_own_mounts(void)
{
	return !unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

static void mthp_is_seen_or_said_to_be_unseen(void **state)
{
	const char *on = "always inherit [madvise] never\n",
		   *off = "always inherit madvise [never]\n";

	if (base_page != 4 * KIB || !exists(THP_FOLDER) || !has_own_mounts())
		_skip(__FILE__, __LINE__);
	assert_string_equal(size_seen(on, 16, 0), "64K THP");
	/* 196 workers, which between them got as many as one needs. */
	assert_string_equal(size_seen(on, 16, 195L * 16), "asked for 64K pages, got 4K");
	assert_non_null(strstr(size_seen(on, -1, -1), "could not be verified"));
	assert_int_equal(shm->page_size_obtained, 0);
	assert_string_equal(size_seen(off, -1, -1), "asked for 64K pages, got 4K");
}

/* As on ppc64le, where it does not follow from the base page. */
static void the_size_of_a_thp_is_the_kernels(void **state)
{
	if (!exists(THP_FOLDER) || !has_own_mounts())
		_skip(__FILE__, __LINE__);
	assert_int_equal(mount("tmpfs", THP_FOLDER, "tmpfs", 0, NULL), 0);
	write_text(THP_FOLDER "/hpage_pmd_size", "16777216\n");
	pmd_size = 0;
	assert_int_equal(page_table_span(), 16 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(interleaving_passes_with_any_nodes_and_folios),
		cmocka_unit_test(nodes_that_are_left_out_show),
		cmocka_unit_test(every_page_of_a_sparse_mapping_is_checked),
		cmocka_unit_test(one_misplaced_task_of_196_is_mentioned),
		cmocka_unit_test(a_files_folios_may_have_any_size),
		cmocka_unit_test(folios_that_favour_some_nodes_are_remarked_on),
		cmocka_unit_test(a_files_pages_on_too_few_nodes_fail),
		cmocka_unit_test(mthp_is_seen_or_said_to_be_unseen),
		cmocka_unit_test(the_size_of_a_thp_is_the_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
