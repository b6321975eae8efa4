//! Repeats a chain of inferences on clauses, until the result subsumes the conclusion.
//!
//! A record names the rules and the parents, but not the literals or positions. So each move has many results, and
//! the search goes on from the one that looks most like the conclusion. Each use of a premise gets unknowns of its
//! own, so the bindings along the successful path together are the instances that the kernel needs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use premisa_kernel::{Bank, Head, Id, Ids, Meaning};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::clause::{Calculus, Clause, clausify, embed};
use crate::plan::{Move, Plan};
use crate::unifier::{Lemma, Mark, Unifier};

/// What each move of a plan that is still to make adds to a clause's distance from the conclusion.
const MOVE_COST: usize = 3;
/// What it costs to leave out a move of a plan. That is right where we have merged literals that the prover kept.
const SKIP_COST: usize = 8;
/// The same, for a move that leads closer to the conclusion. It is seldom right.
const NEEDLESS_SKIP_COST: usize = 1000;

/// Finds the lemmas by which `premises` entail `conclusion` along `plan`.
pub(crate) fn replay(
    bank: &mut Bank,
    unifier: &mut Unifier,
    (premises, conclusion): (&[Id], Id),
    plan: &Plan,
) -> Option<Vec<Lemma>> {
    let mut lemmas = Vec::new();
    for goal in clausify(bank, unifier, conclusion, true)? {
        let mut search = Search {
            plan,
            goal: &goal.literals,
            profile: None,
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
            seen: FxHashSet::default(),
            found: None,
        };
        search.run(bank, unifier, premises);
        let mut next = Some(search.found?);
        while let Some(node) = next.map(|it| &mut search.nodes[it]) {
            node.bindings.iter().for_each(|&(unknown, value)| unifier.bind(unknown, value));
            lemmas.append(&mut node.lemmas);
            lemmas.extend(node.side.iter().flat_map(|(all, one)| &all[*one].lemmas).cloned());
            next = node.parent;
        }
        lemmas.extend(goal.lemmas);
    }
    Some(lemmas)
}

/// A clause, and the inference that gave it.
#[derive(Clone, Default)]
struct Node {
    literals: Ids,
    parent: Option<usize>,
    /// The clauses of the premise that was used, and which of them.
    side: Option<(Rc<[Clause]>, usize)>,
    bindings: Vec<(u32, Id)>,
    lemmas: Vec<Lemma>,
    /// How many moves have been made or left out.
    depth: usize,
    /// What the moves that were left out add to `distance`.
    penalty: usize,
    /// How unlike the conclusion it looks.
    distance: usize,
}

struct Search<'a> {
    plan: &'a Plan,
    goal: &'a [Id],
    profile: Option<Profile>,
    nodes: Vec<Node>,
    queue: BinaryHeap<(Reverse<usize>, usize)>,
    seen: FxHashSet<(usize, Ids)>,
    found: Option<usize>,
}

impl Search<'_> {
    /// Ends with `None` as soon as a clause subsumes the goal, or nothing is left to try.
    fn run(&mut self, bank: &mut Bank, unifier: &mut Unifier, premises: &[Id]) -> Option<()> {
        let (plan, mark) = (self.plan, unifier.mark());
        let mut copies = FxHashMap::<_, Rc<[Clause]>>::default();
        let mut copy = |bank: &mut Bank, unifier: &mut Unifier, premise: usize, depth: usize| {
            let clauses = copies.entry((premise, depth)).or_insert_with(|| {
                let clauses =
                    premises.get(premise).and_then(|&it| clausify(bank, unifier, it, false));
                clauses.unwrap_or_default().into()
            });
            Rc::clone(clauses)
        };
        for &start in &plan.starts {
            let clauses = copy(bank, unifier, start, 0);
            for (number, clause) in clauses.iter().enumerate() {
                let (literals, side) = (clause.literals.clone(), Some((clauses.clone(), number)));
                self.add(bank, unifier, mark, Node { literals, side, ..Node::default() })?;
            }
        }
        loop {
            let parent = self.queue.pop()?.1;
            let Node { depth, penalty, ref literals, .. } = self.nodes[parent];
            let main = literals.clone();
            let child = Node { parent: Some(parent), depth: depth + 1, penalty, ..Node::default() };
            let moves = if plan.is_free { &plan.moves } else { &plan.moves[depth..=depth] };
            let first_child = self.nodes.len();
            for &kind in moves {
                let sides = match kind {
                    Move::Infer(it)
                    | Move::Resolve(it)
                    | Move::Simplify(it)
                    | Move::Subsume(it) => copy(bank, unifier, it, depth + 1),
                    Move::Reflect | Move::Factor => Rc::from([Clause::default()]),
                };
                for (number, side) in sides.iter().enumerate() {
                    let sink = &mut |bank: &mut Bank, unifier: &mut Unifier, literals, lemmas| {
                        let side = Some((sides.clone(), number));
                        let node = Node { literals, lemmas, side, ..child.clone() };
                        self.add(bank, unifier, mark, node)
                    };
                    make_move(Calculus { bank, unifier, sink }, kind, &main, side)?;
                }
            }
            if !plan.is_free {
                let distance = self.nodes[parent].distance;
                let has_results = depth == 0 && first_child < self.nodes.len()
                    || self.nodes[first_child..].iter().any(|it| it.distance < distance);
                let penalty = penalty + if has_results { NEEDLESS_SKIP_COST } else { SKIP_COST };
                self.add(bank, unifier, mark, Node { literals: main, penalty, ..child })?;
            }
        }
    }

    fn add(
        &mut self,
        bank: &mut Bank,
        unifier: &mut Unifier,
        start: Mark,
        mut node: Node,
    ) -> Option<()> {
        bank.spend(8 + node.literals.len())?;
        node.literals.retain(|it| *it != Id::FALSE);
        node.literals.sort_unstable();
        node.literals.dedup();
        if node.literals.first() == Some(&Id::TRUE) {
            return Some(());
        }
        let (is_free, length) = (self.plan.is_free, self.plan.moves.len());
        let (is_last, mark) = (!is_free && node.depth == length, unifier.mark());
        let stage = if is_free { 0 } else { node.depth };
        if !is_last && !self.seen.insert((stage, node.literals.clone())) {
            return Some(());
        }
        if (is_free || is_last) && embed(bank, unifier, &node.literals, self.goal) {
            self.found = Some(self.nodes.len());
            node.bindings.extend(unifier.bindings_since(start));
            self.nodes.push(node);
            unifier.undo(mark);
            return None;
        }
        unifier.undo(mark);
        if !is_last {
            let moves = if is_free { node.depth } else { MOVE_COST * (length - node.depth) };
            let is_only_start = node.depth == 0 && !is_free;
            node.distance = if is_only_start { 0 } else { self.distance(bank, &node.literals)? };
            self.queue.push((Reverse(node.distance + moves + node.penalty), self.nodes.len()));
            node.bindings.extend(unifier.bindings_since(start));
            self.nodes.push(node);
        }
        Some(())
    }

    fn distance(&mut self, bank: &mut Bank, literals: &[Id]) -> Option<usize> {
        let goal = match &self.profile {
            Some(known) => known,
            None => self.profile.insert(profile(bank, self.goal)?),
        };
        let counts = profile(bank, literals)?.into_iter().zip(goal);
        Some(counts.map(|(own, &goal)| usize::from(own.abs_diff(goal))).sum())
    }
}

fn make_move(mut calculus: Calculus<'_>, kind: Move, main: &[Id], side: &Clause) -> Option<()> {
    match kind {
        Move::Infer(_) => {
            calculus.resolve(main, side, false)?;
            calculus.superpose(main, &side.literals, Unifier::ALL)?;
            calculus.superpose(&side.literals, main, Unifier::ALL)
        }
        Move::Resolve(_) => calculus.resolve(main, side, false),
        Move::Simplify(_) => {
            calculus.superpose(main, &side.literals, side.unknowns.clone())?;
            calculus.resolve(main, side, true)
        }
        Move::Subsume(_) => calculus.resolve(main, side, true),
        Move::Reflect => calculus.reflect(main),
        Move::Factor => calculus.factor(main),
    }
}

/// How often each symbol stands at each argument of each other symbol, hashed. All variables count as one symbol.
type Profile = [u8; 256];

fn profile(bank: &mut Bank, literals: &[Id]) -> Option<Profile> {
    let mut counts = [0u8; 256];
    let mut pending: Vec<_> = literals.iter().map(|&it| (it, u32::from(it.is_negated()))).collect();
    while let Some((id, place)) = pending.pop() {
        bank.spend(1)?;
        let (label, is_ordered) = match bank.head(id) {
            Head::Apply(it) if matches!(bank.signature(it).meaning, Meaning::Witness(_)) => {
                (0, None)
            }
            Head::Apply(symbol) => (symbol.0 + 2, Some(1)),
            Head::Equal => (1, Some(0)),
            _ => (0, None),
        };
        let hash = (place.wrapping_mul(0x85EB_CA6B) ^ label).wrapping_mul(0x9E37_79B1);
        let count = &mut counts[(hash >> 24) as usize];
        *count = count.saturating_add(1);
        if let Some(step) = is_ordered {
            let children = bank.children(id).iter().zip(0..);
            pending
                .extend(children.map(|(&child, position)| (child, (label << 4) + position * step)));
        }
    }
    Some(counts)
}
