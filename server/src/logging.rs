//! The command's log, on standard error.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

#[derive(clap::Args)]
pub(crate) struct Logging {
    /// The least grave lines to log
    #[arg(long, env = "ANGEL_LOG_LEVEL", value_name = "LEVEL", default_value = "info", ignore_case = true)]
    log_level: Level,
    /// How each line of the log is written
    #[arg(long, env = "ANGEL_LOG_FORMAT", value_name = "FORMAT", default_value = "text", ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    /// Faults of the server or its storage
    Error,
    /// Also what needs the host's attention
    Warn,
    /// Also starts, stops and the host's actions
    Info,
    /// Also each HTTP request
    Debug,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logging {
    pub(crate) fn start(&self) {
        let level = match self.log_level {
            Level::Error => LevelFilter::ERROR,
            Level::Warn => LevelFilter::WARN,
            Level::Info => LevelFilter::INFO,
            Level::Debug => LevelFilter::DEBUG,
        };
        // Libraries are left out, because they may log whole messages and addresses, with their secrets.
        let log = tracing_subscriber::registry().with(Targets::new().with_target("angel_server", level));
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let lines = lines.with_target(false).log_internal_errors(false);
        match self.log_format {
            Format::Text => log.with(lines).init(),
            Format::Json => log.with(lines.json().flatten_event(true)).init(),
        }
        std::panic::set_hook(Box::new(|panic| {
            let backtrace = std::backtrace::Backtrace::capture();
            if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
                tracing::error!(%backtrace, "{panic}");
            } else {
                tracing::error!("{}", panic.to_string().replace('\n', " "));
            }
        }));
    }

    /// Says why the command has failed.
    pub(crate) fn report(&self, error: &anyhow::Error) {
        match self.log_format {
            Format::Text => eprintln!("angel-server: {error:#}"),
            Format::Json => tracing::error!("{error:#}"),
        }
    }
}
