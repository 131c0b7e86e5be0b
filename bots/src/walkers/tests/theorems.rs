//! The runner, the phantom, and Wästlund's and Bowditch's angels.

use std::collections::HashSet;

use angel_protocol::api::Fit;
use angel_protocol::{Cell, Position, Reason, Rules, Side, Sketch};

use super::devils::{self, Devil};
use super::{cells, is_trapped, moves_of, play, rules, scripted, win};
use crate::Bot;
use crate::walkers::bowditch::{Bowditch, Tiling};
use crate::walkers::grid::{Point, point};
use crate::walkers::phantom::Phantom;
use crate::walkers::pilot::{Ground, Walker};
use crate::walkers::runner::Runner;
use crate::walkers::wastlund::{Corner, Wastlund};

/// Whether a bot's label promises a win, at least for as long as a cut is sure to last.
fn is_promised(bot: &str, rules: &Rules) -> bool {
    let mut spec = **rules;
    if spec.escape.is_none() {
        spec.rounds = spec.rounds.min(1000 / spec.blocks);
    }
    Bot::named(bot).unwrap().fit(&spec.try_into().unwrap()) == Fit::Proved
}

/// Every devil, and more ambushes, under rules in which the bot's label promises a win.
fn gauntlet(bot: &str, text: &str) -> impl Iterator<Item = (Rules, Devil)> {
    let rules = rules(text);
    assert!(is_promised(bot, &rules), "{text}");
    let devils = devils::all(0).into_iter().map(|(_, devil)| devil).chain((1..9).map(devils::ambush));
    devils.map(move |devil| (rules, devil))
}

fn assert_no_cell_twice(position: &Position) {
    let mut trail = HashSet::from([position.rules().origin()]);
    assert!(moves_of(position, Side::Angel).into_iter().all(|cell| trail.insert(cell)));
}

fn assert_a_fifth_of_the_way(position: &Position) {
    assert!(5 * position.angel().y >= (position.rules().rounds - position.rounds_left()) as i32);
}

/// How many of 20 ambushes make a walker miss a move of her own.
fn times_ambushed<W: Walker>(text: &str) -> usize {
    let caught = |&seed: &u64| {
        let mut caught = false;
        play::<W>(rules(text), devils::ambush(seed), |pilot, position| caught |= pilot.plan != Some(position.angel()));
        caught
    };
    (0..20).filter(caught).count()
}

#[test]
fn the_runner_escapes_a_nice_devil() {
    for (rules, devil) in gauntlet("runner", r#"{"devil":"nice","escape":600,"rounds":360600}"#) {
        let (mut before, mut stances) = (rules.origin(), HashSet::new());
        win::<Runner>(rules, devil, |runner, position| {
            let angel = position.angel();
            assert_eq!(std::mem::replace(&mut before, angel).distance(angel), 2);
            assert!(angel.x >= 0 && angel.y >= 0 && stances.insert(runner.stance));
        });
    }
}

#[test]
fn a_free_devil_catches_the_runner() {
    assert!(is_trapped::<Runner>(rules("classic"), devils::horseshoe(1)));
    assert!(times_ambushed::<Runner>(r#"{"rounds":600}"#) > 0);
}

/// The match that the tour shows: a dead end, its door shut behind her, thicker walls, and the squeeze.
#[test]
fn the_tour_catches_the_runner_in_a_dead_end() {
    let column = |x, ys: std::ops::RangeInclusive<i32>| ys.map(move |y| (x, y));
    let dead_end = column(1, 14..=20).chain([(0, 20), (0, 14)]);
    let thicker = [2, -1, -2].into_iter().flat_map(|x| column(x, 13..=21));
    let ends = [(0, 13), (1, 13), (0, 21), (1, 21)];
    let mut walls = cells(&dead_end.chain(thicker).chain(ends).collect::<Vec<_>>());
    let devil = devils::planned(move |position| match std::mem::take(&mut walls) {
        walls if walls.is_empty() => devils::fill(position, 0..1, 15..20),
        walls => walls,
    });
    let position = play::<Runner>(rules("classic"), devil, |_, _| {});
    assert_eq!((position.outcome().unwrap().reason, position.ply()), (Reason::Trapped, 87));
}

#[test]
fn wastlund_never_visits_a_cell_twice() {
    for (rules, devil) in gauntlet("wastlund", r#"{"power":[1,2],"rounds":800}"#) {
        assert_no_cell_twice(&win::<Wastlund>(rules, devil, |_, _| {}));
    }
}

/// Wästlund's angel without her cut.
struct PlainTriangles(Corner);

impl Walker for PlainTriangles {
    fn new(_: &Rules) -> PlainTriangles {
        PlainTriangles(Corner::START)
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        self.0.advance(|at| ground.is_plain_wall(at))
    }

    fn sketch(&self, _: &Ground) -> Sketch {
        Sketch::default()
    }
}

#[test]
fn without_her_cut_wastlund_is_caught() {
    assert!(is_trapped::<PlainTriangles>(rules(r#"{"power":[1,2],"rounds":800}"#), devils::horseshoe(1)));
    assert!(times_ambushed::<PlainTriangles>(r#"{"power":[1,2],"rounds":800}"#) > 0);
}

const GAME_1: &str = r#"{"power":1,"angel":"orthogonal","hits":5,"rounds":1500}"#;

#[test]
fn the_phantom_gains_a_row_in_five_moves() {
    let game_2 = r#"{"power":1,"angel":"orthogonal","hits":5,"devil":"gentle","escape":1000,"rounds":5000}"#;
    for (rules, devil) in gauntlet("phantom", game_2) {
        win::<Phantom>(rules, devil, |_, position| assert_a_fifth_of_the_way(position));
    }
}

#[test]
fn a_free_devil_catches_the_phantom() {
    assert!(is_trapped::<Phantom>(rules(GAME_1), devils::horseshoe(1)));
    assert!(times_ambushed::<Phantom>(GAME_1) > 0);
}

#[test]
fn bowditch_wins_game_1_and_never_visits_a_cell_twice() {
    for (rules, devil) in gauntlet("bowditch", GAME_1) {
        assert_no_cell_twice(&win::<Bowditch>(rules, devil, |_, position| assert_a_fifth_of_the_way(position)));
    }
    for (rules, devil) in gauntlet("bowditch", r#"{"power":1,"angel":"orthogonal","hits":4,"rounds":600}"#) {
        assert_no_cell_twice(&win::<Bowditch>(rules, devil, |_, _| {}));
    }
}

/// Each devil of game 1 is carried over to the ordinary board: his nth hit on a cell blocks the nth cell of a tile.
#[test]
fn on_tiles_bowditch_plays_game_1() {
    for (power, blocks, hits) in [(4, 1, 5), (3, 1, 4), (7, 4, 16)] {
        let tiled = rules(&format!(r#"{{"power":{power},"blocks":{blocks},"rounds":400}}"#));
        let game_1 = format!(r#"{{"power":1,"angel":"orthogonal","hits":{hits},"blocks":{blocks},"rounds":400}}"#);
        assert!(is_promised("bowditch", &tiled));
        let tiling = Tiling::of(&tiled);
        let as_point = |cell: Cell| point(cell.x.into(), cell.y.into());
        for devil in [devils::ambush(1), devils::ambush(2), devils::horseshoe(1), devils::scatter(1, -1..3, -1..9)] {
            let inner = win::<Bowditch>(rules(&game_1), devil, |_, _| {});
            let mut counts = std::collections::HashMap::new();
            let carried = moves_of(&inner, Side::Devil).into_iter().map(|hit| {
                // His wasted plies lie so far west that their tiles would be off the board.
                let tile = point(i64::from(hit.x).max(-1000), hit.y.into());
                let at = tiling.cell(tile, *counts.entry(tile).and_modify(|count| *count += 1).or_insert(0));
                Cell::new(at.x as i32, at.y as i32)
            });
            let outer = win::<Bowditch>(tiled, scripted(carried), |_, _| {});
            let tiles = moves_of(&outer, Side::Angel).into_iter().map(|cell| tiling.tile(as_point(cell)));
            assert!(tiles.eq(moves_of(&inner, Side::Angel).into_iter().map(as_point)), "power {power}");
        }
        win::<Bowditch>(tiled, devils::scatter(1, -5..5, -3..9), |_, _| {});
    }
}

#[test]
fn crosses_tile_the_plane() {
    for at in Point::ORIGIN.around(12) {
        assert!((0..5).any(|nth| Tiling::Crosses.cell(Tiling::Crosses.tile(at), nth) == at), "{at:?}");
    }
}
