// SPDX-License-Identifier: GPL-2.0-only
/* The places where vCPUs are held: from their names to addresses, and how often each held. */
#include "setup/plugin/watcher.h"

#define MAX_SUGGESTIONS 5
#define MAX_PADDING 64 /* before the next function, which an oops leaves out of the size */

/* As an oops prints it: SYMBOL[+OFFSET[/SIZE]]. */
struct place {
	const char *symbol;
	uint64_t offset, size;
};

static const char *scan_number(const char *text, char mark, uint64_t *number)
{
	char *end;

	if (*text != mark || !isdigit((unsigned char)text[1]))
		return text;
	*number = strtoull(text + 1, &end, !strncasecmp(text + 1, "0x", 2) ? 16 : 10);
	return end;
}

static bool parse_place(const char *text, struct place *place)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || (text[len] && strchr("_.$", text[len])))
		len++;
	*place = (struct place){ .symbol = copy_text(text, len) };

	const char *rest = scan_number(text + len, '+', &place->offset);

	if (rest > text + len)
		rest = scan_number(rest, '/', &place->size);
	return len && !isdigit((unsigned char)*text) && !*rest;
}

const char *place_problem(const char *place)
{
	return parse_place(place, &(struct place){ 0 }) ?
		       NULL :
		       "valid: a kernel function, with an offset if you like, such as do_mmap or do_mmap+0x2c";
}

/* A bare name stands for the compiler's clones too, but not for the part that it moved away. */
static bool is_named(const struct symbol *symbol, const char *name)
{
	const size_t len = strlen(symbol->name);

	if (!symbol->is_code || strncmp(name, symbol->name, len) != 0)
		return false;
	return name[len] ? name[len] == '.' && same(name + len + 1, symbol->suffix) :
			   !strstr(symbol->suffix, "cold");
}

static const char *no_such_function(const struct watcher *watcher, const char *name)
{
	const char *stem = text_before(name, ".");
	struct strings like = { 0 };

	for_each(function, &watcher->functions)
		if (like.n < MAX_SUGGESTIONS && strstr(function->name, stem))
			strings_add_new(&like, function->name);
	return format("this kernel has no function %s; %s", name,
		      like.n ? format("it has %s", join(like, ", ")) :
			       "if it was inlined or is in a module, name a caller");
}

static const char *find_place(struct watcher *watcher, size_t index)
{
	const struct symbols functions = watcher->functions;
	struct watch *watch = watcher->watch;
	const uint32_t before = watch->nr_stalls;
	const char *problem = NULL;
	struct place place;

	parse_place(watcher->request->places.at[index], &place);
	for_each(symbol, &watcher->symbols) {
		if (!is_named(symbol, place.symbol))
			continue;

		const struct symbol *next = symbol_below(functions, symbol->address) + 1;
		const uint64_t room = next < functions.at + functions.n ?
					      next->address - symbol->address :
					      0;

		if (place.size && room - place.size > MAX_PADDING) {
			problem = "that size is from another build of the kernel";
		} else if (place.offset >= room) {
			problem = format("%s has at most %#lx bytes in this kernel", place.symbol,
					 (unsigned long)room);
		} else if (watch->nr_stalls == MAX_STALLS) {
			return format("the places have over %d addresses", MAX_STALLS);
		} else {
			watcher->place_of[watch->nr_stalls] = index;
			watch->stalls[watch->nr_stalls++].address = symbol->address + place.offset;
		}
	}
	return watch->nr_stalls > before ? NULL :
	       problem			 ?:
					   no_such_function(watcher, place.symbol);
}

/* A workload declares places for many kernels, so any one kernel may lack some. */
const char *find_places(struct watcher *watcher)
{
	const struct watch_request *request = watcher->request;

	for (size_t i = 0; i < request->places.n; i++) {
		const char *problem = find_place(watcher, i);

		if (problem && request->places_given)
			return format("bad --stall '%s': %s", request->places.at[i], problem);
	}
	return NULL;
}

void enable_places(struct watcher *watcher, const char *declared)
{
	const struct watch_request *request = watcher->request;

	for (size_t i = 0; i < watcher->watch->nr_stalls; i++) {
		const char *place = request->places.at[watcher->place_of[i]];

		watcher->earlier_holds[i] = watcher->watch->stalls[i].holds;
		watcher->watch->stalls[i].enabled = request->places_given ||
						    strings_find(split(declared, " "), place) >= 0;
	}
}

void add_holds(struct buf *lines, const struct watcher *watcher)
{
	struct sums sums = { 0 };

	for (size_t i = 0; i < watcher->watch->nr_stalls; i++) {
		const struct stall *stall = &watcher->watch->stalls[i];
		const size_t place = watcher->place_of[i];

		if (stall->enabled)
			add_to(&sums, format("stalls.%s", watcher->request->places.at[place]),
			       stall->holds - watcher->earlier_holds[i]);
	}
	for (size_t i = 0; i < sums.values.n; i++)
		add_metric_line(lines, sums.names.keys.at[i], sums.values.at[i], "count");
}

struct strings places_never_reached(const struct watcher *watcher)
{
	const struct watch_request *request = watcher->request;
	struct strings places = { 0 };

	for (size_t place = 0; place < request->places.n; place++) {
		bool held = false;

		for (size_t i = 0; i < watcher->watch->nr_stalls; i++)
			held |= watcher->place_of[i] == place && watcher->watch->stalls[i].holds;
		if (!held)
			strings_add(&places, request->places.at[place]);
	}
	return places;
}
