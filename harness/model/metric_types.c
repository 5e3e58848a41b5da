// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each kind of metric: how it is named, how `explain` shows it, and when it is a cause.
 * The names of a headline, and of its parts by function, come from measure/.
 */
#include "harness/model/metric.h"

const struct metric_type metric_types[NR_METRIC_KINDS] = {
	[METRIC_HEADLINE] = { .names = " time " },
	[METRIC_PERCENTILE] = { .names = " latency_p50 latency_p99 latency_p999 " },
	[METRIC_FIGURE] = { .prefix = FIGURE_PREFIX },
	[METRIC_UNJUDGED] = { .prefix = UNJUDGED_PREFIX },
	/* Those in 1/op or ns/op become events or times. */
	[METRIC_DETAIL] = {
		.names = " slowest_worker_rate fastest_worker_rate latency_max user_time system_time"
			 " run_time fork_time touch_time exit_time faults major_faults sleeps"
			 " preemptions ipi_call ipi_tlb ipi_reschedule cpu_cycles cpu_instructions"
			 " fault_rate operations window window_cycles page_size pages_checked"
			 " largest_folio untimed_reset noise_floor checks profile_samples"
			 " switch_samples switch_samples_lost lock_events_lost "CLOCK_SURPLUS
			 " "HELD_OPERATIONS" ",
		.flags = EXPLAINS,
	},

	[METRIC_LINE] = {
		.prefix = "shared_line.",
		.flags = PART_OF_COUNT | COST,
		.column = "shared_line",
		.heading = "Shared writes to each line",
		.group = PARTS,
		.max_causes = 4,
	},
	/* Its heading is its quantity's. */
	[METRIC_FUNCTION] = {
		.flags = PART_OF_COUNT | COST,
		.column = "function",
		.group = PARTS,
		.max_causes = 4,
	},
	/* So is this one's. */
	[METRIC_MEMORY] = {
		.flags = PART_OF_COUNT | COST,
		.column = "memory",
		.group = PARTS,
		.max_causes = 4,
	},
	[METRIC_PROFILE] = {
		.prefix = "profile.",
		.flags = EXPLAINS | COST,
		.zero_if = "profile_samples",
		.column = "function",
		.heading = "CPU time in each function",
		.group = FUNCTIONS,
		.max_causes = 4,
	},
	[METRIC_STRING] = {
		.flags = PART_OF_COUNT | COST,
		.column = "string",
		.heading = "Copying and clearing in each function",
		.group = PARTS,
		.max_causes = 4,
	},
	/* As text, each is shown under its line. */
	[METRIC_PAIR] = {
		.prefix = "shared_pair.",
		.flags = PART_OF_COUNT | COST,
		.column = "shared_pair",
	},
	[METRIC_CALLS] = { .prefix = "calls." },
	[METRIC_EVENTS] = {
		.flags = RANKED_BY_RATIO,
		.column = "counter",
		.heading = "Events",
		.single_trial_ratio = 2,
		.group = COUNTERS,
		.min_ratio = 1.15,
		.weight = 1,
		.max_causes = 3,
	},
	[METRIC_LOCK_TIME] = {
		.prefix = "lock_time.",
		.flags = EXPLAINS | COST,
		.zero_if = "lock_events_lost",
		.column = "lock_time",
		.heading = "Time waiting for locks",
		.single_trial_ratio = 2,
		.group = LOCKS,
		.min_ratio = 1.5,
		.max_causes = 3,
	},
	[METRIC_LOCK_WAITS] = {
		.prefix = "lock_waits.",
		.flags = EXPLAINS,
		.zero_if = "lock_events_lost",
		.column = "lock_waits",
		.heading = "Waits for locks",
		.single_trial_ratio = 2,
	},
	[METRIC_LOCK_LONGEST] = {
		.prefix = "lock_longest.",
		.flags = EXPLAINS | COST | NOT_PER_OPERATION,
		.zero_if = "lock_events_lost",
		.column = "lock_longest",
		.heading = "Longest wait for a lock",
		.single_trial_ratio = 2,
	},
	[METRIC_LOCK_SLEEPS] = {
		.prefix = "lock_sleeps.",
		.flags = EXPLAINS,
		.zero_if = "switch_samples",
		.column = "lock_sleeps",
		.heading = "Sleeps on locks",
		.single_trial_ratio = 2,
		.group = LOCKS,
		.min_ratio = 1.5,
		.min_difference = 0.1,
		.weight = 1,
		.max_causes = 3,
	},
	[METRIC_TIME] = {
		.flags = COST,
		.column = "time",
		.heading = "Time",
		.single_trial_ratio = 1.15,
		.group = TIMES,
		.max_causes = 2,
	},
	[METRIC_PATH] = { .flags = COST, .column = "path" },
	[METRIC_SOURCE_LINE] = { .flags = COST, .column = "line", .heading = "Source lines" },

	[METRIC_TABLES_SHARED] = {
		.names = " tables_shared ",
		.flags = EXPLAINS,
		.group = COUNTERS,
		.weight = INFINITY,
	},
	[METRIC_PLACEMENT] = {
		.names = " pages_placed ",
		.flags = EXPLAINS,
		.heading = "pages on the intended node",
		.group = COUNTERS,
		.min_difference = 10,
		.weight = 0.1,
	},
	[METRIC_IDLE] = {
		.names = " idle ",
		.flags = EXPLAINS,
		.heading = "CPUs idle",
		.group = COUNTERS,
		.min_difference = 10,
		.weight = 0.01,
	},
	[METRIC_PAGE_TABLES] = {
		.names = " page_tables ",
		.flags = EXPLAINS | RANKED_BY_RATIO,
		.heading = "page tables",
		.group = COUNTERS,
		.min_ratio = 2,
		.min_difference = MIB,
		.weight = 0.25,
	},
	[METRIC_FAIRNESS] = {
		.names = " fairness ",
		.flags = EXPLAINS | RANKED_BY_RATIO,
		.group = COUNTERS,
		.min_ratio = 3,
		.weight = 1,
	},
};
