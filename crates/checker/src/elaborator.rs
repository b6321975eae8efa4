//! Finds a certificate for one step, by trying the searches from the cheapest on. Nothing here is trusted.

use premisa_kernel::{
    Bank, Derivation, Fact, Head, Id, Ids, Kernel, Meaning, Obligation, Record, Sort, Step, Symbol,
};
use premisa_tptp::Theory;
use rustc_hash::FxHashMap;

use crate::definition::{
    align_clauses, define_skolem_symbols, explicit_definition, implicit_definition,
};

use crate::plan::Plan;
use crate::replay::replay;
use crate::sat::{Answer, Solver};
use crate::shape::{parts, symbols};
use crate::structure::entail;
use crate::unifier::{Lemma, Unifier};

/// The work that each search gets for a step at first, which nearly always suffices.
pub(crate) const QUICK: u64 = 60_000;
/// The work that each search gets when the first try has failed.
pub(crate) const THOROUGH: u64 = 1_500_000;
/// The most further premises that one branch of a structural proof may use.
const MOST_EXCHANGES: u32 = 4;

/// An obligation, as far as it has been rewritten.
#[derive(Clone)]
pub(crate) struct Task {
    pub premises: Ids,
    pub conclusion: Id,
    /// The premises as they were given, and how the two formulas above follow from them.
    pub facts: Vec<Fact>,
    /// The conclusion as it was given.
    pub goal: Id,
}

/// A step, and the derivation that it is in.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub theory: &'a Theory,
    pub derivation: &'a Derivation<'a>,
    pub number: usize,
    /// Whether the step may introduce symbols.
    pub may_define: bool,
}

impl<'a> Place<'a> {
    pub fn step(self) -> &'a Step<'a> {
        &self.derivation.steps[self.number]
    }
}

pub(crate) struct Elaborator {
    pub kernel: Kernel,
    pub solver: Solver,
    pub unifier: Unifier,
    /// The step that defined each symbol, in whichever derivation has the symbol.
    pub introducers: FxHashMap<Symbol, usize>,
}

impl Elaborator {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            solver: Solver::default(),
            unifier: Unifier::new(),
            introducers: FxHashMap::default(),
        }
    }

    /// Runs `job` with at most `work` of the work that is left.
    pub fn within<T>(&mut self, work: u64, job: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let limit = self.kernel.bank.work_limit;
        self.kernel.bank.work_limit = limit.min(self.kernel.bank.work().saturating_add(work));
        let result = job(self);
        self.kernel.bank.work_limit = limit;
        result
    }

    /// Has the kernel discharge a step's next obligation, if `prove` derives its conclusion or `$false`. It also gets
    /// the fact that denies the conclusion.
    pub fn discharge(
        &mut self,
        number: usize,
        obligation: &Obligation,
        prove: impl FnOnce(&mut Self, &Task, Fact) -> Option<Fact>,
    ) -> Option<()> {
        let mut facts: Vec<_> = self.kernel.begin(number)?.collect();
        let (negation, Obligation { premises, conclusion }) = (facts.pop()?, obligation.clone());
        let proved =
            prove(self, &Task { premises, conclusion, facts, goal: conclusion }, negation)?;
        let empty = self.kernel.resolve(&[], &[proved, negation])?;
        self.kernel.finish(empty)
    }

    /// Derives the task's goal by the dedicated searches, each of which gets `work`.
    pub fn justify(&mut self, place: Place<'_>, task: &Task, work: u64) -> Option<Fact> {
        if task.conclusion == Id::TRUE || task.premises.contains(&task.conclusion) {
            return self.conclude(task, &[]);
        }
        let plan = Plan::of(place.step());
        let planned = match &plan {
            Some(plan) => self.replay(task, plan, work),
            None if place.step().rule() == "reduce_goal" => self.by_exchanges(task, 4 * work),
            None => None,
        };
        planned.or_else(|| self.propositionally(task, work)).or_else(|| {
            if place.may_define && task.premises.is_empty() {
                self.define(place, task.conclusion);
            }
            let unfolded = self.unfold_introduced(place, task);
            let tasks = || unfolded.iter().chain([task]);
            // Large formulas take more work even where nothing is to be searched.
            let found = tasks().find_map(|task| self.by_structure(place, task, 4 * work));
            found.or_else(|| self.replay(unfolded.as_ref()?, plan.as_ref()?, work)).or_else(|| {
                tasks().find_map(|task| {
                    let count = task.premises.len();
                    (self.by_exchanges(task, work))
                        .or_else(|| self.replay(task, &Plan::rewriting(count), work / 4))
                        .or_else(|| self.replay(task, &Plan::any(count), work / 4))
                })
            })
        })
    }

    fn propositionally(&mut self, task: &Task, work: u64) -> Option<Fact> {
        let bank = &mut self.kernel.bank;
        let formulas = parts(bank, &[&*task.premises, &[task.conclusion]].concat())?;
        formulas.iter().all(|&it| !matches!(bank.head(it), Head::Forall(_))).then_some(())?;
        // No other search would do better, so this one gets much more.
        self.within(20 * work, |this| this.conclude(task, &[]))
    }

    /// Derives the goal from the task's facts and `lemmas` by propositional reasoning.
    pub fn conclude(&mut self, task: &Task, lemmas: &[Lemma]) -> Option<Fact> {
        let mut facts = self.unifier.certify(&mut self.kernel, lemmas)?;
        facts.splice(0..0, task.facts.iter().copied());
        match self.solver.solve(&mut self.kernel, &facts, task.goal)? {
            Answer::Proved(fact) => Some(fact),
            Answer::Satisfied => None,
        }
    }

    fn search(
        &mut self,
        task: &Task,
        work: u64,
        search: impl FnOnce(&mut Bank, &mut Unifier) -> Option<Vec<Lemma>>,
    ) -> Option<Fact> {
        self.unifier.clear();
        let lemmas = self.within(work, |this| search(&mut this.kernel.bank, &mut this.unifier))?;
        self.conclude(task, &lemmas)
    }

    fn replay(&mut self, task: &Task, plan: &Plan, work: u64) -> Option<Fact> {
        let formulas = (&*task.premises, task.conclusion);
        self.search(task, work, |bank, unifier| replay(bank, unifier, formulas, plan))
    }

    fn entail(&mut self, task: &Task, work: u64) -> Option<Fact> {
        if task.premises.contains(&task.conclusion) {
            return self.conclude(task, &[]);
        }
        self.search(task, work, |bank, unifier| {
            let premise = bank.and(task.premises.iter().copied())?;
            entail(bank, unifier, (premise, task.conclusion), (&[], 0))
        })
    }

    fn by_exchanges(&mut self, task: &Task, work: u64) -> Option<Fact> {
        let (&first, rules) = task.premises.split_first().filter(|it| !it.1.is_empty())?;
        self.search(task, work, |bank, unifier| {
            let formulas = (first, task.conclusion);
            (1..=MOST_EXCHANGES).find_map(|depth| entail(bank, unifier, formulas, (rules, depth)))
        })
    }

    /// Provers move quantifiers inwards before they Skolemise, and do not show how far.
    fn by_structure(&mut self, place: Place<'_>, task: &Task, work: u64) -> Option<Fact> {
        let mut new = self.absent_symbols(task)?;
        let bank = &self.kernel.bank;
        let has_witnesses =
            new.iter().any(|&it| matches!(bank.signature(it).meaning, Meaning::Witness(_)));
        new.retain(|&it| place.may_define && bank.signature(it).meaning == Meaning::Free);
        if new.is_empty() && !has_witnesses {
            return self.entail(task, work);
        }
        [None, Some(true), Some(false)].into_iter().find_map(|split| {
            let mut task = task.clone();
            for premise in task.premises.iter_mut().filter(|_| split.is_some()) {
                let (narrowed, fact) =
                    self.within(work, |this| this.kernel.miniscope(*premise, split?))?;
                *premise = narrowed;
                task.facts.push(fact);
            }
            if !new.is_empty() {
                self.within(work, |this| this.match_skolem_terms(place, &task, &new))?;
                let defined = define_skolem_symbols(&mut self.kernel, &mut self.unifier)?;
                self.introducers.extend(defined.iter().map(|&it| (it, place.number)));
                task = self.unfold(&task, &defined)?;
            }
            self.entail(&task, work.max(THOROUGH))
        })
    }

    /// Leaves in the unifier the witness that each term of a `new` symbol stands for.
    fn match_skolem_terms(&mut self, place: Place<'_>, task: &Task, new: &[Symbol]) -> Option<()> {
        let (bank, unifier, step) = (&mut self.kernel.bank, &mut self.unifier, place.step());
        unifier.clear();
        unifier.skolem_symbols = new.to_vec();
        unifier.first_constant = bank.free_symbol(&[], Sort::INDIVIDUAL);
        let (premise, mut conclusion) = (bank.and(task.premises.iter().copied())?, task.conclusion);
        if step.rule().contains("cnf") || step.rule().contains("clausif") {
            // Vampire can go from a formula straight to its clauses, with no step for the Skolemisation.
            let steps = &place.derivation.steps;
            bank.spend(steps.len() / 8)?;
            let siblings = steps.iter().filter(|it| are_siblings(it, step));
            let siblings: Vec<_> = siblings.filter_map(|it| it.formula).collect();
            let (mut all, old) = (symbols(bank, &siblings)?, symbols(bank, &[premise])?);
            all.retain(|it| {
                bank.signature(*it).meaning == Meaning::Free && old.binary_search(it).is_err()
            });
            unifier.skolem_symbols = all;
            conclusion = align_clauses(bank, unifier, &siblings)?;
        }
        entail(bank, unifier, (premise, conclusion), (&[], 0)).map(drop)
    }

    /// The symbols of the conclusion that no premise has.
    pub fn absent_symbols(&mut self, task: &Task) -> Option<Vec<Symbol>> {
        let old = symbols(&mut self.kernel.bank, &task.premises)?;
        let mut new = symbols(&mut self.kernel.bank, &[task.conclusion])?;
        new.retain(|it| old.binary_search(it).is_err());
        Some(new)
    }

    /// The task without the symbols that the step cites definitions for, or that it or a sibling has
    /// defined. Any other definition would be sound too, but the step would not follow from what it cites.
    pub fn unfold_introduced(&mut self, place: Place<'_>, task: &Task) -> Option<Task> {
        let (steps, parents) = (&place.derivation.steps, &place.step().parents);
        let (mut defined, mut task) = (self.absent_symbols(task)?, task.clone());
        defined.retain(|symbol| {
            let introducer = self.introducers.get(symbol).and_then(|&it| steps.get(it));
            place.may_define && introducer.is_some_and(|it| are_siblings(it, place.step()))
        });
        let bank = &mut self.kernel.bank;
        for (&parent, premise) in parents.iter().zip(&mut task.premises) {
            // Vampire states one direction of a definition and uses the other, but claims no status for that.
            let is_explicit = matches!(bank.head(bank.prefix(*premise).1), Head::Iff | Head::Equal);
            if steps[parent].parents.is_empty()
                && !steps[parent].is_leaf()
                && (is_explicit || !has_status(place.step()))
            {
                let (all, known) = (symbols(bank, &[*premise])?, defined.len());
                defined.extend(all.iter().filter(|it| self.introducers.get(it) == Some(&parent)));
                if defined.len() > known {
                    // Once it is unfolded, a definition says nothing.
                    *premise = Id::TRUE;
                }
            }
        }
        defined.retain(|&it| matches!(self.kernel.bank.signature(it).meaning, Meaning::Defined(_)));
        (!defined.is_empty()).then_some(())?;
        self.within(THOROUGH, |this| this.unfold(&task, &defined))
    }

    fn unfold(&mut self, task: &Task, defined: &[Symbol]) -> Option<Task> {
        let (mut task, mut negation) = (task.clone(), !task.conclusion);
        for formula in task.premises.iter_mut().chain([&mut negation]) {
            let (unfolded, fact) = self.kernel.unfold(*formula, defined)?;
            task.facts.extend((unfolded != *formula).then_some(fact));
            *formula = unfolded;
        }
        Some(Task { conclusion: !negation, ..task })
    }

    /// Defines the symbol that a step without parents is about, if there is one.
    fn define(&mut self, place: Place<'_>, formula: Id) -> Option<()> {
        let bank = &mut self.kernel.bank;
        let mut candidates = symbols(bank, &[formula])?;
        candidates.retain(|&it| bank.signature(it).meaning == Meaning::Free);
        if candidates.len() > 1 {
            // The step says which symbol is new, or else that is written first.
            let declared = declared_symbols(place.step());
            let term = place.theory.term(place.theory.unit(place.step().unit).formula);
            let written = term.symbols().map(|it| place.theory.symbols().spelling(it));
            let names: Vec<_> = if declared.is_empty() { written.collect() } else { declared };
            let rank = |&it: &Symbol| {
                names.iter().position(|&name| Some(name) == place.derivation.reader.spelling(it))
            };
            candidates.retain(|it| rank(it).is_some());
            candidates.sort_by_key(rank);
        }
        let (symbol, body) = explicit_definition(bank, formula, &candidates).or_else(|| {
            candidates.iter().find_map(|&it| Some((it, implicit_definition(bank, formula, it)?)))
        })?;
        self.kernel.define(symbol, body)?;
        self.introducers.insert(symbol, place.number);
        Some(())
    }
}

/// The symbols that a step's `new_symbols` notes list.
pub(crate) fn declared_symbols<'a>(step: &Step<'a>) -> Vec<&'a str> {
    let notes = step.source.into_iter().flat_map(|it| it.all("new_symbols"));
    let lists = notes.filter_map(|it| it.arguments().nth(1));
    lists.flat_map(Record::arguments).map(Record::word).collect()
}

/// Whether a step's record says how it relates to its parents. Vampire's seldom do.
pub(crate) fn has_status(step: &Step<'_>) -> bool {
    step.source.is_some_and(|it| it.all("status").next().is_some())
}

/// Whether two steps apply the same rule to the same parents, as those do that give the clauses of one formula.
pub(crate) fn are_siblings(one: &Step<'_>, other: &Step<'_>) -> bool {
    one.parents == other.parents && one.rule() == other.rule()
}
