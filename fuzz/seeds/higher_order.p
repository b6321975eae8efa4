thf(t,type,s: $tType). thf(t,type,l: $tType > $tType). thf(t,type,c: s). thf(t,type,p: s > $o).
thf(t,type,w: !>[A: $tType]: l @ A > A).
thf(a,axiom,(!! @ p) & (?? @ s @ p) & ~ @ (p @ (@+[X: s]: (| @ (p @ X) @ $true)))).
thf(b,axiom,![A: $tType]: ((w @ A) = (^[X: l @ A]: (w @ A @ X)))).
thf(c,conjecture,$let(g: s > s, g @ X := X, (@= @ s @ (g @ c) @ c) & ($less @ 1 @ 2))).
