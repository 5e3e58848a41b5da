// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks which vCPUs have used each cache line since it was last written.  A store to a line
 * that another vCPU has used is a shared write.
 */
#include <sched.h>

#include "plugin/plugin.h"

#define LINE_BITS 16 /* like a cache of 4 MiB, the table forgets a line that was used long ago */
#define MAX_USES 12
/* Lines also change vCPU when memory is freed or a task migrates, but only once or twice. */
#define HANDOVERS_LEFT_OUT 3

struct use {
	uint64_t bytes; /* a bit for each */
	struct site site;
	uint32_t vcpu;
};

struct line {
	atomic_bool locked;
	uint8_t users, nr_uses, handovers; /* users: a bit for each vCPU */
	uint32_t window;
	uint64_t number;
	struct use uses[MAX_USES];
	uint64_t written[MAX_SHARING_CPUS]; /* the bytes that each vCPU has ever written */
};

static struct line lines[1 << LINE_BITS];
static atomic_bool transfers_locked OWN_LINES;

/* The host may have fewer CPUs than the guest, so the holder may need ours. */
static void lock(atomic_bool *locked)
{
	for (unsigned int turns = 0; atomic_exchange_explicit(locked, true, memory_order_acquire);)
		if (++turns > 100)
			sched_yield();
}

static void unlock(atomic_bool *locked)
{
	atomic_store_explicit(locked, false, memory_order_release);
}

/* The lines need no clearing: one from an earlier window counts as empty. */
void forget_lines(void)
{
	memset(watch->transfers, 0, sizeof(watch->transfers));
	watch->stores_lost = 0;
}

static void count_transfer(const struct transfer_key *key)
{
	const uint64_t sites = (uint64_t)(key->writer.function + key->writer.lock) << 32 |
			       (key->user.function + key->user.lock);
	const uint64_t hash = (key->address * GOLDEN_RATIO + sites) * GOLDEN_RATIO >> 40;

	for (unsigned int i = 0; i < MAX_PROBES; i++) {
		struct transfer *transfer = &watch->transfers[(hash + i) % MAX_TRANSFERS];

		if (transfer->count && memcmp(&transfer->key, key, sizeof(*key)) != 0)
			continue;
		*transfer = (struct transfer){ *key, transfer->count + 1 };
		return;
	}
	if (key->kind == TRANSFER_STORE)
		watch->stores_lost++;
}

/* True sharing means that the writer has written, now or earlier, a byte that the other used. */
static void count_shared_write(const struct line *line, const struct access *store)
{
	const struct transfer_key key = { .address = store->address, .writer = store->site };

	lock(&transfers_locked);
	count_transfer(&key);
	for (const struct use *use = line->uses; use < line->uses + line->nr_uses; use++) {
		const uint64_t common = use->bytes & line->written[store->vcpu];

		if (use->vcpu != store->vcpu)
			count_transfer(
				&(struct transfer_key){ key.address, key.writer, use->site,
							common ? TRANSFER_TRUE : TRANSFER_FALSE,
							__builtin_ctzll(common ?: use->bytes) });
	}
	unlock(&transfers_locked);
}

static void take_line(struct line *line, const struct access *store)
{
	uint8_t kept = 0;

	if (line->handovers < HANDOVERS_LEFT_OUT)
		line->handovers++;
	else if (store->is_counted)
		count_shared_write(line, store);
	for (uint8_t i = 0; i < line->nr_uses; i++)
		if (line->uses[i].vcpu == store->vcpu)
			line->uses[kept++] = line->uses[i];
	line->nr_uses = kept;
	line->users = 0;
}

static struct use *find_use(struct line *line, const struct access *access)
{
	for (struct use *use = line->uses; use < line->uses + line->nr_uses; use++)
		if (use->vcpu == access->vcpu && use->site.function == access->site.function &&
		    use->site.lock == access->site.lock)
			return use;
	return NULL;
}

static void add_use(struct line *line, const struct access *access, uint64_t bytes)
{
	struct use *use = find_use(line, access);
	const bool is_new_user = !(line->users >> access->vcpu & 1);

	line->users |= 1 << access->vcpu;
	if (use)
		use->bytes |= bytes;
	else if (line->nr_uses < MAX_USES)
		line->uses[line->nr_uses++] = (struct use){ bytes, access->site, access->vcpu };
	else if (is_new_user)
		line->uses[MAX_USES - 1] = (struct use){ bytes, access->site, access->vcpu };
}

/* Most accesses add nothing new.  This looks without the lock, so it may miss one that does. */
static bool is_known(struct line *line, const struct access *access, uint64_t bytes)
{
	const unsigned int self = 1 << access->vcpu;
	const struct use *use = find_use(line, access);

	if (access->is_store && (line->users != self || bytes & ~line->written[access->vcpu]))
		return false;
	return use ? !(bytes & ~use->bytes) : line->nr_uses == MAX_USES && line->users & self;
}

static struct line *slot_for(uint64_t address)
{
	return &lines[address / LINE_BYTES * GOLDEN_RATIO >> (64 - LINE_BITS)];
}

static bool holds(const struct line *line, uint64_t address)
{
	return line->number == address / LINE_BYTES && line->window == watch->windows;
}

void note_lock(const struct access *access)
{
	const struct line *line = slot_for(access->address);

	if (!holds(line, access->address) || line->handovers < HANDOVERS_LEFT_OUT)
		return;
	lock(&transfers_locked);
	count_transfer(
		&(struct transfer_key){ access->address, access->site, .kind = TRANSFER_LOCK });
	unlock(&transfers_locked);
}

void note_access(const struct access *access)
{
	const uint64_t bytes = ((1ULL << access->size) - 1) << access->address % LINE_BYTES;
	struct line *line = slot_for(access->address);

	if (holds(line, access->address) && is_known(line, access, bytes))
		return;
	lock(&line->locked);
	if (!holds(line, access->address)) {
		line->number = access->address / LINE_BYTES;
		line->window = watch->windows;
		line->users = line->nr_uses = line->handovers = 0;
		memset(line->written, 0, sizeof(line->written));
	}
	if (access->is_store)
		line->written[access->vcpu] |= bytes;
	if (access->is_store && line->users & ~(1 << access->vcpu))
		take_line(line, access);
	add_use(line, access, bytes);
	unlock(&line->locked);
}
