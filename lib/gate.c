// SPDX-License-Identifier: GPL-2.0-only
/* Barriers that work across processes.  Each records when it opened. */
#include <linux/futex.h>

#include "lib/internal.h"

void futex_wait(atomic_uint *word, unsigned int seen, uint64_t timeout_ns)
{
	const struct timespec timeout = { (time_t)(timeout_ns / NS_PER_SECOND),
					  (long)(timeout_ns % NS_PER_SECOND) };

	syscall(SYS_futex, word, FUTEX_WAIT, seen, timeout_ns ? &timeout : NULL);
}

void futex_wake(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

void gate_open(struct gate *gate)
{
	gate->arrived = 0;
	gate->opened_ns = now_ns();
	gate->generation++;
	futex_wake(&gate->generation);
}

static void wake_opener(struct gate *gate)
{
	futex_wake(&gate->arrived);
}

static void arrive(struct gate *gate, unsigned int parties, void (*when_full)(struct gate *))
{
	const unsigned int generation = gate->generation;

	if (++gate->arrived == parties)
		when_full(gate);
	while (gate->generation == generation)
		futex_wait(&gate->generation, generation, 0);
}

/* The last to arrive wakes the harness, which opens the gate. */
void gate_wait(struct gate *gate, unsigned int parties)
{
	arrive(gate, parties, wake_opener);
}

void gate_spin_barrier(struct gate *gate, unsigned int parties)
{
	const unsigned int generation = gate->generation;

	if (++gate->arrived == parties)
		gate_open(gate);
	while (gate->generation == generation)
		;
}

/* The last to arrive opens the gate. */
void gate_barrier(struct gate *gate, unsigned int parties)
{
	arrive(gate, parties, gate_open);
}
