// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the figures in a line of any program's output, such as "Total time: 0.026 [sec]" or
 * "37415 ops/sec".  A figure's name may be mailed to a public list.  So it is a few plain
 * words from beside the number, and never a path, an address or anything that looks like a
 * token.
 */
#include "harness/import/import.h"

#define MAX_WORDS 64 /* the rest of a line is not looked at */
#define MAX_WORD 40
#define MAX_NAME_WORDS 4
#define MAX_WORD_WITH_DIGIT 4 /* "p99" or "512K" */

static const char prefixes[] = "KMGT";

struct word {
	char text[MAX_WORD]; /* "?" if it is too long */
	char after;	     /* ':', '=' or ',' if one follows it; else ' ' */
	bool bracketed;
	struct reading number;
	const char *unit; /* "MB" of "9MB", or ""; NULL if the word is not a number */
};

struct line {
	struct word words[MAX_WORDS + 2]; /* two empty ones follow the last, for looking ahead */
	const char *topic;		  /* "READ" of "READ: bw=1MB/s, io=2MB" */
	struct strings name;		  /* the plain words since the last figure */
	const char *unit;		  /* "kbytes" of "size (kbytes): 4" */
	bool unit_lasts;		  /* for the whole line, as in "lat (usec): min=1, max=2" */
	const struct word *last_word;	  /* of the last figure; or NULL */
	const char *last_name, *last_unit;
	unsigned int column; /* the last figure's place in a row of numbers */
};

/* Not the comma of "1,024", the colon of "10:30" or "tlb:flush", or the bracket of "a[7]". */
static bool separates_words(const char *line, const char *at)
{
	const bool after_digit = at > line && isdigit((unsigned char)at[-1]);
	const bool before_digit = isdigit((unsigned char)at[1]);

	if (*at == ',')
		return !(after_digit && before_digit);
	if (*at == ':')
		return strchr(" \t\"", at[1]) || (before_digit && !after_digit);
	if (*at == '[')
		return at == line || !before_digit || at[-1] == ' ';
	return strchr(" \t;|=(){}]\"", *at);
}

static void split_words(const char *text, struct word *words)
{
	struct word *word = words;
	bool bracketed = false;

	for (const char *at = text; *at && word < words + MAX_WORDS;) {
		const char *start = at;

		while (*at && !separates_words(text, at))
			at++;
		if (at > start) {
			*word = (struct word){ "?", ' ', .bracketed = bracketed };
			if (at - start < MAX_WORD)
				memcpy(word->text, start, (at[-1] == '.' ? at - 1 : at) - start);
			word++;
			continue;
		}
		bracketed = strchr("([", *at) || (bracketed && !strchr(")]", *at));
		if (word > words && strchr(":=,;|", *at))
			word[-1].after = strchr(";|", *at) ? ',' : *at;
		at++;
	}
}

/*
 * A word that is safe to publish.  A long one with digits may be a token or a host's name.
 * Each part between underscores counts by itself, so "p99_us" is plain.
 */
static bool is_plain(const char *word)
{
	const char *part = word;

	for (const char *at = word; *at; at++) {
		if (!isalnum((unsigned char)*at) && (at == word || !strchr("_-:", *at)))
			return false;
		if (*at == '_')
			part = at + 1;
		if (isdigit((unsigned char)*at) && strcspn(part, "_") > MAX_WORD_WITH_DIGIT)
			return false;
	}
	return *word;
}

/* The word after one of these may name a person, a host or a secret. */
static bool introduces_name(const struct word *word)
{
	return is_listed(
		" on at to from host hostname server user login password passwd secret token ",
		word->text);
}

/* The number after one of these is an identifier, and not an amount. */
static bool introduces_identifier(const struct word *word)
{
	return introduces_name(word) || ends_in_counter_word(word->text, strlen(word->text)) ||
	       is_listed(" id tid uid key pin port seed date version kernel linux cpu node ",
			 word->text);
}

static bool is_unit(const char *text)
{
	const char *what = text_before(text, "/"), *per = text_after(text, "/");

	if (per && !is_plain(per))
		return false;
	return same(text, "%") || bytes_per(what) || seconds_per(what) ||
	       (is_plain(what) && direction_of(text));
}

/*
 * Converts it to bytes or seconds, since tools choose the unit by the size of the value.  Of these
 * figures only memory in use is judged.
 */
struct metric printed_figure(const char *name, struct reading reading, const char *unit)
{
	const char *what = text_before(unit, "/"), *per = unit + strlen(what);
	double scale = bytes_per(what) ?: seconds_per(what) ?: 1;

	if (bytes_per(what) && !*per && names_memory_in_use(name))
		return (struct metric){ format(FIGURE_PREFIX "%s", name), "bytes",
					reading.value * scale, reading.step * scale };
	if (bytes_per(what) && ends_with(what, BINARY_BYTES)) {
		unit = format(BINARY_BYTES "%s", per);
	} else if (bytes_per(what)) {
		/* Of anything but memory, a kB is more likely to be 1000 bytes. */
		scale = pow(1000, round(log(scale) / log(KIB)));
		unit = format("B%s", per);
	} else if (seconds_per(what)) {
		unit = format("s%s", per);
	}
	return (struct metric){ format(UNJUDGED_PREFIX "%s (%s)", name, unit), unit,
				reading.value * scale, reading.step * scale };
}

/* Reads "1,024", "12.3k", "4e6", "1m2.5s" or "9MB/s".  Returns its unit or ""; NULL if it fails. */
static const char *read_number_word(const char *word, struct reading *number)
{
	const char *rest = word + strspn(word, "0123456789.,");

	if (!isdigit((unsigned char)*word) || strchr(word, ':'))
		return NULL;
	if (*rest == 'm' && isdigit((unsigned char)rest[1]))
		return *scan_duration(word, number) ? NULL : "s";
	if (!read_loose_number(copy_text(word, rest - word), number))
		return NULL;

	const char *prefix = *rest && !rest[1] ? strchr(prefixes, *rest == 'k' ? 'K' : *rest) :
						 NULL;
	double scale = 1;

	if (prefix || (*rest == 'e' && parse_real(format("1%s", rest), &scale))) {
		scale = prefix ? pow(1000, prefix - prefixes + 1) : scale;
		*number = (struct reading){ number->value * scale, number->step * scale };
		return "";
	}
	return !*rest || is_unit(rest) ? rest : NULL;
}

static bool is_number(const struct word *word)
{
	return word->unit;
}

/* In "avg 4 min 3", "min" is not a unit. */
static bool has_unit_after(const struct word *word)
{
	return word->after == ' ' && is_unit(word[1].text) && word[1].after != '=' &&
	       !(same(word[1].text, "min") && is_number(word + 2));
}

/* A unit before the number, as in "(ms)" or "Requests/sec".  The "min" of "(min 3)" is none. */
static bool is_unit_in_name(const struct word *word)
{
	if (!is_unit(word->text) || same(word->text, "min"))
		return false;
	if (word->bracketed)
		return word->after != ' ' || !word[1].bracketed;
	return strchr(word->text, '/') && (word->after != '=' || is_number(word + 1));
}

static bool may_be_in_name(const struct line *line, const struct word *word)
{
	const bool is_value = word > line->words &&
			      (word[-1].after == '=' ||
			       (introduces_name(word - 1) && strcasecmp(word->text, "time") != 0));

	return is_plain(word->text) && !is_value && !is_listed(" on at to from in ", word->text);
}

static void take_word(struct line *line, const struct word *word)
{
	if (is_unit_in_name(word)) {
		line->unit = word->text;
		line->unit_lasts = !is_number(word + 1);
	} else if (may_be_in_name(line, word) && (!word->bracketed || word->after == '=')) {
		strings_add(&line->name, word->text);
	}
	if (word->after == ' ' || is_number(word + 1))
		return;
	/* Only a single word at the line's start is a topic.  A log's date and host are not. */
	if (word->after == ':' && line->name.n == 1 && line->name.at[0] == line->words->text)
		line->topic = line->name.at[0];
	line->name.n = 0;
}

/* Names a figure by the words after it, as in "7 page faults".  Returns the last of them. */
static const struct word *take_words_after(struct line *line, const struct word *word)
{
	for (line->name.n = 0; line->name.n < MAX_NAME_WORDS; word++) {
		if (word->after != ' ' || !may_be_in_name(line, word + 1) || is_number(word + 1) ||
		    strchr(":=", word[1].after))
			break;
		strings_add(&line->name, word[1].text);
	}
	return word;
}

/* The number counts the next word in "did 500 iterations", but not in "reads 500 writes 20". */
static bool counts_next_word(const struct word *word)
{
	return word->after == ' ' && is_plain(word[1].text) && ends_with(word[1].text, "s") &&
	       !strchr(":=", word[1].after) && (word[1].after == ',' || !is_number(word + 2));
}

/* Sentences and dates have numbers too.  So one without a unit is a figure only in these places. */
static bool is_placed_like_figure(const struct line *line, const struct word *word)
{
	if (word == line->words)
		return !word->bracketed;
	if (introduces_identifier(word - 1))
		return false;
	if (strchr(":=", word[-1].after) || word - 1 == line->last_word || counts_next_word(word))
		return true;
	/* "pgfault 12" or "reads 500 writes 20": nothing but names and numbers so far. */
	return word - line->name.n == (line->last_word ? line->last_word + 1 : line->words) &&
	       (!*word[1].text || word->after == ',' || is_number(word + 1) || is_number(word + 2));
}

/* Numbers that follow each other share the name before them: "copy", "copy, column 2" and so on. */
static const char *name_of_figure(struct line *line, const char *unit, bool in_row)
{
	struct strings last_words = line->name;

	if (last_words.n > MAX_NAME_WORDS) {
		last_words.at += last_words.n - MAX_NAME_WORDS;
		last_words.n = MAX_NAME_WORDS;
	}
	if (!last_words.n && in_row && same(unit, line->last_unit))
		return format("%s%scolumn %u", line->last_name, *line->last_name ? ", " : "",
			      ++line->column);
	line->column = 1;
	line->last_unit = unit;
	line->last_name = join(string_list(line->topic, join(last_words, " ")), " ");
	return line->last_name;
}

/* Returns the figure's last word. */
static const struct word *take_figure(struct line *line, const struct word *start,
				      struct metrics *figures)
{
	const struct word *end = start, *before = start > line->words ? start - 1 : NULL;
	const char *unit = start->unit;

	if (!*unit)
		unit = has_unit_after(start) ? (++end)->text : line->unit;
	if (before && starts_with_any(before->text, "±", "+-", "+/-")) /* a margin of error */
		return end;
	if (!*unit && !is_placed_like_figure(line, start))
		return end;
	if (!line->name.n || (!*unit && before && before->after == ' ' && counts_next_word(start)))
		end = take_words_after(line, end);

	const char *name = name_of_figure(line, unit, before && before == line->last_word);
	struct reading number = start->number;
	size_t bytes;

	/* Of memory, "900M" is a size and no count. */
	if (!*unit && names_memory_in_use(name) && strpbrk(start->text, prefixes) &&
	    parse_size(start->text, &bytes)) {
		number.value = (double)bytes;
		unit = "B";
	}
	*push(figures) = printed_figure(name, number, unit);
	line->last_word = end;
	return end;
}

/* The 4K of "size 4K: 100 MB/s" is a part of the name.  The 2 of "run 2: 100 MB/s" is not. */
static bool is_label(const struct line *line, const struct word *word)
{
	return word->after == ':' && (word == line->words || !introduces_identifier(word - 1));
}

struct metrics figures_in(const char *text)
{
	struct line line = { .topic = "", .unit = "", .last_name = "", .last_unit = "" };
	struct metrics figures = { 0 };

	split_words(text, line.words);
	for (struct word *word = line.words; *word->text; word++)
		word->unit = is_label(&line, word) ? NULL :
						     read_number_word(word->text, &word->number);
	for (const struct word *word = line.words; *word->text; word++) {
		if (!is_number(word)) {
			take_word(&line, word);
			continue;
		}
		word = take_figure(&line, word, &figures);
		line.name.n = 0;
		line.unit = line.unit_lasts ? line.unit : "";
	}
	return figures;
}
