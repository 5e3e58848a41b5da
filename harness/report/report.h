/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's folder: the copy of the results, the mail, the page, the pictures and the tarball. */
#ifndef FAULTLINE_REPORT_H
#define FAULTLINE_REPORT_H

#include "harness/plot/plot.h"
#include "harness/print/print.h"
#include "harness/privacy/privacy.h"

struct report_options {
	const char *introduced;
	bool no_anonymize;
	struct compare_options compare;
	const char *(*reproducer)(const struct cell *cell); /* its source, or NULL */
	importer *import;
};

struct report {
	const struct report_options *options;
	struct folder folder;
	struct aliases *aliases;  /* NULL with --no-anonymize */
	struct strings raw_paths; /* of each input's copy, within the folder */
	const struct result *result;
	const char *reproducer; /* its source, or NULL */
};

/* report.c.  The sides may be unloaded, and cannot be used afterwards. */
void write_report(struct datasets sides, const struct report_options *options, const char *folder);

/* raw.c and disclosure.c */
struct datasets copy_raw_data(struct report *report, const struct datasets *sides);
void write_imported_values(struct report *report);
void say_what_is_sent(const struct report *report);

/* mail.c, with parts from setup.c and trace.c */
const char *compose_mail(const struct report *report);
void add_kernels(struct buf *out, const struct result *result, size_t max, bool in_full);
void add_machine(struct buf *out, const struct dataset *base);
struct strings mail_notes(const struct result *result);
void add_notes(struct buf *out, struct strings notes, size_t max);
void add_trace(struct buf *out, const struct dataset *data, const struct incident *incident);

/* html.c */
const char *compose_page(const struct report *report, const char *mail, struct plots plots);

#endif
