// SPDX-License-Identifier: GPL-2.0-only
/* What goes to a public list of each file in a boot's folder. */
#include "harness/privacy/privacy.h"

#define MAX_TRACE_LINES 150
#define MAX_TRACE_PAUSE 0.5 /* seconds between two lines of one report */

/* Other strings name keys, hosts and files.  Without them, Kconfig takes its defaults. */
static const char known_strings[] = "CONFIG_*_VERSION_TEXT CONFIG_LSM CONFIG_*_DEFAULT "
				    "CONFIG_ZRAM_DEF_COMP CONFIG_DEFAULT_TCP_CONG";

static void add_config_line(struct buf *out, struct aliases *aliases, const char *line)
{
	const char *string = text_after(line, "=\"");

	if (starts_with(line, "CONFIG_CMDLINE=\""))
		buf_printf(out, "CONFIG_CMDLINE=\"%s\"\n",
			   public_cmdline(aliases, text_before(string, "\"")));
	else if (!string || *string == '"' || matches_any(text_before(line, "="), known_strings))
		buf_printf(out, "%s\n", line);
}

static const char *public_config(struct aliases *aliases, const char *config)
{
	struct buf out = { 0 };

	for_each_in(line, split(config, "\r\n"))
		add_config_line(&out, aliases, *line);
	return buf_text(&out);
}

/* What the kernel prints of a page just before it warns.  Its "aops:" line names a file. */
static bool is_page_dump(const char *message)
{
	return starts_with_any(message, "page: ", "page:0", "page:f", "head: ", "flags: ",
			       "anon flags: ", "page_type: ", "raw: ", "page dumped because: ");
}

static double time_of(const char *line)
{
	return *line == '[' ? strtod(line + 1, NULL) : 0;
}

/* A sanitizer's report goes on after its first stack, and so does a stall's. */
static bool ends_trace(const char *line, const char *error)
{
	return strstr(line, "---[ end ") ||
	       (strstr(line, "</TASK>") && !contains_any(error, "SAN: ", "KFENCE: ", "stall"));
}

/* Any driver or program may write to the kernel's log.  Only the kernel's errors are needed. */
static const char *public_log(struct aliases *aliases, const char *log, const char *line_end)
{
	const char *trial = "", *error = "", *before = "";
	struct buf out = { 0 };
	size_t left = 0;

	for_each_in(line, split(log, "\r\n")) {
		if (starts_with(*line, "--- "))
			trial = *line;
		if (trial == *line || time_of(*line) > time_of(before) + MAX_TRACE_PAUSE)
			left = 0;
		if (!left && first_kernel_error(*line)) {
			error = *line;
			left = MAX_TRACE_LINES;
		}
		if (!left && !is_page_dump(without_time(*line)))
			continue;
		buf_item(&out, line_end, trial);
		buf_item(&out, line_end, *line);
		trial = "";
		before = *line;
		left = left && !ends_trace(*line, error) ? left - 1 : 0;
	}
	return anonymize_text(aliases, format_if(out.len, "%s%s", out.text, line_end));
}

struct row_start {
	struct buf read, sent;
	bool is_users_program;
};

/* The boot and the point, which a trial's rows share. */
static void take_start(struct row_start *start, struct aliases *aliases, struct reader *reader)
{
	start->sent.len = 0;
	if (same(reader->header.at[0], "boot"))
		csv_text(&start->sent, anonymize_text(aliases, take_text(reader)));

	struct point_key key = take_key(reader);

	start->is_users_program = command_of(&key);
	key.params = public_params(aliases, key.workload, key.params);
	put_key(&start->sent, &key);
}

static void add_row(struct buf *out, struct row_start *start, struct aliases *aliases,
		    struct reader *reader)
{
	if (!skip_repeated(reader, strings_find(reader->header, "params") + 1, &start->read))
		take_start(start, aliases, reader);
	buf_add(out, start->sent.text, start->sent.len);
	while (reader->column + 1 < reader->header.n) {
		const char *column = reader->header.at[reader->column], *text = take_text(reader);

		/* The rest of the reason quotes the program's output. */
		if (start->is_users_program && same(column, "reason"))
			text = text_before(text, ":'");
		if (same(column, "dir") && *text)
			text = "DIR";
		if (*text && (same(column, "reason") || same(column, "skip") ||
			      same(column, "kernel_complaint")))
			text = anonymize_text(aliases, text);
		if (same(column, "value"))
			buf_printf(out, "%s,", text);
		else
			csv_text(out, text);
	}
	end_row(out);
}

/* NULL if another program has saved it with another header. */
static const char *public_rows(struct aliases *aliases, struct input input, enum stored_file file)
{
	struct pool *row_pool = pool_new();
	struct row_start start = { 0 };
	struct buf out = { 0 };
	struct reader reader;

	if (!reader_try(&reader, input, file))
		return NULL;
	buf_printf(&out, "%s", stored_header(file));
	buf_add(&start.read, "", 0);
	buf_add(&start.sent, "", 0);
	while (next_row(&reader)) {
		in_pool(row_pool, add_row(&out, &start, aliases, &reader));
		pool_clear(row_pool);
	}
	return out.text;
}

/* A spreadsheet has saved it, perhaps with more columns. */
static const char *public_table(struct aliases *aliases, const char *path, importer *import)
{
	struct dataset *data = new_dataset();

	import(data, path, "", true);
	anonymize_imported(aliases, data);
	return values_as_csv((struct datasets){ &data, 1 }, NULL);
}

/* The kernel may have patches that are not published. */
static const char *source_without_text(struct input input)
{
	struct buf out = { 0 };

	buf_printf(&out, "%s", stored_header(SOURCE_FILE));
	for (struct reader reader = reader_for(input, SOURCE_FILE); next_row(&reader);) {
		const char *frame = take_text(&reader);
		struct source source = take_source(&reader);

		source.text = "";
		buf_printf(&out, "%s", source_row(frame, source));
	}
	return out.text;
}

const char *public_file(struct aliases *aliases, const char *path, importer *import)
{
	const char *name = base_name(path);
	struct buf text = { 0 };

	if (!read_guarded(path, &text))
		return NULL;
	if (same(name, "boot.csv")) {
		const struct facts facts = public_facts(aliases, read_facts(folder_of(path)));

		return format("%s%s", stored_header(BOOT_FILE), fact_rows(&facts));
	}
	if (same(name, "samples.csv"))
		return public_rows(aliases, input_from(path, text.text, text.len), SAMPLES_FILE) ?:
			       public_table(aliases, path, import);
	if (same(name, "source.csv"))
		return source_without_text(input_from(path, text.text, text.len));
	for (enum stored_file file = TRIALS_FILE; file <= LINES_FILE; file++)
		if (same(name, base_name(stored_path(".", file))))
			return public_rows(aliases, input_from(path, text.text, text.len), file);
	for (char *nul = text.text; (nul = memchr(nul, '\0', text.text + text.len - nul));)
		*nul = ' ';
	if (same(name, "kernel.log"))
		return public_log(aliases, text.text, "\n");
	/* On a console, a carriage return marks the kernel's own lines. */
	if (has_extension(name, ".log"))
		return public_log(aliases, reports_on_console(text.text), "\r\n");
	return same(name, "config.txt") ? public_config(aliases, text.text) : "";
}
