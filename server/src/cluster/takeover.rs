//! Adopting the matches of nodes that are gone. Each survivor takes what brings it up to an even share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::Node;
use crate::store::NodeList;

/// After this long, matches that are still left go to whoever is first, since some other node is not taking its share.
const SHARING_TIME: Duration = Duration::from_millis(300);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// How many unheard-of orphans are looked into at a time. Most are only still being read by their new node.
const SWEEP: usize = 20;

impl Node {
    pub(super) async fn take_over(self: Arc<Self>) {
        let mut sightings = self.node_list.subscribe();
        let mut orphaned_since = None;
        sightings.mark_changed();
        while sightings.changed().await.is_ok() {
            let Some(node_list) = sightings.borrow_and_update().as_ref().map(|it| it.node_list.clone()) else {
                continue;
            };
            if node_list.orphans == 0 {
                // Adoption has only just ended if there were orphans last time.
                if orphaned_since.take().is_none() {
                    self.sweep().await;
                }
                continue;
            }
            let is_overdue = orphaned_since.get_or_insert_with(Instant::now).elapsed() > SHARING_TIME;
            let wanted = if is_overdue { node_list.orphans } else { self.share_of(&node_list) };
            if wanted > 0 && self.is_healthy() {
                let _adopting = self.adopting.lock().await;
                match self.matches.adopt(wanted).await {
                    Ok(adopted) if adopted.is_empty() => {}
                    Ok(adopted) => {
                        tracing::info!("took over {} matches", adopted.len());
                        let mut orphans = self.orphans.lock();
                        for id in &adopted {
                            orphans.remove(id);
                        }
                    }
                    Err(error) => tracing::warn!("cannot take matches over: {error}"),
                }
            }
            sleep(LOOK_AGAIN).await;
            self.node_list_stale.notify_one();
        }
    }

    fn share_of(&self, node_list: &NodeList) -> u64 {
        let living: Vec<_> = node_list.nodes.iter().filter(|node| !node.lease_left.is_zero()).collect();
        let total = node_list.orphans + living.iter().map(|node| node.matches).sum::<u64>();
        let own = living.iter().find(|node| self.ports.bus.is_here(node.id)).map_or(0, |node| node.matches);
        total.div_ceil(living.len().max(1) as u64).saturating_sub(own)
    }

    /// Settles the orphans that no node will adopt.
    async fn sweep(&self) {
        let unheard: Vec<_> = {
            let mut orphans = self.orphans.lock();
            orphans.retain(|&id, &mut node| self.ports.registry.node_of(id).is_none_or(|runner| runner == node));
            orphans.iter().map(|(&id, &node)| (id, node)).take(SWEEP).collect()
        };
        for (id, node) in unheard {
            if self.matches.settle_orphan(id, node).await {
                self.orphans.lock().remove(&id);
                self.node_list_stale.notify_one();
            }
        }
    }
}
