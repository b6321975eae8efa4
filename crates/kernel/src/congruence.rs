//! Congruence closure: decides whether a ground clause is valid by the laws of equality alone.

use rustc_hash::FxHashMap;

use crate::bank::{Bank, Head, Id, Ids, Meaning};

/// A union-find structure. Each term or atom that is no key stands for its own class.
#[derive(Default)]
struct Classes(FxHashMap<Id, Id>);

impl Classes {
    fn find(&mut self, id: Id) -> Id {
        let mut root = id;
        while let Some(&next) = self.0.get(&root) {
            root = next;
        }
        let mut member = id;
        while member != root {
            member = self.0.insert(member, root).unwrap_or(root);
        }
        root
    }

    /// Says whether the classes were different.
    fn merge(&mut self, one: Id, other: Id) -> bool {
        let (one, other) = (self.find(one), self.find(other));
        one != other && self.0.insert(one, other).is_none()
    }
}

impl Bank {
    /// Whether it contradicts the laws of equality that all these literals are false.
    pub fn is_congruence_tautology(&mut self, clause: &[Id]) -> Option<bool> {
        let (mut classes, mut apart) = (Classes::default(), vec![(Id::TRUE, Id::FALSE)]);
        let mut nodes = Vec::new();
        for &literal in clause {
            let is_assumed = literal.is_negated();
            match (self.head(literal), self.children(literal)) {
                (Head::Equal, &[left, right]) if is_assumed => _ = classes.merge(left, right),
                (Head::Equal, &[left, right]) => apart.push((left, right)),
                _ => _ = classes.merge(literal.positive(), Id::FALSE.negated_if(is_assumed)),
            }
            nodes.push(literal.positive());
        }
        let applications = self.applications(nodes)?;
        let mut is_growing = true;
        let mut seen = FxHashMap::default();
        while is_growing {
            if apart.iter().any(|&(left, right)| classes.find(left) == classes.find(right)) {
                return Some(true);
            }
            is_growing = false;
            seen.clear();
            for &node in &applications {
                self.spend(3 + self.children(node).len())?;
                let roots: Ids = self.children(node).iter().map(|&it| classes.find(it)).collect();
                let twin = *seen.entry((self.head(node), roots)).or_insert(node);
                is_growing |= twin != node && classes.merge(node, twin);
            }
        }
        let mut values = FxHashMap::default();
        Some(applications.into_iter().any(|node| {
            let Head::Apply(symbol) = self.head(node) else { return false };
            matches!(self.signature(symbol).meaning, Meaning::Numeral | Meaning::Object)
                && self.are_distinct(node, *values.entry(classes.find(node)).or_insert(node))
        }))
    }

    /// The applications in some atoms, each once and after its arguments.
    fn applications(&mut self, mut pending: Vec<Id>) -> Option<Vec<Id>> {
        let mut found = Vec::new();
        while let Some(node) = pending.pop() {
            self.spend(1)?;
            match self.head(node) {
                Head::Apply(_) => found.push(node),
                Head::Equal => {}
                _ => continue,
            }
            pending.extend(self.children(node));
        }
        found.sort_unstable();
        found.dedup();
        Some(found)
    }
}
