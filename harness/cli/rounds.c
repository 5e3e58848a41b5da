// SPDX-License-Identifier: GPL-2.0-only
/* Rounds of boots, each kernel once a round, until there is an answer or no more time. */
#include <math.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "harness/cli/cli.h"

#define GUEST_BUDGET 80
#define HOST_BUDGET 3600
#define POINTS_PER_BOOT 10	   /* that take as long as the boot itself */
#define ROUNDS_ALWAYS_AFFORDED 3.5 /* the half allows for a slow round */
#define EXACT_ROUNDS 6.5	   /* small effects in a large table need the degrees of freedom */
#define EXACT_BUDGET 480
#define EXACT_OVERTIME 280 /* from here on, only for a change that looks real */

struct contestant {
	const struct kernel *kernel;
	const char *id, *folder;
	struct plan plan;	    /* without the workloads that crashed this kernel */
	struct boot_result *result; /* shared with the process that boots it */
	pid_t pid;
	int turn; /* a socket to that process */
	bool dropped;
};

struct rounds {
	struct campaign *campaign;
	LIST(struct contestant) all;
	unsigned int first_boot, side_by_side;
	double began, boots_made; /* a boot without the settled points counts in part */
};

static const char *boot_folder(const struct contestant *who, unsigned int number)
{
	return format("%s/boot-%u", who->folder, number);
}

/* The marker names the plan and the first boot, so that the same command goes on from there. */
static unsigned int find_first_boot(const struct rounds *r, const char *marker)
{
	const char *hash = hash_text(format("%s %ld", plan_rows(&r->campaign->plan),
					    r->campaign->options->boots)),
		   *text = read_line(marker);
	unsigned int first = 1;

	if (text && starts_with(text, hash)) {
		say("Resuming an interrupted run; its finished boots are kept.");
		return MAX(strtoul(text + strlen(hash), NULL, 10), 1);
	}
	for_each(who, &r->all) {
		const struct strings boots = list_folder(who->folder);

		for_each(name, &boots)
			if (starts_with(*name, "boot-"))
				first = MAX(first, strtoul(*name + strlen("boot-"), NULL, 10) + 1);
	}
	write_text(marker, format("%s %u\n", hash, first));
	return first;
}

/* The trials of a boot that was cut short are good, but it is no whole boot. */
static void set_aside(const char *folder)
{
	unsigned int number = 1;

	if (!exists(format("%s/samples.csv", folder))) {
		remove_tree(folder);
		return;
	}
	while (exists(format("%s-cut%u", folder, number)))
		number++;
	if (rename(folder, format("%s-cut%u", folder, number)))
		die(EXIT_UNMEASURED, "cannot rename %s: %s", folder, strerror(errno));
}

static struct facts boot_facts(const struct rounds *r, const struct contestant *who)
{
	const struct campaign *campaign = r->campaign;
	struct facts facts = run_facts(&campaign->plan, who->kernel->label,
				       campaign->options->command_line);

	add_fact(&facts, "setup_id", who->id);
	add_fact(&facts, "position",
		 format("%.3f", r->began - 0.001 * (r->all.at + r->all.n - who)));
	add_fact(&facts, "host", campaign->bed.host.name);
	add_fact(&facts, "engine",
		 campaign->bed.host.name ? NULL : guest_engine(&campaign->bed.guest));
	add_fact(&facts, "sequential", campaign->options->boots ? NULL : "yes");
	add_fact(&facts, "driven_by", getenv("USER"));
	return facts;
}

static void drop_settled_points(const struct plan *whole, struct plan *copy)
{
	copy->entries.n = 0;
	for (size_t i = 0; i < whole->entries.n; i++)
		if (!whole->entries.at[i].settled)
			copy->entries.at[copy->entries.n++] = copy->entries.at[i];
}

/* What the next round costs, as a share of a whole one. */
static double share_left(const struct plan *plan)
{
	double points = POINTS_PER_BOOT;

	for_each(entry, &plan->entries)
		points += !entry->settled;
	return points / (POINTS_PER_BOOT + plan->entries.n);
}

static int own_turn;

/* Says that the guest has booted, and waits for the socket to be shut. */
static void await_turn(void)
{
	shutdown(own_turn, SHUT_WR);
	while (!interrupted && read(own_turn, &(char){ 0 }, 1) < 0)
		;
}

static void await_guest(const struct contestant *who)
{
	while (who->pid && !interrupted && read(who->turn, &(char){ 0 }, 1) < 0)
		;
}

static void start_boot(struct rounds *r, struct contestant *who, unsigned int number)
{
	const char *folder = boot_folder(who, number), *marker = format("%s/unfinished", folder);
	const pid_t parent = getpid();
	int ends[2];

	if (exists(format("%s/boot.csv", folder)) && !exists(marker))
		return;
	set_aside(folder);
	require_writable_folder(folder);
	write_text(marker, "");
	*who->result = (struct boot_result){ .end = BOOT_LOST };
	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (who->pid = fork()) < 0)
		die(EXIT_UNMEASURED, "cannot fork: %s", strerror(errno));
	r->boots_made += share_left(&r->campaign->plan);
	close(ends[!!who->pid]);
	who->turn = ends[0];
	if (who->pid)
		return;
	own_turn = ends[1];
	r->campaign->bed.await_turn = await_turn;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_UNMEASURED);

	const struct facts facts = boot_facts(r, who);

	/* Samples are evidence, and more boots of them settle no verdict. */
	who->plan.unsampled = number > r->first_boot;
	drop_settled_points(&r->campaign->plan, &who->plan);
	*who->result = run_boot(&r->campaign->bed, who->kernel, &who->plan, folder, &facts);
	if (who->result->end <= BOOT_CRASHED)
		unlink(marker);
	_exit(EXIT_CLEAN);
}

static void finish_boot(struct rounds *r, struct contestant *who)
{
	if (!who->pid)
		return;
	shutdown(who->turn, SHUT_WR);
	close(who->turn);
	do {
		if (interrupted)
			kill(who->pid, SIGTERM);
	} while (waitpid(who->pid, NULL, 0) < 0 && errno == EINTR);
	who->pid = 0;
	who->dropped = who->result->end >= BOOT_NOT_STARTED;
	r->campaign->incomplete |= who->dropped || who->result->tally.failed;
	/* With the host gone, no other kernel can boot either. */
	for_each(other, &r->all)
		other->dropped |= who->dropped && r->campaign->bed.host.name;
}

/* Forwards, then backwards, then the same from the next kernel on: drift falls on all alike. */
static struct contestant *in_turn(const struct rounds *r, unsigned int round, size_t turn)
{
	return &r->all.at[(round / 2 + (round % 2 ? r->all.n - 1 - turn : turn)) % r->all.n];
}

/* Guests boot side by side.  Those that are timed then stand still until it is their turn. */
static void run_round(struct rounds *r, unsigned int round)
{
	for (size_t first = 0; first < r->all.n; first += r->side_by_side) {
		const size_t end = MIN(first + r->side_by_side, r->all.n);

		for (size_t turn = first; turn < end; turn++)
			if (!interrupted && !in_turn(r, round, turn)->dropped)
				start_boot(r, in_turn(r, round, turn), r->first_boot + round);
		for (size_t turn = first; turn < end; turn++)
			await_guest(in_turn(r, round, turn));
		for (size_t turn = first; turn < end; turn++)
			finish_boot(r, in_turn(r, round, turn));
	}
}

/* Otherwise a workload that crashes the kernel would hide all that come after it. */
static void avoid_crashes(struct contestant *who, const struct dataset *data)
{
	for_each(incident, &data->incidents) {
		const struct record *record = &data->records.at[incident->record];

		for_each(entry, &who->plan.entries)
			if (who->result->end == BOOT_CRASHED || starts_with(incident->what, "hang"))
				if (incident->ended_trial &&
				    same(entry->workload->name, record->key.workload) &&
				    !entry->skip)
					entry->skip =
						"it crashed or hung this kernel in an earlier boot";
	}
}

static size_t load_results(struct rounds *r)
{
	size_t left = 0;

	r->campaign->results = (struct datasets){ 0 };
	for_each(who, &r->all) {
		struct dataset *data = boot_folders(who->folder).n ? load_dataset(who->folder) :
								     NULL;

		left += !who->dropped;
		if (!data || !data->records.n)
			continue;
		*push(&r->campaign->results) = data;
		avoid_crashes(who, data);
	}
	return left;
}

static bool enough(const struct rounds *r, unsigned int rounds, double spent)
{
	struct campaign *campaign = r->campaign;
	const struct options *options = campaign->options;
	const double whole_round = spent / MAX(r->boots_made, 1) * r->all.n;
	const double for_counts = options->exact ? fmin(EXACT_ROUNDS * whole_round, EXACT_BUDGET) :
						   0;
	const double usual = fmax(options->host ? HOST_BUDGET : GUEST_BUDGET,
				  fmax(ROUNDS_ALWAYS_AFFORDED * whole_round, for_counts));
	const double budget = options->budget ? options->budget : usual;
	double next = whole_round * share_left(&campaign->plan);

	if (options->boots || r->all.n == 1)
		return rounds >= options->boots;
	campaign->overtime = options->exact && !options->budget && spent + next > EXACT_OVERTIME;
	if (rounds >= LEAST_ROUNDS &&
	    campaign->settled(campaign, rounds, floor((budget - spent) / next)))
		return true;
	next = whole_round * share_left(&campaign->plan); /* more points may have settled */
	if (spent + next <= (campaign->promising && !options->budget ? 2 * budget : budget))
		return false;
	say("The time budget ends after %s of each kernel; --budget or --boots gives more.",
	    plural(rounds, "boot"));
	return true;
}

static void enlist(struct rounds *r)
{
	const struct campaign *campaign = r->campaign;
	struct boot_result *results = mmap(NULL, campaign->kernels.n * sizeof(*results),
					   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
					   0);

	if (results == MAP_FAILED)
		die(EXIT_UNMEASURED, "out of memory");
	for_each(kernel, &campaign->kernels) {
		struct contestant who = { .kernel = kernel,
					  .id = setup_id(campaign, kernel),
					  .folder = label_folder(campaign, kernel),
					  .plan = campaign->plan,
					  .result = results++ };
		const size_t bytes = who.plan.entries.n * sizeof(struct entry);

		who.plan.entries.at = memcpy(xalloc(bytes), who.plan.entries.at, bytes);
		*push(&r->all) = who;
	}
}

void run_campaign(struct campaign *campaign)
{
	const char *marker = format("%s/.unfinished", campaign->out);
	const double start = now_seconds();
	struct rounds r = { .campaign = campaign,
			    .side_by_side = 1,
			    .began = clock_ns(CLOCK_REALTIME) / 1e9 };

	if (flock(open(campaign->out, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		die(EXIT_UNMEASURED, "another faultline is already writing to %s", campaign->out);
	if (!campaign->bed.host.name)
		r.side_by_side = MAX(MIN((size_t)sysconf(_SC_NPROCESSORS_ONLN),
					 memory_available() / campaign->bed.guest.memory),
				     1);
	catch_interrupts();
	enlist(&r);
	r.first_boot = find_first_boot(&r, marker);
	for (unsigned int round = 0;; round++) {
		run_round(&r, round);

		const size_t left = load_results(&r);

		if (interrupted || left < MIN(r.all.n, 2)) {
			say("Stopped early. What was measured is in %s, and the same command resumes.",
			    campaign->out);
			campaign->incomplete = true;
			return;
		}
		if (enough(&r, round + 1, now_seconds() - start))
			break;
	}
	unlink(marker);
}
