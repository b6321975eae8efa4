//! Visits the files of a folder or of a tar archive alike, without unpacking anything.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use walkdir::WalkDir;

use crate::error::Error;
use crate::limits::MAX_ARCHIVE_BYTES;
use crate::sources::read_within_limit;

/// A file that has not been read yet.
pub(super) struct Entry<'a> {
    root: &'a Path,
    /// Where the file is in its folder or archive, if it is in one.
    member: Option<&'a Path>,
    size: u64,
    content: &'a mut dyn Read,
}

impl Entry<'_> {
    pub fn path(&self) -> PathBuf {
        self.member.map_or_else(|| self.root.to_owned(), |member| self.root.join(member))
    }

    pub fn is_member(&self) -> bool {
        self.member.is_some()
    }

    pub fn is_in(&self, folder: &str) -> bool {
        self.member.is_some_and(|member| member.iter().any(|part| part == folder))
    }

    pub fn read(&mut self) -> Result<Vec<u8>, Error> {
        read_within_limit(&mut self.content, self.size)
            .map_err(|error| Error::in_file(&self.path(), error))
    }
}

/// Calls `visit` for each file under `root`, which is a folder, an archive or one file. If a file in a folder cannot be
/// opened, `visit` gets the error, and decides whether to go on.
pub(super) fn visit_files(
    root: &Path,
    mut visit: impl FnMut(Result<&mut Entry<'_>, Error>) -> Result<(), Error>,
) -> Result<(), Error> {
    let fault = |error: io::Error| Error::in_file(root, error);
    if root.is_dir() {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for found in walk.filter_entry(|it| it.depth() == 0 || !is_hidden(it.path())) {
            let found = found.map_err(|error| Error::in_file(root, error));
            if found.as_ref().is_ok_and(|it| !it.file_type().is_file()) {
                continue;
            }
            match found.and_then(|found| Ok((open(found.path())?, found))) {
                Ok(((mut file, size), found)) => {
                    let member = found.path().strip_prefix(root).ok();
                    visit(Ok(&mut Entry { root, member, size, content: &mut file }))?;
                }
                Err(error) => visit(Err(error))?,
            }
        }
        return Ok(());
    }
    let (file, size) = open(root)?;
    let mut file = BufReader::with_capacity(1 << 16, file);
    let content: Box<dyn Read> = match file.fill_buf().map_err(fault)? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        start if start.get(257..262) == Some(b"ustar") && start.contains(&0) => Box::new(file),
        _ => return visit(Ok(&mut Entry { root, member: None, size, content: &mut file })),
    };
    let mut archive = tar::Archive::new(content.take(MAX_ARCHIVE_BYTES));
    let broken = |error| Error::in_file(root, format!("not a whole tar archive: {error}"));
    for found in archive.entries().map_err(broken)? {
        let mut found = found.map_err(broken)?;
        let (member, size) = (found.path().map_err(broken)?.into_owned(), found.size());
        if found.raw_file_position().saturating_add(size) >= MAX_ARCHIVE_BYTES {
            let message = format!("an archive may unpack to at most {MAX_ARCHIVE_BYTES} bytes");
            return Err(Error::in_file(root, message));
        }
        if found.header().entry_type().is_file() && !is_hidden(&member) {
            visit(Ok(&mut Entry { root, member: Some(&member), size, content: &mut found }))?;
        }
    }
    Ok(())
}

fn open(path: &Path) -> Result<(File, u64), Error> {
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
    opened.map(|(size, file)| (file, size)).map_err(|error| Error::in_file(path, error))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
