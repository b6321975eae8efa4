% Status : Theorem
% A nested include, and a premise with a quoted name.
include('axioms/household.ax').

fof(ada_is_grandparent, conjecture, grandparent(ada,cleo)).
