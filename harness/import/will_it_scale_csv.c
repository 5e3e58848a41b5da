// SPDX-License-Identifier: GPL-2.0-only
/* The CSV that will-it-scale's runtest.py writes. */
#include "harness/import/import.h"

/* The row for 0 tasks is an origin for plots, and -1 is a run that failed. */
static void read_table(struct import *in, struct csv *csv)
{
	static const char *const modes[][3] = { { "processes", "processes_idle", "process" },
						{ "threads", "threads_idle", "thread" } };

	while (csv_next(csv)) {
		const unsigned int tasks =
			(unsigned int)fmin(csv_whole(csv, csv_column(csv, "tasks")), INT32_MAX);

		for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
			const double idle = csv_real(csv, csv_column(csv, modes[i][1]));
			const double rate = csv_real(csv, csv_column(csv, modes[i][0]));

			if (tasks && rate > 0)
				import_value(in, "will-it-scale", modes[i][2], tasks,
					     (struct metric){ "rate", "op/s", rate });
			if (tasks && rate > 0 && !isnan(idle))
				import_value(in, "will-it-scale", modes[i][2], tasks,
					     (struct metric){ "idle", "%", idle });
			if (tasks && rate <= 0)
				import_note(in, "the run with %u %s failed, and is left out", tasks,
					    modes[i][0]);
		}
	}
}

static const struct import_format will_it_scale_csv = { .columns = "tasks,processes,threads",
							.read_table = read_table };
REGISTER(import_formats, 20, will_it_scale_csv);
