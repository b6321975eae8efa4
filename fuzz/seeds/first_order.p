tff(t,type-datatype,s: $tType). tff(t,type,l: $tType > $tType). tff(t,type,c: s). tff(t,type,p: s * $int > $o).
tff(t,type,w: !>[A: $tType]: A > l(A)).
tff(a,axiom,![A: $tType, X: A]: [w(A,X), 1/2] = [w(A,X), $quotient(1,2)]).
tff(b,axiom,$let_tf([![X: s]: g(X) = w(s,X), q <=> $true], $ite_f(q, g(c) = g(c), $distinct(c,c)))).
tff(c,axiom,$let([x: s, y: $int], [x,y] := [c,$sum(1,-2)], p(x,y))).
cnf(d,axiom,p(c,1) | r(X,"o")). fof(e,conjecture,1.5E3 != 2).
