//! A proof that can be checked without trusting the solver.

mod check;

use angel_protocol::{Cell, Rules, Setup, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A proof of who wins a position. It is read and written as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Certificate {
    /// The version of this format.
    #[serde(rename = "certificate")]
    pub(super) format: u32,
    /// The game.
    pub(super) rules: Rules,
    /// What the plies start from, unless that is the empty board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) setup: Option<Setup>,
    /// The plies that lead to the position.
    pub(super) moves: Vec<Cell>,
    /// Who wins it.
    pub(super) winner: Side,
    /// The step that applies to it.
    pub(super) conclusion: Part,
    /// The steps, if she wins. Each cites only earlier ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) escapes: Vec<EscapeStep>,
    /// The steps, if he wins. They may cite each other in circles.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) holds: Vec<HoldStep>,
}

/// A checker of format 1 would overlook a set-up, so that takes format 2.
pub(super) fn format_for(setup: Option<&Setup>) -> u32 {
    if setup.is_some() { NEWEST_FORMAT } else { 1 }
}

const NEWEST_FORMAT: u32 = 2;

/// She escapes from a cell though he has so many plies first, because no one block spoils all of the parts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(super) struct EscapeStep {
    pub(super) at: Cell,
    pub(super) plies: u32,
    pub(super) parts: Vec<Part>,
}

/// She is to move on a cell, and cannot escape if these cells are blocked, because a part answers each free move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(super) struct HoldStep {
    pub(super) at: Cell,
    pub(super) blocked: Vec<Cell>,
    /// For how many of her moves; null is for ever.
    pub(super) rounds: Option<u32>,
    pub(super) parts: Vec<Part>,
}

/// A step, cited through a mirror.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ProofPart")]
pub(super) struct Part {
    /// The move of hers that leads to the step, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) to: Option<Cell>,
    /// Its place in the list, from 0. A move with which she escapes at once needs none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) step: Option<usize>,
    /// 4 exchanges x and y; then 1 negates x, and 2 negates y. They add up.
    pub(super) mirror: u8,
}

/// What a certificate proves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Claim {
    /// The game.
    pub rules: Rules,
    /// What the plies start from, unless that is the empty board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
    /// The plies that lead to the position.
    pub moves: Vec<Cell>,
    /// Who wins it against any defence.
    pub winner: Side,
    /// She escapes within so many moves, or he holds her for at least so many. Null is for ever.
    pub rounds: Option<u32>,
    /// How many steps the proof has.
    pub steps: usize,
}

/// Why a certificate proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Flaw(String);

impl Certificate {
    /// Checks every step with the referee's rules, and none of the solver's code.
    pub fn check(&self) -> Result<Claim, Flaw> {
        let rounds = check::check(self).map_err(Flaw)?;
        let steps = self.escapes.len() + self.holds.len();
        let (setup, moves) = (self.setup.clone(), self.moves.clone());
        Ok(Claim { rules: self.rules, setup, moves, winner: self.winner, rounds, steps })
    }
}
