// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/sweep.gp: a panel for each sweep, a line for each kernel. */
#include "harness/plot/script.h"

#define MAX_ACROSS 4
#define CHARACTER_PIXELS 8
#define SMALL_CHARACTER_PIXELS 7
#define LEGEND_ROW_PIXELS 22
#define LEGEND_MARGIN 28
#define LEGEND_GAP 16
#define SAMPLE_PIXELS 40

struct page {
	const struct panels *panels;
	struct script *script;
	struct buf csv;
	bool has_ideal, has_finding, is_provisional;
};

/* What a panel's rows add up to. */
struct extent {
	double lowest, highest, change; /* change: the largest, in percent */
	const struct cell *finding;	/* the largest */
	size_t findings;
};

struct panels arrange_panels(struct sweeps sweeps, struct pairs pairs)
{
	const size_t across = sweeps.n == 4 ? 2 : howmany(sweeps.n, howmany(sweeps.n, MAX_ACROSS));
	const size_t strip = pairs.n ? 70 : 0;

	return (struct panels){ .sweeps = sweeps,
				.pairs = pairs,
				.across = across,
				.width = across > 1 ? 1400 : 900,
				.row_height = strip + (across > 2 ? 300 : 430) };
}

static const struct series *drawn_series(const struct sweep *sweep)
{
	const struct series *own = NULL;

	for_each(record, &sweep->records)
		if (sweep->metric && !own)
			own = find_series(sweep->data, *record, sweep->metric);
	return own ?: headline_of(sweep->data, sweep->records.at[0]);
}

static const struct cell *drawn_cell(const struct sweep *sweep, const struct pair *pair,
				     const struct record *base)
{
	if (!sweep->metric)
		return headline_cell(pair, base);
	for_each(cell, &pair->cells)
		if (cell->records[BASE] == base && same(cell->metric, sweep->metric))
			return cell;
	return NULL;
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
	const struct series *first = drawn_series(sweep);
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
	/* The scale has a minimum, or noise would look as large as a finding. */
	extent->change = fmax(extent->change,
			      fmax(fabs(change), 100 * fmin(4 * cell->thresholds.smallest, 1)));
	if (!is_finding(cell))
		return;
	extent->findings++;
	if (outweighs(cell, extent->finding))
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
	const struct series *headline = drawn_series(sweep);
	const double ideal = ideal_at(sweep, index);

	csv_number(&page->csv, position(sweep, index));
	add_spread(&page->csv, find_series(sweep->data, record, headline->metric), headline->unit,
		   extent);
	for_each(pair, &page->panels->pairs) {
		const struct record *base = in_base(*pair, sweep, index);

		add_spread(&page->csv,
			   find_series((*pair)->other, base ? partner_of(*pair, BASE, base) : NULL,
				       headline->metric),
			   headline->unit, extent);
	}
	for_each(pair, &page->panels->pairs) {
		const struct record *base = in_base(*pair, sweep, index);

		add_change(&page->csv, base ? drawn_cell(sweep, *pair, base) : NULL, extent);
	}
	buf_printf(&page->csv, isnan(ideal) ? "NaN," : "%.8g,", ideal);
	csv_text(&page->csv, name_with_tasks(sweep->data, &record->key));
	csv_text(&page->csv, headline->unit);
	csv_end(&page->csv);
	page->has_ideal |= !isnan(ideal);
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

	append_text(page->script, "panel",
		    shortened_to_draw(name, room / CHARACTER_PIXELS - MIN(strlen(found), 20) - 1));
	append_text(page->script, "settings",
		    shortened_to_draw(rest + strspn(rest, ", "), room / SMALL_CHARACTER_PIXELS));
	append_text(page->script, "finding", found);
	append_real(page->script, "is_loss", finding && is_loss(finding));
	page->has_finding |= finding != NULL;
	page->is_provisional |= finding && finding->test.provisional;
}

static const char *axis_label(const struct sweep *sweep)
{
	const char *noun = workload_fact(sweep->data, &sweep->records.at[0]->key, "tasks");

	if (!same(sweep->axis, "tasks"))
		return same(sweep->axis, "numa") ? "placement of memory" : "size (bytes)";
	return format("tasks%s", format_if(*noun && !strchr(noun, ' ') && !same(noun, "workers"),
					   " (%s)", noun));
}

static void add_panel(struct page *page, const struct sweep *sweep)
{
	struct script *script = page->script;
	struct extent extent = { .lowest = NAN, .highest = NAN, .change = 1 };
	size_t widest = 1;

	for (size_t i = 0; i < sweep->records.n; i++) {
		const char *tick = tick_label(key_field(&sweep->records.at[i]->key, sweep->axis));

		add_point(page, sweep, i, &extent);
		append_text(script, "tick", tick);
		append_real(script, "tick_at", position(sweep, i));
		widest = MAX(widest, strlen(tick));
	}
	add_titles(page, sweep, &extent);
	append_text(script, "x_label", axis_label(sweep));
	append_text(script, "y_label",
		    format("%s%s",
			   format_if(sweep->metric, "%s, ",
				     shortened_to_draw(metric_name(sweep->metric), 20)),
			   unit_label(drawn_series(sweep)->unit)));
	append_real(script, "length", sweep->records.n);
	append_real(script, "lowest", isnan(extent.lowest) ? 1 : extent.lowest);
	append_real(script, "highest", isnan(extent.highest) ? 1 : extent.highest);
	append_real(script, "largest_change", extent.change);
	append_real(script, "has_bars", has_bars(sweep));
	append_real(script, "tick_width", widest);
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

/* The kernels, and then what the other marks mean.  The first few are drawn with a sample. */
static struct strings legend_of(const struct page *page, size_t *with_sample)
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
	*with_sample = entries.n;
	strings_addf(&entries, "%s: lowest to highest trial",
		     same(page->panels->sweeps.at->axis, "numa") ? "whiskers" : "bands");
	if (pairs.n)
		strings_addf(&entries, "strips: change against %s",
			     patches			    ? "the patch before" :
			     strlen(kernel_name(base)) > 30 ? "the base" :
							      kernel_name(base));
	return entries;
}

/* gnuplot's own key drops what does not fit.  Returns where this one ends. */
static size_t add_legend(const struct page *page)
{
	size_t with_sample;
	const struct strings entries = legend_of(page, &with_sample);
	size_t x = LEGEND_MARGIN, y = page->panels->top + LEGEND_ROW_PIXELS / 2;

	for (size_t i = 0; i < entries.n; i++) {
		const size_t width = LEGEND_GAP + (i < with_sample ? SAMPLE_PIXELS : 0) +
				     CHARACTER_PIXELS * drawn_width(entries.at[i]);

		if (x > LEGEND_MARGIN && x + width > page->panels->width) {
			x = LEGEND_MARGIN;
			y += LEGEND_ROW_PIXELS;
		}
		append_text(page->script, "legend", entries.at[i]);
		append_real(page->script, "legend_left", x);
		append_real(page->script, "legend_top", y);
		x += width;
	}
	return y + LEGEND_ROW_PIXELS;
}

size_t add_panels(struct gallery *gallery, struct script *script, const struct panels *panels,
		  const char *file)
{
	struct page page = { .panels = panels, .script = script };

	add_header(&page.csv, panels);
	for_each(sweep, &panels->sweeps)
		add_panel(&page, sweep);
	add_file(gallery->folder, file, page.csv.text);

	const size_t top = add_legend(&page);

	set_text(script, "sweep_data", base_name(file));
	set_integer(script, "kernels", panels->pairs.n + 1);
	set_integer(script, "has_ideal", page.has_ideal);
	set_integer(script, "has_finding", page.has_finding);
	set_integer(script, "by_size", same(panels->sweeps.at->axis, "size"));
	set_integer(script, "grid_top", top);
	set_integer(script, "across", panels->across);
	set_integer(script, "panel_width", panels->width / panels->across);
	set_integer(script, "panel_height", panels->row_height);
	return top + panels->row_height * howmany(panels->sweeps.n, panels->across);
}
