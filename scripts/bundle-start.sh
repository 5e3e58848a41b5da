#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Starts faultline with the bundle's own loader and libraries, wherever the bundle is.
lib=$(dirname "$(readlink -f "$0")")/lib
exec "$lib/ld.so" --library-path "$lib" "$lib/faultline" "$@"
