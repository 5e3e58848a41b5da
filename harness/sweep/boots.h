/* SPDX-License-Identifier: GPL-2.0-only */
/* Running a plan under a kernel that has to be booted first. */
#ifndef FAULTLINE_BOOTS_H
#define FAULTLINE_BOOTS_H

#include "harness/sweep/sweep.h"
#include "setup/boot.h"

/* Either a guest or, if host.name is set, a real machine. */
struct testbed {
	struct guest guest;
	struct host host;
	double start_timeout;
	struct archive files;
	void (*await_turn)(void); /* while a booted guest is held; may be NULL */
};

/* testbed.c */
struct shape prepare_testbed(struct testbed *bed, const struct kernel *kernels, size_t count,
			     struct request *request);
void fit_testbed(struct testbed *bed, const struct plan *plan);
const char *describe_testbed(const struct testbed *bed);

/* boots.c */
enum boot_end { BOOT_FINISHED, BOOT_CRASHED, BOOT_NOT_STARTED, BOOT_LOST };

struct boot_result {
	enum boot_end end;
	struct tally tally;
};

/* Without a folder nothing is stored. */
struct boot_result run_boot(struct testbed *bed, const struct kernel *kernel,
			    const struct plan *plan, const char *folder, const struct facts *facts);

#endif
