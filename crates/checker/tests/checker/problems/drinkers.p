% Quantifiers inside equivalences: subformulas get names, quantifiers move inwards, and clauses split.
fof(pairs, axiom, ![X]: ?[Y,Z]: (knows(X,Y) & (drinks(Z) | sleeps(X)))).
fof(either, axiom, ![X,Y]: (sleeps(X) => (drinks(Y) | ~ knows(X,Y)))).
fof(rooms, axiom, ![X]: (loud(X) <=> (drinks(X) <=> (sings(X) <=> (dances(X) <=> ?[Y]: knows(X,Y)))))).
fof(goal, conjecture,
    (?[X]: drinks(X)) & ![X]: ((drinks(X) & sings(X) & dances(X)) => loud(X))
    & ((?[X]: ![Y]: (sings(X) <=> sings(Y))) <=> ((?[X]: sings(X)) <=> (![X]: sings(X))))).
