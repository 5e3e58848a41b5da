// SPDX-License-Identifier: GPL-2.0-only
/* The steps of a report, from the copy of its data to its tarball. */
#include "harness/report/report.h"

#define TARBALL "report.tar"

static void write_raw_data(struct report *report, const struct archive *raw)
{
	for_each(member, raw) {
		if (S_ISDIR(member->mode))
			require_writable_folder(format("%s/%s", report->folder, member->path));
		else
			add_bytes(report, member->path, member->data.text, member->data.len);
	}
}

static const char *write_tarball(struct report *report)
{
	struct archive archive = { 0 };
	struct buf packed = { 0 };

	for_each(name, &report->files)
		archive_add_file(&archive, format("report/%s", *name),
				 format("%s/%s", report->folder, *name));

	const struct buf tar = archive_as_tar(archive);
	const bool compressed = run_child(string_list("gzip", "-n", "-3"), &tar, &packed) == 0;
	const char *name = compressed ? TARBALL ".gz" : TARBALL;

	add_bytes(report, name, compressed ? packed.text : tar.text,
		  compressed ? packed.len : tar.len);
	return name;
}

/* With --anonymize everything is made from the anonymized copy, so nothing else can leak. */
static struct datasets load_copies(const struct report *report, const struct datasets *sides,
				   const struct facts *aliases)
{
	struct datasets copies = { 0 };

	for (size_t i = 0; i < sides->n; i++) {
		const char *path = format("%s/%s", report->folder, report->raw_paths.at[i]);

		*push(&copies) = *report->raw_paths.at[i] ?
					 load_dataset(path, report->options->import) :
					 sides->at[i];
		copies.at[i]->label = anonymize_text(aliases, sides->at[i]->label);
	}
	return copies;
}

void write_report(const struct datasets *given, const struct report_options *options,
		  const char *folder)
{
	const struct facts aliases = make_aliases(given);
	struct report report = { .options = options, .folder = folder };
	const struct archive raw = collect_raw_data(given, options->anonymize ? &aliases : NULL,
						    &report.raw_paths);

	remove_earlier_report(folder, given);
	write_raw_data(&report, &raw);

	const struct datasets sides = options->anonymize ? load_copies(&report, given, &aliases) :
							   *given;

	report.comparison = compare_datasets(&sides, &options->compare);
	say_unpaired(&report.comparison);
	report.findings = ranked_cells(&report.comparison, NULL, is_finding);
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
	plot_all_sweeps(&report);
	draw_plots(&report);
	add_file(&report, "index.html", compose_page(&report, mail));

	const char *tarball = write_tarball(&report);

	write_manifest(&report);
	say("Report in %s: report.txt is the mail, %sindex.html the whole, %s to attach.", folder,
	    exists(format("%s/summary.png", folder)) ? "summary.png the picture, " : "", tarball);
}
