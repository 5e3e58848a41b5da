// SPDX-License-Identifier: GPL-2.0-only
/* The default measure: operations per second, on any machine. */
#include "measure/measure.h"

static const struct quantity speed = {
	.metric = "rate",
	.smallest = 0.05,
	.noise = { .one_task = 0.03, .many_tasks = 0.15, .worst = 0.15, .resolution = 1e-9 },

	.worse = "slower",
	.better = "faster",
	.verb = "is",
	.may = "may be",
	.title = "speed",
	.decimals = 1,
};
REGISTER(quantities, 10, speed);

const struct measure default_measure = {
	.number = 0,
	.headline = &speed,
	.clock_unit = "ns",
	.profile_period = 500009,

	.seconds = DEFAULT_SECONDS,
	.repeat = 3,
	/* With several boots, another boot is worth more than another trial in the same one. */
	.lone_seconds = 0.25,
	.lone_repeat = 1,
	.min_cycles = 2,
	.warm_up = 0.25,
};
REGISTER(measures, 10, default_measure);
