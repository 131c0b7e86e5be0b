//! The bot itself, through the referee. `search` covers the sizes that are too large for that.

mod search;

use std::collections::{BTreeSet, HashMap};

use angel_protocol::api::{Evidence, Fit};
use angel_protocol::{Cell, Position, Reason, Rules, Side};
use rand::Rng;
use rustc_hash::FxHashSet;

use super::BOT;
use super::sizes::{Plan, Size};
use crate::board::{around, cells_between, squared_distance};
use crate::random::dice;
use crate::testing::{Plays, play, rules, start};

/// All that the rest of the game depends on: the cells that she has stood on in her row, and the blocks that matter.
type Situation = (Vec<Cell>, BTreeSet<Cell>);

/// The blocks that matter are those in her cone, and those that she can still come to before it.
fn situation(position: &Position, in_cone: &[[Cell; 2]]) -> Situation {
    let (rules, angel) = (position.rules(), position.angel());
    let mut matter: FxHashSet<_> = in_cone.iter().flat_map(|&[low, high]| cells_between(low, high)).collect();
    let Size::Wall(size) = Plan::new(rules).size else {
        let mut open = vec![angel];
        while let Some(from) = open.pop() {
            open.extend(around(from, 1).filter(|&to| rules.allows_jump(from, to) && matter.insert(to)));
        }
        return (vec![angel], position.blocked().filter(|cell| matter.contains(cell)).collect());
    };

    let hers = (0..).zip(position.moves()).filter(|&(ply, _)| rules.side_of(ply) == Side::Angel).map(|(_, &to)| to);
    let row: Vec<_> = [rules.origin()].into_iter().chain(hers).filter(|cell| cell.y == angel.y).collect();
    let slide = size.drift - rules.reach()[0];
    let is_ahead = |cell: Cell| {
        let [across, rows, _] = cell.gaps(row[0]);
        (angel.y..in_cone[0][0].y).contains(&cell.y) && across <= size.drift * rows + 2 * slide
    };
    let blocks = position.blocked().filter(|&cell| matter.contains(&cell) || is_ahead(cell));
    // He plays alike on boards that are a period apart, once the wall's place is settled.
    let shift = angel.x.rem_euclid(size.period as i32) - angel.x;
    let shifted = |cell: Cell| cell.offset([if rules.first == Side::Devil { shift } else { 0 }, 0, 0]);
    (row.iter().copied().map(shifted).collect(), blocks.map(shifted).collect())
}

/// The most moves that any angel can still make. It fails unless every one of them is trapped.
fn longest_flight(mut position: Position, known: &mut HashMap<Situation, u32>) -> u32 {
    let mut devil = start("conway", position.rules(), 0);
    while position.turn() == Some(Side::Devil) {
        position.play(devil.choose(&position)).unwrap();
    }
    if let Some(outcome) = position.outcome() {
        assert_eq!(outcome.reason, Reason::Trapped, "{:?}", position.moves());
        return 0;
    }
    let situation = situation(&position, &devil.sketch(&position).unwrap().layers[1].boxes);
    if let Some(&moves) = known.get(&situation) {
        return moves;
    }
    let mut longest = 0;
    for to in position.angel_moves() {
        let mut next = position.clone();
        next.play(to).unwrap();
        longest = longest.max(1 + longest_flight(next, known));
    }
    known.insert(situation, longest);
    longest
}

fn check_every_angel(text: &str) {
    let rules = rules(text);
    assert_eq!(BOT.fit(&rules), Fit::Proved, "{text}");
    let mut known = HashMap::new();
    let longest = longest_flight(Position::new(rules), &mut known);
    println!("{text}: {} situations, and at most {longest} moves", known.len());
    assert!(longest < rules.rounds, "{text}: {longest}");
}

#[test]
fn every_northbound_angel_is_trapped() {
    check_every_angel(r#"{"angel":"northbound","power":1,"rounds":6}"#);
    check_every_angel(r#"{"angel":"northbound","power":1,"rounds":7,"first":"angel"}"#);
    check_every_angel(r#"{"angel":"northbound","power":2,"blocks":4,"rounds":10}"#);
}

#[test]
fn every_northbound_angel_is_trapped_in_the_preset() {
    check_every_angel("fool-trapped");
}

#[test]
fn every_never_south_king_is_trapped() {
    check_every_angel("lax-fool-trapped");
    check_every_angel(r#"{"angel":"never_south","power":1,"blocks":2,"rounds":11,"first":"angel"}"#);
}

#[test]
fn every_never_south_angel_of_power_2_is_trapped() {
    check_every_angel(r#"{"angel":"never_south","power":2,"blocks":8,"rounds":20}"#);
}

#[test]
fn every_outward_king_is_trapped() {
    check_every_angel("outward-trapped");
}

/// She flies as fast as she can at a slant, and changes sides more often as she goes. Now and then she slides.
fn swerving_angel(seed: u64) -> Plays<impl FnMut(&Position) -> Cell + Send> {
    let mut way = 1;
    Plays(move |position: &Position| {
        let (angel, dice) = (position.angel(), &mut dice(seed, position.ply()));
        if dice.random_ratio(seed as u32, position.rounds_left().max(seed as u32)) {
            way = -way;
        }
        let north = if dice.random_ratio(1, 8) { -1 } else { 1 };
        let speed = |to: &Cell| (north * to.y, way * to.x, squared_distance(*to, angel));
        position.angel_moves().max_by_key(speed).unwrap()
    })
}

#[test]
fn the_long_wins_trap_angels_who_swerve() {
    let texts = [
        "far-wall",
        r#"{"angel":"never_south","blocks":2,"rounds":37896}"#,
        r#"{"angel":"never_south","power":[4,1],"blocks":3,"rounds":245640}"#,
        r#"{"angel":"outward","power":1,"rounds":299}"#,
        r#"{"angel":"outward","power":[1,2],"blocks":9,"rounds":881}"#,
    ];
    for (text, seed) in texts.into_iter().flat_map(|text| [(text, 0), (text, 5)]) {
        let rules = rules(text);
        assert_eq!(BOT.fit(&rules), Fit::Proved, "{text}");
        let end = play(rules, Box::new(swerving_angel(seed)), start("conway", &rules, 0));
        assert_eq!(end.outcome().unwrap().reason, Reason::Trapped, "{text}, seed {seed}");
    }
}

fn caption(rules: &Rules) -> String {
    start("conway", rules, 0).sketch(&Position::new(*rules)).unwrap().caption
}

#[test]
fn he_says_whether_he_is_sure_and_how_that_is_known() {
    let searched = Some(Evidence::CheckedBySearch);
    let cases = [
        (r#""northbound","rounds":10932"#, searched, "within 10932 rounds."),
        (r#""northbound","rounds":10931"#, None, "he needs 10932 rounds."),
        (r#""northbound","rounds":10932,"first":"angel""#, None, "he needs 10933 rounds."),
        (r#""northbound","blocks":5,"escape":20"#, searched, "within 10 rounds."),
        (r#""northbound","blocks":5,"escape":19"#, None, "he needs an escape distance of 20."),
        (r#""northbound","blocks":5,"hits":2"#, None, "is known to stop this angel."),
        (r#""northbound","power":4,"blocks":8,"rounds":3741"#, Some(Evidence::Argued), "within 3741 rounds."),
        (r#""northbound","power":3,"blocks":2,"rounds":333333"#, None, "is known to stop this angel."),
        (r#""never_south","power":3,"blocks":6,"rounds":10744"#, searched, "within 10744 rounds."),
        (r#""never_south","blocks":4,"rounds":227"#, None, "he needs 228 rounds."),
        (r#""never_south","rounds":500000"#, None, "is known to stop this angel."),
        (r#""outward","power":1,"blocks":2,"escape":10"#, searched, "within 20 rounds."),
        (r#""outward","power":1,"blocks":2,"first":"angel""#, None, "is known to stop this angel."),
        (r#""outward","blocks":5"#, None, "he needs 5351 rounds."),
    ];
    for (fields, evidence, ending) in cases {
        let rules = rules(&format!(r#"{{"angel":{fields}}}"#));
        let info = BOT.info(Some(&rules));
        assert_eq!(info.evidence.filter(|_| info.fit == Some(Fit::Proved)), evidence, "{fields}");
        assert!(caption(&rules).ends_with(ending), "{fields}: {}", caption(&rules));
        assert_eq!(caption(&rules).contains("not sure"), evidence.is_none(), "{fields}");
    }
}

#[test]
fn a_sketch_shows_her_cone_the_fences_and_his_next_block() {
    let plies = [Cell::new(0, 27), Cell::new(1, 0)];
    let position = Position::after(rules("lax-fool-trapped"), &plies).unwrap();
    let sketch = start("conway", position.rules(), 0).sketch(&position).unwrap();
    let [cone, wall, fences, next] = &sketch.layers[..] else { panic!("four layers") };
    assert_eq!(cone.lines, [[[-54.0, 27.0], [0.0, 0.0], [54.0, 27.0]]]);
    assert_eq!(wall.boxes, [[Cell::new(-54, 27), Cell::new(54, 27)]]);
    assert_eq!(fences.boxes, [[Cell::new(0, 0); 2], [Cell::new(2, 0); 2]]);
    assert_eq!(next.boxes, [[Cell::new(2, 0); 2]]);
}
