//! CASC LTB batch files, in every dialect from the bare list of 2008 to the variants of 2022.
//!
//! Years differ in which keys exist and where they stand, so any key is taken anywhere before its batch's problems.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use crate::error::Error;
use crate::names::{nearest_name, numbered_lines, split_name, utf8_line};
use crate::sources::read_file;

/// What a key does to its batch, given its name and its value.
type Setter = fn(&mut Parser<'_>, &str, &str) -> Result<(), String>;

const KEYS: [(&str, Setter); 8] = [
    ("division.category", |_, _, _| Ok(())),
    ("division.category.training_data", set_training),
    ("division.category.training_directory", set_training),
    ("execution.order", set_order),
    ("output.required", set_output),
    ("output.desired", set_output),
    ("limit.time.problem.wc", |parser, key, value| {
        limit(key, value).map(|it| parser.batch.problem_limit = it)
    }),
    ("limit.time.overall.wc", |parser, key, value| {
        limit(key, value).map(|it| parser.batch.overall_limit = it)
    }),
];

/// The batches of one file, which run one after another.
#[derive(Debug, PartialEq)]
pub struct BatchFile {
    /// What relative paths start from.
    pub folder: PathBuf,
    /// At least one batch.
    pub batches: Vec<Batch>,
    /// Keys and values that were not understood, and are ignored.
    pub warnings: Vec<Error>,
}

/// Problems, and the rules for attempting them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// A folder or archive of solutions, which need not exist.
    pub training: Option<PathBuf>,
    /// Whether problems must be attempted in order, once each, and without a look at later ones.
    pub ordered: bool,
    /// Whether the list of the formulas that a proof uses is required or desired.
    pub lists_formulas: bool,
    /// Whether the values of the goal's existential variables are required or desired.
    pub wants_answers: bool,
    /// Wall-clock time for each problem.
    pub problem_limit: Option<Duration>,
    /// Wall-clock time for the batch.
    pub overall_limit: Option<Duration>,
    /// The files that the problems are said to share. Only a problem's own includes give it premises.
    pub includes: Vec<String>,
    /// The problems, in order.
    pub problems: Vec<BatchProblem>,
}

/// One line of a batch's problems.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchProblem {
    /// The problem file as written. A `*` stands for the suffixes of its variants.
    pub input: String,
    /// Where the solution goes. It has a file name, and no `..`.
    pub output: PathBuf,
    /// The line, from 1.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Section {
    Configuration,
    Includes,
    Problems,
}

impl BatchFile {
    /// Reads a batch file, and none of the files that it names.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &read_file(path)?)
    }

    /// Reads `text` as the batch file at `path`.
    pub fn parse(path: &Path, text: &[u8]) -> Result<Self, Error> {
        let has_sections = numbered_lines(text).any(|(_, line)| marker(line).is_some());
        let file = Self { folder: path.with_file_name(""), batches: vec![], warnings: vec![] };
        // Until `execution.order` came, batches with sections were ordered, and the bare list was not.
        let batch = Batch { ordered: has_sections, ..Batch::default() };
        let mut parser = Parser { path, file, batch, line: 0, open: None, unfinished: None };
        for (number, line) in numbered_lines(text) {
            parser.line = number;
            let result = match (marker(line), line) {
                (Some((starts, section)), _) => parser.marker(starts, section),
                (None, _) if is_damaged_marker(line) => {
                    Err("this marker holds a control character".into())
                }
                (None, [] | [b'%' | b'#', ..]) => Ok(()),
                (None, _) => utf8_line(line)
                    .map_err(String::from)
                    .and_then(|line| parser.content(line, has_sections)),
            };
            result.map_err(|cause| Error::on_line(path, number, cause))?;
        }
        parser.finish(has_sections)
    }
}

/// Whether the line starts or ends a section, and which.
fn marker(line: &[u8]) -> Option<(bool, Section)> {
    let mut words = str::from_utf8(line.strip_prefix(b"%")?).ok()?.split_whitespace();
    let starts = match (words.next()?, words.next()?) {
        ("SZS", "start") => true,
        ("SZS", "end") => false,
        _ => return None,
    };
    let section = match words.next()? {
        "BatchConfiguration" => Section::Configuration,
        "BatchIncludes" => Section::Includes,
        "BatchProblems" => Section::Problems,
        _ => return None,
    };
    Some((starts, section))
}

/// A marker that was copied from a terminal with its colour codes would otherwise pass for a comment.
fn is_damaged_marker(line: &[u8]) -> bool {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    line.iter().any(is_control) && memchr::memmem::find(line, b"SZS ").is_some()
}

fn setter(key: &str) -> Option<Setter> {
    KEYS.iter().find(|(known, _)| *known == key).map(|&(_, set)| set)
}

fn first_part(key: &str) -> Option<&str> {
    key.split_once('.').map(|(first, _)| first)
}

fn set_training(parser: &mut Parser<'_>, _key: &str, path: &str) -> Result<(), String> {
    parser.batch.training = (!path.is_empty()).then(|| parser.file.folder.join(path));
    Ok(())
}

fn set_order(parser: &mut Parser<'_>, key: &str, order: &str) -> Result<(), String> {
    parser.batch.ordered = match order {
        "ordered" => true,
        "unordered" => false,
        _ => return Err(format!("`{key}` is `ordered` or `unordered`, not `{order}`")),
    };
    Ok(())
}

fn set_output(parser: &mut Parser<'_>, _key: &str, forms: &str) -> Result<(), String> {
    for form in forms.split_whitespace() {
        match form {
            "ListOfFOF" => parser.batch.lists_formulas = true,
            "Answer" => parser.batch.wants_answers = true,
            "Assurance" | "Proof" | "Model" => {}
            _ => parser.warn(format!("the output form `{form}` is unknown")),
        }
    }
    Ok(())
}

/// A limit of 0 seconds is no limit.
fn limit(key: &str, value: &str) -> Result<Option<Duration>, String> {
    match value.parse::<u32>() {
        Ok(seconds) => Ok((seconds > 0).then(|| Duration::from_secs(seconds.into()))),
        Err(_) => Err(format!("`{key}` takes a whole number of seconds, not `{value}`")),
    }
}

struct Parser<'a> {
    path: &'a Path,
    file: BatchFile,
    batch: Batch,
    line: usize,
    /// The section that is being read, and the line of its start.
    open: Option<(Section, usize)>,
    /// The first line of a batch whose problems have not come yet.
    unfinished: Option<usize>,
}

impl Parser<'_> {
    fn marker(&mut self, starts: bool, section: Section) -> Result<(), String> {
        match (starts, self.open.take()) {
            (true, None) => {
                self.open = Some((section, self.line));
                self.unfinished.get_or_insert(self.line);
            }
            (false, Some((open, _))) if open == section => {
                if section == Section::Problems {
                    let training = self.batch.training.clone();
                    let next = Batch { training, ordered: true, ..Batch::default() };
                    self.file.batches.push(std::mem::replace(&mut self.batch, next));
                    self.unfinished = None;
                }
            }
            (_, Some((open, _))) => return Err(format!("expected `% SZS end Batch{open:?}`")),
            (false, None) => return Err(format!("`% SZS start Batch{section:?}` is missing")),
        }
        Ok(())
    }

    fn content(&mut self, line: &str, has_sections: bool) -> Result<(), String> {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_file = key.ends_with(".p");
        // A mistyped key is still recognised as a key if its first part is right.
        let is_key = !is_file && KEYS.iter().any(|(known, _)| first_part(known) == first_part(key));
        match self.open.map(|(section, _)| section) {
            Some(Section::Problems) if setter(key).is_some() => {
                Err("a key must stand before the problems".into())
            }
            Some(Section::Problems) => self.problem(line),
            Some(Section::Includes) => self.include(line),
            None if line.starts_with("include(") => self.include(line),
            None if !has_sections && !is_key => self.problem(line),
            None if is_file => Err("a problem must stand after `% SZS start BatchProblems`".into()),
            _ => {
                self.unfinished =
                    self.unfinished.or(Some(self.line).filter(|_| has_sections && is_key));
                self.key(key, value.trim_start())
            }
        }
    }

    fn key(&mut self, key: &str, value: &str) -> Result<(), String> {
        if let Some(set) = setter(key) {
            return set(self, key, value);
        }
        let nearest = nearest_name(key, KEYS.map(|(name, _)| name)).expect("there are keys");
        self.warn(format!("the key `{key}` is unknown. The nearest is `{nearest}`"));
        Ok(())
    }

    fn include(&mut self, line: &str) -> Result<(), String> {
        let arguments =
            line.strip_prefix("include").and_then(|it| it.trim_start().strip_prefix('('));
        match arguments.map(|it| split_name(it.trim_start(), &[',', ')'])) {
            Some(Ok((file, rest))) if rest.contains(')') => self.batch.includes.push(file),
            _ => return Err("expected `include('FILE').`".into()),
        }
        Ok(())
    }

    fn problem(&mut self, line: &str) -> Result<(), String> {
        let [input, output] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(
                "expected a problem file and an output file, with no blank in either".into()
            );
        };
        if input.split_once('*').is_some_and(|(_, rest)| rest.contains(['*', '/'])) {
            return Err("a problem may have one `*`, and only in its file name".into());
        }
        let parts = Path::new(output).components().filter(|part| *part != Component::CurDir);
        let output: PathBuf = parts.collect();
        if output.file_name().is_none() || output.iter().any(|part| part == "..") {
            return Err("an output must name a file, without `..`".into());
        }
        self.batch.problems.push(BatchProblem { input: input.into(), output, line: self.line });
        Ok(())
    }

    fn warn(&mut self, message: String) {
        self.file.warnings.push(Error::on_line(self.path, self.line, message));
    }

    fn finish(mut self, has_sections: bool) -> Result<BatchFile, Error> {
        if let Some((section, line)) = self.open {
            return Err(Error::on_line(
                self.path,
                line,
                format!("`% SZS end Batch{section:?}` is missing"),
            ));
        }
        if let Some(line) = self.unfinished {
            return Err(Error::on_line(
                self.path,
                line,
                "this batch has no `BatchProblems` section",
            ));
        }
        if !has_sections {
            if self.batch.problems.is_empty() {
                return Err(Error::in_file(self.path, "there is no batch in this file"));
            }
            self.file.batches.push(self.batch);
        }
        Ok(self.file)
    }
}
