// SPDX-License-Identifier: GPL-2.0-only
/* The steps of a report, from the copy of its data to its tarball. */
#include "harness/report/report.h"

#define SLOW_KERNELS 100 /* from which on a log shows the progress too */

static struct history *find_history(const struct comparison *all)
{
	if (all->sides.n < 3 || !all->pairs.n || *all->pairs.at[0].host || is_series(all) ||
	    (all->sides.n < MANY_KERNELS && !have_rising_versions(&all->sides)))
		return NULL;

	struct history *history = xalloc(sizeof(*history));

	*history = follow_history(&all->sides, &all->options);
	return history;
}

/*
 * Kernels without an order may be ways to change the first, and then only that one counts.
 * Their line can still show a loss against it that no two kernels show.
 */
static bool history_leads(const struct report *report)
{
	return report->history &&
	       (have_rising_versions(&report->all.sides) ||
		(!report->all.verdicts[SLOWER] && falls_below_first(report->history)));
}

/* Every part of the report then tells of the same comparison. */
static void find_result(struct report *report, const struct datasets *sides)
{
	struct story story = { 0 };

	report->all = compare_datasets(sides, &report->options->compare);
	report->history = find_history(&report->all);
	report->history_leads = history_leads(report);
	if (report->history_leads) {
		story = find_story(report->history, &report->all);
	} else {
		story.comparison = report->all;
		story.findings = leading_findings(&report->all, NULL);
	}
	report->comparison = story.comparison;
	report->findings = story.findings;
	report->step = story.step;
	if (report->comparison.verdicts[SLOWER])
		report->worst = report->findings.at[0];
	report->lead = find_leading_cell(report);
}

static void write_texts(struct report *report, const char *mail)
{
	add_file(report, "report.txt", mail);
	if (report->reproducer)
		add_file(report, "reproducer.c", report->reproducer);
	if (report->all.pairs.n)
		with_temporaries(
			add_file(report, "comparison.csv", comparison_as_csv(&report->all)));
	if (has_history_files(report)) {
		with_temporaries(add_file(report, "history.txt", history_as_text(report->history)));
		with_temporaries(add_file(report, "steps.csv", history_as_csv(report->history)));
	}
}

static void write_plots(struct report *report)
{
	plot_summary(report);
	plot_curves(report);
	if (has_history_files(report))
		plot_history(report, report->history);
	plot_change(report);
	plot_heat_maps(report);
	plot_all_sweeps(report);
	draw_plots(report);
}

static const char *if_written(const struct report *report, const char *name, const char *what)
{
	return format_if(strings_find(report->files, name) >= 0, "%s %s, ", name, what);
}

void write_report(struct datasets given, const struct report_options *options, const char *folder)
{
	struct report report = {
		.options = options,
		.folder = folder,
		.pool = pool_new(),
		.scratch = pool_new(),
		.sweeps = xalloc(sizeof(*report.sweeps)),
	};

	for_each(side, &given) {
		refuse_foreign_links((*side)->path);
		for_each(boot, &(*side)->folders)
			refuse_foreign_links(*boot);
	}
	report.aliases = options->no_anonymize ? NULL : make_aliases(&given);
	clear_folder(&report, &given);

	const struct datasets sides = copy_raw_data(&report, &given);

	show_status(format("Comparing %s", plural(sides.n, "kernel")), sides.n >= SLOW_KERNELS);
	give_titles(&sides);
	find_result(&report, &sides);
	say_unpaired(&report.all);
	report.reproducer = report.worst ? options->reproducer(report.worst) : NULL;

	const char *mail = compose_mail(&report);

	show_status("Writing the tables", sides.n >= SLOW_KERNELS);
	write_imported_values(&report);
	write_texts(&report, mail);
	show_status("Drawing the plots", sides.n >= SLOW_KERNELS);
	write_plots(&report);
	add_file(&report, "index.html", compose_page(&report, mail));

	const char *tarball = write_tarball(&report);

	close(report.manifest);
	say_what_is_sent(&report);
	say("Report in %s: report.txt is the mail, %s%sindex.html the whole, %s to attach.", folder,
	    if_written(&report, "summary.png", "the picture"),
	    if_written(&report, "history.png", "the kernels in turn"), tarball);
}
