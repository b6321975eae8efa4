//! Turns a prover's proof of a transformed problem into a verdict on the user's. The prover's status plays no part.

use premisa_tptp::{FormulaId, Head, Language, Operator, Role, Symbol, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Refutation, check, states};
use crate::input::{Input, Label};
use crate::misprints::{
    bare_answer, is_whole_but_misprinted, mend_steps, with_conditionals_mended,
};
use crate::problem::Problem;
use crate::proof::{Parent, Proof, Step};
use crate::rejection::Rejection;
use crate::translation::with_user_symbols;
use crate::tstp::{Annotated, Names, Origin, parse};
use crate::verdict::{Body, Leaves, Verdict};

/// A proof as a backend gives it.
#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    /// A TSTP derivation.
    Derivation {
        /// The text between the `SZS output` lines.
        text: &'a str,
        /// What followed each `SZS answers`.
        answers: &'a [String],
    },
    /// The word of a prover that prints no TSTP. This is the last resort, and the rendered proof says so.
    Foreign {
        /// The names of the units that it cites. Without them, it counts as using all.
        used: Option<&'a [String]>,
        /// Its proof, in its own words.
        text: &'a str,
    },
}

/// What a backend's proof shows.
#[derive(Debug)]
pub enum Finding {
    /// The problem is solved.
    Verdict(Verdict),
    /// A transform was unsound, so a proof has yet to be reconstructed from these premises.
    Premises(Vec<FormulaId>),
    /// A transform was unsound, and the proof does without the goal.
    Nothing,
}

impl Finding {
    /// The verdict, if it is one.
    pub fn verdict(self) -> Option<Verdict> {
        if let Self::Verdict(verdict) = self { Some(verdict) } else { None }
    }
}

impl Problem {
    /// Checks the proof that a backend made of this problem's text, and lifts it back through the transforms.
    pub fn judge(&self, theory: &Theory, output: Output<'_>) -> Result<Finding, Rejection> {
        let verdict = match output {
            Output::Derivation { text, .. } if !self.proofs_count() => {
                return Ok(self.suggestion(&cited_names(text)));
            }
            Output::Foreign { used, .. } if !self.proofs_count() => {
                return Ok(self.suggestion(used.unwrap_or_default()));
            }
            Output::Derivation { text, answers } => self.judge_derivation(theory, text, answers),
            Output::Foreign { used, text } => self.judge_foreign(theory, used, text),
        };
        verdict
            .map(Finding::Verdict)
            .map_err(|it| it.renamed(|name| self.in_user_names(theory, name)))
    }

    fn suggestion(&self, names: &[String]) -> Finding {
        let labels: FxHashSet<_> = names.iter().filter_map(|name| Label::parse(name)).collect();
        let cited = self.formulas().filter(|&formula| labels.contains(&Label::Premise(formula)));
        if labels.contains(&Label::Conjecture) {
            Finding::Premises(cited.collect())
        } else {
            Finding::Nothing
        }
    }

    fn judge_derivation(
        &self,
        theory: &Theory,
        text: &str,
        answers: &[String],
    ) -> Result<Verdict, Rejection> {
        let is_txf = |it| theory.language(it) == Language::Tff && theory.traits(it).extended;
        let (leaves, proof) = match self.lifted_proof(theory, text) {
            Err(Rejection::Malformed { .. })
                if self.statements(theory).any(is_txf) && is_whole_but_misprinted(text) =>
            {
                match with_conditionals_mended(text) {
                    Some(mended) => self.lifted_proof(theory, &mended)?,
                    None => return self.judge_foreign(theory, Some(&cited_names(text)), text),
                }
            }
            lifted => lifted?,
        };
        let own_words = |answer: &String| with_user_symbols(theory, &bare_answer(answer));
        let mut answers: Vec<_> = answers.iter().map(own_words).collect();
        answers.dedup();
        Ok(Verdict::of_proof(theory, self.id, leaves, Body::Proof(proof.pack()), answers))
    }

    fn judge_foreign(
        &self,
        theory: &Theory,
        used: Option<&[String]>,
        text: &str,
    ) -> Result<Verdict, Rejection> {
        let input = self.input(theory);
        let sent = Sent::of(&input);
        let places: Vec<_> = match used {
            Some(names) => names.iter().map(|name| sent.place(name)).collect::<Result<_, _>>()?,
            None => sent.0.values().copied().collect(),
        };
        let (labels, _) = ancestry(&input, places.into_iter().map(|it| input.units[it].origin));
        let leaves = Leaves::find(theory, self.id, &labels)?;
        let body = Body::Foreign(with_user_symbols(theory, text).into());
        Ok(Verdict::of_proof(theory, self.id, leaves, body, Vec::new()))
    }

    /// The prover's steps, after those of the transforms' steps that lead to its leaves.
    fn lifted_proof(&self, theory: &Theory, text: &str) -> Result<(Leaves, Proof), Rejection> {
        let mut input = self.input(theory);
        let mut units = parse(text, Names::Generated, &mut input.signature)?;
        mend_steps(text, &mut units, &input.signature);
        let sent = Sent::of(&input);
        let Refutation { order, leaves: places } =
            check(&units, &input.signature, |leaf, name| sent.identify(&input, leaf, name))?;
        let mut cited = Vec::new();
        let mut origins = vec![Parent::Step(0); units.len()];
        for &place in &order {
            let Some((unit, is_negated)) = places[place] else { continue };
            origins[place] = input.units[unit].origin;
            if is_negated {
                let (negation, parents) =
                    (input.units[unit].closed(theory).negated(), vec![origins[place]]);
                let (role, rule) = (Role::NegatedConjecture, ("assume_negation", "cth"));
                origins[place] = Parent::Step(input.steps.len() as u32);
                input.steps.push(Step::inferred(
                    &mut input.signature,
                    role,
                    negation,
                    rule,
                    parents,
                ));
            }
            cited.push(origins[place]);
        }
        let (labels, is_needed) = ancestry(&input, cited.into_iter());
        let leaves = Leaves::find(theory, self.id, &labels)?;

        let ours = || {
            input.steps.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed).map(|it| it.0)
        };
        let theirs = || order.iter().copied().filter(|&place| places[place].is_none());
        let used = ours().chain(theirs().map(|place| &units[place].step));
        let mut steps = own_declarations(theory, &leaves, &units, used);
        let mut numbers = vec![0; input.steps.len()];
        let renumbered = |parent, numbers: &[u32]| match parent {
            Parent::Step(step) => Parent::Step(numbers[step as usize]),
            Parent::Leaf(leaf) => {
                Parent::Leaf(labels.partition_point(|&it| it < input.leaves[leaf as usize]) as u32)
            }
        };
        for (number, step) in input.steps.iter().enumerate().filter(|&(it, _)| is_needed[it]) {
            let parents = step.parents.iter().map(|&it| renumbered(it, &numbers)).collect();
            numbers[number] = steps.len() as u32;
            steps.push(Step { parents, ..step.clone() });
        }
        for &place in &order {
            origins[place] = if places[place].is_some() {
                renumbered(origins[place], &numbers)
            } else {
                let parents = crate::check::parents(&units[place]).map(|it| origins[it]).collect();
                steps.push(Step { parents, ..units[place].step.clone() });
                Parent::Step(steps.len() as u32 - 1)
            };
        }
        for transform in self.transforms().rev() {
            steps
                .iter_mut()
                .for_each(|step| transform.lift(&mut step.formula, &mut input.signature));
        }
        Ok((leaves, Proof::new(steps, &input.signature)))
    }
}

/// The place of each unit that a proof may cite.
struct Sent(FxHashMap<Label, usize>);

impl Sent {
    fn of(input: &Input<'_>) -> Self {
        let citable = input.units.iter().enumerate().filter(|(_, unit)| unit.role != Role::Type);
        Self(citable.map(|(place, unit)| (unit.label, place)).collect())
    }

    fn place(&self, name: &str) -> Result<usize, Rejection> {
        let place = Label::parse(name).and_then(|label| self.0.get(&label));
        place.copied().ok_or_else(|| Rejection::NotGiven(name.into()))
    }

    /// The place of the unit that a leaf states, and whether the leaf is a conjecture's negation.
    fn identify(
        &self,
        input: &Input<'_>,
        leaf: &Annotated<'_>,
        name: &str,
    ) -> Result<(usize, bool), Rejection> {
        let place = self.place(name)?;
        let (unit, signature) = (&input.units[place], &input.signature);
        let is_negated = unit.role.is_conjecture() && leaf.role == "negated_conjecture";
        let is_stated = match is_negated {
            true => {
                states(leaf, Role::Axiom, unit.closed(input.theory).negated().term(), signature)
            }
            false => states(leaf, unit.role, unit.term(input.theory), signature),
        };
        if is_stated { Ok((place, is_negated)) } else { Err(Rejection::Altered(name.into())) }
    }
}

/// The problem's formulas from which `cited` come, in order, and for each step of the input whether it is on the way.
fn ancestry(input: &Input<'_>, cited: impl Iterator<Item = Parent>) -> (Vec<Label>, Vec<bool>) {
    let (mut pending, mut labels) = (cited.collect::<Vec<_>>(), Vec::new());
    let mut is_needed = vec![false; input.steps.len()];
    while let Some(parent) = pending.pop() {
        match parent {
            Parent::Leaf(leaf) => labels.push(input.leaves[leaf as usize]),
            Parent::Step(step) if std::mem::replace(&mut is_needed[step as usize], true) => {}
            Parent::Step(step) => pending.extend(&input.steps[step as usize].parents),
        }
    }
    labels.sort_unstable();
    labels.dedup();
    (labels, is_needed)
}

/// The prover's declarations of the symbols that `steps` use, unless the problem declares them.
fn own_declarations<'a>(
    theory: &Theory,
    leaves: &Leaves,
    units: &[Annotated<'_>],
    steps: impl Iterator<Item = &'a Step>,
) -> Vec<Step> {
    let is_typing = |unit: &&Annotated<'_>| {
        unit.origin == Origin::Declaration
            && unit.step.formula.term().head() == Head::Operator(Operator::Typing)
    };
    if !units.iter().any(|unit| is_typing(&unit)) {
        return Vec::new();
    }
    let declared: FxHashSet<Symbol> = (leaves.declarations.iter())
        .filter_map(|&unit| theory.term(theory.unit(unit).formula).symbols().next())
        .collect();
    let mut used: FxHashSet<_> = steps.flat_map(|step| step.formula.term().symbols()).collect();
    let mut declarations = Vec::new();
    // A declaration precedes its uses, so going backwards also finds the types that declarations need.
    for unit in units.iter().rev().filter(is_typing) {
        let mut symbols = unit.step.formula.term().symbols();
        if symbols
            .next()
            .is_some_and(|symbol| used.contains(&symbol) && !declared.contains(&symbol))
        {
            used.extend(symbols);
            declarations.push(Step { source: Vec::new(), ..unit.step.clone() });
        }
    }
    declarations.reverse();
    declarations
}

/// The names that a derivation's leaves cite. Nothing is checked.
fn cited_names(text: &str) -> Vec<String> {
    let name = |source: &str| {
        let name = source.split_once(')')?.0.rsplit_once(',')?.1.trim().trim_matches('\'');
        Label::parse(name).map(|label| label.to_string())
    };
    text.split("file(").skip(1).filter_map(name).collect()
}
