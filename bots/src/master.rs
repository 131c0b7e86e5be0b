//! The players who use the solver.
//!
//! A master keeps one prover for the match, and asks it how things stand at the start and at each of its own
//! plies. So what it knows depends on the plies alone, and a win that it has proved once is known to the end. In a lost
//! position it goes on thinking with a second prover, which is thrown away after the move.

use angel_protocol::api::Evidence;
use angel_protocol::{Cell, Position, Preset, Rules, Side};

use crate::bot::Guarantee;
use crate::general::{SHARP_ANGEL, SHARP_DEVIL};
use crate::solver::WORK_PER_SECOND;
use crate::solver::budget::Budget;
use crate::solver::facts::{Prover, Situation};
use crate::{Bot, Meter, Strategy};

pub(crate) const ANGEL: Bot = Bot {
    name: "master-angel",
    side: Side::Angel,
    description: "Solves the position, and never lets a proved win go. When lost, she steers to where the devil has \
                  the fewest right answers.",
    source: "The solver of this project.",
    preset: "duel",
    guarantee: Some(Guarantee {
        words: GUARANTEE,
        evidence: |_| Evidence::CheckedBySearch,
        holds: |rules| wins_preset(rules, Side::Angel),
    }),
    sketches: false,
    level: Some(6),
    needs_space: true,
    needs: Prover::needs,
    start: |rules, seed| Box::new(Master::new(rules, &SHARP_ANGEL, seed)),
};

pub(crate) const DEVIL: Bot = Bot {
    name: "master-devil",
    side: Side::Devil,
    description: "Solves the position, and never lets a proved win go. When lost, he holds out as long as he can, \
                  and leaves her the fewest right answers.",
    preset: "king",
    guarantee: Some(Guarantee {
        words: GUARANTEE,
        evidence: |_| Evidence::CheckedBySearch,
        holds: |rules| wins_preset(rules, Side::Devil),
    }),
    start: |rules, seed| Box::new(Master::new(rules, &SHARP_DEVIL, seed)),
    ..ANGEL
};

const GUARANTEE: &str = "Wins every match of the presets that the solver proves won for its side at the first ply.";
/// The presets that are solved within the work of one ply. A test holds this list to that.
const SOLVED: &[&str] = &["king", "narrow", "lax-fool", "outward", "fool"];

/// The work of deciding who wins at one ply, and that of choosing a ply in a lost or open position. The unit tests play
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
    /// How many positions it has been led through, and how it stood in the last that it considered.
    seen: u32,
    outlook: Outlook,
    meter: Meter,
}

enum Outlook {
    /// By this ply, or by any if none is given.
    Won(Option<Cell>),
    Lost,
    /// The plies that seem best, in order. None of them is proved to lose.
    Open(Vec<Cell>),
}

impl Master {
    fn new(rules: &Rules, sharp: &Bot, seed: u64) -> Master {
        Master {
            side: sharp.side,
            sharp: (sharp.start)(rules, seed),
            kept: None,
            work_left: WORK_IN_A_MATCH,
            seen: 0,
            outlook: Outlook::Open(Vec::new()),
            meter: Meter::default(),
        }
    }

    fn catch_up(&mut self, position: &Position) {
        let rules = position.rules();
        for ply in self.seen..=position.ply() {
            // Once the work of a match is used up, an earlier ply adds nothing to what is kept.
            let counts = self.work_left > 0 || ply == position.ply();
            let is_asked = ply == 0 || rules.side_of(ply) == self.side;
            if counts && is_asked && !self.meter.is_called_off() {
                self.outlook = self.consider(position, ply);
            }
        }
        self.seen = position.ply() + 1;
    }

    fn consider(&mut self, position: &Position, ply: u32) -> Outlook {
        let rules = position.rules();
        let kept = self.kept.take().unwrap_or_else(|| new_prover(rules));
        let situation = kept.situation_before(position, ply);
        let work = if self.work_left > 0 { WORK + WORK_OF_CHOOSING } else { 0 };
        let budget = Budget::of(work, &self.meter);
        let mut outlook = self.ask(&kept, &situation, &budget);
        if work == 0 && matches!(outlook, Outlook::Open(_)) {
            outlook = self.ask(&new_prover(rules), &situation, &Budget::of(WORK + WORK_OF_CHOOSING, &self.meter));
        }
        self.work_left = self.work_left.saturating_sub(budget.spent() + u64::from(ply));
        if matches!(outlook, Outlook::Won(_)) || budget.fit(kept.memory()).is_ok() {
            self.kept = Some(kept);
        }
        outlook
    }

    fn ask(&self, prover: &Prover, situation: &Situation, budget: &Budget) -> Outlook {
        let is_own_turn = situation.turn() == self.side;
        match prover.value(situation, &budget.part(WORK)) {
            Ok(value) if value.winner == self.side => return Outlook::Won(value.by),
            Ok(_) => return Outlook::Lost,
            Err(_) => {}
        }
        if !is_own_turn {
            return Outlook::Open(Vec::new());
        }
        if self.side == Side::Devil {
            return Outlook::Open(Vec::from_iter(prover.block_of_longest_hold(situation)));
        }
        let (values, _) = prover.move_values(situation, budget);
        if let Ok(value) = prover.value(situation, &budget.part(0)) {
            return if value.winner == self.side { Outlook::Won(value.by) } else { Outlook::Lost };
        }
        let mut open = prover.plies_by_promise(situation);
        open.retain(|&cell| values.each.iter().any(|value| value.at == cell && value.winner.is_none()));
        if open.is_empty() { Outlook::Lost } else { Outlook::Open(open) }
    }

    /// The ply that makes the win hardest for the opponent.
    fn resist(&self, position: &Position, hint: Cell) -> Option<Cell> {
        let prover = new_prover(position.rules());
        let situation = prover.situation(position);
        let budget = Budget::of(WORK_OF_CHOOSING, &self.meter);
        if self.side == Side::Devil {
            return prover.resisting_block(&situation, &budget);
        }
        let options = prover.answers_to_moves(&situation, &budget);
        options.into_iter().min_by_key(|&(cell, leeway)| (leeway.ease(), cell != hint)).map(|(cell, _)| cell)
    }
}

impl Strategy for Master {
    fn choose(&mut self, position: &Position) -> Cell {
        self.catch_up(position);
        let hint = self.sharp.choose(position);
        if self.meter.is_called_off() {
            return hint;
        }
        let choice = match &self.outlook {
            Outlook::Won(by) => *by,
            Outlook::Lost => self.resist(position, hint),
            Outlook::Open(plies) if plies.contains(&hint) => Some(hint),
            Outlook::Open(plies) => plies.first().copied(),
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
