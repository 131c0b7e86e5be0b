//! Answering whoever tries to win a position. Each ply is solved as it comes, so no stored answer plays a part.

use angel_protocol::{Cell, IllegalMove, Position, Rules, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::routes::{Routes, is_rim};
use crate::Meter;
use crate::board::close_in;
use crate::solver::budget::Budget;
use crate::solver::facts::Prover;
use crate::solver::{Value, WORK_PER_SECOND};

/// The most work of deciding who wins, and that of choosing the loser's reply.
const WORK: u64 = 2 * WORK_PER_SECOND;
const WORK_OF_REPLYING: u64 = WORK_PER_SECOND / 2;

/// What came of a ply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Judgement {
    /// Whether it wins.
    pub verdict: Verdict,
    /// After a right ply, the other side's most stubborn turn, if the turn has passed. After a wrong one, the
    /// refutation: both sides' plies, until she is out or can no longer get out in time.
    pub line: Vec<Cell>,
    /// Once the puzzle is over, the cells that her escape needs, or the blocks that hold her.
    pub cells: Vec<Cell>,
}

/// Whether a ply wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It keeps the win, and there is more to find.
    Right,
    /// She is out; or she is held, and none of her moves even makes a threat.
    Solved,
    /// It loses.
    Wrong,
}

/// Help for the side to move, in two steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hint {
    /// For her, the exits that her escape needs. For him, the cells that it needs if he wastes his turn.
    pub cells: Vec<Cell>,
    /// A ply that wins.
    pub at: Cell,
}

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CannotJudge {
    /// The ply cannot be played.
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
    /// The solver's method of facts does not cover the rules.
    #[error("a puzzle needs {0}")]
    Uncovered(&'static str),
    /// A hint was asked for where no ply wins.
    #[error("the side to move has no win here")]
    Lost,
    /// The solver ran out of work, or was called off.
    #[error("the solver cannot tell in time who wins that position")]
    TooHard,
}

/// Whether positions of these rules can be puzzles.
pub fn can_judge(rules: &Rules) -> Result<(), CannotJudge> {
    Prover::needs(rules).map_or(Ok(()), |needs| Err(CannotJudge::Uncovered(needs)))
}

/// Judges a ply of the side to move. This can take about two seconds, so keep it off async threads.
pub fn judge(position: &Position, cell: Cell, meter: &Meter) -> Result<Judgement, CannotJudge> {
    let judge = Judge::new(position.rules(), meter)?;
    let mut after = position.clone();
    after.play(cell)?;
    let side = position.rules().side_of(position.ply());
    if let Some(outcome) = after.outcome() {
        let verdict = if outcome.winner == Some(side) { Verdict::Solved } else { Verdict::Wrong };
        return Ok(Judgement { verdict, line: Vec::new(), cells: Vec::new() });
    }
    let Value { winner, cells, .. } = judge.value(&after)?;
    if winner != side {
        return Ok(Judgement { verdict: Verdict::Wrong, line: judge.refutation(after), cells });
    }
    let reply = match side {
        Side::Angel => Some(judge.his_reply(after)),
        Side::Devil => judge.her_reply(&after),
    };
    Ok(match reply {
        Some(line) => Judgement { verdict: Verdict::Right, line, cells: Vec::new() },
        None => Judgement { verdict: Verdict::Solved, line: Vec::new(), cells },
    })
}

/// Helps the side to move, which must have a win.
pub fn hint(position: &Position, meter: &Meter) -> Result<Hint, CannotJudge> {
    let judge = Judge::new(position.rules(), meter)?;
    let side = position.turn().ok_or(IllegalMove::GameOver)?;
    let value = judge.value(position)?;
    if value.winner != side {
        return Err(CannotJudge::Lost);
    }
    let cells = match side {
        Side::Angel => value.cells.into_iter().filter(|&cell| is_rim(position, cell)).collect(),
        Side::Devil => judge.threat(position.clone())?,
    };
    Ok(Hint { cells, at: value.by.unwrap_or_else(|| close_in(position)) })
}

struct Judge {
    prover: Prover,
    budget: Budget,
}

impl Judge {
    fn new(rules: &Rules, meter: &Meter) -> Result<Judge, CannotJudge> {
        can_judge(rules)?;
        Ok(Judge { prover: crate::master::new_prover(rules), budget: Budget::of(WORK + WORK_OF_REPLYING, meter) })
    }

    fn value(&self, position: &Position) -> Result<Value, CannotJudge> {
        let situation = self.prover.situation(position);
        self.prover.value(&situation, &self.budget.part(WORK)).map_err(|_| CannotJudge::TooHard)
    }

    /// The blocks that make her escape take longest.
    fn his_reply(&self, mut position: Position) -> Vec<Cell> {
        let budget = self.budget.part(WORK_OF_REPLYING);
        // This files his longest hold, which he then builds.
        self.prover.least_rounds(&self.prover.situation(&position), &budget);
        let mut blocks = Vec::new();
        while position.turn() == Some(Side::Devil) {
            let resisting = self.prover.resisting_block(&self.prover.situation(&position), &budget);
            let block = resisting.unwrap_or_else(|| close_in(&position));
            position.play(block).expect("the solver's plies are the referee's");
            blocks.push(block);
        }
        blocks
    }

    /// The move that leaves him fewest right answers, if his turn is over. None if she has no threat left.
    fn her_reply(&self, position: &Position) -> Option<Vec<Cell>> {
        if Routes::new(position).is_empty() {
            return None;
        }
        if position.turn() == Some(Side::Devil) {
            return Some(Vec::new());
        }
        let situation = self.prover.situation(position);
        let moves = self.prover.answers_to_moves(&situation, &self.budget.part(WORK_OF_REPLYING));
        let (to, leeway) = moves.into_iter().min_by_key(|&(_, leeway)| leeway.ease())?;
        (leeway.spare < position.rules().blocks as usize).then(|| vec![to])
    }

    /// The best line, as far as she still has a way out.
    fn refutation(&self, mut position: Position) -> Vec<Cell> {
        let mut line = Vec::new();
        for cell in self.prover.solve(&position, &self.budget).line {
            if Routes::new(&position).is_empty() || self.budget.check().is_err() {
                break;
            }
            position.play(cell).expect("the solver's plies are the referee's");
            line.push(cell);
        }
        line
    }

    /// The cells that her escape needs if he wastes the rest of his turn; none if he can afford to.
    fn threat(&self, mut position: Position) -> Result<Vec<Cell>, CannotJudge> {
        let mut far_away = (0..).map(|y| Cell::new(Cell::LIMIT, y));
        while position.turn() == Some(Side::Devil) {
            let block = far_away.find(|&cell| position.check(cell).is_ok());
            position.play(block.expect("the board is endless"))?;
        }
        let value = self.value(&position)?;
        Ok(if value.winner == Side::Angel { value.cells } else { Vec::new() })
    }
}
