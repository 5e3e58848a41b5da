// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work that only moved between names, by inlining or renaming, is no cause of a change.
 * One name's loss is set against another's gain, the surest matches first.  The sum of
 * the changes stays the same.  Where calls were counted, work can move only along one
 * that just one kernel makes.
 */
#include "harness/stats/evidence.h"

#define MAX_ROWS 400 /* the largest changes */
#define MAX_CALLS 2000
#define MAX_HOMES 8
#define GONE 0.1 /* what other callers may leave of a function that was inlined */
#define ALIKE 0.1
#define IDENTICAL 0.01
#define ROUGHLY 1.25 /* inlining saves the call, and a new function adds one */

struct mover {
	struct evidence *row;
	struct strings words;
	struct strings homes; /* itself, and the callers that its work may be part of instead */
	bool lone;	      /* only one side has it, or nearly */
	bool settled;
};

DEFINE_LIST(movers, struct mover);

struct changed_calls {
	bool known;
	struct strings callers, callees;
};

/* Returns how well the two fit, or 0 if this rule does not match them. */
typedef double rule(const struct mover *loser, const struct mover *gainer);

static double left(const struct mover *mover)
{
	return fabs(mover->row->net);
}

static double closeness(const struct mover *a, const struct mover *b)
{
	return fmin(left(a), left(b)) / fmax(left(a), left(b));
}

static bool has_line_name(const struct evidence *row)
{
	return is_named_line(row->kind, row->metric);
}

static const char *function_of(const char *metric)
{
	return text_before(text_after(metric, "."), ".:");
}

static struct changed_calls changed_calls(const struct cell *cell)
{
	struct changed_calls calls = { 0 };
	bool counted[2] = { false, false };

	for_each_side(side) {
		for_each(index, &cell->records[side]->series) {
			const struct series *series = &side_of(cell, side)->series.at[*index];
			const char *metric = series->metric;

			if (series->kind != METRIC_CALLS || !strchr(metric, '|'))
				continue;
			counted[side] = true;
			if (series_on(cell, opposite(side), metric) || calls.callers.n == MAX_CALLS)
				continue;
			strings_add(&calls.callers, text_before(text_after(metric, "."), "|"));
			strings_add(&calls.callees, text_after(metric, "|"));
		}
	}
	calls.known = counted[BASE] && counted[OTHER];
	return calls;
}

/* Without calls, everything has one home. */
static struct strings homes_of(const char *function, const struct changed_calls *calls)
{
	struct strings homes = string_list(calls->known ? function : "");

	for (size_t next = 0; next < MIN(homes.n, MAX_HOMES); next++)
		for (size_t i = 0; i < calls->callees.n; i++)
			if (same(calls->callees.at[i], homes.at[next]))
				strings_add_new(&homes, calls->callers.at[i]);
	return homes;
}

static bool are_related(const struct mover *a, const struct mover *b)
{
	for_each(home, &a->homes)
		if (strings_find(b->homes, *home) >= 0)
			return true;
	return false;
}

/* __mod_memcg_state, mod_memcg_state.isra.0 and mod_memcg_state_noprof have the same. */
static struct strings words_of(const char *function)
{
	return split(replace_all(function, "_noprof", ""), "_[]");
}

/* A line may gain or lose its name, but it does not turn into another that has one. */
static bool may_be_one_line(const struct mover *a, const struct mover *b)
{
	if (has_line_name(a->row) && has_line_name(b->row))
		return false;
	return (!has_line_name(a->row) && !has_line_name(b->row)) || (a->lone && b->lone);
}

static double renamed(const struct mover *loser, const struct mover *gainer)
{
	double common = 0;

	for_each(word, &loser->words)
		common += strings_find(gainer->words, *word) >= 0;

	const double share = common / MAX(MAX(loser->words.n, gainer->words.n), 1);
	const bool likely = share > 0.5 && loser->lone && gainer->lone &&
			    are_related(loser, gainer) && may_be_one_line(loser, gainer);

	return share == 1 || likely ? share + closeness(loser, gainer) / 10 : 0;
}

static double same_amount(const struct mover *loser, const struct mover *gainer)
{
	const double fit = may_be_one_line(loser, gainer) ? closeness(loser, gainer) : 0;

	if (loser->lone && gainer->lone && fit > 1 - IDENTICAL)
		return fit;
	return fit > 1 - ALIKE && are_related(loser, gainer) ? fit : 0;
}

/* Only one of the kernels has `caller` call it. */
static bool is_beneath(const struct mover *mover, const struct mover *caller)
{
	return *caller->homes.at[0] && strings_find(mover->homes, caller->homes.at[0]) > 0;
}

/* Inlined: into the smallest gain that holds it, or else into the largest.  Or split off. */
static double part(const struct mover *loser, const struct mover *gainer)
{
	if (!are_related(loser, gainer) || has_line_name(loser->row) || has_line_name(gainer->row))
		return 0;
	if (loser->lone || is_beneath(loser, gainer) || is_beneath(gainer, loser))
		return closeness(loser, gainer) + (left(gainer) * ROUGHLY > left(loser));
	return gainer->lone && left(gainer) < ROUGHLY * left(loser) ? closeness(loser, gainer) : 0;
}

static void move(const struct mover *loser, const struct mover *gainer)
{
	const double amount = copysign(fmin(left(loser), left(gainer)), gainer->row->net);

	loser->row->net += amount;
	gainer->row->net -= amount;
	strings_add(&loser->row->partners, gainer->row->metric);
	strings_add(&gainer->row->partners, loser->row->metric);
}

static const struct mover *best_gainer(rule *fit, const struct mover *loser, struct movers gainers)
{
	const struct mover *best = NULL;
	double best_fit = 0;

	for_each(gainer, &gainers) {
		const double own = left(loser) > 0 && left(gainer) > 0 ? fit(loser, gainer) : 0;

		best = own > best_fit ? gainer : best;
		best_fit = fmax(best_fit, own);
	}
	return best;
}

/* What a whole match leaves over is a real change, or how the same work was compiled. */
static void apply(rule *fit, struct movers losers, struct movers gainers)
{
	for_each(loser, &losers)
		for (const struct mover *gainer;
		     !loser->settled && (gainer = best_gainer(fit, loser, gainers));) {
			move(loser, gainer);
			loser->settled = fit != part;
		}
}

static int by_size(const void *a, const void *b)
{
	const struct mover *x = a, *y = b;

	return CMP(left(y), left(x)) ?: strcmp(x->row->metric, y->row->metric);
}

/* A line that has its name on one side only may be there without it on the other. */
static bool may_move(const struct evidence *row)
{
	return row->moved && !ends_with(row->metric, THE_REST) &&
	       !(has_line_name(row) && row->values[BASE] && row->values[OTHER]);
}

static struct mover mover_for(struct evidence *row, const struct changed_calls *calls)
{
	const char *function = function_of(row->metric);
	const double *values = row->values;

	return (struct mover){ row, words_of(function), homes_of(function, calls),
			       .lone = fmin(values[BASE], values[OTHER]) <
				       GONE * fmax(values[BASE], values[OTHER]) };
}

static struct movers largest_movers(struct evidence_list rows, enum metric_kind kind,
				    const struct changed_calls *calls, bool rising)
{
	struct movers movers = { 0 };

	for_each(row, &rows)
		if (row->kind == kind && may_move(row) && (row->net > 0) == rising)
			*push(&movers) = mover_for(row, calls);
	sort_list(&movers, by_size);
	movers.n = MIN(movers.n, MAX_ROWS);
	return movers;
}

/* Gains are what goes the way of the whole, so that the sides may be given in either order. */
static void offset_kind(struct evidence_list rows, enum metric_kind kind,
			const struct changed_calls *calls, bool grew)
{
	rule *const rules[] = { renamed, same_amount, part };
	const struct movers losers = largest_movers(rows, kind, calls, !grew),
			    gainers = largest_movers(rows, kind, calls, grew);

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		apply(rules[i], losers, gainers);
}

void offset_moves(const struct cell *cell, struct evidence_list rows)
{
	const struct changed_calls calls = changed_calls(cell);

	for (enum metric_kind kind = 0; kind < NR_METRIC_KINDS; kind++)
		if (metric_types[kind].group == PARTS)
			offset_kind(rows, kind, &calls, whole_change(cell) > 0);
}
