//! Checking all that a puzzle claims.

use angel_protocol::{Cell, Position, Side};

use super::routes::Routes;
use super::{BadPuzzle, MOST_WINNING, Puzzle};
use crate::Meter;
use crate::solver::budget::Budget;
use crate::solver::facts::Prover;
use crate::solver::{self, Question, WORK_PER_SECOND};

impl Puzzle {
    /// Solves it anew. The win after each winning ply must pass the checker of certificates, and the solver must find
    /// that every other ply loses, and that she has no round to spare. Returns the work that this took.
    pub fn prove(&self) -> Result<u64, BadPuzzle> {
        let meter = Meter::default();
        self.check(&meter).map_err(BadPuzzle)?;
        Ok(meter.work())
    }

    fn check(&self, meter: &Meter) -> Result<(), String> {
        let position = self.position();
        let prover = Prover::new(position.rules()).ok_or("the solver does not cover its rules")?;
        let budget = Budget::of(WORK_PER_SECOND, meter);
        let rounds = position.rounds_left();
        let winning = winning_plies(&prover, &position, rounds, &budget)
            .ok_or("any block wins, or the position is too hard for a puzzle")?;
        if winning != self.winning || winning.len() > MOST_WINNING {
            let cells: Vec<String> = winning.iter().map(Cell::to_string).collect();
            return Err(format!("it has {} winning plies: {}", cells.len(), cells.join(" ")));
        }
        if self.side() == Side::Angel {
            let (least, _) = prover.least_rounds(&prover.situation(&position), &budget);
            if least.rounds != Some(rounds) {
                return Err(format!("she does not need all {rounds} of her moves"));
            }
        }
        for &cell in &winning {
            certify(&position, cell, meter)?;
        }
        let id = Routes::new(&position).id();
        if id != self.id {
            return Err(format!("its id should be {id}"));
        }
        Ok(())
    }
}

/// Has the checker confirm that a ply wins.
fn certify(position: &Position, cell: Cell, meter: &Meter) -> Result<(), String> {
    let mut after = position.clone();
    after.play(cell).map_err(|why| why.to_string())?;
    let winner = match after.outcome() {
        Some(outcome) => outcome.winner,
        None => {
            let solution = solver::solve(&after, &Question { proof: true, ..Question::default() }, meter);
            let certificate = solution.certificate.ok_or_else(|| format!("no proof was found for {cell}"))?;
            Some(certificate.check().map_err(|flaw| format!("the proof for {cell} is flawed: {flaw}"))?.winner)
        }
    };
    if winner == position.turn() { Ok(()) } else { Err(format!("{cell} loses")) }
}

/// The plies that win if she has only so many moves left, in order. None if any block does, or some ply is not valued.
pub(super) fn winning_plies(prover: &Prover, position: &Position, rounds: u32, budget: &Budget) -> Option<Vec<Cell>> {
    let side = position.turn()?;
    let (values, stopped) = prover.move_values(&prover.situation(position).within(rounds), budget);
    if stopped.is_some() || values.others == Some(side) {
        return None;
    }
    Some(values.each.iter().filter(|value| value.winner == Some(side)).map(|value| value.at).collect())
}
