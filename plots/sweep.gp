# SPDX-License-Identifier: GPL-2.0-only
# A panel for each sweep, with each kernel's values, and below them a strip with their changes.
# Places are in pixels from the top left corner.
x_at(pixels) = 1.0 * pixels / width
y_at(pixels) = 1 - 1.0 * pixels / height

# The file is read once: a pass over it for each kernel would take quadratic time.
columns = 5 * kernels - 1
array cell[|tick| * columns]
filled = 0
stats [*:*][*:*] sweep_data skip 1 using (sum [c = 2 : columns + 1] (filled = filled + 1, cell[filled] = valid(c) ? column(c) : NaN, 0)) nooutput
set datafile separator whitespace # as gnuplot writes an array
field(n) = cell[(rows_before + int(column(1)) - 1) * columns + n]
value_of(k) = field(3 * k - 2)
lowest_trial(k) = field(3 * k - 1)
highest_trial(k) = field(3 * k)
change_of(k) = field(3 * kernels + 2 * k - 3)
if_found(k, y) = field(3 * kernels + 2 * k - 2) > 0 ? y : NaN

# The base is a broad grey line, so that it shows behind the others, and without colour too.
is_base(k) = k == 1 && kernels > 1
ink(k) = is_base(k) ? 0xAAAAAA : colour(kernels > 1 ? k - 1 : 1)
stroke(k) = is_base(k) ? 5 : 1.6
dot_size(k) = point_scale * (is_base(k) ? 1.3 : 0.8)
ring_size = 2 * point_scale

do for [i = 1 : |legend|] {
	x = legend_left[i]
	y = y_at(legend_top[i])
	has_sample = i <= kernels + has_ideal + has_finding
	set label legend[i] at screen x_at(x + 38 * has_sample), y textcolor rgb (has_sample ? "black" : "#555555")
	if (i <= kernels) {
		set arrow from screen x_at(x), y to screen x_at(x + 30), y nohead lw stroke(i) lc rgb ink(i)
		set label "" at screen x_at(x + 15), y point pt marker(i) ps dot_size(i) lc rgb ink(i) front
	}
	if (has_ideal && i == kernels + 1) {
		set arrow from screen x_at(x), y to screen x_at(x + 30), y nohead dt (12, 8) lw 1.2 lc rgb "#555555"
	}
	if (has_finding && i == kernels + has_ideal + 1) {
		set label "" at screen x_at(x + 20), y point pt 6 ps ring_size lc rgb "black"
	}
}

unset key
set grid ytics lc rgb "#e4e4e4" lt 1
set tics font small_font scale 0.6
prefixed(y) = y >= 1000 ? gprintf("%.4g", y / 1000.0 ** floor(log10(y) / 3 + 1e-9)) . gprintf("%c", y * 1.001) : sprintf("%g", y)
round_up(x) = (decade = 10.0 ** floor(log10(x)), decade * (x > 5.001 * decade ? 10 : x > 2.001 * decade ? 5 : x > 1.001 * decade ? 2 : 1))
strip_height = kernels > 1 ? 0.19 * panel_height : 0
rows_before = 0
do for [p = 1 : |panel|] {
	left = ((p - 1) % across) * panel_width + 76
	right = left + panel_width - 92
	top = grid_top + ((p - 1) / across) * panel_height + 42
	bottom = top + panel_height - 94
	set lmargin at screen x_at(left)
	set rmargin at screen x_at(right)
	set label panel[p] at screen x_at(left - 48), y_at(top - 31) font bold_font
	set label settings[p] at screen x_at(left - 48), y_at(top - 14) font small_font
	set label finding[p] at screen x_at(right), y_at(top - 31) right font bold_font textcolor rgb (is_loss[p] > 0 ? "#B84A00" : "#0072B2")
	set label x_label[p] at screen x_at((left + right) / 2), y_at(bottom + 34) center font small_font
	set label y_label[p] at screen x_at(left - 58), y_at((top + bottom - strip_height) / 2) center rotate by 90 font small_font

	bars = has_bars[p] > 0
	points = int(length[p])
	array place[points]
	do for [i = 1 : points] {
		place[i] = tick_at[rows_before + i]
	}
	first = place[1]
	last = place[points]
	# Evenly spaced numbers of tasks, as will-it-scale's are, get a linear axis.
	log_x = !bars && (by_size || 4 * place[(points + 1) / 2] < last)
	crowded = points > panel_width / 12
	shrink = crowded ? 0.4 : 1
	slot = bars ? 0.7 / kernels : 0
	beside(k) = column(2) + slot * (k - (kernels + 1) / 2.0)
	unset logscale
	if (bars) {
		set xrange [0.4 : last + 0.6]
	} else {
		if (log_x) {
			set xrange [first / (last / first) ** 0.05 : last * (last / first) ** 0.05]
			set logscale x
		} else {
			set xrange [first - (last - first) / 20 : last + (last - first) / 20]
		}
	}

	# From the last tick down, leaving out any that would touch its neighbour.
	along(x) = (right - left) / 1.1 * (log_x ? log(x / first) / log(last / first) : (x - first) / (last - first))
	set xtics (tick[rows_before + points] last)
	shown = last
	do for [i = points - 1 : 1 : -1] {
		if (bars || along(shown) - along(place[i]) > 7.5 * tick_width[p] + 5) {
			set xtics add (tick[rows_before + i] place[i])
			shown = place[i]
		}
	}
	if (crowded && !log_x && !bars) {
		set xtics autofreq
	}

	if (kernels > 1) {
		set tmargin at screen y_at(bottom - strip_height + 10)
		set bmargin at screen y_at(bottom)
		extent = round_up(largest_change[p])
		set yrange [-(extent > 100 ? 100 : extent) - 0.3 * extent : 1.3 * extent]
		if (extent < 1000) {
			set ytics ("0" 0, sprintf("+%g%%%%", extent) extent)
		} else {
			set ytics ("0" 0, sprintf("%gx", extent / 100) extent - 100)
		}
		if (extent <= 100) {
			set ytics add (sprintf("-%g%%%%", extent) -extent)
		}
		set arrow from graph 0, first 0 to graph 1, first 0 nohead lw 3 lc rgb ink(1) back
		plot for [k = 2 : kernels] place using (beside(k)) : (bars ? NaN : change_of(k)) with lines lw stroke(k) lc rgb ink(k), \
		     for [k = 2 : kernels] place using (beside(k)) : (change_of(k)) with points pt marker(k) ps shrink * dot_size(k) lc rgb ink(k), \
		     for [k = 2 : kernels] place using (beside(k)) : (if_found(k, change_of(k))) with points pt 6 ps shrink * ring_size lc rgb "black", \
		     place using 2 : (0) with dots lc rgb ink(1)
		unset label
		unset arrow
		unset xtics
	}

	set tmargin at screen y_at(top)
	set bmargin at screen y_at(bottom - strip_height)
	ideal = cell[(rows_before + points) * columns]
	ceiling = !(ideal > highest[p]) ? highest[p] : ideal < 2 * highest[p] ? ideal : 2 * highest[p]
	if (log_x && (ideal > 0 || ceiling > 10 * lowest[p])) {
		set yrange [lowest[p] / 1.3 : ceiling * 1.3]
		set logscale y
		set ytics (prefixed(1) 1)
		do for [power = floor(log10(lowest[p])) : ceil(log10(ceiling))] {
			do for [digit in (ceiling > 1000 * lowest[p] ? "1" : ceiling > 5 * lowest[p] ? "1 2 5" : "1 1.5 2 3 5 7")] {
				y = digit * 10.0 ** power
				if (y > lowest[p] / 1.3 && y < ceiling * 1.3) {
					set ytics add (prefixed(y) y)
				}
			}
		}
	} else {
		set yrange [0 : 1.08 * ceiling]
		stride = round_up(ceiling / 6)
		set ytics ("0" 0)
		do for [i = 1 : 7] {
			set ytics add (prefixed(i * stride) i * stride)
		}
	}
	if (bars) {
		set boxwidth 0.9 * slot absolute
		plot for [k = 1 : kernels] place using (beside(k)) : (value_of(k)) with boxes fill solid (is_base(k) ? 0.35 : 0.85) lc rgb ink(k), \
		     for [k = 1 : kernels] place using (beside(k)) : (lowest_trial(k)) : (0) : (highest_trial(k) - lowest_trial(k)) with vectors nohead lw 1.5 lc rgb "black", \
		     for [k = 1 : kernels] place using (beside(k)) : (value_of(k)) with points pt marker(k) ps shrink * dot_size(k) lc rgb ink(k), \
		     for [k = 1 : kernels] place using (beside(k)) : (k > 1 ? if_found(k, value_of(k)) : NaN) with points pt 6 ps shrink * ring_size lc rgb "black"
	} else {
		plot place using 2 : (field(columns)) with lines dt (12, 8) lw 1.2 lc rgb "#555555", \
		     for [k = 1 : kernels] place using 2 : (lowest_trial(k)) : (highest_trial(k)) with filledcurves fill transparent solid 0.2 noborder lc rgb ink(k), \
		     for [k = 1 : kernels] place using 2 : (value_of(k)) with linespoints lw stroke(k) pt marker(k) ps shrink * dot_size(k) lc rgb ink(k), \
		     for [k = 1 : kernels] place using 2 : (k > 1 ? if_found(k, value_of(k)) : NaN) with points pt 6 ps shrink * ring_size lc rgb "black"
	}
	unset label
	unset arrow
	set xtics nomirror font small_font scale 0.6 textcolor rgb "black"
	rows_before = rows_before + points
}
unset logscale
set tics font ""
set datafile separator ","
