#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# `make stress`: measure the running kernel, then compare it with the one before.
# Takes `make help`'s variables from the environment; arguments go to `faultline run`.
set -eu

top=$(dirname "$0")
[ -n "${FAULTLINE:-}" ] || make -s -C "$top"

exec "${FAULTLINE:-$top/faultline}" run --suite "${SUITE:-stress}" \
	--out "${RESULTS:-results}" --report "${REPORT:-report}" \
	${TASKS:+"--tasks=$TASKS"} ${SIZE:+"--size=$SIZE"} ${BUDGET:+"--budget=$BUDGET"} \
	${NUMA:+"--numa=$NUMA"} ${LABEL:+"--label=$LABEL"} ${ALLOW:+"--allow=$ALLOW"} \
	${DIR:+"--dir=$DIR"} "$@"
