// SPDX-License-Identifier: GPL-2.0-only
/* CSV as people and spreadsheets save it: any separator, padding, titles and comments. */
#include "harness/import/import.h"

#define MAX_ROWS_BEFORE_HEADER 100

enum row { ROW_WHOLE, ROW_AT_END, ROW_OPEN_QUOTE, ROW_DAMAGED };

static const char *skip_padding(const struct csv *csv, const char *at)
{
	for (const char *end = csv->input->end; at < end; at++) {
		if (*at == '\xc2' && at + 1 < end && at[1] == '\xa0') /* no-break space */
			at++;
		else if (*at != ' ' && (*at != '\t' || csv->separator == '\t'))
			break;
	}
	return at;
}

static char *drop_padding(const char *start, char *end)
{
	while (end > start) {
		if (end - start >= 2 && end[-2] == '\xc2' && end[-1] == '\xa0')
			end--;
		else if (end[-1] != ' ' && end[-1] != '\t')
			break;
		end--;
	}
	return end;
}

static bool ends_field(char separator, char c)
{
	return c == separator || c == '\n' || c == '\r';
}

static const char *copy_plain(char separator, const char *at, const char *limit, char **out)
{
	char *to = *out;

	while (at < limit && *at && !ends_field(separator, *at))
		*to++ = *at++;
	*out = to;
	return at;
}

/* Returns where the closing quote is, or `limit`. */
static const char *copy_quoted(struct csv *csv, const char *at, const char *limit, char **out)
{
	for (at++; at < limit && *at; at++) {
		if (*at == '"' && (at + 1 == limit || at[1] != '"'))
			break;
		at += *at == '"';
		csv->next_line += *at == '\n';
		*(*out)++ = *at;
	}
	return at;
}

static enum row split_row(struct csv *csv, const char **damage)
{
	const char *at = csv->next, *end = csv->input->end;
	const char *limit = at + MIN((size_t)(end - at), MAX_ROW_BYTES);
	char *out = csv->row;

	csv->line = csv->next_line++;
	for (csv->count = 0; csv->count < MAX_COLUMNS; at++) {
		char *field = csv->fields[csv->count++] = out;

		at = skip_padding(csv, at);
		if (at < limit && *at == '"') {
			at = copy_quoted(csv, at, limit, &out);
			*damage = "a quote is never closed";
			if (at >= limit || *at != '"')
				return at == end ? ROW_OPEN_QUOTE : ROW_DAMAGED;
			at = skip_padding(csv, at + 1);
		} else {
			at = copy_plain(csv->separator, at, limit, &out);
		}
		/* Our own files quote the spaces that belong to a text. */
		if (csv->format_column < 0 || at == csv->next || at[-1] != '"')
			out = drop_padding(field, out);
		*out++ = '\0';
		if (at == end) {
			csv->next = end;
			return ROW_AT_END;
		}
		*damage = at >= limit ? "a row is over the limit of 256 KiB" :
			  *at	      ? "text follows a closing quote" :
					"a NUL byte: the file is damaged";
		if (at >= limit || !ends_field(csv->separator, *at))
			return ROW_DAMAGED;
		if (*at != csv->separator) {
			csv->next = at + 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
			return ROW_WHOLE;
		}
	}
	*damage = "a row is over the limit of 1024 columns";
	return ROW_DAMAGED;
}

static const char *column_name(const char *field)
{
	char *name = trim(xstrdup(field + strspn(field, "# ")));

	for (char *c = name; *c; c++)
		*c = *c == ' ' || *c == '-' ? '_' : (char)tolower((unsigned char)*c);
	return name;
}

static bool take_as_header(struct csv *csv, const struct strings *wanted)
{
	csv->header.n = 0;
	for (size_t i = 0; i < csv->count; i++)
		strings_add(&csv->header, column_name(csv->fields[i]));
	for_each(name, wanted)
		if (csv_column(csv, *name) < 0)
			return false;
	for (size_t i = 0; i < csv->header.n; i++)
		if (*csv->header.at[i] && csv_column(csv, csv->header.at[i]) != (int)i)
			csv_fail(csv, "two columns are named '%s'", csv->header.at[i]);
	csv->format_column = csv_column(csv, FORMAT_COLUMN);
	return true;
}

bool csv_open(struct csv *csv, struct input *input, const char *columns)
{
	const struct strings wanted = split(columns, ",");
	const char *line = input->text, *damage;

	*csv = (struct csv){ .input = input, .format_column = -1 };
	csv->row = xalloc(MIN((size_t)(input->end - input->text), MAX_ROW_BYTES) + MAX_COLUMNS + 1);
	for (long number = 1; line < input->end && number <= MAX_ROWS_BEFORE_HEADER; number++) {
		for (const char *separator = ",;\t|"; *separator; separator++) {
			csv->separator = *separator;
			csv->next = line;
			csv->next_line = number;
			if (split_row(csv, &damage) <= ROW_AT_END && take_as_header(csv, &wanted))
				return true;
		}

		const char *limit = line + MIN((size_t)(input->end - line), MAX_ROW_BYTES);

		while (line < limit && *line != '\n' && *line != '\r')
			line++;
		if (line == limit)
			break;
		line += 1 + (*line == '\r' && line + 1 < input->end && line[1] == '\n');
	}
	return false;
}

/* Blank rows, comments, and the header again where files were joined. */
static bool holds_no_data(const struct csv *csv)
{
	size_t filled = 0, like_header = 0;

	for (size_t i = 0; i < csv->count; i++) {
		filled += *csv->fields[i] != '\0';
		if (like_header == i && i < csv->header.n &&
		    !strcasecmp(csv->fields[i], csv->header.at[i]))
			like_header++;
	}
	return !filled || like_header == csv->header.n || (filled == 1 && *csv->fields[0] == '#');
}

static void check_row(const struct csv *csv)
{
	size_t named = csv->header.n, filled = csv->count;

	while (named && !*csv->header.at[named - 1])
		named--;
	while (filled && !*csv->fields[filled - 1])
		filled--;
	if (csv->count < named || filled > csv->header.n)
		csv_fail(csv, "%zu fields where the header has %zu%s", csv->count, named,
			 csv->count > named && csv->separator == ',' ?
				 "; quote a value that holds a comma" :
				 "");

	const char *version = csv_field(csv, csv->format_column);

	if (*version && strtol(version, NULL, 10) != FORMAT_VERSION)
		csv_fail(csv, NEWER_FORMAT, version, FORMAT_VERSION);
}

bool csv_next(struct csv *csv)
{
	while (csv->next < csv->input->end) {
		const char *damage = NULL;
		const enum row row = split_row(csv, &damage);
		const bool unended = row == ROW_AT_END && !*csv_field(csv, csv->format_column) &&
				     !holds_no_data(csv);

		if (csv->format_column >= 0 &&
		    (unended || (row == ROW_OPEN_QUOTE && csv->next_line == csv->line + 1))) {
			csv->cut_short = true;
			return false;
		}
		if (row > ROW_AT_END)
			csv_fail(csv, "%s", damage);
		if (holds_no_data(csv))
			continue;
		check_row(csv);
		release_input_before(csv->input, csv->next);
		return true;
	}
	return false;
}

int csv_column(const struct csv *csv, const char *name)
{
	return strings_find(csv->header, name);
}

const char *csv_field(const struct csv *csv, int column)
{
	if (column < 0 || (size_t)column >= csv->count)
		return "";

	const char *field = csv->fields[column];

	/* Undoes csv_text()'s guard against formulas. */
	return field + (csv->format_column >= 0 && *field == '\'');
}
