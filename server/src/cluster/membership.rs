//! Leases. A node renews its own only while it reaches both PostgreSQL and NATS. After an outage of either, a node
//! whose row is still there has lost nothing, and goes on. One whose row is gone has been taken over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::{Node, Sighting, Signal};
use crate::store::{self, LEASE, NodeList};

const RENEW_INTERVAL: Duration = Duration::from_secs(1);
/// Between two looks, while something is wrong.
const RETRY: Duration = Duration::from_millis(200);

impl Node {
    pub(super) async fn keep_lease(self: Arc<Self>) {
        let Node { ports, .. } = &*self;
        // An outage lapses every lease, so nobody is evicted until this node has itself been back for a whole one.
        let mut steady_since = None;
        let mut last_renewal = Instant::now();
        ports.lease.extend_to(last_renewal + LEASE - RENEW_INTERVAL);
        loop {
            let renews = self.awaits_echo().await;
            let (began, asked_at) = (Instant::now(), ports.uptime.get());
            let node_list = match self.read_node_list(renews).await {
                Ok(Some(node_list)) => Arc::new(node_list),
                Ok(None) => return self.give_up("its lease was taken"),
                Err(_) if !ports.lease.is_valid() && !self.hears_nats() => {
                    return self.give_up("it reaches neither PostgreSQL nor NATS");
                }
                Err(_) => {
                    steady_since = None;
                    sleep(RETRY).await;
                    continue;
                }
            };
            self.node_list.send_replace(Some(Sighting { node_list: node_list.clone(), asked_at }));
            if !self.hears_nats() || began - last_renewal > LEASE - RENEW_INTERVAL {
                steady_since = None;
            }
            if !renews {
                continue;
            }
            let steady_for = began - *steady_since.get_or_insert(began);
            last_renewal = began;
            ports.lease.extend_to(began + LEASE);

            let others = node_list.nodes.iter().filter(|node| !ports.bus.is_here(node.id));
            let next_lapse = others.map(|node| node.lease_left).min().unwrap_or(LEASE);
            let until_eviction = next_lapse.max(LEASE.saturating_sub(steady_for));
            if until_eviction.is_zero() && self.evict().await {
                continue;
            }
            let pause = if until_eviction.is_zero() { RETRY } else { until_eviction.min(RENEW_INTERVAL) };
            let _ = timeout(pause, self.node_list_stale.notified()).await;
        }
    }

    /// Whether NATS has just been heard, or is within a moment.
    async fn awaits_echo(&self) -> bool {
        if self.nats.is_none() {
            return true;
        }
        let mut echo = self.echo.subscribe();
        timeout(RETRY, echo.wait_for(|heard| heard.elapsed() < RETRY)).await.is_ok()
    }

    /// It gives `None` if this node is not in it.
    async fn read_node_list(&self, renews: bool) -> store::Result<Option<NodeList>> {
        if renews {
            return self.ports.store.renew().await;
        }
        let node_list = self.ports.store.node_list().await?;
        let is_member = node_list.nodes.iter().any(|node| self.ports.bus.is_here(node.id));
        Ok(is_member.then_some(node_list))
    }

    /// Returns whether it evicted any node.
    async fn evict(&self) -> bool {
        let evicted = self.ports.store.evict_lapsed().await.unwrap_or_default();
        for node in &evicted {
            tracing::warn!("node {node} is evicted, since its lease has lapsed");
            self.ports.bus.peers.broadcast(&Signal::RosterChanged);
        }
        !evicted.is_empty()
    }

    /// Has the rooms stop their clocks when the lease lapses, and run them again when it is renewed.
    pub(super) async fn watch_lease(self: Arc<Self>) {
        let mut was_valid = true;
        loop {
            sleep(Duration::from_millis(50)).await;
            let is_valid = self.ports.lease.is_valid();
            if is_valid == was_valid {
                continue;
            }
            was_valid = is_valid;
            self.matches.nudge_rooms();
            if is_valid {
                tracing::info!("the lease is renewed, and play goes on");
            } else {
                tracing::warn!("the lease has lapsed, so play is stopped until it is renewed");
            }
        }
    }
}
