// SPDX-License-Identifier: GPL-2.0-only
/* The tables of measures and of kinds of metric. */
#include "harness/store/store.h"
#include "tests/unit/check.h"

/* Stored results name their measure by these, so they must never change. */
static void stored_numbers_and_engines_name_their_measures(void **state)
{
	assert_ptr_equal(measure_with_number(0), &default_measure);
	assert_string_equal(measure_with_number(1)->option, "exact");
	assert_string_equal(measure_with_number(2)->option, "sharing");
	assert_string_equal(measure_with_engine("QEMU instruction counting")->option, "exact");
	assert_string_equal(measure_with_engine("QEMU cache-line tracking")->option, "sharing");
	assert_null(measure_with_engine(ENGINE_KVM));
}

static void each_measure_survives_a_stored_plan(void **state)
{
	for_each(measure, &measures) {
		struct request request = { .measure = *measure };

		*push(&request.workloads) = find_workload("page_fault1");

		const struct plan plan = make_plan(&request, &(struct cpu_counts){ 2, 2, 2 });
		const char *text = plan_text(&plan);

		assert_ptr_equal(parse_plan(input_from("plan", text, strlen(text))).measure,
				 *measure);
	}
}

static void each_count_is_known_by_its_unit_and_has_parts(void **state)
{
	for_each(each, &quantities) {
		const struct quantity *count = *each;

		if (!count->is_count)
			continue;

		const char *part = format("%s.copy_pte", count->metric);

		assert_ptr_equal(quantity_of(count->metric, count->unit), count);
		assert_ptr_equal(quantity_of(part, count->unit), count);
		assert_int_equal(direction_of(count->unit), -1);
		assert_int_equal(kind_of_metric(count->metric, count->unit), METRIC_HEADLINE);
		assert_int_equal(is_part_of_count(kind_of_metric(part, count->unit)),
				 count->by_part != NULL);
	}
	assert_ptr_equal(quantity_in("touch/s"), default_measure.headline);
}

static void a_size_is_known_by_its_unit_and_memory_by_its_name(void **state)
{
	for_each_in(unit, string_list("kB", "KB", "kb", "KiB", "kbytes", "kB/op"))
		assert_true(is_size(*unit) && bytes_per(*unit) == 1024 && direction_of(*unit) < 0);
	assert_true(bytes_per("B") == 1 && bytes_per("byte") == 1 && bytes_per("GiB") == GIB);
	for_each_in(unit, string_list("MB/s", "Mb", "b", "K", "min", "bit", "", "pages", "MBps"))
		assert_false(is_size(*unit));
	for_each_in(name, string_list("rss", "VmHWM", "max_rss_kb", "Peak memory", "mem_used"))
		assert_true(names_memory_in_use(*name));
	for_each_in(name, string_list("MemFree", "max memory limit", "written", "Shmem", "stress"))
		assert_false(names_memory_in_use(*name));
}

static void a_metric_gets_its_kind_from_its_name_and_then_its_unit(void **state)
{
	static const struct {
		const char *name, *unit;
		enum metric_kind kind;
	} cases[] = {
		{ "rate", "fork/s", METRIC_HEADLINE },
		{ "time", "ns/op", METRIC_HEADLINE },
		{ "latency_p99", "ns", METRIC_PERCENTILE },
		{ "latency_p9", "ns", METRIC_OTHER },
		{ "latency_max", "ns", METRIC_DETAIL },
		{ "window window_cycles", "s", METRIC_OTHER },
		{ "", "s", METRIC_OTHER },
		{ "instructions_retired", "1/s", METRIC_OTHER },
		{ "instructions.clear_page:rep", "instructions/op", METRIC_STRING },
		{ "shared_line.mmap_lock", SHARING_UNIT, METRIC_LINE },
		{ "faults", "1/op", METRIC_EVENTS },
		{ "faults", "", METRIC_DETAIL },
		{ "a_probes_own", "1/op", METRIC_EVENTS },
		{ "a_probes_own", "ns/op", METRIC_TIME },
		{ "lock_waits.mutex in fault", "1/op", METRIC_LOCK_WAITS },
		{ "lock_time.mutex in fault", "ns/op", METRIC_LOCK_TIME },
		{ "idle", "%", METRIC_IDLE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(kind_of_metric(cases[i].name, cases[i].unit), cases[i].kind);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stored_numbers_and_engines_name_their_measures),
		cmocka_unit_test(each_measure_survives_a_stored_plan),
		cmocka_unit_test(each_count_is_known_by_its_unit_and_has_parts),
		cmocka_unit_test(a_size_is_known_by_its_unit_and_memory_by_its_name),
		cmocka_unit_test(a_metric_gets_its_kind_from_its_name_and_then_its_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
