% Status : Theorem
include('axioms/family.ax').

fof(no_one_is_own_grandparent, conjecture, ![X]: ~ grandparent(X,X)).
