// SPDX-License-Identifier: GPL-2.0-only
/* Finding the labels in a results folder, and the boots in a label. */
#include "harness/store/store.h"

struct strings boot_folders(const char *label_folder)
{
	struct strings boots = { 0 };

	for_each_in(name, list_folder(label_folder))
		if (is_boot_folder(format("%s/%s", label_folder, *name)))
			strings_addf(&boots, "%s/%s", label_folder, *name);
	return boots;
}

/* A value, a failure or a kernel's complaint.  A trial that was skipped is none of them. */
bool has_results(const char *boot_folder)
{
	struct reader trials = open_stored(boot_folder, TRIALS_FILE);
	struct stat samples;
	bool found = !stat(stored_path(boot_folder, SAMPLES_FILE), &samples) &&
		     (size_t)samples.st_size != strlen(stored_header(SAMPLES_FILE));

	while (next_row(&trials)) {
		const struct stored_trial trial = take_trial(&trials);

		found |= trial.status != TRIAL_SKIPPED || *trial.kernel_error;
	}
	return found;
}

struct map points_with_trials(const char *boot_folder)
{
	struct map ids = { 0 };

	for (struct reader reader = open_stored(boot_folder, TRIALS_FILE); next_row(&reader);) {
		const struct stored_trial trial = take_row_start(&reader);

		map_intern(&ids, point_id(&trial.key));
	}
	return ids;
}

struct dated {
	double first, last; /* when its runs began */
	const char *path;
};

static struct dated date_label(const char *label_folder)
{
	struct dated label = { INFINITY, 0, label_folder };

	for_each_in(boot, boot_folders(label_folder)) {
		/* `ab` boots in turns, so it also records a time that gives the kernels' order. */
		for_each_in(item, read_facts(*boot)) {
			if (same(item->key, "started") || same(item->key, "position") ||
			    same(item->key, "first_tried")) {
				label.first = fmin(label.first, strtod(item->value, NULL));
				label.last = fmax(label.last, strtod(item->value, NULL));
			}
		}
	}
	return label;
}

double first_run_of(const char *label_folder)
{
	return date_label(label_folder).first;
}

static int by_first_run(const void *a, const void *b)
{
	const struct dated *x = a, *y = b;

	return CMP(x->first, y->first) ?: strcmp(x->path, y->path);
}

static int by_latest_run(const void *a, const void *b)
{
	const struct dated *x = a, *y = b;

	return CMP(y->last, x->last) ?: by_first_run(b, a);
}

/* Sorted by first run, so that booting the base kernel again leaves it the base. */
struct strings label_folders(const char *results_folder, size_t max)
{
	LIST(struct dated) labels = { 0 };
	struct strings paths = { 0 };

	for_each_in(name, list_folder(results_folder))
		if (boot_folders(format("%s/%s", results_folder, *name)).n)
			*push(&labels) = date_label(format("%s/%s", results_folder, *name));
	sort_list(&labels, by_latest_run);
	labels.n = MIN(labels.n, max);
	sort_list(&labels, by_first_run);
	for_each(label, &labels)
		strings_add(&paths, label->path);
	return paths;
}
