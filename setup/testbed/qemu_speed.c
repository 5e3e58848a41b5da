// SPDX-License-Identifier: GPL-2.0-only
/*
 * How fast QEMU emulates on this host, for the estimates.  That differs by a factor of two
 * between server CPUs, and by more than half between QEMU's releases.
 *
 * QEMU is timed on a firmware that only loops.  A third of the loop is a string instruction,
 * as about a third of a guest's time goes to clearing pages.
 */
#include "setup/testbed/qemu.h"

#define USUAL_SECONDS 0.42 /* where the estimates need no scaling */
#define FIRMWARE_BYTES (64 * KIB)

/* An x86 starts in the last 16 bytes of its firmware, in real mode and with these registers 0. */
static const unsigned char x86_loop[16] = {
	0xb7, 0x03,	  /*    mov $3, %bh     768 rounds */
	0xb5, 0x80,	  /* 1: mov $128, %ch */
	0xf3, 0xaa,	  /*    rep stosb       32K zeros */
	0xaa,		  /* 2: stosb */
	0xe2, 0xfd,	  /*    loop 2b         64K more */
	0x4b,		  /*    dec %bx */
	0x75, 0xf6,	  /*    jnz 1b */
	0x0f, 0x01, 0x1f, /*    lidt (%bx)      no interrupt has a handler */
	0xcc,		  /*    int3            a triple fault, which ends QEMU */
};

static double time_loop(void)
{
	unsigned char *firmware = xalloc(FIRMWARE_BYTES);

	memcpy(firmware + FIRMWARE_BYTES - sizeof(x86_loop), x86_loop, sizeof(x86_loop));

	const int file = memory_file(firmware, FIRMWARE_BYTES);
	const double start = now_seconds();
	const int status = run_child(string_list(qemu_program(), "-nodefaults", "-no-user-config",
						 "-display", "none", "-no-reboot", "-accel", "tcg",
						 "-icount", "shift=0,sleep=off", "-bios",
						 path_of_fd(file)),
				     NULL, NULL);

	close(file);
	/* If this QEMU does not work, the first boot says why. */
	return status ? USUAL_SECONDS : now_seconds() - start;
}

double emulator_slowness(void)
{
	static double seconds;

	if (!seconds)
		seconds = same(qemu_arch()->name, "x86_64") ? time_loop() : USUAL_SECONDS;
	return seconds / USUAL_SECONDS;
}
