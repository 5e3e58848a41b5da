// SPDX-License-Identifier: GPL-2.0-only
/* The short table: a few cells, by workload, with their changes in words. */
#include "harness/print/print.h"

#define LABEL_WIDTH 26
#define VALUE_WIDTH 9

static const char *group_of(const struct cell *cell)
{
	return format("%s (%s%s%s)", workload_name(cell->key),
		      format_if(cell->kind != METRIC_HEADLINE, "%s: ", metric_name(cell->metric)),
		      unit_title(cell->metric, cell->unit),
		      format_if(*pages_text(cell), ", %s", pages_text(cell)));
}

/* The heading has the page size obtained, which says more than the one asked for. */
static struct strings settings_shown(const struct cell *cell)
{
	struct strings shown = { 0 };

	for_each_in(setting, distinct_settings(cell->pair->base, cell->key))
		if (!starts_with(*setting, "pages=") || !*pages_text(cell) ||
		    !strstr(pages_text(cell), "hugetlb"))
			strings_add(&shown, *setting);
	return shown;
}

static struct strings shared_settings(struct cells group)
{
	struct strings shared = { 0 };

	for_each_in(setting, settings_shown(group.at[0])) {
		bool all = true;

		for_each(cell, &group)
			all &= strings_find(settings_shown(*cell), *setting) >= 0;
		if (all)
			strings_add(&shared, *setting);
	}
	return shared;
}

static void add_row(struct buf *out, const char *label, const char *base, const char *other,
		    const char *change, const char *interval)
{
	if (!fits_column(label, LABEL_WIDTH)) {
		add_wrapped(out, "  ", label);
		label = "";
	}
	add_wrappedf(out, "  ", "%-*s %*s %*s  %-13s %s", LABEL_WIDTH, label, VALUE_WIDTH, base,
		     VALUE_WIDTH, other, change, interval);
}

static void add_group(struct buf *out, struct cells group, bool one_pair)
{
	const struct strings shared = shared_settings(group);
	const char *name = workload_name(group.at[0]->key);

	add_wrappedf(out, "", "%s%s%s%s", name, shared.n ? " " : "", join(shared, " "),
		     group_of(group.at[0]) + strlen(name));
	for_each(each, &group) {
		const struct cell *cell = *each;
		struct buf label = { 0 };

		for_each_in(setting, settings_shown(cell))
			if (strings_find(shared, *setting) < 0)
				buf_item(&label, " ",
					 replace_all(*setting, "size=", "", "numa=", ""));
		buf_item(&label, ", ", cell->key->tasks ? plural(cell->key->tasks, "task") : "");
		buf_item(&label, ", ", one_pair ? "" : pair_title(cell->pair));
		add_row(out, buf_text(&label), value_text(cell, BASE), value_text(cell, OTHER),
			change_or_verdict(cell),
			is_finding(cell) ? interval_in_words(cell) : interval_text(cell));
		add_items(out, "    ", cell_caveats(cell));
	}
}

void add_brief_table(struct buf *out, struct cells cells, size_t findings)
{
	LIST(struct cells) groups = { 0 };
	struct map names = { 0 };
	bool one_pair = true;

	if (!cells.n)
		return;
	for_each_in(cell, in_reading_order(cells)) {
		struct cells *group = item_for(
			&groups, map_intern(&names, format("%s %s %s %s", group_of(*cell),
							   (*cell)->key->mode, (*cell)->key->pages,
							   (*cell)->key->params)));

		*push(group) = *cell;
		one_pair &= (*cell)->pair == cells.at[0]->pair;
		if (is_new_finding(*cell))
			findings--;
	}

	const char *base = title_of_side(cells.at[0], BASE),
		   *other = title_of_side(cells.at[0], OTHER);
	const bool named = one_pair && fits_column(base, VALUE_WIDTH) &&
			   fits_column(other, VALUE_WIDTH);

	buf_printf(out, "\n");
	add_row(out, "", named ? base : "base", named ? other : "other", "change", "95% interval");
	for_each(group, &groups)
		add_group(out, *group, one_pair);
	if (findings)
		buf_printf(out, "and %s\n", plural(findings, "more finding"));
}
