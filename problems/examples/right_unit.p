% Status : Unsatisfiable
% Clauses, with a goal that is already negated.
include('axioms/group_clauses.ax').

cnf(unit_fails_on_the_right, negated_conjecture, times(a,unit) != a).
