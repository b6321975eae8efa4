% Associativity and commutativity, which E treats by a rule of its own.
fof(associativity, axiom, ![X,Y,Z]: plus(plus(X,Y),Z) = plus(X,plus(Y,Z))).
fof(commutativity, axiom, ![X,Y]: plus(X,Y) = plus(Y,X)).
fof(double, axiom, ![X]: double(X) = plus(X,X)).
fof(additive, conjecture, ![X,Y,Z]: double(plus(X,plus(Y,Z))) = plus(double(Z),plus(double(X),double(Y)))).
