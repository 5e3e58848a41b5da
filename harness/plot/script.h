/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a script: its variables from here, and its drawing from plots/. */
#ifndef FAULTLINE_SCRIPT_H
#define FAULTLINE_SCRIPT_H

#include "harness/plot/plot.h"

#define MAX_PLOTS 200
#define SUBTITLE_WIDTH 88

/* All the pictures of one report. */
struct gallery {
	const struct result *result;
	struct folder *folder;
	struct plots drawn;
	struct map paths;  /* of those and the rest */
	struct pool *pool; /* owns both */
};

struct script {
	struct buf fixed;
	struct buf by_format; /* the variables that differ between PNG and SVG */
	struct map arrays;
	LIST(size_t) lengths; /* of those */
};

/* script.c */
size_t drawn_width(const char *text); /* in characters */
const char *shortened_to_draw(const char *text, size_t width);
const char *tick_label(const char *text);
const char *unit_label(const char *unit);
const char *subtitle_of(const struct dataset *data);
void set_integer(struct script *script, const char *name, long value);
void set_real(struct script *script, const char *name, double value);
void set_text(struct script *script, const char *name, const char *text);
void append_real(struct script *script, const char *array, double value);
void append_text(struct script *script, const char *array, const char *text);
void append_texts(struct script *script, const char *array, struct strings texts);
const char *drawing(const char *name); /* of plots/ */
/* A plot that shows no finding is not drawn.  Its path then lies in a folder. */
const char *plot_path(struct gallery *gallery, const char *title, const char *kind, bool drawn);
void write_script(struct gallery *gallery, const char *path, const char *title,
		  const struct script *script, const char *body);

/* sweep.c: sweeps of one base along one axis, under a legend.  Sizes are in pixels. */
struct panels {
	struct sweeps sweeps;
	struct pairs pairs;
	size_t across, width, row_height, top;
};

struct panels arrange_panels(struct sweeps sweeps, struct pairs pairs);
/* These two write their data to `file`.  The first returns where the panels end. */
size_t add_panels(struct gallery *gallery, struct script *script, const struct panels *panels,
		  const char *file);
void add_changes(struct gallery *gallery, struct script *script, struct cells cells,
		 const char *file, size_t name_width);

/* A file for each picture */
void plot_summary(struct gallery *gallery);
void plot_curves(struct gallery *gallery);
void plot_history(struct gallery *gallery, const struct history *history);
void plot_change(struct gallery *gallery);
void plot_flame_graph(struct gallery *gallery);
void plot_heat_maps(struct gallery *gallery);
void plot_all_sweeps(struct gallery *gallery);

#endif
