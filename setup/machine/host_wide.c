// SPDX-License-Identifier: GPL-2.0-only
/* The needs that every task on the machine would feel.  On a host, each takes --allow. */
#include <sys/sysmacros.h>

#include "setup/machine/machine.h"

#define KSM "/sys/kernel/mm/ksm/"
#define SCANNER "/sys/kernel/debug/sched/numa_balancing/"
#define OLD_SCANNER "/proc/sys/kernel/numa_balancing_" /* before Linux 5.13 */

static const struct {
	const char *effect;
	const char *file, *option; /* a file that only a kernel with the option has */
} facilities[] = {
	[FACILITY_SWAP] = { "uses the machine's swap, or adds a swap file in --dir", "/proc/swaps",
			    "SWAP" },
	[FACILITY_KSM] = { "runs ksmd at full speed", KSM "run", "KSM" },
	[FACILITY_BALANCING] = { "has NUMA balancing scan every task forty times a second",
				 "/proc/sys/kernel/numa_balancing", "NUMA_BALANCING" },
	[FACILITY_COMPACTION] = { "moves the pages of a whole node, or takes all its free huge ones",
				  "/proc/sys/vm/compact_memory", "COMPACTION" },
	[FACILITY_PRESSURE] = { "pushes everything else out of a node's cache", "/proc/vmstat",
				"VM_EVENT_COUNTERS" },
	[FACILITY_READ_AHEAD] = { "changes the readahead of the disk under --dir", "/sys/class/bdi",
				  "BLOCK" },
};

/* A setting that this kernel lacks, or that we cannot read, is skipped. */
static const struct setting {
	enum facility facility;
	const char *path, *value;
} settings[] = {
	/* Each time that ksmd wakes, it scans everything once. */
	{ FACILITY_KSM, KSM "pages_to_scan", "1000000000" },
	{ FACILITY_KSM, KSM "sleep_millisecs", "10" },
	{ FACILITY_KSM, KSM "run", "1" },
	/* A shorter period would not help: the kernel scans at most 2560 MB a second. */
	{ FACILITY_BALANCING, SCANNER "scan_size_mb", "64" },
	{ FACILITY_BALANCING, SCANNER "scan_delay_ms", "25" },
	{ FACILITY_BALANCING, SCANNER "scan_period_min_ms", "25" },
	{ FACILITY_BALANCING, SCANNER "scan_period_max_ms", "25" },
	{ FACILITY_BALANCING, OLD_SCANNER "scan_size_mb", "64" },
	{ FACILITY_BALANCING, OLD_SCANNER "scan_delay_ms", "25" },
	{ FACILITY_BALANCING, OLD_SCANNER "scan_period_min_ms", "25" },
	{ FACILITY_BALANCING, OLD_SCANNER "scan_period_max_ms", "25" },
	{ FACILITY_BALANCING, "/proc/sys/kernel/numa_balancing", "1" },
	/* The faulting task should do the compaction, and not kcompactd before it. */
	{ FACILITY_COMPACTION, "/proc/sys/vm/compaction_proactiveness", "0" },
	{ FACILITY_COMPACTION, "/proc/sys/vm/watermark_boost_factor", "0" },
	{ FACILITY_COMPACTION, THP_FOLDER "/defrag", "madvise" },
	/* From Linux 6.7 the per-CPU lists could keep an eighth of the zone from merging. */
	{ FACILITY_COMPACTION, "/proc/sys/vm/percpu_pagelist_high_fraction", "1000000" },
};

/* A partition has no readahead of its own, and uses its disk's. */
const char *read_ahead_file(const char *folder)
{
	struct stat info;

	if (stat(folder, &info))
		return NULL;
	for_each_in(pattern, string_list("/sys/class/bdi/@", "/sys/dev/block/@/../bdi")) {
		const char *device = format("%u:%u", major(info.st_dev), minor(info.st_dev));
		const char *path = format("%s/read_ahead_kb", replace_all(*pattern, "@", device));

		if (exists(path))
			return path;
	}
	return NULL;
}

const char *check_host_wide(const struct needs *needs, const struct venue *venue)
{
	for (enum facility facility = 0; facility < NR_FACILITIES; facility++) {
		const char *name = facility_names[facility];

		if (!needs_facility(needs, facility))
			continue;
		if (!exists(facilities[facility].file))
			return format("needs a kernel with CONFIG_%s", facilities[facility].option);
		if (strings_find(venue->allowed, name) < 0)
			return format(
				"%s, which other tasks would feel; give --allow %s, or use the guest of `faultline ab`",
				facilities[facility].effect, name);
	}
	if (needs->read_ahead_kb && !read_ahead_file(venue->folder))
		return format(
			"%s is on no one disk whose readahead could be set; choose another --dir",
			venue->folder);
	return NULL;
}

static const char *ensure_setting(const char *path, const char *value)
{
	return same(read_setting(path, CHANGE_VALUE) ?: value, value) ?
		       NULL :
		       change_setting(CHANGE_VALUE, path, value);
}

const char *provide_host_wide(const struct needs *needs, const struct venue *venue)
{
	const char *skip = needs->swap ? provide_swap(needs->swap, venue) : NULL;

	for (const struct setting *s = settings; s < settings + ARRAY_SIZE(settings); s++)
		if (!skip && needs_facility(needs, s->facility))
			skip = ensure_setting(s->path, s->value);
	if (!skip && needs->read_ahead_kb)
		skip = ensure_setting(read_ahead_file(venue->folder),
				      format("%u", needs->read_ahead_kb));
	return skip;
}
