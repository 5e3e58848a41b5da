// SPDX-License-Identifier: GPL-2.0-only
/* The steps of a report, from the copy of its data to its tarball. */
#include <sys/stat.h>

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
	const struct strings gzip = command("gzip", "-n", "-3", NULL);
	struct archive archive = { 0 };
	struct buf packed = { 0 };

	for_each(name, &report->files)
		archive_add_file(&archive, format("report/%s", *name),
				 format("%s/%s", report->folder, *name));

	const struct buf tar = archive_as_tar(&archive);
	const bool compressed = run_child(&gzip, &tar, &packed) == 0;
	const char *name = compressed ? TARBALL ".gz" : TARBALL;

	add_bytes(report, name, compressed ? packed.text : tar.text,
		  compressed ? packed.len : tar.len);
	return name;
}

/* Everything is then made from the scrubbed copy, so nothing else can leak. */
static struct datasets reload(const struct datasets *sides, const struct strings *paths,
			      const struct anonymizer *anonymizer, const char *folder,
			      importer *import)
{
	struct datasets copies = { 0 };

	for (size_t i = 0; i < sides->n; i++) {
		struct dataset *copy = *paths->at[i] ?
					       load_dataset(format("%s/%s", folder, paths->at[i]),
							    import) :
					       sides->at[i];

		copy->label = anonymize_text(anonymizer, sides->at[i]->label);
		*push(&copies) = copy;
	}
	return copies;
}

void write_report(const struct datasets *given, const struct report_options *options,
		  const char *folder)
{
	const struct anonymizer anonymizer = make_anonymizer(given);
	struct report report = { .options = options, .folder = folder };
	const struct archive raw = collect_raw_data(given, options->anonymize ? &anonymizer : NULL,
						    &report.raw_paths);

	remove_earlier_report(folder, given);
	write_raw_data(&report, &raw);

	const struct datasets sides = options->anonymize ?
					      reload(given, &report.raw_paths, &anonymizer, folder,
						     options->import) :
					      *given;

	report.comparison = compare_datasets(&sides, &options->compare);
	say_unpaired(&report.comparison);
	report.findings = ranked_cells(&report.comparison, NULL, is_finding);
	if (report.comparison.verdicts[SLOWER])
		report.worst = report.findings.at[0];

	const char *reproducer = report.worst && options->reproducer ?
					 options->reproducer(report.worst) :
					 NULL;

	report.has_reproducer = reproducer;
	if (reproducer)
		add_file(&report, "reproducer.c", reproducer);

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
