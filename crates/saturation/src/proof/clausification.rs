//! The steps of a proof from the input's formulas to those that the clauses are read from.

use std::collections::{BTreeMap, BTreeSet};

use premisa_tptp::{Language, Naming, Symbol, Theory, UnitId, quote_name, write_term};
use rustc_hash::FxHashSet;

use super::{Printer, Step};
use crate::clause::{ClauseId, Inference};
use crate::input::clausal::{Part, Stages, with_stages};
use crate::input::formula::{Formula, Local};
use crate::input::sorts::Declarations;
use crate::signature::{Origin, Sort};

/// Appends a unit of the input as a leaf.
fn write_leaf(out: &mut String, theory: &Theory, id: UnitId) -> String {
    let (unit, name) = (theory.unit(id), quote_name(theory.name(id)));
    out.extend([theory.language(unit.formula).keyword(), "(", &name, ",", unit.role.name(), ","]);
    theory.write_formula(out, unit.formula, Naming::User);
    out.extend([",file('input',", &name, ")).\n"]);
    name.into_owned()
}

impl Printer<'_, '_> {
    /// Prints the premises that the clauses `used` come from.
    pub(super) fn premises(&mut self, used: &[ClauseId]) {
        let mut parts: BTreeMap<u32, BTreeSet<u32>> = BTreeMap::new();
        for &clause in used {
            if let Inference::Input { premise, part } = self.search.clauses[clause].inference {
                parts.entry(premise).or_default().insert(part);
            }
        }
        // A component can be in the proof without the clause that it was split from.
        let (mut symbols, mut introduced) = (Vec::new(), Vec::new());
        for origin in self.component_symbols(used) {
            match origin {
                Origin::Input(symbol) | Origin::Equality(Sort::Declared(symbol)) => {
                    symbols.push(symbol)
                }
                Origin::Introduced { premise, index } => {
                    parts.entry(premise).or_default();
                    introduced.push((premise, index));
                }
                Origin::Truth | Origin::Equality(_) => {}
            }
        }
        self.declare_input(parts.keys().copied(), symbols);
        for (premise, parts) in parts {
            let statement = self.search.problem.premises[premise as usize].statement.clone();
            let (theory, naming) =
                (std::mem::take(&mut self.search.cache.theory), self.search.strategy.naming);
            with_stages(&theory, &statement, naming, |stages| {
                self.names.add_premise(&theory, premise, &statement, &stages.locals);
                let own = introduced.iter().filter(|it| it.0 == premise).map(|it| it.1);
                self.declare_locals(&theory, premise, own);
                if !parts.is_empty() {
                    self.premise(&theory, premise, &stages, &parts);
                }
                Some(())
            });
            self.search.cache.theory = theory;
        }
    }

    fn component_symbols(&self, used: &[ClauseId]) -> Vec<Origin> {
        let (terms, clauses) = (&self.search.terms, &self.search.clauses);
        let components = used.iter().filter(|&&it| clauses[it].inference == Inference::Component);
        let mut pending: Vec<_> =
            components.flat_map(|&it| clauses.literals(it)).map(|it| it.atom()).collect();
        let mut origins = Vec::new();
        while let Some(term) = pending.pop() {
            origins.push(terms.operator(term).origin);
            pending.extend(terms.arguments(term).iter().filter(|it| !it.is_variable()));
        }
        origins
    }

    /// Prints the declarations that the premises and `more` symbols need, those of sorts first.
    fn declare_input(&mut self, premises: impl Iterator<Item = u32>, more: Vec<Symbol>) {
        let (theory, problem) = (&self.search.cache.theory, &self.search.problem);
        let mut seen = FxHashSet::default();
        let Declarations { units, sorts, .. } = &problem.declarations;
        let formulas = premises.flat_map(|it| &problem.premises[it as usize].statement.formulas);
        for symbol in formulas.flat_map(|&it| theory.term(it).symbols()).chain(more) {
            let unit = units.get(&symbol);
            let in_type =
                unit.into_iter().flat_map(|&it| theory.term(theory.unit(it).formula).symbols());
            for &unit in in_type.chain([symbol]).filter_map(|it| sorts.get(&it)).chain(unit) {
                if seen.insert(unit) {
                    write_leaf(&mut self.declarations, theory, unit);
                }
            }
        }
    }

    fn premise(&mut self, theory: &Theory, premise: u32, stages: &Stages, parts: &BTreeSet<u32>) {
        let mut last = self.statement(theory, premise);
        let mut starts = Vec::new();
        for part in &stages.parts[1..] {
            let symbols = self.declare_locals(theory, premise, part.defines.into_iter());
            starts
                .push(self.definition_step(&self.formula(theory, premise, &part.start), &symbols));
        }
        if let Some(simplified) = stages.simplified.as_ref().filter(|_| parts.contains(&0)) {
            last =
                self.formula_step(&self.formula(theory, premise, simplified), "simplify", &[last]);
            let named = self.formula(theory, premise, &stages.parts[0].start);
            last = self.formula_step(&named, "name_subformulas", &[&[last], &starts[..]].concat());
        }
        starts.insert(0, last);
        let statement = &self.search.problem.premises[premise as usize].statement;
        let is_clause =
            !statement.negated && theory.language(statement.formulas[0]) == Language::Cnf;
        for &index in parts {
            let (part, start) = (&stages.parts[index as usize], starts[index as usize]);
            let step = if is_clause { start } else { self.part(theory, premise, part, start) };
            self.parts.insert((premise, index), step);
        }
    }

    /// Prints the premise's units, and their negation if they are conjectures.
    fn statement(&mut self, theory: &Theory, premise: u32) -> Step {
        let premise = &self.search.problem.premises[premise as usize];
        let first = self.steps.len();
        self.steps
            .extend(premise.units.iter().map(|&unit| write_leaf(&mut self.out, theory, unit)));
        if !premise.statement.negated {
            return Step(first);
        }
        let language = if self.is_typed() { Language::Tff } else { Language::Fof };
        let conjuncts = premise.statement.formulas.iter().map(|&formula| {
            let mut text = String::new();
            write_term(&mut text, theory.symbols(), theory.term(formula), language, Naming::User);
            format!("({text})")
        });
        let negation = format!("~ ({})", conjuncts.collect::<Vec<_>>().join(" & "));
        let leaves: Vec<_> = (first..self.steps.len()).map(Step).collect();
        let source = self.inference("negate_conjecture", "status(cth)", &leaves);
        self.step(["fof", "tff"], "negated_conjecture", &negation, &source)
    }

    fn part(&mut self, theory: &Theory, premise: u32, part: &Part, start: Step) -> Step {
        let normal = self.formula_step(
            &self.formula(theory, premise, &part.negation_normal),
            "nnf",
            &[start],
        );
        if part.skolem_symbols.is_empty() {
            return normal;
        }
        let symbols = self.declare_locals(theory, premise, part.skolem_symbols.clone());
        let details = format!("status(esa),new_symbols(skolem,[{symbols}])");
        let source = self.inference("skolemize", &details, &[normal]);
        self.step(
            ["fof", "tff"],
            "plain",
            &self.formula(theory, premise, &part.skolemized),
            &source,
        )
    }

    fn formula(&self, theory: &Theory, premise: u32, formula: &Formula) -> String {
        let mut text = String::new();
        self.write_formula(&mut text, theory.symbols(), &self.names.locals[&premise], formula);
        text
    }

    fn formula_step(&mut self, formula: &str, rule: &str, parents: &[Step]) -> Step {
        let source = self.inference(rule, "status(thm)", parents);
        self.step(["fof", "tff"], "plain", formula, &source)
    }

    /// Declares these new symbols of a premise, and lists their names.
    fn declare_locals(
        &mut self,
        theory: &Theory,
        premise: u32,
        symbols: impl Iterator<Item = u32>,
    ) -> String {
        let mut names = Vec::new();
        for symbol in symbols {
            let (local, name) = self.names.locals[&premise][symbol as usize].clone();
            if let Local::Introduced { arguments, result } = local {
                let arguments: Vec<_> =
                    arguments.iter().map(|it| it.spelling(theory.symbols())).collect();
                let result = result.spelling(theory.symbols());
                match arguments[..] {
                    [] => self.declare(&name, result),
                    [argument] => self.declare(&name, &format!("{argument} > {result}")),
                    _ => self.declare(&name, &format!("({}) > {result}", arguments.join(" * "))),
                }
            }
            names.push(name);
        }
        names.join(",")
    }
}
