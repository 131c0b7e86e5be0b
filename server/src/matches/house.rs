//! House bots at a match. They think on the bots' pool, and their moves take the same way as anyone's.

use angel_bots::{Bot, Strategy};
use angel_protocol::{BySide, Cell, Match, Position, Side, Summary};
use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep_until};
use uuid::Uuid;

use crate::fair::Owner;
use crate::pool::Pool;

/// The bot in a seat, if a house bot is in it.
pub(crate) fn bot_in(summary: &Summary, side: Side) -> Option<&'static Bot> {
    Bot::named(summary.players[side].as_ref()?.house_bot()?).filter(|bot| bot.side() == side)
}

#[derive(Default)]
pub(super) struct House {
    /// A brain is built when it is first needed, which is also how it comes back after a restart.
    brains: BySide<Option<Box<Brain>>>,
    thinking: Option<BoxFuture<'static, (Thought, Option<Box<Brain>>)>>,
}

/// A strategy with its own copy of the board, so that it can think while the room goes on.
struct Brain {
    strategy: Box<dyn Strategy>,
    position: Position,
}

pub(super) struct Thought {
    pub(super) side: Side,
    pub(super) ply: u32,
    /// The move, or what went wrong with the bot.
    pub(super) at: Result<Cell, String>,
}

impl House {
    /// Sets the side to move thinking, if it is a house bot. Its move is not made before `earliest`.
    pub(super) fn prompt(&mut self, game: &Match, seed: u64, pool: &Pool, earliest: Instant) {
        let Some(side) = game.turn().filter(|_| self.thinking.is_none()) else { return };
        let Some(bot) = bot_in(game.summary(), side) else { return };
        let rules = game.summary().rules;
        let brain = self.brains[side].take();
        let news = game.position().moves()[brain.as_ref().map_or(0, |brain| brain.position.ply() as usize)..].to_vec();
        let (ply, pool) = (game.position().ply(), pool.clone());
        // Even starting a bot is its own code, and so runs where a panic is survived.
        let owner =
            Owner::Player(game.summary().players[side.other()].as_ref().map_or(Uuid::nil(), |player| player.id));
        let work = move |_: &_| {
            let start =
                || bot.start(&rules, seed).map(|strategy| Box::new(Brain { strategy, position: Position::new(rules) }));
            brain.map_or_else(start, Ok).map_err(|_| "it declines the rules")?.think(news)
        };
        self.thinking = Some(Box::pin(async move {
            let thought = pool.run(owner, work).await.unwrap_or_else(|_| Err("it panicked".into()));
            if earliest > Instant::now() {
                sleep_until(earliest).await;
            }
            match thought {
                Ok((at, brain)) => (Thought { side, ply, at: Ok(at) }, Some(brain)),
                Err(fault) => (Thought { side, ply, at: Err(fault) }, None),
            }
        }));
    }

    /// Waits for the bot that is thinking; for ever, if none is. Dropping the wait loses nothing.
    pub(super) async fn thought(&mut self) -> Thought {
        let Some(thinking) = &mut self.thinking else { return std::future::pending().await };
        let (thought, brain) = thinking.await;
        (self.thinking, self.brains[thought.side]) = (None, brain);
        thought
    }
}

impl Brain {
    fn think(mut self: Box<Brain>, news: Vec<Cell>) -> Result<(Cell, Box<Brain>), String> {
        news.into_iter().try_for_each(|cell| self.position.play(cell)).map_err(|fault| fault.to_string())?;
        let at = self.strategy.choose(&self.position);
        self.position.check(at).map_err(|fault| format!("its move is illegal: {fault}"))?;
        Ok((at, self))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use angel_protocol::{Clock, Outcome, Reason};
    use clap::Parser;

    use super::*;
    use crate::Config;
    use crate::app::App;
    use crate::matches::create::Draft;
    use crate::matches::handle::Handle;
    use crate::matches::room::Room;
    use crate::outbox::Caller;

    struct Scripted(fn() -> Cell);

    impl Strategy for Scripted {
        fn choose(&mut self, _: &Position) -> Cell {
            self.0()
        }
    }

    /// The stored outcome of one round between two house bots, of which the devil's brain is swapped.
    async fn outcome_with(app: &Arc<App>, devil: fn() -> Cell) -> Outcome {
        let rules = r#"{"rounds":1}"#.parse().unwrap();
        let Draft { mut summary, terms, .. } = Draft::new(rules, Clock::default());
        summary.players = BySide::from_fn(|side| Some(app.house[format!("random-{side}").as_str()].clone()));
        let (id, game) = (summary.id, Match::new(summary, &[]).unwrap());
        let number = app.store.add_match(&game, &terms).await.unwrap().unwrap();
        let mut room = Room::new(app.clone(), number, terms, game);
        let brain = Brain { strategy: Box::new(Scripted(devil)), position: Position::new(rules) };
        room.house.brains.devil = Some(Box::new(brain));
        room.open(&Caller::NOBODY, Handle::new(id));
        while app.directory.room(id).is_some() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        app.store.find_match(id).await.unwrap().unwrap().summary.outcome.unwrap()
    }

    #[tokio::test]
    async fn a_faulty_bot_resigns_and_other_matches_go_on() {
        let folder = tempfile::tempdir().unwrap();
        let database = folder.path().join("angel.db");
        let config = Config::parse_from(["angel-server", "--database", database.to_str().unwrap()]);
        let (app, _keeper) = App::open(config).await.unwrap();
        let (panicked, illegal, sound) = tokio::join!(
            outcome_with(&app, || panic!("a bug")),
            outcome_with(&app, || Cell::new(0, 0)),
            outcome_with(&app, || Cell::new(1, 1)),
        );
        assert_eq!([panicked, illegal], [Outcome::won(Side::Angel, Reason::Resigned); 2]);
        assert_eq!(sound, Outcome::won(Side::Angel, Reason::Survived));
        assert_eq!(app.metrics.bot_faults.get(), 2);
    }
}
