// SPDX-License-Identifier: GPL-2.0-only
/* Rounds of boots, each kernel once a round, until there is an answer or no more time. */
#include "harness/run/rounds.h"

const char *label_folder(const struct campaign *campaign, const struct kernel *kernel)
{
	return format("%s/%s", campaign->out, file_name_for(kernel->label));
}

const char *setup_id(const struct campaign *campaign, const struct kernel *kernel)
{
	return hash_text(format("%s %s", image_id(kernel), campaign->bed.id));
}

struct facts boot_facts(const struct rounds *r, const struct kernel_state *side)
{
	const struct campaign *campaign = r->campaign;
	struct facts facts = run_facts(&campaign->plan, side->kernel->label,
				       campaign->command_line);

	add_fact(&facts, "setup_id", side->id);
	add_fact(&facts, "position",
		 format("%.3f", r->began - 0.001 * (r->sides.at + r->sides.n - side)));
	add_fact(&facts, "first_tried",
		 side->first_tried ? format("%.3f", side->first_tried) : NULL);
	push_all(&facts, side->kernel->facts);
	push_all(&facts, campaign->bed.facts);
	add_fact(&facts, "sequential", campaign->boots ? NULL : "yes");
	add_fact(&facts, "driven_by", getenv("USER"));
	return facts;
}

/* Otherwise a workload that crashes the kernel would hide all that come after it. */
static void note_crashes(struct kernel_state *side, const struct dataset *data)
{
	for_each(incident, &data->incidents)
		if (incident->ended_trial && (incident->hang || side->went_down))
			strings_add_new(&side->crashed,
					xstrdup(data->records.at[incident->record].key.workload));
}

/* Returns the number of kernels that can still be booted. */
static size_t load_results(struct rounds *r)
{
	size_t left = 0;

	r->campaign->results = (struct datasets){ 0 };
	pool_clear(r->results_pool);
	for_each(side, &r->sides) {
		struct dataset *data = NULL;

		if (!side->dropped)
			left++;
		if (boot_folders(side->folder).n)
			data = in_pool(r->results_pool,
				       load_dataset(side->folder, r->campaign->import));
		if (!data || !data->records.n)
			continue;
		*push(&r->campaign->results) = data;
		note_crashes(side, data);
	}
	return left;
}

static void add_side(struct rounds *r, const struct kernel *kernel)
{
	*push(&r->sides) = (struct kernel_state){ .kernel = kernel,
						  .id = setup_id(r->campaign, kernel),
						  .folder = label_folder(r->campaign, kernel) };
}

/* The boots cannot tell which version came last, since a version may need no new ones. */
static void record_series(const struct rounds *r)
{
	struct strings lines = { 0 };

	for_each(side, &r->sides) {
		const struct facts *facts = &side->kernel->facts;

		strings_addf(&lines, "%s %s", fact(facts, "commit"), fact(facts, "subject"));
		for_each_in(boot, boot_folders(side->folder))
			store_neighbours(*boot, facts);
	}
	store_series(r->campaign->out, lines);
}

/* One more boot of each kernel, which times nothing and so changes no verdict. */
static void gather_evidence(struct rounds *r, unsigned int round, double spent)
{
	struct campaign *campaign = r->campaign;
	const bool incomplete = campaign->incomplete;

	memset(campaign->passes, 0, campaign->plan.entries.n * sizeof(*campaign->passes));
	if (!campaign->gathers_evidence || campaign->boots || !ask_for_evidence(campaign, false))
		return;
	if (campaign->budget && rounds_left(campaign, spent) < 1) {
		say("--budget leaves no time to profile the findings; --explain does that in the first boot.");
		return;
	}
	say("Taking a profile and lock waits of the findings.");
	r->untimed = true;
	run_round(r, round);
	load_results(r);
	campaign->incomplete = incomplete;
}

static void run_rounds(struct rounds *r, double start)
{
	struct campaign *campaign = r->campaign;

	for (unsigned int round = 0;; round++) {
		run_round(r, round);

		const size_t left = load_results(r);

		if (is_past_deadline())
			break;
		if (interrupted || left < MIN(r->sides.n, 2)) {
			say("Stopped early. What was measured is in %s%s.", campaign->out,
			    campaign->decided ? "" : ", and the same command resumes");
			campaign->incomplete = true;
			end_deadline();
			return;
		}

		const double spent = now_seconds() - start;

		if (should_stop(campaign, round + 1, spent)) {
			gather_evidence(r, round + 1, spent);
			break;
		}
		/* With --boots there is no extra round, so the last one takes the evidence. */
		if (campaign->gathers_evidence && campaign->boots == round + 2)
			ask_for_evidence(campaign, true);
	}
	if (end_deadline())
		for_each(side, &r->sides)
			campaign->incomplete |=
				name_unmeasured(&campaign->plan, boot_folders(side->folder),
						format("%s: ", side->kernel->label));
	if (interrupted)
		say("Stopped before the evidence was gathered; the same command resumes.");
	else
		remove_guarded(r->marker);
}

int lock_results(const char *folder)
{
	const int lock = open(folder, O_RDONLY | O_CLOEXEC);

	if (flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		die("another faultline is already writing to %s", folder);
	return lock;
}

void run_campaign(struct campaign *campaign)
{
	const double start = now_seconds();
	struct rounds r = { .campaign = campaign,
			    .marker = format("%s/.unfinished", campaign->out),
			    .results_pool = pool_new(),
			    .told = new_told(),
			    .began = clock_ns(CLOCK_REALTIME) / 1e9 };
	const int lock = lock_results(campaign->out);

	catch_interrupts();
	set_deadline(campaign->budget);
	campaign->passes = xalloc(campaign->plan.entries.n * sizeof(*campaign->passes));
	for_each(entry, &campaign->plan.entries)
		campaign->passes[entry - campaign->plan.entries.at] = entry->passes;
	for_each(kernel, &campaign->bed.options.kernels)
		add_side(&r, kernel);
	if (campaign->is_series)
		record_series(&r);
	r.first_boot = find_first_boot(&r);
	run_rounds(&r, start);

	bool has_new_lines = false;

	for_each(side, &r.sides)
		if (!interrupted && !campaign->skips_source_lines)
			with_temporaries(
				has_new_lines |= name_source_lines(side->kernel, side->folder));
	if (has_new_lines)
		load_results(&r);
	close(lock);
}
