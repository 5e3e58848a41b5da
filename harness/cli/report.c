// SPDX-License-Identifier: GPL-2.0-only
/* faultline report */
#include "harness/cli/cli.h"

/* NULL unless this faultline has the workload, in the version that was measured. */
static const char *reproducer_for(const struct cell *cell)
{
	struct entry entry;

	if (entry_from_key(&entry, cell->key) || entry.skip ||
	    entry.workload->flags & FOREIGN_PROGRAM ||
	    strings_find(cell->records[0]->versions, format("%u", entry.workload->version)) < 0)
		return NULL;
	return export_reproducer(&entry, 1, cell->quantity->is_memory);
}

void report_on(const struct datasets *sides, const struct options *options, const char *folder)
{
	struct report_options reporting = options->reporting;

	reporting.compare = options->compare;
	reporting.reproducer = reproducer_for;
	reporting.import = import_file;
	require_writable_folder(folder);
	write_report(sides->n > 2 ? oldest_first(sides, options) : *sides, &reporting, folder);
}

int cmd_report(const struct options *options)
{
	if (!options->out)
		reject("no folder for the report; give --out DIR");

	const struct datasets sides = load_sides(options, 1);

	report_on(&sides, options, options->out);
	return EXIT_CLEAN;
}
