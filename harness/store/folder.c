// SPDX-License-Identifier: GPL-2.0-only
/* A boot's folder.  Files only grow, by whole rows, and a finished trial is on disk at once. */
#include "harness/store/store.h"

struct appended {
	const char *path;
	int fd;
	off_t old_size;
};

static bool append(struct appended *to, const char *folder, enum stored_file file, const char *text)
{
	to->path = stored_path(folder, file);
	to->fd = open_to_write(to->path, O_APPEND);
	TEMP_FAILURE_RETRY(flock(to->fd, LOCK_EX)); /* a boot may have several guests */
	to->old_size = lseek(to->fd, 0, SEEK_END);
	if (!to->old_size)
		text = format("%s%s", stored_header(file), text);
	return to->fd >= 0 && write_all(to->fd, text, strlen(text));
}

/* After a failed write, truncates the files to their old sizes so that no half row remains. */
static void commit(const struct appended *parts, size_t count, bool written)
{
	for (size_t i = 0; written && i < count; i++)
		written = fdatasync(parts[i].fd) == 0 || errno == EINVAL;

	const int cause = errno;

	for (size_t i = 0; i < count; i++) {
		if (!written && parts[i].fd >= 0 &&
		    (parts[i].old_size ? ftruncate(parts[i].fd, parts[i].old_size) :
					 !remove_guarded(parts[i].path)))
			say("%s may end in half a row, which readers leave out.", parts[i].path);
		close(parts[i].fd);
	}
	if (!written)
		die("cannot write %s: %s; finished trials are kept, and the same command resumes",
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

static int open_cut_to(const char *path, off_t size)
{
	const int fd = open_to_write(path, 0);

	if (fd < 0 || ftruncate(fd, size))
		die("cannot write %s: %m", path);
	return fd;
}

/* A crash can leave half a row, which the next row must not be joined to. */
void store_repair(const char *folder)
{
	for (enum stored_file file = SAMPLES_FILE; file <= ADDRESSES_FILE; file++) {
		const char *path = stored_path(folder, file);
		struct buf text = { 0 };

		if (!read_guarded(path, &text) || !text.len)
			continue;

		const char *newline = memrchr(text.text, '\n', text.len);
		struct reader reader = reader_for(input_from(path, text.text, text.len), file);

		while (next_row(&reader))
			;
		if (reader.cut_short)
			close(open_cut_to(path, newline ? newline + 1 - text.text : 0));
		if (!reader.cut_short && newline != text.text + text.len - 1)
			store_append(folder, file, "\n");
		xfree(text.text);
	}
}

void store_config(const char *folder, const char *config)
{
	write_text(format("%s/config.txt", folder), config);
}

const char *stored_config(const struct dataset *data)
{
	struct buf config = { 0 };

	for_each(folder, &data->folders)
		if (read_guarded(format("%s/config.txt", *folder), &config))
			return config.text;
	return NULL;
}

int store_console(const char *folder)
{
	return open_cut_to(format("%s/console.log", folder), 0);
}

void store_more_console(const char *folder, struct buf log)
{
	const int fd = open_to_write(format("%s/console.log", folder), O_APPEND);

	if (fd < 0 || !write_all(fd, log.text, log.len))
		die("cannot write %s/console.log: %m", folder);
	close(fd);
}

void store_emulator_crash(const char *folder, unsigned int number)
{
	const char *log = format("%s/emulator-crash-%u.log", folder, number);

	if (!rename_guarded(format("%s/console.log", folder), log))
		die("cannot write %s: %m", log);
}

void store_discard(const char *folder)
{
	for (enum stored_file file = 0; file < NR_STORED_FILES; file++)
		remove_guarded(stored_path(folder, file));
}

bool is_boot_folder(const char *folder)
{
	return exists(stored_path(folder, SAMPLES_FILE)) || exists(stored_path(folder, BOOT_FILE));
}
