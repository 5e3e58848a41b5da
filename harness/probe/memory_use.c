// SPDX-License-Identifier: GPL-2.0-only
/*
 * All the memory that a guest uses, in parts that add up.
 *
 * The total is what is not free, so it also has the pages that no counter names.  Slab caches count
 * by their objects, since whole slabs would hide a small leak and blur a structure's size.
 */
#include <malloc.h>

#include "harness/probe/probe.h"

#define SETTLE_US 30000 /* about an RCU grace period */
#define MAX_SETTLING 40
#define DROPS 4 /* a dentry that was used outlives one, and its parent another */
#define SLAB_FOLDER "/sys/kernel/slab"
#define RANDOM_CACHE "kmalloc-rnd-" /* and a number, which each boot chooses anew */

static const char *const paths[NR_MEMORY_FILES] = { "/proc/zoneinfo", "/proc/meminfo",
						    "/proc/slabinfo", "/proc/self/smaps_rollup" };

/* These stay open, so that a reading allocates nothing in the kernel. */
static int files[NR_MEMORY_FILES], fold_counters, drop_caches;
static LIST(int) shrink_caches;
static LIST(struct pool_counter {
	int free_pages;
	double page_size;
}) hugetlb_pools;

/* If we unmapped a part of one of our huge pages, that part would be neither ours nor free. */
static void keep_own_heap(void)
{
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	mallopt(M_MMAP_MAX, 0);
}

void open_memory_files(void)
{
	keep_own_heap();
	for (enum memory_file file = 0; file < NR_MEMORY_FILES; file++)
		files[file] = open(paths[file], O_RDONLY | O_CLOEXEC);
	fold_counters = open("/proc/sys/vm/stat_refresh", O_WRONLY | O_CLOEXEC);
	drop_caches = open("/proc/sys/vm/drop_caches", O_WRONLY | O_CLOEXEC);
	pwrite(drop_caches, "4", 1, 0); /* from now on it logs nothing */
	for_each_in(name, list_folder(SLAB_FOLDER))
		*push(&shrink_caches) = open(format(SLAB_FOLDER "/%s/shrink", *name),
					     O_WRONLY | O_CLOEXEC);
	for_each_in(name, list_folder(folder_of(POOL_FOLDER))) {
		const size_t kib = strtoul(text_after(*name, "-") ?: "0", NULL, 10);

		*push(&hugetlb_pools) = (struct pool_counter){
			open(format(POOL_FOLDER "/free_hugepages", kib), O_RDONLY | O_CLOEXEC),
			(double)kib * KIB
		};
	}
}

/* The harness fills the pools, so only the pages that are taken from them count. */
static double unused_pool_bytes(void)
{
	double bytes = 0;

	for_each(pool, &hugetlb_pools) {
		char count[32] = "";

		if (pread(pool->free_pages, count, sizeof(count) - 1, 0) > 0)
			bytes += pool->page_size * strtod(count, NULL);
	}
	return bytes;
}

static const char *read_again(enum memory_file file, struct buf *text)
{
	text->len = 0;
	lseek(files[file], 0, SEEK_SET);
	read_all(files[file], text);
	return text->text;
}

void read_memory(struct memory_reading *reading)
{
	for (enum memory_file file = 0; file < NR_MEMORY_FILES; file++)
		in_pool(process_pool, read_again(file, &reading->files[file]));
	reading->unused_pool = unused_pool_bytes();
}

static double sum_over_zones(const char *zoneinfo, const char *label)
{
	double pages = 0;

	while ((zoneinfo = text_after(zoneinfo, label)))
		pages += strtod(zoneinfo, NULL);
	return pages * base_page;
}

/* The pages on the per-CPU lists are free, though MemFree leaves them out. */
static double not_free(const char *zoneinfo)
{
	return sum_over_zones(zoneinfo, " present ") - sum_over_zones(zoneinfo, " pages free ") -
	       sum_over_zones(zoneinfo, " count: ");
}

struct memory_level memory_level(void)
{
	static struct buf text;
	const char *zoneinfo = in_pool(process_pool, read_again(ZONEINFO, &text));

	return (struct memory_level){ not_free(zoneinfo) - unused_pool_bytes(),
				      sum_over_zones(zoneinfo, " nr_anon_pages ") };
}

static double bytes_in(const char *text, const char *name)
{
	return (double)MAX(number_after(text, name), 0) * KIB;
}

/* A part's step is the size of its objects, or else of a page. */
static void add_to_part(struct metrics *parts, struct map *names, struct metric more, double sign)
{
	struct metric *part = item_for(parts, map_intern(names, more.name));

	part->name = more.name;
	part->value += sign * more.value;
	part->step = more.step ?: (double)base_page;
}

/* Returns the bytes of their slabs. */
static double add_slab_caches(struct metrics *parts, const char *slabinfo)
{
	enum { NAME, OBJECTS, SIZE = 3, PAGES_PER_SLAB = 5, SLABS = 14, FIELDS = 16 };
	struct map names = { 0 };
	double pages = 0;

	for_each_in(line, split(slabinfo, "\n")) {
		const struct strings field = split(*line, " ");

		if (field.n != FIELDS || !is_digit(*field.at[OBJECTS]))
			continue;

		const char *random = text_after(field.at[NAME], RANDOM_CACHE);
		const double size = strtod(field.at[SIZE], NULL);
		const struct metric cache = {
			.name = random ? format(SLAB_PART "kmalloc%s", strchrnul(random, '-')) :
					 format(SLAB_PART "%s", field.at[NAME]),
			.value = size * strtod(field.at[OBJECTS], NULL),
			.step = size,
		};

		add_to_part(parts, &names, cache, +1);
		pages += strtod(field.at[SLABS], NULL) * strtod(field.at[PAGES_PER_SLAB], NULL);
	}
	return pages * base_page;
}

struct metrics memory_parts(const struct memory_reading *reading)
{
	const char *zones = reading->files[ZONEINFO].text, *info = reading->files[MEMINFO].text;
	const double ours = bytes_in(reading->files[OWN_SMAPS].text, "Anonymous:");
	const double unused_pool = reading->unused_pool;
	struct metrics parts = { 0 };
	const double slabs = add_slab_caches(&parts, reading->files[SLABINFO].text);
	const struct metric counted[] = {
		{ "reserved", .value = sum_over_zones(zones, " present ") -
				       sum_over_zones(zones, " managed ") },
		{ "anonymous", .value = bytes_in(info, "AnonPages:") - ours },
		{ "file", .value = bytes_in(info, "Cached:") + bytes_in(info, "Buffers:") },
		{ "hugetlb", .value = bytes_in(info, "Hugetlb:") - unused_pool },
		{ "page_tables", .value = bytes_in(info, "PageTables:") },
		{ "slab", .value = bytes_in(info, "Slab:") - slabs }, /* that is in no cache */
		{ "stacks", .value = bytes_in(info, "KernelStack:") },
		{ "percpu", .value = bytes_in(info, "Percpu:") },
		{ "vmalloc", .value = bytes_in(info, "VmallocUsed:") },
	};
	double other = not_free(zones) - ours - unused_pool - slabs;

	for (size_t i = 0; i < ARRAY_SIZE(counted); i++) {
		*push(&parts) = counted[i];
		other -= counted[i].value;
	}
	add_metric(&parts, "other", other, "");
	return parts;
}

double sum_of(struct metrics parts)
{
	double sum = 0;

	for_each(part, &parts)
		sum += part->value;
	return sum;
}

/* SLUB takes all objects of a CPU's own slabs to be in use, until the cache is shrunk. */
static double settle_once(struct memory_reading *reading, bool reclaim)
{
	double total;

	for (int i = 0; reclaim && i < DROPS; i++)
		pwrite(drop_caches, "3", 1, 0);
	usleep(SETTLE_US);
	for_each(fd, &shrink_caches)
		pwrite(*fd, "1", 1, 0);
	pwrite(fold_counters, "1", 1, 0);
	read_memory(reading);
	with_temporaries(total = sum_of(memory_parts(reading)));
	return total;
}

static struct metrics settle(bool reclaim)
{
	static struct memory_reading reading;
	double now = settle_once(&reading, reclaim), before = INFINITY;

	for (int i = 0; i < MAX_SETTLING && now < before; i++) {
		before = now;
		now = settle_once(&reading, reclaim);
	}
	return memory_parts(&reading);
}

struct metrics settled_memory(void)
{
	return settle(false);
}

struct metrics reclaimed_memory(void)
{
	return settle(true);
}

void move_memory(struct metrics parts, const char *from, const char *to, double at_most)
{
	const double bytes = fmax(fmin(find_metric(&parts, from), at_most), 0);

	for_each(part, &parts) {
		if (same(part->name, from))
			part->value -= bytes;
		if (same(part->name, to))
			part->value += bytes;
	}
}

struct metrics memory_growth(struct metrics before, struct metrics after)
{
	struct metrics growth = { 0 };
	struct map names = { 0 };

	for_each(part, &after)
		add_to_part(&growth, &names, *part, +1);
	for_each(part, &before)
		add_to_part(&growth, &names, *part, -1);

	/* With VMAP_STACK, vmalloc counts the stacks too.  Then "other" lacks as much. */
	move_memory(growth, "vmalloc", "other", find_metric(&growth, "stacks"));
	return growth;
}

void add_with_parts(struct metrics *metrics, const char *name, struct metrics parts,
		    const char *unit)
{
	add_metric(metrics, name, fmax(sum_of(parts), 0), unit);
	for_each(part, &parts)
		if (part->value)
			add_metric(metrics, format("%s.%s", name, part->name), part->value, unit);
}
