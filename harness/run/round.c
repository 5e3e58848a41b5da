// SPDX-License-Identifier: GPL-2.0-only
/*
 * One boot of each kernel.  Timed guests take turns, and guests that count run side by side.
 *
 * Where each point starts from a snapshot, it does not matter which guest runs it.  Spare cores
 * then get further guests of a boot, and each takes the next point that no other has taken.
 */
#include "harness/run/rounds.h"

#define POLL_US 20000

/* The base's boot of that name, if it is from an earlier command; or NULL. */
static const char *earlier_boot_of_base(const struct rounds *r, const char *name)
{
	const struct kernel_state *base = r->sides.at;
	const char *folder = format("%s/%s", base->folder, name);

	return is_finished_boot(folder) && !same(folder, base->boot_folder ?: "") ? folder : NULL;
}

/* A kernel that catches up runs only what the base ran in that boot: the rest has no twin. */
static struct plan plan_for(const struct rounds *r, const struct kernel_state *side,
			    const char *name)
{
	const struct plan *whole = &r->campaign->plan;
	const char *earlier = whole->measure->flags & FROM_SNAPSHOT ?
				      earlier_boot_of_base(r, name) :
				      NULL;
	const struct map twins = earlier ? points_with_trials(earlier) : (struct map){ 0 };
	struct plan plan = *whole;

	memset(&plan.entries, 0, sizeof(plan.entries));
	for_each(entry, &whole->entries) {
		struct entry copy = *entry;

		copy.passes = r->campaign->passes[entry - whole->entries.at];
		if (!copy.skip && strings_find(side->crashed, copy.workload->name) >= 0)
			copy.skip = CRASHED_EARLIER;
		if (copy.passes && (!earlier || map_find(&twins, entry_id(entry)) >= 0))
			*push(&plan.entries) = copy;
	}
	return plan;
}

static _Noreturn void drive(const struct rounds *r, const struct kernel_state *side,
			    const struct driver *driver)
{
	const char *name = base_name(side->boot_folder);

	*driver->result = run_boot(&(struct boot_run){
		.bed = &r->campaign->bed,
		.kernel = side->kernel,
		.plan = &side->plan,
		.folder = side->boot_folder,
		.prefix = format("%s %s: ", side->kernel->label, name),
		.facts = boot_facts(r, side),
		.from.boot = name,
		.told = r->told,
		.turn = driver->turn,
		.stores_code = r->campaign->reuses_trials,
		.next_step = side->next_step,
		.helper_console = driver->console,
	});
	_exit(EXIT_CLEAN);
}

static void start_driver(const struct rounds *r, struct kernel_state *side)
{
	struct driver driver = { .console = side->drivers.n ? memory_file("", 0) : 0,
				 .result = shared_memory(sizeof(struct boot_result)) };
	const pid_t parent = getpid();
	int ends[2];

	driver.result->end = BOOT_LOST;
	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (driver.pid = fork()) < 0)
		die("cannot fork: %m");
	driver.turn = ends[driver.pid ? 0 : 1];
	close(ends[driver.pid ? 1 : 0]);
	if (driver.pid) {
		*push(&side->drivers) = driver;
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_UNMEASURED);
	drive(r, side, &driver);
}

static void start_boot(struct rounds *r, struct kernel_state *side, unsigned int round)
{
	const char *name = format("%s-%u", r->untimed ? "evidence" : "boot", r->first_boot + round);

	side->plan = plan_for(r, side, name);
	if (interrupted || side->dropped || !side->plan.entries.n || !open_boot_folder(side, name))
		return;
	side->next_step = shared_memory(sizeof(*side->next_step));
	r->campaign->boots_made += boot_cost(r->campaign);
	if (r->campaign->reuses_trials)
		reuse_kept_trials(r, side);
	if (side->plan.entries.n)
		start_driver(r, side);
	else
		mark_finished(side);
}

static size_t drivers_at_work(const struct kernel_state *side)
{
	size_t count = 0;

	for_each(driver, &side->drivers)
		count += driver->pid != 0;
	return count;
}

/* Only a booted kernel can tell that an option is wrong.  The corrected command starts afresh. */
static void stop_if_misused(const struct rounds *r)
{
	bool misused = false;

	for_each(side, &r->sides)
		for_each(driver, &side->drivers)
			misused |= driver->result->end == BOOT_MISUSED &&
				   side->kernel != r->campaign->unvetted;
	if (!misused)
		return;
	for_each(side, &r->sides) {
		for_each(driver, &side->drivers)
			if (driver->pid && !kill(driver->pid, SIGTERM))
				wait_child(driver->pid);
		if (side->boot_folder)
			remove_flat_folder(side->boot_folder);
		remove_guarded(side->folder); /* if it is empty */
	}
	remove_guarded(r->marker);
	exit(die_status ?: EXIT_USAGE);
}

static const char *const mishaps[] = {
	[BOOT_CRASHED] = "crashed or hung",
	[BOOT_NOT_STARTED] = "did not boot",
	[BOOT_LOST] = "was not measured to the end",
	[BOOT_MISUSED] = "does not fit the options",
};

/* The gate's next round runs the points that are missing, so it can afford to lose one guest. */
static bool outlasts_loss(const struct rounds *r, struct kernel_state *side)
{
	if (!r->campaign->reuses_trials || interrupted || side->lost_a_guest ||
	    !has_results(side->boot_folder))
		return false;
	side->lost_a_guest = true;
	return true;
}

/* A boot has the worst end of its guests. */
static void finish_boot(struct rounds *r, struct kernel_state *side)
{
	enum boot_end end = BOOT_FINISHED;
	bool failed = false;

	for_each(driver, &side->drivers) {
		end = MAX(end, driver->result->end);
		failed |= driver->result->failed;
		if (driver->console)
			store_more_console(side->boot_folder, close_memory_file(driver->console));
	}
	if (end == BOOT_LOST && (is_past_deadline() || outlasts_loss(r, side)))
		end = BOOT_FINISHED;
	if (end <= BOOT_CRASHED)
		mark_finished(side);
	if (r->campaign->reuses_trials)
		with_temporaries(keep_new_trials(r, side));
	side->went_down = end == BOOT_CRASHED;
	side->dropped = end >= BOOT_NOT_STARTED;
	r->campaign->incomplete |= side->dropped || failed;
	if (mishaps[end] && !r->untimed)
		strings_add_new(&r->campaign->mishaps,
				format("%s %s", side->kernel->label, mishaps[end]));
	/* With the host gone, no other kernel can boot either. */
	for_each(other, &r->sides)
		other->dropped |= side->dropped && r->campaign->bed.ops->reboot;
}

/* Gives it its turn, if it is waiting for that, and waits until it has ended. */
static void reap_driver(struct rounds *r, struct kernel_state *side, struct driver *driver)
{
	int status = 0;

	shutdown(driver->turn, SHUT_WR);
	close(driver->turn);
	do {
		if (interrupted)
			kill(driver->pid, SIGTERM);
	} while (waitpid(driver->pid, &status, 0) < 0 && errno == EINTR);
	r->campaign->machine_failed |= status != 0;
	driver->pid = 0;
	stop_if_misused(r);
	if (!drivers_at_work(side))
		finish_boot(r, side);
}

/* ABC, CBA, BCA, ACB and so on, so that drift affects all kernels alike. */
static struct kernel_state *side_at(const struct rounds *r, unsigned int round, size_t turn)
{
	const size_t n = MAX(r->sides.n, 1);

	return &r->sides.at[(round / 2 + (round % 2 ? n - 1 - turn : turn)) % n];
}

/* The guests boot in parallel, and are then paused until it is their turn. */
static void take_turns(struct rounds *r, unsigned int round)
{
	const size_t jobs = r->campaign->bed.jobs;

	for (size_t first = 0; first < r->sides.n; first += jobs) {
		const size_t end = MIN(first + jobs, r->sides.n);

		for (size_t turn = first; turn < end; turn++)
			start_boot(r, side_at(r, round, turn), round);
		for (size_t turn = first; turn < end; turn++)
			for_each(driver, &side_at(r, round, turn)->drivers)
				while (!interrupted && read(driver->turn, &(char){ 0 }, 1) < 0)
					;
		stop_if_misused(r);
		for (size_t turn = first; turn < end; turn++)
			for_each(driver, &side_at(r, round, turn)->drivers)
				reap_driver(r, side_at(r, round, turn), driver);
	}
}

/* The boot that has most left to do for each guest; or NULL, if none would outlast a new boot. */
static struct kernel_state *side_to_help(const struct rounds *r)
{
	double longest = r->campaign->bed.boot_seconds;
	struct kernel_state *found = NULL;

	if (interrupted || r->untimed || !(r->campaign->plan.measure->flags & FROM_SNAPSHOT))
		return NULL;
	for_each(side, &r->sides) {
		const size_t at_work = drivers_at_work(side);
		double seconds = 0;

		/* A guest that has ended either found nothing left, or met what another would. */
		if (at_work && at_work == side->drivers.n)
			with_temporaries(seconds = seconds_from(&side->plan, *side->next_step));
		if (seconds > longest * at_work) {
			longest = seconds / at_work;
			found = side;
		}
	}
	return found;
}

/* Returns how many it reaped.  After an interruption that is all of them. */
static size_t reap_ended_drivers(struct rounds *r)
{
	size_t reaped = 0;

	for_each(side, &r->sides) {
		for_each(driver, &side->drivers) {
			if (driver->pid && (interrupted || has_ended(driver->pid))) {
				reap_driver(r, side, driver);
				reaped++;
			}
		}
	}
	return reaped;
}

static void run_side_by_side(struct rounds *r, unsigned int round)
{
	for (size_t turn = 0;;) {
		size_t at_work = 0;

		for_each(side, &r->sides)
			at_work += drivers_at_work(side);

		const bool has_room = at_work < r->campaign->bed.jobs;
		struct kernel_state *behind = has_room ? side_to_help(r) : NULL;

		if (has_room && turn < r->sides.n)
			start_boot(r, side_at(r, round, turn++), round);
		else if (behind)
			start_driver(r, behind);
		else if (!at_work)
			return;
		else
			while (!reap_ended_drivers(r))
				usleep(POLL_US);
	}
}

void run_round(struct rounds *r, unsigned int round)
{
	for_each(side, &r->sides)
		side->drivers.n = 0;
	if (r->campaign->plan.measure->flags & SIDE_BY_SIDE)
		run_side_by_side(r, round);
	else
		take_turns(r, round);
}
