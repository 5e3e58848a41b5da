#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds and tests with libperf, from the lab kernel's tree.
set -euo pipefail
cd "$(dirname "$0")/.."

plain=${BUILD:-build}
build=build/libperf-static
image=$(tests/lab/build.sh)

fail() {
	echo "$1" >&2
	exit 1
}

libraries_of() {
	readelf -d "$1" | grep NEEDED
}

# It starts from the plain build's objects, so one file is compiled.
mkdir -p $build
cp -au "$plain"/{flags,plugin.so,util,lib,setup,harness,bench,repro} $build
make BUILD=$build KERNEL_SRC="${image%/arch/*}" all test-unit UNIT_TESTS="$(echo $build/tests/unit/{locks,machine,probes})" | tee $build.log
grep -q '^# through static libperf$' $build.log || fail "$build was built without libperf"
if libraries_of $build/faultline | grep libperf; then
	fail "libperf adds mappings to every measured fork"
fi

rm -rf $build/guest
$build/faultline ab --kernel lab="$image" page_fault1 --mode process --tasks 1 --size 4M --explain --out $build/guest
grep -q ',profile\.[a-z_]*\(clear_page\|fault\)' $build/guest/lab/*/samples.csv || fail "no profile in $build/guest"
