// SPDX-License-Identifier: GPL-2.0-only
/* index.html: the whole report on one page that loads nothing and runs nothing. */
#include "harness/report/report.h"

static const char *escaped(const char *text)
{
	return replace_all(replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"),
				       ">", "&gt;"),
			   "\"", "&quot;");
}

static void add_base64(struct buf *out, const struct buf *bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < bytes->len; at += 3) {
		const size_t len = MIN(bytes->len - at, 3);
		char quad[4] = { '=', '=', '=', '=' };
		uint32_t bits = 0;

		for (size_t i = 0; i < len; i++)
			bits |= (uint32_t)(unsigned char)bytes->text[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= len; i++)
			quad[i] = digits[bits >> (18 - 6 * i) & 63];
		buf_add(out, quad, sizeof(quad));
	}
}

static void add_picture(struct buf *out, const struct report *report, const struct plot *plot)
{
	struct buf png = { 0 };

	if (!read_bytes(format("%s/%s.png", report->folder, plot->name), &png))
		return;
	buf_printf(out, "<img alt=\"%s\" src=\"data:image/png;base64,", escaped(plot->title));
	add_base64(out, &png);
	buf_printf(out, "\">\n");
}

static void add_row(struct buf *out, const struct cell *cell)
{
	const struct test *test = &cell->test;
	const char *remark = cell->mismatch ?
				     mismatch_text(cell) :
			     test->verdict == UNRESOLVED ?
				     format("about %u more boots of each", test->boots_needed) :
			     test->provisional ? "provisional" :
						 "";
	struct buf causes = { 0 };

	buf_printf(
		out,
		"<tr class=\"%s\"><td>%s<td>%s<td>%s<td>%s<td>%s<td><b>%s</b> <small>%s</small>\n",
		verdict_names[test->verdict], escaped(cell_name(cell)),
		escaped(quantity(side_value(cell, 0), cell->unit)),
		escaped(quantity(side_value(cell, 1), cell->unit)),
		cell->mismatch ? "" : change_as_percent(test->change, cell->pair->exact),
		cell->mismatch ? "" : interval_text(cell), verdict_names[test->verdict],
		escaped(remark));
	if (has_evidence(cell))
		add_causes(&causes, cell, true);
	if (causes.len)
		buf_printf(out, "<tr><td colspan=\"6\"><pre>%s</pre>\n", escaped(causes.text));
}

static void add_pair(struct buf *out, const struct report *report, const struct pair *pair)
{
	struct buf caveats = { 0 };

	add_caveats(&caveats, pair);
	buf_printf(out, "<h2>%s against %s %s</h2>\n", escaped(pair->other->label),
		   escaped(pair->base->label), escaped(pair->host));
	if (caveats.len)
		buf_printf(out, "<pre>%s</pre>\n", escaped(caveats.text));
	buf_printf(out,
		   "<table>\n<tr><th>Point<th>%s<th>%s<th>Change<th>95%% interval<th>Verdict\n",
		   escaped(pair->base->label), escaped(pair->other->label));
	for_each(cell, &report->comparison.cells)
		if (cell->pair == pair)
			add_row(out, cell);
	buf_printf(out, "</table>\n<p><small>%s</small>\n",
		   escaped(method_text(&report->comparison, pair)));
}

const char *compose_page(const struct report *report, const char *mail)
{
	const char *subject = escaped(subject_line(report));
	struct buf out = { 0 };

	buf_printf(&out, "%s<title>%s</title>\n<h1>%s</h1>\n<p>%s %s\n<p>",
		   embedded("harness/report/head.html.in"), subject, subject,
		   escaped(lead_sentence(report)),
		   report->worst ? escaped(onset_sentence(report, report->worst)) : "");
	add_picture(&out, report, report->plots.at);
	for_each(pair, &report->comparison.pairs)
		add_pair(&out, report, pair);
	buf_printf(&out, "<h2>Plots</h2>\n<div class=\"plots\">\n");
	for (size_t i = 1; i < report->plots.n; i++)
		add_picture(&out, report, &report->plots.at[i]);
	buf_printf(&out, "</div>\n<h2>The mail</h2>\n<pre>%s</pre>\n", escaped(mail));
	if (report->has_reproducer)
		buf_printf(&out, "<h2>reproducer.c</h2>\n<pre>%s</pre>\n",
			   escaped(read_file(format("%s/reproducer.c", report->folder))));
	return out.text;
}
