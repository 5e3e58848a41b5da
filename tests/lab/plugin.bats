#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The QEMU plugin: instructions by function, --sharing and --stall.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"
find_lab_kernel

faults=(page_fault1 --mode process --pages base)

# Usage: alone PLANTS OPTION...  One kernel, into out/.
alone() {
	faultline ab --kernel "k=$image" --append "k=lab=$1" --out out "${@:2}"
}

@test "ten instructions are put down to their function, and to no other" {
	exits 1 lab_ab nops --exact "${faults[@]}" --report r
	says 'blind to contention'
	# The longer command line alone moves a count by up to half an instruction, either way.
	difference | within 9 11
	values out/good instructions | awk 'NR == 1 { first = $1 } { print $1 - first }' | within -1 1
	says 'all in __alloc_pages'
	grep -q 'instructions per touch, .*all in __alloc_pages' r/report.txt
	faultline explain out --format json | jq -r '.rows[] | select(.kind == "function" or .kind == "string") | "\(.change) \(.name)"' >changes
	head -1 changes | grep ' __alloc_pages$' | within 9.5 10.5
	tail -n +2 changes | within -1 1
	values out instructions.clear_page_rep:rep | within 512 516
	[ ! -e out/bad/evidence-3 ]
}

@test "the functions add up to the total, without untimed work and with deferred work" {
	exits 0 alone rcu_work --exact --repeat 1 mprotect small_allocs fork_exec --tasks 1 --pages base --size 400K --set backing=zero
	for workload in mprotect small_allocs fork_exec; do
		total=$(values out instructions $workload)
		awk -F, -v w=$workload -v total="$total" '$2 == w && $(NF - 3) ~ /^instructions\./ { sum += $(NF - 2) } END { print sum / total }' out/k/*/samples.csv | within 0.99999 1.00001
		values out 'instructions.[rest]' $workload | awk -v total="$total" '{ print $1 / total }' | within -0.01 0.01
	done
	values out instructions.after_grace mprotect | within 57000 66000
}

@test "true and false sharing are called and named, and their harmless twin is not" {
	exits 1 faultline ab --sharing "${faults[@]}" --out out --boots 2 --kernel "good=$image" --kernel "true=$image" --kernel "false=$image" --kernel "twin=$image" \
		--append true=lab=true_sharing --append false=lab=false_sharing --append twin=lab=no_sharing
	says 'not what that costs'
	[[ $(field verdict out/good out/{true,false,twin} | xargs) =~ ^slower\ slower\ (same|unresolved)$ ]]
	[[ $(field cause out/good out/true) == 'the line of lab_counter,'*'True sharing: written and used by handle_mm_fault' ]]
	[[ $(field cause out/good out/false) == 'the line of lab_packed,'*'False sharing: written by handle_mm_fault; other bytes used by handle_mm_fault' ]]
	values out/true shared_writes.handle_mm_fault | within 0.4 1
	fails grep -r 'shared_.*lab_' out/good out/twin
}

@test "a lock goes by its caller, also when the guest's CPUs share one of the host's" {
	exits 0 taskset -c 0 "$FAULTLINE" ab --kernel "k=$image" --append k=lab=shared_lock --out out --sharing "${faults[@]}" --repeat 1
	says 'the line of lab_spinlock - true sharing: written by _raw_spin_lock in handle_mm_fault;'
	values out shared_writes.handle_mm_fault | within 0.4 1
}

@test "tasks that wake each other all the time show none of the scheduler's lines" {
	exits 0 alone none --sharing --repeat 1 hugetlb_remap --tasks 8 --pin none
	values out sleeps | within 0.01 1000
	fails grep -E ',shared_writes\.(.*_rq_|.*schedule|try_to_wake|ttwu|enqueue_|update_curr|.*rcu_|.*timer)' out/k/*/samples.csv
}

@test "a stall finds the narrow race, and leaves the good kernel passing" {
	exits 1 faultline check --kernel "k=$image" --append k=lab=narrow hugetlb_unshare --stall lab_narrow_window --time 1
	says 'hugetlb_unshare: fail: process'
	exits 0 faultline check --kernel "k=$image" hugetlb_unshare --stall hugetlb_fault+0x11,lab_narrow_window --time 0.05
	says 'no CPU was held at lab_narrow_window: no trial'
}

@test "stalled results say so, and are not added to plain ones" {
	exits 0 alone none brk --tasks 1 --time 0.05 --repeat 1 --stall do_brk_flags
	says 'CPUs were held at do_brk_flags'
	values out stalls.do_brk_flags | within 1 1000
	exits 2 alone none brk --tasks 1
	mkdir plain
	cp -r out/k/boot-1 plain/boot-2
	sed -i '/^stalls,/d' plain/boot-2/boot.csv
	exits 3 faultline compare plain out/k
	says 'not run with the same --stall'
	mv plain/boot-2 out/k
	exits 2 faultline compare out/k out/k
	says 'must not be pooled'
}

@test "a bad place is a usage error, and leaves nothing behind" {
	exits 2 lab_ab none brk --stall do_brk
	says 'no function do_brk; it has do_brk_flags'
	[ -z "$(ls -A out)" ]
	exits 128 faultline bisect --kernel "good=$image" --kernel "bad=$image" --kernel "new=$image" brk --stall do_brk --out steps
	exits 2 faultline check --kernel "k=$image" zero_private --stall do_mmap+99999
	says 'do_mmap has at most'
	for place in '' ',' do_mmap+ do_mmap+-1 0xffffffff81000000 'a;b' none,do_mmap; do
		exits 2 lab_ab none brk --stall "$place"
	done
	for options in '--sharing --exact' '--sharing --stall x' '--sharing --explain' '--sharing --cpus 1' '--sharing --cpus 9' '--sharing --accel kvm'; do
		# shellcheck disable=SC2086
		exits 2 lab_ab none brk $options
	done
	exits 2 faultline check zero_private --stall do_mmap
}

@test "without plugins --exact gives totals and says why, and the others exit 3 with the remedy" {
	without_plugins >qemu
	chmod +x qemu
	export QEMU=$PWD/qemu
	exits 0 alone none --exact brk --tasks 1 --repeat 1
	says 'not counted by function: QEMU does not load plugins (-plugin: invalid option)'
	values out instructions | within 100 1e6
	fails grep -r ',instructions\.' out
	exits 3 lab_ab none --sharing brk
	says 'built with --enable-plugins'
	exits 3 faultline check --kernel "k=$image" zero_private --stall do_mmap
	says 'built with --enable-plugins'
}

@test "without /proc/kallsyms, likewise" {
	bare=(faultline ab --kernel "k=$image" --append k=initcall_blacklist=kallsyms_init brk --repeat 1)
	exits 0 "${bare[@]}" --exact --tasks 1 --out out
	says 'not counted by function: the kernel lists none in /proc/kallsyms'
	values out instructions | within 100 1e6
	fails grep -r ',instructions\.' out
	exits 3 "${bare[@]}" --sharing --out lines
	says 'build it with CONFIG_KALLSYMS'
	exits 3 "${bare[@]}" --stall do_mmap --out held
	says 'build it with CONFIG_KALLSYMS'
}
