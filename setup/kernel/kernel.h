/* SPDX-License-Identifier: GPL-2.0-only */
/* What --kernel names, and what can be learnt of it without booting it. */
#ifndef FAULTLINE_KERNEL_H
#define FAULTLINE_KERNEL_H

#include "util/util.h"

#define NO_INITRD "none" /* as --initrd's file: the kernel mounts its root by itself */

struct kernel {
	const char *label;
	const char *image; /* a file here; on a host, also a release installed there */
	const char *append, *initrd;
	const char *held; /* the file to boot, after hold_image(); NULL for a host's release */
};

DEFINE_LIST(kernels, struct kernel);

/* image.c */
const char *machine_arch(void);				/* uname -m */
const char *image_problem(const struct kernel *kernel); /* NULL if it looks bootable */
const char *image_version(const char *path);		/* "release (builder) build", or NULL */
void hold_image(struct kernel *kernel);
const char *image_id(const struct kernel *kernel);

/* zboot.c */
bool is_zboot(const char *head, size_t len);
void unpack_zboot(const char *path, struct buf *image); /* in place; dies if it cannot */

#endif
