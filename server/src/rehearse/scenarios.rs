//! What is done to the bot in each check.

use std::time::Duration;

use angel_protocol::Side;
use anyhow::Result;
use serde_json::json;
use uuid::Uuid;

use super::harness::{Game, Harness};
use super::interceptor::{Fault, Interceptor, Seat};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scenario {
    Hello,
    Play(Side),
    FindMatch,
    SeveralBlocks,
    TwoMatches,
    UnknownFields,
    UnknownTypes,
    RepeatedTurns,
    Resignation,
    Reconnect,
    CutBeforeMove,
    CutAfterMove,
    Restart,
    EndedWhileAway,
}

/// Something that the author should know, though the check passed.
type Remark = Option<&'static str>;

impl Scenario {
    /// `sides` are those that the bot is known, or still hoped, to play.
    pub(super) async fn play(self, harness: &mut Harness, sides: &[Side]) -> Result<Remark> {
        harness.await_hello().await?;
        harness.settle().await?;
        harness.intercept(|interceptor| {
            interceptor.fault = None;
            interceptor.refusal = None;
        });
        let side = sides[0];
        match self {
            Scenario::Hello => {}
            Scenario::Play(side) => short_match(harness, side, 1).await?,
            Scenario::FindMatch => return go_on(harness, side).await,
            Scenario::TwoMatches => two_matches(harness, side, sides[sides.len() - 1]).await?,
            Scenario::SeveralBlocks => {
                for &side in sides {
                    short_match(harness, side, 3).await?;
                }
            }
            Scenario::UnknownFields => play_through(harness, sides, Fault::UnknownFields).await?,
            Scenario::UnknownTypes => play_through(harness, sides, Fault::UnknownTypes).await?,
            Scenario::RepeatedTurns => play_through(harness, sides, Fault::RepeatedTurns).await?,
            Scenario::Resignation => return resign(harness, sides, Moment::MoveOnItsWay).await,
            Scenario::EndedWhileAway => return resign(harness, sides, Moment::BotAway).await,
            Scenario::Reconnect => {
                harness.intercept(Interceptor::cut);
                harness.await_return().await?;
                short_match(harness, side, 1).await?;
            }
            Scenario::CutBeforeMove => cut_at_move(harness, side, Fault::CutBeforeMove).await?,
            Scenario::CutAfterMove => cut_at_move(harness, side, Fault::CutAfterMove).await?,
            Scenario::Restart => {
                let mut game = harness.assign(side, 1).await?;
                harness.begin(&mut game).await?;
                harness.restart_server().await?;
                harness.await_return().await?;
                harness.finish(game).await?;
            }
        }
        Ok(None)
    }
}

/// A match on each side, under a fault that lasts.
async fn play_through(harness: &mut Harness, sides: &[Side], fault: Fault) -> Result<()> {
    harness.set_fault(Some(fault));
    for &side in sides {
        short_match(harness, side, 1).await?;
    }
    Ok(())
}

async fn short_match(harness: &mut Harness, side: Side, blocks: u32) -> Result<()> {
    let game = harness.assign(side, blocks).await?;
    harness.finish(game).await
}

/// Neither match goes on until the bot has moved in the other.
async fn two_matches(harness: &mut Harness, first: Side, second: Side) -> Result<()> {
    let mut games = [harness.assign(first, 1).await?, harness.assign(second, 1).await?];
    while !games.iter().all(Game::is_over) {
        for game in &mut games {
            harness.play_turn(game).await?;
        }
    }
    harness.settle().await
}

async fn cut_at_move(harness: &mut Harness, side: Side, cut: fn(Uuid, u32) -> Fault) -> Result<()> {
    let mut game = harness.assign(side, 1).await?;
    harness.begin(&mut game).await?;
    let fault = Some(cut(game.id, game.position.ply() + 1));
    harness.set_fault(fault);
    harness.play_turn(&mut game).await?;
    harness.expect("move", |interceptor| (interceptor.fault != fault).then_some(())).await?;
    if let Some(Fault::CutAfterMove(..)) = fault {
        // Its own ply, which it has not heard of, and the partner's reply, which it misses.
        harness.play_turn(&mut game).await?;
        harness.play_turn(&mut game).await?;
    }
    harness.await_return().await?;
    harness.finish(game).await
}

/// When the partner resigns.
#[derive(Clone, Copy)]
enum Moment {
    MoveOnItsWay,
    BotAway,
}

async fn resign(harness: &mut Harness, sides: &[Side], moment: Moment) -> Result<Remark> {
    let side = sides[0];
    // Only the end of a match of its own shows whether it asks for the next. Its seat may be reserved, though.
    let own = match find_match(harness, side).await? {
        Found::Accepted(game) => Some(*game),
        Found::Open(id, side) if sides.contains(&side) => harness.join(id).await.ok(),
        Found::Open(..) | Found::Busy => None,
    };
    let mut game = match own {
        Some(game) => game,
        None => harness.assign(side, 1).await?,
    };
    harness.begin(&mut game).await?;
    match moment {
        Moment::MoveOnItsWay => harness.set_fault(Some(Fault::Delay)),
        Moment::BotAway => harness.intercept(Interceptor::cut),
    }
    harness.play_turn(&mut game).await?;
    if !game.is_over() {
        harness.ask(json!({ "type": "resign", "match": game.id })).await?;
    }
    match moment {
        Moment::MoveOnItsWay => harness.set_fault(None),
        Moment::BotAway => harness.await_return().await?,
    }
    go_on(harness, side).await
}

/// The bot must be ready for another match, and play one.
async fn go_on(harness: &mut Harness, side: Side) -> Result<Remark> {
    match find_match(harness, side).await? {
        Found::Accepted(game) => {
            harness.finish(*game).await?;
            if harness.has_asked {
                return Ok(Some("it took a challenge, but no longer asks for matches as it did at first"));
            }
        }
        Found::Open(..) | Found::Busy => short_match(harness, side, 1).await?,
    }
    Ok(None)
}

/// How a bot shows that it is ready to play.
enum Found {
    /// It has sought or created this match, and sits on this side.
    Open(Uuid, Side),
    Accepted(Box<Game>),
    /// It is playing a house bot, or has declined the challenge.
    Busy,
}

async fn find_match(harness: &mut Harness, side: Side) -> Result<Found> {
    let own_match = harness.own_match();
    // A bot may rest between its matches, but one that has never asked is most likely waiting to be asked.
    let rest = if harness.has_asked { harness.patience / 3 } else { Duration::ZERO };
    let mut own = harness.look_for(rest, &own_match).await?;
    if own.is_none() {
        let game = harness.challenge(side).await?;
        let has_accepted = |seen: &Interceptor| seen.seats.contains_key(&game.id);
        let has_declined = |seen: &Interceptor| seen.endings.contains_key(&game.id);
        let reaction = |seen: &Interceptor| {
            let own = own_match(seen);
            let has_reacted = has_accepted(seen) || has_declined(seen) || own.is_some();
            has_reacted.then_some((has_accepted(seen), own))
        };
        let (accepted, found) = harness.expect("ask for a match, or answer a challenge,", reaction).await?;
        if accepted {
            return Ok(Found::Accepted(Box::new(game)));
        }
        own = found;
        // This is refused if the bot has declined.
        let _ = harness.ask(json!({ "type": "abort", "match": game.id })).await;
    }
    let Some((id, seat)) = own else { return Ok(Found::Busy) };
    harness.has_asked = true;
    match seat {
        Seat::Waiting(side) => Ok(Found::Open(id, side)),
        Seat::Playing => Ok(Found::Busy),
    }
}
