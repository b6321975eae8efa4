% Skolem functions, definitions by equivalence, and equality.
fof(subset, axiom, ![A,B]: (subset(A,B) <=> ![X]: (member(X,A) => member(X,B)))).
fof(union, axiom, ![A,B,C]: (C = union(A,B) <=> ![X]: (member(X,C) <=> (member(X,A) | member(X,B))))).
fof(extensionality, axiom, ![A,B]: (A = B <=> (subset(A,B) & subset(B,A)))).
fof(absorption, conjecture, ![A,B]: (subset(A,B) => union(A,B) = B)).
