//! Decides whether a step that has no certificate is false. In any doubt it is not.

use premisa_kernel::{Head, Id, Meaning, Obligation, Record, Step, Symbol};

use crate::countermodel;
use crate::elaborator::{Elaborator, Place, declared_symbols};
use crate::shape::{symbol, symbols};

/// The work that the search for a countermodel gets.
const COUNTERMODEL_WORK: u64 = 1_500_000;
/// Vampire gives these no status, though they only keep satisfiability.
const NOT_CONSEQUENCES: [&str; 7] =
    ["flip", "splitting", "proxy", "erasure", "answer", "sort_", "fool"];

/// What a step says of its conclusion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    /// It follows from the parents.
    Consequence,
    /// It follows once the step's new symbols have suitable meanings.
    Extension,
    /// It holds in some theory.
    Axiom,
    /// Something else, or nothing that we know.
    Other,
}

impl Claim {
    pub fn of(step: &Step<'_>) -> Self {
        let Some(source) = step.source.filter(|_| !step.is_leaf()) else {
            return Self::Consequence;
        };
        let rule = step.rule();
        if source.word() == "introduced" {
            let is_definition = rule.contains("definition") || rule.contains("choice");
            return if is_definition { Self::Extension } else { Self::Axiom };
        }
        let is_known = source.word() == "inference" || source.is_name();
        if !is_known || source.all("assumptions").next().is_some() {
            return Self::Other;
        }
        let mut claim = Self::Consequence;
        for inference in source.all("inference") {
            let mut arguments = inference.arguments();
            let rule = arguments.next().map_or("", Record::word);
            let notes = arguments.next().into_iter().flat_map(|it| it.all("status"));
            match notes.flat_map(Record::arguments).next().map(Record::word) {
                Some("thm" | "cth" | "ceq" | "eqv") => {}
                Some("esa") | None if rule.contains("skolem") => claim = Self::Extension,
                None if !NOT_CONSEQUENCES.iter().any(|it| rule.contains(it)) => {}
                _ => return Self::Other,
            }
        }
        claim
    }
}

impl Elaborator {
    /// Why an obligation of a step cannot be met, if that can be shown.
    pub fn falsify(&mut self, place: Place<'_>, obligation: &Obligation) -> Option<String> {
        let (step, steps) = (place.step(), &place.derivation.steps);
        let claim = Some(Claim::of(step))
            .filter(|it| matches!(it, Claim::Consequence | Claim::Extension))?;
        let (bank, conclusion) = (&mut self.kernel.bank, obligation.conclusion);
        let (old, own) = (symbols(bank, &obligation.premises)?, symbols(bank, &[conclusion])?);
        let declared = declared_symbols(step);
        let (mut premises, mut introduced) = (obligation.premises.to_vec(), Vec::new());
        for &symbol in old.iter().chain(&own) {
            let name = place.derivation.reader.spelling(symbol)?;
            let (is_declared, is_old) =
                (declared.contains(&name), old.binary_search(&symbol).is_ok());
            let introducer = self.introducers.get(&symbol).filter(|&&it| it != place.number);
            match (bank.signature(symbol).meaning, introducer.map(|&it| &steps[it])) {
                (Meaning::Given, _) if is_declared => {
                    return Some(format!("{name} is not new: it is a symbol of the problem"));
                }
                // Some provers Skolemise a formula anew for each of its clauses.
                (_, Some(other))
                    if !is_old && !step.parents.is_empty() && other.parents == step.parents =>
                {
                    return None;
                }
                (_, Some(other)) if is_declared => {
                    return Some(format!("{name} is not new: step {} introduces it", other.name));
                }
                (_, Some(other)) => premises.extend(other.formula),
                (Meaning::Free | Meaning::Defined(_), None) if !is_old && place.may_define => {
                    introduced.push(symbol)
                }
                _ => {}
            }
        }
        if claim == Claim::Extension && step.parents.is_empty() {
            let is_named = |it: &&Symbol| {
                place.derivation.reader.spelling(**it).is_some_and(|it| declared.contains(&it))
            };
            for &defined in introduced.iter().filter(is_named) {
                if self.is_circular(conclusion, defined)? {
                    let name = place.derivation.reader.spelling(defined)?;
                    return Some(format!("the definition of {name} is circular"));
                }
            }
        }
        let formulas = (&*premises, conclusion);
        let size = self.within(COUNTERMODEL_WORK, |this| {
            countermodel::find(&mut this.kernel, &mut this.solver, formulas, &introduced)
        })?;
        let failure = match (step.is_leaf(), step.parents.is_empty(), introduced.is_empty()) {
            (true, ..) => "it differs from the problem's formula",
            (_, true, _) => {
                "it is no definition, since it can be false whatever its new symbols mean"
            }
            (.., true) => "its parents are true and it is false",
            _ => "its parents are true and it is false, whatever its new symbols mean",
        };
        Some(format!("{failure}, in a model of size {size}"))
    }

    /// Whether one side of an equation or equivalence has `defined` at its root, and the other depends on it.
    fn is_circular(&mut self, formula: Id, defined: Symbol) -> Option<bool> {
        let bank = &mut self.kernel.bank;
        let matrix = bank.prefix(formula).1;
        let is_explicit = matches!(bank.head(matrix), Head::Iff | Head::Equal);
        let (true, &[one, other]) = (is_explicit, bank.children(matrix)) else {
            return Some(false);
        };
        let body =
            [(one, other), (other, one)].into_iter().find(|it| symbol(bank, it.0) == Some(defined));
        body.map_or(Some(false), |it| bank.depends_on(it.1, defined))
    }
}
