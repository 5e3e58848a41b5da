// SPDX-License-Identifier: GPL-2.0-only
/* index.html: the whole report on one page that loads nothing and runs nothing. */
#include "harness/report/report.h"

static const char *escaped(const char *text)
{
	return replace_all(text, "&", "&amp;", "<", "&lt;", ">", "&gt;", "\"", "&quot;");
}

static void add_picture(struct buf *out, const struct report *report, const struct plot *plot)
{
	const char *path = format("%s/%s.png", report->folder, plot->name);
	struct buf picture = { 0 }, encoded;

	if (read_guarded(path, &picture) &&
	    !run_child(string_list("base64", "-w0"), &picture, &encoded))
		buf_printf(out, "<img alt=\"%s\" src=\"data:image/png;base64,%s\">\n",
			   escaped(plot->title), encoded.text);
}

static void add_row(struct buf *out, const struct cell *cell)
{
	const struct test *test = &cell->test;
	const char *remark = test->provisional ? "provisional" : mismatch_text(cell);
	struct buf causes = { 0 };

	if (test->verdict == UNRESOLVED)
		remark = format("about %u more boots of each", test->boots_needed);
	buf_printf(
		out,
		"<tr class=\"%s\"><td>%s <small>%s</small><td>%s<td>%s<td>%s<td>%s<td><b>%s</b> <small>%s</small>\n",
		verdict_names[test->verdict], escaped(cell_name(cell)), escaped(pages_text(cell)),
		escaped(side_text(cell, 0)), escaped(side_text(cell, 1)),
		cell->mismatch ? "" : percent_text(cell, test->change),
		cell->mismatch ? "" : interval_text(cell), verdict_names[test->verdict],
		escaped(remark));
	for_each_in(caveat, cell_caveats(cell))
		add_wrapped(&causes, "    ", *caveat);
	if (has_evidence(cell))
		add_causes(&causes, cell);
	if (causes.len)
		buf_printf(out, "<tr><td colspan=\"6\"><pre>%s</pre>\n", escaped(causes.text));
}

static void add_pair(struct buf *out, const struct pair *pair)
{
	struct buf caveats = { 0 };

	add_caveats(&caveats, pair);
	for_each_in(line, unmeasured_lines(pair, true))
		add_wrapped(&caveats, "", *line);
	buf_printf(out, "<h2>%s against %s %s</h2>\n", escaped(pair->other->label),
		   escaped(pair->base->label), escaped(pair->host));
	if (caveats.len)
		buf_printf(out, "<pre>%s</pre>\n", escaped(caveats.text));
	buf_printf(out,
		   "<table>\n<tr><th>Point<th>%s<th>%s<th>Change<th>95%% interval<th>Verdict\n",
		   escaped(pair->base->label), escaped(pair->other->label));
	for_each_in(cell, in_reading_order(cells_of(&pair->cells)))
		add_row(out, *cell);
	buf_printf(out, "</table>\n<p><small>%s</small>\n", escaped(verdict_caveats(pair)));
}

static void add_lone_kernel(struct buf *out, const struct dataset *data)
{
	struct buf values = { 0 };

	add_values(&values, data);
	buf_printf(out, "<h2>Every point</h2>\n<pre>%s</pre>\n", escaped(buf_text(&values)));
}

const char *compose_page(const struct report *report, const char *mail)
{
	const char *subject = escaped(subject_line(report));
	struct buf out = { 0 };

	buf_printf(&out, "%s<title>%s</title>\n<h1>%s</h1>\n<p>%s\n<p>",
		   embedded("harness/report/head.html.in"), subject, subject,
		   escaped(lead_sentence(report)));
	for (size_t i = report->summary_is_curves; i < report->plots.n; i++)
		with_temporaries(add_picture(&out, report, &report->plots.at[i]));
	if (report->comparison.sides.n == 1)
		add_lone_kernel(&out, report->comparison.sides.at[0]);
	for_each(pair, &report->comparison.pairs)
		with_temporaries(add_pair(&out, pair));
	if (report->history)
		buf_printf(&out, "<h2>All the kernels</h2>\n<pre>%s</pre>\n",
			   escaped(history_as_text(report->history)));
	buf_printf(&out, "<h2>The mail</h2>\n<pre>%s</pre>\n", escaped(mail));
	if (report->reproducer)
		buf_printf(&out, "<h2>reproducer.c</h2>\n<pre>%s</pre>\n",
			   escaped(report->reproducer));
	return out.text;
}
