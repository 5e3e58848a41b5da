// SPDX-License-Identifier: GPL-2.0-only
/* Samples with kernel stacks from every allowed CPU, while a trial's window is open. */
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "setup/setup.h"

#define RING_BYTES (2 * MIB)
#define MAX_STACK 16

static struct {
	LIST(int) fds;
	LIST(struct perf_event_mmap_page *) rings;
	void (*consume)(const struct sample *sample);
	uint64_t lost;
} sampler;

static const char *open_on_cpu(struct perf_event_attr *attrs, size_t count, int cpu)
{
	const size_t first = sampler.fds.n;

	for (size_t i = 0; i < count; i++) {
		attrs[i].size = sizeof(attrs[i]);
		attrs[i].sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
				       PERF_SAMPLE_RAW;
		attrs[i].sample_max_stack = attrs[i].sample_period == 1 ? MAX_STACK : 1;
		attrs[i].exclude_callchain_user = 1;
		attrs[i].disabled = 1;

		const int fd = (int)syscall(SYS_perf_event_open, &attrs[i], -1, cpu, -1,
					    PERF_FLAG_FD_CLOEXEC);

		if (fd < 0 && (errno == EACCES || errno == EPERM))
			return "perf events are not allowed; run as root, or set kernel.perf_event_paranoid=-1";
		if (fd < 0)
			return format("perf_event_open: %s; the kernel needs CONFIG_PERF_EVENTS",
				      strerror(errno));
		*push(&sampler.fds) = fd;

		void *ring = i ? NULL :
				 mmap(NULL, base_page + RING_BYTES, PROT_READ | PROT_WRITE,
				      MAP_SHARED, fd, 0);

		if (ring == MAP_FAILED ||
		    (i && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, sampler.fds.at[first])))
			return format(
				"cannot map a perf buffer: %s; raise kernel.perf_event_mlock_kb",
				strerror(errno));
		if (ring)
			*push(&sampler.rings) = ring;
	}
	return NULL;
}

const char *sampler_open(struct perf_event_attr *attrs, size_t count,
			 const struct topology *topology, void (*consume)(const struct sample *))
{
	const char *obstacle = NULL;

	sampler.consume = consume;
	for_each(cpu, &topology->cpus)
		if (!obstacle)
			obstacle = open_on_cpu(attrs, count, cpu->id);
	if (!obstacle && !load_symbols())
		obstacle =
			"/proc/kallsyms shows no addresses; run as root, on a kernel with CONFIG_KALLSYMS";
	if (obstacle)
		sampler_close();
	return obstacle;
}

/* After the header: pid and tid, time, depth, the stack, and the raw data behind its length. */
static void decode(const uint64_t *record)
{
	struct sample sample = { .time = record[2], .depth = record[3], .stack = record + 4 };
	const char *raw = (const char *)(sample.stack + sample.depth);
	uint32_t raw_len;

	memcpy(&sample.tid, (const char *)&record[1] + sizeof(uint32_t), sizeof(sample.tid));
	memcpy(&raw_len, raw, sizeof(raw_len));
	sample.raw = raw + sizeof(raw_len);
	sample.raw_len = raw_len;
	for (; sample.depth && *sample.stack >= (uint64_t)PERF_CONTEXT_MAX; sample.depth--)
		sample.stack++;
	sampler.consume(&sample);
}

static void drain_ring(struct perf_event_mmap_page *ring)
{
	static uint64_t record[64 * KIB / sizeof(uint64_t)];
	const uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	const char *data = (const char *)ring + base_page;
	struct perf_event_header header;

	for (uint64_t tail = ring->data_tail; tail < head; tail += header.size) {
		const size_t at = tail % RING_BYTES;

		memcpy(&header, data + at, sizeof(header));

		const size_t before_wrap = MIN(header.size, RING_BYTES - at);

		memcpy(record, data + at, before_wrap);
		memcpy((char *)record + before_wrap, data, header.size - before_wrap);
		if (header.type == PERF_RECORD_SAMPLE)
			decode(record);
		if (header.type == PERF_RECORD_LOST)
			sampler.lost += record[2];
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

static void drain(void)
{
	for_each(ring, &sampler.rings)
		drain_ring(*ring);
}

static void enable(void)
{
	for_each(fd, &sampler.fds)
		ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
}

static void disable(void)
{
	for_each(fd, &sampler.fds)
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
	drain();
}

struct trial_hooks sampler_hooks(void)
{
	return (struct trial_hooks){ .window_opens = enable,
				     .poll = drain,
				     .window_closed = disable };
}

uint64_t sampler_close(void)
{
	const uint64_t lost = sampler.lost;

	for_each(ring, &sampler.rings)
		munmap(*ring, base_page + RING_BYTES);
	for_each(fd, &sampler.fds)
		close(*fd);
	memset(&sampler, 0, sizeof(sampler));
	return lost;
}
