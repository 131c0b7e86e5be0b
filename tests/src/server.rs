use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use reqwest::Method;
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Cluster, PATIENCE, Postgres, Socket, binary};

const ANY_PORT: &str = "127.0.0.1:0";

/// What a [`Server`] runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    /// One process on a file.
    Sqlite,
    /// One process on a PostgreSQL of its own.
    Postgres,
    /// This many processes on PostgreSQL and NATS, behind a balancer.
    Cluster(usize),
}

impl Setup {
    /// The one that `ANGEL_TEST_SETUP` names.
    pub fn chosen() -> Setup {
        match std::env::var("ANGEL_TEST_SETUP").unwrap_or_default().as_str() {
            "" | "sqlite" => Setup::Sqlite,
            "postgres" => Setup::Postgres,
            "cluster" => Setup::Cluster(2),
            other => panic!("ANGEL_TEST_SETUP is sqlite, postgres or cluster, not {other:?}"),
        }
    }
}

enum Backend {
    Sqlite,
    Postgres(Postgres),
    /// The URL of a database that someone else looks after.
    Elsewhere(String),
    Cluster(Box<Cluster>),
}

/// The real `angel-server` on loopback, with a temporary database. Dropping it kills it.
///
/// On a cluster, what is done to its process is done to every node.
pub struct Server {
    /// `127.0.0.1:PORT`. A restart keeps it.
    pub address: String,
    /// Holds the database, and whatever else a test wants to write.
    pub folder: TempDir,
    /// The flags of the next start.
    pub flags: Vec<String>,
    /// A command that the next start runs the server through, such as `env`. The server must take over its process.
    pub wrapper: Vec<String>,
    process: Option<Child>,
    backend: Backend,
    http: reqwest::Client,
}

impl Server {
    /// Starts one without rate limits, on the chosen set-up.
    pub fn start() -> Server {
        Server::with(&["--no-rate-limits"])
    }

    /// Starts one with these flags, on the chosen set-up.
    pub fn with(flags: &[&str]) -> Server {
        Server::on(Setup::chosen(), flags)
    }

    /// Starts one process with these flags on the chosen database, for a test of what each node counts by itself.
    pub fn single(flags: &[&str]) -> Server {
        let setup = if Setup::chosen() == Setup::Sqlite { Setup::Sqlite } else { Setup::Postgres };
        Server::on(setup, flags)
    }

    /// Starts one without rate limits, for a test of the SQLite file or of a single process.
    pub fn on_sqlite() -> Server {
        Server::on(Setup::Sqlite, &["--no-rate-limits"])
    }

    /// Starts one with these flags on this set-up, whichever is chosen.
    pub fn on(setup: Setup, flags: &[&str]) -> Server {
        let backend = match setup {
            Setup::Sqlite => Backend::Sqlite,
            Setup::Postgres => Backend::Postgres(Postgres::start()),
            Setup::Cluster(size) => Backend::Cluster(Box::new(Cluster::new(size))),
        };
        let mut server = Server::prepare(backend, flags);
        server.restart();
        server
    }

    /// Prepares one on SQLite, so that a test can first put a database in its place.
    pub fn stopped(flags: &[&str]) -> Server {
        Server::prepare(Backend::Sqlite, flags)
    }

    /// Prepares one on the database at a URL.
    pub fn stopped_at(database: &str, flags: &[&str]) -> Server {
        Server::prepare(Backend::Elsewhere(database.into()), flags)
    }

    fn prepare(backend: Backend, flags: &[&str]) -> Server {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0).timeout(PATIENCE);
        Server {
            address: ANY_PORT.into(),
            folder: tempfile::tempdir().unwrap(),
            flags: flags.iter().map(|flag| flag.to_string()).collect(),
            wrapper: Vec::new(),
            process: None,
            backend,
            http: http.build().unwrap(),
        }
    }

    /// Kills it if it runs, and starts it on the same database and port.
    pub fn restart(&mut self) {
        self.launch();
        self.await_ready();
    }

    /// Has the next start take a new port, since another test may take the old one while it is free.
    pub fn forget_port(&mut self) {
        self.address = ANY_PORT.into();
    }

    /// Waits until a server that was launched prints its address.
    pub fn await_ready(&mut self) {
        if let Backend::Cluster(cluster) = &mut self.backend {
            cluster.await_ready();
            self.address = cluster.balancer.address.clone();
            return;
        }
        let mut line = String::new();
        let stdout = self.process.as_mut().and_then(|process| process.stdout.take());
        BufReader::new(stdout.unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("http://");
        self.address = address.unwrap_or_else(|| panic!("the server did not start: {}", self.log())).into();
    }

    /// Like [`Server::restart`], but does not wait until it is ready.
    pub fn launch(&mut self) {
        self.kill();
        if let Backend::Cluster(cluster) = &mut self.backend {
            return cluster.launch(&self.flags, &self.wrapper);
        }
        let log = File::options().create(true).append(true).open(self.folder.path().join("log")).unwrap();
        let mut words = self.wrapper.iter().map(PathBuf::from).chain([binary("angel-server")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(["--listen", &self.address, "--database"]).arg(self.database_flag()).args(&self.flags);
        let process = command.stdout(Stdio::piped()).stderr(log).spawn();
        self.process = Some(process.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program())));
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        let mut processes = self.take_processes();
        for process in &mut processes {
            process.kill().unwrap();
        }
        for process in &mut processes {
            process.wait().unwrap();
        }
    }

    /// Sends a signal, and waits for the exit. Of a cluster's statuses, it returns the worst.
    #[cfg(unix)]
    pub fn stop(&mut self, signal: Signal) -> std::process::ExitStatus {
        self.signal(signal);
        let statuses = self.take_processes().into_iter().map(|mut process| process.wait().unwrap());
        statuses.min_by_key(|status| status.success()).expect("the server runs")
    }

    /// Sends a signal, such as the one that freezes it.
    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        for process in self.members().into_iter().filter_map(|server| server.process.as_ref()) {
            kill_process(Pid::from_child(process), signal).unwrap();
        }
    }

    /// The id of its process.
    #[cfg(unix)]
    pub fn pid(&self) -> Pid {
        Pid::from_child(self.process.as_ref().expect("the server runs, and is no cluster"))
    }

    /// Whether it has been started, and not stopped since.
    pub fn is_running(&self) -> bool {
        self.members().iter().any(|server| server.process.is_some())
    }

    /// A cluster's nodes, or else this server.
    pub fn members(&self) -> Vec<&Server> {
        if let Backend::Cluster(cluster) = &self.backend {
            return cluster.nodes.iter().map(|node| &node.server).collect();
        }
        vec![self]
    }

    fn take_processes(&mut self) -> Vec<Child> {
        if let Backend::Cluster(cluster) = &mut self.backend {
            cluster.balancer.point_at(Vec::new());
            return cluster.nodes.iter_mut().filter_map(|node| node.server.process.take()).collect();
        }
        self.process.take().into_iter().collect()
    }

    /// The parts of one that was started on [`Setup::Cluster`].
    pub fn cluster(&mut self) -> &mut Cluster {
        let Backend::Cluster(cluster) = &mut self.backend else { panic!("the server is no cluster") };
        cluster
    }

    /// Its PostgreSQL, if it has started one.
    pub fn postgres(&self) -> Option<&Postgres> {
        match &self.backend {
            Backend::Postgres(postgres) => Some(postgres),
            Backend::Cluster(cluster) => Some(&cluster.postgres),
            Backend::Sqlite | Backend::Elsewhere(_) => None,
        }
    }

    /// Its database file.
    #[track_caller]
    pub fn database(&self) -> PathBuf {
        assert!(matches!(self.backend, Backend::Sqlite), "a test of the file starts with Server::on_sqlite");
        self.folder.path().join("angel.db")
    }

    /// The value of `--database` that names its database.
    pub fn database_flag(&self) -> OsString {
        match &self.backend {
            Backend::Sqlite => self.database().into(),
            Backend::Postgres(postgres) => postgres.url().into(),
            Backend::Elsewhere(url) => url.into(),
            Backend::Cluster(cluster) => cluster.postgres.url().into(),
        }
    }

    /// All that it has written to standard error.
    pub fn log(&self) -> String {
        let read = |server: &Server| std::fs::read_to_string(server.folder.path().join("log")).unwrap();
        self.members().into_iter().map(read).collect()
    }

    /// A subcommand of `angel-server`, on this database.
    pub fn subcommand(&self, name: &str) -> Command {
        let mut command = Command::new(binary("angel-server"));
        command.args([name, "--database"]).arg(self.database_flag());
        command
    }

    /// The host's token.
    pub fn host_token(&self) -> String {
        String::from_utf8(self.subcommand("host-token").output().unwrap().stdout).unwrap().trim().into()
    }

    /// A connection that has not said hello.
    pub async fn connect(&self) -> Socket {
        Socket::open(&format!("ws://{}/api/v1/ws", self.address)).await
    }

    /// A new guest.
    pub async fn guest(&self) -> Socket {
        self.connect().await.hello(json!({})).await
    }

    /// A new player with a name.
    pub async fn player(&self, name: &str) -> Socket {
        self.connect().await.hello(json!({ "name": name })).await
    }

    /// Another connection for the player of an earlier one.
    pub async fn return_as(&self, earlier: &Socket) -> Socket {
        self.connect().await.hello(json!({ "token": earlier.token })).await
    }

    /// A request, ready to be sent.
    pub fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, format!("http://{}{path}", self.address))
    }

    /// The status and the body of a GET.
    pub async fn get(&self, path: &str) -> (u16, String) {
        let answer = self.request(Method::GET, path).send().await.unwrap();
        (answer.status().as_u16(), answer.text().await.unwrap())
    }

    /// The body of a GET that must succeed.
    pub async fn json(&self, path: &str) -> Value {
        let (status, body) = self.get(path).await;
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str(&body).unwrap()
    }

    /// The status and the JSON body of a request with a token. A null `body` is left out.
    pub async fn call(&self, method: Method, path: &str, token: &str, body: Value) -> (u16, Value) {
        let request = self.request(method, path).bearer_auth(token);
        let answer = if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
        (answer.status().as_u16(), answer.json().await.unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() && self.folder.path().join("log").exists() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}
