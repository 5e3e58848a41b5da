# SPDX-License-Identifier: GPL-2.0-only
# The finding in words, the sweep through it, the leading comparisons, and the evidence.
set multiplot
set label headline at screen 0.02, 0.96 font (extension eq "png" ? "sans bold,16" : "sans,21")
do for [i = 1 : |lead|] {
	set label lead[i] at screen 0.02, 0.945 - 0.029 * i
}
do for [i = 1 : |note|] {
	set label note[i] at screen 0.02, 0.022 + 0.027 * (|note| - i)
}
top = 190
bottom = 530
if (has_sweep) {
left = 110
right = has_change ? 570 : 1330
legend_columns = 2
#SWEEP
unset label
}
if (has_change) {
set tmargin at screen 1 - 1.0 * top / height
set bmargin at screen (has_sweep ? 0.26 : 0.17)
set lmargin at screen (has_sweep ? 0.665 : 0.24)
set rmargin at screen 0.90
#CHANGE
}
if (!has_sweep && !has_change) {
	unset border
	unset tics
	plot [0 : 1] [0 : 1] 2 notitle
}
unset multiplot
