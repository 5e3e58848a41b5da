# SPDX-License-Identifier: GPL-2.0-only
# One row per comparison, on a logarithmic axis: twice as slow is as far as twice as fast.
set title change_title
set xlabel change_label . "\n" . directions
unset ylabel
unset key
unset ytics
unset grid
set grid xtics lc rgb "#dddddd" lt 1
set xrange [-reach : reach]
set yrange [|row| + 0.7 : 0.3]
set xtics ("same" 0)
if (reach > log(2.2)) {
	stride = ceil(reach / log(2) / 3)
	do for [i = 1 : 3] {
		set xtics add (sprintf("1/%g", 2.0 ** (i * stride)) -i * stride * log(2), sprintf("%gx", 2.0 ** (i * stride)) i * stride * log(2))
	}
} else {
	rough = 100 * reach / 3.5
	decade = 10.0 ** floor(log10(rough))
	stride = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2)
	do for [i = -5 : 5] {
		if (i != 0 && i * stride > -100) {
			set xtics add (sprintf("%+g%%%%", i * stride) log(1 + i * stride / 100))
		}
	}
}
set arrow from 0, graph 0 to 0, graph 1 nohead lc rgb "#777777"
do for [i = 1 : |row|] {
	set label row[i] . "\n" . rest[i] at graph -0.02, first i right offset 0, (rest[i] eq "" ? 0 : 0.4)
	set label verdict[i] at graph 1.02, first i left
}
within(x) = x < -reach ? -reach : x > reach ? reach : x
shade(v) = v == 0 ? 0xD55E00 : v == 1 ? 0x0072B2 : v == 2 ? 0x000000 : 0x888888
plot change_data skip 1 using (within(log($3))) : 1 : (within(log($4)) - within(log($3))) : (0) : (shade($5)) with vectors nohead lw 2 lc rgb variable, \
     change_data skip 1 using (log($3) < -reach ? -0.97 * reach : NaN) : 1 : (-0.03 * reach) : (0) : (shade($5)) with vectors head size screen 0.007, 25 fixed filled lc rgb variable, \
     change_data skip 1 using (log($4) > reach ? 0.97 * reach : NaN) : 1 : (0.03 * reach) : (0) : (shade($5)) with vectors head size screen 0.007, 25 fixed filled lc rgb variable, \
     change_data skip 1 using (log($2)) : 1 : (shade($5)) with points pt 7 ps 1.1 lc rgb variable
