// SPDX-License-Identifier: GPL-2.0-only
/* Rounds of boots, each kernel once a round, until there is an answer or no more time. */
#include "harness/run/run.h"

/* One kernel of the campaign.  Each boot is driven by a child process. */
struct kernel_state {
	const struct kernel *kernel;
	const char *id, *folder, *last_boot; /* the last two are folders */
	struct strings crashed;		     /* workloads that later boots skip */
	double first_tried;		     /* when a boot began that has been removed; or 0 */
	struct boot_result *result; /* shared with the child; its checks are not valid here */
	pid_t pid;
	int turn; /* a socket to the child */
	bool dropped;
};

struct rounds {
	struct campaign *campaign;
	LIST(struct kernel_state) sides;
	const char *marker; /* a file that exists until the campaign has ended */
	unsigned int first_boot;
	double began;
	bool untimed; /* the round only gathers evidence */
	struct told *told;
	struct pool *results_pool; /* owns campaign->results, which each round replaces */
};

const char *label_folder(const struct campaign *campaign, const struct kernel *kernel)
{
	return format("%s/%s", campaign->out, file_name_for(kernel->label));
}

const char *setup_id(const struct campaign *campaign, const struct kernel *kernel)
{
	return hash_text(format("%s %s", image_id(kernel), campaign->bed.id));
}

static bool has_run_plan(const struct kernel_state *side, const char *rows)
{
	const char *first = boot_folders(side->folder).at[0];

	return ends_with(read_file(stored_path(first, PLAN_FILE)) ?: "", rows);
}

/* Counts need not take turns, so kernels that are new to the folder catch up by themselves. */
static bool only_adds_kernels(const struct rounds *r, const char *rows)
{
	bool any_new = false;

	for_each(side, &r->sides) {
		if (!boot_folders(side->folder).n)
			any_new = true;
		else if (!has_run_plan(side, rows))
			return false;
	}
	return any_new && r->campaign->plan.measure->flags & SIDE_BY_SIDE;
}

/* The marker names the plan and the first boot, so that the same command goes on from there. */
static unsigned int find_first_boot(const struct rounds *r)
{
	const char *rows = plan_rows(&r->campaign->plan), *text = read_line(r->marker);
	const char *hash = hash_text(format("%s %ld", rows, r->campaign->boots));
	unsigned int first = 1;

	if (text && starts_with(text, hash)) {
		say("Resuming an interrupted run; its finished boots are kept.");
		return MAX(strtoul(text + strlen(hash), NULL, 10), 1);
	}
	for_each(side, &r->sides)
		for_each_in(name, list_folder(side->folder))
			if (starts_with(*name, "boot-"))
				first = MAX(first, strtoul(*name + strlen("boot-"), NULL, 10) + 1);
	if (first > 1 && only_adds_kernels(r, rows)) {
		say("The kernels that are in %s already keep their boots.", r->campaign->out);
		first = 1;
	}
	write_text(r->marker, format("%s %u\n", hash, first));
	return first;
}

/* An interrupted boot keeps its trials under another name, and is then run again. */
static void rename_cut_boot(const char *folder)
{
	if (!exists(stored_path(folder, SAMPLES_FILE)))
		remove_flat_folder(folder);
	else if (!rename_guarded(folder, unused_path(format("%s-cut", folder), "")))
		die("cannot rename %s: %m", folder);
}

/* They would count as boots of this kernel, though they may be of an image that was broken. */
static void remove_empty_boots(struct kernel_state *side)
{
	for_each_in(boot, boot_folders(side->folder)) {
		if (has_results(*boot))
			continue;

		const struct facts facts = read_facts(*boot);

		if (same(fact(&facts, "setup_id"), side->id) && !is_unfinished(*boot))
			continue;
		/* The label keeps its place, so that a repaired base is still the base. */
		side->first_tried = side->first_tried ?: first_run_of(side->folder);
		remove_flat_folder(*boot);
	}
}

/* Also those that this run will not come to: it may have its answer sooner, or another plan. */
static void rename_cut_boots(const struct kernel_state *side)
{
	for_each_in(boot, boot_folders(side->folder))
		if (is_unfinished(*boot) && !is_cut_boot(*boot))
			rename_cut_boot(*boot);
}

static struct facts boot_facts(const struct rounds *r, const struct kernel_state *side)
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

static struct plan plan_for(const struct rounds *r, const struct kernel_state *side)
{
	const struct plan *whole = &r->campaign->plan;
	struct plan plan = *whole;

	memset(&plan.entries, 0, sizeof(plan.entries));
	for_each(entry, &whole->entries) {
		struct entry copy = *entry;

		copy.passes = r->campaign->passes[entry - whole->entries.at];
		if (!copy.skip && strings_find(side->crashed, copy.workload->name) >= 0)
			copy.skip = "it crashed or hung this kernel in an earlier boot";
		if (copy.passes)
			*push(&plan.entries) = copy;
	}
	return plan;
}

static void start_boot(struct rounds *r, struct kernel_state *side, unsigned int number)
{
	const char *name = format("%s-%u", r->untimed ? "evidence" : "boot", number);
	const char *folder = format("%s/%s", side->folder, name);
	const char *marker = format("%s/unfinished", folder);
	const pid_t parent = getpid();
	int ends[2];

	if (!side->last_boot) {
		remove_empty_boots(side);
		rename_cut_boots(side);
	}
	if (exists(stored_path(folder, BOOT_FILE)) && !exists(marker))
		return;
	rename_cut_boot(folder);
	require_writable_folder(folder);
	write_text(marker, "");
	side->last_boot = folder;
	*side->result = (struct boot_result){ .end = BOOT_LOST };
	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (side->pid = fork()) < 0)
		die("cannot fork: %m");
	r->campaign->boots_made += boot_cost(r->campaign);
	if (side->pid) {
		side->turn = ends[0];
		close(ends[1]);
		return;
	}
	close(ends[0]);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_UNMEASURED);

	const struct plan plan = plan_for(r, side);

	*side->result = run_boot(&(struct boot_run){
		.bed = &r->campaign->bed,
		.kernel = side->kernel,
		.plan = &plan,
		.folder = folder,
		.prefix = format("%s %s: ", side->kernel->label, name),
		.facts = boot_facts(r, side),
		.from.boot = name,
		.told = r->told,
		.turn = ends[1],
	});
	if (side->result->end <= BOOT_CRASHED)
		remove_guarded(marker);
	_exit(EXIT_CLEAN);
}

static void await_boot(const struct kernel_state *side)
{
	while (side->pid && !interrupted && read(side->turn, &(char){ 0 }, 1) < 0)
		;
}

/* Only a booted kernel can tell that an option is wrong.  The corrected command starts afresh. */
static void stop_if_misused(const struct rounds *r)
{
	bool misused = false;

	for_each(side, &r->sides)
		misused |= side->result->end == BOOT_MISUSED &&
			   side->kernel != r->campaign->unvetted;
	if (!misused)
		return;
	for_each(side, &r->sides) {
		if (side->pid && !kill(side->pid, SIGTERM))
			wait_child(side->pid);
		if (side->last_boot)
			remove_flat_folder(side->last_boot);
		remove_guarded(side->folder); /* if it is empty */
	}
	remove_guarded(r->marker);
	exit(die_status ?: EXIT_USAGE);
}

static const char *mishap_of(const struct boot_result *result)
{
	static const char *const words[] = {
		[BOOT_CRASHED] = "crashed or hung",
		[BOOT_NOT_STARTED] = "did not boot",
		[BOOT_LOST] = "was not measured to the end",
		[BOOT_MISUSED] = "does not fit the options",
	};

	return words[result->end] ?: (result->failed ? "had a trial that failed" : NULL);
}

static void finish_boot(struct rounds *r, struct kernel_state *side)
{
	int status = 0;

	if (!side->pid)
		return;
	shutdown(side->turn, SHUT_WR);
	close(side->turn);
	do {
		if (interrupted)
			kill(side->pid, SIGTERM);
	} while (waitpid(side->pid, &status, 0) < 0 && errno == EINTR);
	r->campaign->machine_failed |= status != 0;
	side->pid = 0;
	side->dropped = side->result->end >= BOOT_NOT_STARTED;
	r->campaign->incomplete |= side->dropped || side->result->failed;
	if (mishap_of(side->result) && !r->untimed)
		strings_add_new(&r->campaign->mishaps,
				format("%s %s", side->kernel->label, mishap_of(side->result)));
	/* With the host gone, no other kernel can boot either. */
	for_each(other, &r->sides)
		other->dropped |= side->dropped && r->campaign->bed.ops->reboot;
}

/* ABC, CBA, BCA, ACB and so on, so that drift affects all kernels alike. */
static struct kernel_state *side_at(const struct rounds *r, unsigned int round, size_t turn)
{
	const size_t n = MAX(r->sides.n, 1);

	return &r->sides.at[(round / 2 + (round % 2 ? n - 1 - turn : turn)) % n];
}

/* Guests boot in parallel.  Timed ones are then paused until it is their turn. */
static void run_round(struct rounds *r, unsigned int round)
{
	const size_t at_once = r->campaign->bed.parallel_boots;

	for (size_t first = 0; first < r->sides.n; first += at_once) {
		const size_t end = MIN(first + at_once, r->sides.n);

		for (size_t turn = first; turn < end; turn++)
			if (!interrupted && !side_at(r, round, turn)->dropped)
				start_boot(r, side_at(r, round, turn), r->first_boot + round);
		for (size_t turn = first; turn < end; turn++)
			await_boot(side_at(r, round, turn));
		stop_if_misused(r);
		for (size_t turn = first; turn < end; turn++)
			finish_boot(r, side_at(r, round, turn));
	}
}

/* Otherwise a workload that crashes the kernel would hide all that come after it. */
static void note_crashes(struct kernel_state *side, const struct dataset *data)
{
	for_each(incident, &data->incidents)
		if (incident->ended_trial && (incident->hang || side->result->end == BOOT_CRASHED))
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
	*push(&r->sides) =
		(struct kernel_state){ .kernel = kernel,
				       .id = setup_id(r->campaign, kernel),
				       .folder = label_folder(r->campaign, kernel),
				       .result = shared_memory(sizeof(struct boot_result)) };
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

		if (interrupted || left < MIN(r->sides.n, 2)) {
			say("Stopped early. What was measured is in %s%s.", campaign->out,
			    campaign->decided ? "" : ", and the same command resumes");
			campaign->incomplete = true;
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
	if (interrupted)
		say("Stopped before the evidence was gathered; the same command resumes.");
	else
		remove_guarded(r->marker);
}

void run_campaign(struct campaign *campaign)
{
	const double start = now_seconds();
	struct rounds r = { .campaign = campaign,
			    .marker = format("%s/.unfinished", campaign->out),
			    .results_pool = pool_new(),
			    .told = new_told(),
			    .began = clock_ns(CLOCK_REALTIME) / 1e9 };

	if (flock(open(campaign->out, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		die("another faultline is already writing to %s", campaign->out);
	catch_interrupts();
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
		if (!interrupted)
			with_temporaries(
				has_new_lines |= name_source_lines(side->kernel, side->folder));
	if (has_new_lines)
		load_results(&r);
}
