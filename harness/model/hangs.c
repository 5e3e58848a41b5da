// SPDX-License-Identifier: GPL-2.0-only
/* Which of a trial's kernel errors say only that the kernel made no progress. */
#include "harness/model/model.h"

/* Our own HANG may go on with "; " and the first error that the kernel had logged. */
bool is_hang(const char *error)
{
	const char *logged = starts_with(error, HANG) ? text_after(error, "; ") : error;

	return !logged || (*logged && is_stall(logged));
}
