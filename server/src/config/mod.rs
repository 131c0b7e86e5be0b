//! What a host can set. The comments are the flags' help.

mod secret;

use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{FalseyValueParser, RangedU64ValueParser};
use clap::{Arg, value_parser};
use ipnet::IpNet;

use crate::Database;
use crate::store::Sharing;
pub(crate) use secret::NatsUrl;
use secret::Secret;

/// How to run a server. It is made by parsing flags, which checks them.
#[derive(Clone, Debug, clap::Parser)]
#[command(mut_args = Config::ignore_empty_variable)]
pub struct Config {
    /// Where to listen; 0.0.0.0:8080 lets other machines in, and port 0 picks a free port
    #[arg(long, env = "ANGEL_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub(crate) listen: String,
    /// The SQLite file, which is created if it is missing, or a postgres:// URL
    #[arg(long, env = "ANGEL_DATABASE", value_name = "PATH_OR_URL", default_value = "angel.db", global = true)]
    #[arg(hide_env_values = true, value_parser = Secret(Database::from_str))]
    pub database: Database,
    /// NATS servers, with commas between, through which several nodes on one PostgreSQL database talk
    #[arg(long, env = "ANGEL_NATS", value_name = "URL", value_delimiter = ',')]
    #[arg(hide_env_values = true, value_parser = Secret(NatsUrl::from_str))]
    pub(crate) nats: Vec<NatsUrl>,
    /// The certificates that vouch for NATS over tls://, in place of the system's
    #[arg(long, env = "ANGEL_NATS_CA", value_name = "PEM_FILE")]
    pub(crate) nats_ca: Option<PathBuf>,
    /// The address that people reach the server by, for links
    #[arg(long, env = "ANGEL_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub(crate) public_url: Option<String>,
    /// A reverse proxy whose X-Forwarded-For is believed, as an address or a network
    #[arg(long, env = "ANGEL_TRUSTED_PROXY", value_name = "ADDRESS", value_delimiter = ',', value_parser = network)]
    pub(crate) trusted_proxy: Vec<IpNet>,
    /// Lift the limits on each address and each player, for load tests and trusted networks
    #[arg(long, env = "ANGEL_NO_RATE_LIMITS", value_parser = FalseyValueParser::new())]
    pub(crate) no_rate_limits: bool,
    /// How many threads serve sockets and matches; one costs the least CPU a move
    #[arg(long, env = "ANGEL_THREADS", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    pub threads: usize,
    /// The memory, in MiB, that matches, house bots and answers may take between them
    #[arg(long, env = "ANGEL_MEMORY_MB", value_name = "N", default_value_t = 2048)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(16..=1 << 24))]
    pub(crate) memory_mb: usize,
    /// The most open connections
    #[arg(long, env = "ANGEL_MAX_CONNECTIONS", value_name = "N", default_value_t = 20_000)]
    pub(crate) max_connections: usize,
    /// The most unfinished matches
    #[arg(long, env = "ANGEL_MAX_MATCHES", value_name = "N", default_value_t = 20_000)]
    pub(crate) max_matches: usize,
    /// The most unfinished matches with a house bot
    #[arg(long, env = "ANGEL_MAX_HOUSE_GAMES", value_name = "N", default_value_t = 1000)]
    pub(crate) max_house_games: usize,
    /// The greatest power in a new match
    #[arg(long, env = "ANGEL_MAX_POWER", value_name = "N", default_value_t = 1000)]
    pub(crate) max_power: u32,
    /// The most plies that a new match may run to
    #[arg(long, env = "ANGEL_MAX_PLIES", value_name = "N", default_value_t = 1_000_000)]
    pub(crate) max_plies: u32,
    /// How long a match waits for its second player
    #[arg(long, env = "ANGEL_WAITING_SECONDS", value_name = "N", default_value_t = 86_400)]
    #[arg(value_parser = value_parser!(u64).range(1..=31_536_000))]
    pub(crate) waiting_seconds: u64,
    /// The time between pings; a connection that is silent through three is closed
    #[arg(long, env = "ANGEL_PING_SECONDS", value_name = "N", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    pub(crate) ping_seconds: u64,
}

impl Config {
    /// Makes a flag pay no heed to its variable if that is empty, as Compose and systemd leave one that has no value.
    pub fn ignore_empty_variable(flag: Arg) -> Arg {
        let value = flag.get_env().and_then(std::env::var_os);
        if value.is_some_and(|value| value.to_string_lossy().trim().is_empty()) { flag.env(None) } else { flag }
    }

    /// Whether this node is one of several. It fails if the flags contradict each other.
    pub(crate) fn sharing(&self) -> anyhow::Result<Sharing> {
        if self.nats.is_empty() {
            return Ok(Sharing::Alone);
        }
        if !self.database.has_nodes() {
            anyhow::bail!("--nats needs --database postgres://…, because only one server can use an SQLite file");
        }
        Ok(Sharing::Cluster { label: format!("{} ({})", machine_name(), self.listen) })
    }

    pub(crate) fn trusts(&self, address: IpAddr) -> bool {
        self.trusted_proxy.iter().any(|network| network.contains(&address.to_canonical()))
    }
}

fn machine_name() -> String {
    let name = std::fs::read_to_string("/etc/hostname").or_else(|_| std::env::var("HOSTNAME"));
    name.or_else(|_| std::env::var("COMPUTERNAME")).unwrap_or_default().trim().into()
}

fn public_url(text: &str) -> Result<String, &'static str> {
    match text.parse::<axum::http::Uri>() {
        Ok(url) if matches!(url.scheme_str(), Some("http" | "https")) && url.query().is_none() => {
            Ok(format!("{}/", text.trim_end_matches('/')))
        }
        _ => Err("give a whole address, such as https://example.org/angel"),
    }
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    let network = text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
    network.ok_or("give an address such as 127.0.0.1, or a network such as 172.16.0.0/12")
}
