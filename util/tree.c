// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts by call path, and their form as one line of text:
 *
 *   instructions locked_ops;1 do_syscall_64=1 40;2 ksys_write=1 200 2;1 [user]=0 85
 *
 * The first item names the counts.  Each further one is a frame, which follows its caller: its
 * depth, its name, how often it was called, and its own counts.  Zeros at the end are left out.
 */
#include "util/util.h"

#define MAX_TEXT_BYTES (MAX_ROW_BYTES / 4 * 3) /* the rest of a row is for the point */
#define MAX_DEPTH 1000

/* What is worked out of a frame to write it. */
struct outline {
	double totals[MAX_TREE_COUNTS];
	size_t first_callee, next; /* 0: none */
};

struct tree new_tree(struct strings counts)
{
	struct tree tree = { .counts = counts };

	push(&tree.frames)->name = "";
	map_intern(&tree.index, "");
	return tree;
}

size_t frame_in(struct tree *tree, size_t caller, const char *name)
{
	char *key = format("%zu %s", caller, name);
	const size_t index = map_intern(&tree->index, key);

	xfree(key);
	if (index == tree->frames.n)
		*push(&tree->frames) = (struct frame){
			.name = text_after(tree->index.keys.at[index], " "), .caller = caller
		};
	return index;
}

static struct outline *outline_of(const struct tree *tree)
{
	struct outline *outline = xalloc(tree->frames.n * sizeof(*outline));

	for (size_t i = tree->frames.n; i--;) {
		const struct frame *frame = &tree->frames.at[i];
		struct outline *own = &outline[i], *caller = &outline[frame->caller];

		for (size_t count = 0; count < tree->counts.n; count++) {
			own->totals[count] += frame->own[count];
			caller->totals[count] += i ? own->totals[count] : 0;
		}
		if (i) {
			own->next = caller->first_callee;
			caller->first_callee = i;
		}
	}
	return outline;
}

struct writer {
	const struct tree *tree;
	const struct outline *outline;
	double least[MAX_TREE_COUNTS];
	struct buf text;
};

static bool is_kept(const struct writer *w, size_t frame)
{
	for (size_t count = 0; count < w->tree->counts.n; count++)
		if (w->outline[frame].totals[count] > w->least[count])
			return true;
	return false;
}

/* A callee that is too small to keep counts as the frame's own. */
static void add_frame(struct writer *w, size_t index, unsigned int depth)
{
	struct frame frame = w->tree->frames.at[index];
	size_t counts = w->tree->counts.n;

	for (size_t callee = w->outline[index].first_callee; callee;
	     callee = w->outline[callee].next)
		for (size_t count = 0; count < counts && !is_kept(w, callee); count++)
			frame.own[count] += w->outline[callee].totals[count];
	while (counts && !frame.own[counts - 1])
		counts--;
	buf_printf(&w->text, ";%u %s=%.5g", depth,
		   replace_all(printable(frame.name), ";", "_", "=", "_"), frame.calls);
	for (size_t count = 0; count < counts; count++)
		buf_printf(&w->text, " %.6g", frame.own[count]);
}

static void add_callees(struct writer *w, size_t caller, unsigned int depth)
{
	for (size_t frame = w->outline[caller].first_callee; frame;
	     frame = w->outline[frame].next) {
		if (!is_kept(w, frame))
			continue;
		add_frame(w, frame, depth);
		add_callees(w, frame, depth + 1);
	}
}

const char *tree_text(const struct tree *tree, const double *least_shares)
{
	struct writer w = { .tree = tree, .outline = outline_of(tree) };

	for (double factor = 1; !w.text.len || w.text.len > MAX_TEXT_BYTES; factor *= 2) {
		for (size_t count = 0; count < tree->counts.n; count++)
			w.least[count] = factor * least_shares[count] * w.outline->totals[count];
		w.text.len = 0;
		buf_printf(&w.text, "%s", join(tree->counts, " "));
		with_temporaries(add_callees(&w, 0, 1));
	}
	return w.text.text;
}

/* Returns the end of the number, or NULL. */
static char *scan_amount(char *text, double *amount)
{
	char *end;

	*amount = strtod(text, &end);
	return is_digit(*text) && isfinite(*amount) ? end : NULL;
}

static bool parse_frame(struct frame *frame, char *item, size_t counts, unsigned long *depth)
{
	char *at = strchr(item, '=');

	*depth = strtoul(item, &item, 10);
	if (!at || *item != ' ' || at == item + 1)
		return false;
	*at = '\0';
	frame->name = item + 1;
	at = scan_amount(at + 1, &frame->calls);
	for (size_t count = 0; at && *at == ' ' && count < counts; count++)
		at = scan_amount(at + 1, &frame->own[count]);
	return at && !*at;
}

bool parse_tree(const char *text, struct tree *tree)
{
	size_t callers[MAX_DEPTH + 1] = { 0 };
	unsigned long depth = 0;
	char *rest = printable(text);
	const char *counts = strsep(&rest, ";");

	*tree = new_tree(split(counts, " "));
	if (counts[strspn(counts, "abcdefghijklmnopqrstuvwxyz_ ")] || !tree->counts.n ||
	    tree->counts.n > MAX_TREE_COUNTS)
		return false;
	while (rest) {
		const unsigned long deepest = MIN(depth + 1, MAX_DEPTH);
		struct frame *frame = push(&tree->frames);

		if (!parse_frame(frame, strsep(&rest, ";"), tree->counts.n, &depth) || !depth ||
		    depth > deepest)
			return false;
		frame->caller = callers[depth - 1];
		callers[depth] = tree->frames.n - 1;
	}
	return true;
}
