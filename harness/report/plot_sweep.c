// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/sweep.gp: a panel for each sweep, a line for each kernel. */
#include "harness/report/report.h"

#define CHARACTER_PIXELS 8
#define SMALL_CHARACTER_PIXELS 7
#define LEGEND_ROW_PIXELS 22
#define LEGEND_MARGIN 28
#define LEGEND_GAP 16
#define SAMPLE_PIXELS 40

/* A list of numbers for gnuplot. */
DEFINE_LIST(numbers, double);

struct page {
	const struct panels *panels;
	struct buf csv;
	struct strings titles, settings, findings, x_labels, y_labels; /* of each panel */
	struct numbers lengths, lowest, highest, reach, are_bars, tick_widths, are_losses;
	struct strings ticks; /* of each row */
	struct numbers places;
	bool has_ideal, has_finding, is_provisional;
};

/* What a panel's rows add up to. */
struct extent {
	double lowest, highest, change; /* change: the largest, in percent */
	const struct cell *finding;	/* the largest */
	size_t findings;
};

static void add_numbers(struct buf *variables, const char *name, struct numbers numbers)
{
	buf_printf(variables, "array %s[%zu] = [", name, numbers.n);
	for_each(number, &numbers)
		buf_printf(variables, "%s%.8e", number == numbers.at ? "" : ", ", *number);
	buf_printf(variables, "]\n");
}

static bool has_bars(const struct sweep *sweep)
{
	return sweep->records.n == 1 || same(sweep->axis, "numa");
}

static double position(const struct sweep *sweep, size_t index)
{
	const struct point_key *key = &sweep->records.at[index]->key;

	if (has_bars(sweep))
		return index + 1;
	return MAX(same(sweep->axis, "size") ? key->size : key->tasks, 1);
}

/*
 * The base's rate if each task did as much as in the first point, until every CPU has one.
 * Times and counts have no such line, and nor have the children that a single parent forks.
 */
static double ideal_at(const struct sweep *sweep, size_t index)
{
	const struct series *first = headline_of(sweep->data, sweep->records.at[0]);
	const struct workload *workload = find_workload(sweep->records.at[0]->key.workload);
	const bool one_parent = workload &&
				(workload->flags & (OWN_TASKS | FOREIGN_PROGRAM)) == OWN_TASKS;
	const double cpus = strtoul(dataset_fact(sweep->data, "cpus"), NULL, 10) ?: MAX_TASKS;
	const struct summary summary = summarize(first, 1);

	if (!same(sweep->axis, "tasks") || has_bars(sweep) || direction_of(first->unit) <= 0 ||
	    one_parent || !summary.boots || position(sweep, 0) >= cpus)
		return NAN;
	return exp(summary.mean) / position(sweep, 0) * fmin(position(sweep, index), cpus);
}

/* The value, and the lowest and highest trial. */
static void add_spread(struct buf *row, const struct series *series, const char *unit,
		       struct extent *extent)
{
	const double scale = series ? unit_scale(series->unit, unit) : NAN;
	double min = NAN, max = NAN;

	for (size_t i = 0; series && i < series->values.n; i++) {
		min = fmin(min, series->values.at[i].value * scale);
		max = fmax(max, series->values.at[i].value * scale);
	}
	if (!(min > 0 && isfinite(max))) {
		buf_printf(row, "NaN,NaN,NaN,");
		return;
	}
	buf_printf(row, "%.8g,%.8g,%.8g,", exp(summarize(series, scale).mean), min, max);
	extent->lowest = fmin(extent->lowest, min);
	extent->highest = fmax(extent->highest, max);
}

/* A loss comes before any gain. */
static bool outweighs(const struct cell *cell, const struct cell *other)
{
	return !other || (CMP(is_loss(cell), is_loss(other)) ?:
				  CMP(fabs(cell->test.change), fabs(other->test.change))) > 0;
}

static void add_change(struct buf *row, const struct cell *cell, struct extent *extent)
{
	if (!cell || cell->mismatch) {
		buf_printf(row, "NaN,0,");
		return;
	}

	const double change = percent(cell->test.change);

	buf_printf(row, "%.6g,%d,", change, is_finding(cell));
	/* Noise must not fill the strip as a finding does. */
	extent->change = fmax(extent->change,
			      fmax(fabs(change), 4 * 100 * cell->thresholds.smallest));
	extent->findings += is_finding(cell);
	if (is_finding(cell) && outweighs(cell, extent->finding))
		extent->finding = cell;
}

/* In a series, a patch's base is the patch before it. */
static const struct record *in_base(const struct pair *pair, const struct sweep *sweep,
				    size_t index)
{
	const struct record *record = sweep->records.at[index];

	return pair->base == sweep->data ? record : matching_record(pair->base, record);
}

static void add_point(struct page *page, const struct sweep *sweep, size_t index,
		      struct extent *extent)
{
	const struct record *record = sweep->records.at[index];
	const struct series *headline = headline_of(sweep->data, sweep->records.at[0]);
	const double ideal = ideal_at(sweep, index);

	csv_number(&page->csv, position(sweep, index));
	add_spread(&page->csv, find_series(sweep->data, record, headline->metric), headline->unit,
		   extent);
	for_each(pair, &page->panels->pairs) {
		const struct record *base = in_base(*pair, sweep, index);

		add_spread(&page->csv,
			   find_series((*pair)->other, base ? partner_of(*pair, 0, base) : NULL,
				       headline->metric),
			   headline->unit, extent);
	}
	for_each(pair, &page->panels->pairs) {
		const struct record *base = in_base(*pair, sweep, index);

		add_change(&page->csv, base ? headline_cell(*pair, base) : NULL, extent);
	}
	buf_printf(&page->csv, isnan(ideal) ? "NaN," : "%.8g,", ideal);
	csv_text(&page->csv, name_with_tasks(sweep->data, &record->key));
	csv_text(&page->csv, headline->unit);
	csv_end(&page->csv);
	page->has_ideal |= !isnan(ideal);
	/* A tick's label is a printf format to gnuplot. */
	strings_add(&page->ticks,
		    replace_all(shortened_to_draw(key_field(&record->key, sweep->axis), 14), "%",
				"%%"));
	*push(&page->places) = position(sweep, index);
}

const char *sweep_title(const struct sweep *sweep)
{
	const struct point_key *key = &sweep->records.at[0]->key;
	const char *name = point_name(sweep->data, key, sweep->axis);

	if (key->tasks && !same(sweep->axis, "tasks"))
		name = format("%s, tasks=%u", name, key->tasks);
	return name;
}

/* The workload and its mode on one line, with the largest finding; the settings on the next. */
static void add_titles(struct page *page, const struct sweep *sweep, const struct extent *extent)
{
	const struct cell *finding = extent->finding;
	const struct point_key *key = &sweep->records.at[0]->key;
	const size_t room = page->panels->width / page->panels->across - 44;
	const char *whole = sweep_title(sweep), *name = workload_name(key);
	const char *found = format_if(finding, "%s%s", extent->findings > 1 ? "up to " : "",
				      short_change(finding));

	if (*key->mode && starts_with(whole, format("%s %s", name, key->mode)))
		name = format("%s %s", name, key->mode);

	const char *rest = whole + strlen(name);

	strings_add(&page->titles,
		    shortened_to_draw(name, room / CHARACTER_PIXELS - MIN(strlen(found), 20) - 1));
	strings_add(&page->settings,
		    shortened_to_draw(rest + strspn(rest, ", "), room / SMALL_CHARACTER_PIXELS));
	strings_add(&page->findings, found);
	*push(&page->are_losses) = finding && is_loss(finding);
	page->has_finding |= finding != NULL;
	page->is_provisional |= finding && finding->test.provisional;
}

static void add_panel(struct page *page, const struct sweep *sweep)
{
	const struct record *first = sweep->records.at[0];
	const char *unit = headline_of(sweep->data, first)->unit;
	struct extent extent = { .lowest = NAN, .highest = NAN, .change = 1 };
	size_t widest = 1;

	for (size_t i = 0; i < sweep->records.n; i++) {
		add_point(page, sweep, i, &extent);
		widest = MAX(widest, strlen(page->ticks.at[page->ticks.n - 1]));
	}
	add_titles(page, sweep, &extent);
	strings_add(&page->x_labels, same(sweep->axis, "tasks") ?
					     task_noun(sweep->data, &first->key) :
				     same(sweep->axis, "numa") ? "placement of memory" :
								 "size (bytes)");
	strings_addf(&page->y_labels, "%s (%s)", shortened_to_draw(unit, 20),
		     which_is_better(unit));
	*push(&page->lengths) = sweep->records.n;
	*push(&page->lowest) = isnan(extent.lowest) ? 1 : extent.lowest;
	*push(&page->highest) = isnan(extent.highest) ? 1 : extent.highest;
	*push(&page->reach) = extent.change;
	*push(&page->are_bars) = has_bars(sweep);
	*push(&page->tick_widths) = widest;
}

static struct datasets kernels_of(const struct panels *panels)
{
	struct datasets kernels = { 0 };

	*push(&kernels) = (struct dataset *)panels->sweeps.at->data;
	for_each(pair, &panels->pairs)
		*push(&kernels) = (struct dataset *)(*pair)->other;
	return kernels;
}

static void add_header(struct buf *csv, const struct panels *panels)
{
	csv_text(csv, panels->sweeps.at->axis);
	for_each_in(kernel, kernels_of(panels))
		for_each_in(suffix, string_list("", " lowest", " highest"))
			csv_text(csv, format("%s%s", (*kernel)->label, *suffix));
	for_each(pair, &panels->pairs)
		for_each_in(suffix, string_list(" change_pct", " finding"))
			csv_text(csv, format("%s%s", (*pair)->other->label, *suffix));
	buf_printf(csv, "ideal,point,unit\n");
}

/* The kernels, and then what the other marks mean. */
static struct strings legend_of(const struct page *page)
{
	const struct pairs pairs = page->panels->pairs;
	const struct dataset *base = page->panels->sweeps.at->data;
	const bool patches = pairs.n && pairs.at[pairs.n - 1]->base != base;
	struct strings entries = { 0 };

	for_each_in(kernel, kernels_of(page->panels))
		strings_addf(&entries, "%s%s", kernel_name(*kernel),
			     (*kernel)->incidents.n ? ", which misbehaved" : "");
	if (page->has_ideal)
		strings_add(&entries, "ideal: linear scaling");
	if (page->has_finding)
		strings_add(&entries, page->is_provisional ? "provisional finding" : "finding");
	strings_addf(&entries, "%s: lowest to highest trial",
		     same(page->panels->sweeps.at->axis, "numa") ? "whiskers" : "bands");
	if (pairs.n)
		strings_addf(&entries, "strips: change against %s",
			     patches			    ? "the patch before" :
			     strlen(kernel_name(base)) > 30 ? "the first kernel" :
							      kernel_name(base));
	return entries;
}

/* gnuplot's own key drops what does not fit.  Returns where this one ends. */
static size_t add_legend(struct buf *variables, const struct page *page)
{
	const struct strings entries = legend_of(page);
	const size_t with_sample = page->panels->pairs.n + 1 + page->has_ideal + page->has_finding;
	struct numbers lefts = { 0 }, tops = { 0 };
	size_t x = LEGEND_MARGIN, y = page->panels->top + LEGEND_ROW_PIXELS / 2;

	for_each(entry, &entries) {
		const size_t width = LEGEND_GAP + (lefts.n < with_sample ? SAMPLE_PIXELS : 0) +
				     CHARACTER_PIXELS * strlen(drawable(printable(*entry)));

		if (x > LEGEND_MARGIN && x + width > page->panels->width) {
			x = LEGEND_MARGIN;
			y += LEGEND_ROW_PIXELS;
		}
		*push(&lefts) = x;
		*push(&tops) = y;
		x += width;
	}
	add_array(variables, "legend", &entries);
	add_numbers(variables, "legend_left", lefts);
	add_numbers(variables, "legend_top", tops);
	return y + LEGEND_ROW_PIXELS;
}

const char *sweep_variables(struct report *report, struct panels *panels, const char *file)
{
	struct page page = { .panels = panels };
	struct buf variables = { 0 };

	add_header(&page.csv, panels);
	for_each(sweep, &panels->sweeps)
		add_panel(&page, sweep);
	add_file(report, file, page.csv.text);

	const size_t top = add_legend(&variables, &page);

	panels->bottom = top + panels->row_height * howmany(panels->sweeps.n, panels->across);
	add_string(&variables, "sweep_data", base_name(file));
	buf_printf(&variables, "kernels = %zu\nhas_ideal = %d\nhas_finding = %d\nby_size = %d\n",
		   panels->pairs.n + 1, page.has_ideal, page.has_finding,
		   same(panels->sweeps.at->axis, "size"));
	buf_printf(&variables, "grid_top = %zu\nacross = %zu\n", top, panels->across);
	buf_printf(&variables, "panel_width = %zu\npanel_height = %zu\n",
		   panels->width / panels->across, panels->row_height);
	add_array(&variables, "panel", &page.titles);
	add_array(&variables, "settings", &page.settings);
	add_array(&variables, "finding", &page.findings);
	add_array(&variables, "x_label", &page.x_labels);
	add_array(&variables, "y_label", &page.y_labels);
	add_array(&variables, "tick", &page.ticks);
	add_numbers(&variables, "tick_at", page.places);
	add_numbers(&variables, "length", page.lengths);
	add_numbers(&variables, "lowest", page.lowest);
	add_numbers(&variables, "highest", page.highest);
	add_numbers(&variables, "largest_change", page.reach);
	add_numbers(&variables, "is_loss", page.are_losses);
	add_numbers(&variables, "has_bars", page.are_bars);
	add_numbers(&variables, "tick_width", page.tick_widths);
	return variables.text;
}
