// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/flame.gp: the leading finding's call paths. */
#include "harness/plot/script.h"

#define WIDTH 1400
#define MARGIN 28
#define ROW_PIXELS 19
#define LINE_PIXELS 23
#define HEADING_PIXELS 40
#define CHARACTER_PIXELS 7.2
#define MIN_BOX 0.003 /* of the width */
#define MIN_CHARACTERS 6
#define MAX_NOTES 5
#define MAX_TRIES 20

enum panel { CHANGE, ALL_WORK, NR_PANELS };

struct flame {
	const struct tree_node *root;
	const char *culprit;
	double strongest; /* change of one frame itself */
	unsigned int depths[NR_PANELS];
	struct buf rows;
};

/* Wide enough for either kernel, so that what is gone is seen too. */
static double work_in(const struct tree_node *node)
{
	double work = fmax(node->own[BASE], node->own[OTHER]);

	for_each(callee, &node->callees)
		work += work_in(*callee);
	return work;
}

static double size_in(const struct flame *flame, enum panel panel, const struct tree_node *node)
{
	if (panel == ALL_WORK)
		return work_in(node);
	return change_of(node) * change_of(flame->root) > 0 ? fabs(change_of(node)) : 0;
}

/* From grey to Okabe and Ito's vermilion for more, or to their blue for less. */
static unsigned int colour_of(const struct flame *flame, const struct tree_node *node)
{
	const double change = own_change_of(node);
	const double strength = 0.8 * sqrt(fabs(change) / flame->strongest);
	const unsigned int full = change > 0 ? 0xd55e00 : 0x0072b2, grey = 0xe8;
	unsigned int colour = 0;

	for (int shift = 0; shift < 24; shift += 8)
		colour |= lround(grey * (1 - strength) + (full >> shift & 0xff) * strength)
			  << shift;
	return colour;
}

static void add_box(struct flame *flame, enum panel panel, const struct tree_node *node,
		    double left, double width)
{
	const size_t room = width * (WIDTH - 2 * MARGIN) / CHARACTER_PIXELS;
	const char *with_share = format("%s %.0f%%", node->name,
					100 * fmin(change_of(node) / change_of(flame->root), 1));
	const char *label = panel == CHANGE && strlen(with_share) < room ? with_share : node->name;

	csv_number(&flame->rows, panel);
	csv_number(&flame->rows, node->depth);
	csv_number(&flame->rows, left);
	csv_number(&flame->rows, left + width);
	csv_number(&flame->rows, colour_of(flame, node));
	csv_text(&flame->rows, room > MIN_CHARACTERS ? shortened_to_draw(label, room - 1) : " ");
	csv_text(&flame->rows, node->name);
	for_each_side(side)
		csv_number(&flame->rows, node->total[side]);
	csv_number(&flame->rows, node->name == flame->culprit);
	csv_end(&flame->rows);
	flame->depths[panel] = MAX(flame->depths[panel], node->depth);
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(struct tree_node *const *)a)->name, (*(struct tree_node *const *)b)->name);
}

/* Callees that grew by more than their caller, as others shrank, are narrowed to fit it. */
static void add_callees(struct flame *flame, enum panel panel, const struct tree_node *node,
			double left, double width)
{
	struct tree_nodes callees = { 0 };
	double sum = 0;

	push_all(&callees, node->callees);
	sort_list(&callees, by_name);
	for_each(callee, &callees)
		sum += size_in(flame, panel, *callee);
	sum = fmax(sum, size_in(flame, panel, node));
	for_each(callee, &callees) {
		const double own = width * size_in(flame, panel, *callee) / sum;

		if (!(own > MIN_BOX))
			continue;
		add_box(flame, panel, *callee, left, own);
		add_callees(flame, panel, *callee, left, own);
		left += own;
	}
}

/* A timed point has paths only if it was profiled. */
static const struct cell *cell_to_draw(const struct result *result)
{
	const struct cells changes = result->overall.changes;

	for (size_t i = 0, tries = 0; i < changes.n && tries < MAX_TRIES; i++) {
		if (!changes.at[i]->records[OTHER]->trees[BY_PATH].n)
			continue;
		if (call_paths(changes.at[i]))
			return changes.at[i];
		tries++;
	}
	return NULL;
}

static void add_panel(struct script *script, const char *heading, unsigned int depth, size_t *top)
{
	append_text(script, "heading", heading);
	append_real(script, "panel_top", *top += HEADING_PIXELS);
	append_real(script, "depth", MAX(depth, 1));
	append_real(script, "panel_bottom", *top += (size_t)ROW_PIXELS * MAX(depth, 1));
}

void plot_flame_graph(struct gallery *gallery)
{
	const struct cell *cell = cell_to_draw(gallery->result);

	if (!cell)
		return;

	const struct culprit *culprit = find_culprit(cell);
	struct flame flame = { .root = culprit->root,
			       .culprit = culprit->function.name,
			       .strongest = 1e-12 };
	const char *title = format("%s: %s on %s than on %s", cell_name(cell),
				   change_in_words(cell), title_of_side(cell, OTHER),
				   title_of_side(cell, BASE));
	const struct strings notes = leading_causes(cell);
	size_t top = 44 + LINE_PIXELS * MIN(notes.n, MAX_NOTES);
	struct script script = { 0 };

	for_each_in(node, nodes_from(flame.root))
		flame.strongest = fmax(flame.strongest, fabs(own_change_of(*node)));
	buf_printf(&flame.rows,
		   "panel,depth,left,right,colour,label,function,base,other,is_cause\n");
	for (enum panel panel = 0; panel < NR_PANELS; panel++)
		add_callees(&flame, panel, flame.root, 0, 1);
	add_file(gallery->folder, "flame.csv", flame.rows.text);
	for (size_t i = 0; i < MIN(notes.n, MAX_NOTES); i++)
		append_text(&script, "note", shortened_to_draw(notes.at[i], 170));
	add_panel(
		&script,
		"The change alone. A frame's width is its share of it, with the callees above. The cause is outlined.",
		flame.depths[CHANGE], &top);
	add_panel(
		&script,
		format("All the %s. Orange frames themselves cost more than before, and blue ones less.",
		       is_counted(cell) ? cell->quantity->noun : "CPU time"),
		flame.depths[ALL_WORK], &top);
	set_integer(&script, "notes", MIN(notes.n, MAX_NOTES));
	set_integer(&script, "margin", MARGIN);
	set_integer(&script, "width", WIDTH);
	set_integer(&script, "height", top + HEADING_PIXELS);
	set_text(&script, "headline", shortened_to_draw(title, 115));
	set_text(&script, "machine", subtitle_of(cell->pair->base));
	write_script(gallery, "flame", title, &script, drawing("flame"));
}
