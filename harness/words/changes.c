// SPDX-License-Identifier: GPL-2.0-only
/* How a change is put, the same in the table, the mail and the plots. */
#include "harness/words/causes.h"

#define WIDE_MARGIN 0.4 /* an interval from -33% to +49% */
#define FROM_NOTHING 20

const char *const verdict_names[] = { "slower", "faster", "same", "unresolved", "incomparable" };

/* One side has next to none of a rare event, so a ratio would say nothing. */
static bool is_from_nothing(const struct cell *cell)
{
	const struct quantity *of = cell->quantity;
	const double less = fmin(side_value(cell, BASE), side_value(cell, OTHER));

	if (!is_finding(cell))
		return false;
	if (of->is_memory)
		return is_under_floor(less, of);
	return of->background > 0 && fabs(cell->test.change) > log(FROM_NOTHING);
}

/* Without its sign.  Memory that is under its floor is none, so all of the other side is new. */
static const char *amount_from_nothing(const struct cell *cell, double log_ratio)
{
	const double base = side_value(cell, BASE), other = side_value(cell, OTHER);
	const double scale = exp(fabs(log_ratio) - fabs(cell->test.change));

	if (!cell->quantity->is_memory)
		return figure(fabs(other - base) * scale);
	return replace_all(quantity(fmax(base, other) * scale, cell->unit), "bytes", "B");
}

const char *percent_text(const struct cell *cell, double log_ratio)
{
	const double change = percent(log_ratio);

	if (is_from_nothing(cell))
		return format("%c%s", change < 0 ? '-' : '+', amount_from_nothing(cell, log_ratio));
	if (change >= 1e3)
		return change < 1e6 ? format("%.0fx", exp(log_ratio)) : "+huge";
	return format("%+.*f%%", fabs(change) >= 10 ? 0 : cell->quantity->decimals, change);
}

/* The size of a change, without its direction. */
const char *amount_text(const struct cell *cell, double change, bool as_factor)
{
	if (as_factor && !is_from_nothing(cell))
		return format("%.1fx", exp(fabs(change)));
	return percent_text(cell, change) + 1;
}

const char *loss_text(const struct cell *cell)
{
	const double loss = worst_loss(cell);

	return amount_text(cell, -cell->thresholds.better * loss, loss >= M_LN2);
}

const char *bound_text(const struct cell *cell)
{
	return format("at most %s %s", loss_text(cell), cell->quantity->worse);
}

const char *worse_words(const struct quantity *of)
{
	return of->noun ? format("%s %s", of->worse, of->noun) : of->worse;
}

const char *direction_word(const struct cell *cell)
{
	return is_loss(cell) ? cell->quantity->worse : cell->quantity->better;
}

const char *short_change(const struct cell *cell)
{
	return format("%s %s", amount_text(cell, cell->test.change, is_factor(cell)),
		      direction_word(cell));
}

/* In words, because a bare sign is easily misread. */
const char *change_in_words(const struct cell *cell)
{
	return format("%s%s%s", short_change(cell),
		      format_if(cell->quantity->noun, " %s", cell->quantity->noun),
		      format_if(is_leak(cell->quantity), " per %s", operation_name(cell)));
}

const char *tasks_of_run(struct cells run)
{
	return format("%u to %u tasks", run.at[0]->key->tasks, run.at[run.n - 1]->key->tasks);
}

const char *changes_of_run(struct cells run)
{
	const struct cell *least = run.at[0], *most = run.at[0];

	for_each(cell, &run) {
		least = fabs((*cell)->test.change) < fabs(least->test.change) ? *cell : least;
		most = fabs((*cell)->test.change) > fabs(most->test.change) ? *cell : most;
	}

	const char *from = amount_text(least, least->test.change, is_factor(least));

	return format("%s%s", format_if(!starts_with(change_in_words(most), from), "%s to ", from),
		      change_in_words(most));
}

/* Of a finding, whose ends lie on one side of no change. */
const char *interval_in_words(const struct cell *cell)
{
	const double change = cell->test.change, margin = copysign(cell->test.margin, change);

	return format("%s..%s",
		      replace_all(amount_text(cell, change - margin, is_factor(cell)), "%", "",
				  " B", "", "x", ""),
		      amount_text(cell, change + margin, is_factor(cell)));
}

const char *change_as_predicate(const struct cell *cell, bool sure)
{
	const struct quantity *of = cell->quantity;

	return format("%s %s", sure ? of->verb : of->may,
		      is_leak(of) ? short_change(cell) : change_in_words(cell));
}

const char *interval_text(const struct cell *cell)
{
	const struct test *test = &cell->test;
	const double low = test->change - test->margin, high = test->change + test->margin;
	const char *from = percent_text(cell, low), *to = percent_text(cell, high);

	if (same(from, to) && strchr(to, '%') && fabs(percent(low)) >= 10)
		return format("%+.1f..%+.1f%%", percent(low), percent(high));
	return format("%s..%s", replace_all(from, "%", "", " B", ""), to);
}

/* For a person.  A script gets verdict_names[]. */
const char *verdict_text(const struct quantity *of, enum verdict verdict)
{
	if (of->is_memory && verdict <= FASTER)
		return verdict == SLOWER ? "larger" : "smaller";
	return verdict_names[verdict];
}

const char *loss_noun(const struct quantity *of)
{
	return of->is_memory ? "growth" : "slowdown";
}

const char *verdict_word(const struct cell *cell)
{
	const bool hopeless = cell->test.boots_needed == MANY_BOOTS &&
			      cell->test.margin > WIDE_MARGIN;

	return hopeless ? "too noisy" : verdict_text(cell->quantity, cell->test.verdict);
}

const char *change_or_verdict(const struct cell *cell)
{
	return is_finding(cell) ? short_change(cell) : verdict_word(cell);
}

const char *how_to_settle(const struct cell *cell)
{
	const unsigned int more = cell->test.boots_needed;

	if (more == MANY_BOOTS)
		return "it is too noisy to judge";
	return format("%s of each kernel should settle it", plural(more, "more boot"));
}

const char *value_text(const struct cell *cell, enum side side)
{
	return direction_of(cell->unit) > 0 ? figure(side_value(cell, side)) :
					      side_text(cell, side);
}
