// SPDX-License-Identifier: GPL-2.0-only
/* Storing call paths, and comparing those of two builds. */
#include "tests/unit/check.h"

#include "harness/stats/paths.h"

#define FUNCTIONS 40

static const char *name_of(size_t function)
{
	static const char *names[2 * FUNCTIONS];

	return names[function] = names[function] ?: format("f%zu", function);
}

/* What each function does in the source.  Function 0 calls all the others, at some depth. */
struct program {
	size_t callers[FUNCTIONS];
	double costs[FUNCTIONS];
};

static struct program random_program(uint64_t *seed)
{
	struct program program = { .costs = { 100 } };

	for (size_t i = 1; i < FUNCTIONS; i++) {
		program.callers[i] = draw(seed) % i;
		program.costs[i] = 1 + draw(seed) % 1000;
	}
	return program;
}

/* A quarter of the functions are inlined and some renamed; never the first, or `kept`. */
static void build(struct tree_node *root, enum side side, const struct program *program,
		  size_t kept, uint64_t *seed)
{
	struct tree_node *nodes[FUNCTIONS];

	for (size_t i = 0; i < FUNCTIONS; i++) {
		struct tree_node *caller = i ? nodes[program->callers[i]] : root;
		const unsigned int fate = i && i != kept ? draw(seed) % 8 : 7;

		nodes[i] = fate < 2 ? caller :
				      callee_named(caller, name_of(fate == 2 ? FUNCTIONS + i : i));
		nodes[i]->is_on[side] = true;
		nodes[i]->calls[side] = 1;
		add_own(nodes[i], side, program->costs[i]);
	}
}

static void inlining_and_renaming_leave_only_the_planted_change(void **state)
{
	for (uint64_t run = 1; run <= 500; run++) {
		uint64_t seed = run;
		struct program program = random_program(&seed);
		const size_t planted = draw(&seed) % FUNCTIONS;
		struct tree_node *root = new_root();
		double within = 0, moved = 0;

		build(root, BASE, &program, planted, &seed);
		program.costs[planted] += 7;
		build(root, OTHER, &program, planted, &seed);
		undo_moves(root);
		for_each_in(node, nodes_from(root)) {
			assert_between((*node)->own[BASE], -1e-6, INFINITY);
			moved += fabs(own_change_of(*node));
			within += (*node)->name == name_of(planted) ? change_of(*node) : 0;
		}
		assert_near(change_of(root), 7, 1e-6);
		assert_near(within, 7, 1e-6);
		assert_near(moved, 7, 1e-6);
	}
}

static double sum_of(const struct tree *tree, size_t count)
{
	double sum = 0;

	for_each(frame, &tree->frames)
		sum += frame->own[count];
	return sum;
}

static void a_stored_tree_keeps_its_sums_whatever_is_left_out(void **state)
{
	for (uint64_t run = 1; run <= 40; run++) {
		struct tree tree = new_tree(string_list("one", "two")), read;
		const size_t frames = run == 1 ? 100000 : 200;
		uint64_t seed = run;

		frame_in(&tree, 0, "top");
		for (size_t i = 0; i < frames; i++) {
			const size_t frame = frame_in(&tree, 1 + draw(&seed) % (tree.frames.n - 1),
						      awkward_text(&seed));

			tree.frames.at[frame].own[draw(&seed) % 2] += 1 + draw(&seed) % 100;
		}

		const char *text = tree_text(&tree, (const double[]){ run / 1000.0, 1e-6 });

		assert_true(strlen(text) < MAX_ROW_BYTES);
		assert_true(parse_tree(text, &read));
		for (size_t count = 0; count < 2; count++)
			assert_near(sum_of(&read, count) / sum_of(&tree, count), 1, 1e-5);
	}
}

static void a_damaged_tree_is_refused(void **state)
{
	for_each_in(text, string_list("", "#REF!", "a b c d e", "n;2 f=1 1", "n;0 f=1 1", "n;1 f",
				      "n;1 =1", "n;1 f=1 1 2", "n;1 f=1 -1", "n;1 f=1 1e999",
				      "n;1 f=1 1;"))
		assert_false(parse_tree(*text, &(struct tree){ 0 }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(inlining_and_renaming_leave_only_the_planted_change),
		cmocka_unit_test(a_stored_tree_keeps_its_sums_whatever_is_left_out),
		cmocka_unit_test(a_damaged_tree_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
