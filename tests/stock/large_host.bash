# SPDX-License-Identifier: GPL-2.0-only
# A large host in a guest, for the whole default plan.  It needs up to 18 GiB of this machine's memory.
#
# It has two sockets of four nodes, each with two cores of two threads, and a ninth node without CPUs.
# One thread runs all 32 CPUs, on a clock that counts their instructions.  With a thread for each,
# every TLB shootdown would wait for this machine's scheduler, and trials would take that for a pause.
# shellcheck source=tests/stock/machine.bash
source "$(dirname "${BASH_SOURCE[0]}")/machine.bash"

# Each boot of ./disk then does what `make stress` does, but with short windows.
# The CPUs share one clock, so each stage of a trial takes as long as all its tasks together.
pack_whole_plan() {
	pack_root env FAULTLINE=./faultline ./run.sh --time 0.005 --repeat 1 --timeout 300
}

# Usage: boot_large IMAGE QEMU_OPTION...  Its console is added to ./console.
# FIRST_NODE and OTHER_NODES are the MiB of those with CPUs.
boot_large() {
	local node other distance shape=(-smp '32,sockets=2,cores=8,threads=2' -icount 'shift=0,sleep=off')
	local first=${FIRST_NODE:-1792} others=${OTHER_NODES:-1792}
	for node in {0..7}; do
		shape+=(-object "memory-backend-ram,id=m$node,size=$((node ? others : first))M" -numa "node,memdev=m$node,cpus=$((4 * node))-$((4 * node + 3))")
	done
	shape+=(-object 'memory-backend-ram,id=m8,size=512M' -numa 'node,memdev=m8' -m $((first + 7 * others + 512))M)
	# The node without CPUs is nearer than the other socket, as high-bandwidth memory is.
	for node in {0..7}; do
		for ((other = node + 1; other <= 8; other++)); do
			distance=$((other == 8 ? 24 : node / 4 == other / 4 ? 12 : 32))
			shape+=(-numa "dist,src=$node,dst=$other,val=$distance")
		done
	done
	# These only save time.  The emulator is slow at delays, indirect jumps and repeated string instructions.
	local quicker='lpj=4000000 cpu_init_udelay=0 mitigations=off clearcpuid=112 init_on_alloc=0 damon_stat.enabled=0'
	# On the shared clock, 32 CPUs that each take 2000 samples a second would do little else.
	quicker+=' sysctl.kernel.perf_event_max_sample_rate=100'
	# A real host has more memory for each CPU, and so more that may be dirty.
	local dirty='sysctl.vm.dirty_background_ratio=70 sysctl.vm.dirty_ratio=80'
	BOOT_SECONDS=14400 APPEND="${APPEND:-} $quicker $dirty" boot_once "$1" disk "${shape[@]}" "${@:2}" | tee -a console
}

# Usage: read_results NAME BOOTS  Each boot must have ended well.
# With KEEP=DIR, the results, the report and the console are left in DIR/NAME, also if one did not.
read_results() {
	read_disk
	if [ -n "${KEEP:-}" ]; then
		rm -rf "${KEEP:?}/$1"
		mkdir -p "$KEEP/$1"
		cp -r console results report "$KEEP/$1"
	fi
	[ "$(grep -cx 'make stress exited with status 0' console)" = "$2" ]
}

# Usage: timed_points FOLDER STATUS  A line for each point whose timed trial ended so.
timed_points() {
	find "$1" -name trials.csv -exec cat {} + | sed -nE "s/^[^,]*,(.*),1,time,[0-9]+,$2,.*/\1/p"
}

# Usage: ran_whole_plan FOLDER [PATTERN]  No trial failed, and only the points that match were skipped.
ran_whole_plan() {
	local planned
	fails grep -vE ',[0-9]+,(ok|skipped),|^boot,' "$1"/*/trials.csv
	[ -z "$(trials "$1" kernel_complaint | xargs)" ]
	[ "$(timed_points "$1" skipped)" = "$(timed_points "$1" '[a-z]+' | grep -E "${2:-^$}")" ]
	# A dry run for another machine skips nothing for want of memory or a feature.
	planned=$(HWLOC_SYNTHETIC='pack:2 numa:4 core:2 pu:2' faultline run --dry-run | grep -c ' tasks=')
	[ "$(timed_points "$1" '(ok|skipped)' | sort -u | wc -l)" = "$planned" ]
	[ "$(values "$1" rate | wc -l)" = "$(timed_points "$1" ok | wc -l)" ]
	[ "$(timed_points "$1" ok | grep '^page_fault3,thread,' | cut -d, -f3 | xargs)" = '1 2 4 8 16 32' ]
}

# Usage: used_the_topology FOLDER  A trial fails if its pages are not on the nodes that these facts name.
used_the_topology() {
	[ "$(fact "$1" cpus) $(fact "$1" nodes) $(fact "$1" filesystem)" = '32 9 ext4' ]
	[ "$(fact "$1" remote_nodes)" = '0>4:32 1>5:32 2>6:32 3>7:32 4>0:32 5>1:32 6>2:32 7>3:32' ]
	[ "$(fact "$1" interleave_nodes)" = '0 1 2 3 4 5 6 7' ]
}
