// SPDX-License-Identifier: GPL-2.0-only
/*
 * A guest's kernel cannot tell a CPU that waits for the host from one that is stuck.  So in
 * a guest with more CPUs than the host gave it, a hang is not held against the kernel.
 */
#include "harness/store/store.h"

const char *cpu_shortage(const struct facts *facts)
{
	const long cpus = strtol(fact(facts, "cpus"), NULL, 10);
	const double host_cpus = strtod(fact(facts, "host_cpus"), NULL);

	if (host_cpus > 0 && cpus > host_cpus)
		return format("the guest's %s shared %g of the host's", plural(cpus, "CPU"),
			      host_cpus);
	return NULL;
}

bool host_explains_hang(const struct stored_trial *trial, const struct facts *facts)
{
	/* A workload that saw wrong data says so in its reason, whatever the kernel logged. */
	if (trial->status == TRIAL_KERNEL_BUG && !is_hang(trial->reason))
		return false;
	return (*trial->kernel_error ? is_hang(trial->kernel_error) :
				       trial->status == TRIAL_TIMED_OUT) &&
	       cpu_shortage(facts);
}

struct stored_trial excuse_hang(struct stored_trial trial, const struct facts *facts)
{
	if (!host_explains_hang(&trial, facts))
		return trial;
	trial.reason = format(
		"it stalled (%s), but %s, which alone can cause that; give the guest fewer --cpus, or use a larger host",
		*trial.kernel_error ? trial.kernel_error : trial.reason, cpu_shortage(facts));
	trial.kernel_error = "";
	trial.status = TRIAL_FAILED;
	return trial;
}

/* Older results have only a trial's first error in its row.  Returns NULL if none followed. */
static const char *error_after_stall(const char *folder, const char *error)
{
	const bool went_silent = starts_with(error, HANG);
	const char *stall = went_silent ? text_after(error, "; ") : error;
	struct buf log = { 0 };

	if (!stall || !*stall)
		return NULL;
	read_guarded(format("%s/%s", folder, went_silent ? "console.log" : "kernel.log"), &log);

	const char *rest = text_after(went_silent ? reports_on_console(log.text) : log.text, stall);
	const char *next_trial = rest ? strstr(rest, "\n--- ") : NULL;

	return first_error_besides_stalls(next_trial ? copy_text(rest, next_trial - rest) : rest);
}

struct stored_trial allow_for_shared_cpus(struct dataset *data, size_t boot,
					  struct stored_trial trial)
{
	const struct boot *in = &data->boots.at[boot];

	if (host_explains_hang(&trial, &in->facts))
		trial.kernel_error = error_after_stall(in->folder, trial.kernel_error) ?:
					     trial.kernel_error;
	if (!host_explains_hang(&trial, &in->facts))
		return trial;
	data->stalled_without_cpus = true;
	add_note(
		data,
		"cannot tell whether the kernel is sound: %s stalled in %s, but %s, which alone can cause that",
		trial.key.workload, in->name, cpu_shortage(&in->facts));
	return excuse_hang(trial, &in->facts);
}

void note_shared_cpus(struct dataset *data, const struct facts *facts)
{
	if (cpu_shortage(facts))
		add_note(data, "%s, so its times do not show how the kernel scales",
			 cpu_shortage(facts));
}
