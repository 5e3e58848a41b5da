/* SPDX-License-Identifier: GPL-2.0-only */
/* From datasets to a folder that can be attached to a bug report. */
#ifndef FAULTLINE_REPORT_H
#define FAULTLINE_REPORT_H

#include "harness/compare/compare.h"

struct report_options {
	const char *introduced;
	bool anonymize;
	struct compare_options compare;
	const char *(*reproducer)(const struct cell *cell); /* its source, or NULL */
};

struct plot {
	const char *name, *title;
};

struct report {
	const struct report_options *options;
	const char *folder;
	struct comparison comparison;
	struct cells findings;	  /* the most important first */
	const struct cell *worst; /* NULL if nothing is slower */
	bool has_reproducer;
	struct strings raw_paths; /* of each side's copy, within the folder */
	LIST(struct plot) plots;
	struct strings files; /* that were written, within the folder */
};

/* report.c */
void write_report(const struct datasets *sides, const struct report_options *options,
		  const char *folder);

/* folder.c */
void remove_earlier_report(const char *folder, const struct datasets *sides);
void make_room_for(const struct report *report, const char *name);
void add_bytes(struct report *report, const char *name, const char *bytes, size_t len);
void add_file(struct report *report, const char *name, const char *text);
void write_manifest(const struct report *report);

/* sweeps.c: points that differ on one axis only */
struct sweep {
	const char *axis;
	const struct dataset *data;	     /* whose records these are */
	LIST(const struct record *) records; /* in the axis's order */
};

struct sweeps {
	struct sweep *at;
	size_t n;
};

const struct series *headline_of(const struct dataset *data, const struct record *record);
struct sweeps find_sweeps(const struct dataset *data, const char *axis); /* lone points too */
struct sweep sweep_through(const struct dataset *data, const struct record *record,
			   const char *axis);
const struct cell *headline_cell(const struct comparison *comparison, const struct pair *pair,
				 const struct record *base);

/* story.c */
const char *subject_line(const struct report *report);
const char *lead_sentence(const struct report *report);
const struct cell *leading_cell(const struct report *report);	/* of that sentence; or NULL */
const struct dataset *misbehaving(const struct report *report); /* the last such side; or NULL */
const struct incident *leading_incident(const struct dataset *data);
const char *onset_sentence(const struct report *report, const struct cell *cell);
const char *machine_line(const struct dataset *data);

/* trace.c, matrix.c, repeat.c, mail.c and html.c */
void add_trace(struct buf *out, const struct dataset *data, const struct incident *incident);
void add_commands(struct buf *out, const struct report *report);
void add_matrices(struct buf *out, const struct comparison *comparison, const struct pair *pair);
const char *compose_mail(const struct report *report);
const char *compose_page(const struct report *report, const char *mail);

/* plot_sweep.c, plot_change.c and plot_summary.c.  The variables' data goes to `file`. */
#define TITLE_WIDTH 88

const char *sweep_title(const struct sweep *sweep);
const char *sweep_variables(struct report *report, const struct sweep *sweep, const char *file);
void plot_all_sweeps(struct report *report);
struct cells leading_cells(const struct report *report, size_t most);
const char *change_variables(struct report *report, const struct cells *cells, const char *file,
			     size_t name_width);
void plot_change(struct report *report);
void plot_summary(struct report *report);

/* gnuplot.c */
const char *gnuplot_string(const char *text);
const char *drawing(const char *name); /* of plots/ */
void add_array(struct buf *variables, const char *name, const struct strings *texts);
const char *kernel_name(const struct dataset *data);
void write_script(struct report *report, const char *name, const char *title, const char *variables,
		  const char *body);
void draw_plots(struct report *report);

/* raw.c and anonymize.c */
struct scrubber {
	struct facts names; /* each with what replaces it */
};

struct scrubber make_scrubber(const struct datasets *sides);
const char *scrub(const struct scrubber *scrubber, const char *text);
struct archive collect_raw_data(const struct datasets *sides, const struct scrubber *scrubber,
				struct strings *paths);

#endif
