#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Each workload's intended path runs, as its counters show.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: measure WORKLOAD OPTION...  On a busy machine a window has only two cycles, and every bound must hold then too.
measure() {
	rm -rf results
	[[ $* == *--tasks* ]] || set -- "$@" --tasks 1
	[[ $* == *--repeat* ]] || set -- "$@" --repeat 1
	exits 0 faultline run "$@" --time 0.03
}

# Usage: has METRIC LOW HIGH [PATTERN]
has() {
	values results "$1" "${4:-.}" | within "$2" "$3"
}

# Usage: machine_has_at_least METRIC LOW [PATTERN]  In every trial.
# vmstat is the whole machine's, so other work adds to it.  tests/lab/paths.bats has the upper bounds.
machine_has_at_least() {
	has "$1" "$2" 1e15 "${3:-.}"
	[ "$(values results "$1" "${3:-.}" | wc -l)" = "$(values results rate "${3:-.}" | wc -l)" ]
}

thp_or_skip() {
	needs_root
	[ -e /sys/kernel/mm/transparent_hugepage/enabled ] || skip 'no THP'
}

on_disk() {
	[ "$(stat -f -c %T .)" != tmpfs ]
}

@test "cold reads come from the disk, writes go back to it, and an overwrite does neither" {
	on_disk || skip 'needs a folder on a disk'
	measure cold_read writeback overwrite --dir . --size 16M --pages base --set order=scattered
	has major_faults 0.01 1.01 cold_read
	has faults 0.99 1.1 writeback
	has faults 0 0.01 overwrite
	has sleeps 0 0.01 overwrite
}

@test "a point that needs a disk, or that the whole machine would feel, is skipped with the remedy" {
	exits 3 faultline run cold_read --tasks 1 --dir /dev/shm
	names /dev/shm tmpfs --dir
	exits 3 faultline run swap ksm compaction compact_node --tasks 1
	[[ $output == *'--allow swap'* || $output == *CONFIG_SWAP* ]]
	[[ $output == *'--allow compaction'* || $output == *CONFIG_COMPACTION* ]]
	exits 2 faultline run swap --allow everything
	names everything 'swap, ksm'
}

@test "a working set over its cgroup's limit is reclaimed and read again" {
	needs_root
	on_disk || skip 'needs a folder on a disk'
	measure working_set --dir . --set backing=mapped_file
	machine_has_at_least vmstat.pgpgin 1
}

@test "shared memory is written between toggles without a fault, and huge pages are reclaimed" {
	thp_or_skip
	measure mprotect --set map=shared --set writes=yes --pages base
	has faults 0 0.1
	measure reclaim --pages thp --size 8M
	has page_size 2097152 1e9
	has faults 0.0001 0.1
}

@test "with fresh=yes each fork finds huge pages to copy, and advice empties a disk's cache" {
	thp_or_skip
	measure cow --pages thp --set fresh=yes
	machine_has_at_least vmstat.thp_split_pmd 0.0015
	on_disk || return 0
	measure page_cache --dir . --set fill=reads --set empty=advise
	machine_has_at_least vmstat.pgfree 0.9
}

@test "page_fault1-3 fault once per touch at most, as processes and threads" {
	measure page_fault1 page_fault2 --size 4632K --pages base --tasks 1,2
	has faults 0.99 1.1
	has page_size 4096 65536
	[ "$(values results rate | wc -l)" = 8 ]
	measure page_fault3 --size 4632K
	has faults 0.001 1.1
	grep -q '^filesystem,[a-z]' results/*/*/boot.csv
}

@test "a window has two cycles, though one outlasts --time" {
	faultline run page_fault1 --mode process --tasks 1 --size 256M --pages base --time 0.001 --repeat 1
	has window_cycles 2 1e9
}

@test "THP and hugetlb pages are obtained when asked for" {
	thp_or_skip
	measure page_fault1 --mode process --size 8M --pages thp,2M
	has page_size 2097152 2097152
	has faults 0.0019 0.003 ',thp,'
	has faults 1 1.2 ',2M,'
}

@test "mTHP is obtained when asked for" {
	thp_or_skip
	[ -e /sys/kernel/mm/transparent_hugepage/hugepages-64kB/stats ] || skip 'no mTHP'
	measure page_fault1 --mode process --size 8M --pages thp-64K
	has page_size 65536 65536
	has faults 0.06 0.07
}

@test "hugetlb_fork shares its tables over terabytes, and times fork, touch and exit" {
	needs_root
	measure hugetlb_fork --tasks 20 --size 1.2T,4T
	has tables_shared 1 1
	has fork_time 1 1e9
	has touch_time 1 1e9
	has exit_time 1 1e9
	measure hugetlb_fork --tasks 6 --size 64M --set reserve=yes --set touch=write --set pattern=different --set parent=idle --set alive=0,4 --pin cores
	has tables_shared 0 0
	output=$(trials results reason alive=0)
	names shared
}

@test "hugetlb_fork's latencies come from its timed trials" {
	needs_root
	measure hugetlb_fork --tasks 20 --explain
	has latency_p50 1e4 1e9
	has rate 1 1e6
	[ "$(cut -d, -f11 results/*/*/trials.csv | xargs)" = 'pass time profile locks' ]
}

@test "hugetlb_fork runs 10,000 children that are all alive at once" {
	needs_root
	children=10000
	[ -z "${SANITIZE:-}" ] || children=200 # each has a sanitizer's shadow to copy
	measure hugetlb_fork --tasks $children --set alive=$children --set touches=10
	has operations $children 1e9
}

@test "hugetlb_remap faults every page that no shared table holds" {
	needs_root
	measure hugetlb_remap --size 64M
	has faults 32 33
}

@test "small_allocs faults ten pages a mapping, and raises max_map_count only meanwhile" {
	needs_root
	before=$(machine_state)
	measure small_allocs --size 8M --set descriptor=shared,own
	has faults 10 10.5
	measure small_allocs --size 280M --set length=1 --set backing=zero
	has faults 1 1.1
	[ "$(machine_state)" = "$before" ]
}

@test "mprotect and mremap touch no page, and an inner range splits" {
	measure mprotect mremap --set range=whole,inner
	has faults 0 0.01
	has mappings_split_off 2 2 inner
}

@test "the workloads for memory hold what they say, and a timed run records it" {
	measure sparse_maps --pages base
	has task_rss $((30 << 20)) $((40 << 20)) 'sparse_maps'
	measure idle_threads --tasks 20 --pages base
	has task_page_tables $((80 << 10)) $((1 << 20))
	measure discard small_files
	has faults 1 3 discard
	measure shared_map --tasks 4 --size 8M --pages base
	has faults 4 200
	exits 3 faultline run idle
	names --footprint
}

@test "cgroups leaves no cgroup behind" {
	needs_root
	before=$(machine_state)
	measure cgroups --set count=3
	has operations 3 1e9
	[ "$(machine_state)" = "$before" ]
}

@test "fork copies 10,000 mappings; fork_exec and thread_create fault in new tasks" {
	measure fork fork_exec thread_create
	has mappings 9990 10100
	has faults 20 2000 fork_exec
	has faults 1 200 thread_create
}

@test "file_read faults around; dontneed faults twice; cow once" {
	measure file_read dontneed cow --size 4M --pages base
	has faults 0.0005 0.2 file_read
	has faults 1.9 2.1 dontneed
	has faults 1 1.5 ',cow,'
}

@test "cow copies hugetlb pages, and hugetlb_pool grows the pool" {
	needs_root
	measure cow --pages 2M --size 8M
	has page_size 2097152 2097152
	has faults 1 100
	measure hugetlb_pool
	has pool_grew_by 16 16
}

@test "brk, mmap and resident take no faults" {
	measure brk mmap resident --set vmas=1000
	has faults 0 0.01
	has mappings 1000 1500
}

@test "range_call, page_cache and user_fault reach their paths" {
	needs_root
	measure range_call --size 400K --set call=mlock,populate,free
	machine_has_at_least vmstat.unevictable_pgs_mlocked 99 mlock
	machine_has_at_least vmstat.pgfault 100 populate
	has faults 0 0.1 free
	measure range_call --size 4M --pages thp --set call=split,collapse
	machine_has_at_least vmstat.thp_split_page 1.9 call=split
	machine_has_at_least vmstat.thp_collapse_alloc 1.9 call=collapse
	measure page_cache --set backing=memfd --set fill=faults --pages base
	has faults 0.99 1.1
	measure user_fault --set kind=stack,segv
	has faults 0.99 2.1
}

@test "work that did not happen is not counted" {
	exits 3 faultline run range_call --set call=split --pages base
	names huge
	exits 3 faultline run page_cache --tasks 1 --set backing=memfd --set fill=reads
	names cache
}

@test "reclaim takes pages back, by advice and by a scan of its own cgroup alone" {
	needs_root
	measure reclaim
	has faults 0.9 1.1
	machine_has_at_least vmstat.pglazyfreed 0.9
	measure reclaim --set by=scan --set cgroup=1
	machine_has_at_least vmstat.pglazyfreed 0.9
	exits 3 faultline run reclaim --set by=scan --tasks 1 --repeat 1
	names cgroup=1
}

@test "ramfs faults once a page, a System V segment is not left behind, and zero pages are faulted in" {
	needs_root
	measure page_cache --set backing=ramfs --set fill=faults
	has faults 0.99 1.1
	segments=$(cat /proc/sysvipc/shm)
	measure mmap --set backing=sysv
	has rate 1 1e9
	[ "$(cat /proc/sysvipc/shm)" = "$segments" ]
	measure range_call --size 400K --set call=zero --pages base
	machine_has_at_least vmstat.pgfault 100
}

@test "shared parameters: a cgroup and bystanders" {
	needs_root
	[ "$(nproc)" -gt 1 ] || skip 'needs two CPUs'
	measure --exec 'grep -q /faultline/faultline/faultline$ /proc/self/cgroup' --set cgroup=3
	exits 3 faultline run --exec 'grep -q /faultline/faultline/faultline$ /proc/self/cgroup' --set cgroup=2 --repeat 1

	# The leader and the worker are two tasks.
	for case in 'thread 2 5' 'process 5 5'; do
		read -r kind processes tasks <<<"$case"
		measure --exec "[ \$(pgrep -cx -r D,R,S,T faultline-trial) = $processes ] && [ \$(pgrep -cwx -r D,R,S,T faultline-trial) = $tasks ]" --set bystanders=3 --set "bystander=$kind"
	done
}

@test "--exec gets the sweep and placement, and its figure is a picked number" {
	measure --exec 'echo "rate 1; rate {tasks}00.5"' --pick 'rate ([0-9.]+)' --unit op/s --tasks 1,3
	[ "$(values results rate | xargs)" = '100.5 300.5' ]
	measure --exec nproc --pin cores --pick '[0-9]+' --unit ms
	has time 1 1
	exits 3 faultline run --exec 'echo oh no >&2; exit 7' --repeat 1
	names 7 'oh no'
}

@test "--explain adds latencies, a profile and lock waits, in passes of their own" {
	needs_root
	measure page_fault1 --mode thread --tasks 2 --size 4M --pages base --explain
	has latency_p50 10 1e7
	[ "$(values results rate | wc -l)" = 1 ]
	[ "$(cut -d, -f11 results/*/*/trials.csv | xargs)" = 'pass time latency profile locks' ]
	grep -q ',profile\.[a-z_]*fault' results/*/*/samples.csv
}

@test "the race reproducers pass here" {
	needs_root
	[ "$(nproc)" -gt 1 ] || skip 'needs two CPUs'
	exits 0 faultline check hugetlb_truncate hugetlb_unshare zero_private --set tail=resident --time 0.03
	[ "$(grep -c ': pass$' <<<"$output")" = 3 ]
}

@test "an exported command picks a whole number, or refuses" {
	exported() {
		echo "$1" >printed
		faultline export exec --set 'command=cat printed' --set "pick=$2" --set unit=s --time 0.001 >exec.c
		cc -Werror=implicit-function-declaration -o exported exec.c
		./exported
	}
	exits 0 exported 'took 3 s, then took 12.5 s' 'took ([0-9.]+)'
	names '12.5 s'
	exits 0 exported '7,12,9' '^7.([0-9]+).'
	names '12 s'
	exits 1 exported 'took 1m2.5s' 'took (.*)'
	exits 1 exported 'took 1m2.5s' '([0-9.]+)s'
	exits 1 exported 'took 1,234' 'took ([0-9]+)'
	names number
}

@test "every export builds with plain cc, and runs" {
	needs_root
	for workload in $(faultline list | awk -F: '/^[a-z0-9_]+: / { print $1 }'); do
		options=() most=180
		case $workload in
		exec) options=(--set command=true) most=190 ;;
		idle) continue ;; # it does nothing
		hugetlb_remap) options=(--size 64M) ;;
		hugetlb_fork) most=150 ;;
		compaction) most=215 ;;
		esac
		faultline export "$workload" "${options[@]}" --time 0.02 >"$workload.c"
		wc -l <"$workload.c" | within 30 $most
		cc -Werror=implicit-function-declaration -o "$workload" "$workload.c"
		case $workload in
		cgroups | migrate | hotplug_alloc | hugetlb_pool | swap | working_set) ;; # the lab's guest runs these
		compact* | numa_balance | ksm | kswapd) ;;                      # the whole machine would feel these
		cold_read | writeback) ! on_disk || TMPDIR=$PWD "./$workload" | cut -d' ' -f1 | within 0.1 1e12 ;;
		hugetlb_*) exits 0 faultline run --exec "./$workload" --pages 2M --size 256M --pick '.*/s$' --unit op/s --repeat 1 --time 0.01 ;;
		*) "./$workload" | cut -d' ' -f1 | within 0.1 1e12 ;;
		esac
	done
}

@test "an export that lacks its huge pages says so" {
	faultline export hugetlb_fork --size 100T --set reserve=yes | cc -x c -
	exits 3 ./a.out
	names huge
}

@test "an export follows the mode, pages and shared parameters of its point" {
	thp_or_skip
	for options in '--mode thread --pages thp --set align=off' '--pages base --set bystanders=1 --set visit=yes' '--set bystanders=1 --set bystander=process --pin none'; do
		# shellcheck disable=SC2086
		faultline export page_fault1 --tasks 2 --size 4M --time 0.02 $options >one.c
		cc -Werror=implicit-function-declaration one.c
		./a.out | cut -d' ' -f1 | within 1 1e12
	done
}

@test "files on shmem get huge pages, and the setting is put back" {
	needs_root
	[ -e /sys/kernel/mm/transparent_hugepage/shmem_enabled ] || skip 'needs THP'
	before=$(machine_state)
	faultline run page_fault2 page_fault3 --tasks 1 --mode process --size 8M --pages thp --set files=shmem --time 0.01 --repeat 1
	[ "$(grep -c ',ok,,2M THP,yes,' results/*/*/trials.csv)" = 2 ]
	values results faults page_fault2 | within 0.99 1.1
	values results faults page_fault3 | within 0 0.01
	[ "$(machine_state)" = "$before" ]
	faultline export page_fault3 --tasks 1 --size 4M --set files=shmem --time 0.01 | cc -x c -
	TMPDIR=/nowhere ./a.out
}

huge_tmpfs_or_skip() {
	needs_root
	grep -qv '\[deny\]' /sys/kernel/mm/transparent_hugepage/shmem_enabled || skip 'needs THP on tmpfs'
}

@test "files on a huge tmpfs get huge pages, an export's too, with no setting changed and no mount to be seen" {
	huge_tmpfs_or_skip
	before=$(machine_state && cat /proc/mounts)
	measure page_fault3 page_cache --mode process --size 8M --set files=huge_tmpfs --set fill=faults --dir /proc
	[ "$(trials results pages_obtained | sort -u)" = '2M THP' ]
	has faults 0 0.01
	faultline export page_fault3 --tasks 1 --mode process --size 8M --set files=huge_tmpfs --time 0.01 >huge.c
	cc -Werror=implicit-function-declaration -o huge huge.c
	measure --exec 'TMPDIR=/nowhere ./huge'
	machine_has_at_least vmstat.thp_file_alloc 4
	[ "$(machine_state && cat /proc/mounts)" = "$before" ]
}

@test "a huge tmpfs is refused without the privilege to mount it, and to a program" {
	huge_tmpfs_or_skip
	exits 3 setpriv --bounding-set -sys_admin "$FAULTLINE" run page_cache --tasks 1 --repeat 1 --set files=huge_tmpfs
	names tmpfs root
	exits 3 faultline run --exec true --set files=huge_tmpfs
	names huge_tmpfs
}
