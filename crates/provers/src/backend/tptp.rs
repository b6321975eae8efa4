//! Provers that read TPTP from their standard input, as E and SPASS do.

use super::external;
use super::kind::{Dialect, Execution, Kind};
use crate::output;

pub const KIND: Kind = Kind {
    name: "tptp",
    find: external::find,
    check: |_| Ok(()),
    execution: Execution::Process(Dialect { write: |problem, _| Ok(problem), read: output::read }),
};
