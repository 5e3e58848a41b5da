# SPDX-License-Identifier: GPL-2.0-only
# Sweeps under a title and the machine's name.
set multiplot
set label headline at screen 28.0 / width, 1 - 24.0 / height font title_font
set label machine at screen 28.0 / width, 1 - 50.0 / height
#SWEEP
unset multiplot
