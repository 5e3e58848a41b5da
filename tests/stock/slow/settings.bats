#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Settings that the kernel changes along with those that faultline does.
# shellcheck source=tests/stock/kernels.bash
source "$BATS_TEST_DIRNAME/../kernels.bash"

@test "an administrator's min_free_kbytes outlasts THP of any kind, kill -9, and a change of mind" {
	needs_kernels 6.12 7.3
	cat >host <<-END
		#!/bin/sh -e
		setting=/proc/sys/vm/min_free_kbytes
		options='--tasks 1 --mode process --size 4M --repeat 1 --no-explain --out /tmp/results'
		killed_with() {
			"$FAULTLINE" run page_fault1 \$options --pages thp --time 9 --label \$1 2>/dev/null &
			until grep -q ^moved /run/faultline.journal 2>/dev/null; do sleep 0.2; done
			kill -9 \$!
			flock /proc/meminfo true # its last child has let go of the machine
			[ \$(cat \$setting) -gt 9000 ]
		}
		echo never >/sys/kernel/mm/transparent_hugepage/enabled
		echo 9000 >\$setting
		for point in 'page_fault1 --pages thp' 'page_fault1 --pages thp-64K' 'page_fault3 --pages thp --set files=shmem'; do
			"$FAULTLINE" run \$point \$options --time 0.01 >/dev/null 2>&1
			echo "after \$point: \$(cat \$setting)"
		done
		killed_with first
		"$FAULTLINE" restore
		echo "after kill: \$(cat \$setting)"
		killed_with second
		echo 1000 >\$setting
		"$FAULTLINE" restore
		echo "changed since: \$(cat \$setting)"
	END
	chmod +x host
	for kernel in 6.12 7.3; do
		exits 0 faultline ab --kernel "k=${stock[$kernel]}" --out $kernel --cpus 1 --memory 1G --boots 1 --repeat 1 --timeout 200 --exec ./host
		[ "$(sed -n 's/^after .*: //p' $kernel/k/boot-1/output.log | xargs)" = '9000 9000 9000 9000' ]
		grep -qx 'changed since: 1000' $kernel/k/boot-1/output.log
	done
}
