#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Formatting, static analysis, and the direction of includes.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t c_files < <(find util plugin lib bench repro setup harness tests -name '*.[ch]')
mapfile -t scripts < <(find run.sh .ci/run scripts setup tests -type f \( -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -name run \))
flags=(-std=gnu11 -D_GNU_SOURCE -I. -DWORKLOAD_NAME='"lint"' -Wall -Wextra -Wno-unused-parameter)

tests/includes.sh
clang-format --dry-run --Werror "${c_files[@]}"
shellcheck --external-sources "${scripts[@]}"

# libperf's headers are there only when it is installed, or after `make test-libperf`.
flags+=(-isystem build/libperf-installed/include)
unused=
echo '#include <perf/evsel.h>' | clang "${flags[@]}" -E - >/dev/null 2>&1 || unused=harness/probe/perf_libperf.c
printf '%s\n' "${c_files[@]}" | grep '\.c$' | grep -vxF "$unused" |
	xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 | sed '/warnings* generated/d'
echo 'lint: clean'
