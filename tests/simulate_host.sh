#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Made-up results of the real default plan of a large host, to test and look at reports of that size.
#
# Usage: tests/simulate_host.sh FOLDER RELEASE [NAME=VALUE...]
#
# Writes FOLDER/RELEASE/boot-N.  The same arguments give the same files.
#   seed=N     by default, one that follows from the release
#   boots=1
#   noise=5    between boots, in percent, from 16 tasks on.  One task has a third of it.
#   loss=0     in percent of the rate; below 0, a gain
#   at=REGEX   the points that have it, as --dry-run names them
#   from=1 to=1000000   and their numbers of tasks
# The host has 192 CPUs in 8 nodes, unless HWLOC_SYNTHETIC describes another.
set -euo pipefail

faultline=${FAULTLINE:-$(dirname "$0")/../faultline}
folder=$1/$2 release=$2
shift 2
export HWLOC_SYNTHETIC=${HWLOC_SYNTHETIC:-'pack:2 group:4 [numa(memory=192GB)] core:12 pu:2'}
export LC_ALL=C

settings=()
for setting; do
	settings+=(-v "$setting")
done

{
	"$faultline" list
	"$faultline" run --suite stress --dry-run
} | awk -v folder="$folder" -v release="$release" -v topology="$HWLOC_SYNTHETIC" \
	-v seed="$(cksum <<<"$release" | cut -c1-8)" -v boots=1 -v noise=5 -v loss=0 -v at=. -v from=1 -v to=1000000 \
	"${settings[@]}" -f "$(dirname "$0")/simulate_host.awk"
