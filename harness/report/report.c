// SPDX-License-Identifier: GPL-2.0-only
/* Writes a report's files, in place of those of the report that was there before. */
#include <sys/stat.h>

#include "harness/report/report.h"

#define MANIFEST ".files"
#define TARBALL "report.tar"

void add_file(struct report *report, const char *name, const char *text)
{
	write_text(format("%s/%s", report->folder, name), text);
	strings_add(&report->files, name);
}

/* Only what an earlier report listed: the folder may hold the user's own files. */
static void remove_earlier_report(const char *folder)
{
	const char *manifest = read_file(format("%s/" MANIFEST, folder));
	const struct strings names = split(manifest ? manifest : "", "\n");

	for_each(name, &names) {
		if (strstr(format("/%s/", *name), "/../") || **name == '/')
			continue;
		unlink(format("%s/%s", folder, *name));
		for (const char *parent = folder_of(*name); !same(parent, ".");
		     parent = folder_of(parent))
			rmdir(format("%s/%s", folder, parent));
	}
}

static void write_raw_data(struct report *report, const struct archive *raw)
{
	for_each(member, raw) {
		const char *path = format("%s/%s", report->folder, member->path);

		if (S_ISDIR(member->mode)) {
			require_writable_folder(path);
		} else {
			write_file(path, member->data.text, member->data.len);
			strings_add(&report->files, member->path);
		}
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

	write_file(format("%s/%s", report->folder, name), compressed ? packed.text : tar.text,
		   compressed ? packed.len : tar.len);
	strings_add(&report->files, name);
	return name;
}

/* Everything is then made from the scrubbed copy, so nothing else can leak. */
static struct datasets reload(const struct datasets *sides, const struct strings *paths,
			      const struct scrubber *scrubber, const char *folder)
{
	struct datasets copies = { 0 };

	for (size_t i = 0; i < sides->n; i++) {
		struct dataset *copy = *paths->at[i] ?
					       load_dataset(format("%s/%s", folder, paths->at[i])) :
					       sides->at[i];

		copy->label = scrub(scrubber, sides->at[i]->label);
		*push(&copies) = copy;
	}
	return copies;
}

void write_report(const struct datasets *given, const struct report_options *options,
		  const char *folder)
{
	const struct scrubber scrubber = make_scrubber(given);
	struct report report = { .options = options, .folder = folder };
	const struct archive raw = collect_raw_data(given, options->anonymize ? &scrubber : NULL,
						    &report.raw_paths);

	remove_earlier_report(folder);
	write_raw_data(&report, &raw);

	const struct datasets sides = options->anonymize ?
					      reload(given, &report.raw_paths, &scrubber, folder) :
					      *given;

	report.comparison = compare_datasets(&sides, &options->compare);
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

	write_text(format("%s/" MANIFEST, folder), format("%s\n", join(&report.files, "\n")));
	say("Report in %s: report.txt is the mail, %sindex.html the whole, %s to attach.", folder,
	    exists(format("%s/summary.png", folder)) ? "summary.png the picture, " : "", tarball);
}
