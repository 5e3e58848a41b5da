# SPDX-License-Identifier: GPL-2.0-only
# Okabe and Ito's colours, with a marker each, so that none depends on colour alone.
colours = "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #000000"
colour(k) = word(colours, (k - 1) % 7 + 1)
marker(k) = int(word("7 5 9 13 11 15 3", (k - 1) % 7 + 1))

do for [extension in "png svg"] {
reset
set encoding utf8
if (extension eq "png") {
	set terminal pngcairo noenhanced size width, height font "sans,11"
} else {
	set terminal svg noenhanced size width, height font "sans,14" background "white"
}
set output name . "." . extension
set datafile separator ","
set border lc rgb "#777777"
set tics nomirror textcolor rgb "black"
#DRAWING
unset output
}
