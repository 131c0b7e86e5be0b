//! What every walker owes the server, whatever the rules and whoever played before her.

use angel_protocol::{Cell, Position, Role, Side, Sketch};

use super::{cells, devils, rules};
use crate::random::{any_move, dice};
use crate::walkers::BOTS;
use crate::{Bot, random_opening};

const RULES: [&str; 10] = [
    "classic",
    "siege",
    "narrow",
    "nice-devil",
    "bowditch-1",
    "bowditch-2",
    "power-4",
    r#"{"power":2,"blocks":7,"first":"angel","rounds":40}"#,
    r#"{"dimensions":3,"power":[4,5,1],"blocks":3,"hits":2,"rounds":40}"#,
    r#"{"power":1000,"blocks":20,"hits":1000,"rounds":10}"#,
];

#[test]
fn she_takes_over_any_position_and_a_restart_or_a_sketch_changes_nothing() {
    for (bot, text) in BOTS.iter().flat_map(|bot| RULES.map(|text| (bot, text))) {
        let rules = rules(text);
        for opening in [0, 9, 40] {
            let Ok(mut angel) = bot.start(&rules, 0) else { continue };
            let mut position = Position::after(rules, &random_opening(&rules, opening, 4)).unwrap();
            let mut ambush = devils::ambush(opening.into());
            while let Some(side) = position.turn().filter(|_| position.ply() < 200) {
                let fresh = || bot.start(&rules, 0).unwrap();
                if position.ply() % 67 == 1 {
                    assert_eq!(angel.sketch(&position), fresh().sketch(&position), "{} in {text}", bot.name);
                }
                let cell = match side {
                    Side::Angel => angel.choose(&position),
                    Side::Devil if opening == 0 => ambush(&position),
                    Side::Devil => any_move(&position, &mut dice(1, position.ply())),
                };
                if side == Side::Angel && position.rounds_left().is_multiple_of(8) {
                    assert_eq!(cell, fresh().choose(&position), "{} in {text}", bot.name);
                }
                assert_eq!(position.play(cell), Ok(()), "{} in {text}", bot.name);
            }
        }
    }
}

fn sketch(bot: &str, text: &str, plies: &[(i32, i32)]) -> Sketch {
    let position = Position::after(rules(text), &cells(plies)).unwrap();
    Bot::named(bot).unwrap().start(position.rules(), 0).unwrap().sketch(&position).unwrap()
}

#[test]
fn a_sketch_shows_the_evaded_region_its_border_and_her_next_move() {
    let sketch = sketch("kloster", "classic", &[(0, 1_000_000_000)]);
    let [region, border, next] = &sketch.layers[..] else { panic!("three layers") };
    let corners = |corners: &[(i32, i32)]| cells(corners).as_chunks::<2>().0.to_vec();
    assert_eq!(region.boxes, corners(&[(-23, -23), (-1, 25), (0, 1), (0, 25)]));
    assert_eq!(border.lines, [[[-0.5, -23.5], [-0.5, 0.5]], [[0.5, 0.5], [0.5, 25.5]], [[-0.5, 0.5], [0.5, 0.5]]]);
    assert_eq!((next.role, &next.boxes[..]), (Role::Urgent, &[[Cell::new(1, 1); 2]][..]));
}

#[test]
fn after_a_move_that_was_not_hers_the_wall_starts_where_she_stands() {
    let sketch = sketch("kloster", "classic", &[(9, -90), (-2, -2), (-9, 9)]);
    assert_eq!(sketch.layers[0].boxes, [[Cell::new(-26, -24), Cell::new(-3, 24)]]);
    assert_eq!(sketch.layers[2].boxes, [[Cell::new(-2, 0); 2]]);
}

/// A row of blocks to plug the columns, and then a column of blocks whose flow must cross them all.
fn costly_turn() -> Position {
    let row = (1..500).map(|x| (x, 3));
    let column = (0..=500).map(|n| (501, 10 + 2 * n));
    let blocks: Vec<_> = row.chain(column).collect();
    Position::after(rules(r#"{"blocks":1000,"rounds":900}"#), &cells(&blocks)).unwrap()
}

#[test]
fn a_walker_who_is_called_off_stops_thinking_and_still_moves() {
    let position = costly_turn();
    let meter = crate::Meter::default();
    let mut angel = Bot::named("wastlund").unwrap().start_with(position.rules(), 0, meter.clone()).unwrap();
    let at_first = angel.memory();
    meter.call_off();
    assert_eq!(position.check(angel.choose(&position)), Ok(()));
    assert_eq!(angel.memory(), at_first);
}

#[test]
fn a_move_that_would_cost_too_much_is_given_up_for_any_free_cell() {
    let position = costly_turn();
    let mut angel = Bot::named("wastlund").unwrap().start(position.rules(), 0).unwrap();
    assert!(angel.sketch(&position).unwrap().caption.starts_with("She cannot follow her wall"));
    assert_eq!(position.check(angel.choose(&position)), Ok(()));
    assert!(angel.memory() > 100_000, "{}", angel.memory());
}
