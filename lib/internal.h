/* SPDX-License-Identifier: GPL-2.0-only */
/* Private to lib/. */
#ifndef FAULTLINE_INTERNAL_H
#define FAULTLINE_INTERNAL_H

#include "lib/shm.h"
#include "lib/workload.h"

extern struct shm *shm;

void run_worker(const struct workload *workload, struct slot *slot);
void end_trial(enum trial_status status, const char *reason);
void bind_task(unsigned int task);
void visit_every_cpu(void);
void save_allowed_cpus(void);
void save_folio_counts(void);
void unpin_task(void);
void start_bystanders(unsigned int worker);

#define FOLIO_UNSEEN SIZE_MAX				  /* only root can see folios */
size_t largest_file_folio(const void *start, size_t len); /* in pages; 0 if no file is mapped */
void note_interleaving(struct slot *slot, const void *start, size_t len, size_t file_folio);

#endif
