//! Writes a step as a TPTP problem of its own, for a second prover.

use premisa_kernel::{Derivation, Problem};
use premisa_tptp::{FormulaId, Language, Naming, Role, Theory, UnitId, write_term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::falsity::Claim;

/// A formula of the problem or of the proof.
type Formula<'a> = (&'a Theory, FormulaId);

pub(crate) struct Writer<'a> {
    problem: Problem<'a>,
    proof: &'a Theory,
    /// The type declaration of each symbol. The problem's go before the proof's.
    declarations: FxHashMap<&'a str, Formula<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(problem: Problem<'a>, proof: &'a Theory) -> Self {
        let given = problem.units.iter().map(|&(unit, role)| (problem.theory, unit, role));
        let own = proof.units().map(|unit| (proof, unit, proof.unit(unit).role));
        let mut declarations = FxHashMap::default();
        for (theory, unit, _) in given.chain(own).filter(|it| it.2 == Role::Type) {
            let formula = formula_of(theory, unit);
            if let Some(declared) = spellings(formula).next() {
                declarations.entry(declared).or_insert(formula);
            }
        }
        Self { problem, proof, declarations }
    }

    /// A problem that is a theorem only if the step is right. `None` if the step does not claim to be a consequence.
    pub fn problem(&self, derivation: &Derivation<'_>, number: usize) -> Option<String> {
        let (step, theory) = (&derivation.steps[number], self.problem.theory);
        matches!(Claim::of(step), Claim::Consequence | Claim::Axiom).then_some(())?;
        let own = formula_of(self.proof, step.unit);
        let (mut goals, mut premises) = (Vec::new(), Vec::new());
        for parent in step.parents.iter().map(|&it| &derivation.steps[it]) {
            let side = if parent.is_goal { &mut goals } else { &mut premises };
            side.push(formula_of(self.proof, parent.unit));
        }
        let conjectures = self.problem.units.iter().filter(|it| it.1.is_conjecture());
        if step.is_leaf() {
            let origin = step.origin?;
            let is_goal = conjectures.clone().any(|it| it.0 == origin);
            (if is_goal { &mut goals } else { &mut premises }).push(formula_of(theory, origin));
        }
        let (mut negated, mut conclusions) = (Vec::new(), vec![own]);
        if step.is_goal {
            premises.push(own);
            conclusions = goals;
        } else if !goals.is_empty() {
            negated.extend(conjectures.map(|it| formula_of(theory, it.0)));
        }
        let all = || premises.iter().chain(&negated).chain(&conclusions);
        let (mut text, mut seen) = (String::new(), FxHashSet::default());
        let mut pending: Vec<_> =
            all().flat_map(|&it| spellings(it)).map(|it| (it, false)).collect();
        // Sorts are declared before the symbols whose types have them.
        while let Some((spelling, is_return)) = pending.pop() {
            let Some(&declaration) = self.declarations.get(spelling) else { continue };
            if is_return {
                write_unit(&mut text, "type", "", &[declaration]);
            } else if seen.insert(spelling) {
                pending.push((spelling, true));
                pending.extend(spellings(declaration).map(|it| (it, false)));
            }
        }
        premises.iter().for_each(|&it| write_unit(&mut text, "axiom", "", &[it]));
        write_unit(&mut text, "axiom", "~ ", &negated);
        write_unit(&mut text, "conjecture", "", &conclusions);
        Some(text)
    }
}

fn formula_of(theory: &Theory, unit: UnitId) -> Formula<'_> {
    (theory, theory.unit(unit).formula)
}

fn spellings<'a>((theory, formula): Formula<'a>) -> impl Iterator<Item = &'a str> {
    theory.term(formula).symbols().map(|it| theory.symbols().spelling(it))
}

/// Writes the conjunction of some formulas after `sign`, if there are any.
fn write_unit(text: &mut String, role: &str, sign: &str, formulas: &[Formula<'_>]) {
    let language = match formulas.iter().map(|(theory, it)| theory.language(*it)).max() {
        None => return,
        Some(Language::Cnf) => Language::Fof,
        Some(Language::Tcf) => Language::Tff,
        Some(language) => language,
    };
    let parts = formulas.iter().map(|(theory, formula)| {
        let mut part = String::new();
        write_term(&mut part, theory.symbols(), theory.term(*formula), language, Naming::User);
        if role == "type" { part } else { format!("({part})") }
    });
    let (name, body) = (text.len(), parts.collect::<Vec<_>>().join(" & "));
    let body = if sign.is_empty() { body } else { format!("{sign}({body})") };
    *text += &format!("{}(u{name}, {role}, {body}).\n", language.keyword());
}
