/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps by which a result is worked out. */
#ifndef FAULTLINE_INTERNAL_H
#define FAULTLINE_INTERNAL_H

#include "harness/result/result.h"
#include "harness/store/store.h"

/* Keeps the expression's value, and frees all else that it allocates.  Pairs may be many. */
#define kept(copy, expression)                                                 \
	({                                                                     \
		struct pool *const scratch_ = pool_new();                      \
		const __auto_type kept_ = copy(in_pool(scratch_, expression)); \
                                                                               \
		pool_clear(scratch_);                                          \
		kept_;                                                         \
	})
#define kept_text(expression) kept(xstrdup, expression)
#define kept_texts(expression) kept(copy_texts, expression)
#define kept_cells(expression) kept(copy_cells, expression)

/* result.c */
struct strings copy_texts(struct strings texts);
struct cells copy_cells(struct cells cells);

/* conclusion.c: of one pair, or of all if it is NULL */
struct conclusion find_conclusion(const struct result *result, const struct pair *pair,
				  struct cells changes);

/* blame.c: what else may explain a difference, such as "on the same boot"; or NULL */
const char *other_setup(const struct pair *pair);
const char *other_explanation(const struct cell *cell); /* of one that both sides have */
#define OTHER_SETTINGS "with different settings"

bool has_other_settings(const struct pair *pair); /* of --setting */
bool share_a_boot(const struct pair *pair);

/* onset.c and unseen.c.  The cells are the headlines that were compared. */
const char *onset_sentence(const struct cell *cell, struct cells run); /* "" unless it is slower */
bool leans_to_loss(struct cells cells);
const char *unseen_text(struct cells cells);

/* differences.c, config.c, spellings.c, unjudged.c and gaps.c: the texts of notes */
struct strings list_differences(const struct pair *pair);
struct strings list_mixtures(const struct dataset *data);
struct strings config_differences(const struct pair *pair);
struct strings spelling_caveats(const struct pair *pair);
struct strings unjudged_notes(const struct pair *pair);
const char *largest_unjudged_move(const struct pair *pair); /* a sentence, or "" */
struct strings points_not_run(const struct pair *pair);
struct strings points_not_compared(const struct pair *pair);

/* notes.c */
const char *instrument_caveat(const struct dataset *data); /* or "" */

/* rerun.c */
struct rerun confirmation_of(const struct cell *finding);
void find_reruns(struct result *result);

/* series.c, selection.c and opening.c */
bool is_series(const struct comparison *comparison);
void find_patches(struct result *result);
void choose_plotted(struct result *result);
const char *subject_line(const struct result *result);
const char *opening_sentences(const struct result *result);

#endif
