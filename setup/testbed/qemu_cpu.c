// SPDX-License-Identifier: GPL-2.0-only
/*
 * The features of an emulated x86 CPU.  A guest runs the host's C library, which needs x86-64-v2
 * on RHEL 9 and v3 on RHEL 10.  It gets no more than its programs need: each feature changes the
 * kernel's paths, so counts compare only with those of the same CPU.
 */
#include "setup/testbed/qemu.h"

#define MAX_EMULATED_LEVEL 3 /* QEMU has no AVX-512 */

void fit_cpu(struct guest *guest)
{
	unsigned int level = 1;

	if (guest->kvm)
		return;
	for_each(file, &guest->initramfs) {
		level = MAX(level, x86_level_needed(file));
		if (level > MAX_EMULATED_LEVEL)
			die("/%s needs x86-64-v%u, which QEMU does not emulate; use KVM, or a build for v%d or less",
			    file->path, level, MAX_EMULATED_LEVEL);
	}
	guest->cpu_features = x86_features_of_level(level);
	/* With xsave alone, the kernel hangs early in its boot under QEMU 7.2. */
	if (strings_find(guest->cpu_features, "xsave") >= 0)
		strings_add(&guest->cpu_features, "xsaveopt");
}
