//! `premisa report`: one HTML file that tells what a run did, and needs no network.

pub(crate) mod chart;
mod data;
pub(crate) mod diagnosis;
pub(crate) mod effort;
mod page;
mod totals;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use askama::Template;
use premisa_store::{
    DRAFT, ProblemResult, REPORT, STORE, Snapshot, StoreError, Summary, check_report, read_summary,
    replace_file_with,
};

use self::page::Page;
use crate::options::DEFAULT_OUT;
use crate::recorded_input::RecordedInput;

/// Where a run left its results.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Source {
    /// The output folder of a run [default: premisa-out]
    #[arg(value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The store, if the run was given one
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
}

impl Source {
    fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(DEFAULT_OUT.as_ref())
    }

    /// The latest run's result for each problem, as in `results.jsonl`.
    pub fn results(&self) -> anyhow::Result<Vec<ProblemResult>> {
        Ok(self.snapshot()?.problems.into_iter().map(|(record, _)| record.result).collect())
    }

    pub(crate) fn snapshot(&self) -> anyhow::Result<Snapshot> {
        let store = self.store.clone().unwrap_or_else(|| self.out().join(STORE));
        ensure!(
            store.is_file(),
            "there is no store at {}: name the output folder of a run, and its --store if it had one",
            store.display()
        );
        let mut snapshot = Snapshot::read(&store, self.out.as_deref())?;
        let Summary { run, folder, .. } = &snapshot.summary;
        // Several folders may share a store.
        let own = self.out.as_deref().and_then(read_summary);
        ensure!(
            own.is_none_or(|own| own.run >= *run || own.folder == *folder || folder == ""),
            "the store's latest run is that of {}: run `premisa prove` with --recheck on this folder's input first",
            folder.display()
        );
        if snapshot.needs_review() {
            self.review(&mut snapshot)?;
        }
        Ok(snapshot)
    }

    /// Checks the results of an earlier premisa against the input, as the next run will.
    fn review(&self, snapshot: &mut Snapshot) -> anyhow::Result<()> {
        let solved =
            snapshot.problems.iter().map(|it| &it.0.result).filter(|it| it.status.is_solved());
        let mut names: Vec<_> = solved.map(|result| &*result.problem).collect();
        names.sort_unstable();
        let cause = match RecordedInput::load(&snapshot.summary, self.out(), None, &names) {
            Ok(mut input) => {
                snapshot.review(&mut input.theory, &input.problems)?;
                input.failures.pop().map(|failure| failure.1)
            }
            Err(error) => Some(format!("{error:#}")),
        };
        if let Some(cause) = cause {
            snapshot.review_without_input()?;
            tracing::warn!(
                "an earlier premisa stored these results, and not all can be checked again: {cause}"
            );
        }
        Ok(())
    }

    fn write_report(&self, draft: &str) -> anyhow::Result<PathBuf> {
        let snapshot = self.snapshot()?;
        check_report(self.out())?;
        let page = Page::new(&snapshot, self.out())?;
        let write = |folder: &Path| {
            let path = folder.join(REPORT);
            replace_file_with(&path, &folder.join(draft), |file| page.write_into(file))
                .map(|()| path)
        };
        match write(self.out()) {
            Err(StoreError::File { cause, .. })
                if matches!(
                    cause.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                ) =>
            {
                tracing::warn!(
                    "{} is read-only, so the report goes to a temporary folder",
                    self.out().display()
                );
                Ok(write(&tempfile::Builder::new().prefix("premisa-").tempdir()?.keep())?)
            }
            written => Ok(written?),
        }
    }
}

/// Writes the report from the store, also while a run is going on, and returns its path.
pub fn run(source: &Source) -> anyhow::Result<PathBuf> {
    // No lock is held, so the temporary file needs a name that no other process uses.
    source.write_report(&format!("{DRAFT}-{}", std::process::id()))
}

/// Writes the report of a run that has published its results, and still holds its folder.
pub(crate) fn write_after_run(out: &Path, store: Option<&Path>) -> anyhow::Result<PathBuf> {
    Source { out: Some(out.to_owned()), store: store.map(Path::to_owned) }.write_report(DRAFT)
}
