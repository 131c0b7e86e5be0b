use std::time::Instant;

use angel_protocol::message::{Moved, State};
use angel_protocol::{Abort, BadRecord, BySide, Clock, IllegalMove, Outcome, Player, Position, Side, Status};
use uuid::Uuid;

/// A match as the client last heard of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Game {
    /// The match's id.
    pub id: Uuid,
    /// The board, with the rules and every ply.
    pub position: Position,
    /// Where the match is in its life.
    pub status: Status,
    /// Who holds each seat.
    pub players: BySide<Option<Player>>,
    /// The client's side; none for a watcher.
    pub you: Option<Side>,
    /// The time control.
    pub clock: Clock,
    /// Whether the host has paused it.
    pub paused: bool,
    /// How it ended.
    pub outcome: Option<Outcome>,
    /// Why it was aborted, if it was and the server has said.
    pub(crate) abort: Option<Abort>,
    time_ms: BySide<u64>,
    /// When the server said that the clocks stood at `time_ms`.
    heard: Instant,
}

impl Game {
    pub(crate) fn new(state: State) -> Result<Game, BadRecord> {
        Ok(Game {
            id: state.id,
            position: Position::after_setup(state.rules, state.setup.as_ref(), &state.moves.unwrap_or_default())?,
            status: state.status,
            players: state.players,
            you: state.you,
            clock: state.clock,
            paused: state.paused,
            outcome: state.outcome,
            abort: state.abort,
            time_ms: state.time_ms,
            heard: Instant::now(),
        })
    }

    pub(crate) fn apply(&mut self, moved: &Moved) -> Result<(), IllegalMove> {
        self.position.play(moved.at)?;
        self.set_clocks(moved.time_ms);
        Ok(())
    }

    pub(crate) fn set_clocks(&mut self, time_ms: BySide<u64>) {
        self.time_ms = time_ms;
        self.heard = Instant::now();
    }

    pub(crate) fn end(&mut self, outcome: Outcome, abort: Option<Abort>) {
        self.set_clocks(self.time_ms());
        self.status = Status::Ended;
        self.outcome = Some(outcome);
        self.abort = abort;
        self.paused = false;
    }

    /// The side to move; `None` while the match is waiting, paused or over.
    pub fn turn(&self) -> Option<Side> {
        if self.status != Status::Playing || self.paused {
            return None;
        }
        self.position.turn()
    }

    /// Both clocks as they should stand now. The server's time decides.
    pub fn time_ms(&self) -> BySide<u64> {
        let mut time_ms = self.time_ms;
        if let Some(side) = self.turn() {
            time_ms[side] = time_ms[side].saturating_sub(self.heard.elapsed().as_millis() as u64);
        }
        time_ms
    }
}
