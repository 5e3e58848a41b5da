#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: refused CAUSE ARGUMENT...
refused() {
	exits 2 faultline "${@:2}"
	says "$1"
	[ "$(wc -l <<<"$output")" = 1 ]
	[ -z "$(ls -A)" ]
}

@test "bad input gets one line with the cause and what is valid, and changes nothing" {
	refused 'valid: list, doctor' rnu
	refused 'page_fault1' run page_fualt1
	refused '--tasks' run --taks 2
	refused 'valid: 1 to' run --tasks 0
	refused 'valid: 1 to' run --tasks 99999999999999999999
	refused "'12Q'" run --size 12Q
	refused 'up to 64P' run --size 99999999999T
	refused 'process, thread' run --mode fibre
	refused 'hugetlb size' run --pages 3M
	refused 'takes SECONDS' run --time
	refused 'a number from' run --time nan
	refused 'touches' run hugetlb_fork --set toches=1
	refused 'valid: read, write' run hugetlb_fork --set touch=lick
	refused 'cannot write to folder' run brk --out /proc/nowhere
	refused 'bad --dir' run --dir /no/such
	refused 'bad --pick' run --exec true --pick '('
	refused 'whether more is better' run --exec 'echo 5 ms' --pick '[0-9]+'
	refused './mistyped is no program' ab --kernel a=x --exec './mistyped 3' --out o
	refused 'LABEL=IMAGE' ab --kernel bzImage --out o
	refused 'valid labels: a' ab --kernel a=x --append b=y --out o
	refused 'not a kernel image' ab --kernel "a=$top/README.md" --out o
	refused 'not a kernel image' ab --kernel a=/bin/sh --out o
	refused '--cpus does not apply to the running kernel' check --cpus 2
	refused '--ssh does not apply to a QEMU guest' ab --kernel a=x --ssh ssh --out o
	refused '--exact does not apply to a host' ab --kernel a=x --host localhost --ssh false --exact --out o
	refused 'without a baseline' check brk
	refused 'at least one OTHER' compare "$samples/one-kernel-14-boots.csv"
	refused 'not text' compare /dev/zero /dev/zero
}

@test "list and doctor describe the workloads and the machine" {
	exits 0 faultline list hugetlb_fork
	says '--tasks: children'
	says '--set touches=100'
	exits 0 faultline doctor
	says "$(uname -r)"
	QEMU=absent exits 0 faultline doctor
	says 'ab no guests: install QEMU'
}

@test "the manual's table of workloads is the program's" {
	diff <(faultline list --markdown) <(grep -A100 '^| Workload ' "$top/docs/workloads.md" | sed '/^$/,$d')
}

@test "a value that does not fit one workload skips that point alone" {
	exits 0 faultline run hugetlb_fork page_fault1 --size 64K --mode thread --tasks 1 --time 0.01 --repeat 1
	says 'hugetlb_fork tasks=1 mode=thread size=64K pin=none pages=2M: skipped: runs as processes only'
	values results rate page_fault1 | within 1 1e12
}

@test "a point that would exhaust memory is refused" {
	exits 3 faultline run page_fault1 --size 50T --tasks 1
	says 'lower --size or --tasks'
}

@test "a second run in a boot adds trials, and the plan is replayed on fewer CPUs" {
	[ "$(nproc)" -gt 1 ] || skip 'needs two CPUs'
	faultline run brk --tasks max --time 0.01 --repeat 2 --label k
	exits 0 taskset -c 0 "$FAULTLINE" run brk --tasks max --time 0.01 --repeat 2 --label k
	says 'Replaying the plan'
	[ "$(grep ',rate,' results/k/*/samples.csv | cut -d, -f4,10 | xargs)" = "$(printf "$(nproc),%d\n" 1 2 3 4 | xargs)" ]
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
	says "Other: $(uname -r)-"
}

@test "missing packages are named, installed with dnf, or left alone on request" {
	mkdir bin
	ln -s "$(command -v bash)" bin/bash
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "$*" >>%s/called\n' "$PWD" | tee bin/dnf >bin/sudo
	chmod +x bin/dnf bin/sudo
	exits 1 env PATH="$PWD/bin" INSTALL_DEPS=no "$top/setup/install-deps.sh" build
	says 'hwloc-devel'
	[ ! -e called ]
	exits 0 env PATH="$PWD/bin" INSTALL_DEPS=yes "$top/setup/install-deps.sh" build
	grep -q 'install -y .*numactl-devel' called
}
