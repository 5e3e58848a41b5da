// SPDX-License-Identifier: GPL-2.0-only
/* The CSV that will-it-scale's runtest.py writes. */
#include "harness/import/import.h"

/* The table does not name its test.  In a folder, the file's name may: "page_fault1.csv". */
static const char *test_in(const char *file_name)
{
	for_each_in(
		family,
		split("brk context_switch dup eventfd fallocate futex getppid lock lseek malloc mmap open page_fault pipe poll posix_semaphore pread pthread_mutex pwrite read readseek sched_yield signal tlb_flush unix unlink write writeseek",
		      " ")) {
		const char *at = strstr(file_name, *family), *number = text_after(at, *family);

		if (at && (at == file_name || !isalpha((unsigned char)at[-1])) &&
		    (isdigit((unsigned char)*number) || *number == '.'))
			return copy_text(at, number + strspn(number, "0123456789") - at);
	}
	return NULL;
}

/* The row for 0 tasks is only an origin for plots.  A value of -1 failed, and 0 was not run. */
static void read_table(struct import *in, struct csv *csv)
{
	static const struct {
		const char *name, *rate_column, *idle_column;
	} modes[] = { { "process", "processes", "processes_idle" },
		      { "thread", "threads", "threads_idle" } };
	const char *test = test_in(in->boot);

	while (csv_next(csv)) {
		struct dataset *data = side_of_row(in, csv, csv_column(csv, "kernel"));
		const unsigned int tasks =
			(unsigned int)fmin(csv_whole(csv, csv_column(csv, "tasks")), INT32_MAX);

		for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
			const int idle_column = csv_column(csv, modes[i].idle_column);
			const bool has_idle = strpbrk(csv_field(csv, idle_column), "0123456789");
			const struct reading idle = csv_real(csv, has_idle ? idle_column : -1);
			const struct reading rate = csv_real(csv,
							     csv_column(csv, modes[i].rate_column));

			if (!tasks || isnan(rate.value))
				continue;

			struct tool_result *result = add_result(in, "will-it-scale");

			result->data = data;
			result->key.workload = test ?: result->key.workload;
			result->key.mode = modes[i].name;
			result->key.tasks = tasks;
			add_reading(result, "rate", rate, "op/s");
			if (has_idle)
				add_reading(result, "idle", idle, "%");
			if (rate.value <= 0)
				fail_result(result, format("its value is %g", rate.value));
			if (!rate.value)
				result->status = TRIAL_SKIPPED;
		}
	}
}

static const struct import_format will_it_scale_csv = { .columns = "tasks,processes,threads",
							.read_table = read_table };
REGISTER(import_formats, 20, will_it_scale_csv);
