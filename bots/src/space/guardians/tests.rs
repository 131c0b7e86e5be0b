//! The argument in integers, and its invariants through the referee against devils who aim at her route.

use std::collections::VecDeque;

use angel_protocol::Reason;
use angel_protocol::api::Fit;
use rand::Rng;

use super::tube::{Block, Size, Tube};
use super::*;
use crate::board::{around, first_open};
use crate::random::dice;
use crate::testing::{Plays, play, rules};

/// What he can add to a load while she flies so many moves.
fn added(moves: i32) -> u64 {
    u64::from(BLOCKS) * moves as u64
}

/// The highway's greatest load: a leg is planned one leg of road before it starts.
fn most_on_highway() -> u64 {
    HIGHWAY.safe_leg + added(HIGHWAY.moves + ROAD.moves)
}

#[test]
fn the_inequalities_hold() {
    // The share of unsafe legs from an almost safe junction, plus the share of unsafe ends, is under 1.
    let some_leg_is_safe = |size: &Size, around: u64, apart: u64| {
        let (legs, ends) = (size.safe_leg + 1, apart * size.safe_junction);
        (size.safe_junction + added(size.moves)) * ends + around * legs < legs * ends
    };
    let longest = rules(r#"{"blocks":3,"rounds":250000}"#);
    assert!(r#"{"blocks":3,"rounds":250001}"#.parse::<Rules>().is_err());
    assert!(some_leg_is_safe(&HIGHWAY, added(longest.rounds as i32), HIGHWAY.fan()));
    // Bouncing covers a cell twice along each axis.
    assert!(some_leg_is_safe(&ROAD, most_on_highway(), ROAD.fan() / 4));
    assert_eq!(ROAD.shifts.clone().count() as i32 * ROAD.side, 2 * ROAD.leeway.unwrap());
    assert_eq!(ROAD.leeway, Some(HIGHWAY.side - ROAD.side));
    assert!(ROAD.safe_leg + added(ROAD.moves) < LANDINGS.len() as u64);

    let speed = |size: &Size| ((size.side * size.shifts.end()) as u32).div_ceil(size.moves as u32);
    assert!(speed(&HIGHWAY) + speed(&ROAD) + (ROAD.side as u32 - 1) <= POWER);
    assert!(2 * (LAYER as u32) - 1 <= POWER);
    assert_eq!(HIGHWAY.moves % ROAD.moves, 0);
}

/// What a devil blocks next, once his last plan is played out. He may read her mind.
type Devil = Box<dyn FnMut(&Position, &Flight) -> Vec<Cell>>;

/// One cell of the last window that she is committed to.
fn in_her_window() -> Devil {
    Box::new(|position, flight| {
        let [low, _] = flight.window(flight.road.end());
        vec![low.offset(LANDINGS[dice(1, position.ply()).random_range(0..LANDINGS.len())])]
    })
}

/// A plate just past the first junction of a tube that he can reach before its guardian looks there.
fn at_junctions(tube: &'static Size, width: i32) -> Devil {
    Box::new(move |position, flight| {
        let moves = LAYER * width * width / BLOCKS as i32 + tube.moves + ROAD.moves;
        let layer = *tube.layers(tube.leg(flight.layer + moves) + 1).start();
        plate(position.angel().offset([0, (layer - flight.layer) * LAYER, 0]), width)
    })
}

/// Square plates across her course, each finished just before she comes.
fn plates(widths: std::ops::Range<i32>) -> Devil {
    Box::new(move |position, _| {
        let width = dice(2, position.ply()).random_range(widths.clone());
        let moves = LAYER * width * width / BLOCKS as i32 + 2;
        plate(position.angel().offset([0, moves * LAYER, 0]), width)
    })
}

fn plate(centre: Cell, width: i32) -> Vec<Cell> {
    let low = centre.offset([-width / 2, -LAYER / 2, -width / 2]);
    cells_between(low, low.offset([width - 1, LAYER - 1, width - 1])).collect()
}

fn scattering() -> Devil {
    Box::new(|position, _| {
        let dice = &mut dice(3, position.ply());
        vec![position.angel().offset([-20..21, 1..2000, -20..21].map(|range| dice.random_range(range)))]
    })
}

/// The moves after which an angel who flies due north comes to the middle of the pocket.
const POCKET: i32 = 19_700;

/// A cube as wide as her reach, with a way in. Once she is in its middle, he shuts that.
fn pocket(speed: i32) -> impl FnMut(&Position) -> Cell + Send {
    let (middle, door) = (Cell::in_space(0, speed * POCKET, 0), Cell::in_space(0, speed * (POCKET - 1), 0));
    let mut cube = around(middle, POWER as i32).filter(move |&cell| cell != middle && cell != door);
    move |position| {
        let shut = Some(door).filter(|_| position.angel() == middle);
        shut.or_else(|| cube.find(|&cell| position.check(cell).is_ok())).unwrap_or_else(|| idle(position))
    }
}

fn idle(position: &Position) -> Cell {
    Cell::in_space(position.ply() as i32, -99, 0)
}

/// How many legs of the road and of the highway were not straight, and the greatest load of a leg of road.
#[derive(Debug, Default)]
struct Strain {
    road_turns: usize,
    highway_turns: usize,
    most_on_road: u64,
}

fn junction_load(flight: &Flight, tube: &Tube) -> u64 {
    tube.junction_load(&seen_by(flight, tube, tube.legs()))
}

fn leg_load(flight: &Flight, tube: &Tube, leg: usize) -> u64 {
    tube.leg_load(leg, &seen_by(flight, tube, leg))
}

fn seen_by(flight: &Flight, tube: &Tube, leg: usize) -> Vec<Block> {
    let layers = tube.size.layers(leg);
    if tube.size.leeway.is_some() { flight.blocks_on_highway(layers) } else { flight.blocks(layers) }
}

/// Asserts what the argument says of her move, and makes it.
fn checked_move(angel: &mut Guardians, position: &Position) -> Cell {
    let tubes = |flight: &Flight| [flight.highway.legs(), flight.road.legs()];
    // She has been told of all but his last ply, so she has not planned yet.
    angel.flight.hit(*position.moves().last().unwrap());
    let (flight, legs_before) = (&angel.flight, tubes(&angel.flight));
    let next = flight.layer + 1;
    for (tube, lead) in [(&flight.highway, ROAD.moves), (&flight.road, 0)] {
        if tube.end() < next + lead && next > 1 {
            assert!(junction_load(flight, tube) <= tube.size.safe_junction + added(tube.size.moves), "move {next}");
        }
    }

    let cell = angel.choose(position);
    let flight = &angel.flight;
    for (tube, legs) in [&flight.highway, &flight.road].into_iter().zip(legs_before) {
        if tube.legs() > legs {
            assert!(leg_load(flight, tube, legs) <= tube.size.safe_leg, "move {next}");
            assert!(junction_load(flight, tube) <= tube.size.safe_junction, "move {next}");
        }
    }
    assert!(leg_load(flight, &flight.highway, HIGHWAY.leg(next)) <= most_on_highway(), "move {next}");
    assert!(leg_load(flight, &flight.road, ROAD.leg(next)) <= ROAD.safe_leg + added(ROAD.moves), "move {next}");
    let window = flight.window(next);
    assert!(is_between(cell, window) && window.iter().all(|&corner| is_between(corner, flight.highway_at(next))));
    assert_eq!(next as u32, position.rules().rounds - position.rounds_left() + 1, "she began a new flight");
    cell
}

fn survive(blocks: u32, rounds: u32, mut devil: Devil) -> Strain {
    let text = format!(r#"{{"dimensions":3,"power":13,"angel":"northbound","blocks":{blocks},"rounds":{rounds}}}"#);
    let mut position = Position::new(rules(&text));
    let (mut angel, mut plan) = (Guardians::new(position.rules()), VecDeque::new());
    let mut strain = Strain::default();
    while let Some(side) = position.turn() {
        let cell = if side == Side::Angel {
            let cell = checked_move(&mut angel, &position);
            let Flight { road, .. } = &angel.flight;
            strain.most_on_road = strain.most_on_road.max(leg_load(&angel.flight, road, road.legs() - 1));
            cell
        } else {
            angel.catch_up(&position);
            if plan.is_empty() {
                plan.extend(devil(&position, &angel.flight));
            }
            std::iter::from_fn(|| plan.pop_front())
                .find(|&cell| position.check(cell).is_ok())
                .unwrap_or(idle(&position))
        };
        position.play(cell).unwrap();
    }
    assert_eq!(position.outcome().unwrap().reason, Reason::Survived);
    let turns = |tube: &Tube| (0..tube.legs()).filter(|&leg| tube.shift(leg) != [0, 0]).count();
    Strain { road_turns: turns(&angel.flight.road), highway_turns: turns(&angel.flight.highway), ..strain }
}

fn check_devils_who_aim(rounds: u32, widest: i32) {
    let strain = |devil| survive(BLOCKS, rounds, devil);
    assert!(strain(in_her_window()).most_on_road > 80);
    assert!(strain(at_junctions(&ROAD, 8)).road_turns > 0);
    assert!(strain(at_junctions(&HIGHWAY, 22)).highway_turns > 0);
    assert!(strain(plates(8..32)).road_turns > 0);
    let screened = strain(plates(30..widest));
    assert!(screened.road_turns + screened.highway_turns > 0);
    assert!(strain(scattering()).most_on_road > 0);
}

#[test]
fn her_invariants_hold_after_every_move_against_devils_who_aim_at_her_route() {
    check_devils_who_aim(4400, 36);
}

#[test]
#[ignore = "plays six matches of 1,000,000 plies"]
fn her_invariants_hold_through_the_longest_match() {
    check_devils_who_aim(250_000, 180);
}

#[test]
fn a_pocket_traps_the_angel_who_takes_the_northmost_cell_but_not_her() {
    let naive = Plays(|position: &Position| {
        let straight_on = position.angel().offset([0, POWER as i32, 0]);
        let northmost = || position.angel_moves().max_by_key(|to| to.y).unwrap();
        if position.check(straight_on).is_ok() { straight_on } else { northmost() }
    });
    let rules = rules(r#"{"dimensions":3,"power":13,"rounds":20000}"#);
    let end = play(rules, Box::new(naive), Box::new(Plays(pocket(POWER as i32))));
    assert_eq!((end.outcome().unwrap().reason, end.rounds_left()), (Reason::Trapped, 20_000 - POCKET as u32));

    let mut at_her_speed = pocket(LAYER);
    let strain = survive(1, 20_000, Box::new(move |position, _| vec![at_her_speed(position)]));
    assert!(strain.highway_turns > 0, "{strain:?}");
}

/// He spends a whole match's blocks on making the nearest junctions unsafe.
#[test]
fn all_his_blocks_leave_the_highway_a_safe_junction() {
    let mut ends: Vec<_> = around(Cell::new(0, 0), 15).collect();
    ends.sort_by_key(|end| end.radius());
    let heap = |end: Cell| {
        let cells = plate(Cell::in_space(end.x * HIGHWAY.side, 0, end.y * HIGHWAY.side), 20).into_iter();
        cells.take(HIGHWAY.safe_junction as usize + 1).map(|cell| [cell.x, cell.coordinates()[2]])
    };
    let blocks = ends.into_iter().flat_map(heap).take(750_000).map(|at| Block { layer: HIGHWAY.moves + 1, at });
    let blocks: Vec<_> = blocks.collect();
    let mut highway = Tube::new(&HIGHWAY);
    highway.plan(&blocks);
    assert!(highway.shift(0).iter().any(|shift| shift.abs() == 9), "{:?}", highway.shift(0));
    assert!(highway.junction_load(&blocks) <= HIGHWAY.safe_junction);
}

#[test]
fn she_plays_stronger_devils_too_but_promises_nothing() {
    let fit = |fields: &str| BOT.fit(&rules(&format!(r#"{{"dimensions":3,"rounds":100,{fields}}}"#)));
    assert_eq!(fit(r#""power":[13,20,1000],"blocks":3,"hits":2,"first":"angel","escape":697"#), Fit::Proved);
    assert_eq!(fit(r#""power":13,"escape":698"#), Fit::Plays);
    assert_eq!(fit(r#""power":13,"blocks":4"#), Fit::Plays);
    assert_eq!(fit(r#""power":[13,13,12]"#), Fit::Declines);

    // He fills each window as soon as she has planned it, and she flies on from some other cell.
    let rules = rules(r#"{"dimensions":3,"power":13,"blocks":448,"rounds":6}"#);
    let devil = Plays(|position: &Position| {
        let window = plate(position.angel().offset([0, LAYER, 0]), ROAD.side);
        first_open(position, window).unwrap_or(idle(position))
    });
    let end = play(rules, Box::new(Guardians::new(&rules)), Box::new(devil));
    assert_eq!(end.outcome().unwrap().reason, Reason::Survived);
}

#[test]
fn a_sketch_shows_the_highway_her_road_and_her_window() {
    let plies = [[0, 7, 0], [3, 200, 3], [50, 200, 0]].map(|[x, y, z]| Cell::in_space(x, y, z));
    let position = Position::after(rules("highway"), &plies).unwrap();
    let Sketch { caption, layers, .. } = Guardians::new(position.rules()).sketch(&position).unwrap();
    assert!(caption.starts_with("Blocks in this leg of her road: 2;") && caption.ends_with("3, of 8378 allowed."));
    let [highway, road, window] = &layers[..] else { panic!("three layers") };
    assert_eq!([highway.lines[0][0][0], highway.lines[1][0][0]], [-72.5, 71.5]);
    assert_eq!(road.boxes.len(), 33);
    assert_eq!(window.boxes, [[Cell::in_space(-4, 4, -4), Cell::in_space(3, 10, 3)]]);
}
