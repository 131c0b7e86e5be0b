//! The files that a host copies, run or checked by the programs that read them.

#![cfg(target_os = "linux")]

mod cluster;
mod compose;
mod nginx;
mod systemd;

use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use angel_tests::{eventually, root};
use rustix::process::{Pid, Signal, kill_process_group};

fn example(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The standard output of a command that must succeed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A proxy's processes. Dropping it kills them.
struct Daemon(Child);

impl Daemon {
    /// Returns once it listens on `address`.
    fn start(command: &mut Command, address: &str) -> Daemon {
        let mut daemon = Daemon(command.process_group(0).spawn().unwrap());
        eventually(|| {
            assert!(daemon.0.try_wait().unwrap().is_none(), "{command:?} did not start");
            TcpStream::connect(address).ok()
        });
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        self.0.wait().unwrap();
    }
}
