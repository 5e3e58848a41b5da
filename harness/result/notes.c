// SPDX-License-Identifier: GPL-2.0-only
/* What a reader has to know before trusting a verdict, for every form of output. */
#include "harness/result/result.h"

static void add_record_notes(struct strings *notes, const struct dataset *data,
			     const struct record *record)
{
	if (record->failure && record->failure_status != TRIAL_SKIPPED)
		strings_addf(notes, "%s: %s%s, %s: %s", data->label,
			     record->passed ? "" : "a trial of ",
			     name_with_tasks(data, &record->key), failure_text(record),
			     record->failure);
	if (record->note)
		strings_addf(notes, "%s: %s: %s", data->label, name_with_tasks(data, &record->key),
			     record->note);
}

struct strings side_notes(const struct dataset *data, bool with_points)
{
	struct strings notes = { 0 };

	for_each(note, &data->notes.keys)
		strings_addf(&notes, "%s: %s", data->label, *note);
	for (size_t i = 0; with_points && i < data->records.n; i++)
		add_record_notes(&notes, data, &data->records.at[i]);
	return notes;
}

const char *engine_caveat(const struct pair *pair)
{
	if (pair->base->measure->caveat)
		return pair->base->measure->caveat;
	if (pair->base->emulated)
		return "Timed under emulation: the direction and the counters carry over to hardware, the sizes may not.";
	return "";
}

static const char *share_text(double share)
{
	return format(share < 0.1 ? "%.2g%%" : "%.0f%%", 100 * share);
}

/* Such as "assumed (3% to 15%)"; or "" if no verdict rests on that kind. */
static const char *noise_range(const struct pair *pair, bool from_table)
{
	double min = INFINITY, max = 0;

	for_each(cell, &pair->cells) {
		if (cell->test.provisional && cell->test.noise_from_table == from_table &&
		    (!cell->percentile || is_finding(cell))) {
			min = fmin(min, cell->test.noise);
			max = fmax(max, cell->test.noise);
		}
	}
	return format_if(max, "%s (%s%s)", from_table ? "estimated from the table" : "assumed",
			 share_text(min),
			 format_if(!same(share_text(min), share_text(max)), " to %s",
				   share_text(max)));
}

const char *provisional_caveat(const struct pair *pair)
{
	const char *shown = noise_range(pair, true), *assumed = noise_range(pair, false);

	return format_if(
		*shown || *assumed,
		"Verdicts are provisional: with one boot on a side, the noise between boots is %s.",
		join(string_list(shown, assumed), " or "));
}

const char *verdict_caveats(const struct pair *pair)
{
	size_t by_counter = 0;

	for_each(cell, &pair->cells)
		by_counter += is_finding(cell) && cell->test.support == SUPPORT_COUNTER;
	return join(
		string_list(
			provisional_caveat(pair), engine_caveat(pair),
			format_if(
				by_counter,
				"At %s a counter moved tenfold in every boot, so the 95%% interval alone decided.",
				plural(by_counter, "point"))),
		" ");
}

static double largest_drift(const struct pair *pair)
{
	const double *drift = pair->drift;

	return drift[fabs(drift[CONTROL_MEMORY]) > fabs(drift[CONTROL_ARITHMETIC])];
}

static const char *control_change(const struct pair *pair, enum control control)
{
	static const char *const names[NR_CONTROLS] = { "arithmetic", "streaming memory" };
	const double drift = pair->drift[control];

	return format_if(drift, "%s by %.0f%%%s", names[control], fabs(percent(drift)),
			 drift * largest_drift(pair) > 0 ? "" : " the other way");
}

double machine_drift(const struct pair *pair)
{
	return pair->kernel_caused_drift ? 0 : largest_drift(pair);
}

const char *drift_caveat(const struct pair *pair)
{
	const char *direction = largest_drift(pair) < 0 ? "slower" : "faster";
	const char *amounts = join(string_list(control_change(pair, CONTROL_ARITHMETIC),
					       control_change(pair, CONTROL_MEMORY)),
				   " and ");
	size_t moved = 0;

	if (!largest_drift(pair))
		return "";
	if (pair->kernel_caused_drift)
		return format(
			"Even code that does not enter the kernel ran %s under %s, boot after boot: %s. Look at its CPU frequency, interrupts and mitigations.",
			direction, pair_title(pair), amounts);
	for_each(cell, &pair->cells)
		moved += !cell->percentile && moved_with_machine(cell);
	return format(
		"The machine itself ran %s under %s: %s, in code that does not enter the kernel. Verdicts allow for that%s.",
		direction, pair_title(pair), amounts,
		format_if(moved, "; %s only moved with it", plural(moved, "point")));
}

const char *unpaired_text(const struct dataset *data)
{
	return format("Left out %s: it is the only kernel of host %s.", data->path, host_of(data));
}

/* Of either side, and of the two together. */
struct strings pair_notes(const struct pair *pair, bool with_points)
{
	struct strings notes = unjudged_notes(pair);

	push_all(&notes, side_notes(pair->base, with_points));
	push_all(&notes, side_notes(pair->other, with_points));
	push_all(&notes, spelling_caveats(pair));
	return notes;
}

struct strings incident_lines(const struct dataset *data)
{
	struct strings lines = { 0 };

	for_each(incident, &data->incidents)
		strings_add(&lines, incident_text(data, incident));
	return lines;
}

struct strings pair_caveats(const struct pair *pair, bool with_points)
{
	struct strings caveats = { 0 };

	if (largest_drift(pair))
		strings_add(&caveats, drift_caveat(pair));
	for_each_in(difference, list_differences(pair))
		strings_addf(&caveats, "%s against %s: %s", pair->other->label, pair->base->label,
			     *difference);
	push_all(&caveats, incident_lines(pair->base));
	push_all(&caveats, incident_lines(pair->other));
	push_all(&caveats, pair_notes(pair, with_points));
	if (*engine_caveat(pair))
		strings_add(&caveats, engine_caveat(pair));
	return caveats;
}

static void add_strays(struct strings *caveats, const struct cell *cell, int side)
{
	for (size_t i = 0; i < cell->strays[side].n; i++) {
		const struct value *stray = &cell->strays[side].at[i];

		strings_addf(caveats,
			     "judged without boot %s of %s, which at %s is far from its others",
			     printable(side_of(cell, side)->boots.at[stray->boot].name),
			     label_of(cell, side), quantity(stray->value, cell->unit));
	}
}

struct strings cell_caveats(const struct cell *cell)
{
	const struct test *test = &cell->test;
	struct strings caveats = { 0 };

	if (cell->mismatch)
		return caveats;

	const struct point_key *base = &cell->records[0]->key, *other = &cell->records[1]->key;

	if (cell->records[0]->tool && *base->params && *other->params &&
	    !same(base->params, other->params))
		strings_addf(&caveats, "not only the kernel: %s -> %s",
			     join(split_items(base->params), " "),
			     join(split_items(other->params), " "));
	add_strays(&caveats, cell, 0);
	add_strays(&caveats, cell, 1);
	if (test->verdict == UNRESOLVED &&
	    2 * test->rounding > fmax(fabs(test->change), cell->thresholds.smallest))
		strings_addf(
			&caveats,
			"the values are rounded or state an error, which alone may be worth %.0f%%",
			100 * test->rounding);
	return caveats;
}

/* For a row that stands alone, without the text above the table and below it. */
struct strings point_caveats(const struct cell *cell)
{
	struct strings caveats = cell_caveats(cell);

	for (int side = 0; side < 2; side++)
		if (cell->records[side])
			add_record_notes(&caveats, side_of(cell, side), cell->records[side]);
	for (int side = 0; side < 2; side++)
		if (is_under_floor(side_value(cell, side), cell->quantity))
			strings_addf(&caveats, "%s has under %g, which is judged as %g",
				     label_of(cell, side), cell->quantity->floor,
				     cell->quantity->floor);
	if (moved_with_machine(cell))
		strings_add(&caveats, "it only moved with the machine");
	if (is_finding(cell) && cell->test.support)
		strings_addf(&caveats, "judged by its own interval, as %s",
			     cell->test.support == SUPPORT_COUNTER ?
				     "a counter moved tenfold in every boot" :
				     "its neighbours in the sweep moved with it");
	return caveats;
}

struct strings all_caveats(const struct comparison *comparison)
{
	struct map caveats = { 0 };

	for_each(pair, &comparison->pairs) {
		for_each_in(caveat, in_pool(comparison->scratch, pair_caveats(pair, true)))
			map_intern(&caveats, *caveat);
		for_each(cell, &pair->cells)
			for_each_in(caveat, in_pool(comparison->scratch, cell_caveats(cell)))
				map_intern(&caveats,
					   in_pool(comparison->scratch,
						   format("%s: %s", cell_name(cell), *caveat)));
		pool_clear(comparison->scratch);
		if (*provisional_caveat(pair))
			map_intern(&caveats, provisional_caveat(pair));
	}
	for_each(side, &comparison->unpaired)
		map_intern(&caveats, unpaired_text(*side));
	for (size_t i = 0; !comparison->pairs.n && i < comparison->sides.n; i++)
		for_each_in(note, side_notes(comparison->sides.at[i], true))
			map_intern(&caveats, *note);
	return caveats.keys;
}
