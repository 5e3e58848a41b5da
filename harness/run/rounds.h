/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared by the files that run a campaign. */
#ifndef FAULTLINE_ROUNDS_H
#define FAULTLINE_ROUNDS_H

#include "harness/run/run.h"

/* A child of ours that drives one guest, or one boot of a host. */
struct driver {
	pid_t pid;		    /* 0 once it has ended */
	int turn;		    /* a socket to it */
	int console;		    /* in memory; 0 for a boot's first, which has console.log */
	struct boot_result *result; /* shared with it; its checks are not valid here */
};

/* One kernel of the campaign. */
struct kernel_state {
	const struct kernel *kernel;
	const char *id, *folder;
	struct strings crashed; /* workloads that later boots skip */
	double first_tried;	/* when a boot began that has been removed; or 0 */
	bool dropped, lost_a_guest;

	/* Of its latest boot. */
	const char *boot_folder;
	struct plan plan;
	LIST(struct driver) drivers;
	atomic_size_t *next_step; /* shared with them */
	bool went_down;
};

struct rounds {
	struct campaign *campaign;
	LIST(struct kernel_state) sides;
	const char *marker; /* a file that exists until the campaign has ended */
	unsigned int first_boot;
	double began;
	bool untimed; /* the round only gathers evidence */
	struct told *told;
	struct pool *results_pool; /* owns campaign->results, which each round replaces */
};

/* campaign.c */
struct facts boot_facts(const struct rounds *r, const struct kernel_state *side);

/* reuse.c */
void reuse_kept_trials(const struct rounds *r, struct kernel_state *side); /* shortens its plan */
void keep_new_trials(const struct rounds *r, const struct kernel_state *side);

/* resume.c */
unsigned int find_first_boot(const struct rounds *r);
bool is_finished_boot(const char *folder);
bool open_boot_folder(struct kernel_state *side, const char *name); /* false if it is finished */
void mark_finished(const struct kernel_state *side);

/* round.c */
void run_round(struct rounds *r, unsigned int round);

#endif
