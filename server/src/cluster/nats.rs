//! The connection to NATS. Each node has one subject, and NATS only carries frames to it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow};
use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, Event, ServerAddr, Subscriber};
use percent_encoding::percent_decode_str;
use uuid::Uuid;

use crate::bus::NodeId;
use crate::config::NatsUrl;

/// A link that leaves three of these unanswered is given up, and made again.
const PING_INTERVAL: Duration = Duration::from_millis(700);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const RECONNECT_DELAY: Duration = Duration::from_millis(200);

pub(crate) struct Nats {
    client: Client,
}

impl Nats {
    /// Connects to one of the servers. The credentials are those of the first URL that has any.
    pub(crate) async fn connect(urls: &[NatsUrl], authority: Option<&Path>) -> anyhow::Result<Nats> {
        // Another part of the program may have chosen already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
        let _ = async_nats::rustls::crypto::ring::default_provider().install_default();
        let mut options = ConnectOptions::new()
            .name("angel-server")
            .ping_interval(PING_INTERVAL)
            .connection_timeout(CONNECT_TIMEOUT)
            .reconnect_delay_callback(|attempts| if attempts > 1 { RECONNECT_DELAY } else { Duration::ZERO })
            .event_callback(async |event| log(event));
        if let Some(path) = authority {
            // The library's own error would not name the file.
            std::fs::File::open(path).with_context(|| format!("cannot read --nats-ca {}", path.display()))?;
            options = options.add_root_certificates(path.into()).require_tls(true);
        }
        let mut servers = Vec::new();
        for url in urls.iter().rev() {
            let server: ServerAddr = url.expose().parse().map_err(|_| anyhow!("{url} is not an address of NATS"))?;
            let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            options = match (server.username(), server.password()) {
                (Some(user), Some(password)) => options.user_and_password(decode(user), decode(password)),
                (Some(token), None) => options.token(decode(token)),
                (None, _) => options,
            };
            // The library may log an address, so it gets none with a secret in it.
            let mut address = server.into_inner();
            let _ = (address.set_username(""), address.set_password(None));
            servers.push(ServerAddr::from_url(address)?);
        }
        let names: Vec<String> = urls.iter().map(NatsUrl::to_string).collect();
        let client = options.connect(servers).await.map_err(|error| anyhow!("{error}"));
        Ok(Nats { client: client.with_context(|| format!("cannot use NATS at {}", names.join(", ")))? })
    }

    pub(super) async fn subscribe(&self, installation: Uuid, node: NodeId) -> anyhow::Result<Subscriber> {
        Ok(self.client.subscribe(subject(installation, node)).await?)
    }

    /// A frame that cannot go now is dropped, like one that is lost on the way.
    pub(super) async fn publish(&self, installation: Uuid, node: NodeId, frame: Vec<u8>) {
        if self.client.connection_state() != State::Connected {
            return;
        }
        if let Err(error) = self.client.publish(subject(installation, node), frame.into()).await {
            tracing::error!("NATS takes no frame for node {node}: {error}");
        }
    }
}

/// The database's id is in it, so that two installations can share one NATS.
fn subject(installation: Uuid, node: NodeId) -> String {
    format!("angel.{}.{node}", installation.simple())
}

fn log(event: Event) {
    if matches!(event, Event::Disconnected | Event::SlowConsumer(_) | Event::ServerError(_)) {
        tracing::warn!("NATS: {event}");
    } else {
        tracing::debug!("NATS: {event}");
    }
}
