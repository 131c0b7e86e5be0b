//! Runs someone else's program for the bridge, the arena and the rehearsal, and leaves none of it running.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// A program with all that it starts: a process group on Unix, and a job on Windows.
///
/// It is killed when this is dropped, or when this process ends in any way, SIGKILL included. On Unix, a descendant
/// that moves to another process group escapes.
pub struct Group {
    leader: Box<dyn ChildWrapper>,
    is_killed: bool,
    #[cfg(unix)]
    _watchdog: Option<watchdog::Watchdog>,
}

impl Group {
    /// Starts the command.
    #[cfg(unix)]
    pub fn start(command: Command) -> io::Result<Group> {
        // A system with no shell does without.
        let watchdog = watchdog::Watchdog::start().ok();
        let leader = CommandWrap::from(command).wrap(process_wrap::std::ProcessGroup::leader()).spawn()?;
        if let Some(watchdog) = &watchdog {
            watchdog.watch(leader.id());
        }
        Ok(Group { leader, is_killed: false, _watchdog: watchdog })
    }

    /// Starts the command.
    #[cfg(not(unix))]
    pub fn start(command: Command) -> io::Result<Group> {
        let mut command = CommandWrap::from(command);
        // With this, the system kills the job when our handle to it is closed.
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject).wrap(process_wrap::std::KillOnDrop);
        Ok(Group { leader: command.spawn()?, is_killed: false })
    }

    /// How the program exited, if it has. What it started may still be running.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }

    /// Kills them all, and waits for the program.
    pub fn kill(&mut self) {
        // A second signal could reach a new group with the same number.
        if !self.is_killed {
            self.is_killed = true;
            let _ = self.leader.kill();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(unix)]
mod watchdog {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// It reads the group's number, and then waits for the end of its input, which comes only with our death.
    const SCRIPT: &str = r#"read -r group && { read -r _; kill -s KILL -- "-$group"; }"#;

    /// A shell that kills a group if we die first. Linux's parent-death signal would reach only the group's leader.
    pub(super) struct Watchdog(Child);

    impl Watchdog {
        pub(super) fn start() -> io::Result<Watchdog> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT]).env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            // In a group of its own, it survives a signal to ours.
            shell.process_group(0).spawn().map(Watchdog)
        }

        pub(super) fn watch(&self, group: u32) {
            let mut input = self.0.stdin.as_ref().expect("it is piped");
            // This fails only if someone has killed the shell.
            let _ = input.write_all(format!("{group}\n").as_bytes());
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}
