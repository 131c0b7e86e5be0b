//! Ladders of invented players, whose true ratings are known.

use std::collections::{HashMap, HashSet};

use angel_protocol::api::{Contest, ContestInfo, Entrant, Estimate, Leg, Pairing};
use angel_protocol::{BySide, Outcome, Player, Reason, Side, Timestamp};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use uuid::Uuid;

use super::matchmaking::{Candidate, pair};
use super::ratings::rate;
use super::state::Ladder;
use crate::store::{LadderRows, OpenPairing, Results, Tallies, Tally, VersionKey, VersionRow};

const WON: Results = Results { won: 1, drawn: 0, lost: 0 };

fn key(entrant: u32) -> VersionKey {
    VersionKey { entrant, version: 1 }
}

/// The real matchmaking and the real fit, with results that are drawn from the true ratings.
struct Simulation {
    truth: Vec<f64>,
    tallies: Tallies,
    /// The gaps between the true ratings of all who have met.
    gaps: Vec<f64>,
    dice: Pcg64Mcg,
}

impl Simulation {
    fn new(entrants: u32, spread: f64, anchors: Vec<u32>, seed: u64) -> Simulation {
        let mut dice = Pcg64Mcg::seed_from_u64(seed);
        let truth = (0..entrants).map(|_| spread * dice.random::<f64>()).collect();
        let versions = (0..entrants).map(|entrant| VersionRow { key: key(entrant), ..VersionRow::default() }).collect();
        Simulation { truth, tallies: Tallies { versions, anchors, ..Tallies::default() }, gaps: Vec::new(), dice }
    }

    /// In each of the waves, a quarter of the entrants are away.
    fn play(&mut self, waves: u32) {
        let mut met: HashMap<[VersionKey; 2], Results> = HashMap::new();
        for wave in 1..=waves {
            let candidate = |version: &VersionRow| {
                let rating = version.estimate.map(|estimate| estimate.rating);
                Candidate { entrant: version.key.entrant, rating, due_ms: Some(0) }
            };
            let online = self.tallies.versions.iter().filter(|_| self.dice.random_bool(0.75)).map(candidate).collect();
            for [one, other] in pair(online, 0, &mut self.dice) {
                let gap = self.truth[one as usize] - self.truth[other as usize];
                let has_won = self.dice.random_bool(1.0 / (1.0 + 10_f64.powf(-gap / 400.0)));
                let tally = Tally::new([key(one), key(other)], if has_won { WON } else { WON.reversed() });
                *met.entry([tally.one, tally.other]).or_default() += tally.results;
                self.gaps.push(gap.abs());
            }
            if wave.is_power_of_two() || wave == waves {
                self.tallies.tallies = met.iter().map(|(&pair, &results)| Tally::new(pair, results)).collect();
                self.tallies.versions = rate(&self.tallies).into_iter().map(|rated| rated.version).collect();
            }
        }
    }

    /// For each entrant but the anchors, whether its interval holds its true rating.
    fn covered(&self) -> Vec<bool> {
        let everyone: Vec<u32> = (0..self.truth.len() as u32).collect();
        let reference = if self.tallies.anchors.is_empty() { &everyone } else { &self.tallies.anchors };
        let centre = reference.iter().map(|&it| self.truth[it as usize]).sum::<f64>() / reference.len() as f64;
        let is_covered = |version: &VersionRow| {
            let Estimate { low, high, .. } = version.estimate.unwrap();
            (f64::from(low)..=f64::from(high)).contains(&(1500.0 + self.truth[version.key.entrant as usize] - centre))
        };
        self.tallies
            .versions
            .iter()
            .filter(|it| !self.tallies.anchors.contains(&it.key.entrant))
            .map(is_covered)
            .collect()
    }
}

/// With `--nocapture` it prints the table of `docs/ladder.md`.
#[test]
fn the_intervals_cover_the_true_ratings_about_95_times_in_100() {
    for (entrants, spread, anchors, waves, ladders) in [
        (12, 800.0, 0, 25, 200),
        (12, 800.0, 1, 200, 100),
        (12, 2000.0, 2, 200, 150),
        (60, 400.0, 0, 80, 10),
        (60, 1200.0, 0, 80, 10),
        (60, 2400.0, 0, 80, 10),
    ] {
        let mut covered = Vec::new();
        for seed in 0..ladders {
            let mut simulation = Simulation::new(entrants, spread, (0..anchors).collect(), seed);
            simulation.play(waves);
            covered.extend(simulation.covered());
        }
        let share = 100.0 * covered.iter().filter(|&&it| it).count() as f64 / covered.len() as f64;
        println!("| {entrants} | {spread} | {anchors} | {} | {ladders} | {share:.1}% |", waves * 3 / 4);
        assert!((92.0..=98.0).contains(&share), "{share}");
    }
}

#[test]
fn most_opponents_are_near_and_some_are_far() {
    let mut simulation = Simulation::new(40, 1600.0, Vec::new(), 1);
    simulation.play(300);
    let share = |near: f64| simulation.gaps.iter().filter(|&&gap| gap < near).count() * 100 / simulation.gaps.len();
    // Drawn blindly, 34 and 75 in 100 would be.
    assert!(share(300.0) > 65 && share(800.0) < 98, "{} and {}", share(300.0), share(800.0));
    assert!(simulation.tallies.tallies.len() > 40 * 39 / 2 * 3 / 4, "most pairs have met");
}

fn rated(tallies: &[(u32, u32, Results)], anchors: Vec<u32>) -> Vec<[i32; 3]> {
    let entrants: HashSet<u32> = tallies.iter().flat_map(|&(one, other, _)| [one, other]).collect();
    let versions = (0..entrants.len() as u32).map(|it| VersionRow { key: key(it), ..VersionRow::default() }).collect();
    let tallies = tallies.iter().map(|&(one, other, results)| Tally::new([key(one), key(other)], results)).collect();
    let rated = rate(&Tallies { changes: 0, versions, anchors, tallies });
    rated.iter().map(|it| it.version.estimate.unwrap()).map(|it| [it.rating, it.low, it.high]).collect()
}

#[test]
fn three_points_in_four_are_191_above_an_anchor() {
    // 400 log₁₀ 3 = 190.8, and 1.96 × 173.7 / √(10,000 × ¾ × ¼) = 7.9.
    let results = Results { won: 7000, drawn: 1000, lost: 2000 };
    assert_eq!(rated(&[(1, 0, results)], vec![0]), [[1500, 1500, 1500], [1691, 1683, 1699]]);
}

#[test]
fn the_unbeaten_and_those_who_never_met_have_finite_ratings() {
    let (swept, even) = (Results { won: 1_000_000, ..WON }, Results { won: 500, drawn: 0, lost: 500 });
    let [best, worst, apart, _] = rated(&[(0, 1, swept), (2, 3, even)], vec![1])[..] else { panic!() };
    assert!((3000..5000).contains(&best[0]) && best[1] > worst[2], "{best:?}");
    assert!(apart[2] - apart[1] > 1000, "nothing ties it to the anchor: {apart:?}");
    assert!(rated(&[], Vec::new()).is_empty());
}

#[test]
fn a_million_results_leave_a_short_history() {
    let versions = [0, 1].map(|entrant| VersionRow { key: key(entrant), ..VersionRow::default() }).into();
    let mut tallies = Tallies { versions, ..Tallies::default() };
    let mut points = 0;
    for drawn in (1..1000).chain((1000..=1_000_000).step_by(500)) {
        tallies.tallies = vec![Tally::new([key(0), key(1)], Results { drawn, ..Results::default() })];
        let rated = rate(&tallies);
        points += u32::from(rated[0].is_point);
        tallies.versions = rated.into_iter().map(|rated| rated.version).collect();
    }
    assert!((100..140).contains(&points), "{points}");
}

#[test]
fn two_who_have_just_met_wait_for_more_choice_but_not_for_ever() {
    let pairs = |due_ms, playing| {
        let free = [1, 2].map(|entrant| Candidate { entrant, rating: None, due_ms });
        pair(free.into(), playing, &mut Pcg64Mcg::seed_from_u64(0)).len()
    };
    assert_eq!([pairs(Some(0), 0), pairs(Some(0), 4), pairs(Some(60_000), 4), pairs(None, 0)], [1, 0, 1, 0]);
}

const NOW_MS: i64 = 1_000_000;

/// Two entrants, with a rest of a minute and a wait of ten seconds, who have so many results and were free so long ago.
fn ladder_of_two(names: [&str; 2], results: u32, idle_ms: i64) -> Ladder {
    let mut info = ContestInfo::new(Uuid::nil(), "Ladder".into(), Timestamp::from_unix_ms(0));
    info.rest_ms = Some(60_000);
    info.wait_ms = 10_000;
    let entrant = |(number, name): (u32, &str)| {
        Entrant::new(number, name.into(), BySide::from_fn(|_| Player::new(Uuid::new_v4(), name, true)))
    };
    let version = |entrant| VersionRow {
        key: key(entrant),
        free_at: Some(Timestamp::from_unix_ms(NOW_MS - idle_ms)),
        results: Results { drawn: results, ..Results::default() },
        ..VersionRow::default()
    };
    let rows = LadderRows { is_fitted: true, versions: vec![version(1), version(2)], open: Vec::new() };
    Ladder::new(Contest::new(info, (1..).zip(names).map(entrant).collect(), Vec::new()), rows)
}

fn draw_all(ladder: &Ladder) -> Vec<OpenPairing> {
    ladder.draw(&Vec::from_iter(&ladder.contest.entrants), Timestamp::from_unix_ms(NOW_MS))
}

#[test]
fn an_entrant_rests_and_a_new_version_rests_less() {
    let are_paired = |names, results, idle_ms| !draw_all(&ladder_of_two(names, results, idle_ms)).is_empty();
    let (players, anchors) = (["ada", "bob"], ["house:a", "house:b"]);
    assert!(!are_paired(players, 30, 59_999) && are_paired(players, 30, 60_000));
    assert!(!are_paired(players, 29, 5_999) && are_paired(players, 29, 6_000));
    assert!(are_paired(anchors, 29, 60_000) && !are_paired(anchors, 30, 600_000), "anchors left alone stop");
    assert!(!are_paired(players, 30, -10_000), "they sit out");
    assert!(are_paired(players, 30, -3_600_000), "the wall clock has jumped back");
}

#[test]
fn a_forfeit_of_the_first_leg_voids_a_pairing_and_one_of_the_second_loses_it() {
    let closed = |outcomes: &[Outcome]| {
        let Ladder { mut contest, mut rows } = ladder_of_two(["ada", "bob"], 0, 0);
        let mut pairing = Pairing::new(1, 1, 1, Some(2));
        for &outcome in outcomes {
            let mut leg = Leg::new(Uuid::new_v4());
            leg.outcome = Some(outcome);
            leg.plies = Some(9);
            pairing.legs.push(leg);
        }
        contest.pairings.push(pairing);
        rows.open.push(OpenPairing { round: 1, number: 1, versions: [key(1), key(2)] });
        let closed = Ladder::new(contest, rows).closed(false, Timestamp::from_unix_ms(0)).pop()?;
        Some((closed.result, closed.free_at.map(Timestamp::unix_ms)))
    };
    let (escape, forfeit) = (Outcome::won(Side::Angel, Reason::Escaped), Outcome::won(Side::Angel, Reason::Forfeit));
    assert_eq!(closed(&[escape]), None);
    assert_eq!(closed(&[forfeit]), Some((None, [0, 10_000])));
    assert_eq!(closed(&[escape, forfeit]), Some((Some(WON.reversed()), [0, 0])));
}

#[test]
fn no_two_meet_twice_from_one_opening() {
    let mut ladder = ladder_of_two(["ada", "bob"], 30, 60_000);
    // It counts as a field of eight, whose round has room for four pairings.
    let field = ladder.contest.entrants.clone();
    ladder.contest.pairings.push(Pairing::new(7, 1, 3, Some(4)));
    let mut others = field[0].clone();
    others.number = 3;
    ladder.rows.versions.push(VersionRow {
        key: key(3),
        free_at: Some(Timestamp::from_unix_ms(NOW_MS + 1)),
        ..VersionRow::default()
    });
    let available: Vec<&Entrant> = field.iter().chain([&others; 6]).collect();
    let next = |ladder: &Ladder| {
        let [OpenPairing { round, number, .. }] = ladder.draw(&available, Timestamp::from_unix_ms(NOW_MS))[..] else {
            panic!("the others sit out")
        };
        (round, number)
    };
    assert_eq!(next(&ladder), (7, 2));
    ladder.contest.pairings.push(Pairing::new(7, 2, 2, Some(1)));
    assert_eq!(next(&ladder), (8, 1));
}
