/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FAULTLINE_SETTINGS_H
#define FAULTLINE_SETTINGS_H

#include "util/util.h"

/* A fact for each setting below the folder, with the key `prefix` and then its path from there. */
void add_settings(struct facts *facts, const char *folder, const char *prefix);

#endif
