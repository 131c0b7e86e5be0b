//! The limits on a program's memory and processes, and the supervisor that holds it to them.
//!
//! The kernel's own limits do not fit. The one on memory counts each process alone, and counts the addresses that Node
//! and Java reserve but never use. The one on processes counts all of the user's, and spares root. So `angel supervise`
//! runs the program as its child, adds up what its descendants use, and kills them when that is too much.

use std::ffi::OsString;

use anyhow::Result;

/// What the supervisor puts before its reason, in the program's error output.
pub(super) const VERDICT: &str = "angel supervise: ";

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Limits {
    /// The most memory that a program may use, in all its processes together, such as 500M or 2G (only on Linux)
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = mebibytes)]
    memory: u64,
    /// The most processes that a program may have at once, those of --wrap included (only on Linux)
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..))]
    processes: u32,
}

#[derive(clap::Args)]
pub(crate) struct Supervise {
    #[command(flatten)]
    limits: Limits,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Limits {
    pub(super) fn flags(self) -> [String; 2] {
        [format!("--memory={}M", self.memory), format!("--processes={}", self.processes)]
    }

    /// The words that go before a command to hold it to these limits.
    pub(super) fn supervisor(self) -> Result<Vec<OsString>> {
        if !std::path::Path::new("/proc/thread-self/children").exists() {
            note!(
                "this system does not list a program's processes as Linux does, so --memory and --processes do not hold"
            );
            return Ok(Vec::new());
        }
        let [memory, processes] = self.flags().map(OsString::from);
        Ok(vec![std::env::current_exe()?.into(), "supervise".into(), memory, processes, "--".into()])
    }
}

fn mebibytes(text: &str) -> Result<u64, String> {
    let bad = || format!("{text:?} is not a size of at least 1M, with its unit, such as 500M or 2G");
    let (number, unit) = text.trim().split_at(text.trim().find(char::is_alphabetic).ok_or_else(bad)?);
    let unit = match unit.to_uppercase().as_str() {
        "M" | "MB" | "MIB" => 1.0,
        "G" | "GB" | "GIB" => 1024.0,
        _ => return Err(bad()),
    };
    let size = number.trim().parse::<f64>().map_err(|_| bad())? * unit;
    if size >= 1.0 { Ok(size as u64) } else { Err(bad()) }
}

impl Supervise {
    #[cfg(target_os = "linux")]
    pub(crate) fn run(self) -> Result<()> {
        linux::supervise(self.limits, &self.command)
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn run(self) -> Result<()> {
        anyhow::bail!("only Linux can hold {} to {}", self.command[0].display(), self.limits.flags().join(" "))
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsString;
    use std::fs::{read_dir, read_to_string};
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;
    use std::sync::mpsc;
    use std::time::Duration;

    use anyhow::Result;
    use rustix::process::{self, Pid, Resource, Signal, WaitOptions};

    use super::{Limits, VERDICT};
    use crate::cleanup;
    use crate::program::command;

    const LOOK_EVERY: Duration = Duration::from_millis(50);
    /// How many threads and processes the user may gain while a program runs.
    const SPARE_TASKS: u64 = 2000;

    /// Runs a command on our own input and output, and exits as it does.
    pub(super) fn supervise(limits: Limits, words: &[OsString]) -> Result<()> {
        // Orphans become our children, so none gets out of the count.
        process::set_child_subreaper(Some(process::getpid()))?;
        cap_tasks()?;
        let program = match command::from_words(words).spawn() {
            Ok(child) => Pid::from_child(&child),
            Err(error) => give_up(&format!("{} could not be started: {error}", words[0].display())),
        };
        let (exited, exit) = mpsc::channel();
        std::thread::spawn(move || exited.send(reap_until(program)));
        loop {
            if let Ok(Some(status)) = exit.recv_timeout(LOOK_EVERY) {
                kill_descendants();
                match status.code() {
                    Some(code) => cleanup::exit(code),
                    None => give_up(&format!("the program crashed ({status})")),
                }
            }
            if let Some(excess) = excess(limits) {
                give_up(&excess);
            }
        }
    }

    /// Bounds what can be started between two looks, for any user but root.
    fn cap_tasks() -> Result<()> {
        let load = read_to_string("/proc/loadavg")?;
        let tasks: u64 = load.split([' ', '/']).nth(4).unwrap_or_default().parse()?;
        let mut limit = process::getrlimit(Resource::Nproc);
        limit.current = Some(limit.current.unwrap_or(u64::MAX).min(tasks + SPARE_TASKS));
        limit.maximum = limit.current;
        Ok(process::setrlimit(Resource::Nproc, limit)?)
    }

    fn reap_until(program: Pid) -> Option<ExitStatus> {
        loop {
            let (pid, status) = process::wait(WaitOptions::empty()).ok()??;
            if pid == program {
                return Some(ExitStatus::from_raw(status.as_raw()));
            }
        }
    }

    fn excess(Limits { memory, processes }: Limits) -> Option<String> {
        let sizes: Vec<u64> = descendants().filter_map(kibibytes).take(processes as usize + 1).collect();
        if sizes.len() > processes as usize {
            return Some(format!("the program had more than {processes} processes (see --processes)"));
        }
        let is_too_large = sizes.iter().sum::<u64>() / 1024 >= memory;
        is_too_large.then(|| format!("the program used more than {memory} MiB of memory (see --memory)"))
    }

    /// The memory that a process has written to. One that has exited has none.
    fn kibibytes(pid: Pid) -> Option<u64> {
        let status = std::fs::read(format!("/proc/{}/status", pid.as_raw_nonzero())).ok()?;
        let status = String::from_utf8_lossy(&status);
        let field = |name| {
            status.lines().find_map(|line| line.strip_prefix(name)?.strip_suffix("kB")?.trim().parse::<u64>().ok())
        };
        ["RssAnon:", "RssShmem:", "VmSwap:"].into_iter().map(field).sum()
    }

    /// Each is listed after its own children have been looked up, so it may be killed at once.
    fn descendants() -> impl Iterator<Item = Pid> {
        let mut found = children(process::getpid());
        std::iter::from_fn(move || {
            let pid = found.pop()?;
            found.extend(children(pid));
            Some(pid)
        })
    }

    fn children(parent: Pid) -> Vec<Pid> {
        let threads = read_dir(format!("/proc/{}/task", parent.as_raw_nonzero())).into_iter().flatten().flatten();
        let lists: String = threads.filter_map(|thread| read_to_string(thread.path().join("children")).ok()).collect();
        lists.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
    }

    fn kill_descendants() {
        for pid in descendants().take(SPARE_TASKS as usize) {
            let _ = process::kill_process(pid, Signal::KILL);
        }
    }

    fn give_up(why: &str) -> ! {
        kill_descendants();
        note!("{VERDICT}{why}");
        // One signal to the group also reaches what was started meanwhile. It is ours only if we lead it.
        if process::getpgrp() == process::getpid() {
            let _ = process::kill_current_process_group(Signal::KILL);
        }
        cleanup::exit(1)
    }
}
