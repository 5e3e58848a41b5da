/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared by the files that run git. */
#ifndef FAULTLINE_GIT_H
#define FAULTLINE_GIT_H

#include "setup/kernel/kernel.h"

struct answer {
	const char *text, *error; /* text is NULL if git failed */
};

struct answer run_git(struct strings argv, int input); /* -1 is no input */
const char *or_die(struct answer answer);
const char *object_folder(const struct repository *repo);
/* The start of a command that works on a folder and an index of our own. */
struct strings git_in_folder(const struct repository *repo, const char *folder, const char *index,
			     struct strings variables);

#endif
