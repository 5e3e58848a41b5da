// SPDX-License-Identifier: GPL-2.0-only
/* The rows of a boot's CSV files, but for its plan. */
#include "harness/store/store.h"

void put_key(struct buf *row, const struct point_key *key)
{
	buf_printf(row, "%s,%s,%u,%zu,%s,%s,%s,", key->workload, key->mode, key->tasks, key->size,
		   key->numa, key->pin, key->pages);
	csv_text(row, key->params);
}

struct point_key take_key(struct reader *reader)
{
	struct point_key key;

	key.workload = take_text(reader);
	key.mode = take_text(reader);
	key.tasks = take_count(reader, INT_MAX);
	key.size = take_count(reader, MAX_SIZE);
	key.numa = take_text(reader);
	key.pin = take_text(reader);
	key.pages = take_text(reader);
	key.params = take_text(reader);
	return key;
}

/* The version is last, so that a row which has it is whole. */
void end_row(struct buf *row)
{
	buf_printf(row, "%d\n", FORMAT_VERSION);
}

static void start_row(struct buf *row, const struct stored_trial *trial)
{
	csv_text(row, trial->boot);
	put_key(row, &trial->key);
	csv_number(row, trial->rep);
}

const char *trial_row(struct stored_trial trial)
{
	struct buf row = { 0 };

	start_row(&row, &trial);
	buf_printf(&row, "%s,%s,%s,", trial.pass, trial.version, status_names[trial.status]);
	csv_text(&row, trial.reason);
	csv_text(&row, trial.pages);
	csv_text(&row, !*trial.pages ? "" : trial.pages_as_asked ? "yes" : "no");
	csv_text(&row, trial.kernel_error);
	end_row(&row);
	return row.text;
}

/* Its texts are the reader's, until the next row. */
struct stored_trial take_row_start(struct reader *reader)
{
	struct stored_trial trial = { .boot = take_text(reader) };

	trial.key = take_key(reader);
	trial.rep = take_count(reader, UINT_MAX);
	return trial;
}

struct stored_trial take_trial(struct reader *reader)
{
	struct stored_trial trial = take_row_start(reader);

	trial.pass = take_text(reader);
	trial.version = take_text(reader);
	for (const char *status = take_text(reader); !same(status, status_names[trial.status]);)
		if (trial.status++ == TRIAL_TIMED_OUT)
			reader_fail(reader, "bad status '%.40s'", status);
	trial.reason = take_text(reader);
	trial.pages = take_text(reader);
	trial.pages_as_asked = !same(take_text(reader), "no");
	trial.kernel_error = take_text(reader);
	return trial;
}

const char *sample_rows(const struct stored_trial *trial, const struct metrics *metrics)
{
	struct buf rows = { 0 };

	for_each(metric, metrics) {
		start_row(&rows, trial);
		csv_text(&rows, metric->name);
		csv_number(&rows, metric->value);
		csv_text(&rows, metric->unit);
		end_row(&rows);
	}
	return buf_text(&rows);
}

const char *tree_row(const struct stored_trial *trial, const char *tree)
{
	struct buf row = { 0 };

	start_row(&row, trial);
	csv_text(&row, tree);
	end_row(&row);
	return row.text;
}

const char *take_tree(struct reader *reader, struct tree *tree)
{
	const char *text = take_text(reader);

	if (!parse_tree(text, tree))
		reader_fail(reader, "the tree is damaged; restore the file, or remove it");
	return text;
}

const char *source_row(const char *frame, struct source source)
{
	struct buf row = { 0 };

	for_each_in(field, string_list(frame, source.file, source.hash, source.text))
		csv_text(&row, printable(*field));
	end_row(&row);
	return row.text;
}

struct source take_source(struct reader *reader)
{
	struct source source;

	source.file = printable(take_text(reader));
	source.hash = printable(take_text(reader));
	source.text = printable(take_text(reader));
	return source;
}

const char *fact_rows(const struct facts *facts)
{
	struct buf rows = { 0 };

	for_each(item, facts) {
		csv_text(&rows, item->key);
		csv_text(&rows, item->value);
		end_row(&rows);
	}
	return buf_text(&rows);
}

struct facts read_facts(const char *folder)
{
	struct reader reader = open_stored(folder, BOOT_FILE);
	struct facts facts = { 0 };

	while (next_row(&reader)) {
		const char *key = printable(take_text(&reader));

		add_stored_fact(&facts, key, printable(take_text(&reader)));
	}
	return facts;
}
