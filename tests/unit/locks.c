// SPDX-License-Identifier: GPL-2.0-only
/* Lock events that a full buffer lost.  No kernel loses them to order, so these are made up. */
#include "tests/unit/check.h"

/* Its functions are static. */
#include "harness/probe/locks.c" /* NOLINT(bugprone-suspicious-include) */

enum { BEGIN = 1, END, LOSS };

struct step {
	int what;
	uint32_t cpu;
	uint64_t time;
};

/* As PERF_RECORD_SAMPLE has it, with an empty stack. */
struct sample_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t depth;
	uint32_t raw_len;
	uint16_t id, lock[5];
	uint32_t flags;
};

static double total_wait(uint32_t flags, const struct step *steps, size_t count)
{
	struct locks locks = { .sampler.consume = note_event,
			       .begin_id = BEGIN,
			       .lock_offset = 2,
			       .flags_offset = 12 };
	struct metrics metrics = { 0 };

	for (const struct step *step = steps; step < steps + count; step++) {
		const struct sample_record record = {
			{ step->what == LOSS ? PERF_RECORD_LOST : PERF_RECORD_SAMPLE, 0,
			  sizeof(record) },
			.tid = 7,
			.time = step->time,
			.cpu = step->cpu,
			.raw_len = 16,
			.id = step->what,
			.flags = flags,
		};

		sampler_take(&locks.sampler, &record);
	}
	add_waits(&locks, &metrics, 1);
	return find_metric(&metrics, format("lock_time.%s in unknown", lock_kind(flags)));
}

static void waits_are_not_joined_across_a_loss(void **state)
{
	const struct step steps[] = { { BEGIN, 0, 100 }, { END, 0, 110 },  { BEGIN, 0, 200 },
				      { LOSS, 0, 2 },	 { END, 0, 9000 }, { BEGIN, 0, 9100 },
				      { END, 0, 9105 } };

	assert_near(total_wait(SPIN, steps, ARRAY_SIZE(steps)), 15, 0);
	assert_near(total_wait(WRITE, steps, ARRAY_SIZE(steps)), 15, 0);
}

/* A sleeper may have woken on the CPU that lost events; a spinner cannot have. */
static void a_loss_elsewhere_spoils_only_waits_that_sleep(void **state)
{
	const struct step steps[] = { { BEGIN, 0, 100 }, { END, 0, 110 }, { BEGIN, 0, 200 },
				      { END, 0, 900 },	 { END, 1, 150 }, { LOSS, 0, 2 },
				      { END, 1, 950 } };

	assert_near(total_wait(SPIN, steps, ARRAY_SIZE(steps)), 710, 0);
	assert_near(total_wait(WRITE, steps, ARRAY_SIZE(steps)), 10, 0);
}

static void callers_keep_the_names_that_stored_results_have(void **state)
{
	for_each_in(name,
		    string_list("up_write", "up_read", "lockref_get", "raw_spin_rq_lock_nested"))
		assert_false(is_locking_code(*name));
	for_each_in(name, string_list("_raw_spin_lock", "down_write_killable", "ww_mutex_lock"))
		assert_true(is_locking_code(*name));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waits_are_not_joined_across_a_loss),
		cmocka_unit_test(a_loss_elsewhere_spoils_only_waits_that_sleep),
		cmocka_unit_test(callers_keep_the_names_that_stored_results_have),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
