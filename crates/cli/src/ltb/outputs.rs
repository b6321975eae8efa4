//! Where solutions go. A batch is refused if one of them would destroy another, or any other file.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use premisa_store::check_replaceable;
use premisa_tptp::{BatchFile, BatchProblem, Error, VariantFinder};

/// Gives each place in the file system one path, however it is spelled and whether or not it exists yet.
#[derive(Default)]
struct Places(HashMap<PathBuf, PathBuf>);

impl Places {
    fn of(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.into());
        };
        if !self.0.contains_key(folder) {
            let real =
                Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| self.of(folder));
            self.0.insert(folder.into(), real);
        }
        self.0[folder].join(name)
    }
}

/// The folder that all absolute outputs are in, if their file names alone do not tell them apart.
fn root_of<'a>(outputs: impl Iterator<Item = &'a Path>) -> Option<&'a Path> {
    let absolute: HashSet<_> = outputs.filter(|path| path.is_absolute()).collect();
    let names: HashSet<_> = absolute.iter().map(|path| path.file_name()).collect();
    let any = absolute.iter().next().filter(|_| names.len() < absolute.len())?;
    any.ancestors().find(|folder| absolute.iter().all(|path| path.starts_with(folder)))
}

/// The part of an absolute output that goes under the output folder. It has no `..`, so it cannot leave that folder.
fn ending_of(output: &Path, root: Option<&Path>) -> PathBuf {
    let folders = root.or(output.parent()).map_or(0, |root| root.components().count());
    output.components().skip(folders).filter(|it| matches!(it, Component::Normal(_))).collect()
}

fn is_solution(start: &str) -> bool {
    start.starts_with("% SZS status ")
}

/// The output file of each problem line, in order. `reserved` are further files and folders that must stay.
pub fn outputs(
    path: &Path,
    file: &BatchFile,
    outdir: Option<&Path>,
    reserved: &[PathBuf],
    finder: &mut VariantFinder,
) -> Result<Vec<PathBuf>, Error> {
    let problems = || file.batches.iter().flat_map(|batch| &batch.problems);
    let includes = file.batches.iter().flat_map(|batch| &batch.includes);
    let mut inputs = vec![path.to_owned()];
    for input in problems().map(|problem| &problem.input).chain(includes) {
        inputs.push(file.folder.join(input));
        inputs.extend(finder.find(&file.folder, input).into_iter().map(|variant| variant.path));
    }
    let mut places = Places::default();
    let links: Vec<_> =
        inputs.iter().filter(|it| it.is_symlink()).flat_map(|it| it.canonicalize()).collect();
    let inputs: HashSet<_> = inputs.iter().map(|input| places.of(input)).chain(links).collect();
    let training = file.batches.iter().flat_map(|batch| &batch.training).filter(|it| it.is_file());
    let reserved: Vec<_> = reserved.iter().chain(training).map(|it| places.of(it)).collect();
    let root = root_of(problems().map(|problem| problem.output.as_path()));
    let mut writers = HashMap::new();
    let mut outputs = Vec::new();
    for problem @ BatchProblem { input, output, line } in problems() {
        let output = match outdir {
            Some(outdir) if output.is_absolute() => outdir.join(ending_of(output, root)),
            _ => outdir.unwrap_or("".as_ref()).join(output),
        };
        let place = places.of(&output);
        let is_needed = inputs.contains(&place) || reserved.iter().any(|it| place.starts_with(it));
        let first = *writers.entry(place).or_insert(problem);
        let cause = if first.input != *input {
            format!("line {} has the same output file", first.line)
        } else if is_needed {
            format!("the output would replace {}, which the run needs", output.display())
        } else if output.is_file() && check_replaceable(&output, is_solution).is_err() {
            format!(
                "the output would replace {}, which is not an earlier solution",
                output.display()
            )
        } else {
            outputs.push(output);
            continue;
        };
        return Err(Error::on_line(path, *line, cause));
    }
    Ok(outputs)
}
