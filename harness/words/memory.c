// SPDX-License-Identifier: GPL-2.0-only
/* The parts of a footprint or a leak in words. */
#include "harness/words/causes.h"

static const char *part_title(const char *part)
{
	static const struct fact titles[] = {
		{ "anonymous", "anonymous pages" },
		{ "file", "file pages" },
		{ "hugetlb", "hugetlb pages" },
		{ "page_tables", "page tables" },
		{ "slab", "slab memory outside the listed caches" },
		{ "stacks", "kernel stacks" },
		{ "percpu", "per-CPU memory" },
		{ "vmalloc", "vmalloc memory" },
		{ "reserved", "memory reserved at boot (the kernel's image, struct pages)" },
		{ "other", "pages that no counter names, as from alloc_page()" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (same(part, titles[i].key))
			return titles[i].value;
	return format("%s (slab)", printable(skip_prefix(part, SLAB_PART)));
}

/* "+128 bytes per mapping, in vm_area_struct (slab): 594 KiB -> 1.07 MiB" */
const char *memory_part_in_words(const struct evidence *row)
{
	const struct cell *cell = row->cell;
	const double held = range_of(cell, BASE, HELD_OPERATIONS).mean;
	const bool leaks = is_leak(cell->quantity);
	const bool for_each_op = !leaks && held > 1 &&
				 held == range_of(cell, OTHER, HELD_OPERATIONS).mean &&
				 fabs(row->net) >= held;

	return format("%s%s in %s%s", signed_amount(row, for_each_op ? row->net / held : row->net),
		      format_if(leaks || for_each_op, " per %s,", operation_name(cell)),
		      part_title(place_name(row->kind, row->metric)),
		      format_if(!leaks || row->values[BASE], ": %s -> %s",
				amount_of(row, row->values[BASE]),
				amount_of(row, row->values[OTHER])));
}

struct strings memory_caveats(const struct cell *cell)
{
	struct strings lines = { 0 };

	for_each_side(side)
		if (same(dataset_fact(side_of(cell, side), "slab_counting"), SLAB_BY_PAGE))
			strings_addf(
				&lines,
				"%s has no /proc/slabinfo, so no slab cache can be named; build it with CONFIG_SLUB_DEBUG",
				label_of(cell, side));
	if (!is_split(cell))
		strings_add(&lines, "`ab --footprint` shows which kind of memory it is");
	return lines;
}
