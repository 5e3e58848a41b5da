// SPDX-License-Identifier: GPL-2.0-only
/*
 * The strict reader.  A file has exactly our header, then RFC 4180 rows of one line
 * each, with every field and the format's version.  Only what copying a text file
 * may change is let pass: a byte-order mark, CRLF and blank lines.
 */
#include "harness/store/store.h"

#define TREE_HEADER "boot," POINT_COLUMNS ",rep,tree," FORMAT_COLUMN "\n"

static const struct {
	const char *name, *header;
} files[] = {
	[SAMPLES_FILE] = { "samples.csv",
			   "boot," POINT_COLUMNS ",rep,metric,value,unit," FORMAT_COLUMN "\n" },
	[TRIALS_FILE] = { "trials.csv",
			  "boot," POINT_COLUMNS
			  ",rep,pass,version,status,reason,pages_obtained,pages_as_asked,kernel_complaint," FORMAT_COLUMN
			  "\n" },
	[BOOT_FILE] = { "boot.csv", "key,value," FORMAT_COLUMN "\n" },
	[PLAN_FILE] = { "plan.csv", POINT_COLUMNS
			",explain,skip,seconds,repeat,timeout,exact,check,dir," FORMAT_COLUMN
			"\n" },
	[PATHS_FILE] = { "paths.csv", TREE_HEADER },
	[ADDRESSES_FILE] = { "addresses.csv", TREE_HEADER },
	[LINES_FILE] = { "lines.csv", TREE_HEADER },
	[SOURCE_FILE] = { "source.csv", "frame,file,hash,text," FORMAT_COLUMN "\n" },
	[CODE_FILE] = { "code.csv", "boot," POINT_COLUMNS ",rep,offsets," FORMAT_COLUMN "\n" },
	[KERNEL_LOG_FILE] = { "kernel.log", "" },
	[OUTPUT_FILE] = { "output.log", "" },
	[FUNCTIONS_FILE] = { "functions.txt", "" },
};

const char *stored_header(enum stored_file file)
{
	return files[file].header;
}

const char *stored_path(const char *folder, enum stored_file file)
{
	return format("%s/%s", folder, files[file].name);
}

/* Unquotes the row in place, with a NUL after each field.  Returns 0 if a quote is wrong. */
static size_t split_fields(struct reader *reader)
{
	const char *at = reader->field = reader->row.text;
	char *to = reader->row.text;

	for (size_t fields = 1;; fields++) {
		const bool quoted = *at == '"';

		reader->last = to - reader->row.text;
		/* Steps over the closing quote, and over the first of a doubled one. */
		for (at += quoted; quoted ? *at != '"' || *++at == '"' : *at && *at != ','; at++) {
			if (!*at)
				return 0;
			*to++ = *at;
		}

		const char separator = *at++;

		*to++ = '\0';
		if (separator != ',')
			return separator ? 0 : fields;
	}
}

/* Returns the next line's number of fields, or 0 if it is damaged. */
static size_t split_line(struct reader *reader)
{
	const char *at = reader->next,
		   *limit = at + MIN((size_t)(reader->input.end - at), MAX_ROW_BYTES);
	const char *newline = memchr(at, '\n', limit - at), *end = newline ?: limit;

	reader->line++;
	if (!newline && limit < reader->input.end)
		reader_fail(reader, "a row is over the limit of 256 KiB");
	reader->next = newline ? newline + 1 : end;
	reader->cut_short = !newline;
	reader->row.len = reader->column = 0;
	end -= end > at && end[-1] == '\r';
	buf_add(&reader->row, at, end - at);
	return memchr(at, '\0', end - at) ? 0 : split_fields(reader);
}

bool reader_try(struct reader *reader, struct input input, enum stored_file file)
{
	*reader = (struct reader){ .input = input,
				   .next = input.text,
				   .header = split(files[file].header, ",\n") };

	bool ours = split_line(reader) == reader->header.n;

	for_each(name, &reader->header)
		ours = ours && same(take_text(reader), *name);
	/* A crash may have left a part of the header, or nothing. */
	return ours || (reader->cut_short &&
			!strncmp(input.text, files[file].header, input.end - input.text));
}

struct reader reader_for(struct input input, enum stored_file file)
{
	struct reader reader;

	if (!reader_try(&reader, input, file))
		reader_fail(
			&reader,
			"another program or a newer faultline wrote this; in format %d it starts with %s",
			FORMAT_VERSION, files[file].header);
	return reader;
}

struct reader open_stored(const char *folder, enum stored_file file)
{
	const char *path = stored_path(folder, file);

	return reader_for(exists(path) ? open_input(path) : input_from(path, "", 0), file);
}

bool next_row(struct reader *reader)
{
	while (reader->next < reader->input.end) {
		const size_t fields = split_line(reader);
		const char *version = fields == reader->header.n ? reader->row.text + reader->last :
								   "";
		long number;

		release_input_before(&reader->input, reader->next);
		if (parse_count(version, &number)) {
			if (number != FORMAT_VERSION)
				reader_fail(reader, NEWER_FORMAT, version, FORMAT_VERSION);
			reader->cut_short = false;
			return true;
		}
		if (!reader->cut_short && !(fields == 1 && !*reader->field))
			reader_fail(
				reader,
				"the row is damaged: it is not %zu fields that end with the format's version",
				reader->header.n);
	}
	close_input(&reader->input);
	return false;
}

/* Steps over a row's first fields if they are those in `last`.  If not, it keeps them there. */
bool skip_repeated(struct reader *reader, size_t columns, struct buf *last)
{
	if (last->len && last->len < reader->last &&
	    !memcmp(last->text, reader->field, last->len)) {
		reader->field += last->len;
		reader->column = columns;
		return true;
	}
	for (last->len = 0; columns--;)
		buf_add(last, reader->field + last->len, strlen(reader->field + last->len) + 1);
	return false;
}

/* Undoes csv_text()'s guard against formulas. */
const char *take_text(struct reader *reader)
{
	const char *text = reader->field;

	reader->field += strlen(text) + 1;
	reader->column++;
	return skip_prefix(text, "'");
}

double take_number(struct reader *reader, double min, double max)
{
	const char *text = take_text(reader);
	double value;

	if (isspace((unsigned char)*text) || !parse_real(text, &value) || value < min ||
	    value > max)
		reader_fail(reader, "bad %s '%.40s'", reader->header.at[reader->column - 1], text);
	return value;
}

size_t take_count(struct reader *reader, size_t max)
{
	const char *text = take_text(reader);
	long count;

	if (!parse_count(text, &count) || (size_t)count > max)
		reader_fail(reader, "bad %s '%.40s'", reader->header.at[reader->column - 1], text);
	return count;
}
