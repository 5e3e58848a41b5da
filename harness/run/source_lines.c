// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the addresses that a kernel's boots have counted into source lines.  addr2line takes
 * seconds and gigabytes to start, so it is run once, after the last boot.
 */
#include "harness/run/run.h"

#define LEAST_SHARE 2e-4 /* of a count, for a line to be kept; a smaller change is noise */
#define LEAST_EXTRA_SHARE 2e-3

struct namer {
	struct debug_info debug;
	struct pool *pool; /* owns the rest */
	struct map offsets;
	struct inlinings inlinings; /* of each of those */
	struct map files;
	LIST(struct strings) texts; /* of each of those */
};

/* What goes into one boot's files. */
struct boot_lines {
	struct namer *namer;
	struct buf trees, sources;
	struct map described; /* the frames that have a row in `sources` */
};

static void collect_offsets(struct namer *namer, struct reader *reader)
{
	struct tree addresses;

	take_row_start(reader);
	take_tree(reader, &addresses);
	for (size_t i = 1; i < addresses.frames.n; i++)
		in_pool(namer->pool, map_intern(&namer->offsets, addresses.frames.at[i].name));
}

static const char *text_of(struct namer *namer, const struct source_line *line)
{
	const size_t file = in_pool(namer->pool, map_intern(&namer->files, line->file));

	if (file == namer->texts.n)
		with_pool(namer->pool)
			*push(&namer->texts) = source_text(&namer->debug, line->file);
	return line_of_text(namer->texts.at[file], line->number);
}

static void describe(struct boot_lines *boot, const char *frame, const struct source_line *line)
{
	const size_t known = boot->described.keys.n;

	if (in_pool(boot->namer->pool, map_intern(&boot->described, frame)) < known)
		return;

	const char *text = text_of(boot->namer, line);

	buf_printf(&boot->sources, "%s",
		   source_row(frame,
			      (struct source){ line->file, *text ? hash_text(text) : "", text }));
}

/* A frame is FUNCTION:LINE, and its callees are what was inlined there. */
static void add_trial(struct boot_lines *boot, struct reader *reader)
{
	const struct stored_trial trial = take_row_start(reader);
	const struct namer *namer = boot->namer;
	LIST(const struct source_line *) lines = { 0 }; /* of each frame */
	struct map frames = { 0 };
	struct tree addresses, kept;

	take_tree(reader, &addresses);

	struct tree tree = new_tree(addresses.counts);

	for (size_t i = 1; i < addresses.frames.n; i++) {
		const struct frame *address = &addresses.frames.at[i];
		const struct inlining *inlining =
			&namer->inlinings.at[map_find(&namer->offsets, address->name)];
		size_t frame = 0;

		for (const struct source_line *line = inlining->at + inlining->n;
		     inlining->n && line-- > inlining->at;) {
			const char *name = format("%s:%u", line->function, line->number);

			frame = frame_in(&tree, frame, name);
			*item_for(&lines, map_intern(&frames, name)) = line;
		}
		for (size_t count = 0; count < tree.counts.n; count++)
			tree.frames.at[frame].own[count] += address->own[count];
	}

	const char *text = tree_text(&tree, (const double[MAX_TREE_COUNTS]){
						    LEAST_SHARE, LEAST_EXTRA_SHARE,
						    LEAST_EXTRA_SHARE, LEAST_EXTRA_SHARE });

	buf_printf(&boot->trees, "%s", tree_row(&trial, text));
	parse_tree(text, &kept);
	for_each(frame, &kept.frames)
		if (map_find(&frames, frame->name) >= 0)
			describe(boot, frame->name,
				 *item_for(&lines, map_find(&frames, frame->name)));
}

static void store_lines(struct namer *namer, const char *folder)
{
	struct boot_lines boot = { .namer = namer };

	buf_add(&boot.trees, "", 0);
	buf_add(&boot.sources, "", 0);
	for (struct reader reader = open_stored(folder, ADDRESSES_FILE); next_row(&reader);)
		with_temporaries(add_trial(&boot, &reader));
	write_text(stored_path(folder, SOURCE_FILE),
		   format("%s%s", stored_header(SOURCE_FILE), boot.sources.text));
	write_text(stored_path(folder, LINES_FILE),
		   format("%s%s", stored_header(LINES_FILE), boot.trees.text));
	remove_guarded(stored_path(folder, ADDRESSES_FILE));
}

/* The build of a host's installed release is known only once it has booted. */
static bool is_of_that_build(const struct kernel *kernel, const char *boot)
{
	const struct facts facts = read_facts(boot);

	if (kernel->held || same(fact(&facts, "build_id"), kernel->debug.build_id))
		return true;
	say("%s has no source lines: %s is of another build.", kernel->label, kernel->debug.given);
	remove_guarded(stored_path(boot, ADDRESSES_FILE));
	return false;
}

bool name_source_lines(const struct kernel *kernel, const char *label_folder)
{
	struct namer namer = { .debug = kernel->debug, .pool = pool_new() };
	struct strings boots = { 0 };

	for_each_in(boot, boot_folders(label_folder))
		if (kernel->debug.vmlinux && exists(stored_path(*boot, ADDRESSES_FILE)) &&
		    is_of_that_build(kernel, *boot))
			strings_add(&boots, *boot);
	if (!boots.n)
		return false;
	show_status(format("%s: finding source lines", kernel->label), false);
	for_each(boot, &boots)
		for (struct reader reader = open_stored(*boot, ADDRESSES_FILE); next_row(&reader);)
			with_temporaries(collect_offsets(&namer, &reader));

	const char *problem = find_source_lines(&namer.debug, namer.offsets.keys, &namer.inlinings);

	if (problem) {
		say("%s has no source lines: %s.", kernel->label,
		    interrupted ? "their lookup was interrupted" : problem);
		return false;
	}
	for_each(boot, &boots)
		with_temporaries(store_lines(&namer, *boot));
	return true;
}
