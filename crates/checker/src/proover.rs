//! The rules of the ProoVer competition that go beyond logic.
//!
//! A premise is cited by its name. A step with a note `skolemize(Var, sk(...))` is its parent with that variable
//! replaced by that term, whose symbol is new and whose arguments are exactly the universal variables in scope.

use premisa_kernel::{Bank, Derivation, Problem, Record, Records, Step};
use premisa_tptp::lexer::{Token, tokens};
use premisa_tptp::{Binder, Head, Node, Operator, Symbol, Term, Theory, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::elaborator::{declared_symbols, has_status};

/// For each step that breaks a rule, how it does.
pub(crate) fn violations<'a>(
    bank: &mut Bank,
    derivation: &mut Derivation<'a>,
    problem: Problem<'a>,
    (proof, records): (&'a Theory, &Records<'a>),
) -> FxHashMap<usize, String> {
    let (theory, Derivation { steps, order, reader }) = (problem.theory, derivation);
    let names: FxHashSet<_> = problem.units.iter().map(|it| theory.name(it.0)).collect();
    let symbols =
        problem.units.iter().flat_map(|it| theory.term(theory.unit(it.0).formula).symbols());
    let mut taken: FxHashSet<_> = symbols.map(|it| theory.symbols().spelling(it)).collect();
    // Vampire writes the same notes by rules of its own, and is known by its inferences without a status.
    let is_inference = |it: &&Step<'_>| it.source.is_some_and(|it| it.word() == "inference");
    let is_vampire = !steps.iter().filter(is_inference).all(has_status);
    let mut found = FxHashMap::default();
    for &number in order.iter() {
        let step = &steps[number];
        if let Some(name) = step.cited_name().filter(|it| !step.is_goal && !names.contains(&**it)) {
            found.insert(number, format!("the problem has no formula {name}"));
        }
        let Some(notes) =
            step.source.filter(|it| it.word() == "inference").and_then(|it| it.arguments().nth(1))
        else {
            continue;
        };
        let replaced = notes
            .all("skolemize")
            .filter_map(|note| note.arguments().next().zip(note.arguments().nth(1)));
        let replaced: Vec<_> = replaced.map(|(variable, term)| (variable.word(), term)).collect();
        let mut judge = || {
            let is_esa =
                notes.all("status").flat_map(Record::arguments).any(|it| it.word() == "esa");
            let (&[parent], true) = (&*step.parents, is_esa && step.rule() == "skolemize") else {
                return Err("it needs the rule `skolemize`, the status `esa` and one parent".into());
            };
            for name in replaced.iter().map(|it| it.1.word()) {
                if !declared_symbols(step).contains(&name) {
                    return Err(format!("`new_symbols` does not list {name}"));
                } else if !taken.insert(name) {
                    return Err(format!("{name} is not new"));
                }
            }
            if is_vampire || step.formula.is_none() {
                return Ok(());
            }
            let (unit, formula) = (steps[parent].unit, proof.unit(steps[parent].unit).formula);
            let mut rewriter = Rewriter {
                proof,
                names: bound_names(records.text(unit.0 as usize)).into_iter(),
                replaced: replaced.clone(),
                scope: Vec::new(),
            };
            let mut nodes = Vec::new();
            rewriter.rewrite(proof.term(formula), Some(true), 0, &mut nodes)?;
            if let Some((variable, _)) = rewriter.replaced.first() {
                return Err(format!("its parent has no existential variable {variable}"));
            }
            let expected =
                reader.read_term(bank, proof, Term::new(&nodes), proof.language(formula));
            let is_same = expected == step.formula || bank.spend(0).is_none();
            is_same.then_some(()).ok_or("it is not its parent with the Skolem term put in".into())
        };
        if !replaced.is_empty()
            && let Err(reason) = judge()
        {
            found.insert(number, reason);
        }
    }
    found
}

/// The variables of a unit's quantifiers, from left to right.
fn bound_names(unit: &str) -> Vec<&str> {
    let (mut lexer, mut names) = (tokens(unit.as_bytes()), Vec::new());
    let (mut previous, mut is_in_list) = (Token::End, false);
    while let Some(Ok(token)) = lexer.next() {
        match token {
            Token::OpenList => is_in_list = matches!(previous, Token::Forall | Token::Exists),
            Token::CloseList => is_in_list = false,
            Token::UpperWord if is_in_list => names.push(&unit[lexer.span()]),
            _ => {}
        }
        previous = token;
    }
    names
}

/// What a variable of the parent becomes.
enum Image {
    /// A variable of this level.
    Variable { level: u32, is_universal: bool },
    /// A Skolem term, whose symbol need not be in the proof if the variable is unused.
    Skolem(Option<Symbol>, Vec<u32>),
}

struct Rewriter<'a, 'r> {
    proof: &'a Theory,
    names: std::vec::IntoIter<&'a str>,
    /// The variables that are still to replace, with their terms.
    replaced: Vec<(&'r str, Record<'r>)>,
    scope: Vec<(&'a str, Image)>,
}

impl Rewriter<'_, '_> {
    /// `polarity` is `None` inside an equivalence. `level` counts the quantifiers that are kept.
    fn rewrite(
        &mut self,
        term: Term<'_>,
        polarity: Option<bool>,
        level: u32,
        out: &mut Vec<Node>,
    ) -> Result<(), String> {
        with_stack(|| match term.head() {
            Head::Variable(own) => match &self.scope[own as usize] {
                (_, Image::Variable { level, .. }) => {
                    out.push(Node::new(Head::Variable(*level), 1));
                    Ok(())
                }
                (name, Image::Skolem(symbol, levels)) => {
                    let symbol = symbol
                        .ok_or_else(|| format!("it does not put the Skolem term for {name}"))?;
                    out.push(Node::new(Head::Symbol(symbol), 1 + levels.len()));
                    out.extend(levels.iter().map(|&it| Node::new(Head::Variable(it), 1)));
                    Ok(())
                }
            },
            Head::Binder(binder) => {
                let name = if binder == Binder::Implicit {
                    ""
                } else {
                    self.names.next().unwrap_or_default()
                };
                let is_universal = polarity != Some(binder == Binder::Exists);
                let position = self.replaced.iter().position(|it| it.0 == name && !is_universal);
                if let Some((_, skolem)) = position.map(|it| self.replaced.remove(it)) {
                    self.scope.push((name, self.skolem_term(name, skolem)?));
                    self.rewrite(term.last_child(), polarity, level, out)?;
                } else {
                    self.scope.push((name, Image::Variable { level, is_universal }));
                    Node::write(out, term.head(), |out| {
                        term.children()
                            .try_for_each(|it| self.rewrite(it, polarity, level + 1, out))
                    })?;
                }
                self.scope.pop();
                Ok(())
            }
            head => Node::write(out, head, |out| {
                term.children().enumerate().try_for_each(|(position, child)| {
                    use Operator::{Iff, ImpliedBy, Implies, Nand, Nor, Not, Xor};
                    let polarity = match (head, position) {
                        (Head::Operator(Iff | Xor), _) => None,
                        (Head::Operator(Not | Nor | Nand), _)
                        | (Head::Operator(Implies), 0)
                        | (Head::Operator(ImpliedBy), 1) => polarity.map(|it| !it),
                        _ => polarity,
                    };
                    self.rewrite(child, polarity, level, out)
                })
            }),
        })
    }

    fn skolem_term(&self, variable: &str, term: Record<'_>) -> Result<Image, String> {
        let mut universals = FxHashMap::default();
        for (name, image) in &self.scope {
            if let Image::Variable { level, is_universal: true } = *image {
                universals.insert(*name, level);
            }
        }
        let levels: Option<_> = term.arguments().map(|it| universals.remove(it.word())).collect();
        let levels = levels.filter(|_| universals.is_empty()).ok_or_else(|| {
            format!(
                "the Skolem term for {variable} must take exactly the universal variables in scope"
            )
        })?;
        let symbols = self.proof.symbols();
        Ok(Image::Skolem(symbols.find(term.word()).or_else(|| symbols.find(&term.name())), levels))
    }
}
