//! The counts at the top of the report. Each problem is in exactly one group, so that they add up.

use std::fmt::Write;

use premisa_proof::Status;
use premisa_store::{Change, ProblemResult, Snapshot, Summary};

/// The groups that are shown even if they are empty: each one's key, its title, and whether it is proved.
const USUAL: [(&str, &str, bool); 5] = [
    ("kept", "as before", true),
    ("new", "new", true),
    ("repaired", "repaired", true),
    ("lost", "lost", false),
    ("open", "still open", false),
];

/// The number of problems in one group.
pub struct Card {
    pub key: String,
    pub title: String,
    pub count: usize,
    is_proved: bool,
}

pub struct Totals {
    pub cards: Vec<Card>,
    /// How the last run's number of proofs has become this run's.
    pub balance: Option<String>,
}

/// The key of a problem's group. An unusual status is a group of its own.
pub fn group(result: &ProblemResult) -> String {
    match (result.change, result.status) {
        (Some(Change::Lost), status) if !status.is_proof() => "lost".into(),
        (Some(Change::New), _) => "new".into(),
        (Some(Change::Repaired), _) => "repaired".into(),
        (_, Status::Theorem | Status::Unsatisfiable) => "kept".into(),
        (_, status) if status.is_open() => "open".into(),
        (_, status) => status.to_string(),
    }
}

impl Totals {
    pub fn new(snapshot: &Snapshot) -> Self {
        let card = |(key, title, is_proved): (&str, &str, bool)| Card {
            key: key.into(),
            title: title.into(),
            count: 0,
            is_proved,
        };
        let mut cards = Vec::from(USUAL.map(card));
        for (record, _) in &snapshot.problems {
            let key = group(&record.result);
            let place = cards.iter().position(|it| it.key == key).unwrap_or_else(|| {
                cards.push(card((&key, &key, record.result.status.is_proof())));
                cards.len() - 1
            });
            cards[place].count += 1;
        }
        // Changes count from the last run that finished a search.
        let last = snapshot.earlier.iter().rfind(|run| run.facts.is_final());
        Self { cards, balance: last.map(|last| balance(last, &snapshot.summary)) }
    }

    /// The proved problems and the others: each half's title, its total and its cards.
    pub fn halves(&self) -> [(&str, usize, Vec<&Card>); 2] {
        [("proved", true), ("not proved", false)].map(|(title, is_proved)| {
            let cards = Vec::from_iter(self.cards.iter().filter(|it| it.is_proved == is_proved));
            (title, cards.iter().map(|it| it.count).sum(), cards)
        })
    }
}

fn balance(last: &Summary, this: &Summary) -> String {
    let [before, new, repaired, lost, removed, after] =
        [last.proved, this.new, this.repaired, this.lost, this.removed, this.proved]
            .map(|it| it as i64);
    // A proof that was invalidated and repaired in the same run leaves the total as it is. Another choice of goals, or
    // a proof from contradictory premises, changes it.
    let rest = after - (before + new - lost - removed);
    let back = rest.clamp(0, repaired);
    let terms = [
        (new, "new"),
        (back, "back from an earlier loss"),
        (-lost, "lost"),
        (-removed, "deleted"),
        (rest - back, "for other reasons"),
    ];
    let mut text = format!("{before} proved in run {}", last.run);
    for (count, kind) in terms.into_iter().filter(|&(count, _)| count != 0) {
        let _ = write!(text, " {} {} {kind}", if count < 0 { '−' } else { '+' }, count.abs());
    }
    text + &format!(" = {after} proved now")
}
