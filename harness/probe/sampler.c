// SPDX-License-Identifier: GPL-2.0-only
/* Samples with kernel stacks from every allowed CPU, while a trial's window is open. */
#include "harness/probe/probe.h"

#define RING_BYTES (2 * MIB)
#define MAX_STACK 16

static const char *open_events(struct sampler *sampler, struct perf_event_attr *attrs, size_t count,
			       const struct trial *trial)
{
	for (struct perf_event_attr *attr = attrs; attr < attrs + count; attr++) {
		attr->size = sizeof(*attr);
		attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
				    PERF_SAMPLE_RAW;
		attr->sample_max_stack = attr->sample_period == 1 ? MAX_STACK : 1;
		attr->exclude_callchain_user = 1;
		attr->disabled = 1;
	}
	perf_close(sampler->events);
	sampler->events = perf_open(attrs, count, trial);
	if (!sampler->events && (errno == EACCES || errno == EPERM))
		return "perf events are not allowed; run as root, or set kernel.perf_event_paranoid=-1";
	if (!sampler->events)
		return format("perf_event_open: %m; the kernel needs CONFIG_PERF_EVENTS");
	if (!perf_map(sampler->events, RING_BYTES))
		return format("cannot map a perf buffer: %m; raise kernel.perf_event_mlock_kb");
	if (!load_symbols())
		return "/proc/kallsyms shows no addresses; run as root, on a kernel with CONFIG_KALLSYMS";
	return NULL;
}

void sampler_open(struct sampler *sampler, struct perf_event_attr *attrs, size_t count,
		  struct trial *trial)
{
	trial->reason = open_events(sampler, attrs, count, trial);
	trial->status = trial->reason ? TRIAL_SKIPPED : TRIAL_OK;
}

/* After the header: pid and tid, time, depth, the stack, and the raw data behind its length. */
static void decode(struct sampler *sampler, const uint64_t *record)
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
	sampler->consume(sampler, &sample);
}

static void take_record(void *sampler, const void *record)
{
	const struct perf_event_header *header = record;

	if (header->type == PERF_RECORD_SAMPLE)
		decode(sampler, record);
	if (header->type == PERF_RECORD_LOST)
		((struct sampler *)sampler)->lost += ((const uint64_t *)record)[2];
}

void sampler_start(void *sampler, struct trial *trial)
{
	perf_enable(((struct sampler *)sampler)->events, true);
}

void sampler_drain(void *sampler, struct trial *trial)
{
	perf_drain(((struct sampler *)sampler)->events, take_record, sampler);
}

void sampler_stop(void *sampler, struct trial *trial)
{
	perf_enable(((struct sampler *)sampler)->events, false);
	sampler_drain(sampler, trial);
}
