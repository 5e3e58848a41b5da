// SPDX-License-Identifier: GPL-2.0-only
/* A guest's disks, from inside: found by their serial numbers, and mounted when first needed. */
#include <sys/mount.h>

#include "setup/testbed/qemu.h"

#define PROBE_SECONDS 30
#define POLL_US 10000
#define REMEDY "build it in, or give --kernel a package or build folder that has its modules"

size_t disk_bytes(const struct demand *d, enum disk disk)
{
	if (disk == DISK_SWAP)
		return d->needs.swap;
	if (d->common.files < FILES_DISK)
		return 0;
	return (disk == DISK_XFS) == (d->common.files == FILES_XFS) ? d->needs.disk : 0;
}

static const struct disk_bus *own_bus(void)
{
	return exists(GUEST_VIRTIO_DISKS) ? &virtio_bus : &nvme_bus;
}

static const char *find_device(const char *serial)
{
	for_each_in(name, list_folder("/sys/block"))
		if (same(read_line(format("/sys/block/%s/%s", *name, own_bus()->serial_file)) ?: "",
			 serial) &&
		    exists(format("/dev/%s", *name)))
			return format("/dev/%s", *name);
	return NULL;
}

/* The driver probes in the background. */
static const char *await_device(const char *serial)
{
	const double deadline = now_seconds() + PROBE_SECONDS;

	while (!find_device(serial) && now_seconds() < deadline)
		usleep(POLL_US);
	return find_device(serial);
}

static bool has_driver(enum disk disk)
{
	if (disk == DISK_SWAP)
		return exists("/proc/swaps");
	return text_after(read_file("/proc/filesystems"), format("\t%s\n", disk_kinds[disk].name));
}

const char *attach_disk(enum disk disk, bool plug_in, const char **path)
{
	const struct disk_kind *kind = &disk_kinds[disk];
	const char *refusal = read_file(format(GUEST_NO_DISK, kind->name));

	if (refusal)
		return refusal;
	for_each_in(driver, split(own_bus()->drivers, " "))
		if (!exists(format("/sys/bus/%s", *driver)))
			return format("the guest's disk needs %s; " REMEDY, own_bus()->options);
	if (!has_driver(disk))
		return format("needs CONFIG_%s; %s", kind->option,
			      disk == DISK_SWAP ? "build it in" : REMEDY);
	if (plug_in && !find_device(kind->name)) {
		uplink_ask(CHANNEL_DISK, format("%d", disk));
		privileged_write("/sys/bus/pci/rescan", "1");
	}

	const char *device = await_device(kind->name);

	if (!device)
		return format("the kernel did not find the guest's %s disk; see its console",
			      own_bus()->name);
	*path = disk == DISK_SWAP ? device : format("/%s", kind->name);
	if (disk == DISK_SWAP || same(filesystem_of(*path) ?: "", kind->name))
		return NULL;
	if (!make_folders(*path) || mount(device, *path, kind->name, 0, kind->mount_options))
		return format("cannot mount the guest's disk as %s: %m", kind->name);
	return NULL;
}
