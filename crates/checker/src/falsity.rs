//! Decides whether a step that has no certificate is false. In any doubt it is not.

use premisa_kernel::{Head, Id, Meaning, Obligation, Record, Step, Symbol};

use crate::countermodel;
use crate::elaborator::{Elaborator, Place, Task, are_siblings, declared_symbols, has_status};
use crate::shape::{symbol, symbols};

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
    pub fn falsify(
        &mut self,
        place: Place<'_>,
        obligation: &Obligation,
        work: u64,
    ) -> Option<String> {
        let (step, steps) = (place.step(), &place.derivation.steps);
        let claim = Some(Claim::of(step))
            .filter(|it| matches!(it, Claim::Consequence | Claim::Extension))?;
        let Obligation { premises, conclusion } = obligation.clone();
        let given = Task { premises, conclusion, facts: Vec::new(), goal: conclusion };
        let (declared, mut introduced) = (declared_symbols(step), Vec::new());
        let absent = self.absent_symbols(&given)?;
        for symbol in symbols(&mut self.kernel.bank, &[conclusion])? {
            let name = place.derivation.reader.spelling(symbol)?;
            let (is_declared, is_absent) = (declared.contains(&name), absent.contains(&symbol));
            let is_skolemised = claim == Claim::Extension && is_absent && !step.parents.is_empty();
            let introducer = self.introducers.get(&symbol).filter(|&&it| it != place.number);
            match (self.kernel.bank.signature(symbol).meaning, introducer.map(|&it| &steps[it])) {
                (Meaning::Given, _) if is_declared => {
                    return Some(format!("{name} is not new: it is a symbol of the problem"));
                }
                _ if declared.iter().filter(|it| **it == name).count() > 1 => {
                    return Some(format!("{name} is not new: the step introduces it twice"));
                }
                // Some provers Skolemise a formula anew for each of its clauses.
                (_, Some(other))
                    if is_absent
                        && !is_declared
                        && !step.parents.is_empty()
                        && are_siblings(other, step) =>
                {
                    return None;
                }
                (_, Some(other)) if is_declared || is_skolemised => {
                    return Some(format!("{name} is not new: step {} introduces it", other.name));
                }
                (Meaning::Free | Meaning::Defined(_), None) if is_absent && place.may_define => {
                    if is_declared
                        && step.parents.is_empty()
                        && self.is_circular(conclusion, symbol)?
                    {
                        return Some(format!("the definition of {name} is circular"));
                    }
                    let is_bystander =
                        step.parents.is_empty() && !declared.is_empty() && !is_declared;
                    introduced.extend((!is_bystander).then_some(symbol));
                }
                _ => {}
            }
        }
        let mut task = given;
        let is_definition =
            |&it: &usize| steps[it].parents.is_empty() && Claim::of(&steps[it]) == Claim::Extension;
        if !has_status(step) && step.parents.iter().any(is_definition) {
            // Such a step may use more of a definition than is stated.
            task = self.unfold_introduced(place, &task)?;
            let mut cited =
                step.parents.iter().zip(&task.premises).filter(|it| is_definition(it.0));
            cited.all(|it| *it.1 == Id::TRUE).then_some(())?;
        }
        let formulas = (&*task.premises, task.conclusion);
        let size = self.within(work, |this| {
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
