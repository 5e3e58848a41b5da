# SPDX-License-Identifier: GPL-2.0-only
# A panel for each point, with its largest steps and their causes above it.
set multiplot
set label history_title at screen 20.0 / width, 1 - 24.0 / height font title_font
set label machine . ". Orange: a step for the worse; blue: for the better; bars: the boots." at screen 20.0 / width, 1 - 50.0 / height
unset key
set xrange [0.5 : |tick| + 0.5]
set xtics rotate by 45 right font small_font
set xtics (tick[1] 1)
do for [k = 1 : |tick| : tick_stride] {
	set xtics add (tick[k] k)
}
set ytics font small_font
set grid ytics lc rgb "#e4e4e4" lt 1
shade(v) = v == 0 ? 0xD55E00 : v == 1 ? 0x0072B2 : 0x999999
panel_width = 1.0 * width / across
do for [p = 1 : |panel|] {
	left = ((p - 1) % across) * panel_width
	top = 80 + ((p - 1) / across) * 285
	set lmargin at screen (left + 85) / width
	set rmargin at screen (left + panel_width - 20) / width
	set tmargin at screen 1 - (top + 62.0) / height
	set bmargin at screen 1 - (top + 200.0) / height
	set label panel[p] at screen (left + 20) / width, 1 - (top + 10.0) / height font small_font
	set label largest[p] at screen (left + 20) / width, 1 - (top + 28.0) / height font small_font
	set label second[p] at screen (left + 20) / width, 1 - (top + 45.0) / height font small_font
	set label unit[p] at screen (left + 14) / width, graph 0.25 center rotate by 90 font small_font textcolor rgb "#555555"
	thousands = highest[p] < 1e4 ? 0 : highest[p] < 1e6 ? 1 : highest[p] < 1e9 ? 2 : 3
	scale = 1000.0 ** thousands
	set yrange [lowest[p] / scale : highest[p] / scale]
	rough = (highest[p] - lowest[p]) / scale / 5
	decade = 10.0 ** floor(log10(rough))
	set ytics decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2)
	set format y "%.7g" . (thousands ? word("k M G", thousands) : "")
	at(n) = column(1) == p ? column(n) / scale : NaN
	plot history_data skip 1 using 6 : (at(7)) : ($2 - $6) : (at(3) - at(7)) : (shade($8)) with vectors nohead lw 2.5 lc rgb variable, \
	     history_data skip 1 using 2 : (at(3)) : (at(4)) : (at(5)) with yerrorbars pt 7 ps 0.6 lc rgb "black"
	unset label
}
unset multiplot
