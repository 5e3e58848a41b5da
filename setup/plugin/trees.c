// SPDX-License-Identifier: GPL-2.0-only
/* The plugin's tallies as trees: by call path, and by the addresses that source lines come from. */
#include "setup/plugin/watcher.h"

/* Each mode's counts, in a tree's order. */
static const struct count {
	enum watch_mode mode;
	enum count_kind kind;
	const char *metric;
	double least_share; /* for a frame to be kept; well under the smallest change */
} counts[] = {
	{ WATCH_INSTRUCTIONS, COUNT_ORDINARY, "instructions", 3e-5 },
	{ WATCH_INSTRUCTIONS, COUNT_LOCKED, "locked_ops", 1e-3 },
	{ WATCH_INSTRUCTIONS, COUNT_FLUSHES, "tlb_flushes", 1e-3 },
	{ WATCH_INSTRUCTIONS, COUNT_LINES, "lines_touched", 1e-3 },
	{ WATCH_SHARING, COUNT_SHARED_WRITES, "shared_writes", 1e-3 },
	{ WATCH_SHARING, COUNT_IPIS, "ipis", 1e-3 },
};

struct builder {
	struct tree tree;
	enum count_kind kinds[MAX_TREE_COUNTS];
	double least_shares[MAX_TREE_COUNTS];
	double operations;
};

static struct builder builder_for(const struct watcher *watcher, double operations)
{
	struct builder b = { new_tree((struct strings){ 0 }), .operations = operations };

	for (const struct count *count = counts; count < counts + ARRAY_SIZE(counts); count++) {
		if (count->mode != watcher->request->mode)
			continue;
		b.kinds[b.tree.counts.n] = count->kind;
		b.least_shares[b.tree.counts.n] = count->least_share;
		strings_add(&b.tree.counts, count->metric);
	}
	return b;
}

/* The tally's ordinary instructions are shared evenly among that many frames. */
static void add_tally(struct builder *b, size_t frame, const struct tally *tally, double frames)
{
	const double strings = (double)tally->counts[COUNT_STRING_BYTES] / BYTES_PER_INSTRUCTION;

	for (size_t i = 0; i < b->tree.counts.n; i++) {
		double amount = tally->counts[b->kinds[i]];

		if (b->kinds[i] == COUNT_ORDINARY)
			amount = amount / frames + strings;
		b->tree.frames.at[frame].own[i] += amount / b->operations;
	}
}

/* Most paths under --sharing only make calls. */
static bool *paths_with_counts(const struct tallies *paths)
{
	bool *has_counts = xalloc((paths->last + 1) * sizeof(*has_counts));

	for (uint32_t i = paths->last; i; i--) {
		for (enum count_kind kind = 0; kind < NR_COUNT_KINDS; kind++)
			has_counts[i] |= kind != COUNT_CALLS && paths->at[i].counts[kind];
		has_counts[paths->at[i].key.caller] |= has_counts[i];
	}
	return has_counts;
}

/* Whether softirqs run after an interrupt or in ksoftirqd is luck, so they get one path. */
static bool is_apart(const struct watcher *watcher, const struct tally *path)
{
	return watcher->watch->path_roles[path->key.function] & RUNS_SOFTIRQS;
}

const char *counted_paths(const struct watcher *watcher, double operations)
{
	const struct tallies *paths = &watcher->watch->paths;
	const bool *has_counts = paths_with_counts(paths);
	size_t *frames = xalloc((paths->last + 1) * sizeof(*frames));
	struct builder b = builder_for(watcher, operations);

	for (uint32_t i = 1; i <= paths->last; i++) {
		const struct tally *tally = &paths->at[i];

		if (!has_counts[i])
			continue;
		frames[i] = frame_in(&b.tree,
				     is_apart(watcher, tally) ? 0 : frames[tally->key.caller],
				     watcher->functions.at[tally->key.function].name);
		b.tree.frames.at[frames[i]].calls += tally->counts[COUNT_CALLS] / operations;
		add_tally(&b, frames[i], tally, 1);
	}
	return tree_text(&b.tree, b.least_shares);
}

static uint32_t next_instruction(const struct watch *watch, uint32_t offset)
{
	do
		offset++;
	while (!(offset >> TEXT_BITS) &&
	       !(watch->instruction_starts[offset / 8] >> offset % 8 & 1));
	return offset;
}

const char *counted_addresses(const struct watcher *watcher, double operations)
{
	const struct tallies *code = &watcher->watch->code;
	struct builder b = builder_for(watcher, operations);

	for (const struct tally *tally = code->at + 1; tally <= code->at + code->last; tally++) {
		uint32_t offset = tally->key.offset;

		for (uint32_t i = 0; i < tally->key.instructions; i++) {
			offset = i ? next_instruction(watcher->watch, offset) : offset;
			add_tally(&b, frame_in(&b.tree, 0, format("%x", offset)), tally,
				  tally->key.instructions);
		}
	}
	return tree_text(&b.tree, b.least_shares);
}

static int by_offset(const void *a, const void *b)
{
	return CMP(*(const uint32_t *)a, *(const uint32_t *)b);
}

const char *executed_code(const struct watcher *watcher)
{
	const struct tallies *code = &watcher->watch->code;
	struct offsets all = { 0 }, distinct = { 0 };

	for (const struct tally *tally = code->at + 1; tally <= code->at + code->last; tally++)
		for (uint32_t i = 0, offset = tally->key.offset; i < tally->key.instructions; i++)
			*push(&all) = offset = i ? next_instruction(watcher->watch, offset) :
						   offset;
	sort_list(&all, by_offset);
	for_each(offset, &all)
		if (offset == all.at || *offset != offset[-1])
			*push(&distinct) = *offset;
	return offsets_text(distinct);
}
