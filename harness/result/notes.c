// SPDX-License-Identifier: GPL-2.0-only
/* The notes on a pair of kernels, on one kernel, and on one cell. */
#include "harness/result/internal.h"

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

const char *instrument_caveat(const struct dataset *data)
{
	if (data->measure->caveat)
		return data->measure->caveat;
	if (data->emulated)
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
		    (!cell->secondary || is_finding(cell))) {
			min = fmin(min, cell->test.noise);
			max = fmax(max, cell->test.noise);
		}
	}
	return format_if(max, "%s (%s%s)", from_table ? "estimated from the table" : "assumed",
			 share_text(min),
			 format_if(!same(share_text(min), share_text(max)), " to %s",
				   share_text(max)));
}

static const char *provisional_caveat(const struct pair *pair)
{
	const char *shown = noise_range(pair, true), *assumed = noise_range(pair, false);
	bool are_all = true;

	for_each(cell, &pair->cells)
		are_all &= cell->test.provisional || !is_finding(cell);
	return format_if(
		*shown || *assumed,
		"%s are provisional: with one boot on a side, the noise between boots is %s.",
		are_all ? "Verdicts" : "Some verdicts", join(string_list(shown, assumed), " or "));
}

/* Or a reader of "1 to 4 boots" would fear that the findings had only one. */
static const char *agreement_note(const struct pair *pair)
{
	size_t points = 0;

	for_each(cell, &pair->cells)
		points += !cell->secondary && cell->test.parts_agree && fewest_boots(cell) == 1;
	return format_if(points,
			 "At %s one boot was enough: the kernels agree function by function.",
			 plural(points, "point"));
}

static const char *layout_caveat(const struct pair *pair)
{
	for_each(cell, &pair->cells)
		if (is_finding(cell) && cell->has_twins && cell->sides[BASE].trials == 1)
			return "One trial has one layout of mappings, which may suit one kernel by luck.";
	return "";
}

static const char *support_caveat(const struct pair *pair)
{
	size_t points = 0;

	for_each(cell, &pair->cells)
		if (is_finding(cell) && cell->test.support == SUPPORT_COUNTER)
			points++;
	return format_if(
		points,
		"At %s a counter moved tenfold in every boot, so the 95%% interval alone decided.",
		plural(points, "point"));
}

static double largest_drift(const struct pair *pair)
{
	const double memory = pair->drift[CONTROL_MEMORY],
		     arithmetic = pair->drift[CONTROL_ARITHMETIC];

	return fabs(memory) > fabs(arithmetic) ? memory : arithmetic;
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

static const char *drift_caveat(const struct pair *pair)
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
		if (!cell->secondary && moved_with_machine(cell))
			moved++;
	return format(
		"The machine itself ran %s under %s: %s, in code that does not enter the kernel. Verdicts allow for that%s.",
		direction, pair_title(pair), amounts,
		format_if(moved, "; %s only moved with it", plural(moved, "point")));
}

static void add_strays(struct strings *caveats, const struct cell *cell, enum side side)
{
	for (size_t i = 0; i < cell->strays[side].n; i++) {
		const struct value *stray = &cell->strays[side].at[i];
		const char *boot = printable(side_of(cell, side)->boots.at[stray->boot].name);

		if (cell->has_twins)
			strings_addf(
				caveats,
				"judged without %s of either kernel, where the change is %s", boot,
				percent_text(cell, log(stray->value) - cell->sides[BASE].mean));
		else
			strings_addf(
				caveats,
				"judged without %s%s of %s, which at %s is far from its others",
				starts_with(boot, "boot") ? "" : "boot ", boot,
				label_of(cell, side), quantity(stray->value, cell->unit));
	}
}

struct strings cell_caveats(const struct cell *cell)
{
	const struct test *test = &cell->test;
	struct strings caveats = { 0 };

	if (cell->mismatch)
		return caveats;

	const struct point_key *base = &cell->records[BASE]->key,
			       *other = &cell->records[OTHER]->key;

	if (cell->records[BASE]->tool && *base->params && *other->params &&
	    !same(base->params, other->params))
		strings_addf(&caveats, "not only the kernel: %s -> %s",
			     join(split_items(base->params), " "),
			     join(split_items(other->params), " "));
	for_each_side(side)
		add_strays(&caveats, cell, side);
	if (string_share(cell) > 0.5)
		strings_addf(&caveats,
			     "%.0f%% of this count is copying or clearing, whose speed is not seen",
			     100 * string_share(cell));
	if (test->verdict == UNRESOLVED &&
	    2 * test->rounding > fmax(fabs(test->change), cell->thresholds.smallest))
		strings_addf(
			&caveats,
			"the values are rounded or state an error, which alone may be worth %.0f%%",
			100 * test->rounding);
	return caveats;
}

struct strings point_caveats(const struct cell *cell)
{
	struct strings caveats = cell_caveats(cell);

	for_each_side(side)
		if (cell->records[side])
			add_record_notes(&caveats, side_of(cell, side), cell->records[side]);
	for_each_side(side)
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

static struct strings caveats_of_cells(const struct pair *pair)
{
	struct strings lines = { 0 };

	for_each(cell, &pair->cells)
		for_each_in(caveat, cell_caveats(cell))
			strings_addf(&lines, "%s: %s", cell_name(cell), *caveat);
	return lines;
}

static void add_notes(struct notes *notes, enum note_kind kind, struct strings texts)
{
	for_each(text, &texts)
		if (**text)
			*push(notes) = (struct note){ .kind = kind, .text = *text };
}

static void add_incidents(struct notes *notes, const struct dataset *data)
{
	for_each(incident, &data->incidents)
		add_notes(notes, NOTE_INCIDENT, string_list(incident_text(data, incident)));
}

static const char *undone_note(const struct dataset *data)
{
	struct map workloads = { 0 };

	for_each(workload, &data->undone)
		map_intern(&workloads, *workload);
	return format_if(data->undone.n, "%s: it has not finished %s of its plan, in %s",
			 data->label, plural(data->undone.n, "point"), join(workloads.keys, ", "));
}

static void add_side(struct notes *notes, const struct dataset *data)
{
	struct strings of_points = { 0 };

	for_each(note, &data->notes.keys)
		add_notes(notes, NOTE_SIDE, string_list(format("%s: %s", data->label, *note)));
	add_notes(notes, NOTE_SIDE, string_list(undone_note(data)));
	for_each(record, &data->records)
		add_record_notes(&of_points, data, record);
	add_notes(notes, NOTE_POINT, of_points);
}

struct notes side_notes(const struct dataset *data)
{
	struct notes notes = { 0 };

	add_incidents(&notes, data);
	add_side(&notes, data);
	return notes;
}

static struct notes find_pair_notes(const struct pair *pair)
{
	struct notes notes = { 0 };

	add_notes(&notes, NOTE_DRIFT, string_list(drift_caveat(pair)));
	for_each_in(text, list_differences(pair))
		*push(&notes) = (struct note){ NOTE_DIFFERENCE, *text, pair };
	add_incidents(&notes, pair->base);
	add_incidents(&notes, pair->other);
	add_notes(&notes, NOTE_UNJUDGED, unjudged_notes(pair));
	add_side(&notes, pair->base);
	add_side(&notes, pair->other);
	add_notes(&notes, NOTE_SPELLING, spelling_caveats(pair));
	add_notes(&notes, NOTE_INSTRUMENT, string_list(instrument_caveat(pair->base)));
	add_notes(&notes, NOTE_CELL, caveats_of_cells(pair));
	add_notes(&notes, NOTE_PROVISIONAL,
		  string_list(provisional_caveat(pair), layout_caveat(pair)));
	add_notes(&notes, NOTE_SUPPORT, string_list(support_caveat(pair), agreement_note(pair)));
	add_notes(&notes, NOTE_NOT_RUN, points_not_run(pair));
	add_notes(&notes, NOTE_NOT_COMPARED, points_not_compared(pair));
	return notes;
}

static struct notes copy_notes(struct notes notes)
{
	struct notes copy = { 0 };

	for_each(note, &notes)
		*push(&copy) = (struct note){ note->kind, xstrdup(note->text), note->pair };
	return copy;
}

struct notes pair_notes(const struct pair *pair)
{
	return kept(copy_notes, find_pair_notes(pair));
}

/* On the kernels of a fleet that were left out, and on a kernel that is alone. */
struct notes notes_without_pair(const struct comparison *comparison)
{
	struct notes notes = { 0 };

	for_each(side, &comparison->unpaired)
		add_notes(&notes, NOTE_UNPAIRED,
			  string_list(format("Left out %s: it is the only kernel of host %s.",
					     (*side)->path, host_of(*side))));
	if (comparison->pairs.n)
		return notes;
	for_each(side, &comparison->sides) {
		add_notes(&notes, NOTE_SIDE, list_mixtures(*side));
		push_all(&notes, side_notes(*side));
		add_notes(&notes, NOTE_INSTRUMENT, string_list((*side)->measure->caveat));
	}
	return notes;
}

struct strings texts_of(struct notes notes, unsigned int kinds)
{
	struct map texts = { 0 };

	for_each(note, &notes)
		if (note->kind & kinds)
			map_intern(&texts, note->text);
	return texts.keys;
}

struct strings standalone_texts(struct notes notes, unsigned int kinds)
{
	const struct notes named = copy_notes(notes);

	for_each(note, &named)
		if (note->pair)
			note->text = format("%s against %s: %s", note->pair->other->label,
					    note->pair->base->label, note->text);
	return texts_of(named, kinds);
}
