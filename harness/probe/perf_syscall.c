// SPDX-License-Identifier: GPL-2.0-only
/* perf events by system call, for distributions that do not package libperf. */
#include "harness/probe/probe.h"

const char perf_backend[] = "perf_event_open";

struct perf_events {
	LIST(int) fds; /* CPU by CPU */
	LIST(struct perf_event_mmap_page *) rings;
	size_t per_cpu, ring_bytes;
};

struct perf_events *perf_open(struct perf_event_attr *attrs, size_t count,
			      const struct trial *trial)
{
	struct perf_events *e = xalloc(sizeof(*e));

	e->per_cpu = count;
	for (size_t i = 0; i < count * trial->cpus.n; i++) {
		const long fd = syscall(SYS_perf_event_open, &attrs[i % count], -1,
					trial->cpus.at[i / count], -1, PERF_FLAG_FD_CLOEXEC);

		if (fd < 0) {
			perf_close(e);
			return NULL;
		}
		*push(&e->fds) = (int)fd;
	}
	return e;
}

bool perf_map(struct perf_events *e, size_t ring_bytes)
{
	e->ring_bytes = ring_bytes;
	for (const int *fd = e->fds.at; fd < e->fds.at + e->fds.n; fd += e->per_cpu) {
		void *ring = mmap(NULL, base_page + ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				  *fd, 0);

		if (ring == MAP_FAILED)
			return false;
		*push(&e->rings) = ring;
		for (size_t i = 1; i < e->per_cpu; i++)
			if (ioctl(fd[i], PERF_EVENT_IOC_SET_OUTPUT, *fd))
				return false;
	}
	return true;
}

void perf_enable(struct perf_events *e, bool enable)
{
	for_each(fd, &e->fds)
		ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

double perf_count_on(struct perf_events *e, size_t index)
{
	uint64_t values[3]; /* the count, and the times enabled and running */

	if (read(e->fds.at[index * e->per_cpu], values, sizeof(values)) != sizeof(values) ||
	    !values[2])
		return NAN;
	return (double)values[0] * values[1] / values[2];
}

double perf_count(struct perf_events *e)
{
	double sum = 0;

	for (size_t i = 0; i < e->fds.n / e->per_cpu; i++)
		sum += perf_count_on(e, i);
	return sum;
}

void perf_drain(struct perf_events *e, void (*take)(void *context, const void *record),
		void *context)
{
	static uint64_t record[64 * KIB / sizeof(uint64_t)];

	for_each(ring, &e->rings) {
		const uint64_t head = __atomic_load_n(&(*ring)->data_head, __ATOMIC_ACQUIRE);
		const char *data = (const char *)*ring + base_page;

		for (uint64_t tail = (*ring)->data_tail; tail < head;) {
			const size_t at = tail % e->ring_bytes;
			const size_t size = ((const struct perf_event_header *)(data + at))->size;
			const size_t before_wrap = MIN(size, e->ring_bytes - at);

			memcpy(record, data + at, before_wrap);
			memcpy((char *)record + before_wrap, data, size - before_wrap);
			take(context, record);
			tail += size;
		}
		__atomic_store_n(&(*ring)->data_tail, head, __ATOMIC_RELEASE);
	}
}

void perf_close(struct perf_events *e)
{
	if (!e)
		return;
	for_each(ring, &e->rings)
		munmap(*ring, base_page + e->ring_bytes);
	for_each(fd, &e->fds)
		close(*fd);
}
