//! `eval --prove`: hands each ranking's best premises to a prover, and counts the checked proofs.

use std::time::Duration;

use anyhow::{Context, ensure};
use premisa_proof::{Logics, Problem};
use premisa_provers::{Portfolio, StrategyId};
use premisa_scheduler::{Attempt, Config, Trials, languages};
use premisa_store::Store;
use premisa_tptp::{ProblemId, Theory};

use super::measurement::{Measurement, Proved};
use crate::options::ProverOptions;
use crate::options::parse_time;
use crate::run::block_on;

/// The options of `eval --prove`.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Proving", mut_group("ProverOptions", |group| group.requires("prove")))]
pub struct ProvingOptions {
    /// Also count the goals that a prover proves from each ranker's best premises, at each count of --at
    #[arg(long)]
    pub prove: bool,
    /// The CPU limit of each attempt
    #[arg(long, value_name = "TIME", default_value = "200ms", value_parser = parse_time, requires = "prove")]
    pub limit: Duration,
    /// The provers
    #[command(flatten)]
    pub provers: ProverOptions,
    /// The strategy of every attempt, such as e-automatic [default: the first one configured]
    #[arg(long, value_name = "NAME", requires = "prove")]
    pub strategy: Option<String>,
}

/// A strategy on a prover that has been found.
pub struct Judge<'a> {
    options: &'a ProvingOptions,
    portfolio: Portfolio,
    strategy: StrategyId,
}

impl ProvingOptions {
    pub(super) fn judge(
        &self,
        config: &Config,
        theory: &Theory,
        problems: &[ProblemId],
    ) -> anyhow::Result<Judge<'_>> {
        let portfolio = self.provers.portfolio(config)?;
        let strategies =
            portfolio.searching(&languages(&Logics::of_all(theory, problems.iter().copied())));
        ensure!(
            !strategies.is_empty(),
            "no prover that was found reads the languages of these problems"
        );
        let names: Vec<&str> =
            strategies.iter().map(|&strategy| portfolio.name(strategy)).collect();
        let wanted = self.strategy.as_deref().unwrap_or(names[0]);
        let place = names.iter().position(|&name| name == wanted);
        let place = place.with_context(|| {
            format!(
                "unknown strategy `{wanted}`{}",
                premisa_scheduler::suggestion(wanted, names.iter().copied())
            )
        })?;
        Ok(Judge { options: self, portfolio, strategy: strategies[place] })
    }
}

impl Judge<'_> {
    /// Fills in what each ranker proves. A set of premises that two rankers select is tried only once.
    pub fn prove(
        self,
        theory: &Theory,
        measurements: &mut [Measurement],
        counts: &[usize],
    ) -> anyhow::Result<()> {
        let Self { options, portfolio, strategy } = self;
        let method = format!(
            "{} for {}",
            portfolio.name(strategy),
            humantime::format_duration(options.limit)
        );
        block_on(async {
            let mut executor = options.provers.start(portfolio.unversioned(), 0).await?;
            let mut cache = Store::default();
            let mut trials = Trials::new(theory, &mut executor, &mut cache);
            let outcome = async {
                for measurement in measurements {
                    measurement.proved = Some(
                        try_counts(
                            &mut trials,
                            measurement,
                            counts,
                            strategy,
                            options.limit,
                            &method,
                        )
                        .await?,
                    );
                }
                Ok(())
            };
            let outcome = outcome.await;
            executor.shutdown(theory).await;
            outcome
        })
    }
}

async fn try_counts(
    trials: &mut Trials<'_>,
    measurement: &Measurement,
    counts: &[usize],
    strategy: StrategyId,
    limit: Duration,
    method: &str,
) -> anyhow::Result<Proved> {
    let (mut by_count, mut by_goal) = (Vec::new(), vec![Vec::new(); measurement.selections.len()]);
    for &count in counts {
        let attempt = |(problem, best): &(ProblemId, Vec<_>)| {
            Attempt::new(Problem::new(*problem, best.iter().copied().take(count)), strategy, limit)
        };
        let outcomes = trials.run(measurement.selections.iter().map(attempt).collect()).await?;
        let faults = outcomes.iter().filter(|trial| trial.is_fault).count();
        ensure!(
            faults < outcomes.len(),
            "every attempt of {method} failed: `premisa doctor` may say why"
        );
        if faults > 0 {
            tracing::warn!("in {faults} attempts the prover failed, or its proof was rejected");
        }
        for (counts, trial) in by_goal.iter_mut().zip(&outcomes) {
            counts.extend(trial.is_proof.then_some(count));
        }
        by_count.push(outcomes.iter().filter(|trial| trial.is_proof).count());
        tracing::info!(
            "{}: {} proved from the top {count}",
            measurement.ranker,
            by_count[by_count.len() - 1]
        );
    }
    Ok(Proved {
        method: method.into(),
        by_count,
        at_any_count: by_goal.iter().filter(|it| !it.is_empty()).count(),
        by_goal,
    })
}
