// SPDX-License-Identifier: GPL-2.0-only
/* Oopses that QEMU 7.2's x86 emulation causes in a correct kernel, and no real CPU does. */
#include "setup/testbed/qemu.h"

#define RESERVED_EFLAGS 0xffc08028UL

/*
 * Live code is patched by way of a temporary int3.  QEMU can keep a translation of
 * it for a CPU that runs the code meanwhile, and trap when it has gone: the byte
 * before the "Code:" line's mark is then not cc, but the first of a jump, a call
 * or a no-op.
 */
static bool is_stale_int3(const char *log, const char *oops)
{
	const char *code = strstr(oops, "Code: ");

	return code && ends_with(copy_text(log, oops - log), "int3: 0000") &&
	       contains_any(text_before(code, "\n"), " 0f <", " 2e <", " 66 <", " c3 <", " e8 <",
			    " e9 <", " eb <");
}

/*
 * cmpxchg16b can leave an earlier operand in the flags.  From Linux 6.5 SLUB jumps
 * on them, and an interrupt just then saves and restores the corrupt flags.
 */
static bool has_impossible_flags(const char *oops)
{
	return strtoul(text_after(oops, "EFLAGS: ") ?: "0", NULL, 16) & RESERVED_EFLAGS;
}

const char *emulator_fault(const char *log)
{
	const char *oops = strstr(log, " [#1]");

	if (oops && is_stale_int3(log, oops))
		return "an int3 in code that had just been patched";
	return oops && has_impossible_flags(oops) ? "an oops with reserved bits set in EFLAGS" :
						    NULL;
}
