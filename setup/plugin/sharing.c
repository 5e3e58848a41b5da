// SPDX-License-Identifier: GPL-2.0-only
/* The plugin's transfers of cache lines as metrics: by function, by line, and by both ends. */
#include "setup/plugin/watcher.h"

#define MIN_SHARE 0.002 /* of the total, for a line or a pair */
#define MIN_PER_OPERATION 0.001
/* To the busiest taker.  A half and a third are too common to be the bound. */
#define MIN_TAKER_RATIO 0.4
#define MAX_TAKERS 3
#define MMAP_LOCK "mm_struct", " mmap_lock mmap_sem "

DEFINE_LIST(transfers, struct transfer);

/* A struct on the heap, whose place is known from one of its members. */
struct object {
	const char *type;
	struct struct_layout layout;
	uint64_t start;
	uint64_t transfers; /* that showed it */
};

struct sharing_sums {
	const struct watcher *watcher;
	LIST(struct object) objects;
	struct sums functions, details;
	double total;
};

/* No symbol covers the heap.  But each of these functions takes only one such lock, or count. */
static const struct witness {
	const char *name, *lock, *function; /* the last two are prefixes */
	const char *type, *members;	    /* it is one of those, as it has been renamed */
} witnesses[] = {
	{ "mmap_lock", "down_write_killable", "vm_mmap_pgoff", MMAP_LOCK },
	{ "mmap_lock", "down_write_killable", "__vm_munmap", MMAP_LOCK },
	{ "mmap_lock", "down_write_killable", "do_mprotect_pkey", MMAP_LOCK },
	{ "mmap_lock", "down_read", "do_madvise", MMAP_LOCK },
	{ "a VMA's lock", "", "lock_vma_under_rcu", "vm_area_struct", " vm_refcnt " },
	{ "i_mmap_rwsem", "down_write", "unlink_file_vma", "address_space", " i_mmap_rwsem " },
	{ "anon_vma->rwsem", "down_write", "unlink_anon_vmas", "anon_vma", " rwsem " },
	{ "zone->lock", "_raw_spin_lock", "free_pcppages_bulk", "zone", " lock " },
	{ "lruvec->lru_lock", "_raw_spin_lock", "folio_lruvec_lock", "lruvec", " lru_lock " },
	{ "lruvec->lru_lock", "_raw_spin_lock", "lock_page_lruvec", "lruvec", " lru_lock " },
	{ "struct file", NULL, "fput", "file", " f_count f_ref " },
};

static const char *name_of(const struct sharing_sums *t, uint32_t function)
{
	return t->watcher->functions.at[function].name;
}

static const struct witness *witnessed_by(const struct sharing_sums *t, struct site site)
{
	for (size_t i = 0; i < ARRAY_SIZE(witnesses); i++)
		if (starts_with(name_of(t, site.function), witnesses[i].function) &&
		    (witnesses[i].lock ? starts_with(name_of(t, site.lock), witnesses[i].lock) :
					 !site.lock))
			return &witnesses[i];
	return NULL;
}

static void find_objects(struct sharing_sums *t, struct transfers all)
{
	struct struct_layout layouts[ARRAY_SIZE(witnesses)];
	struct map places = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(witnesses); i++)
		layouts[i] = find_struct(&t->watcher->btf, witnesses[i].type);
	for_each(transfer, &all) {
		const struct witness *witness = witnessed_by(t, transfer->key.writer);

		if (!witness)
			continue;
		for_each(member, &layouts[witness - witnesses].members) {
			const uint64_t start = transfer->key.address - member->offset;

			if (!is_listed(witness->members, member->name))
				continue;

			struct object *object =
				item_for(&t->objects,
					 map_intern(&places, format("%s %llx", witness->type,
								    (unsigned long long)start)));

			*object = (struct object){ witness->type, layouts[witness - witnesses],
						   start, object->transfers + transfer->count };
		}
	}
}

/* "mm_struct.mm_users"; or NULL. */
static const char *member_name(const struct sharing_sums *t, uint64_t address)
{
	const struct object *found = NULL;

	for_each(object, &t->objects)
		if (address - object->start < object->layout.size &&
		    (!found || object->transfers > found->transfers))
			found = object;
	return found ? format("%s.%s", found->type,
			      member_at(&found->layout, address - found->start)) :
		       NULL;
}

static const char *largest(const struct sums *sums)
{
	size_t best = 0;

	for (size_t i = 1; i < sums->values.n; i++)
		best = sums->values.at[i] > sums->values.at[best] ? i : best;
	return sums->values.n ? sums->names.keys.at[best] : NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Several may be equally busy, and luck would then give a line another name in each trial. */
static struct strings busiest(const struct sums *sums)
{
	struct strings names = { 0 };
	double most = 0;

	for_each(value, &sums->values)
		most = fmax(most, *value);
	for (size_t i = 0; i < sums->values.n; i++)
		if (sums->values.at[i] > MIN_TAKER_RATIO * most)
			strings_add(&names, sums->names.keys.at[i]);
	return names;
}

static const char *lock_name(const struct sums *takers)
{
	struct strings names = busiest(takers);

	sort_list(&names, by_name);
	names.n = MIN(names.n, MAX_TAKERS);
	return names.n ? format(LOCK_LINE "%s]", join(names, " and ")) : NULL;
}

/* By the variable that is written most; or else by a witness, a member or a lock; or NULL. */
static const char *line_name(const struct sharing_sums *t, struct transfers line)
{
	struct sums variables = { 0 }, witnessed = { 0 }, members = { 0 }, takers = { 0 };

	for_each(transfer, &line) {
		const struct transfer_key *key = &transfer->key;
		const char *variable = variable_at(t->watcher, key->address);

		if (witnessed_by(t, key->writer))
			add_to(&witnessed, witnessed_by(t, key->writer)->name, transfer->count);
		if (key->kind == TRANSFER_STORE && member_name(t, key->address))
			add_to(&members, member_name(t, key->address), transfer->count);
		if (key->kind == TRANSFER_STORE && variable)
			add_to(&variables, variable, transfer->count);
		if (key->kind == TRANSFER_LOCK)
			add_to(&takers, name_of(t, key->writer.function), transfer->count);
	}
	return largest(&variables) ?:
				     (largest(&witnessed) ?:
					      (members.values.n ? busiest(&members).at[0] : lock_name(&takers)));
}

/* "down_read in hugetlb_fault", and its member or variable if the line is named after another. */
static const char *end_name(const struct sharing_sums *t, struct site site, uint64_t address,
			    const char *line)
{
	const char *variable = member_name(t, address) ?: variable_at(t->watcher, address);

	return format("%s%s%s", format_if(site.lock, "%s in ", name_of(t, site.lock)),
		      name_of(t, site.function),
		      format_if(variable && !same(variable, line), " (%s)", variable));
}

static void add_line(struct sharing_sums *t, struct transfers line)
{
	const char *own_name = line_name(t, line);

	for_each(transfer, &line) {
		const struct transfer_key *key = &transfer->key;
		const char *name = own_name ?: format("[%s]", name_of(t, key->writer.function));
		const uint64_t used = key->address / LINE_BYTES * LINE_BYTES + key->used_offset;

		if (key->kind == TRANSFER_STORE) {
			t->total += transfer->count;
			add_to(&t->functions,
			       format("shared_writes.%s", name_of(t, key->writer.function)),
			       transfer->count);
			add_to(&t->details, format("shared_line.%s", name), transfer->count);
		} else if (key->kind != TRANSFER_LOCK) {
			add_to(&t->details,
			       format("shared_pair.%s|%s|%s|%s", name,
				      key->kind == TRANSFER_TRUE ? "true" : "false",
				      end_name(t, key->writer, key->address, name),
				      end_name(t, key->user, used, name)),
			       transfer->count);
		}
	}
}

static int by_address(const void *a, const void *b)
{
	return CMP(((const struct transfer *)a)->key.address,
		   ((const struct transfer *)b)->key.address);
}

static void add_sums(struct buf *lines, const struct sums *sums, double operations, double least)
{
	for (size_t i = 0; i < sums->values.n; i++)
		if (sums->values.at[i] >= least)
			add_metric_line(lines, sums->names.keys.at[i],
					sums->values.at[i] / operations, SHARING_UNIT);
}

/* Two IPIs that are sent at once may arrive as one, so the difference can be negative. */
static void add_ipis(struct buf *lines, const struct watch *watch, double operations, double all)
{
	if (!isnan(all))
		add_metric_line(lines, "ipis", fmax(all - watch->ipis_left_out / operations, 0),
				IPIS_UNIT);
}

void add_sharing(struct buf *lines, const struct watcher *watcher, double operations, double ipis)
{
	const struct watch *watch = watcher->watch;
	struct sharing_sums t = { watcher, .total = watch->stores_lost };
	struct transfers all = { 0 };

	for (size_t i = 0; i < MAX_TRANSFERS; i++)
		if (watch->transfers[i].count)
			*push(&all) = watch->transfers[i];
	sort_list(&all, by_address);
	find_objects(&t, all);
	for (size_t first = 0, end; first < all.n; first = end) {
		for (end = first; end < all.n && all.at[end].key.address / LINE_BYTES ==
							 all.at[first].key.address / LINE_BYTES;)
			end++;
		add_line(&t, (struct transfers){ all.at + first, end - first });
	}
	if (watch->stores_lost)
		add_to(&t.functions, "shared_writes." THE_REST, watch->stores_lost);
	add_metric_line(lines, "shared_writes", t.total / operations, SHARING_UNIT);
	add_ipis(lines, watch, operations, ipis);
	add_sums(lines, &t.functions, operations, 0);
	add_sums(lines, &t.details, operations,
		 fmax(MIN_SHARE * t.total, MIN_PER_OPERATION * operations));
}
