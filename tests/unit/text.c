// SPDX-License-Identifier: GPL-2.0-only
/* Seeded properties of everything that writes or reads text. */
#include "tests/unit/check.h"

#include "harness/cli/cli.h"

static uint64_t seed;

static void text_survives_csv_and_never_starts_a_formula(void **state)
{
	seed = 1;
	for (int i = 0; i < 2000; i++) {
		const char *text = awkward_text(&seed);
		struct buf row = { 0 };
		struct csv csv;

		csv_text(&row, text);
		assert_null(strchr("=+-@\t", row.text[*row.text == '"']));
		end_row(&row);

		const char *file = format("text," FORMAT_COLUMN "\n%s", row.text);
		struct input input = input_from("test", file, strlen(file));

		assert_true(csv_open(&csv, &input, "text") && csv_next(&csv));
		assert_string_equal(csv_field(&csv, 0), text);
	}
}

static void text_survives_parameters_file_names_and_the_shell(void **state)
{
	struct buf script = { 0 }, expected = { 0 }, output = { 0 };

	seed = 2;
	for (int i = 0; i < 500; i++) {
		const char *text = format("%s%s", awkward_text(&seed), i % 7 ? "" : "\nx"),
			   *name = file_name_for(text);

		assert_string_equal(split_items(format("%s;b", escape_item(text))).at[0], text);
		assert_true(!strchr(name, '/') && !strchr(".-", *name));
		buf_printf(&script, "printf '%%s|' %s\n", shell_quote(text));
		buf_printf(&expected, "%s|", text);
	}

	assert_int_equal(run_child(string_list("sh"), &script, &output), 0);
	assert_string_equal(output.text, expected.text);
}

static void numbers_are_read_as_strtod_reads_them(void **state)
{
	seed = 9;
	for (int i = 0; i < 5000; i++) {
		const char *text = format("%.*f", (int)(draw(&seed) % 12),
					  (double)(draw(&seed) % 1000000007) /
						  (1 + draw(&seed) % 9973)),
			   *file = format("value,unit\n%s,s\n", text);
		struct input input = input_from("test", file, strlen(file));
		struct csv csv;

		assert_true(csv_open(&csv, &input, "value") && csv_next(&csv));
		assert_true(csv_real(&csv, 0).value == strtod(text, NULL));
	}
}

static void sizes_round_trip_and_bad_ones_are_refused(void **state)
{
	static const char *const bad[] = { "",
					   "12Q",
					   "-1",
					   "1e3",
					   "K",
					   "1..2G",
					   "0x10",
					   "99999999999999999999",
					   "17179869184T",
					   "1 G",
					   "nan" };
	size_t bytes;

	seed = 3;
	for (int i = 0; i < 1000; i++) {
		const size_t size = (draw(&seed) % 100000) << (i % 38);

		assert_true(parse_size(format_size(size), &bytes) && bytes == size);
	}
	assert_true(parse_size("1.2T", &bytes) && bytes == 1319413953331);
	assert_true(parse_size("4632KiB", &bytes) && bytes == 4632 * KIB);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_size(bad[i], &bytes));
}

/* The values, or the error. */
static const char *read_values(const char *file)
{
	struct dataset *data = new_dataset();
	struct buf *values = xalloc(sizeof(*values));
	static jmp_buf trap;

	die_trap = &trap;
	if (setjmp(trap)) {
		die_trap = NULL;
		return die_message;
	}

	struct input input = input_from("f", file, strlen(file));

	import_input(&(struct import){ .data = data, .path = "f", .boot = "" }, &input);
	die_trap = NULL;
	for_each(series, &data->series)
		for_each(value, &series->values)
			buf_itemf(values, " ", "%.10g", value->value);
	return buf_text(values);
}

static void files_read_as_people_save_them(void **state)
{
	static const char *const files[] = {
		"workload,value,unit\nw,1234.5,s\nw,2.475,s\n",
		"\xef\xbb\xbfWorkload,VALUE , Unit\r\nw, 1234.5 ,s\r\n\r\nw,2.475,s",
		"sep=;\nworkload;value;unit\nw;1.234,5;s\nw;2,475;s\n;;\n",
		"Results, \"final\n\nunit\tworkload\tvalue\t\ns\tw\t1 234,5\ns\tw\t2,475\n",
		"\"workload\",\"value\",\"unit\"\r\"w\",\"1,234.5\",\"s\"\r\"w\",\"2475\",\"ms\"\r",
		"workload,value,unit\nw,1.2345E+03,s\n# joined\nworkload,value,unit\nw,+2.475,seconds\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_string_equal(read_values(files[i]), "1234.5 2.475");
	assert_string_equal(read_values("workload;value;unit\nw;1.234;s\nw;2,5;s\n"), "1234 2.5");
}

static void damage_and_ambiguity_name_the_line(void **state)
{
	static const char *const cases[][2] = {
		{ "workload,value,unit\nw,\"1,234\",s\n",
		  "f:2: '1,234' may or may not have decimals" },
		{ "workload;value;unit\nw;987;s\nw;1.012;s\n", "f:3: '1.012' may or may not" },
		{ "workload;value;unit\nw;1,5;s\nw;2.5;s\n", "f:3: '2.5' has the decimal mark" },
		{ "workload,value,unit\nw,1,5,s\n", "f:2: 4 fields where the header has 3" },
		{ "workload,value,unit\nw,1,s\nw,2", "f:3: 2 fields" },
		{ "workload,value,unit\nw,nan,s\n", "f:2: value 'nan' is not a number" },
		{ "workload,value,unit\nw,0,op/s\n", "f:2: value 0 is no measurement" },
		{ "workload,value,unit\nw,1,apples\n", "f:2: unit 'apples'" },
		{ "workload,value,unit\n\"w,1,s\n", "f:2: a quote is never closed" },
		{ "workload,value,unit,value\n", "f:1: two columns" },
		{ "workload,value\nw,1\n", "f:1: the header has no column 'unit'" },
		{ "workload,value,unit,faultline_format\nw,1,s,2\n", "f:2: format version '2'" },
		{ "min:1 max:2 tot\n", "f:1: cannot read" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(copy_text(read_values(cases[i][0]), strlen(cases[i][1])),
				    cases[i][1]);
}

static void our_file_cut_anywhere_keeps_its_whole_rows(void **state)
{
	const char *whole = "workload,params,value,unit,faultline_format\nw,,12.5,s,1\n",
		   *last = "w,\"a;b\",34.5,s,1";

	for (size_t len = 0; len < strlen(last); len++)
		assert_string_equal(read_values(format("%s%.*s", whole, (int)len, last)), "12.5");
	assert_string_equal(read_values(format("%s%s", whole, last)), "12.5 34.5");
}

static void other_tools_output_is_read(void **state)
{
	assert_string_equal(read_values(read_file("tests/samples/will-it-scale-page_fault1.csv")),
			    "285986 49.71 310467 49.86 490216 0.05 560743 0.59");
	assert_string_equal(
		read_values(read_file("tests/samples/will-it-scale-one-worker-killed.txt")), "");
	assert_string_equal(
		read_values(
			"measurement\nmin:5 max:6 total:11\nmin:1 max:6 total:7\nmin:0 max:6 total:6\n"),
		"11 16.66666667");
	assert_string_equal(read_values("tasks,processes,threads\n0,0,0\n1,-1,7\n"), "7");
	assert_string_equal(
		read_values(
			"testcase:t\nwarmup\nmin:1 max:1 total:1\nmeasurement\nmin:5 max:6 total:11\naverage:11\n"),
		"11 83.33333333");
	assert_string_equal(
		read_values("4096 bytes / 10 usecs = 400000 KB/s\n12 usecs to free memory\n"),
		"400000 12");
	assert_string_equal(read_values("done\n\nreal\t1m2,475s\nuser\t0m0.100s\nsys\t0m0.000s\n"),
			    "62.475 0.1 0");
}

static const char *logins_in(const char *file)
{
	struct dataset *data = new_dataset();
	struct input input = input_from("f", file, strlen(file));

	import_input(&(struct import){ .data = data, .path = "f", .boot = "" }, &input);
	return join(data->logins.keys, " ");
}

static void every_prompt_gives_its_login(void **state)
{
	static const char *const prompts[] = {
		"al@db-7.lan:~$ ./t",
		"al@db-7.lan:~$",
		"> > al@db-7.lan:/srv# ./t",
		"\033[01;32mal@db-7.lan\033[00m:~$ ./t",
		"(venv) al@db-7.lan:~$ ssh bo@other",
		"[al@db-7.lan dir]$ ./t",
		"10:00:01 al@db-7.lan:~$ ./t",
		"al@db-7.lan ~ % ./t",
		"al@db-7.lan% ./t",
		"\033[92mal\033(B\033[m@db-7.lan ~/t (main)> ./t",
		"\u256d\u2500al@db-7.lan ~\n$ ./t",
	};
	static const char *const files[][2] = {
		{ "", "\nreal 1.00\n" },
		{ "Performance counter stats for 't':\n", "\n1.00 seconds time elapsed\n" },
		{ "", "\nworkload,value,unit\nw,1,s\n" },
		{ "workload,value,unit\nw,1,s\n\n", "\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(prompts); i++)
		for (size_t j = 0; j < ARRAY_SIZE(files); j++)
			assert_string_equal(logins_in(format("%s%s%s", files[j][0], prompts[i],
							     files[j][1])),
					    "al@db-7.lan");
	assert_string_equal(logins_in("a@b$ ssh d\nzo\u00e9@d$ ./t\nreal 1.00\na@b$\n"),
			    "a@b zo\u00e9@d");
	assert_string_equal(
		logins_in("Al <al@x.org> wrote:\nask bo@x.org\n$ ssh c@d >log\nreal 1.00\n"), "");
}

static void a_picked_number_is_read_whole_or_refused(void **state)
{
	static const struct {
		const char *output, *pattern, *unit;
		double figure; /* 0: refused */
	} cases[] = {
		{ "real 1m2.5s", "real (.*)", "s", 62.5 },
		{ "real 1m2.5s", "([0-9.]+)s", "ms", 62500 },
		{ "real 1m2.5s", "real.*([0-9])", "s", 62.5 },
		{ "real 1m 2.50s", "real ([0-9]+)", "s", 62.5 },
		{ "1:02:03.5elapsed", "([0-9.]+)elapsed", "s", 3723.5 },
		{ "took 900us", "took ([0-9]+)", "ms", 0.9 },
		{ "took 1.5 s", "took .*", "ms", 1500 },
		{ "avg 12 min 3", "avg ([0-9]+)", "ms", 12 },
		{ "12.5 ops", "([0-9]+) ops", "op/s", 12.5 },
		{ "1.5e+06 ops", "([0-9]+) ops", "op/s", 1.5e6 },
		{ "rate .5", "[0-9]+", "op/s", 0.5 },
		{ "ops-per-sec: 7\n", "sec:", "op/s", 7 },
		{ "4,1200,9", "^4,([0-9]+),", "op/s", 1200 },
		{ "n 1\nn 2\nn 3\n", "^n (.)$", "op/s", 3 },
		{ "4096KB/s", "[0-9]+", "KB/s", 4096 },
		{ "took 1min 2.5s", "took (.*)", "s", 62.5 },
		{ "took 1 min 2.5 s", "([0-9.]+) s", "s", 62.5 },
		{ "took 1 minute 30 seconds", "took (.*)", "s", 90 },
		{ "took 2s 500ms", "took (.*)", "s", 2.5 },
		{ "took 1d2h", "took (.*)", "h", 26 },
		{ "took 950 ms", "took ([0-9.]+)", "s", 0.95 },
		{ "took 950ms!", "took ([0-9.]+)", "s", 0.95 },
		{ "took \033[1m950ms\033[0m", "([0-9.]+)ms", "s", 0.95 },
		{ "took \033[32m950 ms \033[39m", "took (.*)", "s", 0.95 },
		{ "|950 ms|", "[0-9]+", "s", 0.95 },
		{ "avg 12 min_lat 3", "avg ([0-9]+)", "ms", 12 },
		{ "took 2 min\n", "took ([0-9.]+)", "s", 120 },
		{ "user 3s 4s", "user ([0-9]+)", "s", 3 },
		{ "p99:123 us", "p99:[0-9]+", "us", 123 },
		{ "node0:1234", "[0-9]+$", "op/s", 1234 },
		{ "4,1234.5,99", "^[0-9]+,([0-9.]+)", "op/s", 1234.5 },
		{ "4,1234,99", "^[0-9]+,([0-9.]+)", "op/s", 1234 },
		{ "[12.5,13]", "\\[([0-9.]+)", "op/s", 12.5 },
		{ "BW=900MiB/s", "BW=([0-9.]+)", "MB/s", 900 },
		{ "BW=10.2GiB/s", "BW=([0-9.]+)", "MB/s", 0 },
		{ "BW=900 B/s", "BW=([0-9.]+)", "MB/s", 0 },
		{ "1.5 Mops/s", "[0-9.]+", "op/s", 0 },
		{ "1.234,5", "^[0-9.]+", "op/s", 0 },
		{ "1\u202f234 ops", "([0-9]+) ops", "op/s", 0 },
		{ "took 1-02:03:04", "took (.*)", "s", 0 },
		{ "1m2.5s", ".+", "op/s", 0 },
		{ "1,234 ops", "([0-9]+) ops", "op/s", 0 },
		{ "total 1,234", "total ([0-9]+)", "op/s", 0 },
		{ "total 1 234", "total (.*)", "op/s", 0 },
		{ "1.234.567", "[0-9]+", "op/s", 0 },
		{ "1.5k ops", "[0-9.]+", "op/s", 0 },
		{ "1.2 GB/s", "[0-9.]+", "MB/s", 0 },
		{ "delta -5", "[0-9]+", "op/s", 0 },
		{ "nothing", "[0-9]*", "op/s", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		double figure;

		if (read_figure(cases[i].output, cases[i].pattern, cases[i].unit, &figure))
			figure = 0;
		assert_string_equal(format("%s: %.9g", cases[i].output, figure),
				    format("%s: %.9g", cases[i].output, cases[i].figure));
	}
}

static struct buf received;

static void receive(void *unused, enum channel channel, const char *text)
{
	buf_printf(&received, "%c%s", channel, text);
}

static void frames_survive_noise_and_any_chunking(void **state)
{
	struct buf stream = { 0 }, sent = { 0 };
	struct buf pending = { 0 };

	seed = 4;
	for (int i = 0; i < 300; i++) {
		const char *text = awkward_text(&seed);
		char *damaged = xstrdup(frame(CHANNEL_LOG, "lost"));

		damaged[strlen(damaged) - 1] = '?';
		buf_printf(&stream, "%s%s%s", awkward_text(&seed), i % 3 ? "" : damaged,
			   frame(CHANNEL_SAMPLES, text));
		buf_printf(&sent, "S%s", text);
	}
	for (size_t at = 0, len; at < stream.len; at += len) {
		len = 1 + draw(&seed) % 90;
		take_frames(&pending, stream.text + at, MIN(len, stream.len - at),
			    &(struct output){ receive, NULL });
	}
	assert_string_equal(buf_text(&received), sent.text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_survives_csv_and_never_starts_a_formula),
		cmocka_unit_test(text_survives_parameters_file_names_and_the_shell),
		cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
		cmocka_unit_test(sizes_round_trip_and_bad_ones_are_refused),
		cmocka_unit_test(files_read_as_people_save_them),
		cmocka_unit_test(damage_and_ambiguity_name_the_line),
		cmocka_unit_test(our_file_cut_anywhere_keeps_its_whole_rows),
		cmocka_unit_test(other_tools_output_is_read),
		cmocka_unit_test(every_prompt_gives_its_login),
		cmocka_unit_test(a_picked_number_is_read_whole_or_refused),
		cmocka_unit_test(frames_survive_noise_and_any_chunking),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
