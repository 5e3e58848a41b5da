/* SPDX-License-Identifier: GPL-2.0-only */
/* Copied to include/linux/ in the lab kernel's tree. */
#ifndef _LINUX_LAB_H
#define _LINUX_LAB_H

/* Volatile, so that a plant which loops on its switch is not optimised away. */
#define LAB(name)                               \
	({                                      \
		extern volatile int lab_##name; \
		lab_##name;                     \
	})

/* Spends three instructions a turn. */
#define LAB_BURN(name, turns)                                         \
	do {                                                          \
		if (LAB(name))                                        \
			for (int turn_ = 0; turn_ < (turns); turn_++) \
				asm volatile("nop");                  \
	} while (0)

#endif
