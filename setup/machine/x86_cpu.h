/* SPDX-License-Identifier: GPL-2.0-only */
/* The features of an x86 CPU that programs need, or that change the kernel's paths. */
#ifndef FAULTLINE_X86_CPU_H
#define FAULTLINE_X86_CPU_H

#include "util/util.h"

unsigned int x86_level_needed(const struct member *file); /* 2 for x86-64-v2; at least 1 */
struct strings x86_features_of_level(unsigned int level); /* in QEMU's words */
const char *emulated_cpu(void); /* such as "x86-64 cx16 popcnt"; NULL unless QEMU emulates it */

#endif
