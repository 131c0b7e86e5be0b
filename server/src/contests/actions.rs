//! What players and the host can ask of a contest.

use std::collections::HashSet;
use std::sync::Arc;

use angel_bots::draw;
use angel_protocol::api::{Contest, ContestAction, ContestFormat, ContestStage, NewContest, Ruling};
use angel_protocol::{Action, BySide, Code, Refusal, Side};
use uuid::Uuid;

use super::{Contests, View, ladder, live_legs, rows, swiss, unknown_entrant};
use crate::fair::Owner;
use crate::identity::unknown_player;
use crate::matches::house_bot;
use crate::time;

const MAX_NAME_LETTERS: usize = 80;
const MAX_OPENING_PLIES: u32 = 100;
/// This bounds the search for a round's pairings.
pub(super) const MAX_SWISS_ROUNDS: u32 = 15;
const MAX_ENTRANTS: usize = 256;
const MAX_ROUND_ROBIN_ENTRANTS: usize = 64;
const DEFAULT_WAIT_MS: u32 = 60_000;
const LEAST_WAIT_MS: u32 = 100;
/// Too many to search from a round's draw, and few enough for JavaScript to read.
const SEEDS: u64 = 1 << 53;

/// A change, and on whose word.
pub(crate) enum Request {
    Enter(Uuid),
    Withdraw(Uuid),
    /// A player's new version in a ladder, with its label.
    Declare(Uuid, String),
    Host(ContestAction),
}

#[derive(Clone, Copy, PartialEq)]
enum Asker {
    Player,
    Host,
}

impl Contests {
    pub(crate) async fn create(&self, mut new: NewContest) -> Result<Arc<View>, Refusal> {
        new.name = new.name.trim().into();
        check(&new).map_err(|fault| Code::BadMessage.because(fault))?;
        self.limits.check_rules(&new.rules.unwrap_or_default())?;
        // A first ply is on the clock like any other, so a longer wait would be a false promise.
        let allowed = u32::try_from(new.clock.unwrap_or_default().initial_ms()).unwrap_or(u32::MAX);
        new.wait_ms = Some(new.wait_ms.unwrap_or(DEFAULT_WAIT_MS).min(allowed));
        new.seed.get_or_insert_with(|| rand::random_range(0..SEEDS));
        if new.format == ContestFormat::Ladder {
            ladder::complete(&mut new);
        }
        let id = Uuid::new_v4();
        self.store.add_contest(&rows::new_row(id, &new, time::date())).await?;
        self.show(id, Owner::Contest(id)).await
    }

    /// Carries out a request, and returns the contest as it leaves it. Asking twice does no harm.
    pub(crate) async fn change(self: &Arc<Self>, id: Uuid, request: Request) -> Result<Arc<View>, Refusal> {
        let contests = self.clone();
        // A task of its own, so that a caller who hangs up cannot stop it in mid-change.
        let change = self.tasks.tracker.spawn(async move {
            let _changing = contests.lock(id).await?;
            let applied = contests.apply(contests.load(id).await?, request).await;
            contests.touch(id);
            applied
        });
        change.await.map_err(|_| Code::Unavailable.because("the request failed"))??;
        self.show(id, Owner::Contest(id)).await
    }

    async fn apply(&self, contest: Contest, request: Request) -> Result<(), Refusal> {
        let is_correction =
            matches!(request, Request::Host(ContestAction::Correct { .. } | ContestAction::Strike { .. }));
        if contest.info.stage == ContestStage::Ended && !is_correction {
            let is_repeat = matches!(request, Request::Host(ContestAction::End));
            return if is_repeat { Ok(()) } else { Err(Code::WrongStage.because("the contest has ended")) };
        }
        if let Request::Enter(player) = request
            && contest.info.roster_only
            && !self.store.is_on_roster(player).await?
        {
            let why = "this contest is only for those on the roster; use the link or the token that the host gave you";
            return Err(Code::NotAPlayer.because(why));
        }
        match request {
            Request::Enter(player) => self.enter(&contest, BySide::from_fn(|_| player), Asker::Player).await,
            Request::Withdraw(player) => {
                self.withdraw(&contest, entrant_number(&contest, player)?, Asker::Player).await
            }
            Request::Declare(player, label) => {
                let entrant = entrant_number(&contest, player)?;
                self.declare(contest, entrant, &label).await
            }
            Request::Host(action) => self.act(contest, action).await,
        }
    }

    /// In the order of each action's steps, a crash half-way never leaves a match paused for good, or a live one in an
    /// ended contest.
    async fn act(&self, contest: Contest, action: ContestAction) -> Result<(), Refusal> {
        let id = contest.info.id;
        match action {
            ContestAction::Enter { player } => {
                let player = self.eligible(&player).await?;
                self.enter(&contest, BySide::from_fn(|_| player), Asker::Host).await?;
            }
            ContestAction::Yardstick { angel, devil } => {
                let angel = self.matches.house_player(house_bot(&angel)?, Side::Angel, &contest.info.rules)?;
                let devil = self.matches.house_player(house_bot(&devil)?, Side::Devil, &contest.info.rules)?;
                self.enter(&contest, BySide { angel: angel.id, devil: devil.id }, Asker::Host).await?;
            }
            ContestAction::Withdraw { entrant } => self.withdraw(&contest, entrant, Asker::Host).await?,
            ContestAction::Start => self.start(contest).await?,
            ContestAction::Pause => {
                require_started(&contest)?;
                self.pause(&contest).await?;
            }
            ContestAction::Resume => {
                require_started(&contest)?;
                self.store.set_stage(id, ContestStage::Running).await?;
                self.resume_matches(&contest).await?;
            }
            ContestAction::End => {
                self.intervene(live_legs(&contest).iter().map(|leg| leg.id).collect(), Action::Abort).await?;
                if contest.info.format == ContestFormat::Ladder {
                    self.end_ladder(id).await?;
                }
                self.store.set_stage(id, ContestStage::Ended).await?;
            }
            ContestAction::Correct { round, pairing, ruling } => self.correct(&contest, round, pairing, ruling).await?,
            ContestAction::Strike { entrant, version } => self.strike(contest, entrant, version).await?,
            _ => return Err(Code::BadMessage.because("this server does not know that action")),
        }
        Ok(())
    }

    /// The id of a player whom the host may enter.
    async fn eligible(&self, name_or_id: &str) -> Result<Uuid, Refusal> {
        let row = self.store.player(name_or_id).await?.ok_or_else(|| unknown_player(name_or_id))?;
        if row.banned {
            return Err(Code::Banned.because(format!("{} is banned", row.player.name)));
        }
        if row.player.house_bot().is_some() {
            let advice = "a house bot plays one side, so enter an angel and a devil as a yardstick";
            return Err(Code::BadMessage.because(advice));
        }
        Ok(row.player.id)
    }

    async fn enter(&self, contest: &Contest, players: BySide<Uuid>, asker: Asker) -> Result<(), Refusal> {
        let Contest { info, entrants, pairings, .. } = contest;
        let known = entrants.iter().find(|entrant| BySide::from_fn(|side| entrant.players[side].id) == players);
        let is_ladder = info.format == ContestFormat::Ladder;
        if let Some(entrant) = known {
            if entrant.withdrawn_at.is_some() && is_ladder {
                return self.rejoin(info.id, entrant, asker == Asker::Host).await;
            }
            if entrant.withdrawn_at.is_some() {
                return Err(Code::WrongStage.because(format!("{} has withdrawn, which is final", entrant.name)));
            }
            return Ok(());
        }
        let is_swiss = info.format == ContestFormat::Swiss;
        let takes_latecomers = is_ladder || (is_swiss && pairings.last().map(|pairing| pairing.round) < info.rounds);
        if info.stage != ContestStage::Open && !takes_latecomers {
            return Err(Code::WrongStage.because("all the pairings are drawn, so it is too late to enter"));
        }
        let most = if is_swiss || is_ladder { MAX_ENTRANTS } else { MAX_ROUND_ROBIN_ENTRANTS };
        if entrants.len() >= most {
            return Err(Code::LimitReached.because(format!("the limit of {most} entrants in this format is reached")));
        }
        Ok(self.store.add_entrant(info.id, players).await?)
    }

    async fn withdraw(&self, contest: &Contest, entrant: u32, asker: Asker) -> Result<(), Refusal> {
        if contest.entrant(entrant).is_none() {
            return Err(unknown_entrant(entrant));
        }
        if contest.info.format == ContestFormat::Ladder {
            return Ok(self.store.leave_ladder(contest.info.id, entrant, asker == Asker::Host, time::date()).await?);
        }
        if contest.info.stage == ContestStage::Open {
            return Ok(self.store.remove_entrant(contest.info.id, entrant).await?);
        }
        Ok(self.store.withdraw_entrant(contest.info.id, entrant, time::date()).await?)
    }

    async fn start(&self, contest: Contest) -> Result<(), Refusal> {
        if contest.info.stage == ContestStage::Running {
            return Ok(());
        }
        if contest.info.stage == ContestStage::Paused {
            return Err(Code::WrongStage.because("the contest is paused; resume it instead"));
        }
        if contest.entrants.len() < 2 {
            return Err(Code::WrongStage.because("a contest needs two entrants to start"));
        }
        let id = contest.info.id;
        let draw_first = move |_: &_| {
            if contest.info.format == ContestFormat::Swiss {
                return (swiss::rounds(&contest), swiss::next_round(&contest, &HashSet::new()));
            }
            let pairings = draw::round_robin(&contest);
            (pairings.last().map_or(0, |last| last.round), pairings)
        };
        let (rounds, pairings) = self.pool.run(Owner::Contest(id), draw_first).await?;
        Ok(self.store.start_contest(id, rounds, rows::pairing_rows(&pairings)).await?)
    }

    async fn correct(&self, contest: &Contest, round: u32, number: u32, ruling: Option<Ruling>) -> Result<(), Refusal> {
        if ruling == Some(Ruling::Unknown) {
            return Err(Code::BadMessage.because("ruling: it is first, second, draw, neither or null"));
        }
        if contest.info.format == ContestFormat::Ladder {
            return Err(Code::BadMessage.because("a ladder's results are not corrected, but struck by version"));
        }
        let Some(pairing) = contest.pairings.iter().find(|it| (it.round, it.number) == (round, number)) else {
            return Err(Code::BadMessage.because(format!("the contest has no pairing {number} in round {round}")));
        };
        if pairing.second.is_none() {
            return Err(Code::BadMessage.because("that pairing is a bye, which has no result to correct"));
        }
        if pairing.verdict.is_none() && contest.info.stage != ContestStage::Ended {
            return Err(Code::WrongStage.because("that pairing is not decided yet; adjudicate its matches instead"));
        }
        Ok(self.store.set_ruling(contest.info.id, round, number, ruling).await?)
    }
}

fn entrant_number(contest: &Contest, player: Uuid) -> Result<u32, Refusal> {
    let entrant = contest.entrants.iter().find(|entrant| entrant.players.angel.id == player);
    Ok(entrant.ok_or_else(|| Code::NotAPlayer.because("you have not entered this contest"))?.number)
}

fn require_started(contest: &Contest) -> Result<(), Refusal> {
    if contest.info.stage == ContestStage::Open {
        return Err(Code::WrongStage.because("the contest has not started"));
    }
    Ok(())
}

fn check(new: &NewContest) -> Result<(), String> {
    if !(1..=MAX_NAME_LETTERS).contains(&new.name.chars().count()) || new.name.contains(char::is_control) {
        return Err(format!("name: give one line of 1 to {MAX_NAME_LETTERS} characters"));
    }
    if new.format == ContestFormat::Unknown {
        return Err("format: it is round_robin, swiss or ladder".into());
    }
    if new.format == ContestFormat::RoundRobin && new.rounds.is_some() {
        return Err("rounds: a round robin has as many as its entrants need".into());
    }
    if new.format == ContestFormat::Ladder && new.rounds.is_some() {
        return Err("rounds: a ladder runs until the host ends it".into());
    }
    if new.format != ContestFormat::Ladder && new.rest_ms.is_some() {
        return Err("rest_ms: only a ladder has a rest".into());
    }
    if new.rounds.is_some_and(|rounds| !(1..=MAX_SWISS_ROUNDS).contains(&rounds)) {
        return Err(format!("rounds: a Swiss contest has 1 to {MAX_SWISS_ROUNDS}"));
    }
    if new.opening > MAX_OPENING_PLIES {
        return Err(format!("opening: it has at most {MAX_OPENING_PLIES} plies"));
    }
    if new.wait_ms.is_some_and(|ms| ms < LEAST_WAIT_MS) {
        return Err(format!("wait_ms: it is at least {LEAST_WAIT_MS}"));
    }
    if new.seed.is_some_and(|seed| seed >= SEEDS) {
        return Err(format!("seed must be below {SEEDS}"));
    }
    Ok(())
}
