// SPDX-License-Identifier: GPL-2.0-only
/* The steps of a report, from the copy of its data to its tarball. */
#include "harness/report/report.h"

#define SLOW_KERNELS 100 /* from which on a log shows the progress too */

static void write_texts(struct report *report, const char *mail)
{
	const struct result *result = report->result;
	struct folder *folder = &report->folder;

	add_file(folder, "report.txt", mail);
	if (report->reproducer)
		add_file(folder, "reproducer.c", report->reproducer);
	if (result->all->pairs.n)
		with_temporaries(
			add_file(folder, "comparison.csv", result_as_csv(result->all, IN_FULL)));
	if (has_long_history(result)) {
		with_temporaries(
			add_file(folder, "history.txt", timeline_as_text(result->timeline)));
		with_temporaries(add_file(folder, "steps.csv", timeline_as_csv(result->timeline)));
	}
}

static const char *if_written(const struct report *report, const char *name, const char *what)
{
	return format_if(strings_find(report->folder.files, name) >= 0, "%s %s, ", name, what);
}

void write_report(struct datasets given, const struct report_options *options, const char *folder)
{
	struct report report = { .options = options };
	const bool is_slow = given.n >= SLOW_KERNELS;

	for_each(side, &given) {
		refuse_foreign_links((*side)->path);
		for_each(boot, &(*side)->folders)
			refuse_foreign_links(*boot);
	}
	report.aliases = options->no_anonymize ? NULL : make_aliases(&given);
	report.folder = open_folder(folder, &given);

	const struct datasets sides = copy_raw_data(&report, &given);

	show_status(format("Comparing %s", plural(sides.n, "kernel")), is_slow);
	give_titles(&sides);

	const struct comparison comparison = compare_datasets(&sides, &options->compare);
	const struct result *result = find_result_to_report(&comparison);

	report.result = result;
	say_all(texts_of(result->all->notes, NOTE_UNPAIRED));
	if (result->overall.regression)
		report.reproducer = options->reproducer(result->overall.regression->cell);

	const char *mail = compose_mail(&report);

	show_status("Writing the tables", is_slow);
	write_imported_values(&report);
	write_texts(&report, mail);
	show_status("Drawing the plots", is_slow);
	add_file(&report.folder, "index.html",
		 compose_page(&report, mail, plot_result(result, &report.folder)));

	const char *tarball = write_tarball(&report.folder);

	close(report.folder.manifest);
	say_what_is_sent(&report);
	say("Report in %s: report.txt is the mail, %s%s%sindex.html the whole, %s to attach.",
	    folder, if_written(&report, "summary.png", "the picture"),
	    if_written(&report, "flame.png", "the call paths"),
	    if_written(&report, "history.png", "the kernels in turn"), tarball);
}
