#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Placement on several nodes, pools and memory blocks.
# shellcheck source=tests/lab/lab.bash
source "$BATS_TEST_DIRNAME/lab.bash"

@test "local, remote and interleave are verified page by page on three nodes, one without CPUs" {
	faultline export migrate --tasks 1 --time 0.05 | cc -x c -o migrate -
	exits 0 faultline ab --kernel "k=$image" --nodes 3 --cpus 2 --out out page_fault1 migrate --exec ./migrate --tasks 2 --mode process --size 6M --pages base --numa local,remote,interleave --time 0.05
	values out pages_placed page_fault1 | within 100 100
	[ "$(values out pages_checked page_fault1 | xargs)" = '3072 3072 3072' ]
	values out vmstat.pgmigrate_success ',migrate,.*local' | within 0.99 1.01
	grep -q '^nodes,3' out/k/*/boot.csv
	[ "$(fact out remote_nodes); $(fact out interleave_nodes)" = '0>1:20 1>0:20; 0 1' ]
	exits 0 faultline ab --kernel "k=$image" --nodes 3 --cpus 2 --out huge cow --tasks 2 --pages 2M --size 12M --numa local,remote,interleave --time 0.01
	values huge pages_placed | within 100 100
}

@test "the exports that need a surplus pool or a DIMM run in a guest" {
	faultline export hugetlb_pool --time 0.05 | cc -x c -o pool -
	faultline export hotplug_alloc --pages default --tasks 3 --size 4M --set block=/faultline/dimm --time 0.05 | cc -x c -o hotplug -
	exits 0 faultline ab --kernel "k=$image" --out out hotplug_alloc --pages default --tasks 3 --size 4M --time 0.01 \
		--exec 'echo 16 >/proc/sys/vm/nr_overcommit_hugepages && ./pool && ./hotplug'
	values out rate | within 0.001 1000
}

@test "a pool that comes up short is reported, and given back" {
	# Enough memory for two gigantic pages, but in this guest only one aligned gigabyte is free.
	# shellcheck disable=SC2016
	exits 0 faultline ab --kernel "k=$image" --memory 2900M --out out --pages 1G,default --size 2G --exec 'read -r pages </sys/kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages; exit $pages' --time 0.01
	[ "$(trials out status | xargs)" = 'skipped ok' ]
	output=$(trials out reason ,1G,)
	names 2 memory
}

@test "a memory block comes back in the zone that it began in" {
	# The DIMM's other blocks come first, and take the kernel's allocations, which cannot move.
	# shellcheck disable=SC2016
	others='for other in /sys/devices/system/memory/memory*/state; do [ $other -ef state ] || grep -q online $other || echo online_kernel >$other; done'
	for zone in movable kernel; do
		# The command runs before the reproducer, when it sets the zone, and again after it.
		exits 0 faultline ab --kernel "k=$image" exec hotplug_alloc --tasks 2 --pages default --time 0.02 --repeat 2 --out $zone \
			--append "k=memory_hotplug.online_policy=$([ $zone = kernel ] && echo auto-movable || echo contig-zones)" \
			--exec "cd /faultline/dimm; $others; grep -q online state || echo online_$zone >state; [ \$(grep -c Movable valid_zones) = $([ $zone = movable ] && echo 1 || echo 0) ]"
		grep -q ',hotplug_alloc,.*,ok,' $zone/k/boot-1/trials.csv
	done
}

@test "the pool of unpinned tasks grows where they run, and not on a node without CPUs" {
	# shellcheck disable=SC2016
	exits 0 faultline ab --kernel "k=$image" --nodes 3 --cpus 2 --pages 2M --size 12M --time 0.01 --out out \
		--exec 'cd /sys/devices/system/node; [ "$(cat node*/hugepages/*2048kB/nr_hugepages | tr -d "\n")" = 330 ]'
}

@test "spread tasks take the nodes in turn" {
	for pin in cores spread; do
		faultline ab --kernel "k=$image" --nodes 2 --cpus 4 --out $pin --tasks 2 --pin $pin --time 0.01 \
			--exec "grep Cpus_allowed: /proc/self/status" --pick '[0-9]+$' --unit op/s
	done
	[ "$(values cores rate) $(values spread rate)" = '3 5' ]
}

@test "the export of a remote hugetlb point runs with the pool that its head asks for" {
	faultline export page_fault1 --tasks 2 --mode process --size 16M --pages 2M --numa remote --time 0.05 >remote.c
	cc -o remote remote.c
	exits 0 faultline ab --kernel "k=$image" --nodes 2 --cpus 2 --memory 1G --out out --time 0.01 --repeat 1 \
		--exec "$(sed -n 's|^// As root: ||p' remote.c) && ./remote"
}

@test "the export of a remote point has remote memory for the tasks of every node" {
	faultline export page_fault1 --tasks 2 --mode process --size 16M --pages base --numa remote --time 0.3 | cc -x c -o remote -
	faultline ab --kernel "k=$image" --nodes 2 --cpus 2 --out out --exec ./remote --time 0.01 --repeat 1
	paste <(values out vmstat.numa_other) <(values out faults) | awk '{ print $1 / $2 }' | within 0.9 1.1
}

@test "the reserves that the kernel works out anew for a memory block are put back" {
	# The command runs before the reproducer, when it sets them, and again after it.
	# shellcheck disable=SC2016
	exits 0 faultline ab --kernel "k=$image" exec hotplug_alloc --tasks 2 --pages default --time 0.02 --repeat 2 --out out \
		--exec 'cd /proc/sys/vm; for name in min_free user_reserve admin_reserve; do [ -e /tmp/set ] || echo 2000 >${name}_kbytes; [ $(cat ${name}_kbytes) = 2000 ] || exit; done; : >/tmp/set'
	[ "$(trials out status | sort -u)" = ok ]
}

@test "remote memory, an export's too, is in the other socket, though two nodes are nearer" {
	# Nodes 0 and 1 are one socket, 2 and 3 the other, and node 4 has no CPUs.
	distances=
	for pair in 0:1:12 2:3:12 {0,1}:{2,3}:32 {0,1,2,3}:4:11; do
		IFS=: read -r from to distance <<<"$pair"
		distances+=" -numa dist,src=$from,dst=$to,val=$distance"
	done
	before_qemu "[[ \$* != *-numa* ]] || set -- \"\${@/4,sockets=4/4,sockets=2}\" $distances"
	faultline export page_fault1 --tasks 1 --mode process --size 16M --pages base --numa remote --time 0.1 | cc -x c -o remote -
	guest=(ab --kernel "k=$image" --nodes 5 --cpus 4 --memory 2560M --time 0.01 --repeat 1 --boots 1)
	exits 0 faultline "${guest[@]}" --out out page_fault1 migrate numa_balance --tasks 4 --mode process --size 4M --pages base --numa local,remote,interleave
	[ "$(fact out remote_nodes)" = '0>2:32 1>3:32 2>0:32 3>1:32' ]
	[ "$(fact out interleave_nodes); $(fact out migration_nodes)" = '0 1 2 3; 0 2' ]
	values out pages_placed page_fault1 | within 100 100
	values out pages_migrated | within 50 100
	# shellcheck disable=SC2016
	exits 0 faultline "${guest[@]}" --out export --pick '[0-9]+$' --unit op/s \
		--exec './remote; echo $(($(sed -n "s/other_node /+/p" /sys/devices/system/node/node[23]/numastat)))'
	values export rate | within 4096 1e9
}
