//! A perfect discrimination tree, which finds the stored terms that generalise a query, with their matchers.
//!
//! A path spells a term in prefix order, with its variables numbered by first occurrence. Terms are shared, so a
//! whole ground argument is one edge.

use rustc_hash::FxHashMap;

use super::{Activation, END, Lists};
use crate::terms::{Term, Terms};

/// An edge is labelled with a kind in the top two bits, and a number.
const SYMBOL: u32 = 0;
const GROUND: u32 = 1 << 30;
const NEW_VARIABLE: u32 = 2 << 30;
const OLD_VARIABLE: u32 = 3 << 30;
const NUMBER: u32 = GROUND - 1;

#[derive(Clone, Copy)]
struct Node {
    /// The label of the edge that leads here.
    label: u32,
    /// The children by variables form a list through `sibling`.
    variable_child: u32,
    sibling: u32,
    /// The first other child. The rest are in the tree's hash map.
    first_child: u32,
    first_label: u32,
    /// A bit for each label in the hash map, to spare most misses.
    filter: u32,
    /// The size of the smallest term below.
    least_size: u32,
    entries: u32,
}

pub(crate) struct DiscriminationTree<T> {
    roots: Vec<u32>,
    nodes: Vec<Node>,
    edges: FxHashMap<(u32, u32), u32>,
    entries: Lists<T>,
    unwritten: Vec<Term>,
}

/// The state of one retrieval.
pub(crate) struct Walk<T> {
    /// The query's subterms that are still to be matched, as lists that share their tails.
    cells: Vec<(Term, u32)>,
    /// The nodes still to be visited, each with its list and, after a new variable, that variable's value.
    choices: Vec<(u32, u32, Term)>,
    size: u32,
    /// At a leaf, the matcher: the value of each variable, in the order of first occurrence.
    pub bindings: Vec<Term>,
    /// At a leaf, its entries.
    pub entries: Vec<(Activation, T)>,
}

impl<T> Default for Walk<T> {
    fn default() -> Self {
        let (cells, choices, bindings, entries) = Default::default();
        Self { cells, choices, size: 0, bindings, entries }
    }
}

impl<T> Walk<T> {
    #[inline]
    fn prepend(&mut self, arguments: &[Term], mut list: u32) -> u32 {
        for &argument in arguments.iter().rev() {
            self.cells.push((argument, list));
            list = self.cells.len() as u32 - 1;
        }
        list
    }
}

#[inline]
fn filter_bit(label: u32) -> u32 {
    1 << (label.wrapping_mul(0x9E37_79B1) >> 27)
}

impl<T: Copy> DiscriminationTree<T> {
    pub fn new() -> Self {
        let (roots, nodes, edges, unwritten) = Default::default();
        Self { roots, nodes, edges, entries: Lists::new(), unwritten }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + 16 * self.edges.len() + self.entries.bytes()
    }

    /// Stores `value` under `term`, which is no variable. An equation is stored both ways round.
    pub fn insert(&mut self, terms: &Terms, term: Term, activation: Activation, value: T) {
        let mut insert = |arguments: &[Term]| {
            let leaf = self.path(terms, term, arguments);
            self.entries.push(&mut self.nodes[leaf as usize].entries, activation, value);
        };
        insert(terms.arguments(term));
        if let Some([left, right]) = terms.sides(term).filter(|_| !terms.is_ground(term)) {
            insert(&[right, left]);
        }
    }

    fn path(&mut self, terms: &Terms, term: Term, arguments: &[Term]) -> u32 {
        let symbol = terms.symbol(term) as usize;
        if symbol >= self.roots.len() {
            self.roots.resize(terms.operators.len(), END);
        }
        if self.roots[symbol] == END {
            self.roots[symbol] = self.new_node(SYMBOL);
        }
        let (mut node, mut variables) = (self.roots[symbol], Vec::new());
        self.unwritten.extend(arguments.iter().rev());
        loop {
            terms.spend(30 + variables.len() as u64);
            let least_size = &mut self.nodes[node as usize].least_size;
            *least_size = terms.size(term).min(*least_size);
            let Some(next) = self.unwritten.pop() else { return node };
            node = if next.is_variable() {
                let label = match variables.iter().position(|&it| it == next) {
                    Some(number) => OLD_VARIABLE | number as u32,
                    None => {
                        variables.push(next);
                        NEW_VARIABLE | (variables.len() as u32 - 1)
                    }
                };
                self.variable_edge(node, label)
            } else if terms.is_ground(next) {
                self.edge(node, GROUND | next.0)
            } else {
                self.unwritten.extend(terms.arguments(next).iter().rev());
                self.edge(node, SYMBOL | terms.symbol(next))
            };
        }
    }

    fn new_node(&mut self, label: u32) -> u32 {
        self.nodes.push(Node {
            label,
            variable_child: END,
            sibling: END,
            first_child: END,
            first_label: END,
            filter: 0,
            least_size: u32::MAX,
            entries: END,
        });
        self.nodes.len() as u32 - 1
    }

    fn variable_edge(&mut self, parent: u32, label: u32) -> u32 {
        let first = self.nodes[parent as usize].variable_child;
        let mut child = first;
        while child != END && self.nodes[child as usize].label != label {
            child = self.nodes[child as usize].sibling;
        }
        if child == END {
            child = self.new_node(label);
            self.nodes[child as usize].sibling = first;
            self.nodes[parent as usize].variable_child = child;
        }
        child
    }

    fn edge(&mut self, parent: u32, label: u32) -> u32 {
        self.child(parent, label).unwrap_or_else(|| {
            let child = self.new_node(label);
            let node = &mut self.nodes[parent as usize];
            if node.first_child == END {
                (node.first_child, node.first_label) = (child, label);
            } else {
                node.filter |= filter_bit(label);
                self.edges.insert((parent, label), child);
            }
            child
        })
    }

    #[inline]
    fn child(&self, parent: u32, label: u32) -> Option<u32> {
        let node = &self.nodes[parent as usize];
        if node.first_label == label {
            Some(node.first_child)
        } else if node.filter & filter_bit(label) == 0 {
            None
        } else {
            self.edges.get(&(parent, label)).copied()
        }
    }

    /// Starts a retrieval of the generalisations of `query`, which is no variable.
    #[inline]
    pub fn start(&self, walk: &mut Walk<T>, terms: &Terms, query: Term) {
        walk.choices.clear();
        walk.cells.clear();
        if let Some(&root) = self.roots.get(terms.symbol(query) as usize).filter(|&&it| it != END) {
            let list = walk.prepend(terms.arguments(query), END);
            walk.choices.push((root, list, Term::NONE));
            walk.size = terms.size(query);
        }
    }

    /// Moves on to the next generalisation, if there is one.
    pub fn advance(&mut self, walk: &mut Walk<T>, terms: &Terms, lasts: &[bool]) -> bool {
        while let Some((place, list, value)) = walk.choices.pop() {
            terms.spend(14);
            let node = &mut self.nodes[place as usize];
            if node.least_size > walk.size {
                continue;
            }
            if value != Term::NONE {
                walk.bindings.truncate((node.label & NUMBER) as usize);
                walk.bindings.push(value);
            }
            if list == END {
                self.entries.collect(&mut node.entries, lasts, &mut walk.entries);
                terms.spend(5 * walk.entries.len() as u64);
                return true;
            }
            let (term, rest) = walk.cells[list as usize];
            let (mut child, has_edges) = (node.variable_child, node.first_child != END);
            while child != END {
                let Node { label, sibling, .. } = self.nodes[child as usize];
                if label < OLD_VARIABLE {
                    walk.choices.push((child, rest, term));
                } else if walk.bindings[(label & NUMBER) as usize] == term {
                    walk.choices.push((child, rest, Term::NONE));
                }
                child = sibling;
            }
            if !has_edges || term.is_variable() {
                continue;
            }
            if let Some(child) = self.child(place, SYMBOL | terms.symbol(term)) {
                let list = walk.prepend(terms.arguments(term), rest);
                walk.choices.push((child, list, Term::NONE));
            }
            if terms.is_ground(term)
                && let Some(child) = self.child(place, GROUND | term.0)
            {
                walk.choices.push((child, rest, Term::NONE));
            }
        }
        false
    }
}
