// SPDX-License-Identifier: GPL-2.0-only
/* Seeded simulations through the code that `compare` and `ab` use. */
#include "tests/unit/check.h"

#include "harness/cli/cli.h"

#define CELLS 40
#define TRIALS 3
#define RUNS 1000

struct world {
	double noise;  /* between boots */
	double shared; /* the part of its variance that all cells of a boot have in common */
	bool heavy_tails;
	unsigned int boots[2];
	double effect;	   /* on the first cell */
	double strays;	   /* the chance that a boot is 2 to 50 times slower, in every cell */
	bool first_strays; /* the first of the other kernel is */
};

static uint64_t seed;
static struct pool *run_pool;

static bool with_counter;

static void add_simulated_boot(struct dataset *data, const struct world *world, double effect,
			       bool strays)
{
	const double disturbed = strays || (world->strays && uniform(&seed) < world->strays) ?
					 pow(25, -uniform(&seed)) / 2 :
					 1;
	const size_t boot = add_boot(data, format("%zu", data->boots.n));
	const double common = deviate(&seed, world->heavy_tails) * sqrt(world->shared);

	for (unsigned int cell = 0; cell < CELLS; cell++) {
		const size_t record = add_record(data, &(struct point_key){ "w", "", "", "", "", "",
									    10 + cell, 0 });
		const double luck = world->noise * (common + deviate(&seed, world->heavy_tails) *
								     sqrt(1 - world->shared));

		for (int trial = 0; trial < TRIALS; trial++)
			add_value(data, record, boot,
				  (struct metric){
					  "rate", "op/s",
					  disturbed * (cell ? 1 : 1 + effect) *
						  exp(luck + world->noise / 4 * normal(&seed)),
					  0 });
		/* Unlucky boots sleep more: 20% of speed goes with twice the count. */
		if (with_counter)
			add_value(data, record, boot,
				  (struct metric){ "sleeps", "1/op",
						   10 * exp(-3 * luck + 0.2 * normal(&seed)), 0 });
	}
}

static struct datasets simulate(const struct world *world)
{
	struct datasets sides = { 0 };

	for (int side = 0; side < 2; side++) {
		struct dataset *data = *push(&sides) = new_dataset();

		data->label = side ? "other" : "base";
		for (unsigned int boot = 0; boot < world->boots[side]; boot++)
			add_simulated_boot(data, world, side ? world->effect : 0,
					   side && !boot && world->first_strays);
	}
	return sides;
}

struct outcome {
	double any_call, covered, first_slower;
};

static struct outcome run_world(const struct world *world, int runs)
{
	struct outcome outcome = { 0 };

	for (int run = 0; run < runs; run++)
		with_pool(run_pool) {
			const struct datasets sides = simulate(world);
			const struct comparison comparison =
				compare_datasets(&sides, &(struct compare_options){ 0 });

			outcome.any_call += (comparison.verdicts[SLOWER] ||
					     comparison.verdicts[FASTER]) /
					    (double)runs;
			outcome.first_slower += (comparison.cells.at[0].test.verdict == SLOWER) /
						(double)runs;
			for_each(cell, &comparison.cells)
				outcome.covered += (fabs(cell->test.change -
							 (cell == comparison.cells.at ?
								  log1p(world->effect) :
								  0)) <= cell->test.margin) /
						   (double)(runs * CELLS);
			pool_clear(run_pool);
		}
	printf("# noise %2.0f%%, shared %.1f, %s tails, boots %u+%u, effect %+3.0f%%%s: any call %5.1f%%, covered %.1f%%, found %.1f%%\n",
	       100 * world->noise, world->shared, world->heavy_tails ? " heavy" : "normal",
	       world->boots[0], world->boots[1], 100 * world->effect,
	       world->first_strays ? ", one stray" :
	       world->strays	   ? ", some strays" :
				     "",
	       100 * outcome.any_call, 100 * outcome.covered, 100 * outcome.first_slower);
	return outcome;
}

static void same_kernel_is_rarely_called_and_intervals_cover(void **state)
{
	static const unsigned int boots[][2] = { { 2, 2 }, { 3, 3 }, { 5, 5 }, { 3, 8 }, { 2, 6 } };

	seed = 1;
	for (size_t i = 0; i < ARRAY_SIZE(boots); i++) {
		for (int kind = 0; kind < 4; kind++) {
			const struct world world = { kind % 2 ? 0.15 : 0.04,
						     kind == 1 || kind == 2 ? 0.5 : 0,
						     kind >= 2,
						     { boots[i][0], boots[i][1] },
						     .effect = 0 };
			const struct outcome outcome = run_world(&world, RUNS);

			assert_between(outcome.any_call, 0, 0.05);
			assert_between(outcome.covered, 0.945, 0.995);
		}
	}
}

static void noise_beyond_what_is_presumed_raises_no_alarms(void **state)
{
	seed = 2;
	assert_between(
		run_world(&(struct world){ 0.4, 0, false, { 2, 2 }, .effect = 0 }, RUNS).any_call,
		0, 0.05);
	assert_between(
		run_world(&(struct world){ 0.4, 0.8, false, { 3, 3 }, .effect = 0 }, RUNS).any_call,
		0, 0.05);
	assert_between(run_world(&(struct world){ 0.14, 0.5, false, { 1, 1 }, .effect = 0 }, RUNS)
			       .any_call,
		       0, 0.05);
}

static void real_losses_are_found(void **state)
{
	seed = 3;
	for (int kind = 0; kind < 4; kind++) {
		assert_between(run_world(&(struct world){ 0.02,
							  kind % 2 * 0.5,
							  kind >= 2,
							  { 5, 5 },
							  .effect = -0.1 },
					 RUNS / 2)
				       .first_slower,
			       0.90, 1.01);
		assert_between(run_world(&(struct world){ 0.15,
							  kind % 2 * 0.5,
							  kind >= 2,
							  { 5, 5 },
							  .effect = -0.5 },
					 RUNS / 2)
				       .first_slower,
			       0.85, 1.01);
	}
}

static void a_stray_boot_hides_no_loss_and_raises_no_alarm(void **state)
{
	static const unsigned int boots[][2] = { { 3, 3 }, { 5, 5 }, { 3, 8 } };

	seed = 5;
	for (int kind = 0; kind < 2; kind++) {
		const struct world halved = { 0.04, 0.5, kind, { 5, 5 }, -0.5, 0, true };
		const struct world slower = { 0.01, 0.5, kind, { 5, 5 }, -0.1, 0, true };
		const struct world three_boots = { 0.04, 0.5, kind, { 3, 3 }, -0.6, 0, true };

		assert_between(run_world(&three_boots, RUNS / 10).first_slower, 0.9, 1.01);
		assert_between(run_world(&halved, RUNS / 4).first_slower, 0.95, 1.01);
		assert_between(run_world(&slower, RUNS / 4).first_slower, 0.55, 1.01);
		for (size_t i = 0; i < ARRAY_SIZE(boots); i++) {
			struct world equal = { 0.04, 0.5, kind, { boots[i][0], boots[i][1] },
					       0,    0,	  true };

			assert_between(run_world(&equal, RUNS / 4).any_call, 0, 0.05);
			equal.first_strays = false;
			equal.strays = 0.1;
			assert_between(run_world(&equal, RUNS / 4).any_call, 0, 0.05);
		}
	}
}

/* The worst case of any stopping rule: look after every round, and stop at the first call. */
static void stopping_early_keeps_the_false_alarm_rate(void **state)
{
	seed = 4;
	with_counter = true;
	for (int kind = 0; kind < 4; kind++) {
		const struct world world = {
			0.12, kind % 2 * 0.5, kind >= 2, { 1, 1 }, .effect = 0
		};
		int alarms = 0;

		for (int run = 0; run < RUNS / 2; run++)
			with_pool(run_pool) {
				const struct datasets sides = simulate(&world);
				bool called = false;

				sides.at[1]->sequential = true;
				for (int round = 2; round <= 10 && !called; round++) {
					for_each(side, &sides)
						add_simulated_boot(*side, &world, 0, false);

					const struct comparison comparison = compare_datasets(
						&sides, &(struct compare_options){ 0 });

					called = comparison.verdicts[SLOWER] ||
						 comparison.verdicts[FASTER];
				}
				alarms += called;
				pool_clear(run_pool);
			}
		printf("# looking after each of 10 rounds, shared %.1f, %s tails: any call %.1f%%\n",
		       world.shared, world.heavy_tails ? "heavy" : "normal", 200.0 * alarms / RUNS);
		assert_between(alarms / (RUNS / 2.0), 0, 0.05);
	}
	with_counter = false;
}

static void few_pairs_of_real_boots_are_called(void **state)
{
	const struct dataset *all = load_dataset("tests/samples/one-kernel-14-boots.csv",
						 import_file);
	struct dataset *boots = xalloc(all->boots.n * sizeof(*boots));

	for (size_t i = 0; i < all->boots.n; i++)
		boots[i] = *new_dataset();
	int pairs = 0, called = 0;

	for_each(value, &all->series.at[0].values) {
		struct dataset *data = &boots[value->boot];

		data->label = "";
		add_value(data, add_record(data, &all->records.at[0].key), add_boot(data, ""),
			  (struct metric){ "time", "ns", value->value, 0 });
	}
	for (size_t a = 0; a < all->boots.n; a++) {
		for (size_t b = 0; b < a; b++, pairs++) {
			const struct datasets sides = {
				(struct dataset *[]){ &boots[a], &boots[b] }, 2
			};

			called += is_finding(
				compare_datasets(&sides, &(struct compare_options){ 0 }).cells.at);
		}
	}
	printf("# %d of %d pairs of single boots called\n", called, pairs);
	assert_int_equal(pairs, 91);
	assert_in_range(called, 0, 9);
}

/* The usual printed table of Student's t, to its three decimals. */
static void critical_values_match_the_published_table(void **state)
{
	static const double table[][3] = {
		{ 0.05, 1, 12.706 },  { 0.05, 2, 4.303 },	 { 0.05, 8, 2.306 },
		{ 0.05, 30, 2.042 },  { 0.01, 1, 63.657 },	 { 0.01, 4, 4.604 },
		{ 0.01, 100, 2.626 }, { 0.002, 2, 22.327 },	 { 0.002, 10, 4.144 },
		{ 0.2, 5, 1.476 },    { 0.05, INFINITY, 1.960 }, { 0.002, INFINITY, 3.090 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		assert_near(t_critical(table[i][0], table[i][1]), table[i][2], 0.00051);
	/* Closed forms, far out in the tails. */
	assert_near(t_tails(1e5, 1) / (2 * atan(1e-5) / M_PI), 1, 1e-8);
	assert_near(t_tails(300, 2) / (1 - 300 / sqrt(2 + 300 * 300)), 1, 1e-8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_match_the_published_table),
		cmocka_unit_test(few_pairs_of_real_boots_are_called),
		cmocka_unit_test(same_kernel_is_rarely_called_and_intervals_cover),
		cmocka_unit_test(noise_beyond_what_is_presumed_raises_no_alarms),
		cmocka_unit_test(real_losses_are_found),
		cmocka_unit_test(a_stray_boot_hides_no_loss_and_raises_no_alarm),
		cmocka_unit_test(stopping_early_keeps_the_false_alarm_rate),
	};

	run_pool = pool_new();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
