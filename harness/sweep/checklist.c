// SPDX-License-Identifier: GPL-2.0-only
/* What `check` ends with: a line for each reproducer, from the gravest of its points. */
#include "harness/sweep/sweep.h"

static const char *const words[] = {
	[CHECK_NOT_RUN] = "cannot tell",
	[CHECK_PASS] = "pass",
	[CHECK_NOT_AFFECTED] = "not affected",
	[CHECK_CANNOT_TELL] = "cannot tell",
	[CHECK_KNOWN_FAULT] = "fail",
	[CHECK_AFFECTED] = "affected",
	[CHECK_NEW_FAULT] = "fail",
};

/* Each trial's memory is released after it, so the text is held here. */
struct line {
	const struct workload *workload;
	enum check_outcome outcome;
	unsigned int points, reached;
	char why[1024], skipped[512];
};

static LIST(struct line) lines;

static struct line *line_of(const struct workload *workload)
{
	for_each(line, &lines)
		if (line->workload == workload)
			return line;
	*push(&lines) = (struct line){ .workload = workload };
	return &lines.at[lines.n - 1];
}

void checklist_start(const struct plan *plan)
{
	lines.n = 0;
	for_each(entry, &plan->entries)
		line_of(entry->workload)->points++;
}

void checklist_note(const struct entry *entry, enum check_outcome outcome, const char *why)
{
	struct line *line = line_of(entry->workload);
	const bool names_point = line->points > 1 && outcome >= CHECK_CANNOT_TELL;

	line->reached++;
	if (outcome == CHECK_NOT_RUN)
		snprintf(line->skipped, sizeof(line->skipped), "%s was skipped: %s",
			 describe_entry(entry), printable(why));
	if (outcome < line->outcome || (outcome == line->outcome && *line->why))
		return;
	line->outcome = outcome;
	snprintf(line->why, sizeof(line->why), "%s%s%s",
		 names_point ? describe_entry(entry) + strlen(entry->workload->name) + 1 : "",
		 names_point ? ": " : "", printable(why));
}

static const char *line_text(const struct line *line)
{
	const bool clean = line->outcome == CHECK_PASS || line->outcome == CHECK_NOT_AFFECTED;
	struct buf why = { 0 };

	if (line->outcome < CHECK_CANNOT_TELL && line->reached < line->points)
		return "cannot tell: the run ended before it was done";
	buf_item(&why, "; ", line->why);
	buf_item(&why, "; ", clean ? line->skipped : "");
	if (line->outcome == CHECK_AFFECTED && line->workload->fixed)
		buf_item(&why, "; ", format("fixed in %s", line->workload->fixed));
	if (line->outcome == CHECK_NEW_FAULT)
		buf_item(&why, "; ", "no release is known to have this problem");
	return format("%s%s%s", words[line->outcome], why.len ? ": " : "", buf_text(&why));
}

void checklist_print(void)
{
	for_each(line, &lines)
		printf("%s: %s\n", line->workload->name, line_text(line));
}
