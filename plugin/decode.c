// SPDX-License-Identifier: GPL-2.0-only
/* The few kinds of instruction that the plugin tells apart, for each architecture. */
#include "plugin/plugin.h"

static bool has_memory_operand(const uint8_t *opcode)
{
	return opcode[1] >> 6 != 3;
}

static enum insn_kind mark_with(uint32_t operand)
{
	return operand - FIRST_MARK < NR_MARKS ? INSN_MARK + operand - FIRST_MARK : INSN_PLAIN;
}

static uint32_t little_endian(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* After the byte 0x0f.  Without PCIDs, which QEMU lacks, each write to CR3 flushes. */
static bool flushes_x86(const uint8_t *opcode)
{
	const unsigned int reg = opcode[1] >> 3 & 7;

	if (*opcode == 0x22) /* mov to a control register */
		return reg == 3 || reg == 4;
	return *opcode == 0x01 && reg == 7 && has_memory_operand(opcode); /* invlpg */
}

static enum insn_kind decode_x86(const uint8_t bytes[MAX_INSN_BYTES])
{
	static const char prefixes[] = "\xf0\xf2\xf3\x26\x2e\x36\x3e\x64\x65\x66\x67";
	const size_t nr_prefixes = MIN(strspn((const char *)bytes, prefixes), MAX_INSN_BYTES - 4);
	const bool has_rex = (bytes[nr_prefixes] & 0xf0) == 0x40;
	const uint8_t *opcode = bytes + nr_prefixes + (has_rex ? 1 : 0);

	if (!memcmp(bytes, "\x0f\x1f\x80", 3)) /* nopl disp32(%rax) */
		return mark_with(little_endian(bytes + 3));
	if (memchr(bytes, 0xf0, nr_prefixes)) /* lock */
		return *opcode == 0x80 && (opcode[1] >> 3 & 7) == 4 ? INSN_ATOMIC_AND : INSN_ATOMIC;
	switch (*opcode) {
	case 0x0f:
		if (opcode[1] == 0x07) /* sysret */
			return INSN_RESUME;
		return flushes_x86(opcode + 1) ? INSN_FLUSH : INSN_PLAIN;
	case 0x86 ... 0x87: /* xchg */
		return has_memory_operand(opcode) ? INSN_ATOMIC : INSN_PLAIN;
	case 0xff: /* with 2 in ModRM's reg field, an indirect call */
		return (opcode[1] >> 3 & 7) == 2 ? INSN_STACK : INSN_PLAIN;
	case 0xc3: /* ret */
		return INSN_RETURN;
	case 0xcf: /* iret */
		return INSN_RESUME;
	case 0x50 ... 0x5f: /* push, pop */
	case 0xe8:	    /* call */
		return INSN_STACK;
	case 0xa4 ... 0xa5: /* movs */
	case 0xaa ... 0xab: /* stos */
		return memchr(bytes, 0xf2, nr_prefixes) || memchr(bytes, 0xf3, nr_prefixes) ?
			       INSN_STRING :
			       INSN_PLAIN;
	case 0xf4: /* hlt */
		return INSN_HALT;
	default:
		return INSN_PLAIN;
	}
}

static bool is_atomic_arm64(uint32_t word)
{
	const bool is_load_acquire = (word & 0x0000fc00) ==
				     0x0000c000; /* ldapr, among ldadd's kin */

	return (word & 0x3fc00000) == 0x08000000 ||			/* store-exclusive */
	       (word & 0x3fa07c00) == 0x08a07c00 ||			/* cas */
	       (word & 0xbfa07c00) == 0x08207c00 ||			/* casp */
	       ((word & 0x3f200c00) == 0x38200000 && !is_load_acquire); /* ldadd, swp */
}

static enum insn_kind decode_arm64(const uint8_t bytes[MAX_INSN_BYTES])
{
	const uint32_t word = little_endian(bytes);

	if ((word & 0xffe0001f) == 0xd280001f) /* movz xzr */
		return mark_with(word >> 5 & 0xffff);
	if ((word & 0xfe007fff) == 0xa8007bfd) /* stp or ldp of x29, x30 at sp */
		return INSN_STACK;
	if ((word & 0xfffff000) == 0xd65f0000) /* ret, also with authentication */
		return INSN_RETURN;
	if (word == 0xd69f03e0) /* eret */
		return INSN_RESUME;
	if (is_atomic_arm64(word))
		return INSN_ATOMIC;
	if ((word & 0xfff8e000) == 0xd5088000) /* tlbi */
		return INSN_FLUSH;
	if ((word & 0xffffffe0) == 0xd518cba0) /* msr icc_sgi1r_el1 */
		return INSN_IPI;
	return word == 0xd503207f ? INSN_HALT : INSN_PLAIN; /* wfi */
}

decoder *decoder_for(const char *target)
{
	if (!strcmp(target, "x86_64"))
		return decode_x86;
	return strcmp(target, "aarch64") ? NULL : decode_arm64;
}
