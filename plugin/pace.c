// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the vCPUs in step.  If the host preempted one vCPU, another would run alone and find
 * no line shared.  The count would then follow the host's load.
 */
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plugin/plugin.h"

#define STRIDE 64	     /* blocks between two looks at the others */
#define MAX_LEAD 2	     /* strides that one may be ahead of another */
#define MAX_STRIDE_NS 50000  /* a longer stride included idle time */
#define SPIN_NS 20000	     /* a few strides */
#define MAX_WAIT_NS 20000000 /* the other may be waiting for us, inside QEMU */

static struct published {
	atomic_uint strides;
	atomic_bool running, awaited;
} OWN_LINES published[MAX_SHARING_CPUS];

static struct {
	unsigned int blocks, failed_spins;
	uint64_t began_ns; /* when this stride began */
	unsigned int seen[MAX_SHARING_CPUS], seen_at[MAX_SHARING_CPUS];
} OWN_LINES own[MAX_SHARING_CPUS];

static void publish(struct published *self, bool running)
{
	self->running = running;
	self->strides++;
	if (self->awaited && atomic_exchange(&self->awaited, false))
		syscall(SYS_futex, &self->strides, FUTEX_WAKE_PRIVATE, MAX_SHARING_CPUS);
}

void note_halt(unsigned int vcpu, void *unused)
{
	if (published[vcpu].running)
		publish(&published[vcpu], false);
}

/* Spinning is useless while both are on one host CPU, so after a failure it is seldom tried. */
static void await(unsigned int vcpu, struct published *other, unsigned int seen)
{
	const uint64_t spin_until = own[vcpu].failed_spins % 16 ? 0 : now_ns() + SPIN_NS;

	while (other->strides == seen && now_ns() < spin_until)
		;
	own[vcpu].failed_spins = other->strides == seen ? own[vcpu].failed_spins + 1 : 0;
	if (other->strides != seen)
		return;
	other->awaited = true;
	syscall(SYS_futex, &other->strides, FUTEX_WAIT_PRIVATE, seen,
		&(struct timespec){ .tv_nsec = MAX_WAIT_NS });
	if (other->strides == seen)
		other->running = false;
}

static void keep_near(unsigned int vcpu, unsigned int other)
{
	const unsigned int seen = own[vcpu].seen[other], strides = published[vcpu].strides;

	if (published[other].strides == seen) {
		if (strides - own[vcpu].seen_at[other] < MAX_LEAD)
			return;
		await(vcpu, &published[other], seen);
	}
	own[vcpu].seen[other] = published[other].strides;
	own[vcpu].seen_at[other] = strides;
}

/*
 * Slows a vCPU by a third.  Equal tasks at equal speeds would stay in the phase that they
 * began in, and the count would depend on that phase.
 */
static void slow_down(uint64_t began_ns)
{
	const uint64_t now = now_ns(), taken = now - began_ns;

	while (taken < MAX_STRIDE_NS && now_ns() < now + taken / 3)
		;
}

void keep_pace(unsigned int vcpu)
{
	if (++own[vcpu].blocks % STRIDE || !counting)
		return;
	if (vcpu % 2)
		slow_down(own[vcpu].began_ns);
	publish(&published[vcpu], true);
	for (unsigned int other = 0; other < MAX_SHARING_CPUS; other++)
		if (other != vcpu && published[other].running)
			keep_near(vcpu, other);
	own[vcpu].began_ns = now_ns();
}
