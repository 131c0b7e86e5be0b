//! A throwaway NATS server on loopback.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::eventually;
use crate::programs::{free_port, program};

/// A real `nats-server`. Dropping it kills it.
pub struct Nats {
    /// `127.0.0.1:PORT`. A restart keeps it.
    pub address: String,
    flags: Vec<String>,
    process: Option<Child>,
}

impl Nats {
    /// Starts one that lets anyone in.
    pub fn start() -> Nats {
        Nats::with(&[])
    }

    /// Starts one with these flags, such as those for a password or TLS.
    pub fn with(flags: &[&str]) -> Nats {
        let port = free_port().to_string();
        let flags = ["--addr", "127.0.0.1", "--port", &port].into_iter().chain(flags.iter().copied());
        let flags = flags.map(String::from).collect();
        let mut nats = Nats { address: format!("127.0.0.1:{port}"), flags, process: None };
        nats.restart();
        nats
    }

    /// Its URL.
    pub fn url(&self) -> String {
        format!("nats://{}", self.address)
    }

    /// The id of its process.
    pub fn pid(&self) -> u32 {
        self.process.as_ref().expect("it runs").id()
    }

    /// `kill -9`.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Kills it if it runs, starts it on the same port, and waits until it takes connections.
    pub fn restart(&mut self) {
        self.crash();
        let mut command = Command::new(program("nats-server", vec!["/usr/sbin".into()]));
        let process = self.process.insert(command.args(&self.flags).stderr(Stdio::null()).spawn().unwrap());
        eventually(|| {
            assert!(process.try_wait().unwrap().is_none(), "{command:?} did not start");
            TcpStream::connect(&self.address).ok()
        });
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.crash();
    }
}
