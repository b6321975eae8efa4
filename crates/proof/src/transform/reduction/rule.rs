//! Extensionality rules: premises that give conditions under which any two things of some kind are equal.

use premisa_tptp::{Binder, FormulaId, Head, Language, Operator, Term, Theory};

/// A larger premise is no rule.
const LARGEST_RULE: usize = 200;
const EQUAL: Head = Head::Operator(Operator::Equal);

/// A premise `![..]: (conditions => left = right)`, or the same with `<=>`. Its sides differ in one variable, and
/// between them hold all its outer variables, so that an equation settles the instance.
pub struct Rule<'a> {
    pub(crate) formula: FormulaId,
    /// How many outer variables it has.
    variables: u32,
    pub(crate) conditions: Vec<Term<'a>>,
    equation: Term<'a>,
}

impl<'a> Rule<'a> {
    /// The rule that a formula states, if any.
    pub fn of(theory: &'a Theory, formula: FormulaId) -> Option<Self> {
        let (mut term, mut variables, mut conditions) = (theory.term(formula), 0, Vec::new());
        if theory.language(formula) != Language::Fof || term.nodes().len() > LARGEST_RULE {
            return None;
        }
        while term.head() == Head::Binder(Binder::Forall) {
            (term, variables) = (term.last_child(), variables + 1);
        }
        while term.head() != EQUAL {
            let (first, second) = (term.children().next()?, term.last_child());
            let (condition, conclusion) = match term.head() {
                Head::Operator(Operator::Iff) if first.head() == EQUAL => (second, first),
                Head::Operator(Operator::Iff | Operator::Implies) => (first, second),
                _ => return None,
            };
            conditions.push(condition);
            term = conclusion;
        }
        Some(Self { formula, variables, conditions, equation: term }).filter(Self::is_extensional)
    }

    /// Whether it looks inside the two things. Rules such as symmetry and injectivity only lead round in circles.
    fn is_extensional(&self) -> bool {
        let (left, right) = (Term::new(&self.equation.nodes()[1..]), self.equation.last_child());
        let differences: Vec<_> =
            left.nodes().iter().zip(right.nodes()).filter(|(one, other)| one != other).collect();
        let [(one, other)] = differences[..] else { return false };
        let heads = || self.conditions.iter().flat_map(|it| it.nodes()).map(|node| node.head());
        let in_equation = |head| self.equation.nodes().iter().any(|node| node.head() == head);
        let mut further = heads().filter(|&it| matches!(it, Head::Symbol(_)) && !in_equation(it));
        let is_plain = further.next().is_some_and(|first| further.all(|it| it == first))
            && heads().all(|it| it != EQUAL);
        let is_compared = |head| matches!(head, Head::Variable(_)) && heads().any(|it| it == head);
        is_compared(one.head())
            && is_compared(other.head())
            && (0..self.variables).all(|level| in_equation(Head::Variable(level)))
            && (is_plain || heads().any(|it| it == Head::Binder(Binder::Forall)))
    }

    /// How many symbols an equation must have for it to fit.
    pub(crate) fn specificity(&self) -> usize {
        self.equation.symbols().count()
    }

    /// Whether it fits equations of any type, with or without a type tag.
    pub fn is_universal(&self) -> bool {
        self.equation.last_child().symbols().count() <= 1
    }

    /// The value of each outer variable with which its equation becomes this one.
    pub(crate) fn bind<'b>(&self, equation: Term<'b>) -> Option<Vec<Term<'b>>> {
        let mut values = vec![None; self.variables as usize];
        let mut pending = vec![(self.equation, equation)];
        while let Some((pattern, term)) = pending.pop() {
            if let Head::Variable(level) = pattern.head() {
                (*values[level as usize].get_or_insert(term) == term).then_some(())?;
            } else {
                let arity = |term: Term<'_>| term.children().count();
                (pattern.head() == term.head() && arity(pattern) == arity(term)).then_some(())?;
                pending.extend(pattern.children().zip(term.children()));
            }
        }
        values.into_iter().collect()
    }
}
