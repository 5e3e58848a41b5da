// SPDX-License-Identifier: GPL-2.0-only
/* The verdict on one cell.  The boot is the replicate, and the effect is a ratio. */
#include "harness/stats/stats.h"

#define INTERVAL_TAILS 0.05
#define MEASURED_SHARE 0.8 /* of a cell's alpha; the test against known noise has the rest */
/* One point can be far off by itself, so few points are judged with heavy tails. */
#define DF_PER_POINT 6
#define BOUND_SHARE 0.3 /* of the risk, where the table gives a second test */

double boot_spread(const struct summary *base, const struct summary *other)
{
	if (MIN(base->boots, other->boots) < 2)
		return NAN;
	return sqrt((base->between + other->between) / (base->boots + other->boots - 2));
}

double within_df(const struct summary *base, const struct summary *other)
{
	return base->trials + other->trials - base->boots - other->boots;
}

double trial_spread(const struct summary *base, const struct summary *other)
{
	return sqrt((base->within + other->within) / fmax(within_df(base, other), 1));
}

double error_factor(double base, double other)
{
	return sqrt(1 / base + 1 / other);
}

/* Unless `pooled`, the wider of the pooled and Welch's interval: either alone can be too narrow. */
static double t_margin(const struct summary *base, const struct summary *other, double resolution,
		       double tails, bool pooled)
{
	const double n = base->boots, m = other->boots, min = resolution * resolution;
	const double a = fmax(base->between / (n - 1), min) / n,
		     b = fmax(other->between / (m - 1), min) / m;
	const double welch_df = (a + b) * (a + b) / (a * a / (n - 1) + b * b / (m - 1));
	const double spread = fmax(boot_spread(base, other), resolution);

	return fmax(t_critical(tails, n + m - 2) * spread * error_factor(n, m),
		    pooled ? 0 : t_critical(tails, floor(welch_df * 8 + 1e-6) / 8) * sqrt(a + b));
}

/* Looking after each round of boots spends 2/(n(n+1)) of alpha at the nth: 1 in all, from 2 on. */
static double alpha_at(const struct thresholds *thresholds, double boots)
{
	return thresholds->alpha * (thresholds->sequential ? 2 / (boots * (boots + 1)) : 1);
}

/* A value that was rounded lay anywhere within its step. */
static double resolution_of(const struct summary *base, const struct summary *other,
			    const struct thresholds *thresholds)
{
	return fmax(thresholds->resolution, fmax(base->step, other->step) / sqrt(12));
}

/* Boots that hardly vary are all rounded the same way, so more of them do not average it out. */
static double rounding_bias(const struct summary *side, const struct summary *towards)
{
	if (side->boots > 1 && sqrt(side->between / (side->boots - 1)) > side->step / 2)
		return 0;
	return side->mean < towards->mean ? log1p(side->step / 2) : -log1p(-side->step / 2);
}

static bool is_replicated(const struct summary *base, const struct summary *other)
{
	return MIN(base->boots, other->boots) > 1;
}

/* The noise between boots is no less than the cell's own trials and boots show. */
static double own_noise(const struct summary *base, const struct summary *other,
			const struct thresholds *thresholds)
{
	const double of_boots = sqrt(fmax(base->between / fmax(base->boots - 1, 1),
					  other->between / fmax(other->boots - 1, 1)));

	return fmax(fmax(of_boots, trial_spread(base, other)), thresholds->resolution);
}

/*
 * Both margins are for the mean change of that many neighbours, in units of error_factor().
 * Here nothing is known of how much luck they share.  They are one test, and pool their risk.
 */
static double margin_by_bound(double noise, const struct table_noise *table, double tails,
			      double points)
{
	return normal_critical(tails * points * (table->df ? BOUND_SHARE : 1)) * noise;
}

static double margin_by_table(const struct table_noise *table, double tails, double points)
{
	if (!table->df)
		return INFINITY;
	return t_critical(tails, fmin(table->df, DF_PER_POINT * points)) * table->deviation *
	       sqrt(SHARED_LUCK + (1 - SHARED_LUCK) / points);
}

/* Against noise that is known from elsewhere than the cell's own boots. */
static double known_margin(const struct summary *base, const struct summary *other,
			   const struct thresholds *thresholds, double tails, double points)
{
	const bool replicated = is_replicated(base, other);
	const double factor = error_factor(base->boots, other->boots),
		     df = replicated ? 0 : within_df(base, other);
	const double bound = fmax(own_noise(base, other, thresholds),
				  replicated ? thresholds->max_noise : thresholds->assumed_noise);
	/* A few trials can agree by chance. */
	const double by_trials = df ? t_critical(tails * points, df) * trial_error(base, other) : 0;

	return fmin(fmax(margin_by_bound(bound, &thresholds->table, tails, points) * factor,
			 by_trials),
		    margin_by_table(&thresholds->table, tails, points) * factor);
}

static double alpha_for(const struct summary *base, const struct summary *other,
			const struct thresholds *thresholds)
{
	return alpha_at(thresholds, thresholds->rounds ?: MIN(base->boots, other->boots));
}

static double rounding_of(const struct summary *base, const struct summary *other)
{
	return rounding_bias(base, other) + rounding_bias(other, base);
}

double run_margin(const struct summary *base, const struct summary *other,
		  const struct thresholds *thresholds, size_t points)
{
	const double alpha = is_replicated(base, other) ?
				     alpha_for(base, other, thresholds) * (1 - MEASURED_SHARE) :
				     thresholds->alpha;

	return hypot(known_margin(base, other, thresholds, alpha, points),
		     rounding_of(base, other));
}

/* With two boots a side or more, the cell's own boots may give narrower margins. */
static void measure_noise(struct test *test, const struct summary *base,
			  const struct summary *other, const struct thresholds *thresholds)
{
	const double alpha = alpha_for(base, other, thresholds) * MEASURED_SHARE,
		     resolution = resolution_of(base, other, thresholds);
	/* With as many boots on each side the pooled test holds its rate, and has more power. */
	const bool balanced = base->boots == other->boots;
	const double for_table = t_margin(base, other, resolution, alpha, balanced),
		     alone = t_margin(base, other, resolution, INTERVAL_TAILS,
				      balanced && thresholds->same_spread);

	test->noise = fmax(boot_spread(base, other), resolution);
	test->table_margin = fmin(test->table_margin, hypot(for_table, test->rounding));
	test->margin = fmin(test->table_margin, hypot(alone, test->rounding));
	test->supported_margin = fmin(test->supported_margin, test->margin);
}

static void assume_noise(struct test *test, const struct summary *base, const struct summary *other,
			 const struct thresholds *thresholds)
{
	const struct table_noise *table = &thresholds->table;

	test->provisional = true;
	test->noise_from_table = table->df && table->deviation < thresholds->assumed_noise;
	test->noise = fmax(own_noise(base, other, thresholds),
			   test->noise_from_table ? table->deviation : thresholds->assumed_noise);
	test->margin = test->supported_margin;
}

struct line_noise critical_values(double noise, double df, double bound,
				  const struct thresholds *thresholds)
{
	const double alpha = alpha_at(thresholds, MAX(thresholds->rounds, 2));
	struct line_noise values = { noise, normal_critical(alpha),
				     normal_critical(INTERVAL_TAILS) };

	if (!df)
		return values;
	values.critical = fmin(t_critical(alpha * MEASURED_SHARE, df),
			       normal_critical(alpha * (1 - MEASURED_SHARE)) * bound / noise);
	values.usual = fmin(t_critical(INTERVAL_TAILS, df), values.critical);
	return values;
}

double boot_error(const struct summary *base, const struct summary *other)
{
	return boot_spread(base, other) * error_factor(base->boots, other->boots);
}

double trial_error(const struct summary *base, const struct summary *other)
{
	return trial_spread(base, other) * error_factor(base->trials, other->trials);
}

/* The table margin pays for picking a cell by its timing.  This one was picked by a counter. */
static bool has_counter_support(const struct test *test, const struct thresholds *thresholds)
{
	return thresholds->tenfold[test->change * thresholds->better < 0];
}

/* The boots a side at which the present estimate and noise would give a verdict. */
static unsigned int boots_to_settle(const struct test *test, const struct thresholds *thresholds,
				    unsigned int have)
{
	for (unsigned int more = 1; more < MANY_BOOTS; more += 1 + more / 8) {
		const double n = have + more, alpha = alpha_at(thresholds, n),
			     spread = test->noise * error_factor(n, n);
		const double own_margin = hypot(t_critical(INTERVAL_TAILS, 2 * n - 2) * spread,
						test->rounding);
		const struct summary side = { n, n, .between = (n - 1) * pow(test->noise, 2) };
		const double table_margin = fmin(
			t_critical(alpha * MEASURED_SHARE, 2 * n - 2) * spread,
			known_margin(&side, &side, thresholds, alpha * (1 - MEASURED_SHARE), 1));

		if (fabs(test->net_change) > (has_counter_support(test, thresholds) ?
						      own_margin :
						      hypot(table_margin, test->rounding)) ||
		    fmax(test->change - thresholds->min_drift,
			 thresholds->max_drift - test->change) +
				    own_margin <
			    thresholds->smallest)
			return more;
	}
	return MANY_BOOTS;
}

double without_drift(double change, const struct thresholds *thresholds)
{
	return change - fmin(fmax(change, thresholds->min_drift), thresholds->max_drift);
}

static enum verdict verdict_of_change(const struct test *test, const struct thresholds *thresholds)
{
	return test->change * thresholds->better > 0 ? FASTER : SLOWER;
}

void call_with_support(struct test *test, const struct thresholds *thresholds, enum support support)
{
	test->verdict = verdict_of_change(test, thresholds);
	test->margin = test->supported_margin;
	test->support = support;
	test->boots_needed = 0;
}

struct test test_change(const struct summary *base, const struct summary *other,
			const struct thresholds *thresholds)
{
	struct test test = { .verdict = UNRESOLVED,
			     .change = other->mean - base->mean,
			     .table_margin = run_margin(base, other, thresholds, 1),
			     .rounding = rounding_of(base, other) };

	test.net_change = without_drift(test.change, thresholds);
	test.supported_margin = hypot(known_margin(base, other, thresholds, INTERVAL_TAILS, 1),
				      test.rounding);
	(is_replicated(base, other) ? measure_noise : assume_noise)(&test, base, other, thresholds);
	test.sweep_margin = test.table_margin;
	/* A verdict has to hold whether the machine's drift acted on this cell or not. */
	if (expm1(test.change - thresholds->min_drift + test.margin) < thresholds->smallest &&
	    expm1(test.change - thresholds->max_drift - test.margin) > -thresholds->smallest)
		test.verdict = SAME;
	else if (fabs(test.net_change) > test.table_margin)
		test.verdict = verdict_of_change(&test, thresholds);
	else if (!test.provisional && has_counter_support(&test, thresholds) &&
		 fabs(test.net_change) > test.supported_margin)
		call_with_support(&test, thresholds, SUPPORT_COUNTER);
	else
		test.boots_needed = boots_to_settle(&test, thresholds,
						    MIN(base->boots, other->boots));
	return test;
}
