//! A throwaway PostgreSQL on loopback.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::eventually;
use crate::programs::{free_port, program};

/// What `initdb` makes, which takes it ten times as long as a copy. A folder has no bytes, and comes before its files.
static NEW_DATA: LazyLock<Vec<(PathBuf, Option<Vec<u8>>)>> = LazyLock::new(|| {
    let postgres = Postgres::without_data();
    let flags = "--no-sync --auth=trust --username=angel --encoding=UTF8 --no-locale data";
    run(postgres.tool("initdb").args(flags.split(' ')));
    let mut entries = Vec::new();
    let mut unread = vec![PathBuf::from("data")];
    while let Some(name) = unread.pop() {
        let path = postgres.folder.path().join(&name);
        if path.is_dir() {
            unread.extend(path.read_dir().unwrap().map(|entry| name.join(entry.unwrap().file_name())));
            entries.push((name, None));
        } else {
            entries.push((name, Some(std::fs::read(path).unwrap())));
        }
    }
    entries
});

/// A real PostgreSQL whose superuser `angel` needs no password. Dropping it stops it and removes its data.
pub struct Postgres {
    /// `127.0.0.1:PORT`. A restart keeps it.
    pub address: String,
    port: String,
    /// Holds `data` and `log`.
    folder: TempDir,
    process: Option<Child>,
}

impl Postgres {
    /// Starts one with an empty database.
    pub fn start() -> Postgres {
        let mut postgres = Postgres::without_data();
        for (name, contents) in NEW_DATA.iter() {
            let path = postgres.folder.path().join(name);
            match contents {
                Some(bytes) => std::fs::write(&path, bytes).unwrap(),
                None => std::fs::create_dir(&path).unwrap(),
            }
            give_to_owner(&path, 0o700);
        }
        postgres.restart();
        postgres
    }

    fn without_data() -> Postgres {
        let folder = tempfile::tempdir().unwrap();
        give_to_owner(folder.path(), 0o700);
        let port = free_port();
        Postgres { address: format!("127.0.0.1:{port}"), port: port.to_string(), folder, process: None }
    }

    /// The URL of its database.
    pub fn url(&self) -> String {
        Postgres::url_at(&self.address)
    }

    /// The URL of the database by another address, such as a proxy's.
    pub fn url_at(address: &str) -> String {
        format!("postgres://angel@{address}/postgres")
    }

    /// Runs SQL through `psql`, and returns a line for each row, with `|` between the columns.
    pub fn sql(&self, statement: &str) -> String {
        let flags = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--command"];
        run(self.client("psql").args(flags).arg(statement).arg("postgres"))
    }

    /// Puts a private file into its data folder, such as `pg_hba.conf` or `server.key`, for the next restart.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join("data").join(name);
        std::fs::write(&path, text).unwrap();
        give_to_owner(&path, 0o600);
    }

    /// Stops it with no checkpoint, so that the next start recovers as after a crash.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            // This fails only if it has stopped by itself.
            let _ = self.tool("pg_ctl").args(["stop", "--pgdata=data", "--mode=immediate", "--no-wait"]).output();
            process.wait().unwrap();
        }
    }

    /// Crashes it if it runs, starts it on the same data and port, and waits until it takes connections.
    pub fn restart(&mut self) {
        self.crash();
        let log = File::options().create(true).append(true).open(self.folder.path().join("log")).unwrap();
        let mut command = self.tool("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-p", &self.port, "-k", ""]);
        let mut process = command.stderr(log).spawn().unwrap();
        eventually(|| {
            assert!(process.try_wait().unwrap().is_none(), "PostgreSQL did not start: {}", self.log());
            let probe = self.client("pg_isready").arg("--dbname=postgres").output().unwrap();
            probe.status.success().then_some(())
        });
        self.process = Some(process);
    }

    /// Starts a synchronous replica. From then on, no commit here returns before the replica has it.
    pub fn add_replica(&self) -> Postgres {
        let mut replica = Postgres::without_data();
        let mut copy = self.client("pg_basebackup");
        copy.args(["--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"]);
        run(copy.current_dir(replica.folder.path()));
        replica.restart();
        self.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
        self.sql("SELECT pg_reload_conf()");
        eventually(|| (self.sql("SELECT sync_state FROM pg_stat_replication") == "sync").then_some(()));
        replica
    }

    /// Makes a replica the primary, and waits until it takes writes.
    pub fn promote(&self) {
        assert_eq!(self.sql("SELECT pg_promote()"), "t");
    }

    /// The id of the process that starts all its others.
    pub fn pid(&self) -> u32 {
        self.process.as_ref().expect("it runs").id()
    }

    /// All that it has logged.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    fn client(&self, name: &str) -> Command {
        let mut command = self.tool(name);
        command.args(["--host=127.0.0.1", "--username=angel", "--port", &self.port]);
        command
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(program(name, debian_folders()));
        command.current_dir(self.folder.path()).env_clear().env("HOME", self.folder.path());
        #[cfg(unix)]
        if let Some(owner) = owner() {
            std::os::unix::process::CommandExt::uid(&mut command, owner);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

/// Debian keeps the server's programs off the `PATH`, in a folder for each version. The newest comes first.
fn debian_folders() -> Vec<PathBuf> {
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders: Vec<_> = versions.map(|version| version.path().join("bin")).collect();
    folders.sort();
    folders.reverse();
    folders
}

/// PostgreSQL refuses to run as root, so root runs it as the user `postgres`.
#[cfg(unix)]
fn owner() -> Option<u32> {
    static OWNER: LazyLock<Option<u32>> = LazyLock::new(|| {
        let is_root = rustix::process::geteuid().is_root();
        is_root.then(|| run(Command::new("id").args(["-u", "postgres"])).parse().unwrap())
    });
    *OWNER
}

#[cfg(unix)]
fn give_to_owner(path: &Path, mode: u32) {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
    std::os::unix::fs::chown(path, owner(), None).unwrap();
}

#[cfg(not(unix))]
fn give_to_owner(_path: &Path, _mode: u32) {}

/// The output of a command that must succeed.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}
