//! The one task that moves contests on. It remembers nothing: it reads a contest, and does what is
//! missing. The database refuses a second match for a leg, so no crash can have one played twice.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use angel_bots::random_opening;
use angel_protocol::api::{Contest, ContestStage, Pairing};
use angel_protocol::{Code, Fixture, Refusal, Side};
use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

use super::{draw, load, rows, schedule};
use crate::app::App;
use crate::fair::Owner;
use crate::matches::{self, Draft, GRACE, Order};
use crate::outbox::Caller;

/// Between two looks, so that the ends of many matches share one.
const REST: Duration = Duration::from_millis(25);
const RETRY: Duration = Duration::from_millis(500);

/// Runs from after the unfinished matches are resumed until the server stops.
pub(crate) async fn direct(app: Arc<App>) {
    let work = async {
        let grace_ends = Instant::now() + GRACE;
        let resumed = loop {
            match app.store.contests_under_way().await.map_err(Refusal::from) {
                Ok(ids) => break HashSet::from_iter(ids),
                Err(_) => sleep(RETRY).await,
            }
        };
        let mut unsettled: HashSet<Uuid> = resumed.clone();
        loop {
            unsettled.extend(app.contests.stale.lock().drain());
            for id in std::mem::take(&mut unsettled) {
                let patient = resumed.contains(&id) && Instant::now() < grace_ends;
                // A refusal is a storage failure or a full server, and both pass.
                if advance(&app, id, patient).await != Ok(Progress::Settled) {
                    unsettled.insert(id);
                }
            }
            sleep(REST).await;
            if unsettled.is_empty() {
                app.contests.news.notified().await;
            } else {
                let _ = timeout(RETRY, app.contests.news.notified()).await;
            }
        }
    };
    app.stop.run_until_cancelled(work).await;
}

#[derive(PartialEq)]
enum Progress {
    /// There is nothing to do until a match ends or someone acts.
    Settled,
    /// A leg waits for a player to come back.
    Held,
}

/// Just after a restart everyone is offline through no fault of their own, so a `patient` director waits for them.
async fn advance(app: &Arc<App>, id: Uuid, patient: bool) -> Result<Progress, Refusal> {
    let _turn = app.contests.turn.lock().await;
    // Or a match could open under a name that the host has just erased.
    let _no_renaming = app.presence.door.read().await;
    let contest = load(app, id).await?;
    concede_for_the_withdrawn(app, &contest).await?;
    if contest.info.stage != ContestStage::Running {
        return Ok(Progress::Settled);
    }
    let offline = offline(app, &contest);
    let absent = schedule::absentees(&contest, &offline);
    if contest.pairings.iter().all(|pairing| pairing.verdict.is_some()) {
        match app.pools.readers.run(Owner::Contest(id), move |_| draw::next(&contest, &absent)).await? {
            pairings if pairings.is_empty() => app.store.set_stage(id, ContestStage::Ended).await?,
            pairings => app.store.add_pairings(id, rows::pairing_rows(&pairings)).await?,
        }
        app.contests.touch(id);
        return Ok(Progress::Settled);
    }
    let expected = |entrant| patient && offline.contains(&entrant) && !absent.contains(&entrant);
    let (held, ready): (Vec<_>, Vec<_>) =
        schedule::due(&contest, &absent).into_iter().partition(|pairing| pairing.entrants().any(expected));
    let unfinished = app.directory.census().unfinished();
    let open = async |(ahead, pairing)| {
        app.limits.matches.check(unfinished + ahead)?;
        matches::open(app, next_leg(&contest, pairing), &Caller::NOBODY).await
    };
    // Together, so that they share a commit.
    join_all(ready.into_iter().enumerate().map(open)).await.into_iter().collect::<Result<(), _>>()?;
    Ok(if held.is_empty() { Progress::Settled } else { Progress::Held })
}

fn offline(app: &App, contest: &Contest) -> HashSet<u32> {
    let players = contest.entrants.iter().map(|entrant| (entrant.number, &entrant.players.angel));
    let away = players.filter(|(_, player)| player.house_bot().is_none() && app.presence.player(player.id).is_none());
    away.map(|(number, _)| number).collect()
}

fn next_leg(Contest { info, entrants, .. }: &Contest, pairing: &Pairing) -> Draft {
    let mut draft = Draft::new(info.rules, info.clock);
    let seats = pairing.seats(pairing.legs.len()).expect("a pairing that is due has a leg to play");
    for side in Side::BOTH {
        let entrant = entrants.iter().find(|entrant| entrant.number == seats[side]);
        draft.summary.players[side] = entrant.map(|entrant| entrant.players[side].clone());
    }
    draft.summary.contest = Some(Fixture::new(info.id, pairing.round, pairing.number, pairing.legs.len() as u32 + 1));
    draft.terms.seed = draw::luck(info, pairing.round, pairing.number);
    draft.terms.wait_ms = Some(info.wait_ms);
    draft.opening = random_opening(&info.rules, info.opening, draft.terms.seed);
    draft
}

/// A withdrawn entrant forfeits a live match that it has yet to get going in, and resigns any other.
async fn concede_for_the_withdrawn(app: &Arc<App>, contest: &Contest) -> Result<(), Refusal> {
    for (id, pairing, leg) in live_legs(contest) {
        let Some(seats) = pairing.seats(leg) else { continue };
        let leaver = |side| {
            let entrant = contest.entrant(seats[side])?;
            Some((entrant.withdrawn_at?, entrant.players[side].id))
        };
        if let Some((_, player)) = Side::BOTH.into_iter().filter_map(leaver).min() {
            let caller = Caller { player: Some(player), ..Caller::NOBODY };
            order(app, id, &caller, Order::Abort).await?;
            order(app, id, &caller, Order::Resign).await?;
        }
    }
    Ok(())
}

/// Each unfinished match, with its pairing and its index there.
pub(super) fn live_legs(contest: &Contest) -> Vec<(Uuid, &Pairing, usize)> {
    let latest = contest.pairings.iter().filter_map(|pairing| Some((pairing, pairing.legs.last()?)));
    let live = latest.filter(|(_, leg)| leg.outcome.is_none());
    live.map(|(pairing, leg)| (leg.id, pairing, pairing.legs.len() - 1)).collect()
}

/// Gives an order to a match that may be past needing it. Only a storage failure is a failure.
pub(super) async fn order(app: &App, id: Uuid, caller: &Caller, order: Order) -> Result<(), Refusal> {
    let Some(room) = app.directory.room(id) else { return Ok(()) };
    match room.ask(caller.clone(), order).await {
        Some(Err(refusal)) if refusal.code == Code::Unavailable => Err(refusal),
        _ => Ok(()),
    }
}
