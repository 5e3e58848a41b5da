// SPDX-License-Identifier: GPL-2.0-only
/* A boot's folder.  Files only grow, by whole rows, and a finished trial is on disk at once. */
#include <fcntl.h>

#include "harness/results/results.h"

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
	[KERNEL_LOG_FILE] = { "kernel.log", "" },
};

struct appended {
	const char *path;
	int fd;
	off_t old_size;
};

const char *stored_header(enum stored_file file)
{
	return files[file].header;
}

static const char *path_of(const char *folder, enum stored_file file)
{
	return format("%s/%s", folder, files[file].name);
}

static bool append(struct appended *to, const char *folder, enum stored_file file, const char *text)
{
	to->path = path_of(folder, file);
	to->fd = open(to->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	to->old_size = lseek(to->fd, 0, SEEK_END);
	if (!to->old_size) {
		give_to_user(to->path);
		text = format("%s%s", files[file].header, text);
	}
	return to->fd >= 0 && write_all(to->fd, text, strlen(text));
}

/* On a full disk, takes back what did not fit, so that the files stay whole. */
static void commit(const struct appended *parts, size_t count, bool written)
{
	for (size_t i = 0; written && i < count; i++)
		written = fdatasync(parts[i].fd) == 0 || errno == EINVAL;

	const int cause = errno;

	for (size_t i = 0; i < count; i++) {
		if (!written && parts[i].fd >= 0 &&
		    (parts[i].old_size ? ftruncate(parts[i].fd, parts[i].old_size) :
					 unlink(parts[i].path)))
			say("%s may end in half a row, which readers leave out.", parts[i].path);
		close(parts[i].fd);
	}
	if (!written)
		die(EXIT_UNMEASURED,
		    "cannot write %s: %s; finished trials are kept, and the same command resumes",
		    parts[count - 1].path, strerror(cause));
}

void store_append(const char *folder, enum stored_file file, const char *text)
{
	struct appended part;

	commit(&part, 1, append(&part, folder, file, text));
}

void store_trial(const char *folder, const char *samples, const char *trial)
{
	struct appended parts[2];

	if (!append(&parts[0], folder, SAMPLES_FILE, samples))
		commit(parts, 1, false);
	commit(parts, 2, append(&parts[1], folder, TRIALS_FILE, trial));
}

/* A crash can leave half a row, which the next row must not be joined to. */
void store_repair(const char *folder)
{
	for (enum stored_file file = SAMPLES_FILE; file <= PLAN_FILE; file++) {
		const char *path = path_of(folder, file);
		struct buf text = { 0 };

		if (!read_bytes(path, &text) || !text.len || text.text[text.len - 1] == '\n')
			continue;

		const char *newline = memrchr(text.text, '\n', text.len);
		struct input input = input_from(path, text.text, text.len);
		struct csv *csv = xalloc(sizeof(*csv));
		const bool has_header = newline && csv_open(csv, &input, FORMAT_COLUMN);

		while (has_header && csv_next(csv))
			;
		if (has_header && !csv->cut_short)
			store_append(folder, file, "\n");
		else if (truncate(path, newline ? newline + 1 - text.text : 0))
			die(EXIT_UNMEASURED, "cannot repair %s: %s", path, strerror(errno));
		xfree(text.text);
	}
}

static const char *crash_log(const char *folder, unsigned int number)
{
	return format("%s/emulator-crash-%u.log", folder, number);
}

void store_emulator_crash(const char *folder, unsigned int number)
{
	if (rename(format("%s/console.log", folder), crash_log(folder, number)))
		die(EXIT_UNMEASURED, "cannot write %s: %s", crash_log(folder, number),
		    strerror(errno));
	for (enum stored_file file = 0; file < ARRAY_SIZE(files); file++)
		unlink(path_of(folder, file));
}

unsigned int count_emulator_crashes(const char *folder)
{
	unsigned int count = 0;

	while (exists(crash_log(folder, count + 1)))
		count++;
	return count;
}

const char *facts_as_rows(const struct facts *facts)
{
	struct buf rows = { 0 };

	for_each(item, facts) {
		csv_text(&rows, item->key);
		csv_text(&rows, item->value);
		csv_end_versioned(&rows);
	}
	return buf_text(&rows);
}

struct facts read_facts(const char *folder)
{
	const char *path = path_of(folder, BOOT_FILE);
	struct facts facts = { 0 };
	struct csv csv;

	if (!exists(path))
		return facts;

	struct input input = open_input(path);

	if (csv_open(&csv, &input, "key,value"))
		while (csv_next(&csv))
			add_fact(&facts, printable(csv_get(&csv, "key")),
				 printable(csv_get(&csv, "value")));
	close_input(&input);
	return facts;
}

bool is_boot_folder(const char *folder)
{
	return exists(path_of(folder, SAMPLES_FILE)) || exists(path_of(folder, BOOT_FILE));
}
