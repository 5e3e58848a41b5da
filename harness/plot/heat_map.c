// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/heat_map.gp: tasks by size, with a panel for each placement. */
#include "harness/plot/script.h"

#define MAX_COLUMNS 16 /* side by side; more panels go below each other */
#define MAX_PAIRS 8    /* whose maps are written though they show no finding */
#define MAX_TICKS 64

/* The cells of one pair that differ only in those three. */
struct grid {
	struct cells cells;
	struct strings panels, sizes, tasks;
	bool has_finding;
};

static int by_size(const void *a, const void *b)
{
	return CMP((*(const struct cell *const *)a)->key->size,
		   (*(const struct cell *const *)b)->key->size);
}

static int by_tasks(const void *a, const void *b)
{
	return CMP((*(const struct cell *const *)a)->key->tasks,
		   (*(const struct cell *const *)b)->key->tasks);
}

/* Stops early at more than can be drawn. */
static struct strings values_on(struct cells cells, const char *axis)
{
	struct strings values = { 0 };

	for (size_t i = 0; i < cells.n && values.n <= MAX_TICKS; i++)
		strings_add_new(&values, key_field(cells.at[i]->key, axis));
	return values;
}

/* Returns false if it is no more than a sweep. */
static bool lay_out(struct grid *grid)
{
	grid->panels = values_on(grid->cells, "numa");
	sort_list(&grid->cells, by_size);
	grid->sizes = values_on(grid->cells, "size");
	sort_list(&grid->cells, by_tasks);
	grid->tasks = values_on(grid->cells, "tasks");

	const size_t longest = MAX(grid->panels.n, MAX(grid->sizes.n, grid->tasks.n));

	return grid->panels.n * grid->sizes.n * grid->tasks.n > longest && longest <= MAX_TICKS;
}

static void add_cell(struct buf *csv, const struct grid *grid, const struct cell *cell)
{
	const struct point_key *key = cell->key;
	const double gain = cell->test.change * cell->thresholds.better;
	const char *amount = amount_text(cell, cell->test.change, is_factor(cell));

	buf_printf(csv, "%d,%d,%d,%.6g,%d,", strings_find(grid->panels, key->numa),
		   strings_find(grid->sizes, key_field(key, "size")),
		   strings_find(grid->tasks, key_field(key, "tasks")),
		   cell->mismatch ? 1 : exp(gain), cell->test.verdict);
	csv_text(csv, cell->mismatch ? "not" :
				       format("%s%s", cell->test.verdict == SAME ? "same" : amount,
					      cell->test.verdict == UNRESOLVED ? " ?" : ""));
	csv_text(csv, cell->mismatch		 ? "compared" :
		      cell->test.verdict == SAME ? " " :
						   direction_word(cell));
	csv_text(csv, cell_name(cell));
	csv_end(csv);
}

static void plot_grid(struct gallery *gallery, const struct pair *pair, const struct grid *grid)
{
	const struct cell *first = grid->cells.at[0];
	const char *name = point_name(pair->base, first->key, "size numa");
	const char *title = format("%s: %s against %s", shortened_to_draw(name, 60),
				   pair_title(pair), pair->base->title);
	const char *path =
		plot_path(gallery,
			  format("%s%s", name,
				 format_if(gallery->result->pairs.n > 1, " %s", pair_title(pair))),
			  "heat-map", grid->has_finding);
	struct script script = { 0 };
	struct buf csv = { 0 };

	buf_printf(&csv, "panel,column,row,speed_ratio,verdict_number,amount,direction,cell\n");
	for_each(cell, &grid->cells)
		add_cell(&csv, grid, *cell);
	add_file(gallery->folder, format("%s.csv", path), csv.text);

	const bool stacked = grid->panels.n * grid->sizes.n > MAX_COLUMNS;
	const size_t across = stacked ? 1 : grid->panels.n, down = stacked ? grid->panels.n : 1;

	set_integer(&script, "width", MAX(across * (grid->sizes.n + 1) * 84 + 40, 960));
	set_integer(&script, "height", down * (grid->tasks.n + 2) * 44 + 130);
	set_integer(&script, "across", across);
	set_text(&script, "map_title", title);
	set_text(&script, "machine", subtitle_of(pair->base));
	set_text(&script, "map_data", format("%s.csv", base_name(path)));
	set_text(
		&script, "legend",
		format("Columns are sizes. Orange: %s. Blue: %s. Hatched, with ?: unresolved. Blank: not measured.",
		       worse_words(first->quantity), first->quantity->better));
	append_texts(&script, "panel", grid->panels);
	append_texts(&script, "size_tick", grid->sizes);
	append_texts(&script, "task_tick", grid->tasks);
	write_script(gallery, path, title, &script, drawing("heat_map"));
}

static void plot_pair(struct gallery *gallery, const struct pair *pair)
{
	LIST(struct grid) grids = { 0 };
	struct map names = { 0 };

	for_each(record, &pair->base->records) {
		const struct cell *cell = headline_cell(pair, record);
		struct point_key key = record->key;

		if (!cell || !key.tasks)
			continue;
		key.size = 0;
		key.numa = "";

		struct grid *grid = item_for(&grids, map_intern(&names, line_key(&key, "tasks")));

		*push(&grid->cells) = cell;
		grid->has_finding |= is_finding(cell);
	}
	for_each(grid, &grids)
		if ((grid->has_finding || gallery->result->pairs.n <= MAX_PAIRS) &&
		    gallery->paths.keys.n < MAX_PLOTS / 2 && lay_out(grid))
			plot_grid(gallery, pair, grid);
}

void plot_heat_maps(struct gallery *gallery)
{
	for_each(pair, &gallery->result->comparison->pairs)
		with_temporaries(plot_pair(gallery, pair));
}
