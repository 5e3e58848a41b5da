// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many threads wait, on large stacks that they have barely used.  Before c4608d1bf7c6 a stack could
 * get a huge page, if it was aligned for one or had merged with its neighbour.
 */
#include <pthread.h>

#include "lib/workload.h"

PARAM_FLAG(guard, yes, "each stack has a guard page, which keeps it from merging with the next");

static pthread_barrier_t all_there;
static struct thread {
	pthread_t id;
	char *stack;
} * threads;

static void setup(void)
{
	threads = map_shared_state(point.tasks * sizeof(*threads));
	pthread_barrier_init(&all_there, NULL, point.tasks + 1);
}

static void *wait_for_all(void *unused)
{
	pthread_barrier_wait(&all_there);
	pthread_barrier_wait(&all_there);
	return NULL;
}

/* The stacks are mapped here, as libc would, because libc keeps a cache of them. */
static void start_thread(struct thread *thread)
{
	pthread_attr_t attributes;

	thread->stack = map_anonymous(point.size, MAP_PRIVATE | MAP_STACK | MAP_NORESERVE);
	if (guard)
		SYS(mprotect(thread->stack, base_page, PROT_NONE));
	pthread_attr_init(&attributes);
	errno = pthread_attr_setstack(&attributes, thread->stack, point.size);
	if (errno || (errno = pthread_create(&thread->id, &attributes, wait_for_all, NULL)))
		fail("cannot create a thread: %s", strerror(errno));
	pthread_attr_destroy(&attributes);
}

static void cycle(struct worker *w)
{
	confine_to_tasks();
	for (unsigned int i = 0; i < point.tasks; i++)
		start_thread(&threads[i]);
	pthread_barrier_wait(&all_there);
	w->ops += point.tasks; /* they overlap, so none has a latency of its own */
	at_fullest(w);
	verify_pages(w, threads[point.tasks - 1].stack + base_page, point.size - base_page);
	pthread_barrier_wait(&all_there);
	for (unsigned int i = 0; i < point.tasks; i++) {
		pthread_join(threads[i].id, NULL);
		SYS(munmap(threads[i].stack, point.size));
	}
}

static void declare_needs(struct needs *needs)
{
	if (point.pages != PAGES_BASE)
		needs->overhead = MIN(point.size, page_table_span()) * point.tasks;
	needs->processes = point.tasks;
	needs->mappings = 2 * (size_t)point.tasks;
	if (point.size < 256 * KIB)
		needs->unfit = "a stack needs 256K; raise --size";
}

WORKLOAD({
	.summary = "many threads wait on large stacks that they have barely used",
	.op = "thread",
	.tasks = "threads",
	.size = "each thread's stack",
	.commits = "efa7df3e3bb5",
	.version = 1,
	.flags = PROCESSES_ONLY | OWN_TASKS,
	.defaults = "tasks=60 size=8M pin=none",
	.stress = "guard=no",
	.footprint = "guard=yes,no | tasks=400 pages=base",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
})
