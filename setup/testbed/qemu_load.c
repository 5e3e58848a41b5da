// SPDX-License-Identifier: GPL-2.0-only
/* Whether the files that are carried into a guest, its initramfs, fit there. */
#include "setup/testbed/qemu.h"

static size_t bytes_in(struct archive files)
{
	size_t bytes = 0;

	for_each(file, &files)
		bytes += file->data.len;
	return bytes;
}

size_t carried_bytes(const struct guest *guest, const struct kernels *kernels)
{
	size_t modules = 0;

	for_each(kernel, kernels)
		modules = MAX(modules, bytes_in(guest_modules(guest, kernel)));
	return bytes_in(guest->initramfs) + modules;
}

/* The archive stays in memory while it is unpacked, into a tmpfs that may take half of the rest. */
size_t memory_to_unpack(const struct guest *guest)
{
	return 3 * guest->carried;
}

static const char *describe_load(const struct guest *guest)
{
	const struct member *largest = guest->initramfs.at;

	for_each(file, &guest->initramfs)
		largest = file->data.len > largest->data.len ? file : largest;
	return format("the files that are carried into the guest take %s, of which /%s takes %s",
		      format_bytes(guest->carried), largest->path, format_bytes(largest->data.len));
}

void check_load(const struct guest *guest, bool memory_given, size_t memory_wanted)
{
	if (guest->carried > MAX_CARRIED_BYTES)
		reject("%s; at most %s can be carried, so let the command make its data in the guest",
		       describe_load(guest), format_bytes(MAX_CARRIED_BYTES));
	if (guest->memory > memory_to_unpack(guest))
		return;
	if (memory_given)
		reject("--memory %s is too small: %s; leave it out, or give %s",
		       format_size(guest->memory), describe_load(guest),
		       format_size(memory_wanted));
	reject("%s; that needs a guest of %s, and this machine can spare only %s",
	       describe_load(guest), format_bytes(memory_wanted), format_bytes(guest->memory));
}

/* How much a kernel takes for itself is known only once it has booted. */
const char *why_not_unpacked(const struct guest *guest, const char *log)
{
	for_each_in(line, split(log, "\r\n"))
		if (contains_any(*line, "Initramfs unpacking failed", "disabling initrd",
				 "initrd not fully accessible", "System is deadlocked on memory"))
			return format(
				"the kernel could not unpack its files in %s of memory (\"%s\"): %s; give more --memory",
				format_bytes(guest->memory), without_time(*line),
				describe_load(guest));
	return NULL;
}
