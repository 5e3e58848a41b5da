// SPDX-License-Identifier: GPL-2.0-only
/* Seeded simulations of a large host's table, with one boot of each kernel as a rule. */
#include "tests/unit/check.h"

#include <fnmatch.h>

#include "harness/cli/cli.h"

#define WORKLOADS 16
#define TRIALS 3
#define TRIAL_NOISE 0.3 /* of that between boots */
#define RUNS 400
#define MANY_TASKS 16

static const unsigned int task_counts[] = { 1, 2, 4, 8, 16, 32, 64, 128, 192 };

DEFINE_LIST(points, struct point_key);

static struct points square, planned;

struct world {
	const struct points *points;
	double noise;	  /* between boots */
	double few_tasks; /* the same under 16 tasks, if that differs */
	double shared;	  /* the part of its variance that a workload's points have in common */
	double common;	  /* and that all points have */
	double wild;	  /* the last workload is that many times as noisy */
	unsigned int boots, trials;
	double trial_noise; /* as a share of that between boots */
	bool steady_trials; /* the wild workload has the others' trials */
	double loss;
	const char *losers;	  /* a pattern of workloads */
	unsigned int from, up_to; /* the tasks at which they lose */
	double rough;		  /* the spread of that loss from point to point */
	double varied;	     /* the spread of the real changes of all workloads but the losers */
	const char *gainers; /* these are 30% faster everywhere */
};

static const struct world usual = { &square,
				    .noise = 0.05,
				    .shared = 0.5,
				    .wild = 1,
				    .boots = 1,
				    .losers = "w0",
				    .from = MANY_TASKS,
				    .up_to = 128,
				    .gainers = "",
				    .trials = TRIALS,
				    .trial_noise = TRIAL_NOISE };

static uint64_t seed;
static struct pool *run_pool;

static struct point_key key_of(const char *workload, unsigned int tasks)
{
	return (struct point_key){ workload, "", "", "", "", "", tasks, 0 };
}

static void add_trials(struct dataset *data, size_t boot, const struct point_key *key, double value,
		       unsigned int trials, double spread)
{
	const size_t record = add_record(data, key);

	for (unsigned int trial = 0; trial < trials; trial++)
		add_value(data, record, boot,
			  (struct metric){ "rate", "op/s", value * exp(spread * normal(&seed)),
					   0 });
}

static struct points grid(void)
{
	struct points points = { 0 };

	for (unsigned int workload = 0; workload < WORKLOADS; workload++)
		for (size_t i = 0; i < ARRAY_SIZE(task_counts); i++)
			*push(&points) = key_of(format("w%x", workload), task_counts[i]);
	return points;
}

/* Of 192 CPUs in 8 nodes.  Most of its points are page_fault1 to 3. */
static struct points default_plan(void)
{
	struct request request = { .measure = &default_measure, .suite = SUITE_STRESS };
	struct points points = { 0 };

	check_request(&request);
	for_each_in(entry,
		    make_plan(&request,
			      &(struct cpu_counts){ .cpus = 192, .cores = 96, .node_cores = 12 })
			    .entries)
		if (!entry->extra && !entry->skip)
			*push(&points) = entry_key(entry);
	return points;
}

static bool may_lose(const struct world *world, const struct point_key *key)
{
	return world->loss && !fnmatch(world->losers, key->workload, 0);
}

static bool gains(const struct world *world, const struct point_key *key)
{
	return !fnmatch(world->gainers, key->workload, 0);
}

static bool loses(const struct world *world, const struct point_key *key)
{
	return may_lose(world, key) && key->tasks >= world->from && key->tasks <= world->up_to;
}

static double roughness(const struct world *world)
{
	return world->rough ? exp(world->rough * normal(&seed)) : 1;
}

static void add_simulated_boot(struct dataset *data, const struct world *world, bool other)
{
	const size_t boot = add_boot(data, format("%zu", data->boots.n));
	const double common = normal(&seed) * sqrt(world->common);
	const struct points *points = world->points;
	double shared = 0, real = 0;

	for_each(key, points) {
		const bool last = same(key->workload, points->at[points->n - 1].workload);
		const double own = normal(&seed) * sqrt(1 - world->shared - world->common);
		const double noise = (last ? world->wild : 1) *
				     ((key->tasks < MANY_TASKS ? world->few_tasks : 0) ?:
					      world->noise);
		const double left = loses(world, key) ? (1 - world->loss) * roughness(world) :
				    gains(world, key) ? 1.3 :
							1;

		if (key == points->at || !same(key->workload, key[-1].workload)) {
			shared = normal(&seed) * sqrt(world->shared);
			real = world->varied && !may_lose(world, key) ?
				       world->varied * normal(&seed) :
				       0;
		}
		add_trials(data, boot, key,
			   (other ? left * exp(real) : 1) * exp(noise * (common + shared + own)),
			   world->trials,
			   world->trial_noise * (world->steady_trials ? world->noise : noise));
	}
}

static struct datasets simulate(const struct world *world)
{
	struct datasets sides = { 0 };

	for (int side = 0; side < 2; side++) {
		struct dataset *data = *push(&sides) = new_dataset();

		data->label = side ? "other" : "base";
		for (unsigned int boot = 0; boot < world->boots; boot++)
			add_simulated_boot(data, world, side);
	}
	return sides;
}

/* Shares of the tables; `points` is the share of the losing points that were called. */
struct outcome {
	double found, points, false_alarm, suspects;
};

static void count_calls(struct outcome *outcome, const struct world *world,
			const struct comparison *comparison)
{
	double losing = 0, called = 0;
	bool false_alarm = false;

	for_each(cell, &comparison->cells) {
		losing += loses(world, cell->key);
		called += loses(world, cell->key) && cell->test.verdict == SLOWER;
		false_alarm |= is_finding(cell) && !world->varied && !may_lose(world, cell->key) &&
			       !gains(world, cell->key);
		outcome->suspects += is_suspect(cell) / (double)RUNS;
	}
	outcome->found += (called > 0) / (double)RUNS;
	outcome->points += called / fmax(losing, 1) / RUNS;
	outcome->false_alarm += false_alarm / (double)RUNS;
}

static struct outcome run_world(const struct world *world)
{
	struct outcome outcome = { 0 };

	for (int run = 0; run < RUNS; run++)
		with_pool(run_pool) {
			const struct datasets sides = simulate(world);
			const struct comparison comparison =
				compare_datasets(&sides, &(struct compare_options){ 0 });

			count_calls(&outcome, world, &comparison);
			pool_clear(run_pool);
		}
	printf("# %s, noise %2.0f%% (few tasks %.1f%%), shared %.1f, common %.1f, wild %.0fx, boots %u, trials %u at %.1f, %s loses %2.0f%% up to %u: found %5.1f%%, points %3.0f%%, false alarm %3.1f%%, suspects %.1f\n",
	       world->points == &planned ? "plan" : "grid", 100 * world->noise,
	       100 * (world->few_tasks ?: world->noise), world->shared, world->common, world->wild,
	       world->boots, world->trials, world->trial_noise, world->losers, 100 * world->loss,
	       world->up_to, 100 * outcome.found, 100 * outcome.points, 100 * outcome.false_alarm,
	       outcome.suspects);
	return outcome;
}

static void a_loss_over_four_neighbours_is_found(void **state)
{
	struct world world = usual;

	seed = 1;
	world.loss = 0.3;
	for (int i = 0; i < 3; i++) {
		world.shared = 0.2 + 0.3 * i;

		const struct outcome outcome = run_world(&world);

		assert_between(outcome.found, 0.9, 1.01);
		assert_between(outcome.points, 0.9, 1.01);
	}
	world.shared = usual.shared;
	world.few_tasks = 0.015;
	assert_between(run_world(&world).found, 0.9, 1.01);
	world.wild = 5;
	assert_between(run_world(&world).found, 0.9, 1.01);
}

/* docs/figures.md has these. */
static void the_smallest_loss_that_is_found_follows_the_noise(void **state)
{
	static const double found_at[][2] = {
		{ 0.01, 0.12 }, { 0.02, 0.14 }, { 0.1, 0.5 }, { 0.15, 0.63 }
	};
	struct world world = usual;

	seed = 2;
	for (size_t i = 0; i < ARRAY_SIZE(found_at); i++) {
		world.noise = found_at[i][0];
		world.loss = found_at[i][1];
		assert_between(run_world(&world).found, 0.9, 1.01);
	}
	world = usual;
	world.up_to = 16;
	world.loss = 0.52;
	assert_between(run_world(&world).found, 0.9, 1.01);
}

static void a_second_boot_confirms_it(void **state)
{
	struct world world = usual;

	seed = 3;
	world.boots = 2;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
	world.loss = 0.3;
	assert_between(run_world(&world).points, 0.97, 1.01);
}

static void a_loss_in_many_workloads_is_not_taken_for_noise(void **state)
{
	struct world world = usual;

	seed = 4;
	world.loss = 0.35;
	world.up_to = 192;
	world.losers = "w[0-5]";
	assert_between(run_world(&world).points, 0.9, 1.01);
	world.losers = "w?";
	assert_between(run_world(&world).found, 0.9, 1.01);
	world.loss = 0.3;
	world.from = 1;
	world.losers = "w[0-9ab]";
	world.gainers = "wf";
	world.few_tasks = 0.015;
	assert_between(run_world(&world).found, 0.95, 1.01);
}

/* As between two distant releases. */
static void real_changes_in_every_workload_are_not_taken_for_noise(void **state)
{
	struct world world = usual;

	seed = 14;
	world.varied = 0.3;
	world.few_tasks = 0.015;
	world.loss = 0.3;
	world.from = 1;
	world.up_to = 8;
	assert_between(run_world(&world).found, 0.9, 1.01);
}

/* As on a small machine, where only the reproducers run many tasks. */
static void a_few_points_with_many_tasks_are_not_held_to_the_quiet_ones(void **state)
{
	static const unsigned int tasks[] = { 1, 2, 32, 200, 1000 };
	struct points points = { 0 };
	struct world world = usual;

	for (int workload = 0; workload < WORKLOADS; workload++)
		for (size_t i = 0; i < (workload < 2 ? ARRAY_SIZE(tasks) : 2); i++)
			*push(&points) = key_of(format("w%x", workload), tasks[i]);
	seed = 15;
	world.points = &points;
	world.noise = 0.15;
	world.few_tasks = 0.015;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
}

static void the_default_plan_shows_a_loss_and_raises_no_alarm(void **state)
{
	struct world world = usual;

	seed = 9;
	world.points = &planned;
	world.few_tasks = 0.015;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
	world.loss = 0.3;
	world.up_to = 192;
	world.losers = "page_fault?";
	assert_between(run_world(&world).found, 0.92, 1.01);
}

static void many_noisy_trials_do_not_hide_a_loss(void **state)
{
	struct world world = usual;

	seed = 10;
	world.loss = 0.3;
	world.trials = 10;
	world.trial_noise = 2;
	assert_between(run_world(&world).found, 0.7, 1.01);
}

/* The zigzag halves these, which is all that one boot allows. */
static void a_noisy_workload_without_noisy_trials_is_often_seen_through(void **state)
{
	struct world world = usual;

	seed = 11;
	world.wild = 5;
	world.steady_trials = true;
	assert_between(run_world(&world).false_alarm, 0, 0.55);
	world.trials = 1;
	assert_between(run_world(&world).false_alarm, 0, 0.55);
	world.wild = 1;
	world.loss = 0.3;
	assert_between(run_world(&world).found, 0.9, 1.01);
}

/* As the hotplug series had: six rows, quiet with one task only. */
static void a_small_noisy_table_raises_no_alarm(void **state)
{
	struct points small = { 0 };
	struct world world = usual;

	for (int row = 0; row < 6; row++)
		for (int i = 0; i < 4; i++)
			*push(&small) = key_of(format("w%d", row),
					       (const unsigned int[]){ 1, 16, 40, 80 }[i]);
	seed = 12;
	world.points = &small;
	world.trials = 1;
	world.noise = 0.15;
	world.few_tasks = 0.015;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
}

static void equal_kernels_are_rarely_called(void **state)
{
	seed = 5;
	for (int kind = 0; kind < 6; kind++) {
		struct world world = usual;

		world.noise = kind % 2 ? 0.15 : 0.05;
		world.few_tasks = kind / 2 == 1 ? 0.015 : 0;
		world.shared = kind / 2 == 2 ? 0.8 : 0.5;

		const struct outcome outcome = run_world(&world);
		/* With most of the luck shared, the model is at its limit. */
		const bool at_limit = world.shared > usual.shared;

		assert_between(outcome.false_alarm, 0, at_limit ? 0.06 : 0.05);
		assert_between(outcome.suspects, 0, at_limit ? 1 : 0.5);
	}
}

/* The usual upper bound on the noise is 15%. */
static void a_machine_that_is_noisier_than_any_bound_raises_no_alarm(void **state)
{
	struct world world = usual;

	seed = 13;
	world.noise = 0.2;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
	world.noise = 0.3;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
}

static void large_uneven_losses_are_not_taken_for_such_a_machine(void **state)
{
	struct world world = usual;

	seed = 16;
	world.losers = "w[0-9]";
	world.up_to = 192;
	world.loss = 0.5;
	world.rough = 0.4;
	assert_between(run_world(&world).found, 0.97, 1.01);
}

static void a_noisy_workload_or_a_lucky_boot_raises_no_alarm(void **state)
{
	struct world world = usual;

	seed = 6;
	world.wild = 5;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
	world.few_tasks = 0.015;
	world.noise = 0.15;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
	world.wild = 1;
	world.noise = 0.05;
	world.shared = 0.3;
	world.common = 0.5;
	assert_between(run_world(&world).false_alarm, 0, 0.05);
}

struct published {
	const char *workload;
	double changes[5]; /* in percent */
};

/* The published rows, among quiet workloads with the same task counts. */
static struct comparison among_quiet(const struct published *rows, size_t nr_rows,
				     const unsigned int *tasks, double noise)
{
	const struct datasets sides = simulate(&(struct world){ .boots = 0 });

	for (int side = 0; side < 2; side++) {
		const size_t boot = add_boot(sides.at[side], "");

		for (size_t row = 0; row < WORKLOADS; row++) {
			for (size_t i = 0; tasks[i]; i++) {
				const bool quiet = row >= nr_rows;
				const struct point_key key = key_of(quiet ? format("w%zu", row) :
									    rows[row].workload,
								    tasks[i]);

				add_trials(sides.at[side], boot, &key,
					   quiet ? exp(noise * normal(&seed)) :
						   1 + side * rows[row].changes[i] / 100,
					   TRIALS, noise * TRIAL_NOISE);
			}
		}
	}
	return compare_datasets(&sides, &(struct compare_options){ 0 });
}

/* will-it-scale's mmap2 with sheaves in Linux 6.19, as reported to linux-mm. */
static void the_published_loss_of_sheaves_is_called(void **state)
{
	static const struct published sheaves = { "mmap2", { -3.6, -12.5, -50, -37, -23 } };

	seed = 7;
	for (int run = 0; run < 20; run++) {
		const struct comparison comparison = among_quiet(
			&sheaves, 1, (const unsigned int[]){ 1, 8, 64, 128, 192, 0 }, 0.03);

		assert_int_equal(comparison.cells.at[0].test.verdict, UNRESOLVED);
		for (int i = 2; i < 5; i++)
			assert_int_equal(comparison.cells.at[i].test.verdict, SLOWER);
	}
}

/* The hotplug series' changes all lay from -3.8% to +1.5%.  These rows are its worst cases. */
static void changes_like_the_hotplug_series_are_not_called(void **state)
{
	static const struct published rows[] = {
		{ "page_fault1", { -3.8, -3.8, -3.8, -3.8 } },
		{ "page_fault2", { 1.5, 1.5, 1.5, 1.5 } },
		{ "page_fault3", { 1.5, -3.8, 0, -3.8 } },
	};

	seed = 8;
	for (int run = 0; run < 20; run++) {
		const struct comparison comparison = among_quiet(
			rows, ARRAY_SIZE(rows), (const unsigned int[]){ 1, 10, 40, 80, 0 }, 0.002);

		assert_int_equal(comparison.verdicts[SLOWER] + comparison.verdicts[FASTER], 0);
		for_each(cell, &comparison.cells)
			assert_false(is_suspect(cell));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loss_over_four_neighbours_is_found),
		cmocka_unit_test(the_smallest_loss_that_is_found_follows_the_noise),
		cmocka_unit_test(a_second_boot_confirms_it),
		cmocka_unit_test(a_loss_in_many_workloads_is_not_taken_for_noise),
		cmocka_unit_test(real_changes_in_every_workload_are_not_taken_for_noise),
		cmocka_unit_test(a_few_points_with_many_tasks_are_not_held_to_the_quiet_ones),
		cmocka_unit_test(the_default_plan_shows_a_loss_and_raises_no_alarm),
		cmocka_unit_test(many_noisy_trials_do_not_hide_a_loss),
		cmocka_unit_test(a_noisy_workload_without_noisy_trials_is_often_seen_through),
		cmocka_unit_test(a_small_noisy_table_raises_no_alarm),
		cmocka_unit_test(equal_kernels_are_rarely_called),
		cmocka_unit_test(a_machine_that_is_noisier_than_any_bound_raises_no_alarm),
		cmocka_unit_test(large_uneven_losses_are_not_taken_for_such_a_machine),
		cmocka_unit_test(a_noisy_workload_or_a_lucky_boot_raises_no_alarm),
		cmocka_unit_test(the_published_loss_of_sheaves_is_called),
		cmocka_unit_test(changes_like_the_hotplug_series_are_not_called),
	};

	square = grid();
	planned = default_plan();
	run_pool = pool_new();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
