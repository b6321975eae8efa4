//! Reads the models that Vampire prints: an axiom that lists the domain, and ground literals.

use premisa_tptp::{Binder, FormulaId, Head, Operator, Symbol, Term, Theory};
use rustc_hash::FxHashMap;

use super::interpretation::{Countermodel, Table, Value};

/// The nodes that the check of one formula may visit.
const CHECKING_STEPS: u32 = 2_000_000;
/// The most entries that the table of one symbol may have.
const LARGEST_TABLE: usize = 1 << 16;

/// Why a prover's model is of no use.
#[derive(Debug, thiserror::Error)]
pub enum CountermodelError {
    /// It is not TPTP.
    #[error("the model cannot be read: {0}")]
    Syntax(#[from] premisa_tptp::Error),
    /// It has several sorts, is too large, or is more than a domain and ground literals.
    #[error("the model is not a small table over one domain")]
    Form,
    /// A premise is not known to be true in it, or the goal is not known to be false.
    #[error("the model is no countermodel to its own attempt")]
    Unconfirmed,
}

impl Countermodel {
    /// Reads a countermodel to an attempt that was printed with [`premisa_tptp::Naming::Generated`],
    /// and checks it. An entry that it omits becomes the first element, or false.
    pub fn read(
        text: &str,
        theory: &Theory,
        premises: &[FormulaId],
        goal: FormulaId,
    ) -> Result<Self, CountermodelError> {
        let mut printed = Theory::new();
        let units = printed.parse_units("model".as_ref(), text.as_bytes())?;
        let axioms =
            units.iter().map(|&unit| printed.unit(unit)).filter(|unit| unit.role.is_premise());
        let (domains, facts): (Vec<_>, Vec<_>) = axioms
            .map(|unit| printed.term(unit.formula))
            .partition(|axiom| axiom.head() == Head::Binder(Binder::Forall));
        let [domain] = domains[..] else { return Err(CountermodelError::Form) };
        let elements: Vec<Symbol> = domain.last_child().symbols().collect();
        let size = Value::try_from(elements.len()).ok().filter(|&size| size > 0);

        let model =
            Self { size: size.ok_or(CountermodelError::Form)?, tables: FxHashMap::default() };
        let mut reader = Reader { theory, printed: &printed, elements, model };
        let attempt = premises.iter().chain([&goal]);
        attempt
            .map(|&formula| theory.term(formula))
            .try_for_each(|formula| reader.declare(formula))
            .and_then(|()| reader.fill(&facts))
            .ok_or(CountermodelError::Form)?;

        let model = reader.model;
        let truth = |formula| model.evaluate_within(theory, formula, CHECKING_STEPS);
        let holds = premises.iter().all(|&premise| truth(premise) == Some(true));
        if holds && truth(goal) == Some(false) {
            Ok(model)
        } else {
            Err(CountermodelError::Unconfirmed)
        }
    }
}

struct Reader<'a> {
    theory: &'a Theory,
    /// The model's text, whose symbols have numbers of their own.
    printed: &'a Theory,
    elements: Vec<Symbol>,
    model: Countermodel,
}

impl Reader<'_> {
    /// Gives each symbol of a formula a blank table.
    fn declare(&mut self, formula: Term<'_>) -> Option<()> {
        let mut pending = vec![(formula, true)];
        while let Some((term, is_predicate)) = pending.pop() {
            if let Head::Symbol(symbol) = term.head() {
                let arity = term.children().count();
                let length = usize::from(self.model.size).checked_pow(arity.try_into().ok()?);
                let length = length.filter(|&length| length <= LARGEST_TABLE)?;
                let blank = || Table { arity, is_predicate, values: vec![0; length] };
                self.model.tables.entry(symbol).or_insert_with(blank);
            }
            let has_terms =
                matches!(term.head(), Head::Symbol(_) | Head::Operator(Operator::Equal));
            pending.extend(term.children().map(|child| (child, !has_terms)));
        }
        Some(())
    }

    fn fill(&mut self, facts: &[Term<'_>]) -> Option<()> {
        // Older versions name an element after a constant that denotes it.
        for (value, element) in (0..self.model.size).zip(self.elements.clone()) {
            self.set(element, &[], value)?;
        }
        let mut pending = facts.to_vec();
        while let Some(fact) = pending.pop() {
            match fact.head() {
                Head::Operator(Operator::And) => pending.extend(fact.children()),
                // Tables start out false, and elements are taken to differ.
                Head::Operator(Operator::Not) => {}
                Head::Operator(Operator::Equal) => {
                    self.enter(fact.children().next()?, self.element(fact.last_child())?)?;
                }
                _ => self.enter(fact, 1)?,
            }
        }
        Some(())
    }

    fn enter(&mut self, application: Term<'_>, value: Value) -> Option<()> {
        let Head::Symbol(symbol) = application.head() else { return None };
        let arguments: Option<Vec<_>> = application.children().map(|it| self.element(it)).collect();
        self.set(symbol, &arguments?, value)
    }

    /// Symbols that do not occur in the attempt are ignored.
    fn set(&mut self, printed: Symbol, arguments: &[Value], value: Value) -> Option<()> {
        let symbol = self.theory.symbols().from_generated(self.printed.symbols().spelling(printed));
        let size = self.model.size;
        if let Some(table) = symbol.and_then(|symbol| self.model.tables.get_mut(&symbol)) {
            if table.arity != arguments.len() || !table.is_predicate && value >= size {
                return None;
            }
            let digit = |index, &argument| index * usize::from(size) + usize::from(argument);
            table.values[arguments.iter().fold(0, digit)] = value;
        }
        Some(())
    }

    fn element(&self, term: Term<'_>) -> Option<Value> {
        let place = self.elements.iter().position(|&it| term.head() == Head::Symbol(it))?;
        Some(place as Value)
    }
}
