use angel_bots::solver::{Question, solve};
use angel_bots::{Bot, Meter};
use angel_protocol::api::Fit;
use angel_protocol::{BySide, Position, Preset, Rules, Side};

use crate::prove;

fn bot(name: &str, side: Side) -> &'static Bot {
    Bot::named(&format!("{name}-{side}")).unwrap()
}

fn play(rules: Rules, one: &Bot, other: &Bot, seed: u64) -> Position {
    let start = |side| if one.side() == side { one.start(&rules, seed) } else { other.start(&rules, !seed) };
    let mut players = BySide::from_fn(|side| start(side).unwrap());
    let mut position = Position::new(rules);
    while let Some(side) = position.turn() {
        position.play(players[side].choose(&position)).unwrap();
    }
    position
}

fn wins(preset: &str, one: &Bot, other: &Bot, seed: u64) -> bool {
    play(preset.parse().unwrap(), one, other, seed).outcome().unwrap().winner == Some(one.side())
}

#[test]
fn a_master_with_a_won_game_beats_every_bot() {
    for (preset, side) in [("king", Side::Devil), ("duel", Side::Angel)] {
        let accepts = |other: &&Bot| other.side() != side && other.accepts(&preset.parse().unwrap()).is_ok();
        for (seed, other) in (0..).zip(Bot::all().iter().filter(accepts)) {
            assert!(wins(preset, bot("master", side), other, seed), "{preset} against {}", other.name());
        }
    }
}

#[test]
fn a_master_is_called_proved_only_where_one_ply_of_its_work_finds_the_proof() {
    let mut question = Question::default();
    question.limits.work /= 2;
    for side in Side::BOTH {
        for preset in Preset::all().iter().filter(|preset| bot("master", side).fit(&preset.rules) == Fit::Proved) {
            let solution = solve(&Position::new(preset.rules), &question, &Meter::default());
            assert_eq!(solution.winner, Some(side), "{}", preset.name);
            assert!(wins(&preset.name, bot("master", side), bot("sharp", side.other()), 1), "{}", preset.name);
        }
    }
}

#[test]
fn a_master_takes_the_win_that_it_is_given_and_plays_the_same_after_a_restart() {
    for (preset, side) in [("guard", Side::Angel), ("sprint", Side::Devil)] {
        let (rules, master) = (preset.parse().unwrap(), bot("master", side));
        let end = play(rules, master, bot("level-2", side.other()), 3);
        let mut has_won = false;
        for ply in 0..end.moves().len() {
            let position = Position::after(rules, &end.moves()[..ply]).unwrap();
            let is_won = prove(&position).winner == Some(side);
            assert!(is_won || !has_won, "{preset}, ply {ply}");
            has_won = is_won;
            if position.turn() == Some(side) {
                assert_eq!(master.start(&rules, 3).unwrap().choose(&position), end.moves()[ply]);
            }
        }
        assert!(has_won, "{preset}");
    }
}

#[test]
fn a_lost_master_devil_makes_her_use_every_round() {
    let rules = "duel".parse().unwrap();
    assert_eq!(play(rules, bot("master", Side::Angel), bot("master", Side::Devil), 0).rounds_left(), 0);
}

#[test]
fn two_levels_up_is_a_stronger_opponent() {
    for side in Side::BOTH {
        let score = |name: &str| {
            let games = ["sprint", "guard"].into_iter().flat_map(|preset| (0..20).map(move |seed| (preset, seed)));
            games.filter(|&(preset, seed)| wins(preset, bot(name, side), bot("level-3", side.other()), seed)).count()
        };
        let scores = ["level-1", "level-3", "level-5"].map(score);
        assert!(scores[0] + 5 < scores[1] && scores[1] + 5 < scores[2], "{side}: {scores:?}");
    }
}
