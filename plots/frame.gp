# SPDX-License-Identifier: GPL-2.0-only
# Okabe and Ito's colours, then hues a golden angle apart.  Each has a marker, so none depends on colour alone.
array okabe_ito[7] = [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000]
fraction(x) = x - floor(x)
colour(k) = k <= 7 ? okabe_ito[int(k)] : hsv2rgb(fraction(0.382 * k + 0.7), 0.9, 0.45 + 0.2 * (int(k) % 3))
marker(k) = int(word("7 5 9 13 11 15 3 6 4 8 12 2 1", (int(k) - 1) % 13 + 1))

do for [extension in "png svg"] {
reset
set encoding utf8
if (extension eq "png") {
	set terminal pngcairo noenhanced size width, height font "sans,11"
} else {
	set terminal svg noenhanced size width, height font "sans,14" background "white"
}
title_font = extension eq "png" ? "sans:Bold,14" : "sans bold,19"
bold_font = extension eq "png" ? "sans:Bold,10" : "sans bold,13"
small_font = extension eq "png" ? "sans,9" : "sans,12"
point_scale = extension eq "png" ? 1 : 0.65
set output name . "." . extension
set datafile separator ","
set border lc rgb "#777777"
set tics nomirror textcolor rgb "black"
#DRAWING
unset output
}
