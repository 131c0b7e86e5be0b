use std::collections::HashSet;

use angel_bots::draw;
use angel_protocol::api::{Contest, ContestFormat, ContestStage, Ground, Leg, Pairing, Ruling, Scoring, Verdict};
use angel_protocol::{Clock, Rules, Timestamp};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{from_value, json};
use uuid::Uuid;

use super::actions::MAX_SWISS_ROUNDS;
use super::{notice, schedule, swiss};

/// A contest that has just started, with no pairings yet.
fn contest(format: &str, entrants: u32, rounds: Option<u32>) -> Contest {
    let entrant = |number| {
        let player = json!({ "id": Uuid::nil(), "name": "", "bot": true });
        json!({ "number": number, "name": "", "players": { "angel": player, "devil": player } })
    };
    let mut contest: Contest = from_value(json!({
        "id": Uuid::nil(), "name": "", "stage": "running", "format": format, "rounds": rounds, "seed": entrants,
        "scoring": "nearness", "rules": Rules::default(), "clock": Clock::default(), "opening": 0, "wait_ms": 1000, "entered": entrants,
        "created_at": Timestamp::from_unix_ms(0), "entrants": Vec::from_iter((1..=entrants).map(entrant)), "pairings": [],
    }))
    .unwrap();
    contest.info.rounds = Some(swiss::rounds(&contest));
    contest
}

/// From words such as "angel escaped 20", or "live". A further number is its nearness.
fn leg(words: &str) -> Leg {
    let mut leg = json!({ "match": Uuid::nil() });
    if let [winner, reason, plies, ref nearness @ ..] = words.split(' ').collect::<Vec<_>>()[..] {
        leg["outcome"] = json!({ "winner": winner, "reason": reason });
        leg["plies"] = plies.parse::<u32>().unwrap().into();
        leg["nearness"] = nearness.first().map(|it| it.parse::<u64>().unwrap()).into();
    }
    from_value(leg).unwrap()
}

const FIRST_WINS: &[&str] = &["angel escaped 9", "devil trapped 9"];
const DRAWN: &[&str] = &["angel survived 9", "angel survived 9"];
const SECOND_ABSENT: &[&str] = &["angel forfeit 0", "devil forfeit 0"];

/// A second entrant of 0 is a bye.
fn with(mut contest: Contest, pairings: &[(u32, u32, &[&str])]) -> Contest {
    for (round, &(first, second, legs)) in (1..).zip(pairings) {
        let mut pairing = Pairing::new(round, 1, first, Some(second).filter(|&it| it > 0));
        pairing.legs = legs.iter().map(|words| leg(words)).collect();
        contest.pairings.push(pairing);
    }
    contest.scored()
}

fn withdraw(contest: &mut Contest, number: u32, at: i64) {
    let entrant = contest.entrants.iter_mut().find(|entrant| entrant.number == number).unwrap();
    entrant.withdrawn_at.get_or_insert(Timestamp::from_unix_ms(at));
}

/// Each entrant's number, rank, points, tie-break and legs won.
fn table(contest: &Contest) -> Vec<(u32, u32, f64, f64, u32)> {
    let rows = contest.entrants.iter().map(|entrant| (entrant.number, entrant.standing));
    rows.map(|(number, it)| (number, it.rank, it.points, it.tiebreak, it.legs_won)).collect()
}

#[test]
fn a_pairing_goes_by_legs_then_forfeits_then_margin() {
    for (legs, winner, by) in [
        (["angel escaped 90", "devil trapped 90"], Some(1), Ground::Sweep),
        (["devil trapped 9", "angel forfeit 0"], Some(2), Ground::Sweep),
        (["angel escaped 20", "angel escaped 22"], Some(1), Ground::Margin),
        (["devil trapped 20", "devil trapped 22"], Some(2), Ground::Margin),
        (["devil confined 80", "devil trapped 41"], Some(1), Ground::Margin),
        (["angel survived 80", "angel resigned 12"], Some(2), Ground::Margin),
        (["devil confined 44 90", "devil confined 44 70"], Some(1), Ground::Nearness),
        (["devil confined 44 70", "devil confined 44 90"], Some(2), Ground::Nearness),
        (["angel survived 80 90", "angel survived 80 70"], Some(1), Ground::Nearness),
        (["angel escaped 22 90", "angel escaped 20 70"], Some(2), Ground::Margin),
        (["devil confined 44 70", "devil confined 44 70"], None, Ground::Draw),
        (["angel survived 80", "angel survived 80 70"], None, Ground::Draw),
        (["angel adjudicated 3", "angel escaped 20"], None, Ground::Draw),
        (["devil resigned 0", "devil forfeit 1"], Some(1), Ground::Forfeit),
        (["angel forfeit 0", "devil forfeit 1"], Some(1), Ground::Forfeit),
        (["angel forfeit 0", "angel forfeit 0"], None, Ground::Forfeit),
    ] {
        let contest = with(contest("round_robin", 2, None), &[(1, 2, &legs)]);
        assert_eq!(contest.pairings[0].verdict, Some(Verdict::new(winner, by)), "{legs:?}");
    }
}

#[test]
fn a_contest_of_the_old_scoring_keeps_its_draws_and_its_byes() {
    let mut contest = contest("swiss", 3, None);
    contest.info.scoring = Scoring::Length;
    withdraw(&mut contest, 3, 0);
    let contest = with(contest, &[(1, 2, &["devil confined 44 90", "devil confined 44 70"]), (3, 0, &[])]);
    assert_eq!(table(&contest), [(3, 1, 1.0, 0.0, 0), (1, 2, 0.5, 0.5, 1), (2, 2, 0.5, 0.5, 1)]);
}

#[test]
fn a_bye_scores_only_for_one_who_plays_and_stays() {
    let scores = |stage, has_withdrawn, then: &[&str]| {
        let mut contest = contest("swiss", 3, None);
        contest.info.stage = stage;
        if has_withdrawn {
            withdraw(&mut contest, 3, 0);
        }
        with(contest, &[(3, 0, &[]), (1, 2, DRAWN), (1, 3, then)]).pairings[0].verdict.unwrap().points(3)
    };
    assert_eq!(scores(ContestStage::Running, false, &[]), 1.0, "it may yet come");
    assert_eq!(scores(ContestStage::Ended, false, &[]), 0.0);
    assert_eq!(scores(ContestStage::Running, false, SECOND_ABSENT), 0.0);
    assert_eq!(scores(ContestStage::Ended, false, &["angel forfeit 0", "angel forfeit 0"]), 0.0);
    assert_eq!(scores(ContestStage::Ended, false, &["devil forfeit 1", "angel forfeit 0"]), 1.0, "it won both");
    assert_eq!(scores(ContestStage::Ended, false, FIRST_WINS), 1.0);
    assert_eq!(scores(ContestStage::Ended, true, FIRST_WINS), 0.0);
}

#[test]
fn a_ruling_takes_the_place_of_what_was_played() {
    for (ruling, points) in [
        (Some(Ruling::Second), [0.0, 1.0]),
        (Some(Ruling::Draw), [0.5, 0.5]),
        (Some(Ruling::Neither), [0.0, 0.0]),
        (None, [1.0, 0.0]),
    ] {
        let mut contest = with(contest("round_robin", 2, None), &[(1, 2, FIRST_WINS)]);
        contest.pairings[0].ruling = ruling;
        let contest = contest.scored();
        let standings = [1, 2].map(|number| contest.entrant(number).unwrap().standing);
        assert_eq!(standings.map(|it| it.points), points);
        assert_eq!(standings[0].legs_won, if ruling.is_some() { 0 } else { 2 });
    }
}

#[test]
fn nobody_scores_for_half_a_pairing_or_when_both_are_absent() {
    for legs in [&["angel escaped 9"][..], &["angel escaped 9", "live"], &["angel forfeit 0", "angel forfeit 0"]] {
        let contest = with(contest("round_robin", 2, None), &[(1, 2, legs)]);
        assert_eq!(table(&contest), [(1, 1, 0.0, 0.0, 0), (2, 1, 0.0, 0.0, 0)], "{legs:?}");
    }
}

#[test]
fn a_walkover_stays_with_one_who_withdraws_later() {
    let mut contest = contest("round_robin", 3, None);
    withdraw(&mut contest, 2, 10);
    withdraw(&mut contest, 1, 20);
    let contest = with(contest, &[(1, 2, &[]), (2, 3, &["angel escaped 9"]), (1, 3, &["live"])]);
    let verdicts: Vec<_> = contest.pairings.iter().map(|pairing| pairing.verdict).collect();
    let forfeit = |winner| Some(Verdict::new(Some(winner), Ground::Forfeit));
    assert_eq!(verdicts, [forfeit(1), forfeit(3), None]);
}

#[test]
fn ties_are_broken_by_the_strength_of_opponents() {
    let results = [(1, 2, FIRST_WINS), (3, 4, FIRST_WINS), (2, 4, DRAWN), (5, 0, &[])];
    assert_eq!(
        table(&with(contest("round_robin", 5, None), &results)),
        [(1, 1, 1.0, 0.5, 2), (3, 1, 1.0, 0.5, 2), (2, 3, 0.5, 0.25, 1), (4, 3, 0.5, 0.25, 1), (5, 5, 0.0, 0.0, 0)]
    );
    let results = [(1, 2, FIRST_WINS), (3, 4, FIRST_WINS), (5, 0, &[]), (2, 5, DRAWN)];
    assert_eq!(
        table(&with(contest("swiss", 5, None), &results)),
        [(5, 1, 1.5, 0.5, 1), (1, 2, 1.0, 0.5, 2), (3, 3, 1.0, 0.0, 2), (2, 4, 0.5, 2.5, 1), (4, 5, 0.0, 1.0, 0)]
    );
}

/// Plays a contest out with random results, checking each draw. Before a draw, one entrant leaves with chance `leaving`.
fn play_out(mut contest: Contest, leaving: f64) -> Contest {
    let dice = &mut Pcg64Mcg::seed_from_u64(contest.info.seed.unwrap());
    let results = ["angel escaped 20", "angel escaped 30", "devil trapped 9"].map(leg);
    let (mut met, mut rested) = (HashSet::new(), Vec::new());
    loop {
        let staying = contest.entrants.iter().filter(|entrant| entrant.withdrawn_at.is_none());
        let mut field: Vec<u32> = staying.map(|entrant| entrant.number).collect();
        field.sort();
        let mut pairings = Vec::new();
        if contest.info.format == ContestFormat::Swiss {
            pairings = swiss::next_round(&contest, &HashSet::new());
        } else if contest.pairings.is_empty() {
            pairings = draw::round_robin(&contest);
        }
        if pairings.is_empty() {
            return contest;
        }
        for round in pairings.chunk_by(|a, b| a.round == b.round) {
            let mut seated: Vec<u32> = round.iter().flat_map(Pairing::entrants).collect();
            seated.sort();
            assert_eq!(seated, field, "everyone is in a round once");
            assert_eq!(round.len(), field.len().div_ceil(2), "a round has one bye at most");
            assert!(round.iter().map(|pairing| pairing.number).eq(1..=round.len() as u32));
        }
        for pairing in &mut pairings {
            if let Some(second) = pairing.second {
                assert!(met.insert((pairing.first.min(second), pairing.first.max(second))), "a rematch: {pairing:?}");
                pairing.legs = [0; 2].map(|_| *results.choose(dice).unwrap()).into();
            } else {
                let all_have_rested = field.iter().all(|entrant| rested.contains(entrant));
                assert!(all_have_rested || !rested.contains(&pairing.first), "a second bye: {pairing:?}");
                rested.push(pairing.first);
            }
        }
        contest.pairings.extend(pairings);
        if dice.random_bool(leaving) {
            withdraw(&mut contest, *field.choose(dice).unwrap(), 0);
        }
        contest = contest.scored();
    }
}

fn rounds_played(contest: &Contest) -> u32 {
    contest.pairings.last().unwrap().round
}

#[test]
fn in_a_round_robin_of_2_to_64_everyone_meets_once() {
    for entrants in 2..=64 {
        let contest = play_out(contest("round_robin", entrants, None), 0.0);
        let meetings = contest.pairings.iter().filter(|pairing| pairing.second.is_some()).count() as u32;
        assert_eq!(meetings, entrants * (entrants - 1) / 2);
        assert_eq!(rounds_played(&contest), entrants.next_multiple_of(2) - 1);
    }
}

#[test]
fn a_swiss_of_2_to_64_has_no_rematch_and_shares_its_byes() {
    for entrants in 2..=64 {
        let usual = play_out(contest("swiss", entrants, None), 0.0);
        assert_eq!(rounds_played(&usual), entrants.next_power_of_two().ilog2(), "{entrants} entrants");
        let longest = play_out(contest("swiss", entrants, Some(MAX_SWISS_ROUNDS)), 0.0);
        let all_meet = entrants.next_multiple_of(2) - 1;
        assert_eq!(rounds_played(&longest), MAX_SWISS_ROUNDS.min(all_meet), "{entrants} entrants");
        play_out(contest("swiss", entrants, Some(MAX_SWISS_ROUNDS)), 0.5);
    }
}

#[test]
fn a_small_swiss_plays_all_its_rounds_whatever_the_results() {
    for (entrants, rounds) in [(5, 4), (6, 4), (6, 5), (7, 6), (8, 7), (10, 7)] {
        for seed in 0..30 {
            let mut contest = contest("swiss", entrants, Some(rounds));
            contest.info.seed = Some(seed);
            let played = play_out(contest, 0.0);
            assert_eq!((rounds_played(&played), notice(&played)), (rounds, None), "{entrants} entrants, seed {seed}");
        }
    }
}

#[test]
fn a_swiss_says_so_when_it_has_more_rounds_than_opponents() {
    let planned = contest("swiss", 4, Some(5));
    assert!(notice(&planned).unwrap().starts_with("Only 3 of the 5 rounds can be played"));
    let mut played = play_out(planned, 0.0);
    played.info.stage = ContestStage::Ended;
    assert!(notice(&played).unwrap().starts_with("Only 3 of the 5 rounds could be played"));
    played.pairings.truncate(2);
    assert_eq!(notice(&played), None, "the host ended it");
}

#[test]
fn swiss_leaders_meet_and_the_last_rests() {
    let contest =
        with(contest("swiss", 5, Some(5)), &[(1, 2, FIRST_WINS), (3, 4, DRAWN), (1, 3, FIRST_WINS), (5, 0, &[])]);
    let pairs: Vec<_> =
        swiss::next_round(&contest, &HashSet::new()).iter().map(|pairing| (pairing.first, pairing.second)).collect();
    // The standings are 1, 5, 3, 4, 2. If 2 rested and 1 met 5, then 3 and 4 would meet again.
    assert_eq!(pairs, [(1, Some(4)), (5, Some(3)), (2, None)]);
}

#[test]
fn an_absentee_sits_out_a_swiss_round_that_can_do_without_it() {
    let contest = with(contest("swiss", 4, Some(3)), &[(1, 2, SECOND_ABSENT), (3, 4, DRAWN)]);
    let seated = |absent: &[u32]| -> HashSet<u32> {
        swiss::next_round(&contest, &absent.iter().copied().collect()).iter().flat_map(Pairing::entrants).collect()
    };
    assert_eq!(seated(&[2]), HashSet::from([1, 3, 4]));
    assert_eq!(seated(&[1, 2]), HashSet::from([1, 2, 3, 4]));
}

fn due(contest: &Contest, offline: &[u32]) -> Vec<(u32, u32)> {
    let absent = schedule::absentees(contest, &offline.iter().copied().collect());
    schedule::due(contest, &absent, &HashSet::new())
        .iter()
        .map(|pairing| (pairing.first, pairing.second.unwrap()))
        .collect()
}

#[test]
fn an_entrant_has_one_board_and_stays_for_the_second_leg() {
    let pairings = [(1, 2, &["live"][..]), (1, 3, &[]), (3, 5, &[]), (3, 4, &["angel escaped 9"]), (5, 6, &[])];
    assert_eq!(due(&with(contest("round_robin", 6, None), &pairings), &[1, 2, 3, 4, 5, 6]), [(3, 4), (5, 6)]);
}

#[test]
fn an_absentee_is_left_for_last_and_then_met_by_all_at_once() {
    let after =
        |legs| with(contest("round_robin", 4, None), &[(1, 4, SECOND_ABSENT), (2, 4, &[]), (3, 4, &[]), (2, 3, legs)]);
    assert_eq!(due(&after(&[]), &[4]), [(2, 3)]);
    assert_eq!(due(&after(DRAWN), &[4]), [(2, 4), (3, 4)]);
    assert_eq!(due(&after(DRAWN), &[]), [(2, 4)], "once it is back, it has one board like anyone");
}

#[test]
fn whoever_comes_and_goes_a_round_robin_is_played_out() {
    for entrants in 2..=12 {
        let dice = &mut Pcg64Mcg::seed_from_u64(entrants.into());
        let mut contest = contest("round_robin", entrants, None);
        contest.pairings = draw::round_robin(&contest);
        contest = contest.scored();
        while contest.pairings.iter().any(|pairing| pairing.verdict.is_none()) {
            let absent = (1..=entrants).filter(|_| dice.random_bool(0.3)).collect();
            let due: Vec<_> =
                schedule::due(&contest, &absent, &HashSet::new()).iter().map(|it| (it.round, it.number)).collect();
            for pairing in contest.pairings.iter_mut().filter(|it| due.contains(&(it.round, it.number))) {
                pairing.legs.push(leg("live"));
            }
            let mut legs = contest.pairings.iter_mut().flat_map(|pairing| &mut pairing.legs);
            *legs.find(|leg| leg.outcome.is_none()).expect("something is being played") = leg("angel escaped 9");
            contest = contest.scored();
        }
    }
}
