% Long chains of rewriting, and an inequality to split.
fof(associativity, axiom, ![X,Y,Z]: times(times(X,Y),Z) = times(X,times(Y,Z))).
fof(identity, axiom, ![X]: times(one,X) = X).
fof(inverse, axiom, ![X]: times(inverse(X),X) = one).
fof(square, axiom, ![X]: square(X) = times(X,X)).
fof(commutes, conjecture, (![X]: square(X) = one) => times(inverse(a),b) = times(b,a)).
