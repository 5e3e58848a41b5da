/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sweeps that are too long to stand in a workload's file.  docs/writing-a-workload.md
 * explains the syntax.  A new workload does not need this file: it can write its own in place.
 */
#ifndef FAULTLINE_SWEEPS_H
#define FAULTLINE_SWEEPS_H

/* clang-format off */

/* The stress suite, which `make stress` runs.  It also has hugetlb_fork and hugetlb_remap. */

#define STRESS_COW \
	"  tasks=1 pages=base profile" \
	"| tasks=cores,max pages=base" \
	"| tasks=1 pages=thp fresh=yes" \
	"| extra tasks=1,node,cores pages=base size=512K,16M numa=local,remote,interleave"

#define STRESS_DONTNEED \
	"  tasks=1" \
	"| tasks=cores profile" \
	"| tasks=max" \
	"| tasks=cores mode=process" \
	"| extra tasks=auto"

#define STRESS_FORK \
	"  tasks=1 profile" \
	"| tasks=cores,max" \
	"| tasks=1 vmas=0 size=32M pages=base" \
	"| extra tasks=auto" \
	"| extra tasks=1,cores vmas=0 size=512K,32M pages=base,default"

#define STRESS_MPROTECT \
	"  tasks=1 pages=base size=64K,400K" \
	"| tasks=1 pages=base profile" \
	"| tasks=1 pages=thp size=16M" \
	"| tasks=cores mode=thread pages=base size=400K" \
	"| extra tasks=1,node,cores pages=base size=4K..32M"

#define STRESS_MREMAP \
	"  tasks=1 pages=base profile" \
	"| tasks=cores,max pages=base" \
	"| tasks=1 pages=base size=64K" \
	"| extra tasks=1,node,cores pages=base size=64K,512K,4632K,32M"

/* Each pair of axes is varied together somewhere.  All combinations would take hours. */
#define STRESS_PAGE_FAULT1 \
	"  tasks=auto" \
	"| tasks=max mode=process explain" \
	"| tasks=max mode=thread profile" \
	"| tasks=1,cores mode=process pages=base size=64K,512K,4632K,32M,128M" \
	"| tasks=1 mode=process pages=base size=32M profile" \
	"| tasks=1,node,cores mode=process pages=base size=32M numa=local,remote,interleave" \
	"| tasks=cores mode=process pages=base size=32M numa=remote profile" \
	"| tasks=cores mode=process pages=base size=512K numa=remote,interleave" \
	"| tasks=1 mode=process pages=thp size=2M,8M,32M,128M" \
	"| tasks=cores mode=process pages=thp size=32M numa=local,remote,interleave" \
	"| tasks=cores mode=thread pages=base size=512K numa=local,remote,interleave" \
	"| tasks=node mode=thread pages=thp size=8M pin=spread" \
	"| extra tasks=auto mode=process pages=base size=64K,512K,4632K,32M" \
	"    numa=local,remote,interleave" \
	"| extra tasks=1,cores pages=base size=4K..256M" \
	"| extra tasks=1,node,cores pages=thp size=2M,8M,32M,128M" \
	"| extra tasks=node pages=base size=32M pin=spread,compact,none"

/* page_fault2 and page_fault3 */
#define STRESS_FILE_FAULTS \
	"  tasks=auto" \
	"| tasks=max mode=process profile" \
	"| tasks=1 mode=process pages=base size=64K,512K,4632K,32M" \
	"| tasks=cores mode=process pages=base size=512K" \
	"| tasks=1,node,cores mode=process pages=base size=4632K numa=local,remote,interleave" \
	"| tasks=1 mode=process pages=thp files=shmem size=2M,8M,32M,64M" \
	"| extra tasks=1,node,cores mode=process pages=base size=64K,512K,4632K,32M" \
	"    numa=local,remote,interleave" \
	"| extra tasks=auto pages=base size=4632K" \
	"| extra tasks=cores mode=process pages=thp files=shmem size=2M,8M,32M,64M"

#define STRESS_SMALL_ALLOCS \
	"  backing=zero,anon" \
	"| tasks=max backing=zero descriptor=own" \
	"| tasks=max backing=zero explain"

/* The full suite.  The other workloads have only a few lines in it, in their own files. */

#define FULL_MPROTECT \
	"  tasks=1 size=4632K pages=base explain" \
	"| tasks=1 size=400K,4K pages=default" \
	"| tasks=1 size=16M pages=thp,thp-64K,2M" \
	"| tasks=1 size=400K pages=default range=inner" \
	"| tasks=1 size=4632K pages=default map=shared writes=yes" \
	"| tasks=1 size=16M pages=thp map=shared writes=yes files=shmem" \
	"| tasks=max mode=thread size=400K pages=default" \
	"| tasks=1 size=400K pages=default visit=yes" \
	"| tasks=1 size=400K pages=default bystanders=1"

#define FULL_PAGE_FAULT1 \
	"  tasks=1,max size=32M pages=base explain" \
	"| tasks=1 mode=process size=4K,32M" \
	"| tasks=1 mode=process size=4632K pages=base" \
	"| tasks=1 mode=process size=32M pages=thp,thp-64K,2M" \
	"| tasks=1 mode=process size=32M pages=base numa=remote,interleave" \
	"| tasks=1,max mode=process size=32M pages=base cgroup=4" \
	"| tasks=max mode=thread size=4632K pages=base pin=none align=off"

#endif
