//! Has the built-in prover refute what the dedicated searches cannot, and certifies its fine-grained proof in turn.

use std::path::Path;

use premisa_kernel::{Bank, Derivation, Fact, Head, Id, Reader, Records, Sort};
use premisa_saturation::{Input, Limits, Outcome, Prover, Strategy};
use premisa_tptp::{Theory, with_stack};

use crate::elaborator::{Elaborator, Place, THOROUGH, Task};
use crate::shape::{parts, symbols};
use crate::standalone::declaration;

/// How much of the prover's work is one unit of ours.
const EXCHANGE_RATE: u64 = 25;
/// The most memory that the prover may use.
const PROVER_MEMORY: usize = 256 << 20;

impl Elaborator {
    /// Derives `$false` from a task's facts and from `negation`, which denies its goal.
    pub fn by_prover(
        &mut self,
        place: Place<'_>,
        task: &Task,
        negation: Fact,
        work: u64,
    ) -> Option<Fact> {
        let mut task = self.unfold_introduced(place, task).unwrap_or_else(|| task.clone());
        task.facts.push(negation);
        let bank = &mut self.kernel.bank;
        let formulas = [&*task.premises, &[!task.conclusion]].concat();
        let names: Vec<_> =
            symbols(bank, &formulas)?.into_iter().map(|it| (it, format!("s{}", it.0))).collect();
        let mut sorts: Vec<_> = parts(bank, &formulas)?
            .into_iter()
            .map(|it| match bank.head(it) {
                Head::Forall(sort) => sort,
                _ => bank.sort(it),
            })
            .filter(|&it| it > Sort::INDIVIDUAL)
            .collect();
        sorts.sort_unstable();
        sorts.dedup();
        let sorts: Vec<_> = sorts.into_iter().map(|it| (it, sort_name(it))).collect();

        let mut text = String::new();
        text.extend(sorts.iter().map(|(_, name)| format!("tff({name}, type, {name}: $tType).\n")));
        if !sorts.is_empty() {
            text.extend(
                names.iter().map(|(symbol, name)| declaration(bank, *symbol, name, sort_name)),
            );
        }
        for (number, &formula) in formulas.iter().enumerate() {
            let language = if sorts.is_empty() { "fof" } else { "tff" };
            let role = if number < task.premises.len() { "axiom" } else { "negated_conjecture" };
            text += &format!("{language}(p{number}, {role}, ");
            write(bank, formula, 0, &mut text)?;
            text += ").\n";
        }
        let work = work.min(bank.work_limit.saturating_sub(bank.work()) / 2) * EXCHANGE_RATE;
        let limits = Limits { work, memory: PROVER_MEMORY, ..Limits::default() };
        let report = Prover::new().prove(&[Input::certain(&text)], &Strategy::default(), &limits);
        bank.spend((report.statistics.work / EXCHANGE_RATE) as usize)?;
        let Outcome::Refutation(proof) = report.outcome else { return None };

        let (mut theory, records) = (Theory::new(), Records::read(&proof)?);
        theory.parse_units(Path::new("subproof"), proof.as_bytes()).ok()?;
        let mut reader = Reader::default();
        sorts.iter().for_each(|(sort, name)| reader.name_sort(name, *sort));
        names.iter().for_each(|(symbol, name)| reader.name_symbol(bank, name, *symbol));
        let mut derivation = Derivation { reader, ..Derivation::link(&theory, &records).ok()? };
        derivation.read_formulas(bank, &theory);
        self.follow(&theory, &derivation, &task.facts)
    }

    /// Derives each formula of a refutation whose leaves are among the `assumed` facts.
    fn follow(
        &mut self,
        theory: &Theory,
        derivation: &Derivation<'_>,
        assumed: &[Fact],
    ) -> Option<Fact> {
        let mut facts = vec![Fact::MAX; derivation.steps.len()];
        for &number in &derivation.order {
            let step = &derivation.steps[number];
            let (conclusion, parents) = (step.formula?, step.parents.iter());
            let premises =
                parents.clone().map(|&it| derivation.steps[it].formula).collect::<Option<_>>()?;
            let own = if step.is_leaf() {
                assumed.to_vec()
            } else {
                parents.map(|&it| facts[it]).collect()
            };
            let task = Task { premises, conclusion, facts: own, goal: conclusion };
            facts[number] = match step.is_leaf() {
                true => self.conclude(&task, &[])?,
                false => self.justify(
                    Place { theory, derivation, number, may_define: true },
                    &task,
                    THOROUGH,
                )?,
            };
            if conclusion == Id::FALSE {
                return Some(facts[number]);
            }
        }
        None
    }
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::FORMULA => "$o".into(),
        Sort::INDIVIDUAL => "$i".into(),
        _ => format!("t{}", sort.0),
    }
}

/// Writes a term or formula that stands under `depth` quantifiers.
fn write(bank: &mut Bank, id: Id, mut depth: u32, out: &mut String) -> Option<()> {
    bank.spend(2)?;
    let children = bank.children(id).to_vec();
    out.push_str(if id.is_negated() { "~ " } else { "" });
    let (opening, separator) = match bank.head(id) {
        Head::Variable(index, _) => (format!("X{}", depth - 1 - index), ""),
        Head::Apply(symbol) => (format!("s{}", symbol.0), ","),
        Head::And if children.is_empty() => ("$true".into(), ""),
        Head::And => (String::new(), " & "),
        Head::Iff => (String::new(), " <=> "),
        Head::Equal => (String::new(), " = "),
        Head::Forall(sort) => {
            depth += 1;
            let sort = if sort == Sort::INDIVIDUAL {
                String::new()
            } else {
                format!(": {}", sort_name(sort))
            };
            (format!("![X{}{sort}]: ", depth - 1), "")
        }
    };
    out.push_str(&opening);
    for (position, &child) in children.iter().enumerate() {
        out.push_str(if position == 0 { "(" } else { separator });
        with_stack(|| write(bank, child, depth, out))?;
    }
    out.push_str(if children.is_empty() { "" } else { ")" });
    Some(())
}
