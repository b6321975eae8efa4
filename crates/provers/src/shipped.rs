//! The strategies that ship in `strategies/`, and the settings that were tuned with them.

use std::sync::LazyLock;

use crate::Strategy;

/// The first file is the output of `premisa tune`. The others hold only strategies.
const FILES: [&str; 5] = [
    include_str!("../strategies/tuned.toml"),
    include_str!("../strategies/higher-order.toml"),
    include_str!("../strategies/arithmetic.toml"),
    include_str!("../strategies/smt.toml"),
    include_str!("../strategies/builtin.toml"),
];

static SHIPPED: LazyLock<(toml::Table, Vec<Strategy>)> = LazyLock::new(|| {
    let mut tables = FILES.map(|it| it.parse::<toml::Table>().expect("the shipped files are TOML"));
    let take_strategies = |table: &mut toml::Table| -> Vec<Strategy> {
        let strategies = table.remove("strategy").expect("each shipped file has strategies");
        strategies.try_into().expect("the shipped strategies are valid")
    };
    let strategies = tables.iter_mut().flat_map(take_strategies).collect();
    let [settings, ..] = tables;
    (settings, strategies)
});

/// The strategies that ship, for all backends.
pub fn shipped_strategies() -> &'static [Strategy] {
    &SHIPPED.1
}

/// The tuned ensemble and prior, as a configuration that lies under the defaults.
pub fn shipped_settings() -> toml::Table {
    SHIPPED.0.clone()
}
