//! The memory that a cgroup or a Slurm job allows, and kills for the lack of it.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

/// The bytes that all processes of this job may use on this machine, if that is limited.
pub fn memory_allowance() -> Option<u64> {
    let read = |path| read_to_string(path).unwrap_or_default();
    let by_cgroup = cgroup_limit(&read("/proc/self/cgroup"), &read("/proc/self/mountinfo"));
    by_cgroup.into_iter().chain(slurm_limit(|name| std::env::var(name).ok())).min()
}

/// The lowest limit of our cgroup and its ancestors, under version 1 or 2.
fn cgroup_limit(memberships: &str, mounts: &str) -> Option<u64> {
    let folder = |mount: &str| {
        // The format is in proc_pid_mountinfo(5).
        let (place, system) = mount.split_once(" - ")?;
        let (mut place, mut system) = (place.split(' ').skip(3), system.split(' '));
        let (controller, file) = match (system.next()?, system.nth(1)?) {
            ("cgroup2", _) => ("", "memory.max"),
            ("cgroup", options) if lists(options, "memory") => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let mut groups = memberships.lines().filter_map(|it| it.split_once(':')?.1.split_once(':'));
        let (_, group) = groups.find(|(controllers, _)| lists(controllers, controller))?;
        let (root, mount_point) = (place.next()?, PathBuf::from(place.next()?));
        let below_root = Path::new(group).strip_prefix(root).unwrap_or(Path::new(""));
        let limit = |group: &Path| {
            read_to_string(mount_point.join(group).join(file)).ok()?.trim().parse().ok()
        };
        below_root.ancestors().filter_map(limit).min()
    };
    mounts.lines().filter_map(folder).min()
}

fn lists(list: &str, item: &str) -> bool {
    list.split(',').any(|it| it == item)
}

/// Slurm states its limits in MiB, and 0 means none. Not every cluster enforces them with a cgroup.
fn slurm_limit(variable: impl Fn(&str) -> Option<String>) -> Option<u64> {
    let number = |name| variable(name)?.parse::<u64>().ok().filter(|&it| it > 0);
    let by_cpu = || number("SLURM_MEM_PER_CPU")?.checked_mul(number("SLURM_CPUS_ON_NODE")?);
    number("SLURM_MEM_PER_NODE").or_else(by_cpu)?.checked_mul(1 << 20)
}

/// Tells the kernel's kills for lack of memory from other uses of SIGKILL.
#[derive(Default)]
pub struct OomKills {
    /// How many of the machine's kills are accounted for.
    seen: u64,
}

impl OomKills {
    /// Starts to watch, and asks the kernel to kill this process's descendants before the coordinator.
    pub fn watch() -> Self {
        _ = std::fs::write("/proc/self/oom_score_adj", "500");
        Self { seen: count_oom_kills() }
    }

    /// Whether there has been a kill that no earlier call has claimed.
    pub fn claim(&mut self) -> bool {
        let is_new = count_oom_kills() > self.seen;
        self.seen += u64::from(is_new);
        is_new
    }
}

fn count_oom_kills() -> u64 {
    let counters = read_to_string("/proc/vmstat").unwrap_or_default();
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_counts_in_either_version() {
        let folder = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("two/job/memory.max", "3000\n"),
            ("two/job/step/memory.max", "max\n"),
            ("one/memory.limit_in_bytes", "9223372036854771712\n"),
            ("one/step/memory.limit_in_bytes", "2000\n"),
        ] {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, limit).unwrap();
        }
        let root = folder.path().display();
        let two = format!("30 23 0:26 / {root}/two rw shared:4 - cgroup2 cgroup2 rw\n");
        let one = format!("31 23 0:27 /box {root}/one rw - cgroup cgroup rw,memory\n");
        assert_eq!(cgroup_limit("0::/job/step\n", &two), Some(3000));
        assert_eq!(cgroup_limit("0::/other\n", &two), None);
        assert_eq!(cgroup_limit("5:cpu:/\n4:memory:/box/step\n0::/\n", &(two + &one)), Some(2000));
    }

    #[test]
    fn slurm_limits_memory_by_node_or_by_cpu() {
        let limit = |variables: &[(&str, &str)]| {
            slurm_limit(|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.into()))
        };
        assert_eq!(limit(&[("SLURM_MEM_PER_NODE", "1024")]), Some(1 << 30));
        assert_eq!(
            limit(&[("SLURM_MEM_PER_CPU", "512"), ("SLURM_CPUS_ON_NODE", "4")]),
            Some(2 << 30)
        );
        assert_eq!(limit(&[("SLURM_MEM_PER_NODE", "0")]), None);
    }
}
