// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks which vCPUs have used each cache line since it was last written.  A store to a line that
 * another vCPU has used takes the line from it.  That is a shared write if the CPUs fight over the
 * line, and is none if the memory only has a new owner.  Two things tell which it is:
 *
 * - A new owner initialises its memory.  So a line that is overwritten whole begins a new life,
 *   in which its first few changes of hands are left out.
 * - CPUs that fight come back to the same line, while an allocator goes through many.  So the
 *   instruction that takes a line must have taken that very line not long before.
 *
 * Neither depends on time, or on when a window began.
 */
#include "plugin/plugin.h"

#define SET_BITS 15
#define WAYS 8 /* like a cache of 16 MiB, the table forgets a line that came in long ago */
#define MAX_USES 12
#define ALL_WORDS 0xff /* a bit for each 8 bytes of a line */

/* An object may go to the CPU that uses it, to one that frees it, and to its next owner. */
#define HANDOVERS_OF_A_LIFE 3

#define TAKER_BITS 14
/*
 * Among how many of an instruction's last takes a line must be.  Allocators hand memory on in
 * batches of 32 or more.  But a new owner needs no atomic instruction, so one of those may spread
 * over as many lines as a large host has CPUs.
 */
#define RECENT_TAKES 32
#define RECENT_ATOMIC_TAKES 128

struct use {
	uint64_t bytes; /* a bit for each */
	struct site site;
};

struct line {
	uint8_t users; /* a bit for each vCPU */
	uint8_t nr_uses, handovers_to_skip;
	uint8_t overwritten; /* the words that one vCPU has stored since the last load */
	bool is_fought_over;
	uint8_t vcpu_of[MAX_USES];
	uint64_t written[MAX_SHARING_CPUS]; /* the bytes that each vCPU has written in this life */
	struct use uses[MAX_USES];
};

static uint64_t numbers[1 << SET_BITS][WAYS] OWN_LINES; /* of the lines in each set */
static struct set {
	atomic_bool locked;
	uint8_t oldest;
	struct line lines[WAYS];
} sets[1 << SET_BITS];

/* The lines that an instruction took last.  Instructions with the same hash have one list. */
static struct taker {
	unsigned int takes;
	uint64_t recent[RECENT_ATOMIC_TAKES];
} takers[1 << TAKER_BITS];

static atomic_bool transfers_locked OWN_LINES; /* and `takers` */

/* What is known of the lines stays, so a window counts from its first operation. */
void clear_transfers(void)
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

	count_transfer(&key);
	for (unsigned int i = 0; i < line->nr_uses; i++) {
		const struct use *use = &line->uses[i];
		const uint64_t common = use->bytes & line->written[store->vcpu];

		if (line->vcpu_of[i] != store->vcpu)
			count_transfer(
				&(struct transfer_key){ key.address, key.writer, use->site,
							common ? TRANSFER_TRUE : TRANSFER_FALSE,
							__builtin_ctzll(common ?: use->bytes) });
	}
}

/* Notes that the store's instruction has taken its line.  Returns whether it lately did before. */
static bool takes_again(const struct access *store)
{
	/* A lock function's instruction is another for each of its callers. */
	const uint64_t hash = (store->instruction * GOLDEN_RATIO + store->site.function) *
			      GOLDEN_RATIO;
	struct taker *taker = &takers[hash >> (64 - TAKER_BITS)];
	const uint64_t number = store->address / LINE_BYTES;
	const unsigned int takes = store->is_atomic ? RECENT_ATOMIC_TAKES : RECENT_TAKES;
	bool again = false;

	for (unsigned int i = 0; i < takes; i++)
		again |= taker->recent[i] == number;
	taker->recent[taker->takes++ % takes] = number;
	return again;
}

/* Returns whether that counts as a shared write. */
static bool take_line(struct line *line, const struct access *store)
{
	bool counts = false;
	uint8_t kept = 0;

	if (line->handovers_to_skip) {
		line->handovers_to_skip--;
	} else {
		lock(&transfers_locked);
		line->is_fought_over = takes_again(store);
		counts = line->is_fought_over && store->is_counted;
		if (counts)
			count_shared_write(line, store);
		unlock(&transfers_locked);
	}
	for (uint8_t i = 0; i < line->nr_uses; i++)
		if (line->vcpu_of[i] == store->vcpu)
			line->uses[kept++] = line->uses[i];
	memset(line->vcpu_of, (int)store->vcpu, kept);
	line->nr_uses = kept;
	line->users = line->overwritten = 0;
	return counts;
}

static struct use *find_use(struct line *line, const struct access *access)
{
	for (unsigned int i = 0; i < line->nr_uses; i++)
		if (line->uses[i].site.function == access->site.function &&
		    line->uses[i].site.lock == access->site.lock &&
		    line->vcpu_of[i] == access->vcpu)
			return &line->uses[i];
	return NULL;
}

static void add_use(struct line *line, const struct access *access, uint64_t bytes)
{
	struct use *use = find_use(line, access);
	const bool is_new_user = !(line->users >> access->vcpu & 1);

	line->users |= 1 << access->vcpu;
	if (use) {
		use->bytes |= bytes;
	} else if (line->nr_uses < MAX_USES || is_new_user) {
		line->nr_uses = MIN(line->nr_uses + 1, MAX_USES);
		line->uses[line->nr_uses - 1] = (struct use){ bytes, access->site };
		line->vcpu_of[line->nr_uses - 1] = access->vcpu;
	}
}

/* Most accesses add nothing new.  This looks without the lock, so it may miss one that does. */
static bool is_known(struct line *line, const struct access *access, uint64_t bytes)
{
	const unsigned int self = 1 << access->vcpu;

	if (access->is_store && (line->users != self || bytes & ~line->written[access->vcpu]))
		return false;

	const struct use *use = find_use(line, access);

	return use ? !(bytes & ~use->bytes) : line->nr_uses == MAX_USES && line->users & self;
}

static size_t set_of(uint64_t address)
{
	return address / LINE_BYTES * GOLDEN_RATIO >> (64 - SET_BITS);
}

static struct line *find_line(uint64_t address)
{
	const size_t set = set_of(address);

	for (unsigned int way = 0; way < WAYS; way++)
		if (numbers[set][way] == address / LINE_BYTES)
			return &sets[set].lines[way];
	return NULL;
}

static void clear_line(struct line *line)
{
	memset(line, 0, offsetof(struct line, uses));
}

static struct line *add_line(uint64_t address)
{
	const size_t set = set_of(address);
	const unsigned int way = sets[set].oldest++ % WAYS;

	clear_line(&sets[set].lines[way]);
	numbers[set][way] = address / LINE_BYTES;
	return &sets[set].lines[way];
}

/* A variable in the kernel's image never has another owner, however it is written. */
static bool can_be_freed(uint64_t address)
{
	return address < watch->image_start || address >= watch->image_end;
}

void note_overwritten(uint64_t address, unsigned int vcpu)
{
	struct line *line = find_line(address);
	struct set *set = &sets[set_of(address)];

	if (!line || !can_be_freed(address))
		return;
	lock(&set->locked);
	clear_line(line);
	line->users = 1 << vcpu;
	line->handovers_to_skip = HANDOVERS_OF_A_LIFE;
	unlock(&set->locked);
}

/* Where no string instruction is used, a line is overwritten by stores with no load among them. */
static void follow_overwriting(struct line *line, const struct access *access)
{
	const unsigned int words = ((1 << howmany(access->size, 8)) - 1)
				   << access->address % LINE_BYTES / 8;

	if (access->is_store && !access->is_atomic)
		line->overwritten |= words;
	else if (line->overwritten)
		line->overwritten = 0;
	if (line->overwritten == ALL_WORDS)
		note_overwritten(access->address, access->vcpu);
}

/* Also between cycles, where a function that tells the lock's name may take it. */
void note_lock(const struct access *access)
{
	const struct line *line = find_line(access->address);

	if (!line || !line->is_fought_over)
		return;
	lock(&transfers_locked);
	count_transfer(
		&(struct transfer_key){ access->address, access->site, .kind = TRANSFER_LOCK });
	unlock(&transfers_locked);
}

static struct line *update_line(const struct access *access, uint64_t bytes, bool *counts)
{
	struct set *set = &sets[set_of(access->address)];

	lock(&set->locked);

	struct line *line = find_line(access->address) ?: add_line(access->address);

	if (access->is_store)
		line->written[access->vcpu] |= bytes;
	if (access->is_store && line->users & ~(1 << access->vcpu))
		*counts = take_line(line, access);
	add_use(line, access, bytes);
	unlock(&set->locked);
	return line;
}

bool note_access(const struct access *access)
{
	const uint64_t bytes = ((1ULL << access->size) - 1) << access->address % LINE_BYTES;
	struct line *line = find_line(access->address);
	bool counts = false;

	if (!line || !is_known(line, access, bytes))
		line = update_line(access, bytes, &counts);
	follow_overwriting(line, access);
	return counts;
}
