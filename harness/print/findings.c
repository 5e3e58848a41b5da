// SPDX-License-Identifier: GPL-2.0-only
/* What a comparison ends with in a terminal: findings, suspects and the result, on one screen. */
#include "harness/print/print.h"

#define SCREEN_LINES 20 /* of 24: the prompt and a word on the report follow */
#define MIN_LINES 7	/* for a finding and its causes */

const char *failure_line(const struct cell *cell)
{
	return format("%s: %s", cell_name(cell), failure_text(cell->records[OTHER]));
}

/* A change in words names its count. */
static const char *name_before_change(const struct cell *cell)
{
	return cell->kind == METRIC_HEADLINE ? name_with_tasks(cell->pair->base, cell->key) :
					       cell_name(cell);
}

const char *finding_line(const struct finding *finding)
{
	const struct cell *cell = finding->cell;

	if (!finding->run.n)
		return format("%s: %s", name_before_change(cell), change_in_words(cell));
	return format("%s, %s: %s", point_name(cell->pair->base, cell->key, ""),
		      tasks_of_run(finding->run), changes_of_run(finding->run));
}

void add_suspect(struct buf *out, const struct finding *suspect, const char *where)
{
	const struct cell *cell = suspect->cell;

	if (is_suspect(cell))
		add_wrappedf(out, "  ? ", "%s: maybe %s%s; %s", name_before_change(cell),
			     change_in_words(cell), where, how_to_settle(cell));
	else
		add_wrappedf(out, "  ? ", "%s: %s is not clearly different%s, but", cell_name(cell),
			     cell->quantity->noun ? "the total" : "its speed", where);
	add_items(out, "    ", suspect->causes);
}

/* Returns false, and adds nothing, if `out` would then have more lines than that. */
static bool add_within(struct buf *out, const struct buf *more, size_t max_lines)
{
	const bool fits = count_lines(buf_text(out)) + count_lines(buf_text(more)) <= max_lines;

	if (fits)
		buf_printf(out, "%s", buf_text(more));
	return fits;
}

static bool wrap_within(struct buf *out, const char *prefix, const char *text, size_t max_lines)
{
	struct buf lines = { 0 };

	add_wrapped(&lines, prefix, text);
	return add_within(out, &lines, max_lines);
}

/* The last line is kept for the number of those that are left out. */
static void add_findings(struct buf *out, const struct conclusion *c, const char *where,
			 size_t max_lines)
{
	size_t left = c->failures.n + c->changes.n;

	add_wrapped(out, "", format_if(left, "Findings%s", where));
	for (size_t i = 0; i < MIN(c->failures.n, max_lines / 4); i++, left--)
		add_wrapped(out, "  ", failure_line(c->failures.at[i]));
	for_each(finding, &c->findings) {
		struct strings details = string_list(finding->onset);

		if (!wrap_within(out, "  ", finding_line(finding), max_lines - 1))
			break;
		left -= MAX(finding->run.n, 1);
		push_all(&details, finding->causes);
		for_each(detail, &details)
			if (!wrap_within(out, "    ", *detail, max_lines - 1))
				break;
	}
	if (left)
		buf_printf(out, "  and %zu more\n", left);
}

static void add_suspects(struct buf *out, struct findings suspects, size_t max_lines)
{
	const char *heading = SUSPECTS_HEADING "\n";

	for_each(suspect, &suspects) {
		struct buf lines = { 0 };

		buf_printf(&lines, "%s", heading);
		add_suspect(&lines, suspect, "");
		if (add_within(out, &lines, max_lines))
			heading = "";
	}
}

static const char *verdict_counts(const struct pair *pair)
{
	LIST(unsigned int) counts = { 0 };
	struct map words = { 0 };
	struct buf text = { 0 };

	for (enum verdict verdict = SLOWER; verdict <= INCOMPARABLE; verdict++)
		for_each(cell, &pair->cells)
			if (cell->test.verdict == verdict)
				++*item_for(&counts, map_intern(&words, verdict_text(cell->quantity,
										     verdict)));
	for (size_t i = 0; i < counts.n; i++)
		buf_itemf(&text, ", ", "%u %s", counts.at[i], words.keys.at[i]);
	return text.len ? text.text : "nothing to compare";
}

static const char *result_line(const struct pair_result *own, bool in_full)
{
	const struct conclusion *c = &own->conclusion;
	const double drift = machine_drift(own->pair);
	const char *facts = join(string_list(format_if(drift, "the machine itself ran %s",
						       drift < 0 ? "slower" : "faster"),
					     c->error ? "a kernel misbehaved" : "",
					     verdict_counts(own->pair),
					     c->is_complete ? "" : NOT_ALL_COMPARED),
				 "; ");

	return join(string_list(format("%s.", facts),
				format_if(in_full && *c->verdict, "%s.", c->verdict),
				in_full ? c->unseen : "", in_full ? other_explanation_text(c) : "",
				c->unjudged),
		    " ");
}

static void add_conclusion(struct buf *out, const struct result *result,
			   const struct pair_result *own, size_t max_lines)
{
	const char *kernel = format_if(result->pairs.n > 1, "on %s", pair_title(own->pair));
	struct buf above = { 0 }, last = { 0 };

	add_wrapped(&last, "Result: ",
		    join(string_list(kernel, result_line(own, max_lines >= MIN_LINES)), ", "));
	if (max_lines > count_lines(last.text) + 2) {
		max_lines -= count_lines(last.text);
		add_findings(&above, &own->conclusion, format_if(*kernel, " %s", kernel),
			     max_lines);
		add_suspects(&above, own->conclusion.suspects, max_lines);
	}
	buf_printf(out, "%s%s", buf_text(&above), last.text);
}

/* Each kernel has a line.  The rest of the screen is for those that are worse, which come last. */
void add_conclusions(struct buf *out, const struct result *result)
{
	const size_t pairs = result->pairs.n, spare = SCREEN_LINES - MIN(pairs, SCREEN_LINES);
	LIST(const struct pair_result *) worse = { 0 };

	/* There may be room for only one. */
	if (pairs && result->leading->conclusion.is_worse)
		*push(&worse) = result->leading;
	for_each(own, &result->pairs)
		if (own->conclusion.is_worse && own != result->leading)
			*push(&worse) = own;
	for_each(own, &result->pairs)
		if (!own->conclusion.is_worse)
			with_temporaries(
				add_conclusion(out, result, own, worse.n ? 1 : 1 + spare / pairs));
	for (size_t i = 0; i < worse.n; i++) {
		const size_t lines = MAX(1 + spare / worse.n, MIN_LINES);

		with_temporaries(add_conclusion(out, result, worse.at[i],
						(i + 1) * lines <= SCREEN_LINES ? lines : 1));
	}
}
