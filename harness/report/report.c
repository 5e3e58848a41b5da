// SPDX-License-Identifier: GPL-2.0-only
/* The steps of a report, from the copy of its data to its tarball. */
#include "harness/report/report.h"

void write_report(const struct datasets *given, const struct report_options *options,
		  const char *folder)
{
	struct report report = {
		.options = options, .folder = folder, .pool = pool_new(), .scratch = pool_new()
	};

	report.aliases = options->anonymize ? make_aliases(given) : NULL;
	for_each(side, given) {
		refuse_foreign_links((*side)->path);
		for_each(boot, &(*side)->folders)
			refuse_foreign_links(*boot);
	}
	remove_earlier_report(folder, given);
	copy_raw_data(&report, given);

	const struct datasets sides = options->anonymize ? load_copies(&report, given) : *given;

	give_titles(&sides);
	report.comparison = compare_datasets(&sides, &options->compare);
	say_unpaired(&report.comparison);
	report.findings = leading_findings(&report.comparison, NULL);
	if (report.comparison.verdicts[SLOWER])
		report.worst = report.findings.at[0];
	report.reproducer = report.worst ? options->reproducer(report.worst) : NULL;
	if (report.reproducer)
		add_file(&report, "reproducer.c", report.reproducer);

	const char *mail = compose_mail(&report);

	add_file(&report, "report.txt", mail);
	if (report.comparison.pairs.n)
		add_file(&report, "comparison.csv", comparison_as_csv(&report.comparison));
	plot_summary(&report);
	plot_change(&report);
	plot_heat_maps(&report);
	plot_all_sweeps(&report);
	draw_plots(&report);
	add_file(&report, "index.html", compose_page(&report, mail));

	const char *tarball = write_tarball(&report);

	write_manifest(&report);
	say("Report in %s: report.txt is the mail, %sindex.html the whole, %s to attach.", folder,
	    exists(format("%s/summary.png", folder)) ? "summary.png the picture, " : "", tarball);
}
