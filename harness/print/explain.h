/* SPDX-License-Identifier: GPL-2.0-only */
/* The evidence of two kernels, side by side. */
#ifndef FAULTLINE_EXPLAIN_H
#define FAULTLINE_EXPLAIN_H

#include "harness/print/print.h"

/* Without workloads, those of all. */
struct cells cells_to_explain(const struct comparison *comparison, struct strings workloads);
const char *explanation_as_text(const struct comparison *comparison, struct cells cells, bool all);
const char *explanation_for_scripts(struct cells cells, bool json);

#endif
