//! The workers for the Slurm allocation that this process runs in.
//!
//! Each is one long-lived job step, and `srun` carries its standard streams.

use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;

use crate::pool::share_out;
use crate::{PoolError, WorkerCommand};

/// A worker starts its provers one after another, so a larger node gets several.
const SLOTS_PER_STEP: usize = 32;

impl WorkerCommand {
    /// The workers for every CPU of the allocation. Each node must have `premisa` at that path.
    pub fn slurm(premisa: &Path) -> Result<Vec<Self>, PoolError> {
        let variable = |name| {
            std::env::var(name).map_err(|_| {
                PoolError::Slurm(format!("{name} is not set: run this inside sbatch or salloc"))
            })
        };
        let nodes = node_names(&variable("SLURM_JOB_NODELIST")?).map_err(PoolError::Slurm)?;
        let counts = variable("SLURM_JOB_CPUS_PER_NODE")?;
        let cpus = cpu_counts(&counts, nodes.len()).ok_or_else(|| {
            let nodes = nodes.len();
            PoolError::Slurm(format!("SLURM_JOB_CPUS_PER_NODE={counts} does not fit {nodes} nodes"))
        })?;
        let steps = nodes.iter().zip(cpus).flat_map(|(node, cpus)| {
            share_out(cpus, SLOTS_PER_STEP).map(move |slots| step(premisa, node, cpus, slots))
        });
        Ok(steps.collect())
    }
}

fn step(premisa: &Path, node: &str, cpus: usize, slots: usize) -> WorkerCommand {
    let place = [format!("--nodelist={node}"), format!("--cpus-per-task={cpus}")];
    let options = [
        "--nodes=1",
        "--ntasks=1",
        "--ntasks-per-node=1",
        // The CPUs are shared with the node's other workers, and with any step that we run in.
        "--overlap",
        // Slurm otherwise holds output back until a line ends.
        "--unbuffered",
        "--export=ALL",
        "--mpi=none",
        "--quiet",
        "--job-name=premisa-worker",
    ];
    let arguments = (place.map(OsString::from).into_iter())
        .chain(options.map(OsString::from))
        .chain([premisa.into(), "worker".into()]);
    WorkerCommand {
        name: format!("node {node}"),
        program: "srun".into(),
        arguments: arguments.collect(),
        slots,
        host_slots: cpus,
    }
}

/// Has Slurm expand a list such as `n[01-03,7]`.
fn node_names(list: &str) -> Result<Vec<String>, String> {
    let output = std::process::Command::new("scontrol")
        .args(["show", "hostnames", list])
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("scontrol: {error}"))?;
    if !output.status.success() {
        return Err(format!("`scontrol show hostnames {list}` failed ({})", output.status));
    }
    Ok(String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect())
}

/// Expands a list such as `72(x2),36`, which must have one count for each node.
fn cpu_counts(list: &str, nodes: usize) -> Option<Vec<usize>> {
    let mut counts = Vec::new();
    for group in list.split(',') {
        let repeated = group.strip_suffix(')').and_then(|group| group.split_once("(x"));
        let (count, times) = repeated.unwrap_or((group, "1"));
        let times = times.parse().ok().filter(|&times| times <= nodes)?;
        counts.extend(std::iter::repeat_n(count.parse::<usize>().ok()?, times));
    }
    (counts.len() == nodes).then_some(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpu_counts_are_expanded_and_must_fit_the_nodes() {
        assert_eq!(cpu_counts("4", 1), Some(vec![4]));
        assert_eq!(cpu_counts("72(x2),36,1(x2)", 5), Some(vec![72, 72, 36, 1, 1]));
        for wrong in ["", "4", "4(x3)", "4(x2", "four,4", "4(x99999999999999)"] {
            assert_eq!(cpu_counts(wrong, 2), None, "{wrong}");
        }
    }
}
