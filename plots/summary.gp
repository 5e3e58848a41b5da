# SPDX-License-Identifier: GPL-2.0-only
# The finding in words, the sweep through it, the leading comparisons, and the evidence.
set multiplot
set label headline at screen 0.02, 0.96 font (extension eq "png" ? "sans bold,16" : "sans,21")
do for [i = 1 : |lead|] {
	set label lead[i] at screen 0.02, 0.94 - 0.032 * i
}
do for [i = 1 : |note|] {
	set label note[i] at screen 0.02, 0.025 + 0.03 * (|note| - i)
}
set tmargin at screen 0.77
set bmargin at screen 0.32
set lmargin at screen 0.08
set rmargin at screen (has_change ? 0.40 : 0.95)
if (has_sweep) {
#SWEEP
unset label
}
if (has_change) {
set lmargin at screen 0.655
set rmargin at screen 0.90
#CHANGE
}
if (!has_sweep && !has_change) {
	unset border
	unset tics
	plot [0 : 1] [0 : 1] 2 notitle
}
unset multiplot
