// SPDX-License-Identifier: GPL-2.0-only
/* Seeded simulations through the code that `history` uses. */
#include "tests/unit/check.h"

#include "harness/cli/cli.h"

#define RUNS 200

struct world {
	unsigned int kernels, boots, points;
	unsigned int back; /* the kernel that undoes the effect, or 0 */
	double noise;	   /* between boots */
	double shared;	   /* the part of its variance that all points of a boot have in common */
	bool heavy_tails, counted;
	/* One boot, of a kernel that is not at an end, is 30 to 70% slower in every point. */
	bool bad_boot;
	/* Of the first point: it changes by `effect` from one of these kernels to the other. */
	unsigned int from, to;
	double effect;
};

struct outcome {
	double any_false, found, exact_ends, left_slower;
};

static uint64_t seed;

static double truth(const struct world *world, unsigned int point, unsigned int kernel)
{
	if (point || !world->effect || kernel <= world->from ||
	    (world->back && kernel >= world->back))
		return 0;
	return log1p(world->effect) *
	       fmin((double)(kernel - world->from) / (world->to - world->from), 1);
}

static void add_simulated_boot(struct dataset *data, const struct world *world, unsigned int kernel,
			       double disturbed)
{
	const size_t boot = add_boot(data, format("%zu", data->boots.n));
	const double common = deviate(&seed, world->heavy_tails) * sqrt(world->shared);

	for (unsigned int point = 0; point < world->points; point++) {
		const struct point_key key = { "w", "", "", "", "", "", 1, (point + 1) * KIB };
		const double luck = common +
				    deviate(&seed, world->heavy_tails) * sqrt(1 - world->shared);
		const double speed = disturbed *
				     exp(truth(world, point, kernel) + world->noise * luck);

		add_value(data, add_record(data, &key), boot,
			  world->counted ? (struct metric){ "instructions", "instructions/op",
							    1 / speed, 0 } :
					   (struct metric){ "rate", "op/s", speed, 0 });
	}
}

static struct datasets simulate(const struct world *world)
{
	const unsigned int unlucky = 1 + (unsigned int)(uniform(&seed) * (world->kernels - 2));
	struct datasets sides = { 0 };

	for (unsigned int kernel = 0; kernel < world->kernels; kernel++) {
		struct dataset *data = *push(&sides) = new_dataset();

		data->label = format("k%u", kernel);
		for (unsigned int boot = 0; boot < world->boots; boot++)
			add_simulated_boot(data, world, kernel,
					   world->bad_boot && kernel == unlucky && !boot ?
						   0.3 + 0.4 * uniform(&seed) :
						   1);
	}
	return sides;
}

/* A step is false unless the truth goes the same way between its kernels. */
static void judge(struct outcome *sum, const struct world *world, const struct history *history)
{
	bool any_false = false, found = false, exact_ends = false;

	for_each(step, &history->steps) {
		const unsigned int point = step->line->key->size / KIB - 1;
		const double real = truth(world, point, step->to) - truth(world, point, step->from);
		const bool is_true = real && (real < 0) == is_loss(&step->cell);

		any_false |= !is_true;
		found |= is_true;
		exact_ends |= is_true && step->from == world->from && step->to == world->to;
	}
	sum->any_false += any_false / (double)RUNS;
	sum->found += found / (double)RUNS;
	sum->exact_ends += exact_ends / (double)RUNS;
	sum->left_slower += (history_status(history) == EXIT_FINDING) / (double)RUNS;
}

static struct outcome run_world(struct world world)
{
	struct pool *pool = pool_new();
	struct outcome outcome = { 0 };

	seed = 15;
	for (int run = 0; run < RUNS; run++) {
		with_pool(pool) {
			const struct datasets sides = simulate(&world);
			const struct history history =
				follow_history(&sides, &(struct compare_options){ 0 });

			judge(&outcome, &world, &history);
		}
		pool_clear(pool);
	}
	printf("# %2u kernels, %u boots, %2u points, noise %g%%%s%s%s, effect %+.0f%% over %u: false %.1f%%, found %.1f%%, at its ends %.1f%%, exit 1 %.1f%%\n",
	       world.kernels, world.boots, world.points, 100 * world.noise,
	       world.shared ? ", shared" : "", world.heavy_tails ? ", heavy tails" : "",
	       world.bad_boot ? ", a bad boot" : "", 100 * world.effect, world.to - world.from,
	       100 * outcome.any_false, 100 * outcome.found, 100 * outcome.exact_ends,
	       100 * outcome.left_slower);
	return outcome;
}

static void equal_kernels_have_no_step(void **state)
{
	static const struct world worlds[] = {
		{ 2, 3, 20, .noise = 0.10 },
		{ 4, 2, 20, .noise = 0.10 },
		{ 4, 5, 1, .noise = 0.10 },
		{ 10, 1, 20, .noise = 0.03 },
		{ 6, 1, 20, .noise = 0.03 },
		{ 8, 1, 20, .noise = 0.05 },
		{ 12, 1, 20, .noise = 0.10 },
		{ 10, 2, 20, .noise = 0.05 },
		{ 10, 2, 20, .noise = 0.15, .shared = 0.5 },
		{ 10, 3, 20, .noise = 0.10, .heavy_tails = true },
		{ 10, 2, 20, .noise = 0.05, .heavy_tails = true },
		{ 10, 2, 20, .noise = 0.003, .counted = true },
		{ 30, 1, 5, .noise = 0.03 },
		{ 30, 3, 5, .noise = 0.10, .shared = 0.5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(worlds); i++)
		assert_true(run_world(worlds[i]).any_false <= 0.05);
}

static void a_lone_bad_boot_is_no_step(void **state)
{
	for (unsigned int boots = 2; boots <= 3; boots++)
		for (unsigned int kernels = 4; kernels <= 12; kernels += 8)
			assert_true(run_world((struct world){ kernels, boots, 10, .noise = 0.02,
							      .bad_boot = true })
					    .any_false <= 0.05);
}

/* It cannot be told from a kernel whose loss the next one makes good, which must be shown. */
static void a_kernels_only_boot_leaves_nothing_slower(void **state)
{
	for (unsigned int kernels = 4; kernels <= 12; kernels += 8)
		assert_true(
			run_world((struct world){ kernels, 1, 10, .noise = 0.02, .bad_boot = true })
				.left_slower <= 0.05);
}

static void a_step_is_found_at_its_place(void **state)
{
	static const struct world worlds[] = {
		{ 10, 3, 20, .noise = 0.02, .from = 4, .to = 5, .effect = -0.15 },
		{ 10, 3, 20, .noise = 0.02, .from = 8, .to = 9, .effect = -0.15 },
		{ 10, 3, 20, .noise = 0.02, .bad_boot = true, .from = 4, .to = 5, .effect = -0.15 },
		{ 10, 1, 20, .noise = 0.02, .from = 4, .to = 5, .effect = -0.3 },
		{ 10, 2, 20, .noise = 0.0005, .counted = true, .from = 0, .to = 1,
		  .effect = -0.01 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(worlds); i++) {
		const struct outcome outcome = run_world(worlds[i]);

		assert_true(outcome.any_false <= 0.05);
		assert_true(outcome.exact_ends > 0.9 && outcome.left_slower > 0.95);
	}
}

/* Its place is then in doubt, which must widen its ends and not move it. */
static void a_faint_step_is_not_misplaced(void **state)
{
	const struct outcome outcome = run_world(
		(struct world){ 12, 3, 10, .noise = 0.04, .from = 5, .to = 6, .effect = -0.08 });

	assert_true(outcome.any_false <= 0.05 && outcome.found > 0.5);
}

static void a_step_that_is_undone_leaves_nothing_slower(void **state)
{
	for (unsigned int back = 4; back <= 7; back += 3) {
		const struct outcome outcome =
			run_world((struct world){ 10, 3, 10, .noise = 0.02, .from = 2, .to = 3,
						  .effect = -0.2, .back = back });

		assert_true(outcome.exact_ends > 0.9 && outcome.left_slower <= 0.05);
	}
}

/* No two neighbours show it, and a single step fits the whole line badly. */
static void a_faint_dip_is_found_by_its_levels(void **state)
{
	assert_true(run_world((struct world){ 12, 3, 10, .noise = 0.03, .from = 3, .to = 4,
					      .effect = -0.1, .back = 8 })
			    .found > 0.85);
}

static void a_drift_is_found_between_its_ends(void **state)
{
	static const struct world worlds[] = {
		{ 10, 3, 10, .noise = 0.002, .from = 0, .to = 9, .effect = -0.08 },
		{ 10, 3, 10, .noise = 0.01, .from = 0, .to = 9, .effect = -0.2 },
		{ 12, 3, 10, .noise = 0.02, .from = 0, .to = 11, .effect = -0.2 },
		{ 20, 3, 10, .noise = 0.002, .from = 5, .to = 15, .effect = -0.2 },
		{ 20, 1, 10, .noise = 0.01, .from = 0, .to = 19, .effect = -0.25 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(worlds); i++) {
		const struct outcome outcome = run_world(worlds[i]);

		assert_true(outcome.any_false <= 0.05);
		assert_true(outcome.exact_ends > 0.8 && outcome.left_slower > 0.95);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_kernels_have_no_step),
		cmocka_unit_test(a_lone_bad_boot_is_no_step),
		cmocka_unit_test(a_kernels_only_boot_leaves_nothing_slower),
		cmocka_unit_test(a_step_is_found_at_its_place),
		cmocka_unit_test(a_faint_step_is_not_misplaced),
		cmocka_unit_test(a_step_that_is_undone_leaves_nothing_slower),
		cmocka_unit_test(a_faint_dip_is_found_by_its_levels),
		cmocka_unit_test(a_drift_is_found_between_its_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
