// SPDX-License-Identifier: GPL-2.0-only
/* The axes that every workload is swept over, to and from text. */
#include "harness/model/model.h"

const char *const axis_names[NR_AXES] = { "mode", "size", "numa", "pin", "pages", "tasks" };

static const char *const valid_values[NR_AXES] = {
	[AXIS_MODE] = "process, thread",
	[AXIS_SIZE] =
		"bytes, or a number with K, M, G, T or P, above 0 and up to 64P; a range such as 4K..32M",
	[AXIS_NUMA] = "local, remote, interleave",
	[AXIS_PIN] = "cores, compact, none, spread",
	[AXIS_PAGES] =
		"default, base, thp, an mTHP size such as thp-64K, a hugetlb size such as 2M or 1G",
	[AXIS_TASKS] =
		"1 to 1000000, a share of the CPUs such as 50%, node, cores, max, auto; a range such as 1..max",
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
	if (same(value, "node") || same(value, "cores"))
		return same(value, "node") ? machine->node_cores : machine->cores;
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

bool is_range(const char *value)
{
	return strstr(value, "..");
}

/* The same for both, unless it is a range. */
static const char *range_end(const char *value, bool last)
{
	if (!is_range(value))
		return value;
	return last ? text_after(value, "..") : copy_text(value, strstr(value, "..") - value);
}

/* 0 if it is neither a size nor a task count. */
static size_t amount_of(enum axis axis, const char *value, const struct cpu_counts *machine)
{
	size_t size;

	if (axis == AXIS_TASKS)
		return task_count(value, machine);
	return parse_size(value, &size) ? size : 0;
}

struct strings expand_axis(enum axis axis, const struct strings *values,
			   const struct cpu_counts *machine)
{
	struct strings amounts = { 0 };

	if (axis != AXIS_TASKS && axis != AXIS_SIZE)
		return *values;
	for_each(value, values) {
		const size_t last = amount_of(axis, range_end(*value, true), machine);

		for (unsigned int n = 1; same(*value, "auto") && n < machine->cpus; n++)
			if (is_default_count(n, machine))
				strings_add_new(&amounts, format("%u", n));
		/* 4..max is only max on two CPUs. */
		for (size_t n = amount_of(axis, range_end(*value, false), machine); n < last;
		     n *= 2)
			strings_add_new(&amounts, format("%zu", n));
		strings_add_new(&amounts, format("%zu", last));
	}
	return amounts;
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
		return (at->tasks = task_count(value, &(struct cpu_counts){ 1, 1, 1 }));
	at->mode = axis == AXIS_MODE ? (enum mode)index : at->mode;
	at->numa = axis == AXIS_NUMA ? (enum numa)index : at->numa;
	at->pin = axis == AXIS_PIN ? (enum pin)index : at->pin;
	return index >= 0;
}

static bool is_valid(enum axis axis, const char *value)
{
	struct point scratch = { .size = 1 };

	return set_axis(&scratch, axis, value) && scratch.size;
}

/* The order is checked for a large machine, where 4..max is in order and max..4 is not. */
static bool is_valid_range(enum axis axis, const char *value)
{
	const char *first = range_end(value, false), *last = range_end(value, true);
	const struct cpu_counts large = { MAX_TASKS, MAX_TASKS / 2, MAX_TASKS / 4 };

	if ((axis != AXIS_TASKS && axis != AXIS_SIZE) || !is_valid(axis, first) ||
	    !is_valid(axis, last) || *last == '.' || same(first, "auto") || same(last, "auto"))
		return false;
	if (amount_of(axis, first, &large) > amount_of(axis, last, &large))
		reject("bad --%s '%s'; a range goes from the lower to the higher: %s..%s",
		       axis_names[axis], value, last, first);
	return true;
}

void check_axis(enum axis axis, const struct strings *values)
{
	if (!values->n)
		reject("--%s has no value; valid: %s", axis_names[axis], valid_values[axis]);
	for_each(value, values)
		if (!(is_range(*value) ? is_valid_range : is_valid)(axis, *value))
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
