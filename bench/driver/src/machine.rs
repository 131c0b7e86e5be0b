//! What the figures were measured on.

use std::fs::read_to_string;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::meter::Samples;
use crate::rig::Rig;
use crate::sheet::figure;

pub fn describe(rig: &Rig) -> Result<String> {
    let cpu = entry("/proc/cpuinfo", "model name").unwrap_or_else(|_| std::env::consts::ARCH.into());
    let (cores, gib) = (std::thread::available_parallelism()?, mib("/proc/meminfo", "MemTotal")? / 1024.0);
    let load = read_to_string("/proc/loadavg")?;
    let (load, sync, runs) = (load.split(' ').next().unwrap_or_default(), figure(sync_ms(rig)?), rig.runs);
    let smoke = if rig.scale < 1.0 { " This is a smoke run, whose figures mean nothing." } else { "" };
    Ok(format!(
        "{cpu}, {cores} cores, {gib:.0} GiB; appending 4 KiB and syncing takes {sync} ms. \
         Load average at the start: {load}. Runs behind each median: {runs}.{smoke}"
    ))
}

/// The time that a process and its children have run, those that have exited included.
pub fn cpu_of_family(pid: u32) -> Result<Duration> {
    const TICK: Duration = Duration::from_millis(10);
    let mut total = Duration::ZERO;
    for entry in std::fs::read_dir("/proc")? {
        let Ok(stat) = read_to_string(entry?.path().join("stat")) else { continue };
        let Some((start, rest)) = stat.rsplit_once(") ") else { continue };
        // These are the fields from the third on: the parent is the 4th, and the times are the 14th to the 17th.
        let fields: Vec<_> = rest.split(' ').collect();
        if start.starts_with(&format!("{pid} ")) || fields[1] == pid.to_string() {
            for ticks in &fields[11..=14] {
                total += TICK * ticks.parse()?;
            }
        }
    }
    Ok(total)
}

/// A size from one of the `key: value` files in /proc.
pub fn mib(path: &str, key: &str) -> Result<f64> {
    Ok(entry(path, key)?.trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}

fn entry(path: &str, key: &str) -> Result<String> {
    let text = read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    let entry = text.lines().filter_map(|line| line.split_once(':')).find(|(name, _)| name.trim() == key);
    Ok(entry.with_context(|| format!("{path} has no {key}"))?.1.trim().into())
}

fn sync_ms(rig: &Rig) -> Result<f64> {
    let (mut file, mut times) = (tempfile::tempfile_in(&rig.scratch)?, Samples::default());
    for _ in 0..100 {
        let began = Instant::now();
        file.write_all(&[1; 4096])?;
        file.sync_all()?;
        times.add_ms(began.elapsed());
    }
    Ok(times.median())
}
