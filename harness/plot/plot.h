/* SPDX-License-Identifier: GPL-2.0-only */
/* A result as pictures.  Each has a script and its data, so that gnuplot alone can redraw it. */
#ifndef FAULTLINE_PLOT_H
#define FAULTLINE_PLOT_H

#include "harness/folder/folder.h"
#include "harness/result/result.h"

struct plot {
	const char *name, *title, *script;
	bool is_repeat; /* it shows nothing that the others do not */
};

DEFINE_LIST(plots, struct plot);

struct plots plot_result(const struct result *result, struct folder *folder); /* those drawn */

#endif
