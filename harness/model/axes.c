// SPDX-License-Identifier: GPL-2.0-only
/* The axes that every workload is swept over, to and from text. */
#include "harness/model/model.h"

const char *const axis_names[NR_AXES] = { "mode", "size", "numa", "pin", "pages", "tasks" };

static const char *const valid_values[NR_AXES] = {
	[AXIS_MODE] = "process, thread",
	[AXIS_SIZE] = "bytes, or a number with K, M, G, T or P, above 0 and up to 64P",
	[AXIS_NUMA] = "local, remote, interleave",
	[AXIS_PIN] = "cores, compact, none",
	[AXIS_PAGES] =
		"default, base, thp, an mTHP size such as thp-64K, a hugetlb size such as 2M or 1G",
	[AXIS_TASKS] = "1 to 1000000, a share of the CPUs such as 50%, max, auto",
};

enum axis axis_named(const char *name)
{
	enum axis axis = 0;

	while (axis < NR_AXES && !same(axis_names[axis], name))
		axis++;
	return axis;
}

/* In the order of their enums. */
static struct strings names_of(enum axis axis)
{
	return split(valid_values[axis], ", ");
}

/* 0 if it is no task count. */
static long task_count(const char *value, const struct cpu_counts *machine)
{
	double percent;
	long count;

	if (same(value, "max") || same(value, "auto"))
		return machine->cpus;
	if (ends_with(value, "%") && parse_real(copy_text(value, strlen(value) - 1), &percent) &&
	    percent > 0 && percent <= 10000)
		return MAX(lround(percent * machine->cpus / 100), 1);
	return parse_count(value, &count) && count <= MAX_TASKS ? count : 0;
}

static bool is_near(unsigned int tasks, unsigned int count)
{
	return 4 * tasks > 3 * count && 3 * tasks < 4 * count;
}

/* A power of two close to a node, the cores or all CPUs would cost time and show nothing new. */
static bool is_default_count(unsigned int tasks, const struct cpu_counts *machine)
{
	if (tasks == machine->node_cores || tasks == machine->cores)
		return true;
	return powerof2(tasks) && !is_near(tasks, machine->node_cores) &&
	       !is_near(tasks, machine->cores) && !is_near(tasks, machine->cpus);
}

struct strings expand_tasks(const struct strings *values, const struct cpu_counts *machine)
{
	struct strings counts = { 0 };

	for_each(value, values) {
		for (unsigned int n = 1; same(*value, "auto") && n < machine->cpus; n++)
			if (is_default_count(n, machine))
				strings_add_new(&counts, format("%u", n));
		strings_add_new(&counts, format("%ld", task_count(*value, machine)));
	}
	return counts;
}

static bool set_pages(struct point *at, const char *value, int index)
{
	const bool mthp = starts_with(value, "thp-");

	at->huge_size = 0;
	if (index >= 0 && index < PAGES_HUGETLB) {
		at->pages = index;
		return true;
	}
	at->pages = mthp ? PAGES_THP : PAGES_HUGETLB;
	return parse_size(value + (mthp ? strlen("thp-") : 0), &at->huge_size) &&
	       at->huge_size > 4 * KIB && powerof2(at->huge_size);
}

bool set_axis(struct point *at, enum axis axis, const char *value)
{
	const int index = strings_find(names_of(axis), value);

	if (axis == AXIS_PAGES)
		return set_pages(at, value, index);
	if (axis == AXIS_SIZE)
		return parse_size(value, &at->size);
	if (axis == AXIS_TASKS)
		return (at->tasks = task_count(value, &(struct cpu_counts){ .cpus = 1 }));
	at->mode = axis == AXIS_MODE ? (enum mode)index : at->mode;
	at->numa = axis == AXIS_NUMA ? (enum numa)index : at->numa;
	at->pin = axis == AXIS_PIN ? (enum pin)index : at->pin;
	return index >= 0;
}

void check_axis(enum axis axis, const struct strings *values)
{
	struct point scratch = { .size = 1 };

	if (!values->n)
		reject("--%s has no value; valid: %s", axis_names[axis], valid_values[axis]);
	for_each(value, values)
		if (!set_axis(&scratch, axis, *value) || !scratch.size)
			reject("bad --%s '%s'; valid: %s", axis_names[axis], *value,
			       valid_values[axis]);
}

const char *axis_value(const struct point *at, enum axis axis)
{
	const unsigned int index[NR_AXES] = { at->mode, 0, at->numa, at->pin, at->pages };

	if (axis == AXIS_PAGES && at->huge_size)
		return format("%s%s", at->pages == PAGES_THP ? "thp-" : "",
			      format_size(at->huge_size));
	if (axis == AXIS_TASKS)
		return format("%u", at->tasks);
	return axis == AXIS_SIZE ? format_size(at->size) : names_of(axis).at[index[axis]];
}
