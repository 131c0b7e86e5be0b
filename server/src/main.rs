//! The `angel-server` command.

mod logging;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use angel_server::{Config, Rehearsal, Server};
use clap::{Parser, Subcommand};
use tokio::runtime::{Builder, Runtime};

use logging::Logging;

/// A move makes a dozen small allocations, for which this is quicker than the C library's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hosts matches of Conway's Angel Problem. With no command, it serves.
#[derive(Parser)]
#[command(version, about, long_about = None, mut_args = Config::ignore_empty_variable)]
struct Arguments {
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    logging: Logging,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print the token that the host's controls need
    HostToken,
    /// Write a consistent copy of the database as an SQLite file, also while the server runs
    Backup {
        /// The new file
        copy: PathBuf,
    },
    /// Fill an empty database from an SQLite file of this or any earlier release
    Restore {
        /// A backup, or the file of a server that is stopped
        source: PathBuf,
    },
    /// Verify records and load them into the database; `angel host import` does it through a running server
    Import {
        /// Files of records; - is standard input
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Take your own WebSocket bot through what real play brings, on a throwaway server
    Rehearse(Rehearsal),
}

fn main() -> ExitCode {
    let Arguments { config, logging, command } = Arguments::parse();
    logging.start();
    match runtime(config.threads).and_then(|runtime| runtime.block_on(run(config, command))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            logging.report(&error);
            ExitCode::FAILURE
        }
    }
}

fn runtime(threads: usize) -> anyhow::Result<Runtime> {
    if threads == 1 {
        return Ok(Builder::new_current_thread().enable_all().build()?);
    }
    Ok(Builder::new_multi_thread().worker_threads(threads).enable_all().build()?)
}

async fn run(config: Config, command: Option<Command>) -> anyhow::Result<()> {
    match command {
        None => serve(config).await,
        Some(Command::HostToken) => {
            println!("{}", angel_server::host_token(&config.database)?);
            Ok(())
        }
        Some(Command::Backup { copy }) => config.database.back_up(&copy).await,
        Some(Command::Restore { source }) => config.database.restore(&source).await,
        Some(Command::Import { files }) => angel_server::import(&config.database, &files).await,
        Some(Command::Rehearse(rehearsal)) => rehearsal.run().await,
    }
}

async fn serve(config: Config) -> anyhow::Result<()> {
    let stop = prepare_process()?;
    let database = config.database.to_string();
    let threads = config.threads;
    let server = Server::start(config).await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), address = %server.address(), database, threads, "started");
    // Nobody need be listening for it.
    let _ = writeln!(std::io::stdout(), "http://{}", server.address());
    server.run(async { tracing::info!(signal = stop.await, "stopping") }).await;
    tracing::info!("stopped");
    Ok(())
}

/// Readies the process to serve, and returns a wait for the name of the signal to stop.
#[cfg(unix)]
fn prepare_process() -> std::io::Result<impl Future<Output = &'static str>> {
    use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
    use tokio::signal::unix::{SignalKind, signal};

    // Each connection is a file, and the usual soft limit is 1,024.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum.or(Some(10_240)), maximum });
    // Once this is handled, passing a limit on file size fails the write instead of killing the process.
    let _ = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => "SIGINT",
            _ = terminate.recv() => "SIGTERM",
        }
    })
}

#[cfg(not(unix))]
fn prepare_process() -> std::io::Result<impl Future<Output = &'static str>> {
    Ok(async {
        let _ = tokio::signal::ctrl_c().await;
        "Ctrl-C"
    })
}
