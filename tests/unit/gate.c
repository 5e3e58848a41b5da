// SPDX-License-Identifier: GPL-2.0-only
/* Which functions a change of source touches, and the text of the instructions that ran. */
#include "tests/unit/check.h"

#include "harness/gate/gate.h"

static const char source[] = "#include <linux/mm.h>\n"
			     "#define BATCH 16 /* pages */\n"
			     "static const struct ops ops = {\n"
			     "	.fault = first,\n"
			     "};\n"
			     "static inline int stub(void) { return 0; }\n"
			     "static int first(struct vm_fault *vmf)\n"
			     "	__releases(vmf->ptl)\n"
			     "{\n"
			     "#ifdef CONFIG_A\n"
			     "	if (a) {\n"
			     "#else\n"
			     "	if (b) {\n"
			     "#endif\n"
			     "		puts(\"}\");\n"
			     "	}\n"
			     "}\n"
			     "SYSCALL_DEFINE1(brk, unsigned long, brk)\n"
			     "{\n"
			     "	return 1;\n"
			     "}\n";

/* Returns each changed function with its new lines, and a * if the change could act anywhere. */
static const char *changes_in(const char *file, const char *from, const char *to)
{
	struct changed_code code = { 0 };
	struct buf text = { 0 };

	assert_non_null(strstr(source, from));
	add_changes_of_source(&code, file, source, replace_all(source, from, to));
	for_each(function, &code.functions)
		for_each(lines, &function->lines[AFTER])
			buf_itemf(&text, " ", "%s:%u-%u", function->name, lines->first,
				  lines->last);
	buf_item(&text, " ", code.other_files.n ? "*" : "");
	return buf_text(&text);
}

#define changes(from, to) changes_in("mm/a.c", from, to)

static void comments_and_blanks_are_no_change(void **state)
{
	assert_string_equal(changes("/* pages */", "// folios"), "");
	assert_string_equal(changes("	return 1;", "	/* } */\n\n	return  1 ;"), "");
}

static void a_change_is_put_down_to_its_function(void **state)
{
	assert_string_equal(changes("return 0", "return 2"), "stub:6-6");
	assert_string_equal(changes("(b)", "(c)"), "first:7-17");
	assert_string_equal(changes("return 1;", "brk++;\n	return 1;"), "sys_brk:18-22");
	assert_string_equal(changes("SYSCALL", "int added(void)\n{\n}\nSYSCALL"), "added:18-20");
}

static void a_change_outside_functions_may_act_anywhere(void **state)
{
	assert_string_equal(changes("BATCH 16", "BATCH 1"), "*");
	assert_string_equal(changes("= first", "= stub"), "*");
	assert_string_equal(changes("static inline", "char large[1 << 20];\nstatic inline"), "*");
	assert_string_equal(changes("static inline int stub(void) { return 0; }\n", ""), "*");
}

static void conditions_and_order_count(void **state)
{
	const char *before = "#ifdef A\nint f(void) { return 1; }\n#define N 1\n#else\n"
			     "int f(void) { return 2; }\n#define N 2\n#endif\ninit(f);\ninit(g);\n";
	const char *afters[] = {
		replace_all(before, "return 1", "return 3", "return 2", "return 1", "return 3",
			    "return 2"),
		replace_all(before, "N 1", "N 2"),
		replace_all(before, "#endif\ninit(f);", "init(f);\n#endif"),
		replace_all(before, "init(f);\ninit(g);", "init(g);\ninit(f);"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(afters); i++) {
		struct changed_code code = { 0 };

		add_changes_of_source(&code, "a.c", before, afters[i]);
		assert_int_equal(code.functions.n, i == 0);
		assert_int_equal(code.other_files.n, i != 0);
	}
	assert_string_equal(changes("SYSCALL", "GUARD(a)\nstruct b {\n};\nSYSCALL"), "*");
}

static void a_new_variable_acts_through_the_function_that_uses_it(void **state)
{
	const char *from = "static inline int stub(void) { return 0; }";

	assert_string_equal(changes(from, "int n;\nint stub(void) { return n; }"), "stub:7-7");
	assert_string_equal(changes(from, "#define N 1\nint stub(void) { return N; }"), "stub:7-7");
	assert_string_equal(changes_in("a.h", from, "#define N 1\nint stub(void) { return N; }"),
			    "stub:7-7 *");
}

static void offsets_come_back_from_their_text(void **state)
{
	struct offsets offsets = { 0 };
	uint64_t seed = 1;

	for (uint32_t offset = 0; offsets.n < 10000; offset += 1 + draw(&seed) % 20)
		*push(&offsets) = offset;

	const struct offsets back = parse_offsets(offsets_text(offsets));

	assert_int_equal(back.n, offsets.n);
	assert_memory_equal(back.at, offsets.at, offsets.n * sizeof(*offsets.at));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(comments_and_blanks_are_no_change),
		cmocka_unit_test(a_change_is_put_down_to_its_function),
		cmocka_unit_test(a_change_outside_functions_may_act_anywhere),
		cmocka_unit_test(conditions_and_order_count),
		cmocka_unit_test(a_new_variable_acts_through_the_function_that_uses_it),
		cmocka_unit_test(offsets_come_back_from_their_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
