/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader has to know before trusting a verdict.  A form asks for the kinds that it shows. */
#ifndef FAULTLINE_NOTES_H
#define FAULTLINE_NOTES_H

#include "harness/words/words.h"

enum note_kind {
	NOTE_DRIFT = 1 << 0,	  /* of the machine's own speed */
	NOTE_DIFFERENCE = 1 << 1, /* between the two setups */
	NOTE_INCIDENT = 1 << 2,	  /* a kernel misbehaved */
	NOTE_UNJUDGED = 1 << 3,	  /* figures in other tools' files that got no verdict */
	NOTE_SIDE = 1 << 4,	  /* on one kernel's results */
	NOTE_POINT = 1 << 5,	  /* on the trials of one point */
	NOTE_INSTRUMENT = 1 << 6, /* what the values are, and what they do not show */
	NOTE_CELL = 1 << 7,	  /* a table has these below their rows */
	NOTE_PROVISIONAL = 1 << 8,
	NOTE_SUPPORT = 1 << 9, /* a counter helped to decide */
	NOTE_NOT_RUN = 1 << 10,
	NOTE_NOT_COMPARED = 1 << 11,
	NOTE_UNPAIRED = 1 << 12, /* a kernel that was left out */
	NOTE_SPELLING = 1 << 13, /* two names that may be one */

	NOTES_ON_IMPORT = NOTE_UNJUDGED | NOTE_SPELLING,
	NOTES_ON_DATA = NOTES_ON_IMPORT | NOTE_SIDE | NOTE_POINT,
	NOTES_ON_METHOD = NOTE_INSTRUMENT | NOTE_PROVISIONAL | NOTE_SUPPORT,
	NOTES_ON_GAPS = NOTE_NOT_RUN | NOTE_NOT_COMPARED,
	/* What a row of CSV or JSON says of its pair, and what is said beside the rows. */
	NOTES_IN_ROW = NOTE_DRIFT | NOTE_DIFFERENCE | NOTE_INCIDENT | NOTES_ON_IMPORT | NOTE_SIDE |
		       NOTE_INSTRUMENT,
	NOTES_FOR_SCRIPTS = NOTES_IN_ROW | NOTE_POINT | NOTE_CELL | NOTE_PROVISIONAL |
			    NOTE_UNPAIRED,
};

struct note {
	enum note_kind kind;
	const char *text;
	const struct pair *pair; /* of a difference */
};

DEFINE_LIST(notes, struct note);

struct notes pair_notes(const struct pair *pair);
struct notes side_notes(const struct dataset *data);
struct notes notes_without_pair(const struct comparison *comparison);
/* Each text once.  In the second, a difference names its two kernels. */
struct strings texts_of(struct notes notes, unsigned int kinds);
struct strings standalone_texts(struct notes notes, unsigned int kinds);
#define paragraph_of(notes, kinds) join(texts_of(notes, kinds), " ")

struct strings cell_caveats(const struct cell *cell);
struct strings point_caveats(const struct cell *cell); /* for a row with no text around it */
double machine_drift(const struct pair *pair);	       /* 0 if the controls stood still */

#endif
