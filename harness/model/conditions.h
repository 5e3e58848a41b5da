/* SPDX-License-Identifier: GPL-2.0-only */
/* The conditions that no table lists: the settings of memory management, whichever a kernel has. */
#ifndef FAULTLINE_CONDITIONS_H
#define FAULTLINE_CONDITIONS_H

#include "harness/model/model.h"

/* A setting's key in boot.csv is its sysctl's name, or its path. */
#define SYSCTL_FACT "vm."
#define SYSFS_FACT "/sys/kernel/mm/"
#define THP_FACT SYSFS_FACT "transparent_hugepage/"

bool is_mm_setting(const char *key);
struct condition condition_for(const char *key); /* of no kind, if that fact is no condition */

#endif
