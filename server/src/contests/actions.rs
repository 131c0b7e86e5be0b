//! What players and the host can ask of a contest.

use std::collections::HashSet;
use std::sync::Arc;

use angel_protocol::api::{Contest, ContestAction, ContestFormat, ContestStage, NewContest};
use angel_protocol::{Action, BySide, Code, Refusal, Side};
use futures_util::future::join_all;
use uuid::Uuid;

use super::director::{live_legs, order};
use super::{draw, load, rows, show};
use crate::app::{App, now};
use crate::matches::{Order, check_seat, house_bot};
use crate::outbox::Caller;
use crate::players;

const MAX_NAME_LETTERS: usize = 80;
const MAX_OPENING_PLIES: u32 = 100;
/// This bounds the search for a round's pairings.
pub(super) const MAX_SWISS_ROUNDS: u32 = 15;
const MAX_SWISS_ENTRANTS: usize = 256;
const MAX_ROUND_ROBIN_ENTRANTS: usize = 64;
const DEFAULT_WAIT_MS: u32 = 60_000;
const LEAST_WAIT_MS: u32 = 100;

/// A change, and on whose word.
pub(crate) enum Request {
    Enter(Uuid),
    Withdraw(Uuid),
    Host(ContestAction),
}

pub(crate) async fn create(app: &App, mut new: NewContest) -> Result<Contest, Refusal> {
    new.name = new.name.trim().into();
    if let Some(fault) = fault(&new) {
        return Err(Code::BadMessage.because(fault));
    }
    app.limits.check_rules(&new.rules.unwrap_or_default())?;
    // A first ply is on the clock like any other, so a longer wait would be a false promise.
    let allowed = u32::try_from(new.clock.unwrap_or_default().initial_ms()).unwrap_or(u32::MAX);
    new.wait_ms = Some(new.wait_ms.unwrap_or(DEFAULT_WAIT_MS).min(allowed));
    // Too many to search from a round's draw, and few enough for JavaScript to read.
    const SEEDS: u64 = 1 << 53;
    if *new.seed.get_or_insert_with(|| rand::random_range(0..SEEDS)) >= SEEDS {
        return Err(Code::BadMessage.because(format!("seed must be below {SEEDS}")));
    }
    let id = Uuid::new_v4();
    app.store.add_contest(&rows::new_row(id, &new, now())).await?;
    show(app, id).await
}

fn fault(new: &NewContest) -> Option<String> {
    Some(match (new.format, new.rounds) {
        _ if !(1..=MAX_NAME_LETTERS).contains(&new.name.chars().count()) || new.name.contains(char::is_control) => {
            format!("name: give one line of 1 to {MAX_NAME_LETTERS} characters")
        }
        (ContestFormat::Unknown, _) => "format: it is round_robin or swiss".into(),
        (ContestFormat::RoundRobin, Some(_)) => "rounds: a round robin has as many as its entrants need".into(),
        (_, Some(rounds)) if !(1..=MAX_SWISS_ROUNDS).contains(&rounds) => {
            format!("rounds: a Swiss contest has 1 to {MAX_SWISS_ROUNDS}")
        }
        _ if new.opening > MAX_OPENING_PLIES => format!("opening: it has at most {MAX_OPENING_PLIES} plies"),
        _ if new.wait_ms.is_some_and(|ms| ms < LEAST_WAIT_MS) => format!("wait_ms: it is at least {LEAST_WAIT_MS}"),
        _ => return None,
    })
}

/// Carries out a request, and returns the contest as it leaves it. Asking twice does no harm.
pub(crate) async fn change(app: &Arc<App>, id: Uuid, request: Request) -> Result<Contest, Refusal> {
    let app = app.clone();
    // A task of its own, so that a caller who hangs up cannot give up the turn in mid-change.
    let task = app.tasks.clone().spawn(async move {
        {
            let _turn = app.contests.turn.lock().await;
            apply(&app, load(&app, id).await?, request).await?;
        }
        app.contests.touch(id);
        show(&app, id).await
    });
    task.await.map_err(|_| Code::Unavailable.because("the request failed"))?
}

async fn apply(app: &App, contest: Contest, request: Request) -> Result<(), Refusal> {
    let (id, stage) = (contest.info.id, contest.info.stage);
    let action = match request {
        Request::Host(ContestAction::End) if stage == ContestStage::Ended => return Ok(()),
        _ if stage == ContestStage::Ended => return Err(Code::WrongStage.because("the contest has ended")),
        Request::Enter(player) => return enter(app, &contest, BySide::from_fn(|_| player)).await,
        Request::Withdraw(player) => {
            let entrant = contest.entrants.iter().find(|entrant| entrant.players.angel.id == player);
            let entrant = entrant.ok_or_else(|| Code::NotAPlayer.because("you have not entered this contest"))?;
            ContestAction::Withdraw { entrant: entrant.number }
        }
        Request::Host(action) => action,
    };
    match (action, stage) {
        (ContestAction::Enter { player }, _) => {
            let player = eligible(app, &player).await?;
            enter(app, &contest, BySide::from_fn(|_| player)).await?;
        }
        (ContestAction::Yardstick { angel, devil }, _) => {
            let bot = |name, side| {
                let bot = house_bot(name)?;
                check_seat(bot, side, &contest.info.rules).map(|()| app.house[bot.name()].id)
            };
            enter(app, &contest, BySide { angel: bot(&angel, Side::Angel)?, devil: bot(&devil, Side::Devil)? }).await?;
        }
        (ContestAction::Withdraw { entrant }, _) if contest.entrant(entrant).is_none() => {
            return Err(Code::NoSuchPlayer.because(format!("the contest has no entrant number {entrant}")));
        }
        (ContestAction::Withdraw { entrant }, ContestStage::Open) => app.store.remove_entrant(id, entrant).await?,
        (ContestAction::Withdraw { entrant }, _) => app.store.withdraw_entrant(id, entrant, now()).await?,
        (ContestAction::Start, ContestStage::Open) => start(app, contest).await?,
        (ContestAction::Start, ContestStage::Running) => {}
        (ContestAction::Start, _) => return Err(Code::WrongStage.because("the contest is paused; resume it instead")),
        (ContestAction::Pause | ContestAction::Resume, ContestStage::Open) => {
            return Err(Code::WrongStage.because("the contest has not started"));
        }
        // In these orders, a crash half-way never leaves a paused match in a running contest, or a live one in an ended.
        (ContestAction::Pause, _) => {
            app.store.set_stage(id, ContestStage::Paused).await?;
            intervene(app, &contest, Action::Pause).await?;
        }
        (ContestAction::Resume, _) => {
            intervene(app, &contest, Action::Resume).await?;
            app.store.set_stage(id, ContestStage::Running).await?;
        }
        (ContestAction::End, _) => {
            intervene(app, &contest, Action::Abort).await?;
            app.store.set_stage(id, ContestStage::Ended).await?;
        }
        _ => return Err(Code::BadMessage.because("this server does not know that action")),
    }
    Ok(())
}

/// The id of a player whom the host may enter.
async fn eligible(app: &App, name_or_id: &str) -> Result<Uuid, Refusal> {
    match app.store.player(name_or_id).await?.ok_or_else(|| players::unknown(name_or_id))? {
        member if member.banned => Err(Code::Banned.because(format!("{} is banned", member.player.name))),
        member if member.player.house_bot().is_some() => {
            Err(Code::BadMessage.because("a house bot plays one side, so enter an angel and a devil as a yardstick"))
        }
        member => Ok(member.player.id),
    }
}

async fn enter(app: &App, contest: &Contest, players: BySide<Uuid>) -> Result<(), Refusal> {
    let Contest { info, entrants, pairings, .. } = contest;
    let known = entrants.iter().find(|entrant| BySide::from_fn(|side| entrant.players[side].id) == players);
    let swiss = info.format == ContestFormat::Swiss;
    let takes_latecomers = swiss && pairings.last().map(|pairing| pairing.round) < info.rounds;
    let most = if swiss { MAX_SWISS_ENTRANTS } else { MAX_ROUND_ROBIN_ENTRANTS };
    match known {
        Some(entrant) if entrant.withdrawn_at.is_none() => Ok(()),
        Some(entrant) => Err(Code::WrongStage.because(format!("{} has withdrawn, which is final", entrant.name))),
        None if info.stage != ContestStage::Open && !takes_latecomers => {
            Err(Code::WrongStage.because("all the pairings are drawn, so it is too late to enter"))
        }
        None if entrants.len() >= most => {
            Err(Code::LimitReached.because(format!("the limit of {most} entrants in this format is reached")))
        }
        None => Ok(app.store.add_entrant(info.id, players).await?),
    }
}

async fn start(app: &App, mut contest: Contest) -> Result<(), Refusal> {
    if contest.entrants.len() < 2 {
        return Err(Code::WrongStage.because("a contest needs two entrants to start"));
    }
    let rounds = draw::rounds(&contest);
    contest.info.rounds = Some(rounds);
    Ok(app
        .store
        .start_contest(contest.info.id, rounds, rows::pairing_rows(&draw::next(&contest, &HashSet::new())))
        .await?)
}

async fn intervene(app: &App, contest: &Contest, action: Action) -> Result<(), Refusal> {
    let orders = live_legs(contest).into_iter().map(|(id, ..)| order(app, id, &Caller::NOBODY, Order::Host(action)));
    join_all(orders).await.into_iter().collect()
}
