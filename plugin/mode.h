/* SPDX-License-Identifier: GPL-2.0-only */
/* What the plugin can be asked to do. */
#ifndef FAULTLINE_PLUGIN_MODE_H
#define FAULTLINE_PLUGIN_MODE_H

#define MAX_SHARING_CPUS 8

enum watch_mode { WATCH_NOTHING, WATCH_INSTRUCTIONS, WATCH_SHARING, WATCH_STALLS };

#endif
