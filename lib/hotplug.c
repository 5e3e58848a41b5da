// SPDX-License-Identifier: GPL-2.0-only
/* Taking a memory block online and offline, inside a trial. */
#include <linux/kernel-page-flags.h>
#include <signal.h>

#include "lib/internal.h"

#define OFFLINE_SECONDS 5
#define MAX_REFUSALS 100 /* memory that is in use may refuse to go, for a while */

static const char *block_attribute(const char *block, const char *name)
{
	const char *text = read_line(format("%s/%s", block, name));

	if (!text)
		fail("cannot read %s/%s: %s", block, name, strerror(errno));
	return text;
}

/* A slab or page-table page cannot migrate, so in ZONE_MOVABLE it would block offlining forever. */
static void check_zone(const char *block)
{
	const uint64_t pages = strtoull(block_attribute(block, "../block_size_bytes"), NULL, 16) /
			       getpagesize();
	const uint64_t first = strtoull(block_attribute(block, "phys_index"), NULL, 16) * pages;
	const bool movable = same(block_attribute(block, "valid_zones"), "Movable");
	const int fd = open("/proc/kpageflags", O_RDONLY);
	uint64_t flags;

	if (fd < 0)
		return;
	for (uint64_t pfn = first; movable && pfn < first + pages; pfn++)
		if (pread(fd, &flags, sizeof(flags), (off_t)(pfn * sizeof(flags))) > 0 &&
		    flags & (1ULL << KPF_SLAB | 1ULL << KPF_PGTABLE))
			kernel_bug(
				"a %s page was allocated in ZONE_MOVABLE, so its block cannot go offline" NO_FIX_YET,
				flags >> KPF_SLAB & 1 ? "slab" : "page-table");
	close(fd);
}

static void interrupt_offlining(int signal)
{
}

void set_block_state(const char *block, const char *state)
{
	const int folder = SYS(open(block, O_RDONLY | O_DIRECTORY));
	const int fd = SYS(openat(folder, "state", O_WRONLY));

	SYS(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_offlining }, NULL));
	for (int refusals = 0;;) {
		alarm(OFFLINE_SECONDS);
		if (pwrite(fd, state, strlen(state), 0) >= 0)
			break;
		if (errno == EINTR)
			check_zone(block);
		else if (errno != EBUSY || refusals++ == MAX_REFUSALS)
			fail("cannot set %s %s: %s; name a block that can be taken offline", block,
			     state, strerror(errno));
	}
	alarm(0);
	close(fd);
	close(folder);
}
