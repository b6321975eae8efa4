//! Makes large typed and higher-order input from `problems/library.p`, for benchmarks.
//!
//! ```text
//! generate library LIBRARY DIR PREMISES   the library in each encoding, after that many premises of padding
//! generate batch LIBRARY DIR PROBLEMS     an LTB batch in eight variants, of the shape of CASC's in 2020
//! ```
//!
//! Both are made of copies of the library with renamed symbols. A model of the library is a model of all its copies.

mod encoding;

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use premisa_tptp::{Language, Theory, UnitId};

use crate::encoding::{Style, Writer};

const ENCODINGS: [(&str, &str, Language, Style); 8] = [
    ("fof", "+1", Language::Fof, Style::Plain),
    ("fof-tagged", "+2", Language::Fof, Style::Tagged),
    ("tf0", "_1", Language::Tff, Style::Plain),
    ("tf0-tagged", "_2", Language::Tff, Style::Tagged),
    ("tf0-arithmetic", "_3", Language::Tff, Style::Arithmetic),
    ("tf1", "_4", Language::Tff, Style::Polymorphic),
    ("th0", "^1", Language::Thf, Style::Plain),
    ("th1", "^2", Language::Thf, Style::Polymorphic),
];

const COPIES: usize = 160;
const MEAN_INLINE_BYTES: usize = 350_000;

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [mode, library, folder, count] = &arguments[..] else {
        return Err("usage: generate library|batch LIBRARY DIR COUNT".into());
    };
    let mut theory = Theory::new();
    let units = theory.load_units(library.as_ref())?;
    let library = Library { theory, units };
    fs::create_dir_all(folder)?;
    match mode.as_str() {
        "library" => library.write_padded(folder.as_ref(), count.parse()?),
        "batch" => library.write_batch(folder.as_ref(), count.parse()?),
        _ => Err("the mode is `library` or `batch`".into()),
    }
}

struct Library {
    theory: Theory,
    units: Vec<UnitId>,
}

impl Library {
    fn writer(&self, language: Language, style: Style, suffix: String) -> Writer<'_> {
        Writer { theory: &self.theory, language, style, suffix }
    }

    /// The text of each unit, with its own role or as an axiom.
    fn copy(&self, writer: &Writer<'_>, keeps_roles: bool) -> Vec<String> {
        let mut declared = Vec::new();
        let text = |&id: &UnitId| {
            let unit = self.theory.unit(id);
            let role = if keeps_roles { unit.role.name() } else { "axiom" };
            writer.unit(self.theory.name(id), role, self.theory.term(unit.formula), &mut declared)
        };
        self.units.iter().map(text).collect()
    }

    /// Whether the unit is the same in every copy. In the padding it would give away a theorem.
    fn is_common(&self, writer: &Writer<'_>, position: usize) -> bool {
        let term = self.theory.term(self.theory.unit(self.units[position]).formula);
        term.symbols().all(|symbol| writer.is_shared(symbol))
    }

    fn write_padded(&self, folder: &Path, premises: usize) -> Outcome {
        for (name, _, language, style) in ENCODINGS {
            let original = self.writer(language, style, String::new());
            let padding = (0..).flat_map(|copy| {
                let texts = self.copy(&self.writer(language, style, format!("_{copy}")), false);
                texts.into_iter().enumerate().filter(|(at, _)| !self.is_common(&original, *at))
            });
            let mut text = original.preamble();
            text.extend(padding.take(premises).map(|(_, text)| text));
            text.extend(self.copy(&original, true));
            fs::write(folder.join(format!("{name}.p")), text)?;
        }
        Ok(())
    }

    /// Each problem is a theorem of one copy. It includes the early copies, and has the latest ones inline.
    fn write_batch(&self, folder: &Path, problems: usize) -> Outcome {
        fs::create_dir_all(folder.join("Axioms"))?;
        fs::create_dir_all(folder.join("Problems"))?;
        for (_, suffix, language, style) in ENCODINGS {
            let writer = |copy| self.writer(language, style, format!("_{copy}"));
            let goals: Vec<_> = (0..self.units.len())
                .filter(|&at| self.theory.unit(self.units[at]).role.is_claim())
                .filter(|&at| !self.is_common(&writer(0), at))
                .collect();
            let copies: Vec<_> = (0..COPIES).map(|copy| self.copy(&writer(copy), false)).collect();
            let texts: Vec<_> = copies.iter().map(|units| units.concat()).collect();
            fs::write(folder.join(format!("Axioms/GEN{suffix}.ax")), writer(0).preamble())?;
            for (copy, text) in texts.iter().enumerate() {
                fs::write(folder.join(format!("Axioms/GEN{copy:03}{suffix}.ax")), text)?;
            }
            for problem in 0..problems {
                let (copy, goal) = (problem * COPIES / problems, goals[problem * 37 % goals.len()]);
                let inline = problem * 7919 % (2 * MEAN_INLINE_BYTES / texts[0].len() + 1);
                let included = copy.saturating_sub(inline);
                let mut text = format!("include('Axioms/GEN{suffix}.ax').\n");
                for earlier in 0..included {
                    writeln!(text, "include('Axioms/GEN{earlier:03}{suffix}.ax').")?;
                }
                text.extend(
                    texts[included..copy].iter().chain(&copies[copy][..goal]).map(String::as_str),
                );
                text += &copies[copy][goal].replace(", axiom, ", ", conjecture, ");
                fs::write(folder.join(format!("Problems/GEN{problem:05}{suffix}.p")), text)?;
            }
        }
        let mut batch = String::from(
            "% SZS start BatchConfiguration\nexecution.order unordered\noutput.required Proof\n\
             limit.time.problem.wc 0\n% SZS end BatchConfiguration\n% SZS start BatchProblems\n",
        );
        for problem in 0..problems {
            writeln!(batch, "Problems/GEN{problem:05}*.p GEN{problem:05}")?;
        }
        Ok(fs::write(folder.join("batch"), batch + "% SZS end BatchProblems\n")?)
    }
}
