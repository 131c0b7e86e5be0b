//! The task that moves contests on. It remembers nothing: it reads a contest, and does what is missing. The database
//! refuses a second match for a leg, so no crash can have one played twice. Each node's director acts on what happens
//! on that node, under the contest's lock.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::api::{Contest, ContestFormat, ContestStage, Entrant, Pairing};
use angel_protocol::{Refusal, Side};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

use super::{Contests, LiveLeg, live_legs, rows, schedule, swiss};
use crate::caller::Caller;
use crate::fair::Owner;
use crate::matches::{Command, GRACE};
use crate::registry::Revision;

/// Between two looks, so that the ends of many matches share one.
const INTERVAL: Duration = Duration::from_millis(25);
const RETRY: Duration = Duration::from_millis(500);

#[derive(PartialEq)]
enum Progress {
    /// There is nothing to do until a match ends or someone acts.
    Settled,
    /// A leg waits for a player to come back, or to finish a match of another contest. A ladder waits for anyone.
    Held,
}

impl Contests {
    /// Runs from after the unfinished matches are resumed until the server stops.
    pub(crate) async fn direct(self: Arc<Self>) {
        let mut ended_fixtures = self.matches.ended_fixtures();
        let listen = async {
            loop {
                match ended_fixtures.recv().await {
                    Ok(fixture) => self.touch(fixture.id),
                    Err(_missed_some) => self.under_way().await.into_iter().for_each(|id| self.touch(id)),
                }
            }
        };
        tokio::join!(listen, self.advance_all(), self.rate_ladders());
    }

    async fn advance_all(&self) {
        let mut grace_ends = Instant::now() + GRACE;
        let mut resumed = self.under_way().await;
        let mut unsettled = resumed.clone();
        loop {
            if self.node_lost.notified().now_or_never().is_some() {
                grace_ends = Instant::now() + GRACE;
                resumed = self.under_way().await;
                unsettled.extend(&resumed);
            }
            unsettled.extend(self.stale.lock().drain());
            for id in std::mem::take(&mut unsettled) {
                let patient = resumed.contains(&id) && Instant::now() < grace_ends;
                // A refusal is a storage failure or a full server, and both pass.
                if self.advance(id, patient).await != Ok(Progress::Settled) {
                    unsettled.insert(id);
                }
            }
            sleep(INTERVAL).await;
            if unsettled.is_empty() {
                self.news.notified().await;
            } else {
                let _ = timeout(RETRY, self.news.notified()).await;
            }
        }
    }

    async fn under_way(&self) -> HashSet<Uuid> {
        loop {
            match self.store.contests_under_way().await {
                Ok(ids) => return HashSet::from_iter(ids),
                Err(error) => tracing::error!("{error}"),
            }
            sleep(RETRY).await;
        }
    }

    /// Just after a restart everyone is offline through no fault of their own, so a `patient` director waits for them.
    async fn advance(&self, id: Uuid, patient: bool) -> Result<Progress, Refusal> {
        let _changing = self.lock(id).await?;
        let revision = self.registry.revision();
        let contest = self.load(id).await?;
        if contest.info.format == ContestFormat::Ladder {
            let is_running = contest.info.stage == ContestStage::Running;
            self.advance_ladder(contest, revision, patient).await?;
            return Ok(if is_running { Progress::Held } else { Progress::Settled });
        }
        for leg in live_legs(&contest) {
            self.concede_if_withdrawn(&contest, leg).await?;
        }
        if contest.info.stage != ContestStage::Running {
            return Ok(Progress::Settled);
        }
        let keeps_a_match_paused = self.resume_matches(&contest).await?;
        let offline = self.offline(&contest);
        let absent = schedule::absentees(&contest, &offline);
        if contest.pairings.iter().all(|pairing| pairing.verdict.is_some()) {
            self.draw_or_end(contest, absent).await?;
            return Ok(Progress::Settled);
        }
        let elsewhere = self.elsewhere(&contest);
        let is_expected = |entrant| patient && offline.contains(&entrant) && !absent.contains(&entrant);
        let due = schedule::due(&contest, &absent, &elsewhere);
        let ready = due.iter().copied().filter(|pairing| !pairing.entrants().any(is_expected)).collect();
        let begun = self.begin_legs(&contest, ready, revision).await?;
        let is_settled = begun == due.len() && elsewhere.is_empty() && !keeps_a_match_paused;
        Ok(if is_settled { Progress::Settled } else { Progress::Held })
    }

    /// Begins the next leg of each pairing, unless a player is locked out or was just seated elsewhere. It returns how
    /// many it began.
    pub(super) async fn begin_legs(
        &self,
        contest: &Contest,
        mut pairings: Vec<&Pairing>,
        revision: Revision,
    ) -> Result<usize, Refusal> {
        pairings.retain(|pairing| !self.waits_for_join_code(contest, pairing));
        if pairings.is_empty() {
            return Ok(0);
        }
        let mut drafts = Vec::new();
        for pairing in pairings {
            drafts.push(self.next_leg(contest, pairing, revision).await?);
        }
        let boards = self.matches.boards().await?;
        drafts.retain(|draft| {
            let mut players = Side::BOTH.into_iter().filter_map(|side| draft.summary.players[side].as_ref());
            !players.any(|player| boards.is_busy(player.id, &contest.info))
        });
        let begun = drafts.len();
        boards.open(drafts, Owner::Contest(contest.info.id)).await?;
        Ok(begun)
    }

    fn waits_for_join_code(&self, contest: &Contest, pairing: &Pairing) -> bool {
        let now = Instant::now().into_std();
        let mut waits = false;
        // Both are asked about, so that their waits run together.
        for entrant in pairing.entrants().filter_map(|number| contest.entrant(number)) {
            waits |= self.registry.wait_if_locked_out(entrant.players.angel.id, now);
        }
        waits
    }

    async fn draw_or_end(&self, contest: Contest, absent: HashSet<u32>) -> Result<(), Refusal> {
        let id = contest.info.id;
        let mut pairings = Vec::new();
        if contest.info.format == ContestFormat::Swiss {
            pairings = self.pool.run(Owner::Contest(id), move |_| swiss::next_round(&contest, &absent)).await?;
        }
        if pairings.is_empty() {
            self.store.set_stage(id, ContestStage::Ended).await?;
            tracing::info!("contest {id} has ended");
        } else {
            self.store.add_pairings(id, rows::pairing_rows(&pairings)).await?;
            self.touch(id);
        }
        Ok(())
    }

    /// The numbers of the entrants who have no connection.
    pub(super) fn offline(&self, contest: &Contest) -> HashSet<u32> {
        let mut offline = HashSet::new();
        for entrant in &contest.entrants {
            let player = &entrant.players.angel;
            if player.house_bot().is_none() && !self.registry.is_online(player.id) {
                offline.insert(entrant.number);
            }
        }
        offline
    }

    /// The numbers of the entrants who have a pairing to play, and are at the board of another contest.
    fn elsewhere(&self, contest: &Contest) -> HashSet<u32> {
        let undecided = contest.pairings.iter().filter(|pairing| pairing.verdict.is_none());
        let needed: HashSet<u32> = undecided.flat_map(Pairing::entrants).collect();
        let is_elsewhere = |entrant: &&Entrant| {
            needed.contains(&entrant.number) && self.matches.is_busy(entrant.players.angel.id, &contest.info)
        };
        contest.entrants.iter().filter(is_elsewhere).map(|entrant| entrant.number).collect()
    }

    /// A withdrawn entrant forfeits a live match that it has yet to get going in, and resigns any other.
    async fn concede_if_withdrawn(&self, contest: &Contest, leg: LiveLeg<'_>) -> Result<(), Refusal> {
        let Some(seats) = leg.pairing.seats(leg.index) else { return Ok(()) };
        let withdrawal = |side| {
            let entrant = contest.entrant(seats[side])?;
            Some((entrant.withdrawn_at?, entrant.players[side].id))
        };
        let Some((_, first_to_go)) = Side::BOTH.into_iter().filter_map(withdrawal).min() else { return Ok(()) };
        let caller = Caller { player: Some(first_to_go), ..Caller::NOBODY };
        self.command(leg.id, &caller, Command::Abort).await?;
        self.command(leg.id, &caller, Command::Resign).await
    }
}
