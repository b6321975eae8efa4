//! Prints a verdict as a prover would, from the user's own formulas under today's names.

use std::fmt::{Display, Write};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use premisa_tptp::{
    Language, Naming, ProblemId, Role, Theory, UnitId, quote, quote_name, write_term,
};
use rustc_hash::FxHashSet;

use crate::format1;
use crate::formula::without_clauses;
use crate::input::{conjectures, goal_role};
use crate::verdict::{Body, Verdict};

/// What is percent-encoded in a path, beside the bytes beyond ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
/// The SZS form of a proof that has only its leaves in TPTP.
pub(crate) const FOREIGN_FORM: &str = "ListOfFormulae";

impl Verdict {
    /// The status line, any answers, and for a proof the derivation between `SZS output` lines.
    pub fn render(&self, theory: &Theory, problem: ProblemId) -> String {
        self.render_as(theory, problem, theory.problem_name(problem))
    }

    /// The same, with another name for the problem.
    pub fn render_as(&self, theory: &Theory, problem: ProblemId, name: &str) -> String {
        let (mut out, name) = (status_line(self.status(), name), one_line(name));
        for answer in self.answers() {
            let _ = writeln!(out, "% SZS answers {answer} for {name}");
        }
        let form = match self.body {
            Body::Proof(_) | Body::Format1(_) => "Refutation",
            Body::Foreign(_) => FOREIGN_FORM,
            Body::Saturation => return out,
            Body::Released => panic!("a verdict is not rendered after its steps are released"),
        };
        let _ = writeln!(out, "% SZS output start {form} for {name}");
        let mut page = Page { theory, out, taken: FxHashSet::default() };
        let leaf_names = self.write_leaves(&mut page, problem);
        let prefix = page.step_prefix();
        let mut out = page.out;
        match &self.body {
            Body::Proof(proof) => proof.unpack().write(&mut out, &prefix, &leaf_names),
            Body::Format1(steps) => format1::write_steps(&mut out, steps, &prefix, &leaf_names),
            Body::Foreign(text) => {
                out.push_str("% The prover gave no TSTP derivation from these. Its own proof follows, unchecked.\n");
                for line in text.lines().filter(|line| !line.contains("SZS")) {
                    let _ = writeln!(out, "% {}", one_line(line));
                }
            }
            Body::Saturation | Body::Released => {}
        }
        let _ = writeln!(out, "% SZS output end {form} for {name}");
        out
    }

    /// Returns the name that stands for each leaf of the proof.
    fn write_leaves(&self, page: &mut Page<'_>, problem: ProblemId) -> Vec<String> {
        let (theory, leaves) = (page.theory, &self.leaves);
        for &declaration in &leaves.declarations {
            page.leaf(declaration, Role::Type);
        }
        let mut names = Vec::new();
        for &premise in &leaves.premises {
            // What the library calls a theorem or a conjecture is assumed here.
            let role = theory.unit(premise).role;
            let is_kept = matches!(role, Role::Hypothesis | Role::Definition);
            names.push(page.leaf(premise, if is_kept { role } else { Role::Axiom }));
        }
        let role = if self.is_refutation() { Role::Axiom } else { Role::NegatedConjecture };
        names.extend(leaves.assumed.iter().map(|&goal| page.leaf(goal, role)));
        if leaves.has_conjecture {
            names.push(page.conjecture(&conjectures(theory, problem)));
        }
        names
    }
}

struct Page<'a> {
    theory: &'a Theory,
    out: String,
    /// Names need not be unique in a problem, but they must be in a derivation.
    taken: FxHashSet<String>,
}

impl Page<'_> {
    fn claim(&mut self, wanted: &str) -> String {
        let (mut name, mut copy) = (wanted.to_owned(), self.taken.len());
        while !self.taken.insert(name.clone()) {
            copy += 1;
            name = format!("{wanted}_{copy}");
        }
        quote_name(&name).into_owned()
    }

    fn leaf(&mut self, unit: UnitId, role: Role) -> String {
        let (theory, formula) = (self.theory, self.theory.unit(unit).formula);
        let name = self.claim(theory.name(unit));
        let _ =
            write!(self.out, "{}({name}, {}, ", theory.language(formula).keyword(), role.name());
        theory.write_formula(&mut self.out, formula, Naming::User);
        // TPTP's quoted words hold only printable ASCII.
        let path = theory.path(unit).as_os_str().as_encoded_bytes();
        let path = quote(&percent_encode(path, ESCAPED).to_string());
        let _ = writeln!(self.out, ", file({path},{})).", quote_name(theory.name(unit)));
        name
    }

    /// The conjectures, and the step that made one closed formula of them, if the prover got no plain copy.
    fn conjecture(&mut self, conjectures: &[UnitId]) -> String {
        let (theory, role) = (self.theory, goal_role(self.theory, conjectures));
        let mut names: Vec<_> = conjectures.iter().map(|&goal| self.leaf(goal, role)).collect();
        let rule = match *conjectures {
            [only] if theory.language(theory.unit(only).formula) == Language::Cnf => "close_clause",
            [_] => return names.remove(0),
            _ => "conjoin_conjectures",
        };
        let (name, parents) = (self.claim("goal"), names.join(","));
        let (language, formula) = conjunction(theory, conjectures);
        let _ = writeln!(
            self.out,
            "{}({name}, {}, {formula}, inference({rule},[status(thm)],[{parents}])).",
            language.keyword(),
            role.name()
        );
        name
    }

    /// A prefix with which no number makes the name of a leaf.
    fn step_prefix(&self) -> String {
        let mut prefix = String::from("step_");
        while self.taken.iter().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        prefix
    }
}

/// The language and the text of the conjectures as one closed formula.
fn conjunction(theory: &Theory, conjectures: &[UnitId]) -> (Language, String) {
    let (mut widest, mut parts) = (Language::Fof, Vec::new());
    for formula in conjectures.iter().map(|&it| theory.unit(it).formula) {
        let (language, mut text) = (without_clauses(theory.language(formula)), String::new());
        write_term(&mut text, theory.symbols(), theory.term(formula), language, Naming::User);
        widest = widest.max(language);
        parts.push(text);
    }
    (widest, if parts.len() == 1 { parts.remove(0) } else { format!("({})", parts.join(") & (")) })
}

/// The line that tells a problem's status.
pub fn status_line(status: impl Display, name: &str) -> String {
    format!("% SZS status {status} for {}\n", one_line(name))
}

/// Text for a comment. A path may hold line ends, which would end it.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
