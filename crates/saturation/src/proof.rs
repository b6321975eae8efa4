//! Prints a refutation as TSTP, one inference a step.
//!
//! A clause's assumptions are printed as negated propositional literals, so every clause step is a plain consequence.

mod clausification;
mod names;
mod text;

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use self::names::Names;
use crate::assumptions::{Assumption, Assumptions};
use crate::clause::{ClauseId, Inference, Literal};
use crate::search::Search;
use crate::terms::Term;

/// The number of a printed step.
#[derive(Clone, Copy)]
struct Step(usize);

struct Printer<'p, 'a> {
    search: &'p mut Search<'a>,
    names: Names,
    /// Type declarations, which go first, and all other units.
    declarations: String,
    out: String,
    /// The new symbols that have a declaration.
    declared: FxHashSet<String>,
    /// The name of each step.
    steps: Vec<String>,
    clauses: FxHashMap<ClauseId, Step>,
    /// For each premise and part, the formula that its clauses follow from.
    parts: FxHashMap<(u32, u32), Step>,
    definitions: FxHashMap<u32, Step>,
}

/// `used` are the ancestors of `last`, which are contradictory.
pub(crate) fn print(search: &mut Search<'_>, used: &[ClauseId], last: &[ClauseId]) -> String {
    let (declarations, declared, out, steps, clauses, parts, definitions) = Default::default();
    let names = Names::new(search);
    let mut printer =
        Printer { search, names, declarations, declared, out, steps, clauses, parts, definitions };
    printer.premises(used);
    used.iter().for_each(|&clause| printer.derive(clause));
    if printer.search.clauses[last[0]].assumptions != Assumptions::NONE {
        let parents: Vec<_> = last.iter().map(|clause| printer.clauses[clause]).collect();
        printer.clause_step(&[], Assumptions::NONE, "sat_refutation", &parents);
    }
    printer.declarations + &printer.out
}

impl Printer<'_, '_> {
    fn derive(&mut self, id: ClauseId) {
        let clause = self.search.clauses[id];
        let steps = |parents: &[ClauseId]| parents.iter().map(|it| self.clauses[it]).collect();
        let (rule, parents): (_, Vec<Step>) = match clause.inference {
            Inference::Input { premise, part } => ("clausify", vec![self.parts[&(premise, part)]]),
            Inference::Resolution(main, side) => ("resolution", steps(&[main, side])),
            Inference::Superposition(main, side) => ("superposition", steps(&[main, side])),
            Inference::Factoring(parent) => ("factoring", steps(&[parent])),
            Inference::EqualityFactoring(parent) => ("equality_factoring", steps(&[parent])),
            Inference::EqualityResolution(parent) => ("equality_resolution", steps(&[parent])),
            Inference::SubsumptionResolution(main, side) => {
                ("subsumption_resolution", steps(&[main, side]))
            }
            Inference::Component => ("split_component", self.define(clause.assumptions)),
            Inference::Split(parent, names) => {
                ("split", [steps(&[parent]), self.define(names)].concat())
            }
            Inference::Rewriting(parent, log) => {
                let step = self.replay(parent, log, id);
                self.clauses.insert(id, step);
                return;
            }
        };
        let literals = self.search.clauses.literals(id).to_vec();
        let step = self.clause_step(&literals, clause.assumptions, rule, &parents);
        self.clauses.insert(id, step);
    }

    /// Takes the logged steps again, each at all its occurrences at once, and prints the clauses in between.
    fn replay(&mut self, parent: ClauseId, log: u32, result: ClauseId) -> Step {
        let mut literals = self.search.clauses.literals(parent).to_vec();
        let (mut assumptions, mut last) =
            (self.search.clauses[parent].assumptions, self.clauses[&parent]);
        for step in self.search.rewriter.logged(log).collect::<Vec<_>>() {
            let Search { terms, clauses, sets, active, .. } = &mut *self.search;
            let replace = |it: &Literal| it.with_atom(terms.replace(it.atom(), step.from, step.to));
            let mut next: Vec<_> = literals.iter().map(replace).collect();
            if next != literals {
                let is_cut = matches!(step.to, Term::TRUE | Term::FALSE);
                next.retain(|it| !matches!(it.atom(), Term::TRUE | Term::FALSE));
                let unit = active.clause(step.by);
                (literals, assumptions) =
                    (next, sets.union(assumptions, clauses[unit].assumptions));
                let rule = if is_cut { "subsumption_resolution" } else { "rewriting" };
                last = self.clause_step(&literals, assumptions, rule, &[last, self.clauses[&unit]]);
            }
        }
        let expected = self.search.clauses.literals(result).to_vec();
        let assumed = self.search.clauses[result].assumptions;
        literals.sort_unstable();
        literals.dedup();
        if (&literals, assumptions) == (&expected, assumed) {
            return last;
        }
        if expected.iter().all(|literal| literals.contains(literal)) {
            return self.clause_step(&expected, assumed, "trivial_inequality_removal", &[last]);
        }
        // Replacing all occurrences has gone further than the search, which may not rewrite every side of an equation.
        let (rewriter, active) = (&self.search.rewriter, &self.search.active);
        let mut units: Vec<_> = rewriter.logged(log).map(|step| active.clause(step.by)).collect();
        units.sort_unstable();
        units.dedup();
        let parents: Vec<_> = [parent].iter().chain(&units).map(|it| self.clauses[it]).collect();
        self.clause_step(&expected, assumed, "rewriting", &parents)
    }

    /// The definitions of the names in a set.
    fn define(&mut self, set: Assumptions) -> Vec<Step> {
        let names = self.search.sets.members(set).to_vec();
        names.into_iter().map(|it| self.definition(it)).collect()
    }

    fn definition(&mut self, assumption: Assumption) -> Step {
        if let Some(&known) = self.definitions.get(&assumption.name()) {
            return known;
        }
        let name = self.names.split(assumption);
        let positive = if assumption.is_positive() { assumption } else { assumption.negated() };
        let component = self.search.splitter[positive].component.expect("a name has a component");
        let mut formula = format!("{name} <=> (");
        self.write_clause(
            &mut formula,
            self.search.clauses.literals(component),
            Assumptions::NONE,
            true,
        );
        formula.push(')');
        self.declare(&name, "$o");
        let step = self.definition_step(&formula, &name);
        self.definitions.insert(assumption.name(), step);
        step
    }

    fn definition_step(&mut self, formula: &str, name: &str) -> Step {
        let source = format!("introduced(definition,[new_symbols(definition,[{name}])],[])");
        self.step(["fof", "tff"], "definition", formula, &source)
    }

    fn clause_step(
        &mut self,
        literals: &[Literal],
        assumptions: Assumptions,
        rule: &str,
        parents: &[Step],
    ) -> Step {
        let mut clause = String::new();
        self.write_clause(&mut clause, literals, assumptions, self.is_typed());
        let source = self.inference(rule, "status(thm)", parents);
        self.step(["cnf", "tcf"], "plain", &clause, &source)
    }

    fn inference(&self, rule: &str, details: &str, parents: &[Step]) -> String {
        let parents: Vec<_> = parents.iter().map(|it| &self.steps[it.0][..]).collect();
        format!("inference({rule},[{details}],[{}])", parents.join(","))
    }

    /// `languages` are the untyped and the typed keyword.
    fn step(&mut self, languages: [&str; 2], role: &str, formula: &str, source: &str) -> Step {
        let (language, name) =
            (languages[usize::from(self.is_typed())], self.names.step(self.steps.len()));
        self.out.extend([language, "(", &name, ",", role, ",", formula, ",", source, ").\n"]);
        self.steps.push(name);
        Step(self.steps.len() - 1)
    }

    fn declare(&mut self, symbol: &str, its_type: &str) {
        if self.is_typed() && self.declared.insert(symbol.to_owned()) {
            let name = self.names.declaration(symbol);
            let _ = writeln!(self.declarations, "tff({name},type,{symbol}: {its_type}).");
        }
    }

    fn is_typed(&self) -> bool {
        self.search.problem.declarations.typed
    }
}
