//! The walkers against devils who catch their weaker sisters, always through the real referee.

mod budget;
mod cut;
#[path = "../../../examples/endurance/devils.rs"]
mod devils;
mod kloster;
mod pilot;
mod theorems;

use angel_protocol::{Cell, Position, Reason, Rules, Side};

use self::devils::Devil;
use super::pilot::{Pilot, Walker};
use crate::Strategy;

fn rules(text: &str) -> Rules {
    text.parse().unwrap()
}

/// Plays a match to its end, and shows `watch` each of her moves just after it.
fn play<W: Walker>(rules: Rules, mut devil: Devil, mut watch: impl FnMut(&Pilot<W>, &Position)) -> Position {
    let (mut position, mut pilot) = (Position::new(rules), Pilot::<W>::new(&rules));
    while let Some(side) = position.turn() {
        let cell = if side == Side::Angel { pilot.choose(&position) } else { devil(&position) };
        position.play(cell).unwrap();
        if side == Side::Angel {
            watch(&pilot, &position);
        }
    }
    position
}

/// As [`play`], for a walker who must win, and by her own moves alone.
fn win<W: Walker>(rules: Rules, devil: Devil, mut watch: impl FnMut(&W, &Position)) -> Position {
    let position = play::<W>(rules, devil, |pilot, position| {
        assert_eq!(pilot.plan, Some(position.angel()), "she lost her way at ply {}", position.ply());
        watch(&pilot.walker, position);
    });
    assert_eq!(position.outcome().unwrap().winner, Some(Side::Angel));
    position
}

fn is_trapped<W: Walker>(rules: Rules, devil: Devil) -> bool {
    play::<W>(rules, devil, |_, _| {}).outcome().unwrap().reason == Reason::Trapped
}

/// Plays these cells, and then wastes his plies.
fn scripted(cells: impl IntoIterator<Item = Cell>) -> Devil {
    let mut cells: Vec<_> = cells.into_iter().collect();
    devils::planned(move |_| std::mem::take(&mut cells))
}

fn moves_of(position: &Position, side: Side) -> Vec<Cell> {
    let plies = (0..).zip(position.moves());
    plies.filter(|&(ply, _)| position.rules().side_of(ply) == side).map(|(_, &cell)| cell).collect()
}

fn cells(pairs: &[(i32, i32)]) -> Vec<Cell> {
    pairs.iter().map(|&(x, y)| Cell::new(x, y)).collect()
}
