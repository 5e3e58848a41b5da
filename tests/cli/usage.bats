#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: refused WORDS ARGUMENT...  The words name the cause or what is valid.
refused() {
	exits 2 faultline "${@:2}"
	names "$1"
	[ "$(wc -l <<<"$output")" = 1 ]
	[ -z "$(ls -A)" ]
}

@test "bad input gets one line with the cause and what is valid, and changes nothing" {
	refused 'list, doctor' rnu
	refused 'page_fault1' run page_fualt1
	refused '--tasks' run --taks 2
	refused '1 to' run --tasks 0
	refused '1 to' run --tasks 99999999999999999999
	refused "'12Q'" run --size 12Q
	refused 64P run --size 99999999999T
	refused 'process, thread' run --mode fibre
	refused 'hugetlb size' run --pages 3M
	refused SECONDS run --time
	refused 0.001 run --time nan
	refused 'touches' run hugetlb_fork --set toches=1
	refused 'read, write' run hugetlb_fork --set touch=lick
	refused 'bad --dir' run --dir /no/such
	refused 'bad --pick' run --exec true --pick '('
	refused --unit run --exec 'echo 5 ms' --pick '[0-9]+'
	refused ./mistyped ab --kernel a=x --exec './mistyped 3' --out o
	refused 'LABEL=IMAGE' ab --kernel bzImage --out o
	refused 'labels: a' ab --kernel a=x --append b=y --out o
	refused bzImage ab --kernel "a=$top/README.md" --out o
	refused bzImage ab --kernel a=/bin/sh --out o
	refused '--cpus does not apply' check --cpus 2
	refused '--accel does not apply' check --accel tcg
	refused 'only one of --exact and --sharing' ab --kernel a=x --exact --sharing --out o
	refused '--ssh does not apply' ab --kernel a=x --ssh ssh --out o
	refused '--exact does not apply' ab --kernel a=x --host localhost --ssh false --exact --out o
	refused baseline check brk
	refused OTHER compare "$samples/one-kernel-14-boots.csv"
	refused text compare /dev/zero /dev/zero
}

@test "list and doctor describe the workloads and the machine" {
	exits 0 faultline list hugetlb_fork
	names children touches=100
	exits 0 faultline doctor
	names "$(uname -r)"
	QEMU=absent exits 0 faultline doctor
	names 'install QEMU'
}

@test "the manual's table of workloads is the program's" {
	diff <(faultline list --markdown) <(grep -A100 '^| Workload ' "$top/docs/workloads.md" | sed '/^$/,$d')
}

@test "missing packages are named, installed with dnf, or left alone on request" {
	mkdir bin
	ln -s "$(command -v bash)" bin/bash
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "$*" >>%s/called\n' "$PWD" | tee bin/dnf >bin/sudo
	chmod +x bin/dnf bin/sudo
	exits 1 env PATH="$PWD/bin" INSTALL_DEPS=no "$top/setup/install-deps.sh" build
	names hwloc-devel
	[ ! -e called ]
	exits 0 env PATH="$PWD/bin" INSTALL_DEPS=yes "$top/setup/install-deps.sh" build
	grep -q 'install -y .*numactl-devel' called
}
