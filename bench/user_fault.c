// SPDX-License-Identifier: GPL-2.0-only
/* Faults that the kernel does not simply fill: a growing stack, a signal, and userfaultfd. */
#include <linux/userfaultfd.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define STACK_GAP (64 * MIB) /* kept free below a stack, for it to grow into */

PARAM_CHOICE(kind, "a stack grows; a handler unprotects; UFFDIO_COPY fills", STACK, SEGV,
	     USERFAULTFD);

static char *range, *source;
static int userfaults;

static void unprotect(int signal, siginfo_t *info, void *context)
{
	mprotect((char *)info->si_addr - (uintptr_t)info->si_addr % base_page, base_page,
		 PROT_READ | PROT_WRITE);
}

static void prepare(struct worker *w)
{
	range = (char *)reserve_aligned(STACK_GAP + point.size, base_page) + STACK_GAP;
	source = map_shared_state(base_page);
	SYS(munmap(range - STACK_GAP, STACK_GAP + point.size));
	if (kind == SEGV)
		SYS(sigaction(SIGSEGV,
			      &(struct sigaction){ .sa_sigaction = unprotect,
						   .sa_flags = SA_SIGINFO },
			      NULL));
	if (kind != USERFAULTFD)
		return;
	userfaults = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
	if (userfaults < 0 ||
	    ioctl(userfaults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }))
		skip("userfaultfd: %s; it needs root and CONFIG_USERFAULTFD", strerror(errno));
}

static void cycle(struct worker *w)
{
	const size_t mapped = kind == STACK ? base_page : point.size;
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED |
			  (kind == STACK ? MAP_GROWSDOWN : 0);

	SYS(mmap(range + point.size - mapped, mapped,
		 kind == SEGV ? PROT_READ : PROT_READ | PROT_WRITE, flags, -1, 0));
	if (kind == USERFAULTFD)
		SYS(ioctl(userfaults, UFFDIO_REGISTER,
			  &(struct uffdio_register){ { (uintptr_t)range, point.size },
						     UFFDIO_REGISTER_MODE_MISSING,
						     0 }));
	for (size_t left = point.size; left; left -= base_page) {
		char *page = range + left - base_page;

		if (kind == USERFAULTFD)
			SYS(ioctl(userfaults, UFFDIO_COPY,
				  &(struct uffdio_copy){ (uintptr_t)page, (uintptr_t)source,
							 base_page, 0, 0 }));
		*(volatile char *)page = 1;
		op_done(w);
	}
	SYS(munmap(range, point.size));
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	if (kind == STACK && point.size > 4 * MIB)
		needs->unfit = "a stack may be limited to 8M; lower --size to 4M";
}

WORKLOAD({
	.summary = "faults that grow a stack, raise a signal, or are served through userfaultfd",
	.op = "page",
	.tasks = "processes",
	.size = "each one's range",
	.version = 1,
	.flags = PROCESSES_ONLY,
	.defaults = "tasks=1 size=1M",
	.full = "kind=stack,segv,userfaultfd",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
