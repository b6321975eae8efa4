//! The file format of the default ranker's model.

use premisa_learner::{Model, ModelError};

const HEADER: &str = "premisa ranker 2\n";
/// After the header come the number of inputs and the hash of their names.
pub const FORESTS: usize = HEADER.len() + 9;

#[test]
fn a_file_of_either_format_gives_the_same_forests() {
    let bytes = Model::shipped().to_bytes();
    assert!(bytes.starts_with(HEADER.as_bytes()));
    let format_1 = [b"premisa ranker 1\n", &bytes[FORESTS..]].concat();
    for bytes in [bytes, format_1] {
        assert!(Model::from_bytes(&bytes).unwrap() == *Model::shipped());
    }
}

#[test]
fn a_model_of_other_inputs_or_a_damaged_one_is_refused_with_the_cause() {
    let bytes = Model::shipped().to_bytes();
    let changed = |at: usize, change: u8| {
        let mut bytes = bytes.clone();
        bytes[at] = bytes[at].wrapping_add(change);
        Model::from_bytes(&bytes).err()
    };
    assert_eq!(changed(HEADER.len() - 2, 1), Some(ModelError::Foreign));
    for (at, change) in [(HEADER.len(), 1), (HEADER.len(), u8::MAX), (FORESTS - 1, 1)] {
        assert_eq!(changed(at, change), Some(ModelError::OtherInputs));
    }
    for length in [HEADER.len(), FORESTS - 1, FORESTS, FORESTS + 2, bytes.len() - 1] {
        assert_eq!(Model::from_bytes(&bytes[..length]).err(), Some(ModelError::Damaged));
    }
}
