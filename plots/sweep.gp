# SPDX-License-Identifier: GPL-2.0-only
# Each kernel's value along one axis.  Its columns are the value, the lowest trial and the highest.
# The file is read once: a pass over it for each kernel would take quadratic time.
columns = 3 * |kernel|
array cell[|tick| * columns]
filled = 0
stats [*:*][*:*] sweep_data skip 1 using (sum [c = 2 : columns + 1] (filled = filled + 1, cell[filled] = valid(c) ? column(c) : NaN, 0)) nooutput
set datafile separator whitespace # as gnuplot writes an array
figure(k, part) = cell[int(column(1) - 1) * columns + 3 * (k - 1) + part]
first = tick_at[1]
last = tick_at[|tick_at|]
set title sweep_title
set xlabel x_label . "   (" . (categories ? "whiskers" : "bands") . ": lowest to highest trial)"
set ylabel y_label
set grid ytics lc rgb "#dddddd" lt 1
if (name eq "summary") {
	set key at screen 0.08, 0.235 left top horizontal Left reverse
} else {
	set bmargin 6.5
	set key at screen 0.5, 0.075 center top horizontal Left reverse
}
set format y (highest >= 10000 ? "%.1s%c" : "%g")
set yrange [0 : 1.08 * (ideal * last < highest ? highest : ideal * last < 2 * highest ? ideal * last : 2 * highest)]
set xtics (tick[1] first)
logarithmic = !categories && last >= 8 * first
shown = first
do for [i = 2 : |tick|] {
	if (logarithmic ? log(tick_at[i] / shown) > log(last / first) / 25 : tick_at[i] - shown > (last - first) / 25) {
		set xtics add (tick[i] tick_at[i])
		shown = tick_at[i]
	}
}
if (categories) {
	set xrange [0.4 : last + 0.6]
	slot = 0.7 / |kernel|
	beside(x, k) = x + slot * (k - (|kernel| + 1) / 2.0)
	set boxwidth 0.9 * slot absolute
	plot for [k = 1 : |kernel|] tick_at using (beside($2, k)) : (figure(k, 1)) with boxes fill pattern (k % 2 ? 3 : 2) lc rgb colour(k) title kernel[k], \
	     for [k = 1 : |kernel|] tick_at using (beside($2, k)) : (figure(k, 2)) : (0) : (figure(k, 3) - figure(k, 2)) with vectors nohead lw 3 lc rgb "black" notitle
} else {
	if (logarithmic) {
		set logscale x
		set xrange [first / 1.15 : last * 1.15]
	} else {
		set xrange [first - (last - first) / 25 : last + (last - first) / 25]
	}
	plot for [k = 1 : |kernel|] tick_at using 2 : (figure(k, 2)) : (figure(k, 3)) with filledcurves fill transparent solid 0.18 noborder lc rgb colour(k) notitle, \
	     for [k = 1 : |kernel|] tick_at using 2 : (figure(k, 1)) with linespoints lw 2 pt marker(k) ps 1.1 lc rgb colour(k) title kernel[k], \
	     (ideal > 0 ? ideal * x : NaN) with lines dt 2 lc rgb "#777777" title (ideal > 0 ? "linear ideal" : "")
	unset logscale x
}
set datafile separator ","
