//! Proofs as graphs of formulas and inferences.
//!
//! A proof holds the user's symbols, which are part of the content of its leaves. It holds no names of units,
//! which change from day to day: its leaves are numbered, and get their names when it is printed.

use std::fmt::Write;
use std::sync::Arc;

use premisa_tptp::{
    Binder, ContentHash, Head, Language, Node, Operator, Role, Symbol, Term, Word, write_spelled,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::formula::{Formula, map_symbols};
use crate::signature::Signature;

/// What a step is inferred from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Parent {
    /// A formula of the problem.
    Leaf(u32),
    /// Another step.
    Step(u32),
}

/// An inferred or introduced formula, or the declaration of a prover's symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub role: Symbol,
    pub formula: Formula,
    pub parents: Vec<Parent>,
    /// TSTP's record of the inference, as a term in which variable `n` stands for parent `n`. It may be empty.
    pub source: Vec<Node>,
    /// The prover's name for each written variable of the formula, if any source refers to them.
    pub variables: Vec<Symbol>,
}

impl Step {
    /// A step with the source `inference(rule, [status(status)], [parents])`.
    pub fn inferred(
        signature: &mut Signature<'_>,
        role: Role,
        formula: Formula,
        (rule, status): (&str, &str),
        parents: Vec<Parent>,
    ) -> Self {
        let mut word = |spelling, size| Node::new(Head::Symbol(signature.intern(spelling)), size);
        let count = parents.len();
        let mut source = vec![word("inference", 6 + count), word(rule, 1)];
        source.extend([list(2), word("status", 2), word(status, 1), list(count)]);
        source.extend((0..count as u32).map(|parent| Node::new(Head::Variable(parent), 1)));
        Self {
            role: signature.intern(role.name()),
            formula,
            parents,
            source,
            variables: Vec::new(),
        }
    }

    /// An axiom with the source `introduced(theory, [rule], [])`.
    pub fn introduced(signature: &mut Signature<'_>, formula: Formula, rule: &str) -> Self {
        let mut word = |spelling, size| Node::new(Head::Symbol(signature.intern(spelling)), size);
        let source =
            vec![word("introduced", 5), word("theory", 1), list(1), word(rule, 1), list(0)];
        let role = signature.intern(Role::Axiom.name());
        Self { role, formula, parents: Vec::new(), source, variables: Vec::new() }
    }

    /// The name of the inference: the first argument of its source.
    pub fn rule(&self) -> Option<Symbol> {
        Term::new(self.source.get(1..).filter(|rest| !rest.is_empty())?).symbols().next()
    }

    fn map_symbols(&mut self, mut map: impl FnMut(Symbol) -> Symbol) {
        self.role = map(self.role);
        map_symbols(&mut self.formula.nodes, &mut map);
        map_symbols(&mut self.source, &mut map);
        self.variables.iter_mut().for_each(|name| *name = map(*name));
    }
}

/// The root of a list whose elements have this many nodes.
fn list(nodes: usize) -> Node {
    Node::new(Head::Operator(Operator::Tuple), 1 + nodes)
}

/// A refutation. Stores keep it, so a change of its fields needs a migration.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Proof {
    spellings: Vec<String>,
    /// Parents come first, and `$false` last.
    steps: Vec<Step>,
}

impl Proof {
    /// The proof with these steps, which from now on needs no signature.
    pub fn new(mut steps: Vec<Step>, signature: &Signature<'_>) -> Self {
        let (mut spellings, mut numbers) = (Vec::new(), FxHashMap::default());
        for step in &mut steps {
            step.map_symbols(|symbol| {
                *numbers.entry(symbol).or_insert_with(|| {
                    spellings.push(signature.spelling(symbol).to_owned());
                    Symbol(spellings.len() as u32 - 1)
                })
            });
        }
        Self { spellings, steps }
    }

    /// Appends the steps as TSTP. Each is named by `prefix` and its number.
    pub fn write(&self, out: &mut String, prefix: &str, leaf_names: &[String]) {
        let spelling = |symbol: Symbol| &*self.spellings[symbol.index()];
        for (number, step) in (1..).zip(&self.steps) {
            let (formula, language) = (step.formula.term(), step.formula.language);
            let _ =
                write!(out, "{}({prefix}{number}, {}, ", language.keyword(), spelling(step.role));
            let has_names = step.variables.len() == written_variables(formula);
            let mut names = step.variables.iter().filter(|_| has_names);
            write_spelled(out, formula, language, &mut |out, word| match word {
                Word::Symbol(symbol) => out.push_str(spelling(symbol)),
                Word::Variable(level) => match names.next() {
                    Some(&name) => out.push_str(spelling(name)),
                    None => _ = write!(out, "X{level}"),
                },
            });
            if !step.source.is_empty() {
                out.push_str(", ");
                let source = Term::new(&step.source);
                write_spelled(out, source, Language::Tff, &mut |out, word| match word {
                    Word::Symbol(symbol) => out.push_str(spelling(symbol)),
                    Word::Variable(parent) => match step.parents[parent as usize] {
                        Parent::Leaf(leaf) => out.push_str(&leaf_names[leaf as usize]),
                        Parent::Step(step) => _ = write!(out, "{prefix}{}", step + 1),
                    },
                });
            }
            out.push_str(").\n");
        }
    }

    pub fn pack(&self) -> PackedProof {
        let bytes = postcard::to_stdvec(self).expect("a proof is plain data");
        PackedProof { checksum: ContentHash::of(&bytes), bytes: bytes.into() }
    }
}

/// How many times a variable is written in the formula's text.
fn written_variables(formula: Term<'_>) -> usize {
    let is_written = |head| match head {
        Head::Binder(binder) => binder != Binder::Implicit,
        head => matches!(head, Head::Variable(_)),
    };
    formula.nodes().iter().filter(|node| is_written(node.head())).count()
}

/// A proof as bytes. A run holds tens of thousands of proofs, and prints few of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PackedProof {
    bytes: Arc<[u8]>,
    checksum: ContentHash,
}

impl PackedProof {
    pub fn is_intact(&self) -> bool {
        ContentHash::of(&self.bytes) == self.checksum
    }

    pub fn unpack(&self) -> Proof {
        postcard::from_bytes(&self.bytes).expect("a stored proof is intact once it is bound")
    }
}
