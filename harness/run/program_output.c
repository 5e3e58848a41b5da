// SPDX-License-Identifier: GPL-2.0-only
/* The end of what a user's program printed, from a file that the trial's processes write to. */
#include "harness/run/run.h"
#include "lib/shm.h"

#define KEPT_BYTES (32 * KIB)

/* A program that prints without end must not fill the memory. */
void trim_output(int fd)
{
	struct stat info;

	if (fd >= 0 && !fstat(fd, &info) && info.st_size > (off_t)(2 * PICKED_BYTES))
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  info.st_size - (off_t)PICKED_BYTES);
}

/* NULL if there is none.  It will be shown on terminals, so it keeps no control character. */
const char *close_output(int fd)
{
	if (fd < 0)
		return NULL;

	const off_t skipped = MAX(lseek(fd, 0, SEEK_END) - (off_t)KEPT_BYTES, 0);
	char *text = xalloc(KEPT_BYTES + 1);
	const ssize_t len = pread(fd, text, KEPT_BYTES, skipped);
	struct buf kept = { 0 };

	close(fd);
	for (ssize_t i = 0; i < len; i++)
		text[i] = text[i] ?: '?';
	if (skipped)
		buf_printf(&kept, "[%lld bytes left out]\n", (long long)skipped);
	while (text && *text)
		buf_printf(&kept, "%s\n", printable(strsep(&text, "\n")));
	return kept.text;
}
