/* SPDX-License-Identifier: GPL-2.0-only */
/* faultline's end of the QEMU plugin: it turns names into addresses, and counts into metrics. */
#ifndef FAULTLINE_WATCHER_H
#define FAULTLINE_WATCHER_H

#include "plugin/watch.h"
#include "util/util.h"

#define NO_STALLS "none" /* as --stall's place: not even those that a workload declares */

/* What is asked of the plugin, the same in every boot. */
struct watch_request {
	enum watch_mode mode;
	struct strings places; /* to stall at: SYMBOL or SYMBOL+OFFSET */
	bool places_given;     /* by the user, so they must exist, and apply to every workload */
	const char *option;    /* that asked for it, without "--"; or NULL */
	bool essential;	       /* the run is worth nothing without it */
};

/* A kernel without BTF has no types. */
struct btf {
	LIST(const struct btf_type *) types; /* by their ids */
	const char *names;
	size_t names_len;
};

struct struct_layout {
	size_t size; /* 0 if there is no such struct */
	LIST(struct struct_member {
		const char *name;
		uint32_t offset;
	})
	members;
};

/* For one boot. */
struct watcher {
	const struct watch_request *request;
	struct watch *watch;
	int watch_file, plugin_file;
	struct symbols symbols, functions, variables; /* `functions` has the plugin's indices */
	struct btf btf;
	bool *has_run; /* by function, in any window so far */
	size_t place_of[MAX_STALLS];
	unsigned int earlier_holds[MAX_STALLS]; /* when the trial began */
	unsigned int windows;			/* that the plugin had seen when the trial began */
};

/* Sums by name, in the order of arrival. */
struct sums {
	struct map names;
	LIST(double) values;
};

/* watcher.c.  Metrics are lines of name, value and unit, with tabs between. */
const char *plugin_problem(const char *qemu); /* NULL if that QEMU loads it */
struct watcher *open_watcher(const struct watch_request *request, struct strings *qemu_argv);
void close_watcher(struct watcher *watcher);
void watch_trial(struct watcher *watcher, const char *declared_places);
void await_devices(struct watcher *watcher, bool on);
const char *watched_metrics(struct watcher *watcher, double operations, double guests_count);
void add_to(struct sums *sums, const char *name, double amount);
void add_metric_line(struct buf *lines, const char *name, double value, const char *unit);

/* functions.c.  `text_start` is this boot's _stext, which KASLR moves. */
bool take_symbols(struct watcher *watcher, char *kallsyms, uint64_t text_start);
const char *variable_at(const struct watcher *watcher, uint64_t address); /* or NULL */

/* btf.c */
struct btf find_btf(struct buf kernel); /* in an unpacked image, which may then be freed */
struct struct_layout find_struct(const struct btf *btf, const char *name);
const char *member_at(const struct struct_layout *layout, uint64_t offset);

/* instructions.c and sharing.c */
void add_instructions(struct buf *lines, const struct watcher *watcher, double operations,
		      double by_qemu); /* for each; NAN if the headline is a program's own figure */
const char *newly_run_functions(const struct watcher *watcher); /* one a line */
void add_sharing(struct buf *lines, const struct watcher *watcher, double operations, double ipis);

/* trees.c: as tree_text() writes them.  An address is its offset from _stext, in hex. */
const char *counted_paths(const struct watcher *watcher, double operations);
const char *executed_code(const struct watcher *watcher); /* as offsets from _stext */
const char *counted_addresses(const struct watcher *watcher, double operations);

/* stalls.c.  The first two return what is wrong, or NULL. */
const char *place_problem(const char *place);
const char *find_places(struct watcher *watcher);
void enable_places(struct watcher *watcher, const char *declared);
void add_holds(struct buf *lines, const struct watcher *watcher);
struct strings places_never_reached(const struct watcher *watcher);

#endif
