// SPDX-License-Identifier: GPL-2.0-only
/* Oopses and hangs of a correct kernel that QEMU 7.2's x86 emulation causes, and no real CPU. */
#include "setup/testbed/qemu.h"

#define RESERVED_EFLAGS 0xffc08028UL
#define KERNEL_INT3 " v=03 e=0000 i=1 cpl=0 IP=" /* in QEMU's log, before "CS:ADDRESS " */
#define LOGGED_US 200000

/*
 * Live code is patched by way of a temporary int3.  QEMU can keep a translation of
 * it for a CPU that runs the code meanwhile, and trap when it has gone: the byte
 * before the "Code:" line's mark is then not cc, but the first of a jump, a call
 * or a no-op.
 */
static bool is_stale_int3(const char *oops)
{
	const char *code = strstr(oops, "Code: ");

	return code && starts_with_any(oops, "int3: 0000", "Oops: int3: 0000") &&
	       contains_any(text_before(code, "\n"), " 0f <", " 2e <", " 66 <", " c3 <", " e8 <",
			    " e9 <", " eb <");
}

/*
 * cmpxchg16b can leave an earlier operand in the flags.  From Linux 6.5 SLUB jumps
 * on them, and an interrupt just then saves and restores the corrupt flags.
 */
static bool has_impossible_flags(const char *oops)
{
	return strtoul(text_after(oops, "EFLAGS: ") ?: "0", NULL, 16) & RESERVED_EFLAGS;
}

const char *emulator_fault(const char *log)
{
	const char *oops = from_first_oops(log);

	if (!oops || !strstr(text_before(oops, "\n"), " [#1]"))
		return NULL;
	if (is_stale_int3(oops))
		return "an int3 in code that had just been patched";
	return has_impossible_flags(oops) ? "an oops with reserved bits set in EFLAGS" : NULL;
}

static int start_trap_log(const struct guest *guest)
{
	const int fd = memory_file("", 0);

	if (ask_monitor(guest, format("logfile %s", path_of_fd(fd))))
		ask_monitor(guest, "log int");
	return fd;
}

/* Returns the "CS:ADDRESS" of the first int3 that the kernel met at a wanted one, or NULL. */
static const char *end_trap_log(const struct guest *guest, int fd, const char *wanted)
{
	ask_monitor(guest, "log none");

	char *log = close_memory_file(fd).text;
	const char *trap = strstr(log, format(KERNEL_INT3 "%s", wanted));
	const char *place = trap ? text_before(trap + strlen(KERNEL_INT3), " ") : NULL;

	xfree(log);
	return place;
}

/*
 * Looks many times: a place that is patched over and over is an int3 only now and then,
 * and with page-table isolation the monitor sees none of the kernel while a program runs.
 */
static bool holds_no_int3(const struct guest *guest, const char *address)
{
	const double deadline = now_seconds() + LOGGED_US / 1e6;
	bool seen = false;

	do {
		const char *reply = ask_monitor(guest, format("x /1bx 0x%s", address));
		const char *byte = text_after(reply, ": 0x");

		if (byte && starts_with(byte, "cc"))
			return false;
		seen |= byte != NULL;
	} while (now_seconds() < deadline);
	return seen;
}

/*
 * In older kernels, such as 5.10, kprobes takes an int3 that has gone for a probe just
 * removed, and runs the place again.  The stale translation then traps for ever, with no
 * oops.  An int3 that goes on trapping while it is seen to be gone is such a one.
 */
const char *emulator_hang(const struct guest *guest)
{
	if (guest->kvm || guest->cpus == 1 || !qemu_arch()->late_cpus)
		return NULL;

	int log = start_trap_log(guest);

	usleep(LOGGED_US);

	const char *place = end_trap_log(guest, log, ""), *address = text_after(place, ":");

	if (!address)
		return NULL;
	log = start_trap_log(guest);

	const bool gone = holds_no_int3(guest, address);

	if (end_trap_log(guest, log, place) && gone)
		return "an endless int3 in code that had been patched";
	return NULL;
}
