// SPDX-License-Identifier: GPL-2.0-only
/* Which points ran a changed function.  It goes by source lines, so inlining hides none. */
#include "harness/gate/gate.h"

struct executed {
	const char *id; /* of the point */
	struct offsets offsets;
};

DEFINE_LIST(executed_list, struct executed);

static struct executed_list read_executed(const char *label_folder)
{
	struct executed_list all = { 0 };

	for_each_in(boot, boot_folders(label_folder)) {
		for (struct reader reader = open_stored(*boot, CODE_FILE); next_row(&reader);) {
			const struct stored_trial trial = take_row_start(&reader);

			*push(&all) = (struct executed){ point_id(&trial.key),
							 parse_offsets(take_text(&reader)) };
		}
	}
	return all;
}

/* Marks the changed functions that an instruction is part of.  Returns whether there is any. */
static bool mark_functions(struct changed_code *code, enum version version,
			   const struct inlining *inlining)
{
	bool found = false;

	for_each(line, inlining) {
		for_each(function, &code->functions) {
			for_each(range, &function->lines[version]) {
				if (line->number >= range->first && line->number <= range->last &&
				    same(line->file, function->file))
					found = function->ran[version] = true;
			}
		}
	}
	return found;
}

static size_t index_of(struct map *known, uint32_t offset)
{
	char hex[16];

	snprintf(hex, sizeof(hex), "%x", offset);
	return map_intern(known, hex);
}

struct map find_coverage(struct changed_code *code, enum version version,
			 const struct debug_info *debug, const char *label_folder)
{
	const struct executed_list trials = read_executed(label_folder);
	struct map offsets = { 0 }, points = { 0 };
	struct inlinings inlinings;

	for_each(trial, &trials)
		for_each(offset, &trial->offsets)
			index_of(&offsets, *offset);
	if (!offsets.keys.n)
		return points;
	show_status("Finding the points that run the changed functions", false);

	const char *problem = find_source_lines(debug, offsets.keys, &inlinings);

	if (problem)
		die("cannot tell which functions ran: %s", interrupted ? "interrupted" : problem);

	bool *is_changed = xalloc(inlinings.n * sizeof(*is_changed));

	for (size_t i = 0; i < inlinings.n; i++)
		is_changed[i] = mark_functions(code, version, &inlinings.at[i]);
	for_each(trial, &trials)
		for_each(offset, &trial->offsets)
			if (is_changed[index_of(&offsets, *offset)])
				map_intern(&points, trial->id);
	return points;
}

size_t count_functions_run(const struct changed_code *code)
{
	size_t count = 0;

	for_each(function, &code->functions)
		count += function->ran[AFTER];
	return count;
}
