//! Prints a problem with only some of its premises.

use premisa_proof::one_line;
use premisa_tptp::{ProblemId, Role, Theory, UnitId};

/// The premises, the goal and the declarations that they need, between SZS lines of this form and name.
pub fn listing(
    theory: &Theory,
    problem: ProblemId,
    premises: &[UnitId],
    form: &str,
    name: &str,
) -> String {
    let name = one_line(name);
    let goals = theory.goals(problem);
    let mut out = format!("% SZS output start {form} for {name}\n");
    let formulas = premises.iter().chain(goals).map(|&unit| theory.unit(unit).formula);
    for declaration in theory.declarations(problem, formulas) {
        theory.write_unit(&mut out, declaration, Role::Type);
    }
    for &premise in premises {
        let role = theory.unit(premise).role;
        theory.write_unit(&mut out, premise, if role.is_claim() { Role::Axiom } else { role });
    }
    for &goal in goals {
        let role = theory.unit(goal).role;
        theory.write_unit(&mut out, goal, if role.is_premise() { Role::Conjecture } else { role });
    }
    out + &format!("% SZS output end {form} for {name}\n")
}
