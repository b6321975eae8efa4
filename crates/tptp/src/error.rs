//! Input errors that show where they are.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// Input that cannot be used. Displayed, it gives the file, the line, the cause and the offending text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file at fault.
    pub path: PathBuf,
    /// The line at fault, from 1, unless the fault is in the file as a whole.
    pub line: Option<usize>,
    /// The cause, on one line.
    pub message: String,
    excerpt: Option<String>,
}

/// Generated files have very long lines, so an excerpt reaches only this far from the fault.
const CONTEXT_BYTES: usize = 60;

impl Error {
    /// A fault of the file as a whole.
    pub fn in_file(path: &Path, message: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string(), excerpt: None }
    }

    /// A fault on a line whose text is not at hand.
    pub fn on_line(path: &Path, line: usize, message: impl ToString) -> Self {
        Self { line: Some(line), ..Self::in_file(path, message) }
    }

    /// A fault at the bytes `span` of the file's `text`.
    pub fn at(path: &Path, text: &[u8], span: Range<usize>, message: impl ToString) -> Self {
        let line = 1 + memchr::memchr_iter(b'\n', &text[..span.start]).count();
        let line_start =
            memchr::memrchr(b'\n', &text[..span.start]).map_or(0, |newline| newline + 1);
        let line_end = memchr::memchr2(b'\r', b'\n', &text[span.start..])
            .map_or(text.len(), |end| span.start + end);
        let end = span.end.min(line_end).min(span.start + CONTEXT_BYTES);
        let from = line_start.max(span.start.saturating_sub(CONTEXT_BYTES));
        // Each cut moves on to the end of its character, which UTF-8 continues for at most three bytes.
        let [from, start, end, to] = [from, span.start, end, line_end.min(end + CONTEXT_BYTES)]
            .map(|cut| {
                cut + text[cut..].iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count()
            });
        let [before, fault, after] =
            [from..start, start..end, end..to].map(|part| String::from_utf8_lossy(&text[part]));
        let snippet = Snippet::source(format!("{before}{fault}{after}"))
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + fault.len()));
        let report = annotate_snippets::Group::with_level(Level::ERROR).element(snippet);
        Self {
            excerpt: Some(Renderer::plain().render(&[report])),
            ..Self::on_line(path, line, message)
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
        }
        write!(out, ": {}", self.message)?;
        self.excerpt.iter().try_for_each(|excerpt| write!(out, "\n{excerpt}"))
    }
}

impl std::error::Error for Error {}
