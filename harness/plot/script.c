// SPDX-License-Identifier: GPL-2.0-only
/* Scripts that stand alone beside their data.  A user's text stays text in them. */
#include "harness/plot/script.h"

#define UNDRAWN_FOLDER "more"
#define MAX_TICK_WIDTH 14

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
static const char *drawable(const char *line)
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

size_t drawn_width(const char *text)
{
	return strlen(drawable(printable(text)));
}

const char *shortened_to_draw(const char *text, size_t width)
{
	const char *fitting = shortened(text, width);

	for (size_t bytes = width; drawn_width(fitting) > width && bytes > strlen("...");)
		fitting = shortened(text, --bytes);
	return fitting;
}

/* gnuplot takes it for a printf format. */
const char *tick_label(const char *text)
{
	return replace_all(shortened_to_draw(text, MAX_TICK_WIDTH), "%", "%%");
}

const char *unit_label(const char *unit)
{
	return format("%s (%s)", shortened_to_draw(unit, 20), which_is_better(unit));
}

/* A count does not depend on the machine, and what it cannot show matters more. */
const char *subtitle_of(const struct dataset *data)
{
	const struct measure *measure = data->measure;

	return measure->limit ? join(string_list(measure->engine, measure->limit), "; ") :
				shortened_to_draw(machine_line(data), SUBTITLE_WIDTH);
}

void set_integer(struct script *script, const char *name, long value)
{
	buf_printf(&script->fixed, "%s = %ld\n", name, value);
}

void set_real(struct script *script, const char *name, double value)
{
	buf_printf(&script->fixed, "%s = %.8e\n", name, value);
}

void set_text(struct script *script, const char *name, const char *text)
{
	const char *line = printable(text), *plain = drawable(line);

	if (same(plain, line))
		buf_printf(&script->fixed, "%s = %s\n", name, quoted(line));
	else
		buf_printf(&script->by_format, "%s = (extension eq 'png' ? %s : %s)\n", name,
			   quoted(plain), quoted(line));
}

static const char *next_element(struct script *script, const char *array)
{
	return format("%s[%zu]", array,
		      ++*item_for(&script->lengths, map_intern(&script->arrays, array)));
}

void append_real(struct script *script, const char *array, double value)
{
	set_real(script, next_element(script, array), value);
}

void append_text(struct script *script, const char *array, const char *text)
{
	set_text(script, next_element(script, array), text);
}

void append_texts(struct script *script, const char *array, struct strings texts)
{
	for_each(text, &texts)
		append_text(script, array, *text);
}

const char *drawing(const char *name)
{
	return strchr(embedded(format("plots/%s.gp", name)), '\n') + 1;
}

const char *plot_path(struct gallery *gallery, const char *title, const char *kind, bool drawn)
{
	const char *stem = format("%s%s-%s", drawn ? "" : UNDRAWN_FOLDER "/",
				  file_name_for(replace_all(title, ", ", "-", " ", "-", "=", "-")),
				  kind);
	const char *path = stem;

	for (unsigned int n = 2; map_find(&gallery->paths, path) >= 0; n++)
		path = format("%s-%u", stem, n);
	in_pool(gallery->pool, map_intern(&gallery->paths, path));
	return path;
}

void write_script(struct gallery *gallery, const char *path, const char *title,
		  const struct script *script, const char *body)
{
	const char *name = base_name(path);
	struct buf text = { 0 };

	buf_printf(&text, "# Run `gnuplot %s.gp` in this folder.\nname = %s\n", name, quoted(name));
	for (size_t i = 0; i < script->lengths.n; i++)
		buf_printf(&text, "array %s[%zu]\n", script->arrays.keys.at[i],
			   script->lengths.at[i]);
	buf_printf(&text, "%s\n%s", buf_text(&script->fixed),
		   replace_all(drawing("frame"), "#DRAWING\n",
			       format("%s%s", buf_text(&script->by_format), body)));
	add_file(gallery->folder, format("%s.gp", path), text.text);
	if (!same(name, path))
		return;
	with_pool(gallery->pool)
		*push(&gallery->drawn) = (struct plot){ xstrdup(name), xstrdup(title),
							.script = xstrdup(text.text) };
}
