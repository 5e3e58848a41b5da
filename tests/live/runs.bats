#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `run` plans, skips and records, and what a second run makes of the first.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a value that does not fit one workload skips that point alone" {
	exits 0 faultline run hugetlb_fork page_fault1 --size 64K --mode thread --tasks 1 --time 0.01 --repeat 1
	[ "$(trials results status hugetlb_fork)" = skipped ]
	names hugetlb_fork processes
	values results rate page_fault1 | within 1 1e12
}

@test "a folder that cannot be written is refused before anything is measured" {
	exits 2 faultline run brk --out /proc/nowhere
	names /proc/nowhere
}

@test "a point that would exhaust memory is refused" {
	exits 3 faultline run page_fault1 --size 50T --tasks 1
	names --size --tasks
}

@test "a second run in a boot adds trials; on fewer CPUs it replays the plan, under another label" {
	[ "$(nproc)" -gt 1 ] || skip 'needs two CPUs'
	twice=(run brk --tasks max --time 0.01 --repeat 2)
	faultline "${twice[@]}"
	faultline "${twice[@]}"
	exits 2 taskset -c 0 "$FAULTLINE" "${twice[@]}" --label "$(uname -r)"
	names CPUs
	exits 0 taskset -c 0 "$FAULTLINE" "${twice[@]}"
	names --new-plan
	[ "$(trials "results/$(uname -r)" rep | xargs)" = '1 2 3 4' ]
	[ "$(trials "results/$(uname -r)"-* tasks | xargs)" = "$(nproc) $(nproc)" ]
}

@test "points that were deleted from a saved plan keep every later comparison from passing" {
	for budget in '' 30; do
		rm -rf results
		once=(run brk --tasks '1,2' --size 4K --time 0.01 --repeat 1 ${budget:+--budget "$budget"})
		faultline "${once[@]}" --label a
		sed -i 3d results/.plans/*
		for label in b c; do
			exits 0 faultline "${once[@]}" --label $label
			names --new-plan
		done
		exits 3 faultline compare results/{a,b} --boot-noise 1000
		exits 3 faultline compare results/{b,c} --boot-noise 1000
	done
}

@test "another build of the same release gets another label" {
	faultline run brk --tasks 1 --time 0.01 --repeat 1
	mv results/*/* "results/$(uname -r)/earlier"
	sed -i 's/^kernel_id,[^,]*/kernel_id,other/' results/*/earlier/boot.csv
	# KASLR alone could change kernel_id, so the build id decides where there is one.
	if grep -qE '^build_id,[0-9a-f]' results/*/earlier/boot.csv; then
		exits 0 faultline run brk --label "$(uname -r)" --tasks 1 --time 0.01 --repeat 1
		rm -r results/*/[0-9a-f]*-*
		sed -i 's/^build_id,[^,]*/build_id,other/' results/*/earlier/boot.csv
		exits 2 faultline run brk --label "$(uname -r)"
	fi
	sed -i '/^build_id,/d' results/*/earlier/boot.csv
	exits 2 faultline run brk --label "$(uname -r)"
	exits 0 faultline run brk --tasks 1 --time 0.01 --repeat 1
	[[ $(field other --latest results) == "$(uname -r)"-* ]]
}

@test "the next kernel replays a budget's plan, however fast it is" {
	faultline run --exec true --time 0.01 --budget 600 --label a
	[ "$(values results/a rate | wc -l)" = 3 ]
	sed -i 2s/,0.01,3,/,0.01,4,/ results/.plans/*
	exits 0 faultline run --exec true --time 0.01 --budget 600 --label b
	[ "$(values results/b rate | wc -l)" = 4 ]
}

@test "one reason to skip is said once, and a log gets a few lines of progress" {
	exits 0 faultline run page_fault1 --tasks 1 --mode process --size 4K..1M --pages base,2M --time 0.001
	[ "$(grep -c 'less than one huge page' <<<"$output")" = 1 ]
	grep -c '^\[' <<<"$output" | within 1 10
	names size=512K '4K pages'
}

@test "a run records the kernel's config, and the options that differ are named" {
	needs_root
	for label in A B; do
		mkdir -p boot
		printf '%s\n' "# built for $label" CONFIG_BOTH=y "CONFIG_$label=y" | tee "boot/config-$(uname -r)" | gzip >config.gz
		exits 0 unshare -m sh -ec "if [ -e /proc/config.gz ]; then mount --bind config.gz /proc/config.gz; else mount --bind boot /boot; fi
			'$FAULTLINE' run brk --tasks 1 --time 0.01 --repeat 1 --label $label"
	done
	listed differences results
	names -CONFIG_A=y +CONFIG_B=y
	fails names CONFIG_BOTH
}

@test "the base stays the base when it is booted again" {
	for label in first second first; do
		exits 0 faultline run brk --tasks 1 --time 0.01 --repeat 1 --label $label
	done
	[ "$(field base --latest results)" = first ]
}

@test "two runs in one boot count as one boot" {
	for out in one two; do faultline run brk --tasks 1 --time 0.01 --repeat 1 --label k --out $out; done
	mv two/k/* one/k/again
	[ "$(field base_boots one/k one/k)" = 1 ]
	faultline report one/k --out r
	[ "$(find r/data -name samples.csv | wc -l)" = 2 ]
}

@test "every timed trial has both controls beside it, and they are not judged" {
	for label in a b; do faultline run brk --tasks 1,max --time 0.01 --explain --label $label; done
	for control in control_arithmetic control_memory; do
		[ "$(values results $control | wc -l)" = "$(values results rate | wc -l)" ]
		values results $control | within 1e5 1e11
	done
	field metric results | fails grep control
}

@test "a user's text stays text in scripts, pages, spreadsheets and file names" {
	# shellcheck disable=SC1003,SC2016
	for label in '=`touch pwned`"; system("touch pwned"); "<script>@x %s_^\' "'.system('touch pwned').'../../up$(printf 'long%.0s' {1..40})"; do
		faultline run --exec "true #$label" --tasks 1,2 --time 0.01 --repeat 1 --label "$label" --out "r$((++n))"
		faultline run --exec "true #$label" --tasks 1,2 --time 0.01 --repeat 1 --label plain --out "r$n"
		exits 0 faultline report "r$n" --out "out$n"
		all_drawn "out$n"
		fails grep -E '^.{79}| $' "out$n/report.txt"
		[ "$(field base "r$n" | sort -u)" = "$label" ]
	done
	[ -z "$(find "$BATS_TEST_TMPDIR/.." -name 'pwned*' -o -name 'up*')" ]
	fails grep -r '<script>' --include='*.html' --include='*.svg' .
	fails grep -rE '(^|,)"?=' --include='*.csv' .
}

@test "the page names the points that neither side ran, as the mail says it does" {
	for side in a b; do
		faultline run page_fault1 --tasks 1 --size 4M,1000T --time 0.01 --repeat 1 --label $side
	done
	faultline report results/a results/b --out r
	sed '/<h2>The mail/q' r/index.html | grep -q 'Some points not run'
}
