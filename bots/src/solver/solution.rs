//! What the solver can be asked, and what it answers.

use angel_protocol::{Cell, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Certificate, Limits, Stop, Value};

/// What is wanted beside the winner and the best line, and at what cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Question {
    /// For the whole answer.
    pub limits: Limits,
    /// The value of each ply that the side to move has.
    pub moves: bool,
    /// The fewest moves that she needs.
    pub least_rounds: bool,
    /// A certificate.
    pub proof: bool,
}

/// What is proved about a position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Solution {
    /// Who wins against any defence. Null if that is not known.
    pub winner: Option<Side>,
    /// What answered.
    pub method: Method,
    /// What the rules lack for the method of facts, to follow the words "it needs".
    pub uncovered: Option<String>,
    /// Why something that was asked for is missing.
    pub stopped: Option<Stop>,
    /// The winner's plies against stubborn ones of the loser's, as far as they are known.
    pub line: Vec<Cell>,
    /// She wins within so many moves, or he holds her for at least so many.
    pub rounds: Option<u32>,
    /// Whether he holds her however many rounds she has.
    pub for_ever: bool,
    /// The cells that her win needs, or the blocks that hold her.
    pub cells: Vec<Cell>,
    /// The value of each ply, if that was asked for.
    pub moves: Option<MoveValues>,
    /// The fewest moves that she needs, if that was asked for and there is an escape distance.
    pub least_rounds: Option<LeastRounds>,
    /// The work that was done.
    pub work: u64,
    /// The proof, if that was asked for and the method of facts found the winner.
    #[serde(skip)]
    pub certificate: Option<Certificate>,
}

/// How a position was solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// By facts that each decide many positions. It goes deep, and gives certificates.
    Facts,
    /// By a search of the positions themselves. It covers all rules, but sees only a few rounds ahead.
    Zones,
    /// The game is over.
    Referee,
}

/// Who wins after each ply of the side to move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MoveValues {
    /// Her moves, or those of his blocks that may matter.
    pub each: Vec<MoveValue>,
    /// Who wins after any block that is not listed. Null if that is not known, or she is to move.
    pub others: Option<Side>,
}

/// Who wins after one ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MoveValue {
    /// The ply.
    pub at: Cell,
    /// Null if that is not known.
    pub winner: Option<Side>,
}

/// The fewest moves in which she forces an escape, from the position on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LeastRounds {
    /// The exact number, if it is known.
    pub rounds: Option<u32>,
    /// So many are proved too few.
    pub more_than: u32,
    /// Whether no number is enough.
    pub never: bool,
}

impl Solution {
    pub(super) fn unknown(method: Method) -> Solution {
        Solution {
            winner: None,
            method,
            uncovered: None,
            stopped: None,
            line: Vec::new(),
            rounds: None,
            for_ever: false,
            cells: Vec::new(),
            moves: None,
            least_rounds: None,
            work: 0,
            certificate: None,
        }
    }

    pub(super) fn new(method: Method, value: Result<Value, Stop>) -> Solution {
        let unknown = Solution::unknown(method);
        match value {
            Ok(Value { winner, cells, rounds, .. }) => {
                Solution { winner: Some(winner), cells, rounds, for_ever: rounds.is_none(), ..unknown }
            }
            Err(stop) => Solution { stopped: Some(stop), ..unknown },
        }
    }
}
