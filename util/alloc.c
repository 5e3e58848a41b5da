// SPDX-License-Identifier: GPL-2.0-only
/* Pools: the owners of all allocated memory. */
#include "util/util.h"

struct block {
	struct block *prev, *next;
};

struct pool {
	struct block blocks;
	struct pool *children, *sibling;
};

static struct pool root = { .blocks = { &root.blocks, &root.blocks } };
static struct pool *current = &root;
struct pool *const process_pool = &root;

static void *link_block(struct block *block, struct block *prev, struct block *next)
{
	if (!block)
		die("out of memory");
	*block = (struct block){ prev, next };
	prev->next = block;
	next->prev = block;
	return block + 1;
}

void *xalloc(size_t size)
{
	return link_block(calloc(1, sizeof(struct block) + size), current->blocks.prev,
			  &current->blocks);
}

void *xrealloc(void *old, size_t size)
{
	if (!old)
		return xalloc(size);

	struct block *block = (struct block *)old - 1;
	const struct block links = *block;

	return link_block(realloc(block, sizeof(*block) + size), links.prev, links.next);
}

void xfree(void *memory)
{
	if (!memory)
		return;

	struct block *block = (struct block *)memory - 1;

	block->prev->next = block->next;
	block->next->prev = block->prev;
	free(block);
}

struct pool *pool_new(void)
{
	struct pool *pool = xalloc(sizeof(*pool));

	*pool = (struct pool){ { &pool->blocks, &pool->blocks }, NULL, current->children };
	return current->children = pool;
}

void pool_clear(struct pool *pool)
{
	for (; pool->children; pool->children = pool->children->sibling)
		pool_clear(pool->children);
	for (struct block *block = pool->blocks.next, *next; block != &pool->blocks; block = next) {
		next = block->next;
		free(block);
	}
	pool->blocks = (struct block){ &pool->blocks, &pool->blocks };
}

struct pool *pool_enter(struct pool *pool)
{
	struct pool *outer = current;

	current = pool;
	return outer;
}

void pool_leave(struct pool *const *outer)
{
	current = *outer;
}

/* A list does not store its capacity, which is its count rounded up to a power of two. */
void *grow_array(void *items, size_t count, size_t item_size)
{
	if (!items || (count & (count - 1)) == 0)
		items = xrealloc(items, MAX(2 * count, 1) * item_size);
	memset((char *)items + count * item_size, 0, item_size);
	return items;
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		die("out of memory");
	return memory;
}
