// SPDX-License-Identifier: GPL-2.0-only
/* Writes the scripts of all the pictures, and runs gnuplot on them. */
#include "harness/plot/script.h"

#define MAX_JOBS 4
#define MAX_BATCH 32 /* plots, each of which takes three descriptors */

/* gnuplot reads its script and writes its pictures in memory, where no other user can swap them. */
struct drawing {
	int script, png, svg;
};

static struct drawing prepare_drawing(const struct plot *plot)
{
	const int png = memory_file("", 0), svg = memory_file("", 0);
	const char *script = replace_all(plot->script, "\nset output name . \".\" . extension\n",
					 format("\nset output (extension eq 'png' ? '%s' : '%s')\n",
						path_of_fd(png), path_of_fd(svg)));

	return (struct drawing){ memory_file(script, strlen(script)), png, svg };
}

static void store_picture(struct folder *folder, const char *name, int fd)
{
	const struct buf picture = close_memory_file(fd);

	if (picture.len)
		add_bytes(folder, name, picture.text, picture.len);
}

static int draw_batch(struct folder *folder, const struct plot *plots, size_t count, int errors)
{
	const size_t jobs = MIN(MIN((size_t)sysconf(_SC_NPROCESSORS_ONLN), MAX_JOBS), count);
	struct drawing drawings[MAX_BATCH];
	pid_t pids[MAX_JOBS];
	int status = 0;

	for (size_t i = 0; i < count; i++)
		drawings[i] = prepare_drawing(&plots[i]);
	for (size_t job = 0; job < jobs; job++) {
		struct strings argv = string_list("gnuplot", "--default-settings");

		for (size_t i = job; i < count; i += jobs)
			strings_add(&argv, path_of_fd(drawings[i].script));
		pids[job] = start_child(argv,
					(struct child_io){ -1, errors, errors, folder->path });
	}
	for (size_t job = 0; job < jobs; job++)
		status |= wait_child(pids[job]);
	for (size_t i = 0; i < count; i++) {
		close(drawings[i].script);
		store_picture(folder, format("%s.png", plots[i].name), drawings[i].png);
		store_picture(folder, format("%s.svg", plots[i].name), drawings[i].svg);
	}
	return status;
}

static void draw_plots(struct folder *folder, struct plots plots)
{
	if (!find_program("gnuplot")) {
		say("No pictures: gnuplot is not installed. Install it and report again, or run `gnuplot *.gp` in %s on another machine.",
		    folder->path);
		return;
	}

	const int errors = memory_file("", 0);
	int status = 0;

	for (size_t i = 0; i < plots.n; i += MAX_BATCH)
		with_temporaries(status |= draw_batch(folder, plots.at + i,
						      MIN(plots.n - i, MAX_BATCH), errors));

	const char *said = trim(close_memory_file(errors).text);

	if (status)
		say("Some pictures are missing; gnuplot 5.2 or later, with cairo, draws them. It said: %.400s",
		    said);
}

struct plots plot_result(const struct result *result, struct folder *folder)
{
	struct gallery gallery = { result, folder, .pool = pool_new() };

	plot_summary(&gallery);
	with_temporaries(plot_flame_graph(&gallery));
	plot_curves(&gallery);
	if (has_long_history(result))
		plot_history(&gallery, result->timeline->history);
	plot_change(&gallery);
	plot_heat_maps(&gallery);
	plot_all_sweeps(&gallery);
	draw_plots(folder, gallery.drawn);
	return gallery.drawn;
}
