//! Contests. What is stored is who entered and who is paired with whom; all else follows from the matches.
//!
//! [`swiss`] and [`schedule`] decide, with no I/O, as do the scoring in `protocol` and the draw in `bots`. The
//! [`director`] makes whichever matches are missing, so a restart is no special case. [`actions`] is what players and
//! the host can ask for. A [`ladder`] shares all of that but the draw and the standings.

mod actions;
mod director;
mod ladder;
mod legs;
mod pause;
mod rows;
mod schedule;
mod swiss;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use angel_protocol::api::{Contest, ContestFormat, ContestInfo, ContestStage, Pairing};
use angel_protocol::{Action, Cell, Code, Refusal};
use axum::body::Bytes;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Notify;
use uuid::Uuid;

use crate::caller::Caller;
use crate::fair::Owner;
use crate::identity::lock_key;
use crate::limits::Limits;
use crate::matches::{Command, Matches};
use crate::pool::Pool;
use crate::registry::Registry;
use crate::shared_read::SharedRead;
use crate::store::Store;
use crate::tasks::Tasks;
pub(crate) use actions::Request;

pub(crate) struct Contests {
    store: Store,
    registry: Arc<Registry>,
    matches: Arc<Matches>,
    limits: Arc<Limits>,
    /// Where contests are scored, drawn and encoded.
    pool: Pool,
    tasks: Tasks,
    /// Held from reading a contest until the change that was decided on is stored.
    changing: tokio::sync::Mutex<()>,
    /// Says that players and directors may have been lost with a node.
    node_lost: Notify,
    /// The contests that the director has yet to look at.
    stale: Mutex<HashSet<Uuid>>,
    news: Notify,
    /// Says that a ladder's ratings are behind its tallies.
    tallied: Notify,
    /// The contests that someone is waiting to see.
    viewed: Mutex<HashMap<Uuid, Weak<SharedRead<View>>>>,
    /// The openings that were lately worked out, by contest and round.
    openings: Mutex<HashMap<(Uuid, u32), Vec<Cell>>>,
}

/// A contest as anyone may see it.
pub(crate) struct View {
    pub(crate) contest: Contest,
    pub(crate) json: Bytes,
}

impl Contests {
    pub(crate) fn new(
        store: Store,
        registry: Arc<Registry>,
        matches: Arc<Matches>,
        limits: Arc<Limits>,
        pool: Pool,
        tasks: Tasks,
    ) -> Contests {
        Contests {
            store,
            registry,
            matches,
            limits,
            pool,
            tasks,
            changing: tokio::sync::Mutex::default(),
            node_lost: Notify::new(),
            stale: Mutex::default(),
            news: Notify::new(),
            tallied: Notify::new(),
            viewed: Mutex::default(),
            openings: Mutex::default(),
        }
    }

    /// A large round robin is near a megabyte, so all who view it at the same time share one reading and one encoding.
    pub(crate) async fn show(&self, id: Uuid, viewer: Owner) -> Result<Arc<View>, Refusal> {
        let read = async {
            let rows = self.store.background(viewer).contest(id).await?.ok_or_else(|| unknown(id))?;
            if rows.contest.format == ContestFormat::Ladder {
                return self.show_ladder(rows::contest(rows), viewer).await;
            }
            self.pool.run(viewer, move |_| View::of(rows::contest(rows).scored())).await
        };
        self.reading_of(id).get(read).await
    }

    fn reading_of(&self, id: Uuid) -> Arc<SharedRead<View>> {
        let mut viewed = self.viewed.lock();
        if let Some(reading) = viewed.get(&id).and_then(Weak::upgrade) {
            return reading;
        }
        viewed.retain(|_, reading| reading.strong_count() > 0);
        let reading = Arc::default();
        viewed.insert(id, Arc::downgrade(&reading));
        reading
    }

    /// The contests as anyone may see them.
    pub(crate) async fn list(&self, viewer: Owner) -> Result<Vec<ContestInfo>, Refusal> {
        let mut contests: Vec<_> =
            self.store.background(viewer).contests().await?.into_iter().map(rows::info).collect();
        contests.iter_mut().for_each(hide_seed);
        Ok(contests)
    }

    /// A contest with its seed, for deciding on a change.
    async fn load(&self, id: Uuid) -> Result<Contest, Refusal> {
        let rows = self.store.contest(id).await?.ok_or_else(|| unknown(id))?;
        self.pool.run(Owner::Contest(id), move |_| rows::contest(rows).scored()).await
    }

    /// Keeps everyone else, on any node, from changing a contest.
    async fn lock(&self, id: Uuid) -> Result<impl Sized, Refusal> {
        let here = self.changing.lock().await;
        Ok((self.store.lock(lock_key(&id.to_string())).await?, here))
    }

    /// Has the director go through every contest as after a restart, since a node is gone.
    pub(crate) fn resume(&self) {
        self.node_lost.notify_one();
        self.news.notify_one();
    }

    /// Has the director look at a contest.
    fn touch(&self, id: Uuid) {
        self.stale.lock().insert(id);
        self.news.notify_one();
    }

    /// Gives a command to a match that may be past needing it. Only a storage failure is a failure.
    async fn command(&self, id: Uuid, caller: &Caller, command: Command) -> Result<(), Refusal> {
        match self.matches.ask_room(id, caller, command).await {
            Some(Err(refusal)) if refusal.code == Code::Unavailable => Err(refusal),
            Some(_) | None => Ok(()),
        }
    }

    /// Does something to some matches at once, as the host.
    async fn intervene(&self, matches: Vec<Uuid>, action: Action) -> Result<(), Refusal> {
        let commands = matches.into_iter().map(|id| self.command(id, &Caller::NOBODY, Command::Host(action)));
        join_all(commands).await.into_iter().collect()
    }
}

impl View {
    fn of(mut contest: Contest) -> View {
        contest.notice = notice(&contest);
        hide_seed(&mut contest.info);
        let json = serde_json::to_vec(&contest).expect("a contest is plain data").into();
        View { contest, json }
    }
}

/// Says so if a Swiss contest cannot have, or did not have, all its rounds for lack of opponents.
fn notice(contest: &Contest) -> Option<String> {
    let planned = contest.info.rounds.filter(|_| contest.info.format == ContestFormat::Swiss)?;
    let playable = swiss::playable_rounds(contest);
    if playable >= planned || playable == 0 {
        return None;
    }
    let shortfall = format!("Only {playable} of the {planned} rounds");
    if contest.info.stage != ContestStage::Ended {
        return Some(format!("{shortfall} can be played unless more enter, since no two entrants meet twice."));
    }
    let was_played_out = contest.pairings.last()?.round == playable;
    was_played_out.then(|| format!("{shortfall} could be played, since no two entrants meet twice."))
}

fn hide_seed(info: &mut ContestInfo) {
    if info.stage != ContestStage::Ended {
        info.seed = None;
    }
}

/// An unfinished match of a contest.
struct LiveLeg<'a> {
    id: Uuid,
    pairing: &'a Pairing,
    /// Its place among the pairing's legs.
    index: usize,
}

fn live_legs(contest: &Contest) -> Vec<LiveLeg<'_>> {
    let mut live = Vec::new();
    for pairing in &contest.pairings {
        if let Some(leg) = pairing.legs.last()
            && leg.outcome.is_none()
        {
            live.push(LiveLeg { id: leg.id, pairing, index: pairing.legs.len() - 1 });
        }
    }
    live
}

fn unknown_entrant(number: u32) -> Refusal {
    Code::NoSuchPlayer.because(format!("the contest has no entrant number {number}"))
}

pub(crate) fn unknown(id: impl std::fmt::Display) -> Refusal {
    Code::NoSuchContest.because(format!("there is no contest {:.40}", id.to_string()))
}
