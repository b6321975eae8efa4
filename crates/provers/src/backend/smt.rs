//! SMT solvers, such as cvc5 and Z3. A worker translates each problem to SMT-LIB, and reads the unsat core as the
//! premises that were used.
//!
//! The translation may be weaker than the problem, but never stronger. So `unsat` is a proof, and `sat` means nothing.

mod arithmetic;
mod formula;
mod signature;

use std::fmt::Write;
use std::path::Path;

use premisa_tptp::{Role, Theory, UnitId};

use self::formula::Translator;
use self::signature::Signature;
use super::external;
use super::kind::{Dialect, Execution, Kind};
use crate::output::Reading;
use crate::{Command, Ending, Failure};

pub const KIND: Kind = Kind {
    name: "smt-lib",
    find: external::find,
    check: |_| Ok(()),
    execution: Execution::Process(Dialect { write, read: |output, _| read(output) }),
};

/// Keeps the names of assertions apart from SMT-LIB's own words and from the problem's symbols.
const NAME_PREFIX: &str = "unit_";

fn write(problem: String, command: &mut Command) -> Result<String, Ending> {
    let mut theory = Theory::new();
    match theory.parse_units(Path::new("problem"), problem.as_bytes()) {
        Ok(units) => translate(&theory, &units).ok_or(Ending::GaveUp),
        Err(error) => Err(Ending::Failed(Failure::of_input(command, error.to_string()))),
    }
}

/// The script for a problem. A premise that cannot be expressed is left out, but a conjecture cannot be.
fn translate(theory: &Theory, units: &[UnitId]) -> Option<String> {
    let mut signature = Signature::of(theory);
    let (mut assertions, mut has_conjecture) = (String::new(), false);
    for &id in units {
        let (unit, name) = (theory.unit(id), theory.name(id));
        let is_conjecture = matches!(unit.role, Role::Conjecture | Role::Question);
        // Several conjectures, each negated, would ask for a proof of just one of them.
        let is_second_conjecture = is_conjecture && std::mem::replace(&mut has_conjecture, true);
        if is_second_conjecture || !name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        {
            return None;
        }
        if theory.term(unit.formula).head().is_declaration() {
            continue;
        }
        let formula = match Translator::formula(theory, &mut signature, unit.formula) {
            Some(formula) if is_conjecture => format!("(not {formula})"),
            Some(formula) => formula,
            None if is_conjecture => return None,
            None => continue,
        };
        _ = writeln!(assertions, "(assert (! {formula} :named {NAME_PREFIX}{name}))");
    }
    Some(format!(
        "(set-option :produce-unsat-cores true)\n{}{assertions}(check-sat)\n(get-unsat-core)\n",
        signature.preamble()
    ))
}

/// Only a solver's first word counts. After an error Z3 goes on without the command that it refused.
fn read(output: &str) -> Reading {
    let (first, rest) = output.trim_start().split_once('\n').unwrap_or_default();
    match first.trim() {
        "unsat" => {
            let core = rest.trim_start().strip_prefix('(').and_then(|it| it.split_once(')'));
            let Some((core, _)) = core else { return Reading::UnfinishedProof };
            let names =
                core.split_whitespace().map(|it| Some(it.strip_prefix(NAME_PREFIX)?.into()));
            match names.collect::<Option<Vec<String>>>() {
                Some(used) => Reading::Answer(Ending::ForeignProof {
                    text: "unsat\n".into(),
                    used: (!used.is_empty()).then_some(used),
                }),
                None => Reading::Error("the solver printed no unsat core".into()),
            }
        }
        "sat" | "unknown" => Reading::NoAnswer(Ending::GaveUp),
        "timeout" => Reading::NoAnswer(Ending::Timeout),
        error if error.starts_with("(error") => {
            Reading::Error("the solver reported an error".into())
        }
        _ => Reading::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translate(problem: &str) -> Option<String> {
        write(problem.into(), &mut Command::default()).ok()
    }

    #[test]
    fn only_unsat_with_a_whole_core_is_an_answer() {
        let used = Some(vec!["p1".into(), "goal".into()]);
        let proof = Reading::Answer(Ending::ForeignProof { used, text: "unsat\n".into() });
        assert_eq!(read("unsat\n(unit_p1 unit_goal)\n"), proof);
        assert_eq!(read("unsat\r\n(\r\nunit_p1\r\nunit_goal\r\n)\r\n"), proof);
        assert_eq!(read("unsat\n(unit_p1 unit_go"), Reading::UnfinishedProof);
        assert_eq!(read("sat\n(error \"no core\")\n"), Reading::NoAnswer(Ending::GaveUp));
        for faulty in ["(error \"line 3\")\nunsat\n(unit_goal)\n", "unsat\n(error \"no core\")\n"] {
            assert!(matches!(read(faulty), Reading::Error(_)), "{faulty}");
        }
    }

    #[test]
    fn a_premise_may_be_left_out_but_a_conjecture_may_not() {
        let choice = "thf(p, type, p: $i > $o). thf(a, ROLE, p @ (@+[X: $i]: (p @ X))).";
        assert!(!translate(&choice.replace("ROLE", "axiom")).unwrap().contains("assert"));
        assert_eq!(translate(&choice.replace("ROLE", "conjecture")), None);
        assert_eq!(translate("fof(a, conjecture, p). fof(b, conjecture, q)."), None);
    }

    #[test]
    fn a_deep_term_does_not_overflow_the_stack() {
        let depth = 5000;
        let problem = format!("fof(a, axiom, p({}c{})).", "f(".repeat(depth), ")".repeat(depth));
        assert!(translate(&problem).unwrap().contains(&")".repeat(depth)));
    }
}
