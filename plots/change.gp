# SPDX-License-Identifier: GPL-2.0-only
# Changes in rows, in the measure of their words: percent, or factors on a logarithmic axis.
set title change_title . (change_subtitle eq "" ? "" : "\n" . change_subtitle)
set xlabel change_label . "\n" . directions . (drift != 0 ? "\nshaded: the machine's own drift" : "")
unset ylabel
unset key
unset ytics
unset grid
set grid xtics lc rgb "#dddddd" lt 1
set xrange [-reach : reach]
set yrange [|row| + 0.7 : 0.3]
set xtics ("same" 0)
if (factors) {
	stride = ceil(reach / log(2) / 4)
	do for [i = -4 : 4] {
		if (i != 0) {
			set xtics add (sprintf("%gx", 2.0 ** (abs(i) * stride)) i * stride * log(2))
		}
	}
	if (reach < log(3.3) && better != 0) {
		set xtics add ("30%%" better * log(0.7), "40%%" better * log(1.4))
	}
	if (reach < log(3.3) && better == 0) {
		set xtics add ("40%%" log(1 / 1.4), "40%%" log(1.4))
	}
} else {
	rough = reach / 3.5
	decade = 10.0 ** floor(log10(rough))
	stride = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2)
	do for [i = -5 : 5] {
		if (i != 0) {
			set xtics add (sprintf("%g%%%%", abs(i) * stride) i * stride)
		}
	}
}
if (drift != 0) {
	set object rectangle from 0, graph 0 to drift, graph 1 behind fillcolor rgb "#f3ead0" fillstyle solid noborder
}
set arrow from 0, graph 0 to 0, graph 1 nohead lc rgb "#777777"
do for [i = 1 : |row|] {
	set label row[i] . "\n" . rest[i] at graph -0.02, first i right offset 0, (rest[i] eq "" ? 0 : 0.4)
	set label verdict[i] at graph 1.02, first i left
}
within(x) = x < -reach ? -reach : x > reach ? reach : x
shade(v) = v == 0 ? 0xD55E00 : v == 1 ? 0x0072B2 : v == 2 ? 0x000000 : 0x888888
plot change_data skip 1 using (within($9)) : 1 : (within($10) - within($9)) : (0) : (shade($5)) with vectors nohead lw 2 lc rgb variable, \
     change_data skip 1 using ($9 < -reach ? -0.97 * reach : NaN) : 1 : (-0.03 * reach) : (0) : (shade($5)) with vectors head size screen 0.007, 25 fixed filled lc rgb variable, \
     change_data skip 1 using ($10 > reach ? 0.97 * reach : NaN) : 1 : (0.03 * reach) : (0) : (shade($5)) with vectors head size screen 0.007, 25 fixed filled lc rgb variable, \
     change_data skip 1 using 8 : 1 : (shade($5)) with points pt 7 ps 1.1 lc rgb variable
