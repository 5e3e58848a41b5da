/* SPDX-License-Identifier: GPL-2.0-only */
/* A workload's own source, with just enough around it to build alone. */
#ifndef FAULTLINE_EXPORT_H
#define FAULTLINE_EXPORT_H

#include "harness/sweep/sweep.h"

const char *export_reproducer(const struct entry *entry, double seconds);

#endif
