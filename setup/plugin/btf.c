// SPDX-License-Identifier: GPL-2.0-only
/* The members of a kernel's structs, from the BTF in its image: Documentation/bpf/btf.rst. */
#include <linux/btf.h>

#include "setup/plugin/watcher.h"

#define MAX_NESTING 8 /* of structs and unions without a name */

/* What follows a type of each kind, in words.  An older linux/btf.h lacks the later kinds. */
static const struct {
	uint8_t fixed, per_item;
} trailers[32] = {
	[BTF_KIND_INT] = { 1, 0 },	[BTF_KIND_ARRAY] = { 3, 0 },
	[BTF_KIND_STRUCT] = { 0, 3 },	[BTF_KIND_UNION] = { 0, 3 },
	[BTF_KIND_ENUM] = { 0, 2 },	[13 /* FUNC_PROTO */] = { 0, 2 },
	[14 /* VAR */] = { 1, 0 },	[15 /* DATASEC */] = { 0, 3 },
	[17 /* DECL_TAG */] = { 1, 0 }, [19 /* ENUM64 */] = { 0, 3 },
};

#define kind_of(type) ((type)->info >> 24 & 31)
#define items_of(type) ((type)->info & 0xffff)
#define has_bit_sizes(type) ((type)->info >> 31)

/* The kernel's own code holds the magic number too, so the rest of the header must fit. */
static bool is_header(const struct btf_header *header, size_t room)
{
	return header->version == BTF_VERSION && header->hdr_len >= sizeof(*header) &&
	       !(header->hdr_len % 4) && !header->type_off && header->type_len &&
	       header->str_off >= header->type_len && header->str_len &&
	       (uint64_t)header->hdr_len + header->str_off + header->str_len <= room &&
	       !((const char *)header)[header->hdr_len + header->str_off];
}

struct btf find_btf(struct buf kernel)
{
	for (size_t at = 0; at + sizeof(struct btf_header) < kernel.len; at += 4) {
		const struct btf_header *header = (const void *)(kernel.text + at);

		if (header->magic != BTF_MAGIC || !is_header(header, kernel.len - at))
			continue;

		const char *start = kernel.text + at + header->hdr_len;
		const char *types = copy_text(start, header->type_len);
		struct btf btf = { .names = copy_text(start + header->str_off, header->str_len),
				   .names_len = header->str_len };

		*push(&btf.types) = NULL; /* void */
		for (size_t next = 0; next + sizeof(struct btf_type) <= header->type_len;) {
			const struct btf_type *type = (const void *)(types + next);

			next += sizeof(*type) +
				4 * (trailers[kind_of(type)].fixed +
				     trailers[kind_of(type)].per_item * (size_t)items_of(type));
			if (next <= header->type_len)
				*push(&btf.types) = type;
		}
		return btf;
	}
	return (struct btf){ 0 };
}

static const char *name_at(const struct btf *btf, uint32_t offset)
{
	return offset < btf->names_len ? btf->names + offset : "";
}

static void add_members(struct struct_layout *layout, const struct btf *btf,
			const struct btf_type *type, uint32_t start, unsigned int nesting)
{
	const struct btf_member *members = (const void *)(type + 1);

	if (kind_of(type) != BTF_KIND_STRUCT && kind_of(type) != BTF_KIND_UNION)
		return;
	for (const struct btf_member *member = members; member < members + items_of(type);
	     member++) {
		const uint32_t bits = has_bit_sizes(type) ? member->offset & 0xffffff :
							    member->offset;
		const char *name = name_at(btf, member->name_off);

		if (*name)
			*push(&layout->members) = (struct struct_member){ name, start + bits / 8 };
		else if (member->type && member->type < btf->types.n && nesting < MAX_NESTING)
			add_members(layout, btf, btf->types.at[member->type], start + bits / 8,
				    nesting + 1);
	}
}

struct struct_layout find_struct(const struct btf *btf, const char *name)
{
	struct struct_layout layout = { 0 };

	for (size_t id = 1; id < btf->types.n && !layout.size; id++) {
		const struct btf_type *type = btf->types.at[id];

		if (kind_of(type) != BTF_KIND_STRUCT || !same(name_at(btf, type->name_off), name))
			continue;
		layout.size = type->size;
		add_members(&layout, btf, type, 0, 0);
	}
	return layout;
}

/* Of a union's members the first is taken.  Padding has no size, and so gives way to the next. */
const char *member_at(const struct struct_layout *layout, uint64_t offset)
{
	const struct struct_member *found = NULL;

	for_each(member, &layout->members)
		if (member->offset <= offset &&
		    !contains_any(member->name, "_pad", "__cacheline") &&
		    (!found || member->offset > found->offset))
			found = member;
	return found ? found->name : "";
}
