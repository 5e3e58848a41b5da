// SPDX-License-Identifier: GPL-2.0-only
/* Allocations chained in order of age, so that a loop can drop all that one turn made. */
#include "util/util.h"

struct block {
	struct block *older, *newer;
};

static struct block chain = { &chain, &chain };

static void *link_block(struct block *block, struct block *older, struct block *newer)
{
	if (!block)
		die(EXIT_UNMEASURED, "out of memory");
	*block = (struct block){ older, newer };
	older->newer = block;
	newer->older = block;
	return block + 1;
}

void *xalloc(size_t size)
{
	return link_block(calloc(1, sizeof(struct block) + size), chain.older, &chain);
}

void *xrealloc(void *old, size_t size)
{
	if (!old)
		return xalloc(size);

	struct block *block = (struct block *)old - 1;
	const struct block links = *block;

	return link_block(realloc(block, sizeof(*block) + size), links.older, links.newer);
}

void xfree(void *memory)
{
	if (!memory)
		return;

	struct block *block = (struct block *)memory - 1;

	block->older->newer = block->newer;
	block->newer->older = block->older;
	free(block);
}

void *memory_mark(void)
{
	return xalloc(0);
}

void memory_release(void *mark)
{
	struct block *block = (struct block *)mark - 1;

	chain.older = block->older;
	chain.older->newer = &chain;
	while (block != &chain) {
		struct block *newer = block->newer;

		free(block);
		block = newer;
	}
}

/* The capacity is implied: the count, rounded up to a power of two. */
void *grow_array(void *items, size_t count, size_t item_size)
{
	if (!items || (count & (count - 1)) == 0)
		items = xrealloc(items, MAX(2 * count, 1) * item_size);
	memset((char *)items + count * item_size, 0, item_size);
	return items;
}
