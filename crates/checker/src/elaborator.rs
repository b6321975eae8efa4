//! Finds a certificate for one step, by trying the searches from the cheapest on. Nothing here is trusted.

use premisa_kernel::{
    Bank, Derivation, Fact, Head, Id, Ids, Kernel, Meaning, Obligation, Record, Step, Symbol,
};
use premisa_tptp::Theory;
use rustc_hash::FxHashMap;

use crate::definition::{define_skolem_symbols, explicit_definition, implicit_definition};
use crate::plan::Plan;
use crate::replay::replay;
use crate::sat::{Answer, Solver};
use crate::shape::{parts, symbols};
use crate::structure::entail;
use crate::unifier::{Lemma, Unifier};

/// The work that each search gets for a step, in the first round and in the second.
const SEARCH_WORK: [u64; 2] = [40_000, 1_500_000];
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

    /// Has the kernel discharge a step's next obligation, with the conclusion that `prove` derives.
    pub fn discharge(
        &mut self,
        number: usize,
        obligation: &Obligation,
        prove: impl FnOnce(&mut Self, &Task) -> Option<Fact>,
    ) -> Option<()> {
        let mut facts: Vec<_> = self.kernel.begin(number)?.collect();
        let (negation, Obligation { premises, conclusion }) = (facts.pop()?, obligation.clone());
        let proved = prove(self, &Task { premises, conclusion, facts, goal: conclusion })?;
        let empty = self.kernel.resolve(&[], &[proved, negation])?;
        self.kernel.finish(empty)
    }

    /// Derives the task's goal by the dedicated searches.
    pub fn justify(&mut self, place: Place<'_>, task: &Task) -> Option<Fact> {
        if task.conclusion == Id::TRUE || task.premises.contains(&task.conclusion) {
            return self.conclude(task, &[]);
        }
        let plan = Plan::of(place.step());
        let is_planned = plan.as_ref().and_then(|plan| self.replay(task, plan, SEARCH_WORK[0]));
        if is_planned.is_some() {
            return is_planned;
        }
        let bank = &mut self.kernel.bank;
        let formulas = parts(bank, &[&*task.premises, &[task.conclusion]].concat())?;
        if !formulas.iter().any(|&it| matches!(bank.head(it), Head::Forall(_)))
            && let Some(fact) = self.conclude(task, &[])
        {
            return Some(fact);
        }
        if place.may_define && task.premises.is_empty() {
            self.define(place, task.conclusion);
        }
        let unfolded = self.unfold_introduced(place, task);
        let tasks = || unfolded.iter().chain([task]);
        for work in SEARCH_WORK {
            let found = tasks().find_map(|task| self.by_structure(place, task, work));
            let found = found.or_else(|| {
                let is_first = |it: &&Task| work == SEARCH_WORK[0] && std::ptr::eq(*it, task);
                let mut untried = tasks().filter(|it| !is_first(it));
                untried.find_map(|task| self.replay(task, plan.as_ref()?, work))
            });
            let found = found.or_else(|| {
                tasks().find_map(|task| {
                    let count = task.premises.len();
                    let found = self.replay(task, &Plan::rewriting(count), work / 4);
                    let found = found.or_else(|| self.by_exchanges(task, work / 4));
                    found.or_else(|| self.replay(task, &Plan::any(count), work / 4))
                })
            });
            if found.is_some() {
                return found;
            }
        }
        None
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
                self.unifier.clear();
                self.unifier.skolem_symbols.clone_from(&new);
                self.within(work, |this| {
                    let bank = &mut this.kernel.bank;
                    let premise = bank.and(task.premises.iter().copied())?;
                    entail(bank, &mut this.unifier, (premise, task.conclusion), (&[], 0))
                })?;
                let defined = define_skolem_symbols(&mut self.kernel, &mut self.unifier)?;
                self.introducers.extend(defined.iter().map(|&it| (it, place.number)));
                task = self.unfold(&task, &defined)?;
            }
            self.entail(&task, work.max(SEARCH_WORK[1]))
        })
    }

    /// The symbols of the conclusion that no premise has.
    pub fn absent_symbols(&mut self, task: &Task) -> Option<Vec<Symbol>> {
        let old = symbols(&mut self.kernel.bank, &task.premises)?;
        let mut new = symbols(&mut self.kernel.bank, &[task.conclusion])?;
        new.retain(|it| old.binary_search(it).is_err());
        Some(new)
    }

    /// The task without the symbols that it cites definitions for, or that were defined and are in no premise.
    fn unfold_introduced(&mut self, place: Place<'_>, task: &Task) -> Option<Task> {
        let (steps, parents) = (&place.derivation.steps, &place.step().parents);
        let mut defined = self.absent_symbols(task)?;
        for &parent in
            parents.iter().filter(|&&it| steps[it].parents.is_empty() && !steps[it].is_leaf())
        {
            let all = symbols(&mut self.kernel.bank, &[steps[parent].formula?])?;
            defined.extend(all.iter().filter(|it| self.introducers.get(it) == Some(&parent)));
        }
        defined.retain(|&it| matches!(self.kernel.bank.signature(it).meaning, Meaning::Defined(_)));
        (!defined.is_empty()).then_some(())?;
        self.within(SEARCH_WORK[1], |this| this.unfold(task, &defined))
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
