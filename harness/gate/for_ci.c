// SPDX-License-Identifier: GPL-2.0-only
/* The gate's checks for programs: as JUnit, as KTAP, and as docs/gate.schema.json describes them.
 */
#include "harness/gate/gate.h"

static const char *const state_names[] = { "pass", "accepted", "skip", "unknown", "fail" };

static struct strings group_names(const struct gate *gate)
{
	struct strings names = { 0 };

	for_each(check, &gate->checks)
		strings_add_new(&names, check->group);
	return names;
}

static struct gate_checks checks_in(const struct gate *gate, const char *group)
{
	struct gate_checks checks = { 0 };

	for_each(check, &gate->checks)
		if (same(check->group, group))
			*push(&checks) = *check;
	return checks;
}

static size_t count_state(struct gate_checks checks, enum gate_state state)
{
	size_t count = 0;

	for_each(check, &checks)
		count += check->state == state;
	return count;
}

static struct strings details_of(const struct gate *gate, const struct gate_check *check)
{
	struct strings lines = { 0 };

	if (check->guilty)
		strings_addf(&lines, "with %s", patch_title(gate, check->guilty));
	push_all(&lines, check->details);
	return lines;
}

static const char *xml_text(const char *text)
{
	return replace_all(printable(text), "&", "&amp;", "<", "&lt;", ">", "&gt;", "\"", "&quot;");
}

static const char *junit_counts(struct gate_checks checks)
{
	return format("tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", checks.n,
		      count_state(checks, GATE_FAIL), count_state(checks, GATE_UNKNOWN));
}

static void add_test_case(struct buf *out, const struct gate *gate, const struct gate_check *check)
{
	static const char *const elements[] = {
		[GATE_SKIP] = "skipped", [GATE_UNKNOWN] = "error", [GATE_FAIL] = "failure"
	};
	const char *element = elements[check->state];
	struct buf body = { 0 };

	for_each_in(line, details_of(gate, check))
		buf_item(&body, "\n", xml_text(*line));
	buf_printf(out, "    <testcase classname=\"faultline.%s\" name=\"%s\">", check->group,
		   xml_text(check->name));
	if (element)
		buf_printf(out, "<%s message=\"%s\">%s</%s>", element, xml_text(check->message),
			   buf_text(&body), element);
	else
		buf_printf(out, "<system-out>%s</system-out>", xml_text(check->message));
	buf_printf(out, "</testcase>\n");
}

const char *gate_as_junit(const struct gate *gate)
{
	struct buf out = { 0 };

	buf_printf(
		&out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"faultline gate\" %s>\n",
		junit_counts(gate->checks));
	for_each_in(group, group_names(gate)) {
		const struct gate_checks checks = checks_in(gate, *group);

		buf_printf(&out, "  <testsuite name=\"%s\" %s skipped=\"%zu\">\n", *group,
			   junit_counts(checks), count_state(checks, GATE_SKIP));
		for_each(check, &checks)
			add_test_case(&out, gate, check);
		buf_printf(&out, "  </testsuite>\n");
	}
	return buf_printf(&out, "</testsuites>\n");
}

/* A # would end a test's name, and KTAP has no escape for it. */
static const char *ktap_name(const char *name)
{
	return replace_all(printable(name), "#", "");
}

static void add_ktap_test(struct buf *out, const struct gate *gate, const struct gate_check *check,
			  size_t number)
{
	static const char *const directives[] = { "", "", "SKIP ", "ERROR ", "" };

	if (check->state != GATE_PASS)
		buf_printf(out, "  # %s\n", printable(check->message));
	for_each_in(line, details_of(gate, check))
		buf_printf(out, "  #   %s\n", printable(*line));
	buf_printf(out, "  %s %zu %s%s\n", check->state < GATE_UNKNOWN ? "ok" : "not ok", number,
		   ktap_name(check->name),
		   format_if(*directives[check->state], " # %s%s", directives[check->state],
			     ktap_name(check->message)));
}

const char *gate_as_ktap(const struct gate *gate)
{
	const struct strings groups = group_names(gate);
	struct buf out = { 0 };

	buf_printf(&out, "KTAP version 1\n1..%zu\n", groups.n);
	for_each(group, &groups) {
		const struct gate_checks checks = checks_in(gate, *group);
		const bool is_ok = !count_state(checks, GATE_FAIL) &&
				   !count_state(checks, GATE_UNKNOWN);

		buf_printf(&out, "  KTAP version 1\n  # Subtest: %s\n  1..%zu\n", *group, checks.n);
		for_each(check, &checks)
			add_ktap_test(&out, gate, check, check - checks.at + 1);
		buf_printf(&out, "%s %td %s\n", is_ok ? "ok" : "not ok", group - groups.at + 1,
			   *group);
	}
	return buf_printf(&out, "# %s\n", printable(gate->summary));
}

static struct fields cell_fields(const struct gate *gate, const struct cell *cell)
{
	struct fields row = point_fields(cell->key);

	ADD_FIELDS(&row, TEXT_FIELD("metric", cell->metric), TEXT_FIELD("unit", cell->unit),
		   NUMBER_FIELD("base_value", side_value(cell, BASE)),
		   NUMBER_FIELD("other_value", side_value(cell, OTHER)),
		   NUMBER_FIELD("change_pct", cell->mismatch ? NAN : 100 * loss_of(cell)),
		   NUMBER_FIELD("bound_pct", 100 * limit_of(cell, &gate->allowances)),
		   NUMBER_FIELD("boots", fewest_boots(cell)));
	return row;
}

static struct fields check_fields(const struct gate *gate, const struct gate_check *check)
{
	const struct gate_patch *guilty = check->guilty;
	struct fields row = { 0 };

	ADD_FIELDS(&row, TEXT_FIELD("group", check->group), TEXT_FIELD("name", check->name),
		   TEXT_FIELD("state", state_names[check->state]),
		   TEXT_FIELD("message", check->message));
	if (check->cell)
		push_all(&row, cell_fields(gate, check->cell));
	if (guilty)
		ADD_FIELDS(&row, NUMBER_FIELD("patch", guilty - gate->patches.at + 1),
			   TEXT_FIELD("commit", guilty->commit),
			   TEXT_FIELD("subject", guilty->subject));
	if (check->details.n)
		ADD_FIELDS(&row, TEXT_FIELD("cause", join(check->details, "; ")));
	return row;
}

const char *gate_as_json(const struct gate *gate)
{
	static const char *const results[] = {
		[EXIT_CLEAN] = "pass", [EXIT_FINDING] = "fail", [EXIT_UNMEASURED] = "unknown"
	};
	struct buf out = { 0 }, lines = { 0 };

	for_each(line, &gate->accept_lines)
		buf_item(&lines, ",\n", json_text(*line));
	buf_printf(
		&out,
		"{\"" FORMAT_COLUMN
		"\": %d, \"result\": \"%s\", \"summary\": %s,\n\"base\": %s, \"new\": %s,\n\"accept_lines\": [%s],\n\"checks\": [",
		FORMAT_VERSION, results[gate->status], json_text(gate->summary),
		json_text(gate->base), json_text(gate->tip), buf_text(&lines));
	for_each(check, &gate->checks)
		add_json_row(&out, check_fields(gate, check));
	return buf_printf(&out, "\n]}\n");
}
