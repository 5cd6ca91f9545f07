//! `doctor --tune`: suggests concurrency settings for this machine.

use crapgate_engine::coverage::lanes::LaneStatus;
use crapgate_project::local_project::LocalProject;
use crapgate_project::util::env::count_cores;
use crapgate_test_runners::package_directory::PackageDirectory;
use crapgate_test_runners::preflight::Preflight;

use super::findings::Findings;
use super::lanes::list_shared_data_files;
use super::store::open_existing_state;

/// The number of CPUs that one test suite is assumed to use.
const CPUS_PER_SUITE: usize = 4;

pub struct Tuning {
    pub cpu_count: usize,
    pub max_parallel_lanes: usize,
    pub analysis_workers: usize,
    pub mutation_workers: usize,
    /// A data file that several lanes write, which forces them to run serially.
    pub shared_file: Option<String>,
    /// The lanes' total duration, run serially and with `max_parallel_lanes`. `None` if none has run.
    pub lane_seconds: Option<(f64, f64)>,
}

pub fn suggest_settings(project: &LocalProject) -> Tuning {
    let cpu_count = count_cores();
    let lanes = &project.config.lanes;
    let root = PackageDirectory::from_root(&project.root, &[]);
    let preflight = Preflight::new(root, &project.repository, false);
    let reports: Vec<_> = lanes.iter().map(|lane| preflight.check_lane(lane)).collect();
    let shared_file =
        list_shared_data_files(lanes, &reports).first().map(|(file, _)| file.path.clone());
    let max_parallel_suites = (cpu_count / CPUS_PER_SUITE).max(1);
    let max_parallel_lanes =
        if shared_file.is_some() { 1 } else { lanes.len().clamp(1, max_parallel_suites) };
    let discarded_findings = Findings::default();
    let state = open_existing_state(project, &discarded_findings);
    let durations: Vec<f64> = lanes
        .iter()
        .filter_map(|lane| {
            LaneStatus::inspect(project, state.as_ref(), lane, &discarded_findings).duration_seconds
        })
        .collect();
    let lane_seconds = if durations.is_empty() {
        None
    } else {
        Some((durations.iter().sum(), estimate_parallel_duration(durations, max_parallel_lanes)))
    };
    Tuning {
        cpu_count,
        max_parallel_lanes,
        analysis_workers: (cpu_count - 1).max(1),
        mutation_workers: max_parallel_suites,
        shared_file,
        lane_seconds,
    }
}

/// Simulates the lane scheduler: the longest lane first, each on the worker that is free earliest.
fn estimate_parallel_duration(mut durations: Vec<f64>, worker_count: usize) -> f64 {
    durations.sort_by(|left, right| right.total_cmp(left));
    let mut end_times = vec![0.0_f64; worker_count];
    for duration in durations {
        end_times[0] += duration;
        end_times.sort_by(f64::total_cmp);
    }
    end_times[worker_count - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_lane_is_scheduled_first() {
        assert_eq!(estimate_parallel_duration(vec![1.0, 2.0, 4.0], 2), 4.0);
        assert_eq!(estimate_parallel_duration(vec![1.0, 2.0, 4.0], 1), 7.0);
    }
}
