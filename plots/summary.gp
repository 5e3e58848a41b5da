# SPDX-License-Identifier: GPL-2.0-only
# The result in words, its curves, the leading comparisons, and the evidence.
set multiplot
set label headline at screen 28.0 / width, 1 - 30.0 / height font title_font
do for [i = 1 : |lead|] {
	set label lead[i] at screen 28.0 / width, 1 - (40.0 + 23 * i) / height
}
do for [i = 1 : |note|] {
	set label note[i] at screen 28.0 / width, (20.0 + 22 * (|note| - i)) / height
}
if (has_sweep) {
#SWEEP
}
if (has_change) {
set tmargin at screen 1 - 1.0 * change_top / height
set bmargin at screen 1 - 1.0 * change_bottom / height
set lmargin at screen 0.675
set rmargin at screen 0.90
#CHANGE
}
if (!has_sweep && !has_change) {
	unset border
	unset tics
	plot [0 : 1] [0 : 1] 2 notitle
}
unset multiplot
