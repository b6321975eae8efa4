//! Writes a step as a TPTP problem of its own, for a second prover.

use premisa_kernel::{Bank, Derivation, Meaning, Problem, Sort, Symbol};
use premisa_tptp::{FormulaId, Language, Naming, Role, Theory, UnitId, write_term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::falsity::Claim;
use crate::shape::symbols;

/// A formula of the problem or of the proof.
type Formula<'a> = (&'a Theory, FormulaId);

pub(crate) struct Writer<'a> {
    problem: Problem<'a>,
    proof: &'a Theory,
    /// The type declaration of each symbol. The problem's go before the proof's.
    declarations: FxHashMap<&'a str, Formula<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(problem: Problem<'a>, proof: &'a Theory) -> Self {
        let given = problem.units.iter().map(|&(unit, role)| (problem.theory, unit, role));
        let own = proof.units().map(|unit| (proof, unit, proof.unit(unit).role));
        let mut declarations = FxHashMap::default();
        for (theory, unit, _) in given.chain(own).filter(|it| it.2 == Role::Type) {
            let formula = formula_of(theory, unit);
            if let Some(declared) = spellings(formula).next() {
                declarations.entry(declared).or_insert(formula);
            }
        }
        Self { problem, proof, declarations }
    }

    /// A problem that is a theorem only if the step is right. `None` if the step does not claim to be a consequence.
    pub fn problem(
        &self,
        bank: &mut Bank,
        derivation: &Derivation<'_>,
        number: usize,
    ) -> Option<String> {
        let (step, theory) = (&derivation.steps[number], self.problem.theory);
        matches!(Claim::of(step), Claim::Consequence | Claim::Axiom).then_some(())?;
        let own = formula_of(self.proof, step.unit);
        let (mut goals, mut premises) = (Vec::new(), Vec::new());
        for parent in step.parents.iter().map(|&it| &derivation.steps[it]) {
            let side = if parent.is_goal { &mut goals } else { &mut premises };
            side.push(formula_of(self.proof, parent.unit));
        }
        let conjectures = self.problem.units.iter().filter(|it| it.1.is_conjecture());
        if step.is_leaf() {
            let origin = step.origin?;
            let is_goal = conjectures.clone().any(|it| it.0 == origin);
            (if is_goal { &mut goals } else { &mut premises }).push(formula_of(theory, origin));
        }
        let (mut negated, mut conclusions) = (Vec::new(), vec![own]);
        if step.is_goal {
            premises.push(own);
            conclusions = goals;
        } else if !goals.is_empty() {
            negated.extend(conjectures.map(|it| formula_of(theory, it.0)));
        }
        let all = || premises.iter().chain(&negated).chain(&conclusions);
        let (mut text, mut seen) = (String::new(), FxHashSet::default());
        let mut pending: Vec<_> =
            all().flat_map(|&it| spellings(it)).map(|it| (it, false)).collect();
        // Sorts are declared before the symbols whose types have them.
        while let Some((spelling, is_return)) = pending.pop() {
            let Some(&declaration) = self.declarations.get(spelling) else { continue };
            if is_return {
                write_unit(&mut text, "type", "", &[declaration]);
            } else if seen.insert(spelling) {
                pending.push((spelling, true));
                pending.extend(spellings(declaration).map(|it| (it, false)));
            }
        }
        let read =
            step.parents.iter().chain([&number]).filter_map(|&it| derivation.steps[it].formula);
        for symbol in symbols(bank, &read.collect::<Vec<_>>())? {
            self.write_inferred_type(&mut text, bank, derivation, symbol);
        }
        premises.iter().for_each(|&it| write_unit(&mut text, "axiom", "", &[it]));
        write_unit(&mut text, "axiom", "~ ", &negated);
        write_unit(&mut text, "conjecture", "", &conclusions);
        Some(text)
    }

    /// Declares a symbol that the proof leaves undeclared, unless TPTP's default is right.
    fn write_inferred_type(
        &self,
        text: &mut String,
        bank: &Bank,
        derivation: &Derivation<'_>,
        symbol: Symbol,
    ) -> Option<()> {
        let (reader, signature) = (&derivation.reader, bank.signature(symbol));
        let name = reader.spelling(symbol).filter(|it| !self.declarations.contains_key(it))?;
        let is_default =
            signature.arguments.iter().chain([&signature.result]).all(|&it| it <= Sort::INDIVIDUAL);
        (!is_default && is_introduced(bank, symbol)).then_some(())?;
        *text += &declaration(bank, symbol, name, |sort| {
            reader.sort_spelling(sort).unwrap_or("$i").into()
        });
        Some(())
    }
}

fn is_introduced(bank: &Bank, symbol: Symbol) -> bool {
    matches!(bank.signature(symbol).meaning, Meaning::Free | Meaning::Defined(_))
}

fn formula_of(theory: &Theory, unit: UnitId) -> Formula<'_> {
    (theory, theory.unit(unit).formula)
}

fn spellings<'a>((theory, formula): Formula<'a>) -> impl Iterator<Item = &'a str> {
    theory.term(formula).symbols().map(|it| theory.symbols().spelling(it))
}

/// Writes the conjunction of some formulas after `sign`, if there are any.
fn write_unit(text: &mut String, role: &str, sign: &str, formulas: &[Formula<'_>]) {
    let language = match formulas.iter().map(|(theory, it)| theory.language(*it)).max() {
        None => return,
        Some(Language::Cnf) => Language::Fof,
        Some(Language::Tcf) => Language::Tff,
        Some(language) => language,
    };
    let parts = formulas.iter().map(|(theory, formula)| {
        let mut part = String::new();
        write_term(&mut part, theory.symbols(), theory.term(*formula), language, Naming::User);
        if role == "type" { part } else { format!("({part})") }
    });
    let (name, body) = (text.len(), parts.collect::<Vec<_>>().join(" & "));
    let body = if sign.is_empty() { body } else { format!("{sign}({body})") };
    *text += &format!("{}(u{name}, {role}, {body}).\n", language.keyword());
}

/// The unit that declares a symbol.
pub(crate) fn declaration(
    bank: &Bank,
    symbol: Symbol,
    name: &str,
    spell: impl Fn(Sort) -> String,
) -> String {
    let signature = bank.signature(symbol);
    let arguments: Vec<_> = signature.arguments.iter().map(|&it| spell(it)).collect();
    let domain = match &*arguments {
        [] => String::new(),
        [only] => format!("{only} > "),
        all => format!("({}) > ", all.join(" * ")),
    };
    format!("tff(type{}, type, {name}: {domain}{}).\n", symbol.0, spell(signature.result))
}

/// Whether a step has a symbol that is neither the problem's nor its parents'. Vampire's direct clausification
/// introduces symbols without a word, and such a step is no consequence.
pub(crate) fn introduces_symbols(
    bank: &mut Bank,
    derivation: &Derivation<'_>,
    number: usize,
) -> Option<bool> {
    let step = &derivation.steps[number];
    let parents = step.parents.iter().filter_map(|&it| derivation.steps[it].formula);
    let old = symbols(bank, &parents.collect::<Vec<_>>())?;
    let own = symbols(bank, step.formula.as_slice())?;
    Some(own.into_iter().any(|it| is_introduced(bank, it) && old.binary_search(&it).is_err()))
}
