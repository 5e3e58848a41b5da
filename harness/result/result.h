/* SPDX-License-Identifier: GPL-2.0-only */
/* What a comparison shows. */
#ifndef FAULTLINE_RESULT_H
#define FAULTLINE_RESULT_H

#include "harness/store/store.h"
#include "harness/words/causes.h"

struct no_finding {
	const char *verdict;
	const char *unseen; /* how large a loss may have been missed; or "" */
};

/* blame.c */
bool share_a_boot(const struct pair *pair);
const char *other_setup(const struct pair *pair);
const char *other_explanation(const struct cell *cell); /* of one that both sides have */

/* config.c */
struct strings config_differences(const struct pair *pair);

/* differences.c */
void add_mixtures(struct strings *list, const struct dataset *data);
struct strings list_differences(const struct pair *pair);

/* spellings.c */
struct strings spelling_caveats(const struct pair *pair);

/* unjudged.c */
struct strings unjudged_notes(const struct pair *pair);
const char *largest_unjudged_move(const struct pair *pair); /* a further sentence, or "" */

/* unseen.c */
struct no_finding nothing_found(const struct comparison *comparison, const struct pair *pair,
				bool all_is_well);

/* onset.c */
const char *onset_sentence(const struct cell *cell); /* "" unless it is slower */

/* notes.c */
struct strings side_notes(const struct dataset *data, bool with_points);
const char *engine_caveat(const struct pair *pair);	 /* or "" */
const char *provisional_caveat(const struct pair *pair); /* or "" */
const char *verdict_caveats(const struct pair *pair);	 /* those two and the like; or "" */
double machine_drift(const struct pair *pair);		 /* 0 if the controls stood still */
const char *drift_caveat(const struct pair *pair);	 /* or "" */
const char *unpaired_text(const struct dataset *data);
struct strings pair_notes(const struct pair *pair, bool with_points);
struct strings incident_lines(const struct dataset *data);
struct strings pair_caveats(const struct pair *pair, bool with_points);
struct strings cell_caveats(const struct cell *cell);
struct strings point_caveats(const struct cell *cell);
struct strings all_caveats(const struct comparison *comparison);

#endif
