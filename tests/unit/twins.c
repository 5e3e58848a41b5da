// SPDX-License-Identifier: GPL-2.0-only
/* Counts whose trials have other layouts of mappings, through the real comparison. */
#include "tests/unit/check.h"

#include "harness/stats/evidence.h"

#define POINTS 10
#define RUNS 400
#define INSTRUMENT_NOISE 0.00005

struct world {
	unsigned int boots[2];
	double common_luck; /* what a layout does to both kernels */
	double own_luck;    /* what it does to one of them */
	double cliffs;	    /* the chance that it costs one of them half as much again */
	double effect;	    /* at the first point */
	double moved;	    /* from one function to the other, at every point */
	bool unpaired;	    /* as in a table that does not say that its layouts were varied */
};

static uint64_t seed;

static void add_count(struct dataset *data, size_t record, size_t boot, const char *name,
		      double value)
{
	add_value_of_rep(data, record, boot, 1,
			 (struct metric){ name, "instructions/op", value, 0 });
}

static struct dataset *simulate(const struct world *world, enum side side, uint64_t layouts)
{
	struct dataset *data = new_dataset();

	data->label = side == BASE ? "base" : "other";
	for (unsigned int i = 0; i < world->boots[side]; i++) {
		const size_t boot = add_boot(data, format("boot-%u", i + 1));

		for (unsigned int point = 0; point < POINTS; point++) {
			const size_t record =
				add_record(data, &(struct point_key){ format("w%u", point), "", "",
								      "", "", "", 1, 0 });
			const double luck = world->common_luck * normal(&layouts) +
					    world->own_luck * normal(&seed) +
					    INSTRUMENT_NOISE * normal(&seed) +
					    (uniform(&seed) < world->cliffs ? 0.5 : 0);
			const double moved = side == OTHER ? world->moved : 0;
			const double effect = side == OTHER && !point ? world->effect : 0;
			const double tree = 4000 * (0.5 + luck - moved);
			const double fault = 4000 * (0.5 + effect + moved);

			add_count(data, record, boot, "instructions", tree + fault);
			add_count(data, record, boot, "instructions.tree", tree);
			add_count(data, record, boot, "instructions.fault", fault);
			if (!i && !world->unpaired)
				add_fact(&data->records.at[record].conditions, "layouts",
					 LAYOUTS_VARIED);
		}
	}
	return data;
}

struct outcome {
	double found, named, any_false, any_false_cliff;
	double same, missed; /* the shares of the points without the effect, and with it, that are
				"same" */
};

static void add_run(struct outcome *outcome, const struct world *world)
{
	const uint64_t layouts = draw(&seed);
	struct datasets sides = { 0 };
	bool any_false = false, any_false_cliff = false;

	for_each_side(side)
		*push(&sides) = simulate(world, side, layouts);

	const struct comparison comparison = compare_datasets(&sides,
							      &(struct compare_options){ 0 });

	for_each(cell, &comparison.cells) {
		const bool has_effect = cell == comparison.cells.at && world->effect;
		const double is_same = cell->test.verdict == SAME && !cell->test.provisional;

		outcome->same += has_effect ? 0 : is_same / RUNS / (POINTS - !!world->effect);
		if (has_effect) {
			const bool is_named = same(function_most_changed(cell),
						   "instructions.fault");

			outcome->found += cell->test.verdict == SLOWER ? 1.0 / RUNS : 0;
			outcome->missed += is_same / RUNS;
			outcome->named += is_named ? 1.0 / RUNS : 0;
		} else if (is_finding(cell)) {
			any_false = true;
			any_false_cliff |= fabs(cell->test.change) > 0.1;
		}
	}
	outcome->any_false += any_false ? 1.0 / RUNS : 0;
	outcome->any_false_cliff += any_false_cliff ? 1.0 / RUNS : 0;
}

static struct outcome run_world(struct world world)
{
	struct outcome outcome = { 0 };

	seed = 1;
	for (int run = 0; run < RUNS; run++)
		with_temporaries(add_run(&outcome, &world));
	printf("# boots %u+%u, luck %g%% and %g%%, cliffs %g%%, effect %g%%%s: found %.1f%%, named %.1f%%, any false %.1f%%, over 10%% %.1f%%, same %.1f%%, missed %.1f%%\n",
	       world.boots[BASE], world.boots[OTHER], 100 * world.common_luck, 100 * world.own_luck,
	       100 * world.cliffs, 100 * world.effect, world.unpaired ? ", unpaired" : "",
	       100 * outcome.found, 100 * outcome.named, 100 * outcome.any_false,
	       100 * outcome.any_false_cliff, 100 * outcome.same, 100 * outcome.missed);
	return outcome;
}

static void luck_that_both_kernels_share_hides_nothing(void **state)
{
	static const unsigned int boots[][2] = { { 2, 2 }, { 3, 3 }, { 6, 3 }, { 3, 6 } };

	for (size_t i = 0; i < ARRAY_SIZE(boots); i++) {
		struct world world = { { boots[i][BASE], boots[i][OTHER] },
				       .common_luck = 0.02,
				       .effect = 0.0025 };
		const struct outcome paired = run_world(world);

		assert_between(paired.found, world.boots[BASE] == 2 ? 0.9 : 0.98, 1.01);
		assert_between(paired.named, 0.95, 1.01);
		assert_between(paired.any_false, 0, 0.05);
		world.unpaired = true;
		assert_between(run_world(world).found, 0, 0.1);
	}
}

static void the_luck_of_one_kernel_is_no_finding(void **state)
{
	for (unsigned int boots = 2; boots <= 5; boots++) {
		assert_between(
			run_world((struct world){ { boots, boots }, .own_luck = 0.003 }).any_false,
			0, 0.1);
		assert_between(run_world((struct world){ { boots, boots },
							 .own_luck = 0.003,
							 .cliffs = 0.03 })
				       .any_false_cliff,
			       0, 0.05);
	}
}

static void one_boot_shows_that_kernels_are_the_same_if_their_functions_agree(void **state)
{
	struct world world = { { 1, 1 }, .common_luck = 0.02 };

	assert_between(run_world(world).same, 0.99, 1.01);
	world.moved = 0.002;
	assert_between(run_world(world).same, 0, 0);
	world.moved = 0;
	world.unpaired = true;
	assert_between(run_world(world).same, 0, 0);
}

static void luck_in_another_function_hides_no_loss(void **state)
{
	const struct world world = { { 1, 1 }, .own_luck = 0.0011, .effect = 0.0011 };

	assert_between(run_world(world).missed, 0, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(luck_that_both_kernels_share_hides_nothing),
		cmocka_unit_test(the_luck_of_one_kernel_is_no_finding),
		cmocka_unit_test(one_boot_shows_that_kernels_are_the_same_if_their_functions_agree),
		cmocka_unit_test(luck_in_another_function_hides_no_loss),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
