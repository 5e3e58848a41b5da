// SPDX-License-Identifier: GPL-2.0-only
/*
 * Room for the file pages that a point keeps dirty.  Past the background threshold the kernel
 * writes them back and takes write access away, and further on it makes the writer sleep.  The
 * point would then measure the disk.  The thresholds are shares of the free and cached memory,
 * so a host with a large hugetlb pool has low ones.
 */
#include "setup/machine/machine.h"

#define USABLE_SHARE 0.9 /* other tasks have dirty pages too */

static double vmstat_bytes(const char *name)
{
	return (double)base_page * number_after(read_file("/proc/vmstat"), format("%s ", name));
}

/* Under v2 a cgroup with a limit has thresholds of its own, in proportion to its memory. */
static double own_share(void)
{
	const double all = meminfo_bytes("MemAvailable:");

	return USABLE_SHARE * (find_cgroup("memory").v2 ? fmin(memory_available() / all, 1) : 1);
}

static double dirty_room(void)
{
	return own_share() * vmstat_bytes("nr_dirty_background_threshold");
}

static bool would_be_written_back(const struct demand *d, const struct venue *venue)
{
	return d->needs.dirty && d->needs.disk && !is_in_memory(venue->folder) &&
	       d->needs.dirty > dirty_room();
}

static const char *refusal(const struct demand *d, const char *remedy)
{
	return format(
		"keeps %s of files dirty, and the kernel writes back from about %s, so it would measure the disk; %s",
		format_bytes(d->needs.dirty), format_bytes(dirty_room()), remedy);
}

const char *check_dirty_room(const struct demand *d, const struct venue *venue)
{
	if (!would_be_written_back(d, venue) || strings_find(venue->allowed, ALLOW_DIRTY) >= 0)
		return NULL;
	return refusal(d, "give --allow " ALLOW_DIRTY " to raise that, or a --dir on tmpfs");
}

/* Raises it in bytes or in percent, whichever is in use.  Writing the other would zero this one. */
static const char *raise_threshold(const char *name, double bytes)
{
	const char *in_bytes = format("/proc/sys/vm/%s_bytes", name);
	const char *in_percent = format("/proc/sys/vm/%s_ratio", name);
	const double dirtyable = vmstat_bytes("nr_free_pages") + vmstat_bytes("nr_active_file") +
				 vmstat_bytes("nr_inactive_file");

	if (read_number(in_bytes) > 0)
		return change_setting(CHANGE_VALUE, in_bytes,
				      format("%.0f", read_number(in_bytes) + bytes));
	return change_setting(
		CHANGE_VALUE, in_percent,
		format("%.0f", fmin(read_number(in_percent) + ceil(100 * bytes / dirtyable), 100)));
}

/* Both thresholds rise by what the point keeps dirty, so that other tasks keep their room. */
const char *provide_dirty_room(const struct demand *d, const struct venue *venue)
{
	if (!would_be_written_back(d, venue))
		return NULL;

	const double bytes = d->needs.dirty / own_share();
	const char *skip = raise_threshold("dirty", bytes) ?:
				   raise_threshold("dirty_background", bytes);

	if (!skip && would_be_written_back(d, venue))
		return refusal(d, "lower --size or --tasks");
	return skip;
}
