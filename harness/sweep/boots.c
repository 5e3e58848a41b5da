// SPDX-License-Identifier: GPL-2.0-only
/* One boot: start it, record what it sends, and turn its death or silence into a result. */
#include <poll.h>

#include "harness/sweep/boots.h"

/* The far end's own timeouts, which know more, get this long to speak first. */
#define GRACE_SECONDS 15
#define SECONDS_BETWEEN_TRIALS 120
#define MAX_ATTEMPTS 4

static struct link far_end;
static bool started, ended;
static const struct testbed *testbed;
static const char *emulator_crash;

static void look_for_emulator_crash(const char *log)
{
	if (!emulator_crash && !testbed->host.name && !testbed->guest.kvm)
		emulator_crash = emulator_fault(log);
}

static void hold_guest(void)
{
	pause_guest(&far_end);
	if (testbed->await_turn)
		testbed->await_turn();
	resume_guest(&far_end, 0);
}

static void note_frame(enum channel channel, const char *text)
{
	started = true;
	if (channel == CHANNEL_LOG)
		look_for_emulator_crash(text);
	if (emulator_crash)
		return;
	ended |= channel == CHANNEL_END;
	if (channel == CHANNEL_READY && far_end.monitor)
		hold_guest();
	else if (channel == CHANNEL_COUNT && far_end.monitor)
		tell_instructions(&far_end);
	else if (channel == CHANNEL_REWIND && far_end.monitor)
		rewind_guest(&far_end, strtoull(text, NULL, 10));
	else
		recorder_put(channel, text);
}

static double silence_allowed(const struct testbed *bed, const struct plan *plan)
{
	if (!started)
		return bed->start_timeout;
	return recorder_step() ? 2 * step_timeout(plan, recorder_step()) + GRACE_SECONDS :
				 SECONDS_BETWEEN_TRIALS;
}

/* Returns the seconds of silence that made it give up, or 0. */
static double listen_to(const struct link *link, const struct testbed *bed, const struct plan *plan)
{
	struct frames frames = { 0 };
	char chunk[64 * KIB];

	while (!ended && !emulator_crash && !interrupted) {
		const double allowed = silence_allowed(bed, plan);
		const int ready = poll(&(struct pollfd){ .fd = link->output, .events = POLLIN }, 1,
				       (int)(allowed * 1000));
		const ssize_t len = ready > 0 ? read(link->output, chunk, sizeof(chunk)) : -1;

		if (!ready)
			return allowed;
		if (!len)
			break;
		if (len > 0)
			take_frames(&frames, chunk, len, note_frame);
	}
	return 0;
}

static const char *last_words(const char *text)
{
	const struct strings lines = split(text, "\r\n");

	for_each(line, &lines)
		if (starts_with(*line, "faultline: "))
			return *line + strlen("faultline: ");
	return first_complaint(text) ? first_complaint(text) :
	       lines.n		     ? lines.at[lines.n - 1] :
				       "nothing on its console";
}

/* What was said earlier has been reported, and what follows the first trace is its sequel. */
static const char *complaint_of_last_trial(const char *console)
{
	for (const char *mark; (mark = strstr(console, TRIAL_MARK));)
		console = mark + strlen(TRIAL_MARK);
	return first_complaint(console);
}

/* The trial that was running gets the blame, or the last one if the kernel died between two. */
static void record_crash(const struct plan *plan, const char *name, const char *console,
			 double silence)
{
	const char *complaint = complaint_of_last_trial(console);
	const char *cause = silence ? format("hang: no sign of life for %.0f s", silence) :
				      "the machine went down";
	const struct trial_result result = { .status = silence ? TRIAL_TIMED_OUT : TRIAL_FAILED,
					     .reason = cause };

	recorder_reopen_step();
	recorder_put(CHANNEL_TRIAL,
		     trial_row(recorder_step(), &(struct position){ .boot = name }, &result,
			       complaint && silence ? format("%s; %s", cause, complaint) :
			       complaint	    ? complaint :
						      cause));
}

static struct link start(struct testbed *bed, const struct kernel *kernel, const struct plan *plan,
			 const char *name, const char *console_log)
{
	const char *folder = bed->host.name ? "" : GUEST_FOLDER;

	archive_add_text(&bed->files, format("%s/plan.csv", folder), plan_text(plan));
	archive_add_text(&bed->files, format("%s/boot", folder), name);
	if (bed->host.name)
		return start_on_host(&bed->host, &bed->files, "__agent \"$dir\"");
	return start_guest(&bed->guest, kernel, &bed->files, console_log);
}

static struct boot_result try_boot(struct testbed *bed, const struct kernel *kernel,
				   const struct plan *plan, const char *folder,
				   const struct facts *facts, const char *prefix)
{
	const char *name = folder ? base_name(folder) : "boot";
	const char *console_log = folder ? format("%s/console.log", folder) :
					   format("/proc/%d/fd/%d", getpid(), memory_file("", 0));
	const char *failure = bed->host.name ? boot_host(&bed->host, kernel) : NULL;

	if (failure || interrupted) {
		say("faultline: %s%s", prefix, interrupted ? "interrupted" : failure);
		return (struct boot_result){ .end = BOOT_LOST };
	}
	recorder_start(plan, folder, facts, prefix);
	testbed = bed;
	started = ended = false;
	emulator_crash = NULL;
	far_end = start(bed, kernel, plan, name, console_log);

	const double silence = listen_to(&far_end, bed, plan);
	/* On a host, faultline is still putting settings back and clearing up. */
	const char *errors = close_link(&far_end, bed->host.name && ended ? 30 : 0);
	const char *console = exists(console_log) ? read_file(console_log) : "";
	enum boot_end end = ended ? BOOT_FINISHED : started ? BOOT_CRASHED : BOOT_NOT_STARTED;

	look_for_emulator_crash(console);
	if (emulator_crash)
		return (struct boot_result){ BOOT_LOST, recorder_finish() };
	if (interrupted ||
	    (end == BOOT_CRASHED && strstr(format("%s%s", errors, console), "faultline: ")))
		end = BOOT_LOST;
	if (end == BOOT_CRASHED)
		record_crash(plan, name, console, silence);

	const struct tally tally = recorder_finish();

	if (end >= BOOT_NOT_STARTED && !interrupted)
		say("faultline: %s%s%s: %s", prefix, started ? "stopped" : "never started",
		    silence ? format(" within %.0f s (--boot-timeout)", silence) : "",
		    last_words(*console ? console : errors));
	if (folder && !bed->host.name && !interrupted && (end != BOOT_FINISHED || tally.misbehaved))
		say("%sthe console's log is %s", prefix, console_log);
	if (!folder && end == BOOT_CRASHED)
		fputs(console, stdout);
	return (struct boot_result){ end, tally };
}

/* A boot that the emulator crashed says nothing of the kernel: only its console is kept. */
struct boot_result run_boot(struct testbed *bed, const struct kernel *kernel,
			    const struct plan *plan, const char *folder, const struct facts *facts)
{
	const char *prefix = folder ? format("%s %s: ", kernel->label, base_name(folder)) : "";

	for (unsigned int attempt = 1;; attempt++) {
		const struct boot_result result = try_boot(bed, kernel, plan, folder, facts,
							   prefix);

		if (!emulator_crash)
			return result;
		/* Unless the kernel had misbehaved before, which another boot may not repeat. */
		if (result.tally.misbehaved) {
			say("%sthe emulator, not the kernel, then caused %s.", prefix,
			    emulator_crash);
			return (struct boot_result){ BOOT_FINISHED, result.tally };
		}
		if (folder)
			store_emulator_crash(folder, attempt);
		say("%sthe emulator, not the kernel, caused %s; %s.", prefix, emulator_crash,
		    attempt < MAX_ATTEMPTS ? "booting again" :
					     "giving up. Try KVM, or a later QEMU");
		if (attempt == MAX_ATTEMPTS || interrupted)
			return (struct boot_result){ .end = BOOT_LOST };
	}
}
