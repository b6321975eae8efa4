//! Compares the leaves of a derivation with the formulas that the prover was sent.

use premisa_tptp::lexer::Token;
use premisa_tptp::{
    Binder, FormulaId, Head, Operator, ProblemId, Symbol, SymbolKind, Term, Theory,
};

use crate::derivation::{Derivation, Step};
use crate::reduction::Reduction;
use crate::rejection::Rejection;
use crate::translation::{Label, conjectures, declares};

/// What a prover was sent, apart from declarations.
pub(crate) struct Given<'a> {
    pub theory: &'a Theory,
    pub problem: ProblemId,
    pub labels: Vec<Label>,
    pub reduction: Option<&'a Reduction>,
}

impl<'a> Given<'a> {
    pub fn new(theory: &'a Theory, problem: ProblemId, premises: &[FormulaId]) -> Self {
        let goals = theory.goals(problem).iter().map(|&goal| match theory.is_negated(goal) {
            true => Label::Assumed(theory.unit(goal).formula),
            false => Label::Conjecture,
        });
        let premises = (premises.iter().copied())
            .filter(|&formula| !declares(theory, formula))
            .map(Label::Premise);
        let mut labels: Vec<_> = premises.chain(goals).collect();
        labels.sort_unstable();
        Self { theory, problem, labels, reduction: None }
    }

    pub fn label(&self, name: &str) -> Result<Label, Rejection> {
        Label::parse(name)
            .filter(|label| self.labels.binary_search(label).is_ok())
            .ok_or_else(|| Rejection::NotGiven(name.into()))
    }

    /// Provers reorder literals and turn equations round as they read, so a leaf is compared by its symbols.
    pub fn leaf(
        &self,
        derivation: &Derivation<'_>,
        step: &Step<'_>,
        name: &str,
    ) -> Result<Label, Rejection> {
        let (theory, label) = (self.theory, self.label(name)?);
        let formulas = match label {
            Label::Premise(formula) | Label::Assumed(formula) => vec![formula],
            Label::Conjecture => (conjectures(theory, self.problem).iter())
                .map(|&goal| theory.unit(goal).formula)
                .collect(),
        };
        let reduced = self.reduction.filter(|_| label == Label::Conjecture).map(Reduction::term);
        let terms = formulas.iter().map(|&formula| reduced.unwrap_or_else(|| theory.term(formula)));
        let is_own = |&symbol: &Symbol| theory.symbols().kind(symbol) != SymbolKind::Defined;
        let expected = symbol_set(terms.clone().flat_map(Term::symbols).filter(is_own));
        let essential =
            symbol_set(terms.flat_map(essential_literals).flat_map(Term::symbols).filter(is_own));
        let printed = symbol_set(
            (derivation.formula(step).iter())
                .filter(|word| matches!(word.token, Token::LowerWord | Token::DistinctObject))
                .filter_map(|&word| theory.symbols().from_generated(derivation.spelling(word))),
        );
        // Types may go unprinted, and numbers keep their own spelling.
        let is_typed = formulas.iter().any(|&formula| theory.language(formula).is_typed());
        let within = |part: &[Symbol], whole: &[Symbol]| {
            part.iter().all(|it| whole.binary_search(it).is_ok())
        };
        let agrees = within(&printed, &expected) && (is_typed || within(&essential, &printed));
        let is_forged_false = derivation.is_false(step) && !essential.is_empty();
        let is_assumed_goal = label == Label::Conjecture
            && !matches!(step.role, "conjecture" | "question" | "negated_conjecture");
        if !agrees || is_forged_false || is_assumed_goal {
            return Err(Rejection::Altered(name.into()));
        }
        Ok(label)
    }
}

/// A formula's disjuncts without those of the form `t != t`, which E drops as it reads a clause.
fn essential_literals(formula: Term<'_>) -> Vec<Term<'_>> {
    let (mut pending, mut literals) = (vec![formula], Vec::new());
    while let Some(term) = pending.pop() {
        match term.head() {
            Head::Binder(Binder::Implicit) => pending.push(term.last_child()),
            Head::Operator(Operator::Or) => pending.extend(term.children()),
            Head::Operator(Operator::Not) if is_identity(term.last_child()) => {}
            _ => literals.push(term),
        }
    }
    literals
}

fn is_identity(atom: Term<'_>) -> bool {
    atom.head() == Head::Operator(Operator::Equal)
        && atom.children().all(|side| side.nodes() == atom.last_child().nodes())
}

fn symbol_set(symbols: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
    let mut set: Vec<_> = symbols.collect();
    set.sort_unstable();
    set.dedup();
    set
}
