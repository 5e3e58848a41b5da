// SPDX-License-Identifier: GPL-2.0-only
/* The probe of page tables' peak growth.  It reads during warm-up, to leave the window alone. */
#include "harness/probe/probe.h"

struct page_tables {
	long before, peak; /* KiB */
	double next_read;
};

static void read_size(void *state, struct trial *trial)
{
	struct page_tables *tables = state;
	const double start = now_seconds();

	if (start < tables->next_read)
		return;

	const long now = number_after(read_file("/proc/meminfo"), "PageTables:");

	tables->before = tables->next_read ? tables->before : now;
	tables->peak = MAX(tables->peak, now);
	tables->next_read = start + 50 * (now_seconds() - start); /* 2% of a CPU */
}

static void add_growth(void *state, struct trial *trial)
{
	const struct page_tables *tables = state;

	if (tables->before >= 0 && !(trial->entry->workload->flags & FOREIGN_PROGRAM))
		add_metric(&trial->metrics, "page_tables", (tables->peak - tables->before) * 1024.0,
			   "bytes");
}

static const struct probe page_tables = {
	.applies = keeps_counters,
	.state_size = sizeof(struct page_tables),
	.on = { [TRIAL_BEGINS] = read_size,
		[WARM_UP_POLL] = read_size,
		[TRIAL_ENDED] = add_growth },
};
REGISTER(probes, 30, page_tables);
