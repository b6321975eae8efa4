//! Checks the formulas that a prover brings in without parents.
//!
//! Each must be true by itself, or define a fresh symbol: one that no leaf has, and that enters the proof nowhere
//! else. Definitions must not be circular. They are removed one by one, each when no other one mentions its symbol.

use premisa_tptp::{Binder, Head, Node, Operator, Symbol, SymbolKind, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::equivalence::{Sorts, are_variants};
use super::evaluation::is_true;
use super::normal_form::{Form, Kind, NormalForms};
use super::parents;
use crate::formula::{application, copy_with};
use crate::rejection::Rejection;
use crate::signature::Signature;
use crate::tstp::{Annotated, Origin};

/// Vampire adds its answer predicate to a question in this step, and defines it afterwards.
const ANSWER_RULE: &str = "answer_literal_injection";

type SymbolSet = FxHashSet<Symbol>;

/// `order` holds the places of the units that the refutation uses, parents first.
pub(super) fn check_introduced(
    units: &[Annotated<'_>],
    order: &[usize],
    signature: &Signature<'_>,
) -> Result<(), Rejection> {
    let unfounded = |unit: &Annotated<'_>| Rejection::Unfounded(unit.name.to_string());
    let used = || order.iter().map(|&place| &units[place]);
    if used().all(|unit| unit.origin != Origin::Introduced) {
        return Ok(());
    }
    let fresh = fresh_symbols(units, order, signature);
    let (mut definitions, mut mentions) = (Vec::new(), FxHashMap::<_, usize>::default());
    for unit in used().filter(|unit| unit.origin == Origin::Introduced) {
        let (mut forms, formula) = (NormalForms::new(signature), unit.step.formula.term());
        let form = forms.add(formula);
        let mut defined = defined_symbols(&forms, form);
        defined.extend(witness(&forms, form));
        defined.retain(|symbol| fresh.contains(symbol));
        if !unit.is_readable {
            return Err(unfounded(unit));
        } else if defined.is_empty() && is_true(&forms, form) {
            continue;
        }
        let options = defined.into_iter().map(|symbol| vec![symbol]);
        let options: Vec<_> = options.chain(skolem_symbols(formula, &fresh, signature)).collect();
        let mentioned: SymbolSet = formula.symbols().filter(|it| fresh.contains(it)).collect();
        mentioned.iter().for_each(|&symbol| *mentions.entry(symbol).or_default() += 1);
        definitions.push((unit, options, mentioned));
    }
    definitions.reverse();
    while let Some(&(first, ..)) = definitions.first() {
        let count = definitions.len();
        definitions.retain(|(_, options, mentioned)| {
            let is_last = options.iter().any(|defined| defined.iter().all(|it| mentions[it] == 1));
            for symbol in mentioned.iter().filter(|_| is_last) {
                mentions.entry(*symbol).and_modify(|count| *count -= 1);
            }
            !is_last
        });
        if definitions.len() == count {
            let hopeless = definitions.iter().find(|(_, options, _)| options.is_empty());
            return Err(unfounded(hopeless.map_or(first, |&(unit, ..)| unit)));
        }
    }
    Ok(())
}

/// The symbols that enter the proof only through introduced formulas. Skolem symbols enter through an inference.
fn fresh_symbols(units: &[Annotated<'_>], order: &[usize], signature: &Signature<'_>) -> SymbolSet {
    let symbols = |place: usize| units[place].step.formula.term().symbols();
    let of = |origin: fn(&Origin<'_>) -> bool| {
        order.iter().filter(move |&&it| origin(&units[it].origin)).flat_map(|&it| symbols(it))
    };
    let mut fresh: SymbolSet = of(|origin| *origin == Origin::Introduced).collect();
    fresh.retain(|&symbol| signature.kind(symbol) == SymbolKind::Plain);
    of(|origin| matches!(origin, Origin::Leaf(_))).for_each(|symbol| _ = fresh.remove(&symbol));
    let mut held = vec![Vec::new(); units.len()];
    for &place in order {
        held[place] = symbols(place).filter(|symbol| fresh.contains(symbol)).collect();
        held[place].sort_unstable();
        held[place].dedup();
        let unit = &units[place];
        let is_answer = unit.step.rule().is_some_and(|it| signature.spelling(it) == ANSWER_RULE);
        if unit.origin == Origin::Inferred && !is_answer {
            let is_inherited = |symbol: &Symbol| {
                parents(unit)
                    .any(|it| !units[it].is_readable || held[it].binary_search(symbol).is_ok())
            };
            held[place].iter().filter(|it| !is_inherited(it)).for_each(|it| _ = fresh.remove(it));
        }
    }
    fresh
}

/// The symbols that can each be given a meaning with which the formula is true, whatever the others mean.
fn defined_symbols(forms: &NormalForms<'_>, formula: Form) -> Vec<Symbol> {
    let occurrences = |symbol, form| {
        forms.parts(form).filter(|&it| forms.kind(it) == Kind::Symbol(symbol)).count()
    };
    let cases = forms.operands(Operator::And, formula);
    let defined_by = |case: Form| {
        let literals = forms.operands(Operator::Or, without_quantifiers(forms, case));
        let heads = literals.into_iter().flat_map(|literal| heads(forms, literal));
        heads.filter(|&symbol| occurrences(symbol, case) == 1).collect::<Vec<_>>()
    };
    match cases[..] {
        [only] => defined_by(only),
        // `(c => d = s) & (~c => d = t)`, or `(d => f) & (f => d)`.
        [first, second] => {
            let mut both = defined_by(first);
            let seconds = defined_by(second);
            both.retain(|&it| seconds.contains(&it) && are_exclusive(forms, it, first, second));
            both
        }
        _ => Vec::new(),
    }
}

fn without_quantifiers(forms: &NormalForms<'_>, form: Form) -> Form {
    match forms.kind(form) {
        Kind::Binder(Binder::Forall, _) => forms.children(form)[0],
        _ => form,
    }
}

/// The symbols that a literal settles: its predicate, or a side `d(X, Y)` of an equation whose other side has no
/// further free variable.
fn heads(forms: &NormalForms<'_>, literal: Form) -> Vec<Symbol> {
    let (atom, is_positive) = forms.unsigned(literal);
    let defines = |side: Form, other: Form| {
        let Kind::Symbol(symbol) = forms.kind(side) else { return None };
        let parameters: FxHashSet<_> = forms.children(side).iter().copied().collect();
        let blocks: FxHashSet<_> = (forms.parts(other))
            .filter_map(|it| {
                if let Kind::Binder(_, block) = forms.kind(it) { Some(block) } else { None }
            })
            .collect();
        let is_settled = |form| match forms.kind(form) {
            Kind::Variable(it) => {
                parameters.contains(&form) || blocks.contains(&forms.variables[it].block)
            }
            _ => true,
        };
        let is_variable = |&form: &Form| matches!(forms.kind(form), Kind::Variable(_));
        (parameters.iter().all(is_variable) && forms.parts(other).all(is_settled)).then_some(symbol)
    };
    match (forms.kind(atom), forms.children(atom)) {
        (Kind::Symbol(symbol), _) => vec![symbol],
        (Kind::Operator(Operator::Equal), &[left, right])
            if is_positive || forms.is_equivalence(atom) =>
        {
            defines(left, right).into_iter().chain(defines(right, left)).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether two cases of the definition of `symbol` have opposite guards, as far as their signed atoms show.
fn are_exclusive(forms: &NormalForms<'_>, symbol: Symbol, first: Form, second: Form) -> bool {
    let guard_atoms = |case: Form, sign: bool| {
        let mut pending = forms.operands(Operator::Or, without_quantifiers(forms, case));
        pending.retain(|&literal| !heads(forms, literal).contains(&symbol));
        let mut atoms = Vec::new();
        while let Some(form) = pending.pop() {
            match forms.kind(form) {
                Kind::Operator(Operator::And | Operator::Or)
                | Kind::Binder(Binder::Forall | Binder::Exists, _) => {
                    pending.extend(forms.children(form))
                }
                _ => {
                    let (atom, is_positive) = forms.unsigned(form);
                    atoms.push((forms.shape(atom), is_positive == sign));
                }
            }
        }
        atoms.sort_unstable();
        atoms
    };
    let atoms = guard_atoms(first, true);
    !atoms.is_empty() && atoms == guard_atoms(second, false)
}

/// The symbol `w` of an axiom of extensionality, `F = G | F @ w(F, G) != G @ w(F, G)`, or of choice,
/// `~ (P @ X) | P @ w(P)`, in which `F`, `G`, `P` and `X` are variables.
fn witness(forms: &NormalForms<'_>, formula: Form) -> Option<Symbol> {
    let is_variable = |form: Form| matches!(forms.kind(form), Kind::Variable(_));
    let operands = |operator, form| match *forms.children(form) {
        [left, right] if forms.kind(form) == Kind::Operator(operator) => Some([left, right]),
        _ => None,
    };
    let mut literals = operands(Operator::Or, formula)?.map(|it| forms.unsigned(it));
    literals.sort_by_key(|&(_, is_positive)| is_positive);
    let [(negative, false), (positive, true)] = literals else { return None };
    let (functions, term) = if let Some(sides) = operands(Operator::Equal, positive) {
        let [left, right] =
            operands(Operator::Equal, negative)?.map(|it| operands(Operator::Apply, it));
        let ([one, term], [other, same]) = (left?, right?);
        (term == same && [[one, other], [other, one]].contains(&sides)).then_some((sides, term))?
    } else {
        let ([one, any], [same, term]) =
            (operands(Operator::Apply, negative)?, operands(Operator::Apply, positive)?);
        (one == same && is_variable(any)).then_some(([one; 2], term))?
    };
    let Kind::Symbol(symbol) = forms.kind(term) else { return None };
    functions
        .iter()
        .all(|it| is_variable(*it) && forms.children(term).contains(it))
        .then_some(symbol)
}

/// The Skolem symbols of a choice axiom `![X]: ((?[Y]: f(X, Y)) => f(X, sk(X)))`, if the formula is one.
fn skolem_symbols(
    formula: Term<'_>,
    fresh: &SymbolSet,
    signature: &Signature<'_>,
) -> Option<Vec<Symbol>> {
    let (mut body, mut outer) = (formula, 0);
    while body.head() == Head::Binder(Binder::Forall) {
        (body, outer) = (body.last_child(), outer + 1);
    }
    (body.head() == Head::Operator(Operator::Implies)).then_some(())?;
    let (existential, instance) = (body.children().next()?, body.last_child());
    let mut skolems: Vec<_> = instance.symbols().filter(|it| fresh.contains(it)).collect();
    skolems.sort_unstable();
    skolems.dedup();
    skolems.retain(|&symbol| existential.symbols().all(|it| it != symbol));
    let is_free = |term: &Term<'_>| matches!(term.head(), Head::Variable(level) if level < outer);
    let free: FxHashSet<_> = existential.subterms().filter(is_free).collect();
    // The instance, with a variable in place of each Skolem term that depends on all free variables.
    let (mut general, count) = (Vec::new(), skolems.len() as u32);
    copy_with(&mut general, instance, &mut |out, term| {
        let level = match (term.head(), application(term)) {
            (Head::Variable(level), _) if level >= outer => Some(level + count),
            (_, Some((symbol, arguments))) if free.iter().all(|it| arguments.contains(it)) => {
                skolems.binary_search(&symbol).ok().map(|place| outer + place as u32)
            }
            _ => None,
        };
        level.inspect(|&level| out.push(Node::new(Head::Variable(level), 1))).is_some()
    });
    let bound = |mut nodes: Vec<Node>, binder, count| {
        (0..count).for_each(|_| nodes.insert(0, Node::new(Head::Binder(binder), nodes.len() + 1)));
        nodes
    };
    let before = bound(existential.nodes().to_vec(), Binder::Forall, outer);
    let after = bound(bound(general, Binder::Exists, count), Binder::Forall, outer);
    are_variants(Term::new(&before), Term::new(&after), signature, Sorts::Ignored)
        .then_some(skolems)
}
