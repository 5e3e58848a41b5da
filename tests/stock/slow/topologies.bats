#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The default plan for the large machines among hwloc's snapshots.
# What is expected is read from each snapshot's /sys, without hwloc.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../../helpers.bash"

setup_file() {
	hwloc=$("$top/tests/stock/hwloc.sh")
	export hwloc HWLOC_HIDE_ERRORS=2
}

# Usage: cpus_of SNAPSHOT  A line for each online CPU: its number, its node, its socket and its core.
cpus_of() {
	local system=$1/sys/devices/system
	# A mask is in hex, with commas between its words.
	{ grep -aH . "$system"/node/node*/cpumap "$system"/cpu/cpu*/topology/{physical_package_id,thread_siblings,core_id} "$system"/cpu/cpu*/online 2>/dev/null || true; } | tr -d '\0' |
		sed -E 's|.*/(node\|cpu)([0-9]+)/(topology/)?([a-z_]+):|\4 \2 |; s/,//g' | awk '
		$1 == "cpumap" {
			for (digit = 0; digit < length($3); digit++)
				for (bit = 0; bit < 4; bit++)
					if (int((index("0123456789abcdef", substr($3, length($3) - digit, 1)) - 1) / 2 ^ bit) % 2)
						node[4 * digit + bit] = $2
		}
		$1 == "physical_package_id" { socket[$2] = $3 }
		$1 == "thread_siblings" || $1 == "core_id" { core[$2] = core[$2] "/" $3 }
		$1 == "online" && $3 + 0 == 0 { offline[$2] }
		END { for (cpu in core) if (!(cpu in offline)) print cpu, node[cpu] + 0, socket[cpu] + 0, core[cpu] }' | sort -n
}

# Usage: for_large_snapshots CHECK  Runs it with ./cpus and ./plan of each that has 32 CPUs or more.
for_large_snapshots() {
	local snapshot count=0
	for snapshot in "$hwloc"/linux/*; do
		cpus_of "$snapshot" >cpus
		# A cgroup's share of a machine is no large host.
		[[ $(wc -l <cpus) -ge 32 && $snapshot != *cgroup* ]] || continue
		echo "${snapshot##*/}"
		HWLOC_FSROOT=$snapshot HWLOC_COMPONENTS=linux,stop faultline run --dry-run >plan
		"$1" "$snapshot"
		count=$((count + 1))
	done
	((count >= 15))
}

# Usage: task_counts SETTINGS  Of page_fault3 in the plan.
task_counts() {
	sed -nE "s/^ +[0-9].* page_fault3 tasks=([0-9]+) $1( \(and causes\))?$/\1/p" plan
}

# Usage: is_sensible CPUS  The curve goes from one task to all CPUs, in steps of less than three times.
# The plan takes up to 15 minutes, and 256M a CPU.
is_sensible() {
	task_counts size=128M | awk -v cpus="$1" '(NR == 1 ? $1 != 1 : $1 <= last || $1 >= 3 * last) { bad = 1 } { last = $1 } END { exit bad || last != cpus }'
	[ "$(task_counts size=128M)" = "$(task_counts 'mode=thread size=128M')" ]
	awk '/^Estimated/ { print $3 }' plan | within 60 900
	awk '/^Peak memory/ && $4 == "GiB;" { print $3 }' plan | within 2 $(($1 / 4 + 2))
}

has_sensible_counts() {
	local cores node
	is_sensible "$(wc -l <cpus)"
	cores=$(cut -d' ' -f4 cpus | sort -u | wc -l)
	node=$(awk 'NR == 1 { first = $2 } $2 == first { print $4 }' cpus | sort -u | wc -l)
	task_counts size=128M | grep -qx "$cores"
	task_counts size=128M | grep -qx "$node"
	if [ "$node" != "$cores" ]; then
		fails grep skipped plan
		[ "$(task_counts 'size=4632K numa=remote pages=base' | xargs)" = "1 $node $cores" ]
	fi
}

@test "each snapshot's curves pass through a node's cores, all cores and all CPUs, in reasonable time and memory" {
	for_large_snapshots has_sensible_counts
}

has_right_nodes() {
	local nodes
	nodes=$(cut -d' ' -f2 cpus | sort -nu | xargs)
	[[ $nodes == *' '* ]] || return 0
	[ "$(sed -n 's/^Interleaved nodes: //p' plan | xargs -n1 | sort -n | xargs)" = "$nodes" ]
	sed -n 's/^Remote nodes.*: //p' plan | xargs -n1 | tr '>:' '  ' | sort -n >remote
	[ "$(cut -d' ' -f1 remote | xargs)" = "$nodes" ]
	awk 'NR == FNR { socket[$2] = $3; sockets += !seen[$3]++; next }
		$1 == $2 || !($2 in socket) || (sockets > 1 && socket[$1] == socket[$2]) { exit 1 }' cpus remote
}

@test "remote is a node with CPUs, in another socket if there is one; interleaving uses the nodes with CPUs" {
	for_large_snapshots has_right_nodes
}

@test "each large machine that is described in XML gets whole curves, in reasonable time and memory" {
	count=0
	for machine in "$hwloc"/xml/*.xml; do
		cpus=$(grep -c 'type="PU"' "$machine")
		# Version 3 of the format is newer than some distributions' hwloc.  Some files allow only a few CPUs.
		((cpus >= 32)) && ! grep -q '<topology version="3' "$machine" || continue
		grep -qE 'type="Machine".* cpuset=("[^"]*").* allowed_cpuset=\1' "$machine" || continue
		echo "${machine##*/}"
		HWLOC_XMLFILE=$machine faultline run --dry-run >plan
		is_sensible "$cpus"
		count=$((count + 1))
	done
	((count >= 5))
}
