//! The solver and the masters at their full budgets, through the public interface.

mod masters;
mod setups;

use angel_bots::solver::{Question, Solution, WORK_PER_SECOND, solve};
use angel_bots::{Bot, Meter};
use angel_protocol::api::Fit;
use angel_protocol::{Cell, Position, Preset, Rules, Side};
use serde::Deserialize;

fn prove(position: &Position) -> Solution {
    let mut question = Question::default();
    question.limits.work = 60 * WORK_PER_SECOND;
    question.limits.memory = 1 << 30;
    question.proof = true;
    solve(position, &question, &Meter::default())
}

fn certified_winner(position: &Position) -> Side {
    prove(position).certificate.unwrap().check().unwrap().winner
}

#[derive(Deserialize)]
struct Solved {
    name: String,
    rules: Rules,
    plies: Vec<Cell>,
    winner: Side,
}

#[test]
fn every_known_position_is_solved_and_its_certificate_checks() {
    for line in include_str!("positions.jsonl").lines() {
        let Solved { name, rules, plies, winner } = serde_json::from_str(line).unwrap();
        assert_eq!(certified_winner(&Position::after(rules, &plies).unwrap()), winner, "{name}");
    }
}

#[test]
fn the_winner_of_each_preset_has_a_strategy_or_a_certificate() {
    for preset in Preset::all() {
        let has_strategy = |bot: &&Bot| bot.fit(&preset.rules) == Fit::Proved && bot.info(None).level.is_none();
        let proved = Bot::all().iter().find(has_strategy).map(Bot::side);
        let solved = || preset.winner.map(|_| certified_winner(&Position::new(preset.rules)));
        assert_eq!(preset.winner, proved.or_else(solved), "{}", preset.name);
    }
}

#[test]
fn one_round_more_or_less_gives_a_fair_preset_to_the_other_side() {
    let fair: Vec<_> = Preset::all().iter().filter(|preset| preset.fair).collect();
    assert_eq!(fair.len(), 5);
    for preset in fair {
        let mut spec = *preset.rules;
        spec.rounds = if preset.winner == Some(Side::Angel) { spec.rounds - 1 } else { spec.rounds + 1 };
        assert_ne!(Some(certified_winner(&Position::new(spec.try_into().unwrap()))), preset.winner, "{}", preset.name);
    }
}
