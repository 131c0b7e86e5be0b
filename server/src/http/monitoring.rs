//! What a monitor asks for. No metric has a label that names a match or a player.

use std::fmt::{Display, Write};
use std::sync::Arc;

use angel_protocol::Code;
use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::Answer;
use crate::cluster::Node;
use crate::metrics::{Counter, Histogram, Metrics};
use crate::registry::Registry;
use crate::socket::Sockets;
use crate::store::{Store, StoreError};

pub(super) async fn health(
    State(store): State<Store>,
    State(node): State<Arc<Node>>,
) -> Answer<Json<serde_json::Value>> {
    if !store.is_healthy() {
        return Err(StoreError::Write.into());
    }
    if !node.is_healthy() {
        return Err(Code::Unavailable.because("this node is cut off from the others").into());
    }
    Ok(Json(serde_json::json!({ "status": "ok" })))
}

pub(super) async fn metrics(
    State(metrics): State<Arc<Metrics>>,
    State(node): State<Arc<Node>>,
    State(registry): State<Arc<Registry>>,
    State(sockets): State<Arc<Sockets>>,
    State(store): State<Store>,
) -> impl IntoResponse {
    let census = registry.census();
    let mut page = Page::default();
    page.counter("moves_total", "Plies stored and announced", &metrics.moves);
    page.counter("matches_ended_total", "Matches that ended", &metrics.matches_ended);
    page.counter("storage_failures_total", "Commits that failed", &metrics.storage_failures);
    page.counter("bot_faults_total", "House bots that panicked or chose an illegal move", &metrics.bot_faults);
    page.counter("room_panics_total", "Matches that were resumed after a panic", &metrics.room_panics);
    page.counter("takeovers_total", "Matches that this node took over from another", &metrics.takeovers);
    let help = "Fresh states sent because a match had moved";
    page.counter("resynchronisations_total", help, &metrics.resynchronisations);
    page.counter("retransmissions_total", "Times that frames went unacknowledged", &metrics.retransmissions);
    page.gauge("nodes", "Nodes that serve this database", node.count());
    page.gauge("connections", "Open WebSockets", sockets.count());
    page.gauge("players_online", "Players with a connection", registry.player_count());
    page.gauge("matches_waiting", "Matches with an empty seat", census.waiting);
    page.gauge("matches_playing", "Matches under way", census.playing);
    page.gauge("storage_healthy", "1 while moves can be stored", u8::from(store.is_healthy()));
    page.gauge("wal_backlog_bytes", "What SQLite's WAL has yet to fold", metrics.wal_backlog_bytes.get());
    page.histogram("commit_seconds", "How long a group commit took", &metrics.commits);
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page.text)
}

/// Metrics in Prometheus's text format 0.0.4.
#[derive(Default)]
struct Page {
    text: String,
}

impl Page {
    fn counter(&mut self, name: &str, help: &str, counter: &Counter) {
        self.describe(name, "counter", help);
        self.sample(name, counter.get());
    }

    fn gauge(&mut self, name: &str, help: &str, value: impl Display) {
        self.describe(name, "gauge", help);
        self.sample(name, value);
    }

    fn histogram(&mut self, name: &str, help: &str, histogram: &Histogram) {
        self.describe(name, "histogram", help);
        let buckets = histogram.cumulative();
        for (bound, count) in &buckets {
            let bound = bound.map_or("+Inf".into(), |bound| bound.as_secs_f64().to_string());
            self.sample(&format!("{name}_bucket{{le=\"{bound}\"}}"), count);
        }
        self.sample(&format!("{name}_sum"), histogram.total().as_secs_f64());
        self.sample(&format!("{name}_count"), buckets.last().map_or(0, |&(_, count)| count));
    }

    fn describe(&mut self, name: &str, kind: &str, help: &str) {
        let _ = writeln!(self.text, "# HELP angel_{name} {help}.\n# TYPE angel_{name} {kind}");
    }

    fn sample(&mut self, name: &str, value: impl Display) {
        let _ = writeln!(self.text, "angel_{name} {value}");
    }
}
