// SPDX-License-Identifier: GPL-2.0-only
/* The few kinds of instruction that the plugin tells apart, for each architecture. */
#include "plugin/plugin.h"

static enum insn_kind mark_with(uint32_t operand)
{
	return operand - FIRST_MARK < NR_MARKS ? INSN_MARK + operand - FIRST_MARK : INSN_PLAIN;
}

static uint32_t little_endian(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static enum insn_kind decode_x86(const uint8_t bytes[MAX_INSN_BYTES])
{
	static const char prefixes[] = "\xf0\xf2\xf3\x26\x2e\x36\x3e\x64\x65\x66\x67";
	const size_t nr_prefixes = MIN(strspn((const char *)bytes, prefixes), MAX_INSN_BYTES - 3);
	const bool has_rex = (bytes[nr_prefixes] & 0xf0) == 0x40;
	const uint8_t *opcode = bytes + nr_prefixes + (has_rex ? 1 : 0);

	if (!memcmp(bytes, "\x0f\x1f\x80", 3)) /* nopl disp32(%rax) */
		return mark_with(little_endian(bytes + 3));
	if (memchr(bytes, 0xf0, nr_prefixes)) /* lock */
		return INSN_ATOMIC;
	switch (*opcode) {
	case 0x86 ... 0x87: /* xchg */
		return INSN_ATOMIC;
	case 0xe8: /* call */
		return INSN_PUSHES_FRAME;
	case 0xff: /* with 2 in ModRM's reg field, an indirect call */
		return (opcode[1] >> 3 & 7) == 2 ? INSN_PUSHES_FRAME : INSN_PLAIN;
	case 0xc3: /* ret */
		return INSN_POPS_FRAME;
	case 0x50 ... 0x5f: /* push, pop */
		return INSN_STACK;
	case 0xa4 ... 0xa7: /* movs, cmps */
	case 0xaa ... 0xaf: /* stos, lods, scas */
		return memchr(bytes, 0xf2, nr_prefixes) || memchr(bytes, 0xf3, nr_prefixes) ?
			       INSN_STRING :
			       INSN_PLAIN;
	case 0xf4: /* hlt */
		return INSN_HALT;
	default:
		return INSN_PLAIN;
	}
}

/* On arm64 a call stores nothing.  But a function that makes calls first saves its frame record. */
static enum insn_kind decode_arm64(const uint8_t bytes[MAX_INSN_BYTES])
{
	const uint32_t word = little_endian(bytes);

	if ((word & 0xffe0001f) == 0xd280001f) /* movz xzr */
		return mark_with(word >> 5 & 0xffff);
	if ((word & 0xfe007fff) == 0xa8007bfd) /* stp or ldp of x29, x30 at sp */
		return word >> 22 & 1 ? INSN_POPS_FRAME : INSN_PUSHES_FRAME;
	if ((word & 0x3fc00000) == 0x08000000) /* store-exclusive */
		return INSN_ATOMIC;
	return word == 0xd503207f ? INSN_HALT : INSN_PLAIN; /* wfi */
}

decoder *decoder_for(const char *target)
{
	if (!strcmp(target, "x86_64"))
		return decode_x86;
	return strcmp(target, "aarch64") ? NULL : decode_arm64;
}
