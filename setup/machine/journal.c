// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changes to the machine, and their undoing.
 *
 * The journal is a line with the boot's id, then tab-separated lines:
 *   KIND PATH OLD NEW   a change that is about to be made
 *   got VALUE           the value read back after it
 *   keep PATH VALUE     a setting that the kernel changes along with ours, and its value before
 *   moved PATH VALUE    what the kernel made of it
 *   undone              the latest change still in force has been reverted
 * Only root can write it, and anyone can read it, so whichever user runs next
 * finds what a killed run left.
 */
#include "setup/machine/machine.h"

#define JOURNAL "/run/faultline.journal"
#define OFFLINE_SECONDS 20
#define YES " y yes on true "
#define NO " n no off false "

static const char *const kind_names[] = { "value", "pool", "folder", "block", "file", "swap" };

struct change {
	enum change_kind kind;
	const char *path, *old, *new;
	bool read_back;
};

DEFINE_LIST(changes, struct change);

/*
 * The kernel works these out again when THP of any size is switched, or memory goes online or
 * offline.  Switching back does not bring back an administrator's value.
 */
static const char *const side_effects[] = {
	"/proc/sys/vm/min_free_kbytes",
	"/proc/sys/vm/user_reserve_kbytes",
	"/proc/sys/vm/admin_reserve_kbytes",
};

/* Writing one of a pair sets the other to 0.  Only writing the other brings that back. */
static const char *const either_or[][2] = {
	{ "/proc/sys/vm/dirty_bytes", "/proc/sys/vm/dirty_ratio" },
	{ "/proc/sys/vm/dirty_background_bytes", "/proc/sys/vm/dirty_background_ratio" },
	{ "/proc/sys/vm/overcommit_kbytes", "/proc/sys/vm/overcommit_ratio" },
};

struct journal {
	struct changes changes; /* still in force */
	struct side_effect {
		const char *kept, *moved; /* NULL if it is not on record */
	} effects[ARRAY_SIZE(side_effects)];
};

/* How many of the first changes outlast a point. */
static size_t held;

const char *boot_id(void)
{
	return read_line("/proc/sys/kernel/random/boot_id") ?:
		       format("%ld", number_after(read_file("/proc/stat"), "btime "));
}

/* Locks /proc/meminfo: any user can, every system has it, and the lock cannot go stale. */
void lock_machine(void)
{
	static int fd = -1; /* locking it again changes nothing */

	if (fd < 0)
		fd = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
	/* A killed run's last child holds the lock for a moment longer. */
	for (int tries = 0; flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; tries++) {
		if (tries == 20)
			die("another faultline is already running on this machine; wait for it to end");
		usleep(10000);
	}
}

const char *read_setting(const char *path, enum change_kind kind)
{
	const char *text = read_line(path);
	const char *chosen = text_after(text, "[");

	/* nr_hugepages reads with the surplus pages, but is written without them. */
	if (text && kind == CHANGE_POOL)
		return format("%ld", read_number(path) - read_number(format("%s/surplus_hugepages",
									    folder_of(path))));
	/* A plain "online" lets the kernel choose the zone, and it may choose another. */
	if (text && kind == CHANGE_BLOCK && same(text, "online"))
		return same(read_line(format("%s/valid_zones", folder_of(path))) ?: "", "Movable") ?
			       "online_movable" :
			       "online_kernel";
	if (chosen)
		return text_before(chosen, "]");
	return text ? replace_all(text, "\t", " ") : NULL;
}

static bool record(const char *line)
{
	if (!is_folder("/run"))
		privileged_mkdir("/run");
	return privileged_append(JOURNAL,
				 exists(JOURNAL) ? line : format("%s\n%s", boot_id(), line));
}

static void read_change(struct changes *changes, struct strings field)
{
	for (size_t kind = 0; field.n == 4 && kind < ARRAY_SIZE(kind_names); kind++)
		if (same(field.at[0], kind_names[kind]))
			*push(changes) = (struct change){ kind, field.at[1], field.at[2],
							  field.at[3], false };
	if (changes->n && field.n == 2 && same(field.at[0], "got")) {
		changes->at[changes->n - 1].new = field.at[1];
		changes->at[changes->n - 1].read_back = true;
	}
	if (changes->n && field.n == 1 && same(field.at[0], "undone"))
		changes->n--;
}

static void read_side_effect(struct side_effect *effects, struct strings field)
{
	for (size_t i = 0; field.n == 3 && i < ARRAY_SIZE(side_effects); i++) {
		if (!same(field.at[1], side_effects[i]))
			continue;
		if (same(field.at[0], "keep"))
			effects[i] = (struct side_effect){ .kept = field.at[2] };
		else if (same(field.at[0], "moved"))
			effects[i].moved = field.at[2];
	}
}

static struct journal read_journal(void)
{
	char *text = read_file(JOURNAL);
	struct journal journal = { 0 };

	if (!text || !starts_with(text, format("%s\n", boot_id())))
		return journal;
	strrchr(text, '\n')[1] = '\0'; /* a change is only made once its line is whole */

	for_each_in(line, split(text, "\n")) {
		read_change(&journal.changes, split(*line, "\t"));
		read_side_effect(journal.effects, split(*line, "\t"));
	}
	return journal;
}

static bool keeps_side_effects(const struct journal *journal)
{
	for (size_t i = 0; i < ARRAY_SIZE(side_effects); i++)
		if (journal->effects[i].kept)
			return true;
	return false;
}

bool journal_pending(void)
{
	const struct journal journal = read_journal();

	return journal.changes.n || keeps_side_effects(&journal);
}

static bool has_side_effects(enum change_kind kind, const char *path)
{
	/* A change of one of those themselves must not be taken for the value to keep. */
	for (size_t i = 0; i < ARRAY_SIZE(side_effects); i++)
		if (same(path, side_effects[i]))
			return true;
	return kind == CHANGE_BLOCK ||
	       (starts_with(path, THP_FOLDER) && ends_with(path, "enabled"));
}

/*
 * The lines to record before a write that has side effects.  If someone else has set a value
 * since our last write, theirs is the one to keep.
 */
static const char *keep_lines(void)
{
	const struct journal journal = read_journal();
	struct buf lines = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(side_effects); i++) {
		const struct side_effect *effect = &journal.effects[i];
		const char *now = read_line(side_effects[i]);

		if (!now)
			continue;

		const bool ours = effect->kept && (!effect->moved || same(now, effect->moved));

		buf_printf(&lines, "keep\t%s\t%s\n", side_effects[i], ours ? effect->kept : now);
	}
	return buf_text(&lines);
}

static const char *moved_lines(void)
{
	struct buf lines = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(side_effects); i++)
		buf_printf(&lines, "moved\t%s\t%s\n", side_effects[i],
			   read_line(side_effects[i]) ?: "-");
	return buf_text(&lines);
}

/* The line for the setting that a write would zero; or "".  It comes later, so it is undone first.
 */
static const char *partner_line(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(either_or); i++)
		for (size_t own = 0; own < 2; own++)
			if (same(path, either_or[i][own]) && read_number(either_or[i][!own]) > 0)
				return format("%s\t%s\t%s\t0\n", kind_names[CHANGE_VALUE],
					      either_or[i][!own], read_line(either_or[i][!own]));
	return "";
}

/* The kernel may show what it took in another form: 0x0007 for y, or N for 0. */
static bool means_the_same(const char *written, const char *shown)
{
	char *written_end, *shown_end;
	const long asked = strtol(written, &written_end, 0), got = strtol(shown, &shown_end, 0);

	if (!*written_end && !*shown_end)
		return asked == got;
	if (is_listed(YES "1 ", written))
		return is_listed(YES, shown) || (!*shown_end && got);
	if (is_listed(NO "0 ", written))
		return is_listed(NO, shown) || (!*shown_end && !got);
	return same(written, shown);
}

const char *change_setting(enum change_kind kind, const char *path, const char *value)
{
	const bool is_new = kind == CHANGE_FOLDER || kind == CHANGE_FILE || kind == CHANGE_SWAP;
	const char *old = is_new ? "-" : read_setting(path, kind);
	const bool moves_others = has_side_effects(kind, path);
	const char *partner = partner_line(path);

	if (!old)
		return format("cannot read %s: %m", path);
	if (!*old || strchr(old, '\n'))
		return format("%s does not hold one value that could be put back", path);
	if (strpbrk(path, "\t\n"))
		return format("the journal cannot hold the name %s; choose another --dir",
			      printable(path));
	if (!can_change_settings() && is_new)
		return format("needs root or sudo to create %s", path);
	if (!can_change_settings())
		return format("needs root or sudo, or beforehand: echo %s >%s", value, path);
	if (!record(format("%s%s\t%s\t%s\t%s\n%s", moves_others ? keep_lines() : "",
			   kind_names[kind], path, old, value, partner)))
		return format("cannot write the journal %s (%m), so %s stays as it is", JOURNAL,
			      path);
	if (kind == CHANGE_BLOCK || kind == CHANGE_FILE || kind == CHANGE_SWAP)
		return NULL;
	if (kind == CHANGE_FOLDER)
		return privileged_mkdir(path) ? NULL : format("cannot create %s: %m", path);

	const char *error = privileged_write(path, value) ? NULL : strerror(errno);
	const char *got = read_setting(path, kind);

	if (!*partner)
		record(format("got\t%s\n%s", got, moves_others ? moved_lines() : ""));
	if (error)
		return format("cannot write %s (%s); on the host: echo %s >%s", path, error, value,
			      path);
	if (got && means_the_same(value, got))
		return NULL;
	return format("%s went to %s, not %s%s", path, got, value,
		      kind == CHANGE_POOL ? "; free some memory, or reserve huge pages at boot" :
					    "");
}

static bool unchanged_by_others(const struct change *change, const char *now)
{
	const long pages = strtol(now, NULL, 10);

	/* A run that was killed while the pool grew left it between the two values. */
	if (change->kind == CHANGE_POOL && !change->read_back)
		return pages >= strtol(change->old, NULL, 10) &&
		       pages <= strtol(change->new, NULL, 10);
	return change->kind == CHANGE_BLOCK || same(now, change->new);
}

/* Offlining goes on forever if a page cannot move, so a child does it under an alarm. */
static bool offlining_ends(const char *path)
{
	const pid_t pid = fork();
	sigset_t none;

	if (pid)
		return wait_child(pid) != 128 + SIGALRM;
	sigemptyset(&none);
	setpgid(0, 0); /* out of Ctrl-C's reach */
	signal(SIGALRM, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	alarm(OFFLINE_SECONDS);
	privileged_write(path, "offline");
	_exit(0);
}

static bool is_swapped_to(const char *path)
{
	const char *listed = replace_all(path, "\\", "\\134", " ", "\\040");

	return text_after(read_file("/proc/swaps"), format("\n%s ", listed));
}

static bool undo(const struct change *change, bool verbose)
{
	if (change->kind == CHANGE_SWAP)
		return !is_swapped_to(change->path) || privileged_swap(change->path, false);
	if (change->kind == CHANGE_FILE)
		return !exists(change->path) || privileged_remove(change->path);
	if (change->kind == CHANGE_FOLDER) {
		/* A trial that was killed may have left cgroups of its own. */
		for_each_in(name, list_folder(change->path))
			if (is_folder(format("%s/%s", change->path, *name)))
				privileged_remove(format("%s/%s", change->path, *name));
		/* A cgroup stays busy while its killed tasks are still exiting. */
		for (int tries = 0;
		     exists(change->path) && !privileged_remove(change->path) && tries < 100;
		     tries++)
			usleep(20000);
		return !exists(change->path);
	}

	const char *now = read_setting(change->path, change->kind);

	if (!now || same(now, change->old))
		return true;
	if (!unchanged_by_others(change, now)) {
		say("Left %s at %s: someone else changed it after faultline raised it from %s to %s.",
		    change->path, now, change->old, change->new);
		return true;
	}
	if (change->kind == CHANGE_BLOCK && starts_with(now, "online") &&
	    !offlining_ends(change->path)) {
		say("Left %s at %s, not %s: the kernel could not empty it in %d s.", change->path,
		    now, change->old, OFFLINE_SECONDS);
		return true;
	}
	if (!same(read_setting(change->path, change->kind) ?: "", change->old) &&
	    !privileged_write(change->path, change->old))
		return false;
	if (verbose)
		say("Restored %s from %s to %s.", change->path, now, change->old);
	return true;
}

static const char *value_to_keep(const struct journal *journal, size_t effect, size_t first)
{
	for (size_t i = 0; i < MIN(first, journal->changes.n); i++)
		if (same(journal->changes.at[i].path, side_effects[effect]))
			return journal->changes.at[i].new;
	return journal->effects[effect].kept;
}

/* Returns the path of what cannot be restored, or NULL. */
static const char *undo_from(size_t first, bool verbose)
{
	struct journal journal = read_journal();

	/* Undoing has side effects too. */
	if (keeps_side_effects(&journal)) {
		if (!record(keep_lines()))
			return journal.changes.n ? journal.changes.at[0].path : side_effects[0];
		journal = read_journal();
	}
	for (size_t i = journal.changes.n; i-- > first;) {
		if (!undo(&journal.changes.at[i], verbose))
			return journal.changes.at[i].path;
		record("undone\n");
	}
	for (size_t i = 0; i < ARRAY_SIZE(side_effects); i++) {
		const struct change effect = { CHANGE_VALUE, side_effects[i],
					       value_to_keep(&journal, i, first),
					       read_line(side_effects[i]), true };

		if (effect.old && effect.new && !undo(&effect, verbose))
			return effect.path;
	}
	if (!first)
		privileged_remove(JOURNAL);
	else if (keeps_side_effects(&journal))
		record(moved_lines());
	return NULL;
}

static bool restore_from(size_t first, bool verbose)
{
	sigset_t all, before;

	if (!exists(JOURNAL))
		return true;
	/* A second Ctrl-C must not cut this short. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);

	const char *left = undo_from(first, verbose);

	if (left)
		say("Cannot restore %s: %m. Run `faultline restore` as root.", left);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return !left;
}

bool restore_settings(bool verbose)
{
	held = 0;
	return restore_from(0, verbose);
}

void hold_changes(void)
{
	held = read_journal().changes.n;
}

bool restore_after_point(void)
{
	return restore_from(held, false);
}

const char *changed_since_held(void)
{
	const struct changes changes = held ? read_journal().changes : (struct changes){ 0 };

	for (size_t i = 0; i < MIN(held, changes.n); i++)
		if (!same(read_setting(changes.at[i].path, changes.at[i].kind) ?: "",
			  changes.at[i].new))
			return changes.at[i].path;
	return NULL;
}
