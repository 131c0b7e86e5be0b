//! Who wins a position, with a proof.
//!
//! ```
//! use angel_bots::Meter;
//! use angel_bots::solver::{Question, solve};
//! use angel_protocol::{Position, Side};
//!
//! let position = Position::new(r#"{"power": 1, "escape": 7, "rounds": 8}"#.parse()?);
//! let mut question = Question::default();
//! question.proof = true;
//! let solution = solve(&position, &question, &Meter::default());
//! assert_eq!(solution.winner, Some(Side::Angel));
//! assert_eq!(solution.certificate.unwrap().check()?.rounds, Some(8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An answer may be "not known", but it is never wrong.

pub(crate) mod budget;
mod certificate;
pub(crate) mod facts;
mod solution;
#[cfg(test)]
mod tests;
pub(crate) mod zones;

use angel_protocol::{Cell, Position, Side};

use crate::Meter;
use budget::Budget;
pub use budget::{Limits, Stop, WORK_PER_SECOND};
pub use certificate::{Certificate, Claim, Flaw};
use facts::Prover;
pub use solution::{LeastRounds, Method, MoveValue, MoveValues, Question, Solution};

/// Who wins a position, as either method tells it.
pub(crate) struct Value {
    pub(crate) winner: Side,
    /// A ply that keeps the win, if the winner is to move and not every ply does.
    pub(crate) by: Option<Cell>,
    /// The cells that her escape needs, or the blocks that hold her.
    pub(crate) cells: Vec<Cell>,
    /// She wins within so many moves, or he holds her for at least so many. None is for ever.
    pub(crate) rounds: Option<u32>,
}

/// Solves a position. This takes as long as the question's limits allow, so keep it off async threads.
pub fn solve(position: &Position, question: &Question, meter: &Meter) -> Solution {
    if let Some(outcome) = position.outcome() {
        return Solution { winner: outcome.winner, ..Solution::unknown(Method::Referee) };
    }
    let budget = Budget::new(question.limits, meter);
    let mut solution = match Prover::with_log(position.rules(), question.proof) {
        Some(prover) => by_facts(&prover, position, question, &budget),
        None => by_zones(position, question, &budget),
    };
    solution.work = budget.spent();
    solution
}

fn by_facts(prover: &Prover, position: &Position, question: &Question, budget: &Budget) -> Solution {
    let situation = prover.situation(position);
    let mut solution = prover.solve(position, budget);
    if question.least_rounds {
        let part = if question.moves { budget.part(budget.left() / 2) } else { budget.clone() };
        let (least, stopped) = prover.least_rounds(&situation, &part);
        solution.least_rounds = Some(least);
        solution.stopped = solution.stopped.or(stopped);
    }
    if question.moves {
        let (values, stopped) = prover.move_values(&situation, budget);
        solution.moves = Some(values);
        solution.stopped = solution.stopped.or(stopped);
    }
    solution
}

fn by_zones(position: &Position, question: &Question, budget: &Budget) -> Solution {
    let mut solution = Solution::new(Method::Zones, zones::value(position, budget));
    solution.uncovered = Prover::needs(position.rules()).map(String::from);
    if let Some(winner) = solution.winner {
        solution.line = zones::line(position, winner, &budget.overdrawn());
    }
    if question.least_rounds {
        solution.least_rounds = zones::least_rounds(position, budget);
    }
    if question.moves {
        solution.moves = Some(zones::move_values(position, budget));
    }
    if question.least_rounds || question.moves {
        solution.stopped = solution.stopped.or(budget.check().err());
    }
    solution
}
