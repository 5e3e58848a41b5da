// SPDX-License-Identifier: GPL-2.0-only
/* A text file, without holding all of a large one in memory. */
#include <iconv.h>

#include "util/util.h"

#define MAX_FILE_BYTES (8 * GIB)
#define MAX_STREAM_BYTES GIB
#define RELEASE_STEP (4 * MIB)

static void convert_from_utf16(struct input *input)
{
	size_t left = input->end - input->text, room = 2 * left;
	char *from = (char *)input->text, *text = xalloc(room + 1), *to = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter == -1)
		reject("%s: this system cannot read UTF-16; save it as UTF-8", input->path);
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	if (left)
		reject("%s: damaged UTF-16 at byte %zu", input->path, (size_t)(from - input->text));
	input->text = text;
	input->end = to;
}

static bool is_utf16(const char *bytes, size_t len)
{
	return len >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
}

bool is_binary(const char *bytes, size_t len)
{
	return !is_utf16(bytes, len) && memchr(bytes, '\0', MIN(len, 64));
}

static void refuse_binary(const char *path, const char *bytes, size_t len)
{
	if (is_binary(bytes, len))
		reject("%s:1: this is not text; give a CSV file, or a folder of results", path);
}

struct input input_from(const char *path, const char *bytes, size_t len)
{
	struct input input = { .path = path, .text = bytes, .end = bytes + len };

	refuse_binary(path, bytes, len);
	if (is_utf16(bytes, len))
		convert_from_utf16(&input);
	while (input.end - input.text >= 3 && !memcmp(input.text, BYTE_ORDER_MARK, 3))
		input.text += 3;
	if (input.end > input.text && input.end[-1] == '\x1a') /* DOS's end-of-file mark */
		input.end--;
	return input;
}

static struct input read_stream(const char *path, int fd)
{
	struct buf bytes = { 0 };
	char chunk[64 * KIB];

	for (ssize_t len; (len = read(fd, chunk, sizeof(chunk))) > 0;) {
		buf_add(&bytes, chunk, len);
		refuse_binary(path, bytes.text, bytes.len);
		if (bytes.len > MAX_STREAM_BYTES)
			reject("%s: over the limit of %s for a pipe; save it as a file", path,
			       format_bytes(MAX_STREAM_BYTES));
	}
	close(fd);
	return input_from(path, buf_text(&bytes), bytes.len);
}

struct input open_input(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat info;

	if (fd < 0 || fstat(fd, &info))
		reject("cannot read %s: %m", path);
	if ((size_t)info.st_size > MAX_FILE_BYTES)
		reject("%s: %s is over the limit of %s for a file", path,
		       format_bytes(info.st_size), format_bytes(MAX_FILE_BYTES));

	void *mapping = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (mapping == MAP_FAILED)
		return read_stream(path, fd);
	close(fd);

	struct input input = input_from(path, mapping, info.st_size);

	input.mapping = mapping;
	input.mapped = info.st_size;
	return input;
}

const char *end_of_line(const char *line, const char *end)
{
	const char *limit = line + MIN((size_t)(end - line), MAX_ROW_BYTES + 1);

	while (line < limit && *line != '\n' && *line != '\r')
		line++;
	return line;
}

const char *skip_line_break(const char *at, const char *end)
{
	if (at == end)
		return end;
	return end - at >= 2 && at[0] == '\r' && at[1] == '\n' ? at + 2 : at + 1;
}

/* Drops the mapped pages that have been read, so that they do not add up in our RSS. */
void release_input_before(struct input *input, const char *position)
{
	const size_t offset = (uintptr_t)position - (uintptr_t)input->mapping;

	if (offset < input->mapped && offset > input->released + RELEASE_STEP) {
		madvise((char *)input->mapping + input->released, RELEASE_STEP, MADV_DONTNEED);
		input->released += RELEASE_STEP;
	}
}

void close_input(struct input *input)
{
	if (input->mapping)
		munmap(input->mapping, input->mapped);
}
