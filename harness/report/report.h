/* SPDX-License-Identifier: GPL-2.0-only */
/* Every word, table and picture that a person reads of the results. */
#ifndef FAULTLINE_REPORT_H
#define FAULTLINE_REPORT_H

#include "harness/stats/history.h"
#include "harness/store/store.h"

/* words.c */
extern const char *const verdict_names[];
const char *figure(double value); /* three digits: 0.46, 1.23M */
const char *quantity(double value, const char *unit);
#define is_under_floor(value, of) ((of)->floor && (value) < 1.0001 * (of)->floor)
#define label_of(cell, side) (side_of(cell, side)->label)
#define title_of_side(cell, side) (side_of(cell, side)->title ?: label_of(cell, side))
#define is_factor(cell) (fabs((cell)->test.change) >= M_LN2) /* from 2x on, it is put as one */
#define which_is_better(unit) (direction_of(unit) > 0 ? "higher is better" : "lower is better")
#define side_text(cell, side) quantity(side_value(cell, side), (cell)->unit)
#define workload_fact(data, key, name) dataset_fact(data, format(name ".%s", (key)->workload))
const char *boots_measured(const struct dataset *data); /* "3 boots", "2 to 4 boots" */
const char *workload_name(const struct point_key *key);
struct strings distinct_settings(const struct dataset *data, const struct point_key *key);
const char *pair_title(const struct pair *pair); /* its other kernel, and in a fleet its host */
const char *pages_obtained(const struct record *record); /* "2M THP pages"; or "" */
const char *pages_text(const struct cell *cell);	 /* the same, of both sides */
const char *point_name(const struct dataset *data, const struct point_key *key, const char *except);
const char *task_noun(const struct dataset *data, const struct point_key *key); /* "children" */
const char *name_with_tasks(const struct dataset *data, const struct point_key *key);
const char *metric_name(const char *metric);
const char *cell_name(const struct cell *cell);
const char *amount_text(const struct cell *cell, double change, bool as_factor); /* "56%" */
const char *loss_text(const struct cell *cell);	    /* the largest that its interval allows */
const char *bound_text(const struct cell *cell);    /* "at most 8% slower" */
const char *worse_words(const struct quantity *of); /* "slower", "more instructions" */
const char *direction_word(const struct cell *cell);
const char *short_change(const struct cell *cell);	/* as below, without "instructions" */
const char *interval_in_words(const struct cell *cell); /* "41..73%" */
const char *change_in_words(const struct cell *cell);	/* "56% slower" */
const char *tasks_of_run(struct cells run);		/* "16 to 192 tasks" */
const char *changes_of_run(struct cells run);		/* "34% to 45% slower" */
const char *change_as_predicate(const struct cell *cell, bool sure); /* "is 56% slower" */
const char *percent_text(const struct cell *cell, double log_ratio);
const char *mismatch_text(const struct cell *cell); /* "" if it is comparable */
const char *interval_text(const struct cell *cell);
const char *verdict_counts(const struct comparison *comparison, const struct pair *pair);
const char *incident_text(const struct dataset *data, const struct incident *incident);
void add_wrapped(struct buf *out, const char *first_prefix, const char *text); /* to MAIL_WIDTH */
#define add_wrappedf(out, prefix, ...) add_wrapped(out, prefix, format(__VA_ARGS__))
#define MAIL_WIDTH 78
#define NOT_ALL_COMPARED "not all that was planned was compared"
bool fits_column(const char *text, size_t width);
size_t count_lines(const char *text);

#define MANY_KERNELS 4 /* from which on they are also shown as a history */

/* titles.c and order.c */
DEFINE_LIST(keys, const struct point_key *);

void give_titles(const struct datasets *sides);
const char *kernel_name(const struct dataset *data);
struct indices reading_order(struct keys keys);
struct cells in_reading_order(struct cells cells);
struct cells cells_of(const struct cell_array *array);

/* unjudged.c */
struct strings unjudged_notes(const struct pair *pair);
const char *largest_unjudged_move(const struct pair *pair); /* a further sentence, or "" */

/* unseen.c: of one pair, or of all if it is NULL */
struct no_finding {
	const char *verdict;
	const char *unseen; /* how large a loss may have been missed; or "" */
};

struct no_finding nothing_found(const struct comparison *comparison, const struct pair *pair,
				bool all_is_well);

/* onset.c */
const char *onset_sentence(const struct cell *cell); /* "" unless it is slower */

/* differences.c, config.c, spellings.c, causes.c and checklist.c */
struct strings items_added(const char *base, const char *other, const char *separators);
void add_mixtures(struct strings *list, const struct dataset *data);
struct strings list_differences(const struct pair *pair);
struct strings config_differences(const struct pair *pair);
struct strings spelling_caveats(const struct pair *pair);
const char *operation_name(const struct cell *cell);
struct strings cause_lines(const struct cell *cell, const struct cause_list *causes);
const char *plain_name(const char *metric);
const char *signed_quantity(double change, const char *unit);
const char *time_unit(const struct cell *cell);
struct strings missing_lines(const struct cell *cell); /* the passes that did not run, and why */
struct strings evidence_caveats(const struct cell *cell);
struct strings leading_causes(const struct cell *cell); /* two or three; none for NULL */
const char *function_name(const char *metric);
struct cause_list counted_functions(const struct cell *cell); /* none but for a count by function */
struct strings causes_in_brief(const struct cell *cell);      /* one or two */
void add_causes(struct buf *out, const struct cell *cell);    /* all */
void print_checklist(const struct plan *plan, const struct checks *checks);

/* blame.c: what else may explain a difference, such as "on the same boot"; or NULL */
bool share_a_boot(const struct pair *pair);
const char *other_setup(const struct pair *pair);
const char *other_explanation(const struct cell *cell); /* of one that both sides have */

/* sharing.c.  A line is named as in its metric. */
const char *line_title(const char *line); /* "the line of mmap_lock" */
struct strings sharing_lines(const struct dataset *data, const struct record *record,
			     const char *line, size_t max_ends);
void add_ends(struct buf *out, const char *indent, const struct dataset *data,
	      const struct record *record, const char *line);
void add_shared_lines(struct buf *out, const struct dataset *data, const struct record *record);

/* caveats.c.  with_points: also the notes on single points. */
const char *failure_text(const struct record *record);	 /* "5 of 6 trials timed out" */
const char *engine_caveat(const struct pair *pair);	 /* or "" */
const char *provisional_caveat(const struct pair *pair); /* or "" */
const char *verdict_caveats(const struct pair *pair);	 /* those two and the like; or "" */
double machine_drift(const struct pair *pair);		 /* 0 if the controls stood still */
const char *drift_caveat(const struct pair *pair);	 /* or "" */
struct strings incident_lines(const struct dataset *data);
struct strings pair_notes(const struct pair *pair, bool with_points);
const char *unpaired_text(const struct dataset *data);
struct strings all_caveats(const struct comparison *comparison);
struct strings side_notes(const struct dataset *data, bool with_points);
struct strings pair_caveats(const struct pair *pair, bool with_points);
struct strings cell_caveats(const struct cell *cell);
struct strings point_caveats(const struct cell *cell);

/* fields.c */
struct field {
	const char *name;
	const char *text; /* NULL for a number */
	double number;
};

DEFINE_LIST(fields, struct field);

#define TEXT_FIELD(column, value) ((struct field){ .name = (column), .text = (value) })
#define NUMBER_FIELD(column, value) ((struct field){ .name = (column), .number = (value) })
#define ADD_FIELDS(row, ...)                                   \
	add_fields(row, (const struct field[]){ __VA_ARGS__ }, \
		   sizeof((const struct field[]){ __VA_ARGS__ }) / sizeof(struct field))
void add_fields(struct fields *row, const struct field *more, size_t count);
struct fields point_fields(const struct point_key *key);
const char *csv_header(struct fields row);
const char *csv_row(struct fields row);
const char *json_text(const char *text);
const char *json_row(struct fields row);

/* explain.c.  Without workloads, those of all. */
struct cells cells_to_explain(const struct comparison *comparison, struct strings workloads);
const char *explanation_as_text(const struct comparison *comparison, struct cells cells, bool all);
const char *explanation_for_scripts(struct cells cells, bool json);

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

const char *side_title(const struct dataset *data); /* "bad (6.12.73, 3 boots)" */
void add_sides(struct buf *out, const struct pair *pair);
struct strings unmeasured_lines(const struct pair *pair, bool with_incomparable);
const char *value_text(const struct cell *cell, int side);
void add_values(struct buf *out, const struct dataset *data);
void say_unpaired(const struct comparison *comparison);
void add_caveats(struct buf *out, const struct pair *pair);
void add_table(struct buf *out, const struct pair *pair);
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
const char *machine_line(const struct dataset *data);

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
void add_pasteable(struct buf *out, const char *prefix, const char *command_line);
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

/* values.c.  `pair` has the only side as its other one, or is NULL. */
const char *values_as_csv(struct datasets sides, const struct pair *pair);

/* aliases.c and anonymize.c */
#define BETWEEN_WORDS " \t\r\n\"'`,;()[]<>{}=|&\\"

#define HIDDEN "hidden" /* and a number: the alias of a value */

struct aliases {
	struct pool *pool;
	struct map test_names; /* of workloads and metrics, which may have dots */
	struct map versions;   /* labels and releases, such as 6.6.87.1 */
	struct map hidden;     /* everything that has an alias, which numbers it */
	struct facts names;    /* what is hidden though its form does not show it to be private */
	struct map parameters; /* of the kernel, whose values were left out */
};

struct aliases *make_aliases(const struct datasets *sides);
const char *alias_for(struct aliases *aliases, const char *kind, const char *text); /* "host2" */
struct strings words_of(const char *command_line);
const char *anonymize_text(struct aliases *aliases, const char *text);

/* cmdline.c, public.c and public_files.c: the part of each that goes to a public list */
const char *public_cmdline(struct aliases *aliases, const char *cmdline);
const char *public_params(struct aliases *aliases, const char *workload, const char *params);
struct facts public_facts(struct aliases *aliases, struct facts facts);
void anonymize_imported(struct aliases *aliases, struct dataset *data);
const char *public_file(struct aliases *aliases, const char *path, importer *import); /* or NULL */

/* disclosure.c */
void say_what_is_sent(const struct report *report);

/* private.c */
bool is_address(const char *word); /* IP, MAC or UUID */
bool is_domain(const char *word, bool any_suffix);
bool has_private_value(const char *option);
bool is_public_path(const char *path);
const char *within_kernel_tree(const char *path);

#endif
