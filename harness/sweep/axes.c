// SPDX-License-Identifier: GPL-2.0-only
/* The axes that every workload is swept over, to and from text. */
#include <math.h>

#include "harness/sweep/sweep.h"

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

/* In the order of their enums. */
static struct strings names_of(enum axis axis)
{
	return split(valid_values[axis], ", ");
}

struct shape shape_of(const struct topology *topology)
{
	/* Tasks beyond a cgroup's CPU quota would measure its throttling. */
	const unsigned int cpus = (unsigned int)fmin(topology->cpus.n,
						     topology->real ? fmax(floor(cpu_quota()), 1) :
								      INFINITY);

	return (struct shape){ cpus, MIN(topology->cores, cpus), MIN(topology->node_cores, cpus) };
}

/* 0 if it is no task count. */
static long tasks_meant(const char *value, const struct shape *shape)
{
	double percent;
	long count;

	if (same(value, "max") || same(value, "auto"))
		return shape->cpus;
	if (ends_with(value, "%") && parse_real(copy_text(value, strlen(value) - 1), &percent))
		return percent > 0 && percent <= 10000 ?
			       MAX(lround(percent * shape->cpus / 100), 1) :
			       0;
	return parse_count(value, &count) && count <= MAX_TASKS ? count : 0;
}

static bool near(unsigned int tasks, unsigned int landmark)
{
	return 4 * tasks > 3 * landmark && 3 * tasks < 4 * landmark;
}

/* A power of two close to a node, the cores or all CPUs would cost time and show nothing new. */
static bool is_default_count(unsigned int tasks, const struct shape *shape)
{
	if (tasks == shape->node_cores || tasks == shape->cores)
		return true;
	return powerof2(tasks) && !near(tasks, shape->node_cores) && !near(tasks, shape->cores) &&
	       !near(tasks, shape->cpus);
}

struct strings expand_tasks(const struct strings *values, const struct shape *shape)
{
	struct strings counts = { 0 };

	for_each(value, values) {
		for (unsigned int n = 1; same(*value, "auto") && n < shape->cpus; n++)
			if (is_default_count(n, shape))
				strings_add_new(&counts, format("%u", n));
		strings_add_new(&counts, format("%ld", tasks_meant(*value, shape)));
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
	const struct strings names = names_of(axis);
	const int index = strings_find(&names, value);

	switch (axis) {
	case AXIS_MODE:
		at->mode = index;
		break;
	case AXIS_NUMA:
		at->numa = index;
		break;
	case AXIS_PIN:
		at->pin = index;
		break;
	case AXIS_PAGES:
		return set_pages(at, value, index);
	case AXIS_SIZE:
		return parse_size(value, &at->size);
	default:
		at->tasks = tasks_meant(value, &(struct shape){ .cpus = 1 });
		return at->tasks;
	}
	return index >= 0;
}

void check_axis(enum axis axis, const struct strings *values)
{
	struct point scratch = { .size = 1 };

	if (!values->n)
		die(EXIT_USAGE, "--%s has no value; valid: %s", axis_names[axis],
		    valid_values[axis]);
	for_each(value, values)
		if (!set_axis(&scratch, axis, *value) || !scratch.size)
			die(EXIT_USAGE, "bad --%s '%s'; valid: %s", axis_names[axis], *value,
			    valid_values[axis]);
}

const char *axis_value(const struct point *at, enum axis axis)
{
	switch (axis) {
	case AXIS_MODE:
		return names_of(axis).at[at->mode];
	case AXIS_NUMA:
		return names_of(axis).at[at->numa];
	case AXIS_PIN:
		return names_of(axis).at[at->pin];
	case AXIS_PAGES:
		return at->huge_size ? format("%s%s", at->pages == PAGES_THP ? "thp-" : "",
					      format_size(at->huge_size)) :
				       names_of(axis).at[at->pages];
	case AXIS_SIZE:
		return format_size(at->size);
	default:
		return format("%u", at->tasks);
	}
}

/* Leaves out what is the default. */
const char *describe_entry(const struct entry *entry)
{
	const struct strings params = split_items(entry->params);
	const struct point plain = { 0 };
	struct buf text = { 0 };

	buf_printf(&text, "%s tasks=%u", entry->workload->name, entry->point.tasks);
	for (enum axis axis = 0; axis < AXIS_TASKS; axis++)
		if (!same(axis_value(&entry->point, axis), axis_value(&plain, axis)))
			buf_printf(&text, " %s=%s", axis_names[axis],
				   axis_value(&entry->point, axis));
	for_each(setting, &params) {
		const size_t len = strcspn(*setting, "=");

		if (!same(*setting + len + 1,
			  param_default(find_param(entry->workload, copy_text(*setting, len)))))
			buf_item(&text, " ", *setting);
	}
	return printable(text.text);
}

void csv_entry(struct buf *row, const struct entry *entry)
{
	const struct point *at = &entry->point;

	buf_printf(row, "%s,%s,%u,%zu,%s,%s,%s,", entry->workload->name, axis_value(at, AXIS_MODE),
		   at->tasks, at->size, axis_value(at, AXIS_NUMA), axis_value(at, AXIS_PIN),
		   axis_value(at, AXIS_PAGES));
	csv_text(row, entry->params);
}

bool entry_has_key(const struct entry *entry, const struct point_key *key)
{
	const struct point *at = &entry->point;

	return same(key->workload, entry->workload->name) && key->tasks == at->tasks &&
	       key->size == at->size && same(key->mode, axis_value(at, AXIS_MODE)) &&
	       same(key->numa, axis_value(at, AXIS_NUMA)) &&
	       same(key->pin, axis_value(at, AXIS_PIN)) &&
	       same(key->pages, axis_value(at, AXIS_PAGES)) &&
	       same(key->params, printable(entry->params));
}
