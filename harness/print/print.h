/* SPDX-License-Identifier: GPL-2.0-only */
/* A result as text. */
#ifndef FAULTLINE_PRINT_H
#define FAULTLINE_PRINT_H

#include "harness/result/result.h"
#include "harness/words/fields.h"

/* checklist.c */
void print_checklist(const struct plan *plan, const struct checks *checks);

/* table.c */
struct strings unmeasured_lines(const struct pair *pair, bool with_incomparable);
void add_table(struct buf *out, const struct pair *pair);
void add_sides(struct buf *out, const struct pair *pair);
void add_caveats(struct buf *out, const struct pair *pair);

#endif
