% Sorts, and Skolem symbols that E does not declare.
tff(item, type, item: $tType).
tff(list, type, list: $tType).
tff(nil, type, nil: list).
tff(cons, type, cons: (item * list) > list).
tff(holds, type, holds: (list * item) > $o).
tff(cases, axiom, ![L: list]: (L = nil | ?[X: item, R: list]: L = cons(X,R))).
tff(holds_cons, axiom, ![X: item, Y: item, R: list]: (holds(cons(X,R),Y) <=> (X = Y | holds(R,Y)))).
tff(empty, conjecture, ![K: list, L: list]: ((K = L & ![X: item]: ~ holds(L,X)) => K = nil)).
