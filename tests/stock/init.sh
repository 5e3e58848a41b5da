#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The init of machine.bash: it does what its user would, and turns the machine off.
export PATH=/usr/sbin:/usr/bin:/bin HOME=/root
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /run
mount -t devtmpfs dev /dev 2>/dev/null
ln -s /proc/self/fd /dev/fd
for online in /sys/devices/system/cpu/cpu*/online; do [ ! -e "$online" ] || echo 1 >"$online"; done

cd /faultline || exit
bash /command </dev/null 2>&1 | cat
echo "make stress exited with status ${PIPESTATUS[0]}"

sync
echo u >/proc/sysrq-trigger
sleep 1
echo b >/proc/sysrq-trigger
