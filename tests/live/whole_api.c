// SPDX-License-Identifier: GPL-2.0-only
/* A workload written against every name that lib/workload.h offers. */
#include "lib/workload.h"

PARAM_NUMBER(number, 42, 0, 100, "a number");
PARAM_CHOICE(choice, "a choice", FIRST, SECOND);
PARAM_FLAG(flag, yes, "a flag");
PARAM_TEXT(text, "a \"text\"", "a text");

static char *state;

static void require(bool holds)
{
	if (!holds)
		fail("the interface changed: %s", strerror(EINVAL));
}

static void setup(void)
{
	require(number == 42 && choice == FIRST && flag && !strcmp(text, "a \"text\""));
	require(point.mode == MODE_PROCESS && point.numa == NUMA_LOCAL && point.pin == PIN_CORES);
	require(point.pages == PAGES_DEFAULT && !point.huge_size && page_step() == base_page);
	require(GIB / MIB == KIB && page_table_span() < pmd_table_span());
	require(can_share_tables() == (base_page < 64 * KIB) && far_node(0) >= -1);
	require(now_seconds() * NS_PER_SECOND <= now_ns() + 1e6 && clock_ns(CLOCK_REALTIME));
	state = map_shared_state(base_page);
	gauge("answer", number, "count");
}

static void prepare(struct worker *w)
{
	const int file = open_sparse_file(base_page);
	char *pages[] = { map_file(file, base_page, PROT_READ | PROT_WRITE, MAP_SHARED),
			  SYS(mmap(reserve_aligned(base_page, page_table_span()), base_page,
				   PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_FIXED | anonymous_flags(), -1, 0)) };
	const long faults = faults_so_far();
	uint64_t seed = w->id;

	SYS(fcntl(file, F_SETFD, FD_CLOEXEC));
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++)
		write_pages(pages[i], base_page);
	require(faults_so_far() > faults && count_mappings() >= 0 && next_random(&seed));
	require(number_in_file("/proc/meminfo", "MemTotal:") > 0 && kept_output() >= 0);
	close(open_filled_file(base_page));
	take_memory_from(memory_node(0));
	confine_to_tasks();
	pin_task(w->id);
	if (point.pages == PAGES_HUGETLB && !huge_pool_count("free_hugepages"))
		skip("no pages on node %d or %d", memory_node(0), node_of_page(state));
	if (getenv("WHOLE_API_BLOCK"))
		set_block_state(getenv("WHOLE_API_BLOCK"), "offline");
	if (getenv("WHOLE_API_MOUNT"))
		close(open_on_new_mount(getenv("WHOLE_API_MOUNT"), NULL));
	if (getenv("WHOLE_API_CGROUP"))
		require(*trial_cgroup());
	if (point.huge_size)
		verify_shared_tables(pages[0]);
}

static void cycle(struct worker *w)
{
	char *memory = map_anonymous(2 * base_page, MAP_PRIVATE);

	write_each_page(w, memory, base_page);
	memory[base_page] = 1;
	if (w->warming || w->verifying)
		op_done(w);
	else
		op_took(w, 1);
	account(w, "pages_written", 2, "1");
	verify_pages(w, memory, base_page);
	at_fullest(w);
	SYS(munmap(memory, 2 * base_page));
}

static void reset(struct worker *w)
{
	const pid_t child = SYS(fork());

	if (!child)
		_exit(0);
	reap(child, NULL);
	*state = 1;
}

static void finish(void)
{
	if (!*state)
		kernel_bug("shared memory lost a write" NO_FIX_YET);
}

static void declare_needs(struct needs *needs)
{
	*needs = (struct needs){
		.shared = base_page,
		.each = 4 * base_page,
		.overhead = KIB,
		.disk = base_page,
		.mappings = 4,
		.processes = 1,
		.surplus_huge = 0,
		.cpus = 1,
		.nodes = 1,
		.memory_block = NULL,
		.unfit = NULL,
		.seconds = 0,
		.swap = 0,
		.memory_limit = 0,
		.ksm = false,
		.numa_balancing = false,
		.compaction = false,
		.memory_pressure = false,
		.read_ahead_kb = 0,
	};
}

static enum diagnosis diagnose(char *why, size_t len)
{
	snprintf(why, len, "%g", measured("answer"));
	return measured("answer") == 42 ? NOT_AFFECTED : CANNOT_TELL;
}

WORKLOAD({
	.summary = "the whole interface",
	.op = "page",
	.tasks = "workers",
	.size = "nothing",
	.commits = "none",
	.version = 1,
	.flags = PROCESSES_ONLY | TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=4K",
	.full = "tasks=1",
	.check = "tasks=1",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
	.finish = finish,
	.diagnose = diagnose,
	.fixed = "none",
})
