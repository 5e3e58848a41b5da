/* SPDX-License-Identifier: GPL-2.0-only */
/* Every word, table and picture that a person reads of the results. */
#ifndef FAULTLINE_REPORT_H
#define FAULTLINE_REPORT_H

#include "harness/stats/history.h"
#include "harness/print/explain.h"
#include "harness/privacy/privacy.h"

/* words.c */
#define NOT_ALL_COMPARED "not all that was planned was compared"

#define MANY_KERNELS 4 /* from which on they are also shown as a history */

/* fields.c */
/* brief.c and result.c */
struct cells brief_cells(const struct comparison *comparison, struct cells findings, size_t max);
void add_brief_table(struct buf *out, struct cells cells, size_t findings);
#define SUSPECTS_HEADING "Suspects, which noise could still explain"
struct cells leading_suspects(const struct comparison *comparison, const struct pair *pair);
const char *how_to_settle(const struct cell *cell);
void add_suspect(struct buf *out, const struct cell *cell, const char *where);
void add_results(struct buf *out, const struct comparison *comparison);

/* table.c, text.c and formats.c */
enum length { BRIEF, IN_FULL }; /* BRIEF: of a large table, only the findings */

void add_values(struct buf *out, const struct dataset *data);
void say_unpaired(const struct comparison *comparison);
const char *comparison_as_text(const struct comparison *comparison, enum length length);
const char *comparison_as_csv(const struct comparison *comparison);
const char *comparison_as_json(const struct comparison *comparison);
const char *history_as_csv(const struct history *history);
const char *history_as_json(const struct history *history);

/* history.c and series.c */
const char *line_name(const struct history_line *line);
const char *step_remarks(const struct history *history, const struct history_step *step);
struct strings history_caveats(const struct history *history);
const char *history_method(const struct history *history);
const char *history_result(const struct history *history);
const char *history_as_text(const struct history *history);
bool is_series(const struct comparison *comparison);
const char *base_title(const struct comparison *comparison);
void add_series(struct buf *out, const struct comparison *comparison);

struct report_options {
	const char *introduced;
	bool no_anonymize;
	struct compare_options compare;
	const char *(*reproducer)(const struct cell *cell); /* its source, or NULL */
	importer *import;
};

struct plot {
	const char *name, *title, *script;
};

DEFINE_LIST(known_sweeps, struct sweeps); /* of each kernel and axis that was asked for */

struct report {
	struct pool *pool;	 /* owns the plots and the files' names */
	struct pool *scratch;	 /* cleared after each step that uses it */
	struct aliases *aliases; /* NULL with --no-anonymize */
	const struct report_options *options;
	const char *folder;
	int manifest;			 /* open for appending */
	struct comparison all;		 /* of every kernel with the first */
	struct history *history;	 /* NULL if the kernels are few, a series or a fleet */
	bool history_leads;		 /* the report has its verdicts */
	const struct history_step *step; /* of `worst`, in a history; or NULL */
	struct comparison comparison;	 /* that the report is about: `all`, or a history's story */
	struct cells findings;		 /* the most important first */
	const struct cell *worst;	 /* NULL if nothing is slower */
	const struct cell *lead;	 /* the first finding or suspected loss; or NULL */
	struct known_sweeps *sweeps;
	const char *reproducer;	  /* its source, or NULL */
	struct strings raw_paths; /* of each input's copy, within the folder */
	LIST(struct plot) plots;  /* that are drawn */
	bool summary_is_curves;	  /* it shows nothing that they do not */
	struct map plot_paths;	  /* of those and the rest */
	struct strings files;	  /* that were written, within the folder */
};

/* report.c and tarball.c */
#define has_history_files(report) ((report)->history && (report)->all.sides.n >= MANY_KERNELS)
const char *write_tarball(struct report *report); /* returns its name */
void write_report(struct datasets sides, const struct report_options *options, const char *folder);

/* folder.c */
void clear_folder(struct report *report, const struct datasets *sides);
const char *make_data_folder(const struct report *report);
void list_file(struct report *report, const char *name, uint64_t hash); /* before it is there */
void move_aside(const struct report *report, const char *name);
void add_bytes(struct report *report, const char *name, const char *bytes, size_t len);
void add_file(struct report *report, const char *name, const char *text);

/* lead.c */
const char *subject_line(const struct report *report);
const char *lead_sentence(const struct report *report);
const struct cell *find_leading_cell(const struct report *report);  /* of that sentence; or NULL */
const struct pair *leading_pair(const struct report *report);	    /* NULL for one kernel */
const struct dataset *side_with_error(const struct report *report); /* the last; or NULL */
const struct incident *leading_incident(const struct dataset *data);

/* setup.c */
void add_kernels(struct buf *out, const struct report *report, size_t max, bool in_full);
void add_machine(struct buf *out, const struct dataset *base);
struct strings mail_notes(const struct report *report);
void add_notes(struct buf *out, struct strings notes, size_t max);

/* curves.c */
DEFINE_LIST(pairs, const struct pair *);

struct curve {
	struct sweep sweep;
	size_t index, workload; /* in the order of the results */
	size_t workload_points;
	bool is_ours;	      /* its workload is, by name */
	size_t workload_rank; /* by its leading finding; SIZE_MAX if it has none */
	bool has_finding;
	bool has_lead; /* its workload's leading finding */
	bool is_main;  /* it has that, or is the longest of its workload and mode */
};

DEFINE_LIST(curves, struct curve);

struct sweeps sweeps_along(const struct report *report, const struct dataset *data,
			   const char *axis);
/* The sweeps along an axis that are worth showing, the most important first. */
struct curves choose_curves(const struct report *report, const struct dataset *base,
			    const char *axis);
struct curves first_curves(
	const struct report *report); /* by tasks; or if there are none, by size */
struct sweeps leading_sweeps(struct curves curves, size_t max); /* workload by workload */
const struct dataset *leading_base(const struct report *report);
/* Those with that base, or all of a series.  The leading one is never left out. */
struct pairs pairs_with(const struct report *report, const struct comparison *comparison,
			const struct dataset *base, size_t max);

/* trace.c, matrix.c, repeat.c, mail.c and html.c */
void add_trace(struct buf *out, const struct dataset *data, const struct incident *incident);
const char *this_program(void); /* as the user can type it here */
void add_confirmation(struct buf *out, const struct cell *finding, const char *program);
const char *point_options(const struct point_key *key);
void add_commands(struct buf *out, const struct report *report, bool in_full);
void add_matrix(struct buf *out, struct sweeps sweeps, struct pairs pairs, bool with_values);
const char *compose_mail(const struct report *report);
const char *compose_page(const struct report *report, const char *mail);

/* plot_*.c.  The variables' data goes to `file`. */
#define MAX_CURVES_IN_PANEL 8
#define plot_subtitle(data)                                                    \
	((data)->measure->limit ? format("Note: %s", (data)->measure->limit) : \
				  shortened(machine_line(data), 88))
#define plot_title(title, data) \
	format("%s . \"\\n\" . %s", gnuplot_string(title), gnuplot_string(plot_subtitle(data)))

/* Sweeps of one base along one axis, under a legend.  Sizes are in pixels. */
struct panels {
	struct sweeps sweeps;
	struct pairs pairs;
	size_t across, width, row_height, top;
	size_t bottom; /* set by sweep_variables() */
};

const char *sweep_title(const struct sweep *sweep);
struct panels arrange_panels(struct sweeps sweeps, struct pairs pairs);
const char *sweep_variables(struct report *report, struct panels *panels, const char *file);
void plot_curves(struct report *report);
void plot_all_sweeps(struct report *report);
struct cells leading_cells(const struct report *report, size_t max);
const char *change_variables(struct report *report, const struct cells *cells, const char *file,
			     size_t name_width);
void plot_heat_maps(struct report *report);
void plot_change(struct report *report);
void plot_history(struct report *report, const struct history *history);
void plot_summary(struct report *report);

/* gnuplot.c */
const char *gnuplot_string(const char *text);
const char *drawable(const char *line); /* as a PNG has it */
const char *shortened_to_draw(const char *text, size_t width);
const char *drawing(const char *name); /* of plots/ */
#define add_string(to, name, text) buf_printf(to, name " = %s\n", gnuplot_string(text))
void add_array(struct buf *variables, const char *name, const struct strings *texts);
/* A plot that shows no finding is not drawn: its script and data go into this folder. */
#define UNDRAWN_FOLDER "more"
#define MAX_PLOTS 200
const char *plot_path(struct report *report, const char *title, const char *kind, bool drawn);
void write_script(struct report *report, const char *path, const char *title, const char *variables,
		  const char *body);
void draw_plots(struct report *report);

/* raw.c */
struct datasets copy_raw_data(struct report *report, const struct datasets *sides);
void write_imported_values(struct report *report);

/* disclosure.c */
void say_what_is_sent(const struct report *report);

#endif
