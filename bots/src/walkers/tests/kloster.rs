use std::collections::{HashMap, HashSet};

use angel_protocol::{Cell, Rules, Side, Sketch};

use super::{cells, devils, is_trapped, moves_of, play, rules, scripted, win};
use crate::walkers::grid::{Point, Stance, point};
use crate::walkers::kloster::Kloster;
use crate::walkers::pilot::{Ground, Walker};

fn check_moves(blocks: &[(i32, i32)], expected: &[(i32, i32)]) {
    let rules = rules(&format!(r#"{{"rounds":{}}}"#, blocks.len()));
    let position = win::<Kloster>(rules, scripted(cells(blocks)), |_, _| {});
    assert_eq!(moves_of(&position, Side::Angel), cells(expected));
}

#[test]
fn a_block_a_billion_cells_away_counts() {
    check_moves(&[(1, 1_000_000_000), (1, 1_000_000), (-5, 0)], &[(0, 2), (1, 2), (2, 4)]);
    check_moves(&[(0, 1_000_000_000), (-5, 0)], &[(1, 1), (1, 3)]);
}

#[test]
fn a_curl_turns_her_east_south_and_west() {
    let north = (1..8).map(|n| (0, 2 * n));
    check_moves(&devils::CURL, &north.chain([(1, 14), (3, 14), (4, 13), (4, 12), (3, 11)]).collect::<Vec<_>>());
}

/// Kloster's angel against one block a turn, with her invariants checked after each step.
struct Audited {
    kloster: Kloster,
    walked: HashSet<Stance>,
    demand: HashMap<Point, i32>,
}

impl Walker for Audited {
    fn new(rules: &Rules) -> Audited {
        Audited { kloster: Kloster::new(rules), walked: HashSet::from([Stance::START]), demand: HashMap::new() }
    }

    fn hit(&mut self, at: Point, hits: u32, ground: &Ground) {
        self.kloster.hit(at, hits, ground);
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        for _ in 0..2 {
            self.kloster.step()?;
            let Kloster { cut, stance, .. } = &mut self.kloster;
            assert!(!cut.is_wall(stance.at) && !ground.is_blocked(stance.at), "she stands in the wall");
            assert!(cut.is_wall(stance.at + stance.heading.left()), "she has left the border");
            assert!(self.walked.insert(*stance), "she walks a side twice");
            *self.demand.entry(stance.at).or_default() += 2;
        }
        let at = self.kloster.stance.at;
        let demand = |at: Point| self.demand.get(&at).unwrap_or(&0) + 2 * i32::from(at.x == 0 && at.y <= 0);
        self.kloster.cut.audit(at, |at| 2 * i32::from(ground.is_blocked(at)), demand);
        Some(at)
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        self.kloster.sketch(ground)
    }
}

#[test]
fn her_invariants_hold_against_every_devil() {
    for (name, devil) in devils::all(3) {
        let audited = win::<Audited>(rules(r#"{"rounds":1500}"#), devil, |_, _| {});
        let replayed = win::<Kloster>(*audited.rules(), scripted(moves_of(&audited, Side::Devil)), |_, _| {});
        assert_eq!(audited.moves(), replayed.moves(), "{name}");
    }
}

#[test]
fn she_wins_under_every_kind_of_rules_that_her_label_names() {
    for text in [
        r#"{"rounds":500,"first":"angel"}"#,
        r#"{"rounds":500,"power":[2,7]}"#,
        r#"{"rounds":500,"hits":3}"#,
        r#"{"rounds":500,"power":4,"blocks":2}"#,
        r#"{"rounds":300,"power":7,"blocks":3,"first":"angel"}"#,
        r#"{"rounds":500,"dimensions":3}"#,
    ] {
        assert_eq!(crate::walkers::kloster::BOT.fit(&rules(text)), angel_protocol::api::Fit::Proved);
        for devil in [devils::ambush(5), devils::scatter(5, -3..6, -3..12), devils::horseshoe(1)] {
            win::<Kloster>(rules(text), devil, |_, _| {});
        }
    }
}

#[test]
fn she_wins_against_more_blocks_a_turn_than_her_label_names() {
    for devil in [devils::ambush(5), devils::scatter(5, -3..6, -3..12), devils::horseshoe(1)] {
        win::<Kloster>(rules(r#"{"rounds":20,"power":100,"blocks":50}"#), devil, |_, _| {});
    }
}

#[test]
fn in_space_only_the_blocks_in_her_plane_count() {
    let blocks = [Cell::in_space(0, 4, 1), Cell::in_space(0, 4, -1), Cell::in_space(0, 99, 0)];
    let position = win::<Kloster>(rules(r#"{"dimensions":3,"rounds":3}"#), scripted(blocks), |_, _| {});
    assert_eq!(moves_of(&position, Side::Angel), [(0, 2), (0, 4), (1, 5)].map(|(x, y)| Cell::in_space(x, y, 0)));
}

/// A shortcut: her region never grows, except by the blocks themselves or, with `GREEDY`, by any single cell
/// beside it that pays for itself.
struct Hasty<const GREEDY: bool> {
    stance: Stance,
    taken: HashSet<Point>,
    trail: HashSet<Point>,
}

impl<const GREEDY: bool> Walker for Hasty<GREEDY> {
    fn new(_: &Rules) -> Self {
        Hasty { stance: Stance::START, taken: HashSet::new(), trail: HashSet::new() }
    }

    fn hit(&mut self, at: Point, _: u32, ground: &Ground) {
        let neighbours = |at: Point| [(0, 1), (0, -1), (1, 0), (-1, 0)].map(|(x, y)| at + point(x, y));
        let mut tries = if GREEDY { vec![at] } else { Vec::new() };
        while let Some(at) = tries.pop() {
            let beside = neighbours(at).iter().filter(|n| n.x < 0 || self.taken.contains(n)).count();
            let pays = beside + usize::from(ground.is_blocked(at)) >= 2;
            if pays && at.x >= 0 && (1..2000).contains(&at.y) && !self.trail.contains(&at) && self.taken.insert(at) {
                tries.extend(neighbours(at));
            }
        }
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        for _ in 0..2 {
            self.stance = self.stance.next_side(|at| ground.is_plain_wall(at) || self.taken.contains(&at));
            self.trail.insert(self.stance.at);
        }
        Some(self.stance.at)
    }

    fn sketch(&self, _: &Ground) -> Sketch {
        Sketch::default()
    }
}

/// A shortcut: Kloster's angel, but she learns of a block only when it is within `SIGHT`.
struct Myopic<const SIGHT: i64> {
    kloster: Kloster,
    unseen: Vec<Point>,
}

impl<const SIGHT: i64> Walker for Myopic<SIGHT> {
    fn new(rules: &Rules) -> Self {
        Myopic { kloster: Kloster::new(rules), unseen: Vec::new() }
    }

    fn hit(&mut self, at: Point, _: u32, _: &Ground) {
        self.unseen.push(at);
    }

    fn fly(&mut self, ground: &Ground) -> Option<Point> {
        let here = self.kloster.stance.at;
        for at in self.unseen.extract_if(.., |at| at.distance(here) <= SIGHT) {
            self.kloster.hit(at, 1, ground);
        }
        self.kloster.fly(ground)
    }

    fn sketch(&self, ground: &Ground) -> Sketch {
        self.kloster.sketch(ground)
    }
}

#[test]
fn horseshoes_trap_every_shortcut_but_not_her() {
    let rules = rules(r#"{"rounds":15000}"#);
    assert!(is_trapped::<Hasty<false>>(rules, devils::horseshoe(1)));
    assert!(is_trapped::<Hasty<true>>(rules, devils::horseshoe(10)));
    assert!(is_trapped::<Myopic<8>>(rules, devils::horseshoe(10)));
    assert!(is_trapped::<Myopic<32>>(rules, devils::horseshoe(34)));
    for width in [1, 10, 34] {
        win::<Kloster>(rules, devils::horseshoe(width), |_, _| {});
    }
}

#[test]
fn a_devil_who_only_wants_her_memory_makes_her_start_again_only_past_her_label() {
    let plans_lost_in = |rounds: i32| {
        // The first blocks use up the ways to infinity, so that the rest must each drain across all their columns.
        let plugs = (1..400).map(|x| Cell::new(x, -1_000_000 * x));
        let taps = (1..=rounds - 399).map(|n| Cell::new(399, 2 * n));
        let rules = rules(&format!(r#"{{"rounds":{rounds}}}"#));
        let mut lost = 0;
        let position = play::<Kloster>(rules, scripted(plugs.chain(taps)), |pilot, _| {
            lost += u32::from(pilot.plan.is_none());
        });
        assert_eq!(position.outcome().unwrap().winner, Some(Side::Angel));
        lost
    };
    assert_eq!(plans_lost_in(1000), 0);
    assert_eq!(plans_lost_in(1010), 1);
}
