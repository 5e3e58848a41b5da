// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task applies one system call to all of a populated range.  Each of these calls has
 * its own walk over the page tables, so each can regress alone.
 */
#include <linux/futex.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "lib/workload.h"

/* Older headers lack these. */
#define ADVISE_COLD 20
#define ADVISE_POPULATE_READ 22
#define ADVISE_COLLAPSE 25

PARAM_CHOICE(call, "what is done to the range", MLOCK, POPULATE, ZERO, FREE, COLD, SPLIT, COLLAPSE,
	     MINCORE, SMAPS, PAGEMAP, GUP, MBIND);

static __thread char *memory, *scratch;

static void prepare(struct worker *w)
{
	memory = map_anonymous(point.size, MAP_PRIVATE);
	scratch = map_shared_state(point.size);
	write_pages(memory, point.size);
	verify_pages(w, memory, point.size);
}

static void read_proc(const char *path, size_t len, off_t offset)
{
	const int fd = SYS(open(path, O_RDONLY));

	if (SYS(pread(fd, scratch, len, offset)) < (offset ? (ssize_t)len : 1))
		fail("a read of %s came back short", path);
	close(fd);
}

/* Discarding part of a huge page splits its mapping, and MADV_FREE the page too. */
static void split_huge_pages(int advice)
{
	for (size_t at = 0; at < point.size; at += page_table_span())
		SYS(madvise(memory + at, base_page, advice));
}

static void split_and_refault(void)
{
	split_huge_pages(MADV_FREE);
	SYS(munmap(memory, point.size));
	memory = map_anonymous(point.size, MAP_PRIVATE);
	write_pages(memory, point.size);
}

static void map_zero_pages(void)
{
	char *fresh = map_anonymous(point.size, MAP_PRIVATE);

	if (madvise(fresh, point.size, ADVISE_POPULATE_READ))
		skip("MADV_POPULATE_READ: %s; it needs Linux 5.14", strerror(errno));
	SYS(munmap(fresh, point.size));
}

static void cycle(struct worker *w)
{
	const size_t pages = point.size / base_page;

	switch (call) {
	case MLOCK: /* sanitizers replace mlock() with nothing */
		if (syscall(SYS_mlock, memory, point.size))
			skip("mlock: %s; raise ulimit -l", strerror(errno));
		SYS(syscall(SYS_munlock, memory, point.size));
		break;
	case POPULATE:
		SYS(munmap(map_anonymous(point.size, MAP_PRIVATE | MAP_POPULATE), point.size));
		break;
	case ZERO:
		map_zero_pages();
		break;
	case FREE:
	case COLD:
		SYS(madvise(memory, point.size, call == FREE ? MADV_FREE : ADVISE_COLD));
		write_pages(memory, point.size);
		break;
	case SPLIT:
		split_and_refault();
		break;
	case COLLAPSE: /* khugepaged's work, on request */
		split_huge_pages(MADV_DONTNEED);
		if (!madvise(memory, point.size, ADVISE_COLLAPSE))
			break;
		if (errno != EAGAIN)
			skip("MADV_COLLAPSE: %s; it needs Linux 6.1 and --pages thp",
			     strerror(errno));
		return;
	case MINCORE:
		SYS(mincore(memory, point.size, (unsigned char *)scratch));
		break;
	case SMAPS:
		read_proc("/proc/self/smaps_rollup", base_page, 0);
		break;
	case PAGEMAP:
		read_proc("/proc/self/pagemap", 8 * pages,
			  (off_t)((uintptr_t)memory / base_page * 8));
		break;
	case GUP: /* /proc/self/mem takes the slow path, and a shared futex GUP-fast */
		read_proc("/proc/self/mem", point.size, (off_t)(uintptr_t)memory);
		for (size_t at = 0; at < point.size; at += base_page)
			SYS(syscall(SYS_futex, memory + at, FUTEX_WAKE, 1));
		break;
	default:
		if (syscall(SYS_mbind, memory, point.size, MPOL_LOCAL, NULL, 0, MPOL_MF_MOVE))
			skip("mbind: %s; it needs CONFIG_NUMA", strerror(errno));
		SYS(syscall(SYS_mbind, memory, point.size, MPOL_DEFAULT, NULL, 0, 0));
	}
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 2 * point.size;
	if ((call == SPLIT && point.pages != PAGES_THP) ||
	    (call == COLLAPSE && point.pages == PAGES_BASE))
		needs->unfit = "has no huge page to work on; use --pages thp";
}

WORKLOAD({
	.summary = "one call walks a populated range: mlock, madvise, mincore, GUP and others",
	.op = "call",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "tasks=1 size=4632K pages=base,default",
	.full = "call=mlock,populate,free,cold,mincore,smaps,pagemap,gup,mbind pages=base"
		"| call=zero,gup,split,collapse size=8M pages=thp",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
