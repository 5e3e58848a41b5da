// SPDX-License-Identifier: GPL-2.0-only
/* What `check` ends with: a line for each reproducer, from the most severe of its points. */
#include "harness/print/print.h"

static const char *const words[] = {
	[CHECK_NOT_RUN] = "cannot tell",
	[CHECK_PASS] = "pass",
	[CHECK_NOT_AFFECTED] = "not affected",
	[CHECK_CANNOT_TELL] = "cannot tell",
	[CHECK_KNOWN_FAULT] = "fail",
	[CHECK_AFFECTED] = "affected",
	[CHECK_NEW_FAULT] = "fail",
};

static const char *line_for(const struct workload *workload, const struct plan *plan,
			    const struct checks *checks)
{
	const struct check *worst = NULL, *skipped = NULL;
	size_t points = 0, reached = 0;
	struct buf why = { 0 };

	for_each(entry, &plan->entries)
		if (entry->workload == workload)
			points++;
	for_each(check, checks) {
		if (check->entry->workload != workload)
			continue;
		reached++;
		skipped = check->outcome == CHECK_NOT_RUN ? check : skipped;
		worst = !worst || check->outcome > worst->outcome ? check : worst;
	}
	if (!worst || (worst->outcome < CHECK_CANNOT_TELL && reached < points))
		return "cannot tell: the run ended before it was done";
	if (points > 1 && worst->outcome >= CHECK_CANNOT_TELL)
		buf_item(&why, "", describe_entry(worst->entry) + strlen(workload->name) + 1);
	buf_item(&why, ": ", worst->why);
	if (skipped && (worst->outcome == CHECK_PASS || worst->outcome == CHECK_NOT_AFFECTED))
		buf_itemf(&why, "; ", "%s was skipped: %s", describe_entry(skipped->entry),
			  skipped->why);
	if (worst->outcome == CHECK_AFFECTED && workload->fixed)
		buf_itemf(&why, "; ", "fixed in %s", workload->fixed);
	if (worst->outcome == CHECK_NEW_FAULT)
		buf_item(&why, "; ", "no release is known to have this problem");
	return format("%s%s%s", words[worst->outcome], why.len ? ": " : "", buf_text(&why));
}

void print_checklist(const struct plan *plan, const struct checks *checks)
{
	struct strings printed = { 0 };

	for_each(entry, &plan->entries)
		if (strings_add_new(&printed, entry->workload->name))
			printf("%s: %s\n", entry->workload->name,
			       line_for(entry->workload, plan, checks));
}
