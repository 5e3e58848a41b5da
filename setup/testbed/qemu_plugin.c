// SPDX-License-Identifier: GPL-2.0-only
/* Whether a guest gets the plugin, and the guest's requests about it. */
#include "setup/testbed/qemu.h"

static struct strings places_given(const struct testbed_options *options)
{
	struct strings places = { 0 };

	for_each(option, &options->stalls) {
		if (!split(*option, ", ").n)
			reject("bad --stall '%s'; %s", *option, place_problem(""));
		for_each_in(place, split(*option, ", ")) {
			if (place_problem(*place))
				reject("bad --stall '%.200s'; %s", *place, place_problem(*place));
			strings_add_new(&places, *place);
		}
	}
	if (places.n > MAX_STALLS)
		reject("--stall names over %d places", MAX_STALLS);
	if (strings_find(places, NO_STALLS) >= 0 && places.n > 1)
		reject("--stall " NO_STALLS " goes with no other place");
	return places.n == 1 && same(places.at[0], NO_STALLS) ? (struct strings){ 0 } : places;
}

struct watch_request watch_asked_for(const struct testbed_options *options)
{
	const struct strings places = places_given(options);
	const struct measure *measure = options->measure;

	if (measure->option && places.n)
		reject("give only one of --%s and --stall", measure->option);
	if (places.n)
		return (struct watch_request){ .mode = WATCH_STALLS,
					       .places = places,
					       .places_given = true,
					       .option = "stall",
					       .essential = true };
	return (struct watch_request){ .mode = measure->plugin,
				       .option = measure->plugin ? measure->option : NULL,
				       .essential = measure->flags & NEEDS_PLUGIN };
}

void fit_plugin(struct testbed *bed, struct strings declared_places)
{
	struct guest *guest = bed->state;
	struct watch_request *request = &guest->watching;
	const bool counts = bed->options.measure->plugin;

	if (!request->mode && !bed->options.stalls.n && declared_places.n) {
		if (guest->kvm)
			say("Races are not widened: that needs emulation, with --accel tcg.");
		else
			*request = (struct watch_request){ .mode = WATCH_STALLS,
							   .places = declared_places };
	}

	const char *problem = request->mode ? plugin_problem(qemu_program()) : NULL;

	if (problem && request->essential)
		die("--%s needs a plugin, but %s", request->option, problem);
	if (problem) {
		say("%s: %s.", counts ? "Counting only totals" : "Races are not widened", problem);
		add_fact(&bed->facts, "no_functions", counts ? problem : NULL);
		*request = (struct watch_request){ 0 };
	}
	if (!request->mode)
		return;
	if (request->places.n && !request->places_given)
		say("To widen races, CPUs are held at %s; --stall " NO_STALLS " turns that off.",
		    join(request->places, " and "));
	add_fact(&bed->facts, "stalls", request->places_given ? join(request->places, " ") : NULL);
	bed->counts_functions = counts;
	archive_add_text(&guest->initramfs, GUEST_WATCHED, "");
	/* Shared by the boots of a kernel, which are separate processes. */
	guest->symbol_files = xalloc(bed->options.kernels.n * sizeof(*guest->symbol_files));
	for (size_t i = 0; i < bed->options.kernels.n; i++)
		guest->symbol_files[i] = memory_file("", 0);
}

static void tally(struct watcher *watcher, const struct output *output, const char *text)
{
	char *rest;
	const double operations = strtod(text, &rest);
	const char *metrics = watched_metrics(watcher, operations, strtod(rest, NULL));

	output->put(output->context, CHANNEL_METRICS, metrics);
	output->put(output->context, CHANNEL_FUNCTIONS, newly_run_functions(watcher));
	/* A trial that was not counted by function, such as one for latencies, has no paths either.
	 */
	if (!contains_any(metrics, THE_REST, SHARING_UNIT))
		return;
	output->put(output->context, CHANNEL_PATHS, counted_paths(watcher, operations));
	if (!watcher->watch->counts_code)
		return;
	output->put(output->context, CHANNEL_ADDRESSES, counted_addresses(watcher, operations));
	output->put(output->context, CHANNEL_CODE, executed_code(watcher));
}

uint64_t answer_about_plugin(struct guest *guest, struct link *link, enum channel channel,
			     const char *text)
{
	if (channel == CHANNEL_SYMBOLS)
		return place_symbols(guest, &link->result, text);
	if (channel == CHANNEL_KALLSYMS)
		return copy_kallsyms(guest, text);
	if (channel == CHANNEL_BLOCKS)
		return guest->watcher->watch->blocks;
	if (channel == CHANNEL_WATCH)
		with_temporaries(watch_trial(guest->watcher, text));
	else
		with_temporaries(tally(guest->watcher, &link->job->output, text));
	return 0;
}
