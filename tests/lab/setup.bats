#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A guest that cannot be what was asked for: its command line, and the files carried into it.
# shellcheck source=tests/lab/lab.bash
source "$BATS_TEST_DIRNAME/lab.bash"

@test "a word of --append that the kernel refuses stops ab, check and bisect, and leaves no results" {
	# The good kernel's ten minutes are not waited for.
	exits 2 lab_ab 'none sysctl.vm.swapiness=10 transparent_hugepage=nevr printk.ignore_logleve=1' brk --time 600
	names sysctl.vm.swapiness=10 'parameter not found' transparent_hugepage=nevr 'cannot parse' printk.ignore_loglevel
	[ -z "$(ls -A out)" ]
	exits 2 check_lab 'none transparent_hugpage=never' zero_private
	names transparent_hugpage=never transparent_hugepage
	exits 128 faultline bisect --kernel "good=$image" --kernel "bad=$image" --kernel "new=$image" --append good=sysctl.vm.swappiness=x brk --out steps
	names 'invalid value'
}

# shellcheck disable=SC2016
@test "a word for a program goes through, and one that only init got is recorded as not in force" {
	exits 0 alone 'none sysctl.vm.swappiness=17 nokaslr systemd.unit=a FIGURE=3 doomed' "${unjudged[@]}" --time 0.001 \
		--exec 'echo $(($(cat /proc/sys/vm/swappiness) + FIGURE))' --pick '.+' --unit op/s
	names doomed
	values out rate | equals 20
	[ "$(fact out refused_parameters)" = doomed ]
}

@test "a guest's memory fits the files that are carried into it, and too little is refused with the largest" {
	truncate -s 220M data
	options=(--exec 'wc -c data' --pick '[0-9]+' --unit op/s --time 0.001 "${unjudged[@]}")
	exits 0 alone none "${options[@]}"
	values out rate | equals $((220 << 20))
	# The first is refused at once.  The second leaves the kernel nothing, which only a boot shows.
	for memory in 512M 690M; do
		exits 2 alone none "${options[@]}" --memory $memory
		names --memory "$PWD/data" '220 MiB'
		fails names init
	done
}
