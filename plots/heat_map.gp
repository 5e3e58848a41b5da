# SPDX-License-Identifier: GPL-2.0-only
# Tasks by size, with a panel for each placement.  All panels are one plot, a cell being 1 by 1.
columns = |size_tick|
rows = |task_tick|
x_at(p, c) = (int(p) % across) * (columns + 1) + c
y_at(p, r) = r - (int(p) / across) * (rows + 2)
set title map_title . "\n" . machine
unset key
unset border
unset tics
spare = ((width - 40) / 84.0 - across * (columns + 1)) / 2
set xrange [-1.5 - spare : across * (columns + 1) - 1.5 + spare]
set yrange [y_at(|panel| - 1, -1.5) : rows + 0.5]
set lmargin at screen 20.0 / width
set rmargin at screen 1 - 20.0 / width
set bmargin at screen 50.0 / height
set label legend at screen 0.5, 22.0 / height center
do for [p = 0 : |panel| - 1] {
	set label (panel[p + 1] eq "" ? "" : "numa=" . panel[p + 1]) at x_at(p, (columns - 1) / 2.0), y_at(p, rows - 0.15) center
	set object rectangle from x_at(p, -0.5), y_at(p, -0.5) to x_at(p, columns - 0.5), y_at(p, rows - 0.5) behind fillstyle empty border lc rgb "#bbbbbb"
	do for [c = 1 : columns] {
		set label size_tick[c] at x_at(p, c - 1), y_at(p, -0.8) center
	}
	do for [r = 1 : rows] {
		set label task_tick[r] at x_at(p, -0.6), y_at(p, r - 1) right
	}
	if (p % across == 0) {
		set label "tasks" at x_at(p, -0.6), y_at(p, rows - 0.3) right textcolor rgb "#555555"
	}
}
# From a tint at a few percent to the full colour at 4x.
depth(ratio) = abs(log(ratio)) > log(4) ? 1 : 0.2 + 0.8 * sqrt(abs(log(ratio)) / log(4))
mix(full, d) = int(255 - d * (255 - full))
tint(red, green, blue, d) = 65536 * mix(red, d) + 256 * mix(green, d) + mix(blue, d)
shade(ratio, v) = v == 0 ? tint(235, 115, 30, depth(ratio)) : v == 1 ? tint(70, 155, 215, depth(ratio)) : 0xF0F0F0
plot map_data skip 1 using (x_at($1, $2)) : ($5 <= 2 ? y_at($1, $3) : NaN) : (0.48) : (0.47) : (shade($4, $5)) with boxxyerror fill solid noborder lc rgb variable, \
     map_data skip 1 using (x_at($1, $2)) : ($5 == 3 ? y_at($1, $3) : NaN) : (0.48) : (0.47) with boxxyerror fill pattern 4 lc rgb "#d0d0d0", \
     map_data skip 1 using (x_at($1, $2)) : (y_at($1, $3) + ($5 == 2 ? 0 : 0.2)) : 6 : ($5 > 2 ? 0x666666 : 0) with labels textcolor rgb variable, \
     map_data skip 1 using (x_at($1, $2)) : (y_at($1, $3) - 0.18) : 7 : ($5 > 2 ? 0x666666 : 0) with labels textcolor rgb variable
