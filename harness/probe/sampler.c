// SPDX-License-Identifier: GPL-2.0-only
/* Samples with kernel stacks from every allowed CPU, while a trial's window is open. */
#include "harness/probe/probe.h"

#define RING_BYTES (2 * MIB)
#define LOCK_STACK 16 /* a profile has 0, which is as deep as the kernel allows */
#define MAX_RECORD_BYTES 2048

static const char *open_events(struct sampler *sampler, struct perf_event_attr *attrs, size_t count,
			       const struct trial *trial)
{
	for (struct perf_event_attr *attr = attrs; attr < attrs + count; attr++) {
		attr->size = sizeof(*attr);
		attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				    PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
		attr->sample_max_stack = attr->sample_period == 1 ? LOCK_STACK : 0;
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

static void add_gap(struct sampler *sampler, struct ring *ring, uint64_t to)
{
	*push(&sampler->gaps) = (struct gap){ ring->last_time, to };
	ring->stretch++;
}

static void follow_ring(struct sampler *sampler, struct sample *sample, size_t bytes)
{
	while (sampler->rings.n <= sample->cpu)
		push(&sampler->rings);

	struct ring *ring = &sampler->rings.at[sample->cpu];

	if (sampler->overran)
		add_gap(sampler, ring, sample->time);
	sampler->overran = false;
	ring->last_time = sample->time;
	ring->drained += bytes;
	ring->was_full = ring->drained > RING_BYTES - MAX_RECORD_BYTES;
	sample->stretch = ring->stretch;
}

/* After the header: pid and tid, time, CPU, depth, the stack, the raw data's length and itself. */
static void decode(struct sampler *sampler, const uint64_t *record)
{
	struct sample sample = { .time = record[2], .depth = record[4], .stack = record + 5 };
	const char *raw = (const char *)(sample.stack + sample.depth);
	uint32_t raw_len;

	memcpy(&sample.tid, (const char *)&record[1] + sizeof(uint32_t), sizeof(sample.tid));
	memcpy(&sample.cpu, &record[3], sizeof(sample.cpu));
	memcpy(&raw_len, raw, sizeof(raw_len));
	sample.raw = raw + sizeof(raw_len);
	sample.raw_len = raw_len;
	for (; sample.depth && *sample.stack >= (uint64_t)PERF_CONTEXT_MAX; sample.depth--)
		sample.stack++;
	follow_ring(sampler, &sample, ((const struct perf_event_header *)record)->size);
	sampler->consume(sampler, &sample);
}

/* The kernel writes its count of lost samples together with the next one that fits. */
void sampler_take(void *state, const void *record)
{
	const struct perf_event_header *header = record;
	struct sampler *sampler = state;

	if (header->type == PERF_RECORD_SAMPLE)
		decode(sampler, record);
	if (header->type == PERF_RECORD_LOST) {
		sampler->lost += ((const uint64_t *)record)[2];
		sampler->overran = true;
	}
}

void sampler_drop(struct sampler *sampler, const struct sample *sample)
{
	struct gap *last = sampler->gaps.n ? &sampler->gaps.at[sampler->gaps.n - 1] : NULL;

	sampler->lost++;
	if (last && last->to == UINT64_MAX)
		last->from = MIN(last->from, sample->time);
	else
		*push(&sampler->gaps) = (struct gap){ sample->time, UINT64_MAX };
}

void sampler_start(void *sampler, struct trial *trial)
{
	perf_enable(((struct sampler *)sampler)->events, true);
}

void sampler_drain(void *state, struct trial *trial)
{
	struct sampler *sampler = state;

	for_each(ring, &sampler->rings)
		ring->drained = 0;
	perf_drain(sampler->events, sampler_take, sampler);
}

/* A buffer that was full at its last sample gets no next one, and so never reports its loss. */
void sampler_stop(void *state, struct trial *trial)
{
	struct sampler *sampler = state;

	perf_enable(sampler->events, false);
	sampler_drain(sampler, trial);
	for_each(ring, &sampler->rings) {
		if (ring->was_full) {
			add_gap(sampler, ring, UINT64_MAX);
			sampler->lost++;
		}
	}
}

static int by_start(const void *a, const void *b)
{
	return CMP(((const struct gap *)a)->from, ((const struct gap *)b)->from);
}

void sampler_merge_gaps(struct sampler *sampler)
{
	size_t kept = 0;

	sort_list(&sampler->gaps, by_start);
	for_each(gap, &sampler->gaps) {
		if (kept && gap->from <= sampler->gaps.at[kept - 1].to)
			sampler->gaps.at[kept - 1].to = MAX(sampler->gaps.at[kept - 1].to, gap->to);
		else
			sampler->gaps.at[kept++] = *gap;
	}
	sampler->gaps.n = kept;
}

static int by_overlap(const void *a, const void *b)
{
	const struct gap *x = a, *y = b;

	return (x->from >= y->to) - (x->to <= y->from);
}

bool sampler_missed(const struct sampler *sampler, uint64_t from, uint64_t to)
{
	return sampler->gaps.n && bsearch(&(struct gap){ from, to }, sampler->gaps.at,
					  sampler->gaps.n, sizeof(struct gap), by_overlap);
}
