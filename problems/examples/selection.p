% Status : Theorem
% The include selects three formulas, and only those may be used.
include('axioms/family.ax', [parent_is_ancestor, ancestor_transitive, ancestor_irreflexive]).

fof(parent_asymmetric, conjecture, ![X,Y]: (parent(X,Y) => ~ parent(Y,X))).
