//! The players who use the solver.
//!
//! A master keeps one prover for the match and asks it only who wins, at each of its own plies from the first. So what
//! it knows depends on the plies alone, and a win that it has proved once is known to the end. All other thinking is
//! done with a prover that is thrown away after the move.

use angel_protocol::{Cell, Position, Preset, Rules, Side};

use crate::bot::Guarantee;
use crate::general::{SHARP_ANGEL, SHARP_DEVIL};
use crate::solver::budget::Budget;
use crate::solver::facts::Prover;
use crate::solver::{Stop, Value, WORK_PER_SECOND};
use crate::{Bot, Meter, Strategy};

pub(crate) const ANGEL: Bot = Bot {
    name: "master-angel",
    side: Side::Angel,
    description: "Solves the position, and never lets a proved win go. When lost, she steers to where the devil has \
                  the fewest right answers.",
    source: "The solver of this project.",
    preset: "duel",
    guarantee: Some(Guarantee { words: GUARANTEE, holds: |rules| wins_preset(rules, Side::Angel) }),
    sketches: false,
    level: Some(6),
    needs: Prover::needs,
    start: |rules, seed| Box::new(Master::new(rules, &SHARP_ANGEL, seed)),
};

pub(crate) const DEVIL: Bot = Bot {
    name: "master-devil",
    side: Side::Devil,
    description: "Solves the position, and never lets a proved win go. When lost, he holds out as long as he can, \
                  and leaves her the fewest right answers.",
    preset: "king",
    guarantee: Some(Guarantee { words: GUARANTEE, holds: |rules| wins_preset(rules, Side::Devil) }),
    start: |rules, seed| Box::new(Master::new(rules, &SHARP_DEVIL, seed)),
    ..ANGEL
};

const GUARANTEE: &str = "Wins every match of the presets that the solver proves won for its side at the first ply.";
/// The presets that are solved within the work of one ply. A test holds this list to that.
const SOLVED: &[&str] = &["king", "narrow", "lax-fool", "outward", "fool"];

/// The work of deciding who wins at one ply, and that of choosing a ply when not winning. The unit tests play
/// thousands of positions, and the tests in `tests/` play at full strength.
const WORK: u64 = if cfg!(test) { 30_000 } else { WORK_PER_SECOND / 2 };
const WORK_OF_CHOOSING: u64 = WORK * 2 / 3;
/// The most work that the kept prover does in a match, which is what a restart has to do again.
const WORK_IN_A_MATCH: u64 = 40 * WORK;

fn wins_preset(rules: &Rules, side: Side) -> bool {
    let preset = Preset::of(rules);
    preset.is_some_and(|preset| preset.winner == Some(side) && (preset.fair || SOLVED.contains(&preset.name.as_str())))
}

struct Master {
    side: Side,
    /// Plays whenever the solver has no preference.
    sharp: Box<dyn Strategy>,
    kept: Option<Prover>,
    work_left: u64,
    /// How many positions it has been led through, and the value of the last of its own.
    seen: u32,
    value: Option<Value>,
    meter: Meter,
}

impl Master {
    fn new(rules: &Rules, sharp: &Bot, seed: u64) -> Master {
        Master {
            side: sharp.side,
            sharp: (sharp.start)(rules, seed),
            kept: None,
            work_left: WORK_IN_A_MATCH,
            seen: 0,
            value: None,
            meter: Meter::default(),
        }
    }

    fn catch_up(&mut self, position: &Position) {
        let rules = position.rules();
        for ply in self.seen..=position.ply() {
            let is_worth_asking = self.work_left > 0 || ply == position.ply();
            if rules.side_of(ply) == self.side && is_worth_asking && !self.meter.is_called_off() {
                self.value = self.consider(rules, &position.moves()[..ply as usize]);
            }
        }
        self.seen = position.ply() + 1;
    }

    fn consider(&mut self, rules: &Rules, moves: &[Cell]) -> Option<Value> {
        let prover = self.kept.get_or_insert_with(|| new_prover(rules));
        let budget = Budget::of(WORK.min(self.work_left), &self.meter);
        let value = prover.value(&prover.situation(moves), &budget);
        self.work_left = self.work_left.saturating_sub(budget.spent() + moves.len() as u64);
        if let Err(Stop::Memory) = value {
            self.kept = None;
        }
        value.ok()
    }

    /// Her hardest move for him. In an open position, that is one which is not proved to lose.
    fn resist_as_angel(&self, position: &Position, hint: Cell, budget: &Budget) -> Option<Cell> {
        let prover = new_prover(position.rules());
        let situation = prover.situation(position.moves());
        if self.value.is_none() {
            let (values, _) = prover.move_values(&situation, budget);
            let rank = |winner| [Some(Side::Angel), None, Some(Side::Devil)].iter().position(|&known| known == winner);
            let order = prover.plies_by_promise(&situation);
            let place = |cell| (cell != hint, order.iter().position(|&other| other == cell));
            return values.each.iter().min_by_key(|value| (rank(value.winner), place(value.at))).map(|value| value.at);
        }
        let options = prover.answers_to_moves(&situation, budget);
        options.into_iter().min_by_key(|&(cell, answers)| (answers.ease(), cell != hint)).map(|(cell, _)| cell)
    }

    fn resist_as_devil(&self, position: &Position, budget: &Budget) -> Option<Cell> {
        if let Some(kept) = self.kept.as_ref().filter(|_| self.value.is_none() && self.work_left > 0) {
            return kept.block_of_longest_hold(&kept.situation(position.moves()));
        }
        let prover = new_prover(position.rules());
        prover.resisting_block(&prover.situation(position.moves()), budget)
    }
}

impl Strategy for Master {
    fn choose(&mut self, position: &Position) -> Cell {
        self.catch_up(position);
        let hint = self.sharp.choose(position);
        let budget = Budget::of(WORK_OF_CHOOSING, &self.meter);
        let choice = match &self.value {
            _ if self.meter.is_called_off() => None,
            Some(value) if value.winner == self.side => value.by,
            _ if self.side == Side::Angel => self.resist_as_angel(position, hint, &budget),
            _ => self.resist_as_devil(position, &budget),
        };
        choice.unwrap_or(hint)
    }

    fn obey(&mut self, meter: Meter) {
        self.meter = meter;
    }

    fn memory(&self) -> usize {
        self.kept.as_ref().map_or(0, Prover::memory)
    }
}

pub(crate) fn new_prover(rules: &Rules) -> Prover {
    Prover::new(rules).expect("a bot that uses the solver declines the rules that it does not cover")
}
