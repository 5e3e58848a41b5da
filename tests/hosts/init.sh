#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The stand-in server's init: a network, /boot from its disk, and ssh.
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp /run /boot
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
chmod -R go-w /root
for _ in 1 2 3; do # until every dependency is in
	for module in /modules/*; do insmod "$module" 2>/dev/null && rm "$module"; done
done
until [ -e /dev/vda ]; do sleep 1; done
tar -xf /dev/vda -C /boot
hostname server
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
exec dropbear -F -E -s
