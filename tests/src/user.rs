//! Someone at a terminal, with a home folder of their own.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use crate::{Server, binary, eventually, json_lines};

/// Runs `angel` with no variables but `PATH` and its own.
pub struct User {
    /// Where its commands run. Its identities are in `config` there.
    pub home: TempDir,
    /// The variables that its commands get.
    pub env: Vec<(&'static str, String)>,
}

/// A running `angel`. Dropping it kills it.
pub struct Run {
    /// Its process.
    pub child: Child,
    out: NamedTempFile,
    err: NamedTempFile,
}

impl User {
    /// One whose commands must need no server: the address is not even valid.
    pub fn offline() -> User {
        User::at("none://")
    }

    /// One who uses this server.
    pub fn of(server: &Server) -> User {
        User::at(&server.address)
    }

    /// This server's host.
    pub fn host_of(server: &Server) -> User {
        let mut host = User::of(server);
        host.env.push(("ANGEL_HOST_TOKEN", server.host_token()));
        host
    }

    /// One who uses this address, in any form.
    pub fn at(address: &str) -> User {
        User { home: tempfile::tempdir().unwrap(), env: vec![("ANGEL_SERVER", address.into())] }
    }

    /// The path of a file in its home.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Reads a file in its home.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a file in its home.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Starts `angel` with these words, which are split at spaces.
    pub fn start(&self, words: &str) -> Run {
        self.start_with(words, &[])
    }

    /// Likewise, with further arguments that stay whole.
    pub fn start_with(&self, words: &str, whole: &[&str]) -> Run {
        let (out, err) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        let mut command = Command::new(binary("angel"));
        command.args(words.split_whitespace()).args(whole).current_dir(self.home.path());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).envs(self.env.iter().cloned());
        command.env("ANGEL_CONFIG_DIR", self.path("config")).stdin(Stdio::piped());
        let child = command.stdout(File::create(&out).unwrap()).stderr(File::create(&err).unwrap()).spawn().unwrap();
        Run { child, out, err }
    }
}

impl Run {
    /// Its standard output so far.
    pub fn out(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.out).unwrap()).into()
    }

    /// Its standard error so far.
    pub fn err(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.err).unwrap()).into()
    }

    /// Writes to its standard input.
    pub fn types(mut self, text: impl AsRef<[u8]>) -> Run {
        self.child.stdin.as_mut().unwrap().write_all(text.as_ref()).unwrap();
        self
    }

    /// Waits for some text on either stream, and returns the word that follows it.
    pub fn says(&self, text: &str) -> String {
        let after = || Some((self.out() + &self.err()).split_once(text)?.1.split_once(char::is_whitespace)?.0.into());
        eventually(after)
    }

    /// Ends its input, and waits for its exit status.
    pub fn status(&mut self) -> Option<i32> {
        self.child.stdin.take();
        eventually(|| self.child.try_wait().unwrap()).code()
    }

    /// Its standard output.
    pub fn succeeds(mut self) -> String {
        assert_eq!(self.status(), Some(0));
        self.out()
    }

    /// The JSON lines of its standard output, once it has succeeded.
    pub fn json(self) -> Vec<Value> {
        json_lines(&self.succeeds())
    }

    /// Checks that it fails, with this among its errors.
    #[track_caller]
    pub fn fails_with(mut self, text: &str) -> Run {
        assert!(matches!(self.status(), Some(1 | 2)));
        assert!(self.err().contains(text), "{text:?} is not in its errors");
        self
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("angel printed:\n{:.3000}\nand as errors:\n{:.3000}", self.out(), self.err());
        }
    }
}
