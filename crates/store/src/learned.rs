//! What the search has learned that cannot be learned again from the stored proofs.

use std::collections::BTreeMap;

use crate::database::{ALL_INPUTS, Database, to_bytes, to_json};
use crate::error::Result;

const POSTERIOR: &str = "posterior";
pub(crate) const STRATEGIES: &str = "strategy descriptions";
const TUNING: &str = "tuning";

/// Models and progress that one run hands to the next. They are saved whenever the results are published.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Learned {
    /// The policy's weights by name, in the form of a configuration's `[prior]`.
    pub posterior: BTreeMap<String, f32>,
    /// Whether `premisa tune` has chosen its tasks.
    pub has_started_tuning: bool,
    /// The description of each strategy that some run had, by name, for the report.
    pub strategies: BTreeMap<String, String>,
}

impl Learned {
    pub(crate) fn read(database: &Database) -> Result<Self> {
        // A posterior only speeds a run up, so one that cannot be read is no error.
        let posterior = database.state(ALL_INPUTS, POSTERIOR)?;
        Ok(Self {
            posterior: posterior
                .and_then(|it| serde_json::from_slice(&it).ok())
                .unwrap_or_default(),
            has_started_tuning: database.state(ALL_INPUTS, TUNING)?.is_some_and(|it| it == [1]),
            strategies: database.list(ALL_INPUTS, STRATEGIES)?.into_iter().collect(),
        })
    }

    pub(crate) fn write(&self, database: &Database) -> Result<()> {
        database.set_state(ALL_INPUTS, POSTERIOR, to_json(&self.posterior).as_bytes())?;
        database.set_state(ALL_INPUTS, STRATEGIES, &to_bytes(&Vec::from_iter(&self.strategies)))?;
        database.set_state(ALL_INPUTS, TUNING, &[self.has_started_tuning.into()])
    }

    /// Forgets all that proofs have shaped. The share of a single proof cannot be taken out.
    pub(crate) fn withdraw(&mut self) {
        self.posterior.clear();
    }
}
