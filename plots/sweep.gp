# SPDX-License-Identifier: GPL-2.0-only
# Each kernel's value along one axis.  Its columns are the value, the lowest trial and the highest.
# left, right, top and bottom place it, in pixels from the top left corner.
# The file is read once: a pass over it for each kernel would take quadratic time.
columns = 3 * |kernel|
array cell[|tick| * columns]
filled = 0
stats [*:*][*:*] sweep_data skip 1 using (sum [c = 2 : columns + 1] (filled = filled + 1, cell[filled] = valid(c) ? column(c) : NaN, 0)) nooutput
set datafile separator whitespace # as gnuplot writes an array
figure(k, part) = cell[int(column(1) - 1) * columns + 3 * (k - 1) + part]
first = tick_at[1]
last = tick_at[|tick_at|]
set lmargin at screen 1.0 * left / width
set rmargin at screen 1.0 * right / width
set tmargin at screen 1 - 1.0 * top / height
set bmargin at screen 1 - 1.0 * bottom / height
set title sweep_title
set xlabel x_label . "   (" . (categories ? "whiskers" : "bands") . ": lowest to highest trial)"
set ylabel y_label
set grid ytics lc rgb "#dddddd" lt 1

# gnuplot's own key drops what does not fit.
unset key
legend_x(k) = (left - 30.0 + ((k - 1) % legend_columns) * (right - left + 100) / legend_columns) / width
legend_y(k) = 1 - (bottom + 72.0 + 22 * ((k - 1) / legend_columns)) / height
do for [k = 1 : |kernel|] {
	set label kernel[k] at screen legend_x(k), legend_y(k) point pt marker(k) ps 1.3 lc rgb colour(k) offset 1, 0
}
if (ideal > 0) {
	set label "dashed: linear scaling" at screen legend_x(|kernel| + 1), legend_y(|kernel| + 1) textcolor rgb "#555555"
}

log_x = !categories && (by_size || last >= 8 * first)
ceiling = ideal * last < highest ? highest : ideal * last < 2 * highest ? ideal * last : 2 * highest
prefixed(y) = y >= 10000 ? gprintf("%.0s%c", y) : sprintf("%g", y)
if (log_x && highest > 10 * lowest) {
	set logscale y
	set yrange [lowest / 1.2 : ceiling * 1.2]
	set ytics (prefixed(1) 1)
	do for [power = floor(log10(lowest)) : ceil(log10(ceiling))] {
		do for [digit in (ceiling > 1000 * lowest ? "1" : "1 2 5")] {
			set ytics add (prefixed(digit * 10.0 ** power) digit * 10.0 ** power)
		}
	}
} else {
	set format y (highest >= 10000 ? "%.1s%c" : "%g")
	set yrange [0 : 1.08 * ceiling]
}

# From the last tick down, leaving out any that would touch its neighbour.
along(x) = (right - left) * (log_x ? log(x / first) / log(1.3 * last / first) : (x - first) / (1.1 * (last - first)))
set xtics (tick[|tick|] last)
shown = last
do for [i = |tick| - 1 : 1 : -1] {
	if (categories || along(shown) - along(tick_at[i]) > 10 * tick_width + 10) {
		set xtics add (tick[i] tick_at[i])
		shown = tick_at[i]
	}
}
if (categories) {
	set xrange [0.4 : last + 0.6]
	slot = 0.7 / |kernel|
	beside(x, k) = x + slot * (k - (|kernel| + 1) / 2.0)
	set boxwidth 0.9 * slot absolute
	plot for [k = 1 : |kernel|] tick_at using (beside($2, k)) : (figure(k, 1)) with boxes fill transparent solid 0.35 lc rgb colour(k), \
	     for [k = 1 : |kernel|] tick_at using (beside($2, k)) : (figure(k, 2)) : (0) : (figure(k, 3) - figure(k, 2)) with vectors nohead lw 2 lc rgb "black", \
	     for [k = 1 : |kernel|] tick_at using (beside($2, k)) : (figure(k, 1)) with points pt marker(k) ps 1.3 lc rgb colour(k)
} else {
	if (log_x) {
		set logscale x
		set xrange [first / 1.15 : last * 1.15]
	} else {
		set xrange [first - (last - first) / 25 : last + (last - first) / 25]
	}
	plot for [k = 1 : |kernel|] tick_at using 2 : (figure(k, 2)) : (figure(k, 3)) with filledcurves fill transparent solid 0.18 noborder lc rgb colour(k), \
	     for [k = 1 : |kernel|] tick_at using 2 : (figure(k, 1)) with linespoints lw 2 pt marker(k) ps 1.1 lc rgb colour(k), \
	     (ideal > 0 ? ideal * x : NaN) with lines dt 2 lc rgb "#777777"
}
unset logscale
set datafile separator ","
