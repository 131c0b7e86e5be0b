//! Seeded random games under random rules, in which two routes to one answer must agree.

use std::collections::BTreeSet;

use angel_protocol::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg as Dice;
use serde_json::json;

use crate::model::Model;
use crate::{at, player, seated, waiting};

fn seeds(count: u64) -> impl Iterator<Item = (u64, Dice)> {
    (0..count).map(|seed| (seed, Dice::seed_from_u64(seed)))
}

fn any_rules(dice: &mut Dice) -> Rules {
    loop {
        let dimensions = if dice.random_bool(0.2) { 3 } else { 2 };
        let fields = json!({
            "dimensions": dimensions,
            "power": (0..dimensions).map(|_| *[1, 1, 2].choose(dice).unwrap()).collect::<Vec<_>>(),
            "blocks": dice.random_range(1..=5),
            "hits": ([1, 1, 2].choose(dice)),
            "first": Side::BOTH.choose(dice),
            "rounds": dice.random_range(1..=8),
            "escape": dice.random_bool(0.6).then(|| dice.random_range(1..=6)),
            "angel": (["free", "northbound", "never_south", "outward", "orthogonal"].choose(dice)),
            "devil": ([json!("free"), json!("nice"), json!("gentle"), json!({"planes": 2})].choose(dice)),
        });
        if let Ok(rules) = serde_json::from_value(fields) {
            return rules;
        }
    }
}

/// One of her moves, which he blocks if he may, so that traps are common.
fn any_move(position: &Position, dice: &mut Dice) -> Cell {
    let near: Vec<_> = position.angel_moves().filter(|&cell| position.check(cell).is_ok()).collect();
    let far = position.rules().cell([100 + position.ply() as i32, position.planes().next().unwrap_or(0), 0]);
    near.choose(dice).copied().unwrap_or(far)
}

#[test]
fn the_referee_agrees_with_a_plain_model_on_every_cell_and_ending() {
    let mut endings = BTreeSet::new();
    for (seed, mut dice) in seeds(250) {
        let rules = any_rules(&mut dice);
        let (mut position, mut model) = (Position::new(rules), Model::new(rules));
        while let Some(turn) = position.turn() {
            assert_eq!(
                (Some(turn), position.blocks_left() as usize),
                (model.turn(), model.blocks_left()),
                "seed {seed}"
            );
            for (cell, side) in model.around().into_iter().flat_map(|cell| Side::BOTH.map(|side| (cell, side))) {
                let fault = position.check_for(side, cell).err().map(|fault| fault.code());
                assert_eq!(fault, model.fault(side, cell), "seed {seed}: the {side} on {cell}");
            }
            let cell = any_move(&position, &mut dice);
            position.play(cell).unwrap();
            model.play(turn, cell);
        }
        assert_eq!(position.outcome(), model.outcome(), "seed {seed}");
        endings.insert(position.outcome().unwrap().reason.to_string());
    }
    assert_eq!(Vec::from_iter(endings), ["confined", "escaped", "survived", "trapped"]);
}

#[test]
fn a_ply_that_is_taken_back_leaves_no_trace() {
    let describe = |position: &Position| {
        let rules = position.rules();
        let near = Reach::new(rules, position.angel()).cells();
        let verdicts: Vec<_> = near.map(|cell| Side::BOTH.map(|side| position.check_for(side, cell))).collect();
        let cracked = BTreeSet::from_iter(position.cracked());
        (position.moves().to_vec(), position.to_setup(), cracked, position.outcome(), verdicts)
    };
    for (seed, mut dice) in seeds(250) {
        let rules = any_rules(&mut dice);
        let setup = Setup::new(rules.cell([1, 0, 0]), [rules.cell([1, 1, 0])]);
        let start = Position::set_up(rules, Some(&setup)).unwrap_or(Position::new(rules));
        let mut position = start.clone();
        assert_eq!(position.undo(), None);
        for _ in 0..100 {
            if position.turn().is_some() && dice.random_bool(0.7) {
                position.play(any_move(&position, &mut dice)).unwrap();
            } else {
                assert_eq!(position.moves().last().copied(), position.undo(), "seed {seed}");
            }
            let replayed = Position::after_setup(rules, start.setup(), position.moves()).unwrap();
            assert_eq!(describe(&position), describe(&replayed), "seed {seed}");
        }
    }
}

#[test]
fn her_listed_moves_are_the_accepted_ones_and_she_is_trapped_when_there_are_none() {
    for (seed, mut dice) in seeds(250) {
        let rules = any_rules(&mut dice);
        let (mut position, mut model) = (Position::new(rules), Model::new(rules));
        while let Some(turn) = position.turn() {
            let mut listed: Vec<_> = position.angel_moves().collect();
            assert!(!listed.is_empty(), "seed {seed}: she plays on without a move");
            if turn == Side::Angel {
                let accepted: BTreeSet<_> =
                    model.around().into_iter().filter(|&to| position.clone().play(to).is_ok()).collect();
                listed.sort();
                assert_eq!(listed, Vec::from_iter(accepted), "seed {seed}");
            }
            let cell = any_move(&position, &mut dice);
            position.play(cell).unwrap();
            model.play(turn, cell);
        }
        if position.outcome().unwrap().reason == Reason::Trapped {
            assert_eq!(position.angel_moves().next(), None, "seed {seed}");
        }
    }
}

#[test]
fn the_scattered_order_visits_all_of_her_reach() {
    for (seed, mut dice) in seeds(200) {
        let (reach, start) = (Position::new(any_rules(&mut dice)).reach(), dice.random());
        let scattered: BTreeSet<_> = (0..reach.size()).map(|nth| reach.scattered(start, nth)).collect();
        assert_eq!(scattered, reach.cells().collect(), "seed {seed}");
    }
}

#[test]
fn her_reach_is_listed_by_rising_number() {
    for (seed, mut dice) in seeds(200) {
        let reach = Position::new(any_rules(&mut dice)).reach();
        assert!(reach.cells().eq((0..reach.size()).map(|number| reach.cell(number))), "seed {seed}");
    }
}

/// Gives a match any command, sensible or not. A refused one must change nothing.
fn any_command(game: &mut Match, now: Timestamp, dice: &mut Dice) {
    let (side, spent_ms, events) = (*Side::BOTH.choose(dice).unwrap(), dice.random_range(0..3000), game.events().len());
    let done = match dice.random_range(0..100) {
        0 => game.resign(side, now),
        1 => game.abort(side, now),
        2 => return game.expire(now),
        3 => game.intervene(*[Action::Abort, Action::Adjudicate { winner: side }].choose(dice).unwrap(), spent_ms, now),
        4..8 => game.intervene(Action::Pause, spent_ms, now),
        8..12 => game.intervene(Action::AddTime { side, ms: dice.random_range(0..5000) }, spent_ms, now),
        12..30 => game.intervene(Action::Resume, spent_ms, now),
        30..45 => return game.seat(side, player(side), now),
        _ => {
            let (ply, cell) = (game.position().ply(), any_move(game.position(), dice));
            game.play(game.turn().unwrap_or(side), ply, cell, spent_ms, now).map(drop)
        }
    };
    assert_eq!(done.is_ok(), game.events().len() > events);
}

/// All that can be seen of a match.
fn view(game: &Match) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut state = game.state(None, 7);
    state.blocked.as_mut().unwrap().sort();
    state.cracked.as_mut().unwrap().sort_by_key(|crack| crack.at);
    let moved: Vec<_> = (0..=state.ply).map(|ply| game.moved(ply)).collect();
    (state, moved, game.record(), game.events().to_vec(), Side::BOTH.map(|side| game.has_moved(side)))
}

#[test]
fn the_stored_log_and_the_record_both_replay_to_the_live_match() {
    let mut endings = BTreeSet::new();
    for (seed, mut dice) in seeds(500) {
        let mut summary = waiting(any_rules(&mut dice));
        summary.clock = *[summary.clock, Clock::with_increment(60_000, 700).unwrap()].choose(&mut dice).unwrap();
        summary.contest = dice.random_bool(0.3).then(|| Fixture::new(summary.id, 1, 1, 1));
        let opening = &any_game(summary.rules, &mut dice).moves;
        let mut game = Match::new(summary, &opening[..dice.random_range(0..opening.len().min(4))]).unwrap();
        for step in 0..dice.random_range(0..80) {
            any_command(&mut game, at(step * 100 + dice.random_range(-200..200)), &mut dice);
        }
        let log: Vec<Event> = serde_json::from_str(&json!(game.events()).to_string()).unwrap();
        let record: Record = serde_json::from_str(&json!(game.record()).to_string()).unwrap();
        assert_eq!(view(&Match::replay(game.summary().clone(), log).unwrap()), view(&game), "seed {seed}");
        assert_eq!(view(&record.replay().unwrap()), view(&game), "seed {seed}");
        endings.extend(game.summary().outcome.map(|outcome| outcome.reason.to_string()));
    }
    assert_eq!(endings.len(), 9, "{endings:?}");
}

fn any_game(rules: Rules, dice: &mut Dice) -> Record {
    let mut game = Match::new(seated(rules), &[]).unwrap();
    while let Some(side) = game.turn() {
        game.play(side, game.position().ply(), any_move(game.position(), dice), 1, at(1)).unwrap();
    }
    game.record()
}

#[test]
fn a_record_with_one_ply_changed_is_refused_at_the_first_ply_that_is_wrong() {
    let mut refused = 0;
    for (seed, mut dice) in seeds(300) {
        let rules = any_rules(&mut dice);
        let mut record = any_game(rules, &mut dice);
        let cell = &mut record.moves[dice.random_range(0..record.summary.plies as usize)];
        *cell = cell.offset([(); 3].map(|()| dice.random_range(-1..=1)));
        let mut model = Model::new(rules);
        let illegal = (0..).zip(&record.moves).find_map(|(ply, &cell)| {
            let Some(side) = model.turn() else { return Some((ply, Code::NotPlaying)) };
            let fault = model.fault(side, cell);
            model.play(side, cell);
            fault.map(|code| (ply, code))
        });
        match record.replay() {
            Err(BadRecord::IllegalPly(ply, fault)) => assert_eq!(Some((ply, fault.code())), illegal, "seed {seed}"),
            Err(BadRecord::Inconsistent(ply, _)) => {
                assert_eq!((ply, illegal), (record.summary.plies, None), "seed {seed}");
                assert_ne!(model.outcome(), record.summary.outcome, "seed {seed}");
            }
            other => {
                assert!(other.is_ok() && illegal.is_none() && model.outcome() == record.summary.outcome, "seed {seed}")
            }
        }
        refused += u32::from(illegal.is_some());
    }
    assert!(refused > 50, "{refused}");
}
