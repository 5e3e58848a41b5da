// SPDX-License-Identifier: GPL-2.0-only
/*
 * How the kernel's symbols get out of a guest, both ends.  Reading them takes seconds,
 * so only a kernel's first boot does.  Later ones say how far KASLR has moved them.
 */
#include <sched.h>

#include "setup/testbed/qemu.h"

#define MAX_OFFERS 1000
#define MAX_SYMBOL_BYTES (256 * MIB)

enum answer { SYMBOLS_WANTED, SYMBOLS_TAKEN, SYMBOLS_UNUSABLE };

static uint64_t text_start(void)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[1024];

	if (!kallsyms)
		return 0;
	while (!address && fgets(line, sizeof(line), kallsyms))
		address = ends_with(line, " _stext\n") ? strtoull(line, NULL, 16) : 0;
	fclose(kallsyms);
	return address;
}

/* The serial port would take longer than the boot, so QEMU copies them from our memory. */
static void offer_kallsyms(void)
{
	const char *text = read_file("/proc/kallsyms") ?: "";
	const char *offer = format("%lx %zx %s", (unsigned long)text, strlen(text),
				   hash_text(text));
	cpu_set_t allowed, first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	sched_setaffinity(0, sizeof(first), &first);
	for (int offers = 0; !uplink_ask(CHANNEL_KALLSYMS, offer); offers++)
		if (offers == MAX_OFFERS)
			die("QEMU cannot copy the kernel's symbols out of the guest");
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

/* The memory that the reading leaves free would move a count by 0.7%, so it is undone. */
bool send_symbols(bool undo)
{
	const char *start = format("%llx", (unsigned long long)text_start());
	const enum answer answer = uplink_ask(CHANNEL_SYMBOLS, start);

	if (answer != SYMBOLS_WANTED)
		return answer == SYMBOLS_TAKEN;
	if (!undo || uplink_ask(CHANNEL_REWIND, "1")) {
		with_temporaries(offer_kallsyms());
		if (undo)
			uplink_ask(CHANNEL_REWIND, "0");
	}
	return uplink_ask(CHANNEL_SYMBOLS, start) == SYMBOLS_TAKEN;
}

/* Several guests of a kernel may boot at once.  They share one descriptor, so flock() will not do.
 */
static void lock_symbols(const struct guest *guest, short type)
{
	fcntl(guest->symbol_file, F_SETLKW, &(struct flock){ .l_type = type });
}

bool copy_kallsyms(const struct guest *guest, const char *offer)
{
	char *rest;
	const uint64_t address = strtoull(offer, &rest, 16), len = strtoull(rest, &rest, 16);
	const int copy = memory_file("", 0);

	if (len <= MAX_SYMBOL_BYTES)
		save_guest_memory(guest, address, len, path_of_fd(copy));

	const struct buf text = close_memory_file(copy);

	if (!same(hash_text(buf_text(&text)), skip_prefix(rest, " ")))
		return false;
	lock_symbols(guest, F_WRLCK);
	if (!lseek(guest->symbol_file, 0, SEEK_END) &&
	    !write_all(guest->symbol_file, text.text, text.len))
		die("no memory for the kernel's symbols: %m");
	lock_symbols(guest, F_UNLCK);
	return true;
}

uint64_t place_symbols(struct guest *guest, struct job_result *result, const char *start)
{
	const uint64_t address = strtoull(start, NULL, 16);

	lock_symbols(guest, F_RDLCK);

	char *kallsyms = read_file(path_of_fd(guest->symbol_file));

	lock_symbols(guest, F_UNLCK);
	guest->has_snapshot = false; /* the trials need a later one */
	if (address && !*kallsyms)
		return SYMBOLS_WANTED;
	if (take_symbols(guest->watcher, kallsyms, address)) {
		result->refusal = find_places(guest->watcher);
		result->refusal_status = EXIT_USAGE;
		return SYMBOLS_TAKEN;
	}
	if (guest->watching.essential) {
		result->refusal = format("--%s needs symbols, but " NO_KALLSYMS,
					 guest->watching.option);
		result->refusal_status = EXIT_UNMEASURED;
	}
	return SYMBOLS_UNUSABLE;
}
