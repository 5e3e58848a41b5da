# SPDX-License-Identifier: GPL-2.0-only
# Two differential flame graphs: of the change alone, and of all the work.
set multiplot
left = 1.0 * margin / width
set label headline at screen left, 1 - 30.0 / height font title_font
do for [i = 1 : notes] {
	set label note[i] at screen left, 1 - (38.0 + 23 * i) / height
}
set label machine at screen left, 16.0 / height font small_font
unset border
unset tics
unset key
set lmargin at screen left
set rmargin at screen 1 - left
set style fill solid border lc rgb "white"
do for [p = 1 : 2] {
	set label heading[p] at screen left, 1 - (panel_top[p] - 13) / height font bold_font
	set tmargin at screen 1 - panel_top[p] / height
	set bmargin at screen 1 - panel_bottom[p] / height
	row(depth) = column(1) == p - 1 ? depth : NaN
	plot [0 : 1] [0.5 : depth[p] + 0.5] \
		"flame.csv" skip 1 using 3 : (row($2)) : 3 : 4 : ($2 - 0.5) : ($2 + 0.5) : 5 with boxxyerror lc rgb variable, \
		"" skip 1 using 3 : ($10 > 0 ? row($2) : NaN) : 3 : 4 : ($2 - 0.5) : ($2 + 0.5) with boxxyerror lc rgb "black" lw 2 fs empty border, \
		"" skip 1 using 3 : (row($2)) : (stringcolumn(6)) with labels left offset 0.3, 0 font small_font
	unset label
}
unset multiplot
