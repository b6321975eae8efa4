# Proofs against CPU time, from the files that the row `plot` of scripts/bench gathers.
set terminal svg size 760,440 font "sans-serif,13" background "white"
set title "MPTP2078 chainy, from scratch"
set xlabel "CPU seconds"
set ylabel "Theorems proved, of 2,078"
set logscale x
set xrange [3:15000]
set yrange [0:1800]
set key top left reverse Left
set grid
plot "chainy.points" with lines linewidth 3 linecolor "#0072b2" title "premisa", \
     "malarea-0.5.points" with lines linewidth 2 linecolor "#009e73" title "preset malarea-0.5", \
     "malarea-0.4.points" with lines linewidth 2 linecolor "#cc79a7" title "preset malarea-0.4", \
     "vampire.points" with points pointtype 7 linecolor "#d55e00" title "Vampire, 1 s and 10 s each", \
     "e.points" with points pointtype 5 linecolor "#444444" title "E, 1 s each"
