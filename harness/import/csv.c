// SPDX-License-Identifier: GPL-2.0-only
/* CSV as people and spreadsheets save it: any separator, padding, titles and comments. */
#include "harness/import/import.h"

#define MAX_ROWS_BEFORE_HEADER 1000

enum row {
	ROW_WHOLE,
	ROW_AT_END,	/* whole, but the file ends without a line break */
	ROW_OPEN_QUOTE, /* the file ends inside quotes */
	ROW_DAMAGED,
};

static bool is_whole(enum row row)
{
	return row == ROW_WHOLE || row == ROW_AT_END;
}

static bool is_our_own(const struct csv *csv)
{
	return csv->format_column >= 0;
}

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
		if (*at == '"') /* the first of two */
			at++;
		if (*at == '\n')
			csv->next_line++;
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
		/* In our own files, spaces inside quotes are part of the text. */
		if (!is_our_own(csv) || at == csv->next || at[-1] != '"')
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
			csv->next = skip_line_break(at, end);
			return ROW_WHOLE;
		}
	}
	*damage = "a row is over the limit of 1024 columns";
	return ROW_DAMAGED;
}

static const char *column_name(const char *field)
{
	return replace_all(trim(lower_case(field + strspn(field, "# "))), " ", "_", "-", "_");
}

static void take_names(struct csv *csv)
{
	csv->header.n = 0;
	for (size_t i = 0; i < csv->count; i++)
		strings_add(&csv->header, column_name(csv->fields[i]));
}

static bool take_as_header(struct csv *csv, const struct strings *wanted)
{
	if (csv->count < wanted->n)
		return false;
	take_names(csv);
	for_each(name, wanted)
		if (csv_column(csv, *name) < 0)
			return false;
	for (size_t i = 0; i < csv->header.n; i++)
		if (*csv->header.at[i] && csv_column(csv, csv->header.at[i]) != (int)i)
			csv_fail(csv, "two columns are named '%s'", csv->header.at[i]);
	csv->format_column = csv_column(csv, FORMAT_COLUMN);
	return true;
}

static bool has_number(const struct csv *csv)
{
	for (size_t i = 0; i < csv->count; i++)
		if (strpbrk(csv->fields[i], "0123456789") &&
		    !csv->fields[i][strspn(csv->fields[i], "0123456789 .,+-eE")])
			return true;
	return false;
}

static size_t line_length(const struct csv *csv, const char *line)
{
	return MIN((size_t)(end_of_line(line, csv->input->end) - line), MAX_ROW_BYTES);
}

/* A line that is over the limit is taken to run to the end of the file. */
static const char *line_after(const struct csv *csv, const char *line)
{
	const size_t len = line_length(csv, line);

	return len == MAX_ROW_BYTES ? csv->input->end :
				      skip_line_break(line + len, csv->input->end);
}

/* A line such as "|---|---|", which stands under a Markdown table's header. */
static bool is_rule(const struct csv *csv, const char *line)
{
	const char *text = copy_text(line, line_length(csv, line));

	return is_decoration(text) && strchr(text, '-') && strpbrk(text, "|+");
}

/* A number, or a field that starts with one, such as "120.4 ± 1.3" or "12 ms". */
static bool has_value(const struct csv *csv)
{
	for (size_t i = 0; i < csv->count; i++)
		if (isdigit((unsigned char)*csv->fields[i]))
			return true;
	return has_number(csv);
}

/*
 * Takes a row of words for a header if the next row has as many fields, and a value among
 * them.  That next row is left in csv->fields.
 */
static bool take_any_header(struct csv *csv, const struct strings *unused)
{
	const long line = csv->line;
	const char *damage;

	if (csv->count < 2 || is_rule(csv, csv->header_line))
		return false;

	const bool underlined = is_rule(csv, csv->next);

	if (has_number(csv) && !underlined)
		return false;
	take_names(csv);
	if (underlined)
		csv->next = line_after(csv, csv->next);

	const bool found = is_whole(split_row(csv, &damage)) && csv->count == csv->header.n &&
			   has_value(csv);

	csv->line = line;
	return found;
}

static bool find_header(struct csv *csv, struct input *input, const struct strings *wanted,
			bool (*take)(struct csv *csv, const struct strings *wanted))
{
	const char *line = input->text, *damage;

	*csv = (struct csv){ .input = input, .format_column = -1 };
	csv->row = xalloc(MIN((size_t)(input->end - input->text), MAX_ROW_BYTES) + MAX_COLUMNS + 1);
	for (long number = 1; line < input->end && number <= MAX_ROWS_BEFORE_HEADER; number++) {
		for (const char *separator = ",;\t|"; *separator; separator++) {
			csv->separator = *separator;
			csv->next = csv->header_line = line;
			csv->next_line = number;
			if (is_whole(split_row(csv, &damage)) && take(csv, wanted))
				return true;
		}
		line = line_after(csv, line);
	}
	return false;
}

bool csv_open(struct csv *csv, struct input *input, const char *columns)
{
	const struct strings wanted = split(columns, ",");

	return find_header(csv, input, &wanted, take_as_header);
}

bool csv_open_any(struct csv *csv, struct input *input)
{
	return find_header(csv, input, NULL, take_any_header);
}

static size_t filled_fields(const struct csv *csv)
{
	size_t filled = 0;

	for (size_t i = 0; i < csv->count; i++)
		if (*csv->fields[i])
			filled++;
	return filled;
}

static bool is_header(const struct csv *csv, const char *line)
{
	const size_t len = line_length(csv, csv->header_line);

	return line_length(csv, line) == len && !strncasecmp(line, csv->header_line, len);
}

/* The header comes again where two files were joined, perhaps after a byte-order mark. */
static bool repeats_header(const struct csv *csv)
{
	const size_t last = csv->header.n - 1;

	/* One character rules out nearly every row, and allocates nothing. */
	if (csv->count <= last ||
	    tolower((unsigned char)*csv->fields[last]) != (unsigned char)*csv->header.at[last])
		return false;
	for (size_t i = 0; i <= last; i++)
		if (!same(column_name(skip_prefix(csv->fields[i], BYTE_ORDER_MARK)),
			  csv->header.at[i]))
			return false;
	return true;
}

static size_t named_columns(const struct csv *csv)
{
	size_t named = csv->header.n;

	while (named && !*csv->header.at[named - 1])
		named--;
	return named;
}

static bool fits_header(const struct csv *csv)
{
	size_t filled = csv->count;

	while (filled && !*csv->fields[filled - 1])
		filled--;
	return csv->count >= named_columns(csv) && filled <= csv->header.n;
}

/*
 * Skips a line that is not meant as a row: a comment, a prompt or a rule.  Other text is
 * skipped only between tables, or right above a header.  Inside a table it is a damaged row.
 */
static bool skip_other_text(struct csv *csv, const char *start, bool fits)
{
	if (fits && !strchr("#|-+=:", *start))
		return false;

	char *line = copy_text(start, line_length(csv, start));
	const char *text = trim(line), *next = line_after(csv, start);
	const bool comment = *text == '#' && (!fits || filled_fields(csv) == 1);
	const bool like_row = fits || !csv->count || (csv->count > 1 && has_number(csv));
	const bool prompt = !fits && command_after_prompt(text);
	const bool skip = comment || prompt || (*text && is_decoration(text)) ||
			  (!like_row && (csv->between_tables || is_header(csv, next)));

	if (skip) {
		if (csv->import)
			add_other_line(csv->import, text);
		csv->between_tables = true;
		csv->next = next;
		csv->next_line = csv->line + 1;
	}
	xfree(line);
	return skip;
}

static void check_row(const struct csv *csv, bool fits)
{
	const char *version = csv_field(csv, csv->format_column);

	if (!fits)
		csv_fail(csv, "%zu fields where the header has %zu%s", csv->count,
			 named_columns(csv),
			 csv->count > named_columns(csv) && csv->separator == ',' ?
				 "; quote a value that holds a comma" :
				 "");
	if (*version && strtol(version, NULL, 10) != FORMAT_VERSION)
		csv_fail(csv, NEWER_FORMAT, version, FORMAT_VERSION);
}

/* A run that was killed leaves its last row without the final column, which has the format. */
static bool is_half_written(const struct csv *csv, enum row row)
{
	if (row == ROW_AT_END)
		return !*csv_field(csv, csv->format_column);
	return row == ROW_OPEN_QUOTE && csv->next_line == csv->line + 1;
}

bool csv_next(struct csv *csv)
{
	while (csv->next < csv->input->end) {
		const char *start = csv->next, *damage = NULL;
		const enum row row = split_row(csv, &damage);
		const bool whole = is_whole(row);

		if (!whole) /* its last field has no terminator */
			csv->count = 0;
		if (whole && (!filled_fields(csv) || repeats_header(csv))) {
			csv->between_tables = !filled_fields(csv);
			continue;
		}
		if (is_our_own(csv) && *start != '#' && is_half_written(csv, row)) {
			csv->cut_short = true;
			return false;
		}

		const bool fits = whole && fits_header(csv);

		if (skip_other_text(csv, start, fits))
			continue;
		if (!whole)
			csv_fail(csv, "%s", damage);
		check_row(csv, fits);
		csv->between_tables = false;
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
	return is_our_own(csv) && *field == '\'' ? field + 1 : field;
}
