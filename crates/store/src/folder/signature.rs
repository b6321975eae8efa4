//! Tells a proof file that is as premisa wrote it from an edited file, a copy and a file of the user's.
//!
//! Each proof file ends with its prover, a checksum of its name and its text, and a sentence that says who wrote it.

use premisa_proof::one_line;
use premisa_tptp::ContentHash;

const SIGNATURE: &str =
    "% Written by premisa, which replaces or removes this file when the input changes.\n";
const CHECKSUM: &str = "% Checksum: ";
const FINDER: &str = "% Found by the prover ";

/// A proof, followed by the name of the prover that found it.
pub(super) fn with_finder(proof: &str, prover: &str) -> String {
    format!("{proof}{FINDER}{}\n", one_line(prover))
}

/// The prover that a proof file names as its finder. Files from a store of format 1 name none.
pub fn finder_named_in(text: &str) -> Option<&str> {
    text.lines().rev().find_map(|line| line.strip_prefix(FINDER))
}

/// The content of the file for `proof`. `file` is its path from the output folder.
pub(super) fn sign(file: &str, proof: &str) -> String {
    let hash = ContentHash::of([file, "\n", proof].concat().as_bytes());
    format!("{proof}{CHECKSUM}{:032x}\n{SIGNATURE}", u128::from_be_bytes(hash.0))
}

/// Whether the text is that of a proof file of premisa's, edited or not.
pub(super) fn is_signed(text: &str) -> bool {
    text.contains(SIGNATURE.trim_end())
}

/// Whether `text` is what premisa wrote to `file`, which is a path from the output folder.
pub fn is_unedited(file: &str, text: &str) -> bool {
    let Some(signed) = text.strip_suffix(SIGNATURE) else { return false };
    match signed.rfind(CHECKSUM) {
        Some(end) => sign(file, &signed[..end]) == text,
        None => has_no_annotation(signed),
    }
}

/// Files that were written with a store of format 1 have no checksum. They hold SZS lines and one formula a line, and
/// other comments only for a prover's own proof.
fn has_no_annotation(proof: &str) -> bool {
    let mut is_in_provers_own = false;
    let is_ours = |line: &str| {
        is_in_provers_own |= line.starts_with("% The prover gave no TSTP derivation");
        match line.strip_prefix('%') {
            Some(comment) => is_in_provers_own || comment.starts_with(" SZS "),
            None => line.ends_with(").") && !line.contains("/*") && !line.contains("). %"),
        }
    };
    let is_closed = proof.lines().last().is_some_and(|it| it.starts_with("% SZS output end"));
    proof.starts_with("% SZS status ") && is_closed && proof.lines().all(is_ours)
}
