/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's folder, which knows the files that were written to it. */
#ifndef FAULTLINE_FOLDER_H
#define FAULTLINE_FOLDER_H

#include "harness/model/model.h"

struct folder {
	const char *path;
	int manifest;	      /* open for appending */
	struct strings files; /* that were written, within the folder */
	struct pool *pool;    /* owns their names */
};

/* folder.c */
struct folder open_folder(const char *path, const struct datasets *inputs); /* and clear it */
const char *make_data_folder(const struct folder *folder);
void list_file(struct folder *folder, const char *name, uint64_t hash); /* before it is there */
void move_aside(const struct folder *folder, const char *name);
void add_bytes(struct folder *folder, const char *name, const char *bytes, size_t len);
void add_file(struct folder *folder, const char *name, const char *text);

/* tarball.c */
const char *write_tarball(struct folder *folder); /* returns its name */

#endif
