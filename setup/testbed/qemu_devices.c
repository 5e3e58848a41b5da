// SPDX-License-Identifier: GPL-2.0-only
/*
 * The devices that not every QEMU has.  RHEL's has no NVMe drive, and on arm64 no PCI serial port.
 * virtio then takes their place.  It is not the first choice, because distributions' kernels have
 * its drivers as modules, which a bare image lacks.
 */
#include "setup/testbed/qemu.h"

/* Without ioeventfd QEMU takes the bytes at once, so a crash just afterwards does not lose them. */
#define VIRTIO_PORTS "virtio-serial-pci,ioeventfd=off"

const struct disk_bus nvme_bus = {
	.name = "NVMe",
	.device = "nvme",
	.modules = "nvme",
	.options = "CONFIG_BLK_DEV_NVME",
	.drivers = "pci/drivers/nvme",
	.serial_file = "device/serial",
};

const struct disk_bus virtio_bus = {
	.name = "virtio",
	.device = "virtio-blk-pci",
	.modules = "virtio_pci virtio_blk",
	.options = "CONFIG_VIRTIO_PCI and CONFIG_VIRTIO_BLK",
	.drivers = "pci/drivers/virtio-pci virtio/drivers/virtio_blk",
	.serial_file = "serial",
};

bool qemu_has_device(const char *name)
{
	struct buf said;

	run_child(string_list(qemu_program(), "-device", format("%s,help", name)), NULL, &said);
	return text_after(said.text, format("%s options:", name));
}

void fit_results_port(struct guest *guest)
{
	const char *device = text_before(qemu_arch()->results_device, ",");

	/* Every PC has its ISA ports. */
	if (starts_with(device, "isa-") || qemu_has_device(device))
		return;
	/* A guest sleeps while it waits on a virtio port, and its clock would then jump ahead. */
	if (guest->instruction_clock)
		die("--exact needs the device %s, which %s lacks; set QEMU=PROGRAM, or leave out --exact",
		    device, qemu_program());
	guest->virtio_port = true;
	archive_add_text(&guest->initramfs, GUEST_VIRTIO_PORT, "");
}

void add_results_port(struct strings *argv, const struct guest *guest)
{
	strings_add_all(argv, "-chardev", "stdio,id=results,signal=off", "-device");
	if (guest->virtio_port)
		strings_add_all(argv, VIRTIO_PORTS, "-device", "virtserialport,chardev=results");
	else
		strings_add(argv, qemu_arch()->results_device);
}

/* The drivers that this guest needs, of those that qemu_arch.c marks with "?". */
struct strings spare_drivers(const struct guest *guest)
{
	struct strings names = { 0 };

	if (guest->virtio_port)
		strings_add_all(&names, "virtio_pci", "virtio_console");
	for (enum disk disk = 0; disk < NR_DISKS; disk++) {
		if (!guest->disk_bytes[disk])
			continue;
		push_all(&names, split(guest->bus->modules, " "));
		strings_add(&names, disk_kinds[disk].name);
	}
	return names;
}
