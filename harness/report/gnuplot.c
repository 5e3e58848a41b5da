// SPDX-License-Identifier: GPL-2.0-only
/* Scripts that stand alone beside their data, and running gnuplot on them. */
#include "harness/report/report.h"

#define MAX_JOBS 4
#define MAX_BATCH 32 /* plots, each of which takes three descriptors */

#define BY_FORMAT "(extension eq 'png' ? "

/* Nothing is special between single quotes, if a quote is doubled and the line does not end. */
static const char *quoted(const char *line)
{
	/* gnuplot misreads a doubled quote that comes first, and draws \n as a new line. */
	return format("'%s%s'", *line == '\'' ? " " : "",
		      replace_all(line, "'", "''", "\\", "\xe2\x88\x96"));
}

/* Latin, Greek, Cyrillic and dashes, which the fonts that come with gnuplot have. */
static bool is_in_any_font(unsigned int code)
{
	return code < 0x180 || (code >= 0x3a3 && code <= 0x3ce) ||
	       (code >= 0x400 && code <= 0x45f) || (code >= 0x2013 && code <= 0x2026);
}

/* A character that no font has is drawn across the whole PNG, so the rest go by their numbers. */
const char *drawable(const char *line)
{
	struct buf text = { 0 };

	for (size_t len; (len = character_length(line)); line += len) {
		unsigned int code = (unsigned char)*line & (len > 1 ? 0x7fU >> len : 0x7fU);

		for (size_t i = 1; i < len; i++)
			code = code << 6 | (line[i] & 0x3f);
		if (is_in_any_font(code))
			buf_add(&text, line, len);
		else
			buf_printf(&text, "U+%04X", code);
	}
	return buf_text(&text);
}

/* A character that is drawn as its number takes more room than its bytes. */
const char *shortened_to_draw(const char *text, size_t width)
{
	const char *fitting = shortened(text, width);

	for (size_t bytes = width;
	     strlen(drawable(printable(fitting))) > width && bytes > strlen("...");)
		fitting = shortened(text, --bytes);
	return fitting;
}

const char *gnuplot_string(const char *text)
{
	const char *line = printable(text), *plain = drawable(line);

	return same(plain, line) ? quoted(line) :
				   format(BY_FORMAT "%s : %s)", quoted(plain), quoted(line));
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

const char *plot_path(struct report *report, const char *title, const char *kind, bool drawn)
{
	const char *stem = format("%s%s-%s", drawn ? "" : UNDRAWN_FOLDER "/",
				  file_name_for(replace_all(title, ", ", "-", " ", "-", "=", "-")),
				  kind);
	const char *path = stem;

	for (unsigned int n = 2; map_find(&report->plot_paths, path) >= 0; n++)
		path = format("%s-%u", stem, n);
	in_pool(report->pool, map_intern(&report->plot_paths, path));
	return path;
}

void write_script(struct report *report, const char *path, const char *title, const char *variables,
		  const char *body)
{
	const char *name = base_name(path);
	struct buf fixed = { 0 }, varying = { 0 };

	for_each_in(line, split(variables, "\n"))
		buf_printf(strstr(*line, BY_FORMAT) ? &varying : &fixed, "%s\n", *line);

	const char *script = format("# Run `gnuplot %s.gp` in this folder.\nname = %s\n%s\n%s",
				    name, gnuplot_string(name), buf_text(&fixed),
				    replace_all(drawing("frame"), "#DRAWING\n",
						format("%s%s", buf_text(&varying), body)));

	add_file(report, format("%s.gp", path), script);
	if (!same(name, path))
		return;
	with_pool(report->pool)
		*push(&report->plots) = (struct plot){ xstrdup(name), xstrdup(title),
						       xstrdup(script) };
}

/* gnuplot reads its script and writes its pictures in memory, where no other user can swap them. */
struct drawing {
	int script, pictures[2];
};

static struct drawing prepare_drawing(const struct plot *plot)
{
	const int png = memory_file("", 0), svg = memory_file("", 0);
	const char *script = replace_all(plot->script, "\nset output name . \".\" . extension\n",
					 format("\nset output (extension eq 'png' ? '%s' : '%s')\n",
						path_of_fd(png), path_of_fd(svg)));

	return (struct drawing){ memory_file(script, strlen(script)), { png, svg } };
}

static void store_pictures(struct report *report, const struct plot *plot,
			   const struct drawing *drawn)
{
	close(drawn->script);
	for (int i = 0; i < 2; i++) {
		const struct buf picture = close_memory_file(drawn->pictures[i]);

		if (picture.len)
			add_bytes(report, format(i ? "%s.svg" : "%s.png", plot->name), picture.text,
				  picture.len);
	}
}

static int draw_batch(struct report *report, const struct plot *plots, size_t count, int errors)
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
					(struct child_io){ -1, errors, errors, report->folder });
	}
	for (size_t job = 0; job < jobs; job++)
		status |= wait_child(pids[job]);
	for (size_t i = 0; i < count; i++)
		store_pictures(report, &plots[i], &drawings[i]);
	return status;
}

void draw_plots(struct report *report)
{
	if (!find_program("gnuplot")) {
		say("No pictures: gnuplot is not installed. Install it and report again, or run `gnuplot *.gp` in %s on another machine.",
		    report->folder);
		return;
	}

	const int errors = memory_file("", 0);
	int status = 0;

	for (size_t i = 0; i < report->plots.n; i += MAX_BATCH) {
		status |= in_pool(report->scratch,
				  draw_batch(report, report->plots.at + i,
					     MIN(report->plots.n - i, MAX_BATCH), errors));
		pool_clear(report->scratch);
	}

	const char *said = trim(close_memory_file(errors).text);

	if (status)
		say("Some pictures are missing; gnuplot 5.2 or later, with cairo, draws them. It said: %.400s",
		    said);
}
