// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry: every parser of outside text, and the comparison of whatever loads. */
#include "harness/cli/cli.h"
#include "setup/testbed/qemu.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len);

static void ignore_frame(void *unused, enum channel channel, const char *text)
{
}

static void load_and_compare(const char *bytes, size_t len)
{
	struct datasets sides = { 0 };

	for (int side = 0; side < 2; side++) {
		struct input input = input_from("fuzz", bytes, len - side * (len / 3));

		*push(&sides) = new_dataset();
		sides.at[side]->label = "fuzz";
		import_input(&(struct import){ .data = sides.at[side], .path = "fuzz", .boot = "" },
			     &input);
	}
	push_all(&sides, sides.at[0]->further_kernels);

	const struct comparison comparison = compare_datasets(&sides,
							      &(struct compare_options){ 0 });

	for_each(as, &output_formats)
		(*as)->result(find_result(&comparison), IN_FULL);
	explanation_for_scripts(cells_to_explain(&comparison, (struct strings){ 0 }), true);
	anonymize_text(make_aliases(&sides), copy_text(bytes, len));
}

static void parse_the_rest(const char *bytes, size_t len)
{
	const char *text = copy_text(bytes, len);
	struct point at;

	take_frames(&(struct buf){ 0 }, bytes, len, &(struct output){ ignore_frame, NULL });
	for (enum axis axis = 0; axis < NR_AXES; axis++)
		set_axis(&at, axis, text);
	ipis_between(text, text, "interrupts");
	first_kernel_error(text);
	emulator_fault(text);
	read_figure(text, "([0-9.]+) ?[a-z]", len % 2 ? "ms" : "MB/s", &(double){ 0 });
	words_of(text);
	public_cmdline(make_aliases(&(struct datasets){ 0 }), text);
	add_names(&(struct map){ 0 }, text);
	add_changes_of_source(&(struct changed_code){ 0 }, "fuzz.c", text + len / 2, text);
	parse_offsets(text);
	parse_tree(text, &(struct tree){ 0 });

	const struct btf btf = find_btf((struct buf){ copy_text(bytes, len), len, 0 });

	find_struct(&btf, "zone");
	parse_plan(input_from("fuzz", bytes, len));
}

static void read_trials(const char *bytes, size_t len)
{
	for (struct reader reader = reader_for(input_from("fuzz", bytes, len), TRIALS_FILE);
	     next_row(&reader);) {
		const struct stored_trial trial = take_trial(&reader);

		point_id(&trial.key);
	}
}

static void run_trapped(void (*parser)(const char *, size_t), const uint8_t *bytes, size_t len)
{
	static struct pool *pool;
	jmp_buf trap;

	pool = pool ?: pool_new();
	die_trap = &trap;
	with_pool(pool)
		if (!setjmp(trap))
			parser((const char *)bytes, len);
	die_trap = NULL;
	pool_clear(pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
	run_trapped(load_and_compare, bytes, len);
	run_trapped(parse_the_rest, bytes, len);
	run_trapped(read_trials, bytes, len);
	return 0;
}
