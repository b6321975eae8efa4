//! The shape of a refutation, and what each of its steps obliges a certificate to show.
//!
//! A leaf must be equivalent to the formula of the problem that it cites. Any other step must follow from its parents.
//! No step ever gets a conjecture as a premise: one that negates it gets the negated conjunction of all conjectures.

use std::borrow::Cow;

use premisa_tptp::{FormulaId, Naming, Role, Theory, UnitId};
use rustc_hash::FxHashMap;

use crate::bank::{Bank, Id, Ids};
use crate::reader::Reader;
use crate::record::{Record, Records};

/// What a refutation may cite.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// Where the units are.
    pub theory: &'a Theory,
    /// The type declarations, all conjectures, and at least the premises that are cited, each with the role that it
    /// has in this problem.
    pub units: &'a [(UnitId, Role)],
}

/// Why a text is no refutation of the problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// The name of the step at fault.
    pub step: String,
    /// The step's rule, or else the kind of its source.
    pub rule: String,
    /// What is wrong with it.
    pub reason: String,
}

/// Premises that must entail a conclusion.
#[derive(Clone, Debug)]
pub struct Obligation {
    /// Closed formulas. For an ordinary step, there is one for each parent.
    pub premises: Ids,
    /// A closed formula.
    pub conclusion: Id,
}

/// A unit of a refutation, other than a type declaration.
pub struct Step<'a> {
    /// Its unit in the proof's theory.
    pub unit: UnitId,
    /// Its name.
    pub name: &'a str,
    /// Its source.
    pub source: Option<Record<'a>>,
    /// The steps that it cites, from left to right.
    pub parents: Vec<usize>,
    /// For a leaf, the unit of the problem that it stands for.
    pub origin: Option<UnitId>,
    /// Whether it states what is to be proved, and so may only be negated.
    pub is_goal: bool,
    /// Its formula, if that is in the kernel's logic.
    pub formula: Option<Id>,
    /// What is to be shown, if that is in the kernel's logic.
    pub obligations: Option<Vec<Obligation>>,
}

/// A refutation whose shape is right.
pub struct Derivation<'a> {
    /// The steps, in the order of the text.
    pub steps: Vec<Step<'a>>,
    /// The numbers of the steps, each after those of its parents.
    pub order: Vec<usize>,
    /// The names of the symbols.
    pub reader: Reader<'a>,
}

impl<'a> Step<'a> {
    /// The name of the step's rule, or else the kind of its source.
    pub fn rule(&self) -> &'a str {
        let Some(source) = self.source else { return "input" };
        match (source.word(), source.arguments().next()) {
            ("inference" | "introduced", Some(rule)) => rule.word(),
            _ if self.is_leaf() => "input",
            _ => "copy",
        }
    }

    /// Whether the step claims to be a formula of the problem.
    pub fn is_leaf(&self) -> bool {
        self.source.is_none_or(|it| matches!(it.word(), "file" | "unknown" | "creator"))
    }

    /// Says that this step is wrong.
    pub fn flaw(&self, reason: impl Into<String>) -> Flaw {
        Flaw { step: self.name.into(), rule: self.rule().into(), reason: reason.into() }
    }

    /// The name by which a leaf cites the problem, if it gives one.
    pub fn cited_name(&self) -> Option<Cow<'a, str>> {
        let file = self.source.filter(|it| it.word() == "file")?;
        Some(file.arguments().nth(1)?.name()).filter(|name| name != "unknown")
    }
}

impl<'a> Derivation<'a> {
    /// Links the units of a text to their parents, and checks that names are unique and that there is no cycle.
    pub fn link(proof: &'a Theory, records: &'a Records<'a>) -> Result<Self, Flaw> {
        let (mut steps, mut numbers) = (Vec::new(), FxHashMap::default());
        for unit in proof.units().filter(|&it| proof.unit(it).role != Role::Type) {
            let step = Step {
                unit,
                name: proof.name(unit),
                source: records.source(unit.0 as usize),
                parents: Vec::new(),
                origin: None,
                is_goal: false,
                formula: None,
                obligations: None,
            };
            if numbers.insert(step.name, steps.len()).is_some() {
                return Err(step.flaw("another step has the same name"));
            }
            steps.push(step);
        }
        for step in steps.iter_mut().filter(|step| !step.is_leaf()) {
            for name in step.source.into_iter().flat_map(Record::cited) {
                let missing = || step.flaw(format!("its parent {name} is not in the proof"));
                step.parents.push(*numbers.get(&*name).ok_or_else(missing)?);
            }
        }
        Ok(Self { order: parents_first(&steps)?, steps, reader: Reader::default() })
    }

    /// Reads the formulas of the steps, under those of the proof's declarations that are news.
    pub fn read_formulas(&mut self, bank: &mut Bank, proof: &'a Theory) {
        for unit in proof.units().map(|it| proof.unit(it)).filter(|it| it.role == Role::Type) {
            self.reader.declare(proof, unit.formula);
        }
        for step in &mut self.steps {
            step.formula = self.reader.read(bank, proof, proof.unit(step.unit).formula);
        }
    }

    pub(crate) fn read(
        bank: &mut Bank,
        problem: Problem<'a>,
        proof: &'a Theory,
        records: &'a Records<'a>,
    ) -> Result<Self, Flaw> {
        let mut this = Self::link(proof, records)?;
        // The problem comes first, so that nothing in the proof changes how it reads.
        let inputs = this.read_problem(bank, problem);
        this.read_formulas(bank, proof);
        let conjectures = inputs.all.iter().filter(|it| it.role.is_conjecture());
        let goal = conjectures.map(|it| it.formula).collect::<Option<Ids>>();
        let negated_goal = goal.and_then(|all| bank.and(all)).map(|it| !it);
        for position in 0..this.order.len() {
            let number = this.order[position];
            match this.steps[number].is_leaf() {
                true => inputs.attach(&mut this.steps[number], proof, negated_goal)?,
                false => this.oblige(bank, number, proof, negated_goal)?,
            }
        }
        let is_false = |step: &Step<'_>| step.formula == Some(Id::FALSE) && !step.is_goal;
        let could_read = bank.spend(0).is_some();
        if could_read && !this.steps.iter().any(is_false) {
            let reason = "the proof does not derive $false";
            let nowhere = Flaw { step: String::new(), rule: String::new(), reason: reason.into() };
            return Err(this.steps.last().map_or(nowhere, |last| last.flaw(reason)));
        }
        if !could_read {
            this.steps.iter_mut().for_each(|step| step.obligations = None);
        }
        Ok(this)
    }

    /// Reads the conjectures and the cited premises, or all premises if a leaf names none of them.
    fn read_problem(&mut self, bank: &mut Bank, problem: Problem<'a>) -> Inputs<'a> {
        let Problem { theory, units } = problem;
        let leaves = self.steps.iter().filter(|step| step.is_leaf());
        let mut by_name: FxHashMap<_, _> =
            leaves.map(|it| (it.cited_name().unwrap_or(it.name.into()), Vec::new())).collect();
        let is_citable = |role: Role| role.is_premise() || role == Role::NegatedConjecture;
        let mut all = Vec::new();
        for &(unit, role) in units {
            if role == Role::Type {
                self.reader.declare(theory, theory.unit(unit).formula);
            } else if is_citable(role) || role.is_conjecture() {
                let named = by_name.get_mut(theory.name(unit)).map(|it| it.push(all.len()));
                let is_needed = named.is_some() || role.is_conjecture();
                all.push(Input { unit, role, formula: None, is_needed });
            }
        }
        let needs_all = by_name.values().any(Vec::is_empty);
        for input in all.iter().filter(|it| it.is_needed || needs_all) {
            let symbols = theory.term(theory.unit(input.unit).formula).symbols();
            self.reader.given.extend(symbols.map(|it| theory.symbols().spelling(it)));
        }
        let mut by_formula = FxHashMap::<_, Vec<_>>::default();
        for (number, input) in all.iter_mut().enumerate().filter(|it| it.1.is_needed || needs_all) {
            input.formula = self.reader.read(bank, theory, theory.unit(input.unit).formula);
            by_formula.entry(input.formula).or_default().push(number);
        }
        Inputs { theory, all, by_name, by_formula }
    }

    fn oblige(
        &mut self,
        bank: &mut Bank,
        number: usize,
        proof: &Theory,
        negated_goal: Option<Id>,
    ) -> Result<(), Flaw> {
        let step = &self.steps[number];
        let (role, parents) = (proof.unit(step.unit).role, step.parents.iter());
        let parents = parents.map(|&parent| &self.steps[parent]);
        let goal = parents.clone().find(|parent| parent.is_goal);
        let is_goal = goal.is_some() && role.is_conjecture();
        let statuses = || step.source.into_iter().flat_map(|it| it.all("status"));
        if let Some(goal) = goal.filter(|_| !is_goal && role != Role::NegatedConjecture)
            && !step.rule().contains("negat")
            && !statuses().flat_map(Record::arguments).any(|it| matches!(it.word(), "cth" | "ceq"))
        {
            return Err(step.flaw(format!("it assumes the conjecture {}", goal.name)));
        }
        let mut obligation = || {
            let conclusion = step.formula?;
            if !is_goal {
                let premises = parents.clone().map(|it| match it.is_goal {
                    true => negated_goal,
                    false => it.formula,
                });
                return Some(Obligation { premises: premises.collect::<Option<_>>()?, conclusion });
            }
            // A restated goal must imply the goals that it replaces.
            let side = |is_goal| parents.clone().filter(move |it| it.is_goal == is_goal);
            let goals = side(true).map(|it| it.formula).collect::<Option<Ids>>()?;
            let premises = [step.formula].into_iter().chain(side(false).map(|it| it.formula));
            let premises = premises.collect::<Option<_>>()?;
            Some(Obligation { premises, conclusion: bank.and(goals)? })
        };
        let obligations = obligation().map(|it| vec![it]);
        (self.steps[number].is_goal, self.steps[number].obligations) = (is_goal, obligations);
        Ok(())
    }
}

/// A formula of the problem.
struct Input {
    unit: UnitId,
    role: Role,
    formula: Option<Id>,
    is_needed: bool,
}

struct Inputs<'a> {
    theory: &'a Theory,
    all: Vec<Input>,
    by_name: FxHashMap<Cow<'a, str>, Vec<usize>>,
    by_formula: FxHashMap<Option<Id>, Vec<usize>>,
}

impl Inputs<'_> {
    /// Finds what a leaf stands for: by its name, or else by its formula.
    fn attach(
        &self,
        leaf: &mut Step<'_>,
        proof: &Theory,
        negated_goal: Option<Id>,
    ) -> Result<(), Flaw> {
        let (name, unit) = (leaf.cited_name(), proof.unit(leaf.unit));
        let named = &self.by_name[name.as_deref().unwrap_or(leaf.name)];
        let alike = self.by_formula.get(&leaf.formula).filter(|_| leaf.formula.is_some());
        let candidates = alike.filter(|_| named.is_empty()).unwrap_or(named);
        let is_same = |input: &Input| match leaf.formula {
            Some(_) => input.formula == leaf.formula,
            None => {
                text(proof, unit.formula) == text(self.theory, self.theory.unit(input.unit).formula)
            }
        };
        let fits = |input: &Input| input.role.is_conjecture() == unit.role.is_conjecture();
        let candidates = candidates.iter().map(|&number| &self.all[number]);
        let Some(input) = candidates.max_by_key(|it| (is_same(it), fits(it))) else {
            let unknown = |name| Err(leaf.flaw(format!("the problem has no formula {name}")));
            return name.map_or(Ok(()), unknown);
        };
        let entails = |premise: Option<Id>, conclusion: Option<Id>| {
            Some(Obligation { premises: Ids::from_slice(&[premise?]), conclusion: conclusion? })
        };
        leaf.obligations = match (fits(input), unit.role) {
            (true, _) if is_same(input) => Some(Vec::new()),
            (true, _) => [(input.formula, leaf.formula), (leaf.formula, input.formula)]
                .into_iter()
                .map(|(premise, conclusion)| entails(premise, conclusion))
                .collect(),
            (false, Role::NegatedConjecture) => {
                entails(negated_goal, leaf.formula).map(|it| vec![it])
            }
            (false, _) if input.role.is_conjecture() => {
                return Err(leaf.flaw("it assumes a conjecture of the problem"));
            }
            (false, _) => return Err(leaf.flaw("the problem has it as a premise, not as a goal")),
        };
        (leaf.origin, leaf.is_goal) = (Some(input.unit), unit.role.is_conjecture());
        Ok(())
    }
}

fn text(theory: &Theory, formula: FormulaId) -> String {
    let mut text = String::new();
    theory.write_formula(&mut text, formula, Naming::User);
    text
}

/// A depth-first search, which keeps the order of the text wherever parents come first.
fn parents_first(steps: &[Step<'_>]) -> Result<Vec<usize>, Flaw> {
    let (mut is_entered, mut is_done) = (vec![false; steps.len()], vec![false; steps.len()]);
    let mut pending: Vec<_> = (0..steps.len()).rev().map(|step| (step, false)).collect();
    let mut order = Vec::new();
    while let Some((step, is_return)) = pending.pop() {
        if is_return {
            is_done[step] = true;
            order.push(step);
        } else if !std::mem::replace(&mut is_entered[step], true) {
            pending.push((step, true));
            pending.extend(steps[step].parents.iter().map(|&parent| (parent, false)));
        } else if !is_done[step] {
            return Err(steps[step].flaw("it is among its own ancestors"));
        }
    }
    Ok(order)
}
