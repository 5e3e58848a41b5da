// SPDX-License-Identifier: GPL-2.0-only
/* Seeded simulations of whole `ab` runs, through the code that decides when they stop. */
#include "tests/unit/check.h"

#include <fnmatch.h>

#include "harness/cli/cli.h"

#define QEMU_BUDGET 80
#define HOST_BUDGET 3600
#define NOISY_POINTS 16 /* one in this many, in a suite */

struct world {
	const char *workload; /* NULL: the full suite */
	bool exact, on_host;
	double round_seconds;
	double noise;	    /* between boots */
	double wild_noise;  /* of the last point, and of a suite's noisy ones; or 0 */
	double loss;	    /* at all but those */
	const char *losers; /* a pattern of workloads; or NULL for all */
	bool more_ipis;	    /* a hundred times as many, at the points that lose */
	double cold_loss;   /* in their cold lines, with no more instructions */
	double tail_loss;   /* in their 99th percentile, likewise */
	bool has_twins;	    /* and counts by function, as with the plugin */
	int runs;
};

/* Means over the runs.  `found` is the share of the losing points, and `same` of the others. */
struct outcome {
	double rounds, seconds, longest, found, same, false_alarm;
	double any_found; /* the share of the runs */
};

static uint64_t seed;

static struct plan plan_of(const struct world *world)
{
	const unsigned int cpus = world->exact ? 1 : 2;
	struct request request = { .suite = world->workload ? SUITE_NONE : SUITE_FULL,
				   .measure = world->exact ? measure_with_option("exact") :
							     &default_measure,
				   .many_boots = true };

	if (world->workload)
		*push(&request.workloads) = find_workload(world->workload);
	check_request(&request);

	struct plan plan = make_plan(&request, &(struct cpu_counts){ cpus, cpus, cpus });
	size_t kept = 0;

	for_each(entry, &plan.entries)
		if (!entry->skip)
			plan.entries.at[kept++] = *entry;
	plan.entries.n = kept;
	return plan;
}

static bool is_wild(const struct world *world, const struct plan *plan, size_t point)
{
	return world->wild_noise && (plan->entries.n - 1 - point) % NOISY_POINTS == 0;
}

static bool loses(const struct world *world, const struct plan *plan, size_t point)
{
	return (world->loss || world->cold_loss || world->tail_loss) &&
	       !is_wild(world, plan, point) &&
	       !fnmatch(world->losers ?: "*", plan->entries.at[point].workload->name, 0);
}

static void add_twin_counts(struct dataset *data, size_t record, size_t boot, double instructions,
			    double lines, double tail)
{
	const struct metric counts[] = {
		{ "instructions", "instructions/op", instructions, 0 },
		{ "instructions.fault", "instructions/op", instructions, 0 },
		{ "lines_touched", "lines_touched/op", lines, 0 },
		{ "lines_touched.fault", "lines_touched/op", lines, 0 },
		{ "latency_p99", "instructions", 5000 * tail, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		add_value_of_rep(data, record, boot, 1, counts[i]);
	if (!boot)
		add_fact(&data->records.at[record].conditions, "layouts", LAYOUTS_VARIED);
}

static void add_simulated_boot(struct campaign *campaign, const struct world *world, enum side side)
{
	const struct plan *plan = &campaign->plan;
	struct dataset *data = campaign->results.at[side];
	const size_t boot = add_boot(data, format("%zu", data->boots.n));

	for (size_t i = 0; i < plan->entries.n; i++) {
		const struct point_key key = entry_key(&plan->entries.at[i]);
		const double noise = is_wild(world, plan, i) ? world->wild_noise : world->noise;
		const bool worse = side == OTHER && loses(world, plan, i);
		const double speed = worse ? 1 - world->loss : 1;
		const double rate = speed * exp(noise * normal(&seed));

		if (!campaign->passes[i])
			continue;
		if (world->more_ipis)
			add_value(data, add_record(data, &key), boot,
				  (struct metric){ "ipi_call", "1/op", worse ? 100 : 1, 0 });
		if (world->has_twins)
			add_twin_counts(data, add_record(data, &key), boot, 1 / rate,
					worse ? 1 + world->cold_loss : 1,
					worse ? 1 + world->tail_loss : 1);
		else
			add_value(data, add_record(data, &key), boot,
				  world->exact ? (struct metric){ "instructions", "instructions/op",
								  1 / rate, 0 } :
						 (struct metric){ "rate", "op/s", rate, 0 });
	}
	campaign->boots_made += boot_cost(campaign);
}

/* Without the message that ends each run. */
static bool stops_quietly(struct campaign *campaign, unsigned int rounds, double spent)
{
	const int saved = dup(STDERR_FILENO), null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	bool stop;

	dup2(null, STDERR_FILENO);
	with_temporaries(stop = should_stop(campaign, rounds, spent));
	dup2(saved, STDERR_FILENO);
	close(null);
	close(saved);
	return stop;
}

static const char *metric_of(const struct world *world)
{
	if (world->cold_loss || world->tail_loss)
		return world->cold_loss ? "lines_touched" : "latency_p99";
	return world->exact ? "instructions" : "rate";
}

static void count_verdicts(struct outcome *sum, const struct world *world,
			   const struct campaign *campaign)
{
	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->compare);
	double points = 0, losing = 0, found = 0, unchanged = 0;
	bool false_alarm = false;

	for_each(cell, &comparison.cells) {
		if (!same(cell->metric, metric_of(world)))
			continue;

		const bool lost = loses(world, &campaign->plan,
					cell->records[BASE] - cell->pair->base->records.at);

		points++;
		losing += lost;
		found += lost && cell->test.verdict == SLOWER;
		unchanged += cell->test.verdict == SAME;
		false_alarm |= !lost && is_finding(cell);
	}
	sum->found += found / fmax(losing, 1) / world->runs;
	sum->any_found += fmin(found, 1) / world->runs;
	sum->same += unchanged / fmax(points - losing, 1) / world->runs;
	sum->false_alarm += false_alarm / (double)world->runs;
}

static void run_once(struct outcome *sum, const struct world *world, const struct plan *plan)
{
	const struct testbed_ops ops = { .budget = world->on_host ? HOST_BUDGET : QEMU_BUDGET };
	struct campaign campaign = { .bed.ops = &ops,
				     .plan = *plan,
				     .passes = xalloc(plan->entries.n * sizeof(*campaign.passes)) };
	unsigned int rounds = 0;
	double spent = 0;

	for (size_t i = 0; i < plan->entries.n; i++)
		campaign.passes[i] = TIMED;
	for_each_side(side) {
		struct dataset *data = *push(&campaign.results) = new_dataset();

		push(&campaign.bed.options.kernels);
		data->label = side == BASE ? "base" : "other";
		data->sequential = true;
	}
	do {
		spent += world->round_seconds * boot_cost(&campaign);
		for_each_side(side)
			add_simulated_boot(&campaign, world, side);
	} while (!stops_quietly(&campaign, ++rounds, spent));
	sum->rounds += rounds / (double)world->runs;
	sum->seconds += spent / world->runs;
	sum->longest = fmax(sum->longest, spent);
	count_verdicts(sum, world, &campaign);
}

static struct outcome run_world(struct world world)
{
	const struct plan plan = plan_of(&world);
	struct outcome outcome = { 0 };

	seed = 1;
	world.runs = world.workload ? 400 : 40;
	for (int run = 0; run < world.runs; run++)
		with_temporaries(run_once(&outcome, &world, &plan));
	printf("# %s%s, %zu points, rounds of %.0f s, noise %g%% (wild %g%%), loss %g%%: %.1f rounds, %.0f s, found %.0f%% (some in %.0f%%), same %.0f%%, false alarm %.1f%%\n",
	       world.exact ? "--exact " : "", world.workload ?: "--suite full", plan.entries.n,
	       world.round_seconds, 100 * world.noise, 100 * world.wild_noise, 100 * world.loss,
	       outcome.rounds, outcome.seconds, 100 * outcome.found, 100 * outcome.any_found,
	       100 * outcome.same, 100 * outcome.false_alarm);
	assert_between(outcome.longest, (world.has_twins ? 1 : 2) * world.round_seconds,
		       (world.more_ipis ? 2 : 1) * fmax(world.on_host ? HOST_BUDGET : QEMU_BUDGET,
							3 * world.round_seconds) +
			       1e-6);
	assert_between(outcome.false_alarm, 0, 0.05);
	return outcome;
}

static const struct world in_guest = { "hugetlb_fork", .round_seconds = 9, .noise = 0.15 };
static const struct world on_host = { "hugetlb_fork", .on_host = true, .round_seconds = 150,
				      .noise = 0.02 };
/* Half of the real suite's counts vary by under 0.026% between boots, and one in twenty by 0.4%. */
static const struct world full_suite = { .exact = true,
					 .round_seconds = 130,
					 .noise = 0.00025,
					 .wild_noise = 0.004,
					 .losers = "page_fault1" };

static void a_large_loss_takes_two_boots(void **state)
{
	struct world world = in_guest;

	world.loss = 0.9;

	const struct outcome outcome = run_world(world);

	assert_between(outcome.rounds, 1.99, 2.1);
	assert_between(outcome.found, 0.99, 1.01);
}

static void a_smaller_loss_is_waited_for(void **state)
{
	struct world world = in_guest;

	world.loss = 0.4;
	assert_between(run_world(world).found, 0.9, 1.01);
	world = on_host;
	world.loss = 0.1;
	assert_between(run_world(world).found, 0.99, 1.01);
}

/* An IPI per table costs two emulated CPUs little more than their noise. */
static void a_tenfold_counter_is_waited_for_until_something_is_found(void **state)
{
	struct world world = in_guest;

	world.round_seconds = 16;
	world.loss = 0.2;
	world.more_ipis = true;
	assert_between(run_world(world).any_found, 0.97, 1.01);
}

static void equal_kernels_are_booted_until_they_are_the_same(void **state)
{
	const struct outcome outcome = run_world(on_host);

	assert_between(outcome.same, 0.95, 1.01);
	assert_between(outcome.seconds, 0, HOST_BUDGET / 3.0);
}

static void what_cannot_settle_does_not_use_up_the_budget(void **state)
{
	struct world world = on_host;

	assert_between(run_world(in_guest).seconds, 0, 0.6 * QEMU_BUDGET);
	world.wild_noise = 0.15;

	const struct outcome outcome = run_world(world);

	assert_between(outcome.same, 0.6, 1);
	assert_between(outcome.seconds, 0, HOST_BUDGET / 3.0);
}

static void the_full_suite_spends_its_later_rounds_on_open_points(void **state)
{
	struct world world = full_suite;

	assert_between(run_world(world).same, 0.7, 1);
	world.loss = 0.003;
	assert_between(run_world(world).found, 0.85, 1.01);
}

static void points_whose_functions_agree_get_one_boot(void **state)
{
	struct world world = full_suite;

	world.has_twins = true;

	const struct outcome equal = run_world(world);

	assert_between(equal.same, 0.9, 1);
	assert_between(equal.seconds, 0, 2 * world.round_seconds);
	world.loss = 0.003;
	assert_between(run_world(world).found, 0.85, 1.01);
	world.loss = 0;
	world.cold_loss = 0.03;
	assert_between(run_world(world).found, 0.85, 1.01);
	world.cold_loss = 0;
	world.tail_loss = 0.6;
	assert_between(run_world(world).found, 0.85, 1.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_large_loss_takes_two_boots),
		cmocka_unit_test(a_smaller_loss_is_waited_for),
		cmocka_unit_test(a_tenfold_counter_is_waited_for_until_something_is_found),
		cmocka_unit_test(equal_kernels_are_booted_until_they_are_the_same),
		cmocka_unit_test(what_cannot_settle_does_not_use_up_the_budget),
		cmocka_unit_test(the_full_suite_spends_its_later_rounds_on_open_points),
		cmocka_unit_test(points_whose_functions_agree_get_one_boot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
