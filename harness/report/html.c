// SPDX-License-Identifier: GPL-2.0-only
/* index.html: the whole report on one page that loads nothing and runs nothing. */
#include "harness/report/report.h"

static const char *escaped(const char *text)
{
	return replace_all(text, "&", "&amp;", "<", "&lt;", ">", "&gt;", "\"", "&quot;");
}

static void add_picture(struct buf *out, const struct report *report, const struct plot *plot)
{
	const char *path = format("%s/%s.png", report->folder.path, plot->name);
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

	if (test->verdict == UNRESOLVED && test->boots_needed < MANY_BOOTS)
		remark = format("about %s of each", plural(test->boots_needed, "more boot"));
	buf_printf(
		out,
		"<tr class=\"%s\"><td>%s <small>%s</small><td>%s<td>%s<td>%s<td>%s<td><b>%s</b> <small>%s</small>\n",
		verdict_names[test->verdict], escaped(cell_name(cell)), escaped(pages_text(cell)),
		escaped(side_text(cell, BASE)), escaped(side_text(cell, OTHER)),
		cell->mismatch ? "" : percent_text(cell, test->change),
		cell->mismatch ? "" : interval_text(cell), verdict_word(cell), escaped(remark));
	add_items(&causes, "    ", cell_caveats(cell));
	if (is_worth_explaining(cell))
		add_causes(&causes, cell);
	if (causes.len)
		buf_printf(out, "<tr><td colspan=\"6\"><pre>%s</pre>\n", escaped(causes.text));
}

static void add_pair(struct buf *out, const struct pair_result *own)
{
	const struct pair *pair = own->pair;
	struct buf caveats = { 0 };

	add_warnings(&caveats, own->notes);
	add_items(&caveats, "", texts_of(own->notes, NOTES_ON_GAPS));
	buf_printf(out, "<h2>%s against %s %s</h2>\n", escaped(pair->other->label),
		   escaped(pair->base->label), escaped(pair->host));
	if (caveats.len)
		buf_printf(out, "<pre>%s</pre>\n", escaped(caveats.text));
	buf_printf(out,
		   "<table>\n<tr><th>Point<th>%s<th>%s<th>Change<th>95%% interval<th>Verdict\n",
		   escaped(pair->base->label), escaped(pair->other->label));
	for_each_in(cell, in_reading_order(cells_of(&pair->cells)))
		add_row(out, *cell);
	buf_printf(out, "</table>\n<p><small>%s</small>\n",
		   escaped(paragraph_of(own->notes, NOTES_ON_METHOD)));
}

static void add_section(struct buf *out, const char *heading, const char *text)
{
	buf_printf(out, "<h2>%s</h2>\n<pre>%s</pre>\n", heading, escaped(text));
}

const char *compose_page(const struct report *report, const char *mail, struct plots plots)
{
	const struct result *result = report->result;
	const char *subject = escaped(result->subject);
	struct buf out = { 0 };

	buf_printf(&out, "%s<title>%s</title>\n<h1>%s</h1>\n<p>%s\n<p>",
		   embedded("harness/report/head.html.in"), subject, subject,
		   escaped(join(string_list(result->drift, result->opening), " ")));
	for_each(plot, &plots)
		if (!plot->is_repeat)
			with_temporaries(add_picture(&out, report, plot));
	if (result->comparison->sides.n == 1)
		add_section(&out, "Every point", result_as_text(result, IN_FULL));
	for_each(own, &result->pairs)
		with_temporaries(add_pair(&out, own));
	if (result->timeline)
		add_section(&out, "All the kernels", timeline_as_text(result->timeline));
	add_section(&out, "The mail", mail);
	if (report->reproducer)
		add_section(&out, "reproducer.c", report->reproducer);
	return out.text;
}
