// SPDX-License-Identifier: GPL-2.0-only
/* Scripts that stand alone beside their data, and running gnuplot on them. */
#include "harness/report/report.h"

#define MAX_JOBS 4

/* Nothing is special between single quotes, if a quote is doubled and the line does not end. */
const char *gnuplot_string(const char *text)
{
	const char *line = printable(text);

	/* gnuplot misreads a doubled quote that comes first, and draws \n as a new line. */
	return format("'%s%s'", *line == '\'' ? " " : "",
		      replace_all(line, "'", "''", "\\", "\xe2\x88\x96"));
}

const char *drawing(const char *name)
{
	return strchr(embedded(format("plots/%s.gp", name)), '\n') + 1;
}

void add_array(struct buf *variables, const char *name, const struct strings *texts)
{
	buf_printf(variables, "array %s[%zu]\n", name, MAX(texts->n, 1));
	for (size_t i = 0; i < MAX(texts->n, 1); i++)
		buf_printf(variables, "%s[%zu] = %s\n", name, i + 1,
			   gnuplot_string(texts->n ? texts->at[i] : ""));
}

const char *kernel_name(const struct dataset *data)
{
	const char *release = dataset_fact(data, "release");
	const char *suffix = format_if(!starts_with(data->label, release), " (%s)", release);

	return shortened(format("%s%s", data->label, suffix), 48);
}

void write_script(struct report *report, const char *name, const char *title, const char *variables,
		  const char *body)
{
	add_file(report, format("%s.gp", name),
		 format("# Run `gnuplot %s.gp` in this folder.\nname = %s\n%s\n%s", name,
			gnuplot_string(name), variables,
			replace_all(drawing("frame"), "#DRAWING\n", body)));
	move_aside(report, format("%s.png", name));
	move_aside(report, format("%s.svg", name));
	*push(&report->plots) = (struct plot){ name, title };
}

void draw_plots(struct report *report)
{
	const size_t jobs = MIN(MIN((size_t)sysconf(_SC_NPROCESSORS_ONLN), MAX_JOBS),
				report->plots.n);
	const int errors = memory_file("", 0);
	pid_t pids[MAX_JOBS];
	int status = 0;

	if (!find_program("gnuplot")) {
		say("No pictures: gnuplot is not installed. Install it and report again, or run `gnuplot *.gp` in %s on another machine.",
		    report->folder);
		return;
	}
	for (size_t job = 0; job < jobs; job++) {
		struct strings argv = string_list("gnuplot", "--default-settings");

		for (size_t i = job; i < report->plots.n; i += jobs)
			strings_addf(&argv, "./%s.gp", report->plots.at[i].name);
		pids[job] = start_child(argv,
					(struct child_io){ -1, errors, errors, report->folder });
	}
	for (size_t job = 0; job < jobs; job++)
		status |= wait_child(pids[job]);

	const char *said = trim(close_memory_file(errors).text);

	if (status)
		say("Some pictures are missing; gnuplot 5.2 or later, with cairo, draws them. It said: %.400s",
		    said);
	for (size_t i = 0; i < 2 * report->plots.n; i++) {
		const char *name = format(i % 2 ? "%s.svg" : "%s.png",
					  report->plots.at[i / 2].name);
		const char *path = format("%s/%s", report->folder, name);

		give_to_user(path);
		if (exists(path))
			strings_add(&report->files, name);
	}
}
