% Status : CounterSatisfiable
% An ancestor need not be a parent.
include('axioms/family.ax', [parent_is_ancestor, grandparent_def]).

fof(ancestor_is_parent, conjecture, ![X,Y]: (ancestor(X,Y) => parent(X,Y))).
