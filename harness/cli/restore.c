// SPDX-License-Identifier: GPL-2.0-only
/* faultline restore */
#include "harness/cli/cli.h"

int cmd_restore(const struct options *options)
{
	lock_machine();
	if (!journal_pending())
		say("Nothing to restore.");
	return restore_settings(true) ? EXIT_CLEAN : EXIT_UNMEASURED;
}
