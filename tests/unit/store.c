// SPDX-License-Identifier: GPL-2.0-only
/* Our own files: the strict reader, and which stored points are the same. */
#include "tests/unit/check.h"

#include "harness/cli/cli.h"

#define ROW_START "b,w,process,2,4096,local,cores,default,\"a=1;b=2\",1,"

/* The trials' reasons, or the error. */
static const char *read_reasons(const char *file)
{
	struct buf *reasons = xalloc(sizeof(*reasons));
	static jmp_buf trap;

	die_trap = &trap;
	if (setjmp(trap)) {
		die_trap = NULL;
		return die_message;
	}
	for (struct reader reader = reader_for(input_from("f", file, strlen(file)), TRIALS_FILE);
	     next_row(&reader);)
		buf_item(reasons, "|", take_trial(&reader).reason);
	die_trap = NULL;
	return buf_text(reasons);
}

static const char *with_header(const char *rows)
{
	return format("%s%s", stored_header(TRIALS_FILE), rows);
}

static void any_text_is_read_as_it_was_written(void **state)
{
	struct stored_trial trial = { "b",
				      { "w", "", "", "", "", "", 1, 0 },
				      1,
				      "time",
				      "1",
				      .pages = "",
				      .kernel_error = "" };
	uint64_t seed = 1;

	for (int i = 0; i < 2000; i++) {
		trial.reason = awkward_text(&seed);
		assert_string_equal(read_reasons(with_header(trial_row(trial))), trial.reason);
	}
}

static void a_file_cut_anywhere_keeps_its_whole_rows(void **state)
{
	const char *first = with_header(ROW_START "time,1,ok,one,,,,1");
	const char *all = format("%s\n" ROW_START "time,1,ok,\"t,\"\"wo\",,,,1", first);

	for (size_t len = 0; len < strlen(all); len++)
		assert_string_equal(read_reasons(copy_text(all, len)),
				    len < strlen(first) ? "" : "one");
	assert_string_equal(read_reasons(all), "one|t,\"wo");
}

static void a_copied_file_is_read(void **state)
{
	const char *file = with_header(ROW_START "time,1,ok,one,,,,1\n\n");

	assert_string_equal(read_reasons(format("\xef\xbb\xbf%s", replace_all(file, "\n", "\r\n"))),
			    "one");
}

/* The importer would take most of these. */
static void anything_else_is_refused_with_its_line(void **state)
{
	static const char *const cases[][3] = {
		{ "boot,", "Boot,", "f:1: another program" },
		{ ",", ";", "f:1: another program" },
		{ "\nb,", "\n# a remark\nb,", "f:2: the row is damaged" },
		{ ",2,4096", ", 2,4096", "f:2: bad tasks ' 2'" },
		{ "4096", "4K", "f:2: bad size '4K'" },
		{ "4096", "4.096E+03", "f:2: bad size" },
		{ ",ok,", ",fine,", "f:2: bad status 'fine'" },
		{ ",one,", ",one,two,", "f:2: the row is damaged" },
		{ ",one,", ",\"one,", "f:2: the row is damaged" },
		{ ",one,", ",\"o\"ne,", "f:2: the row is damaged" },
		{ ",,1\n", ",,\n", "f:2: the row is damaged" },
		{ ",,1\n", ",,NaN\n", "f:2: the row is damaged" },
		{ ",,1\n", ",,2\n", "f:2: format version '2'" },
	};
	const char *file = with_header(ROW_START "time,1,ok,one,,,,1\n");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *error = read_reasons(replace_all(file, cases[i][0], cases[i][1]));

		assert_string_equal(copy_text(error, strlen(cases[i][2])), cases[i][2]);
	}
}

/* How many of the stored points a run of hugetlb_fork with these settings would match. */
static int stored_points_matched(const char *settings)
{
	const struct dataset *stored = load_dataset("tests/samples/format-1/good", import_file);
	struct request request = { .measure = &default_measure };
	struct dataset run = *new_dataset();
	int matched = 0;

	*push(&request.workloads) = find_workload("hugetlb_fork");
	for_each_in(setting, split(settings, " "))
		add_dimension(&request.sweep, text_before(*setting, "="),
			      split(text_after(*setting, "="), ","));
	check_request(&request);
	for_each_in(entry, make_plan(&request, &(struct cpu_counts){ 2, 2, 2 }).entries) {
		const struct point_key key = entry_key(entry);

		add_record(&run, &key);
	}
	for_each(record, &stored->records)
		matched += matching_record(&run, record) != NULL;
	return matched;
}

static void an_added_parameter_keeps_the_points_of_format_1(void **state)
{
	static long number;
	static struct param added = {
		.name = "added", .initial = "7", .max = 9, .number = &number
	};

	assert_int_equal(stored_points_matched(""), 3);
	added.source = find_workload("hugetlb_fork")->source;
	*push(&all_params) = &added;
	assert_int_equal(stored_points_matched(""), 3);
	assert_int_equal(stored_points_matched("added=07 tasks=200"), 1);
	assert_int_equal(stored_points_matched("added=8"), 0);
	assert_int_equal(stored_points_matched("touches=99"), 0);
	all_params.n--;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_text_is_read_as_it_was_written),
		cmocka_unit_test(a_file_cut_anywhere_keeps_its_whole_rows),
		cmocka_unit_test(a_copied_file_is_read),
		cmocka_unit_test(anything_else_is_refused_with_its_line),
		cmocka_unit_test(an_added_parameter_keeps_the_points_of_format_1),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
