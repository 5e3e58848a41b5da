// SPDX-License-Identifier: GPL-2.0-only
/* Causes as lines such as "function-call IPIs per child: 2 -> 91". */
#include "harness/words/causes.h"

#define MAX_LEADING 3
#define MAX_IN_BRIEF 2
#define MAX_ENDS 3
#define ALL_BUT 0.03 /* of a change, for one part to count as all of it */
#define NEARLY_ALL_BUT 0.1
#define MOST 0.75		/* of a change, for a function to stand for all of it */
#define MIN_FURTHER_SCORE M_LN2 /* a counter after the first must have doubled or halved */

const char *plain_name(const char *metric)
{
	if (starts_with(metric, "vmstat."))
		return metric + strlen("vmstat.");
	return replace_all(metric, "ipi_call", "function-call IPIs", "ipi_tlb",
			   "TLB shootdown IPIs", "ipi_reschedule", "rescheduling IPIs",
			   "cpu_cycles", "cycles", "cpu_instructions", "instructions", "_", " ");
}

const char *operation_name(const struct cell *cell)
{
	const struct series *rate = series_on(cell, 0, "rate");
	const char *name = workload_fact(cell->pair->base, cell->key, "operation");

	return *name ? name : (rate ? printable(text_before(rate->unit, "/")) : "operation");
}

/* Under --exact the clock counts instructions. */
const char *time_unit(const struct cell *cell)
{
	return cell->pair->base->measure->flags & INSTRUCTION_CLOCK || is_split(cell) ?
		       "instructions" :
		       "ns";
}

static const char *moved(const char *what, double from, double to, const char *unit)
{
	return format("%s: %s -> %s", printable(what), quantity(from, unit), quantity(to, unit));
}

static const char *lock_line(const struct cell *cell, const char *caller)
{
	const char *count = format("lock_waits.%s", caller), *time = format("lock_time.%s", caller),
		   *longest = format("lock_longest.%s", caller);
	const double waits = range_of(cell, 1, count).mean / range_of(cell, 0, count).mean;

	/* As many waits as before, but longer: the tasks queue behind something else. */
	if (fabs(log(waits)) < M_LN2)
		return moved(format("wait for %s per %s", caller, operation_name(cell)),
			     range_of(cell, 0, time).mean, range_of(cell, 1, time).mean, "ns");
	return format("%s; %s; %s",
		      moved(format("%s, waits per %s", caller, operation_name(cell)),
			    range_of(cell, 0, count).mean, range_of(cell, 1, count).mean, ""),
		      moved("their time", range_of(cell, 0, time).mean,
			    range_of(cell, 1, time).mean, "ns"),
		      moved("longest", range_of(cell, 0, longest).max,
			    range_of(cell, 1, longest).max, "ns"));
}

static const char *worker_rates(const struct cell *cell, int side)
{
	return format("%s to %s", figure(range_of(cell, side, "slowest_worker_rate").mean),
		      figure(range_of(cell, side, "fastest_worker_rate").mean));
}

const char *signed_quantity(double change, const char *unit)
{
	return format("%c%s", change < 0 ? '-' : '+', quantity(fabs(change), unit));
}

static const char *function_name(const char *metric)
{
	const char *name = printable(text_after(metric, "."));

	if (ends_with(name, STRING_SUFFIX))
		return format("string iterations of %s", replace_all(name, STRING_SUFFIX, ""));
	return same(name, "[user]") ? "user space" : name;
}

/* Beside another part, one that equals the whole change does so by chance. */
static const char *instructions_line(const struct cell *cell, const struct cause *cause, bool alone)
{
	const char *name = function_name(cause->metric);
	const char *whole = format("%s instructions per %s",
				   signed_quantity(whole_change(cell), "instructions"),
				   operation_name(cell));
	const double elsewhere = fabs(cause->score - 1);

	if (alone && elsewhere < NEARLY_ALL_BUT)
		return format("%s, %sall in %s", whole, elsewhere < ALL_BUT ? "" : "nearly ", name);
	return format("%s in %s, of %s", signed_quantity(cause->to - cause->from, "instructions"),
		      name, whole);
}

/* Its ends are those of the side that shares it more. */
static const char *shared_line_text(const struct cell *cell, const struct cause *cause)
{
	const char *line = text_after(cause->metric, ".");
	const int side = cause->to > cause->from;
	struct strings parts = string_list(
		moved(format("%s, shared writes per %s", line_title(line), operation_name(cell)),
		      cause->from, cause->to, ""));

	push_all(&parts, sharing_lines(side_of(cell, side), cell->records[side], line, MAX_ENDS));
	return replace_all(join(parts, ". "), ". true", ". True", ". false", ". False");
}

static const char *cause_text(const struct cell *cell, const struct cause *cause, bool alone)
{
	const char *per_op = format("%s per %s", plain_name(cause->metric), operation_name(cell));
	const char *place = text_after(cause->metric, ".");
	const double from = cause->from, to = cause->to;

	switch (cause->kind) {
	case CAUSE_PAGE_SIZE:
		return format("the kernels chose different page sizes: %s -> %s",
			      join(cell->records[0]->pages_obtained, " or "),
			      join(cell->records[1]->pages_obtained, " or "));
	case CAUSE_TABLES_SHARED:
		return format("page tables are shared only on %s", label_of(cell, to > 0));
	case CAUSE_PLACEMENT:
		return format("pages on the intended node: %.0f%% -> %.0f%%", from, to);
	case CAUSE_IDLE:
		return format("CPUs idle: %.0f%% -> %.0f%%", from, to);
	case CAUSE_PAGE_TABLES:
		return moved("page tables", from, to, "bytes");
	case CAUSE_FAIRNESS:
		return format("slowest to fastest worker's %s/s, less fair on %s: %s -> %s",
			      operation_name(cell), label_of(cell, to > 0), worker_rates(cell, 0),
			      worker_rates(cell, 1));
	case CAUSE_LOCK_WAITS:
		return lock_line(cell, place);
	case CAUSE_LOCK_SLEEPS:
		return moved(format("%s, sleeps per %s", place, operation_name(cell)), from, to,
			     "");
	case CAUSE_FUNCTION:
		return moved(format("%s in %s per %s",
				    cell->pair->base->measure->flags & INSTRUCTION_CLOCK ?
					    "instructions" :
					    "time",
				    place, operation_name(cell)),
			     from, to, time_unit(cell));
	case CAUSE_INSTRUCTIONS:
		return instructions_line(cell, cause, alone);
	case CAUSE_LINE:
		return shared_line_text(cell, cause);
	default:
		return moved(per_op, from, to, cause->kind == CAUSE_TIME ? "ns" : "");
	}
}

static struct strings cause_lines(const struct cell *cell, const struct cause_list *causes)
{
	struct strings lines = { 0 };

	for_each(cause, causes)
		strings_add(&lines, cause_text(cell, cause, causes->n == 1));
	return lines;
}

static struct strings latency_lines(const struct cell *cell)
{
	struct strings lines = { 0 };

	for_each_in(name, string_list("p50", "p99", "p99.9", "max")) {
		const char *metric = format("latency_%s", replace_all(*name, ".", ""));
		const struct series *a = series_on(cell, 0, metric),
				    *b = series_on(cell, 1, metric);

		if (a && b && same(a->unit, b->unit))
			strings_add(&lines, moved(*name, exp(summarize(a, 1).mean),
						  exp(summarize(b, 1).mean), a->unit));
	}
	return lines;
}

struct strings missing_lines(const struct cell *cell)
{
	struct strings lines = { 0 };

	for (int side = 0; side < 2; side++)
		for_each(why, &cell->records[side]->unexplained)
			strings_add_new(&lines, *why);
	return lines;
}

/* What the evidence includes that the rate does not, and what it lacks. */
struct strings evidence_caveats(const struct cell *cell)
{
	struct strings lines = { 0 };

	if (series_on(cell, 0, "untimed_reset"))
		strings_addf(&lines, "%s the untimed work between cycles",
			     is_split(cell) ? "the events include" : "this evidence includes");
	if (cell->records[0]->has_parts != cell->records[1]->has_parts)
		strings_addf(&lines, "%s was not counted by function; measure it again",
			     label_of(cell, cell->records[0]->has_parts));
	for (int side = 0; side < 2; side++)
		if (range_of(cell, side, "lock_events_lost").max > 0 ||
		    range_of(cell, side, "switch_samples_lost").max > 0)
			strings_addf(&lines, "%s lost some events, so its waits are undercounted",
				     label_of(cell, side));
	for_each_in(why, missing_lines(cell))
		strings_addf(&lines, "not available: %s", *why);
	return lines;
}

static void add_lines(struct buf *out, const char *heading, struct strings lines)
{
	if (heading && lines.n)
		buf_printf(out, "    %s\n", heading);
	for_each(line, &lines)
		add_wrapped(out, heading ? "    - " : "    ", *line);
}

void add_causes(struct buf *out, const struct cell *cell)
{
	const struct causes causes = find_causes(cell);

	add_lines(out, NULL, cause_lines(cell, &causes.counters));
	/* Times and shares drift with the same noise that leaves a cell unresolved. */
	if (is_finding(cell))
		add_lines(out, NULL, cause_lines(cell, &causes.times));
	add_lines(out, "Lock waits:", cause_lines(cell, &causes.locks));
	if (is_finding(cell))
		add_lines(out, "From the profile:", cause_lines(cell, &causes.functions));
	add_lines(out, NULL, cause_lines(cell, &causes.parts));
	add_lines(out, "Latency of one operation:", latency_lines(cell));
	add_lines(out, NULL, evidence_caveats(cell));
}

/* A run cannot go back for a profile, so another finding of the workload may have to give it. */
static const struct cell *profiled_like(const struct cell *cell)
{
	const struct cell *best = NULL;

	if (is_profiled(cell) || !is_finding(cell))
		return cell;
	for_each(peer, &cell->pair->cells)
		if (peer->test.verdict == cell->test.verdict && peer->kind == METRIC_HEADLINE &&
		    same(peer->key->workload, cell->key->workload) && is_profiled(peer) &&
		    (!best || fabs(peer->test.change) > fabs(best->test.change)))
			best = peer;
	return best ?: cell;
}

static struct strings lines_from(const struct cell *from, const struct cell *cell,
				 const struct cause_list *causes)
{
	const struct strings lines = cause_lines(from, causes);
	const char *point = cell_name(from) + strlen(workload_name(from->key));

	for (size_t i = 0; from != cell && i < lines.n; i++)
		lines.at[i] = format("%s (at %s)", lines.at[i], point + strspn(point, ", "));
	return lines;
}

/* The best of each kind, then the second best, as far as there is room. */
struct strings leading_causes(const struct cell *cell)
{
	const struct cell *profiled = cell ? profiled_like(cell) : NULL;
	struct causes own = find_causes(cell);
	struct causes sampled = profiled == cell ? own : find_causes(profiled);
	struct strings lines = { 0 };

	if (!cell)
		return lines;
	while (own.counters.n > 1 && own.counters.at[own.counters.n - 1].kind != CAUSE_FAIRNESS &&
	       own.counters.at[own.counters.n - 1].score < MIN_FURTHER_SCORE)
		own.counters.n--;
	/* Unfairness is listed last, but no other line would hint at it. */
	if (own.counters.n && own.counters.at[own.counters.n - 1].kind == CAUSE_FAIRNESS)
		own.counters.at[own.counters.n > 1] = own.counters.at[own.counters.n - 1];
	/* Times drift with the same noise that leaves a cell unresolved. */
	if (!is_finding(cell))
		sampled.functions.n = own.times.n = 0;

	/* A count's own parts say more than the counters beside it. */
	const struct strings kinds[] = { cause_lines(cell, &own.parts),
					 cause_lines(cell, &own.counters),
					 lines_from(profiled, cell, &sampled.functions),
					 lines_from(profiled, cell, &sampled.locks) };

	for (size_t rank = 0; rank < MAX_LEADING; rank++)
		for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++)
			if (rank < kinds[kind].n && lines.n < MAX_LEADING)
				strings_add(&lines, kinds[kind].at[rank]);
	if (!lines.n && own.times.n)
		strings_add(&lines, cause_text(cell, own.times.at, true));
	if (lines.n > own.parts.n && series_on(cell, 0, "untimed_reset"))
		strings_add(&lines, "(with the untimed work between cycles)");
	return lines;
}

static struct cause_list counted_functions(const struct cell *cell)
{
	return is_split(cell) && !counts_sharing(cell) && cell->kind == METRIC_HEADLINE ?
		       changed_functions(cell) :
		       (struct cause_list){ 0 };
}

/* Between releases a change is often spread so wide that its largest part alone would mislead. */
struct strings causes_in_brief(const struct cell *cell)
{
	const struct cause_list parts = counted_functions(cell);
	struct strings lines = { 0 };
	double rest = 1;

	if (!parts.n) {
		lines = leading_causes(cell);
		lines.n = MIN(lines.n, MAX_IN_BRIEF);
		return lines;
	}
	if (fabs(parts.at->score - 1) < NEARLY_ALL_BUT &&
	    (parts.n == 1 || parts.at[1].score < NEARLY_ALL_BUT))
		return string_list(instructions_line(cell, parts.at, true));
	for (size_t i = 0; i < MIN(parts.n, MAX_LEADING); i++) {
		rest -= parts.at[i].score;
		strings_addf(&lines, "%s in %s",
			     signed_quantity(parts.at[i].to - parts.at[i].from, "instructions"),
			     function_name(parts.at[i].metric));
	}
	if (fabs(rest) > NEARLY_ALL_BUT)
		strings_addf(&lines, "%s elsewhere",
			     signed_quantity(rest * whole_change(cell), "instructions"));
	return string_list(format("%s instructions per %s: %s",
				  signed_quantity(whole_change(cell), "instructions"),
				  operation_name(cell), join(lines, ", ")));
}

const char *cause_in_short(const struct cell *cell)
{
	const struct cause_list parts = counted_functions(cell);
	const struct strings causes = parts.n ? (struct strings){ 0 } : leading_causes(cell);

	if (!parts.n)
		return causes.n ? causes.at[0] : "";
	return format("%s%s",
		      format_if(parts.at->score < MOST, "%.0f%% of it in ", 100 * parts.at->score),
		      replace_all(function_name(parts.at->metric), "string iterations of ", ""));
}

const char *cause_for_scripts(const struct cell *cell)
{
	const struct causes causes = find_causes(cell);
	struct strings lines = cause_lines(cell, &causes.parts);

	push_all(&lines, cause_lines(cell, &causes.counters));
	return join(lines, "; ");
}

const char *main_cause_name(const struct cell *cell)
{
	const struct cause_list lines = counts_sharing(cell) ? find_causes(cell).parts :
							       (struct cause_list){ 0 };

	return lines.n ? lines.at->metric : NULL;
}
