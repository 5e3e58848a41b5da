// SPDX-License-Identifier: GPL-2.0-only
/* FNV-1a.  Stored results hold these hashes, so the function must not change. */
#include "util/util.h"

#define HASH_START 0xcbf29ce484222325

static uint64_t hash_more(uint64_t hash, const void *data, size_t len)
{
	const unsigned char *bytes = data;

	for (size_t i = 0; i < len; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3;
	return hash;
}

/* A last mix, so that every bit depends on the final bytes. */
static uint64_t hash_end(uint64_t hash)
{
	hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

uint64_t hash_bytes(const void *data, size_t len)
{
	return hash_end(hash_more(HASH_START, data, len));
}

const char *hash_text(const char *text)
{
	return format("%016llx", (unsigned long long)hash_bytes(text, strlen(text)));
}

uint64_t hash_file(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t hash = HASH_START;
	char chunk[16 * KIB];
	ssize_t len;

	if (fd < 0)
		return 0;
	while ((len = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0)
		hash = hash_more(hash, chunk, len);
	close(fd);
	return len ? 0 : hash_end(hash);
}
