use angel_protocol::{BySide, Rules};
use serde_json::{Value as Json, json};

use super::*;
use crate::random::{any_move, dice};
use crate::testing::{Minimax, SMALL_GAMES, rules};

const EVERYTHING: Question = Question {
    limits: Limits { work: 10 * WORK_PER_SECOND, memory: 64 << 20, threads: 1 },
    moves: true,
    least_rounds: true,
    proof: true,
};
const PROOF: Question = Question { moves: false, least_rounds: false, ..EVERYTHING };

fn ask(text: &str, question: Question) -> Solution {
    solve(&Position::new(rules(text)), &question, &Meter::default())
}

fn after(position: &Position, plies: &[Cell]) -> Position {
    Position::after(*position.rules(), &[position.moves(), plies].concat()).unwrap()
}

/// Every position of a random game but the last.
fn random_positions(rules: Rules, seed: u64) -> Vec<Position> {
    let next = |position: &Position| Some(after(position, &[any_move(position, &mut dice(seed, position.ply()))]));
    let game =
        std::iter::successors(Some(Position::new(rules)), |position| position.turn().and_then(|_| next(position)));
    game.filter(|position| position.turn().is_some()).collect()
}

#[test]
fn the_winner_each_move_and_the_line_agree_with_minimax_under_every_kind_of_rule() {
    let mut wins = BySide::<u32>::default();
    for game in SMALL_GAMES {
        let mut minimax = Minimax::default();
        let mut winner_of = |position: &Position| match minimax.wins(Side::Angel, position, position.rounds_left()) {
            true => Side::Angel,
            false => Side::Devil,
        };
        for position in (0..4).flat_map(|seed| random_positions(rules(&format!("{{{game}}}")), seed)) {
            let solution = solve(&position, &EVERYTHING, &Meter::default());
            let case = format!("{game} {:?} {solution:?}", position.moves());
            let Some(winner) = solution.winner else {
                assert!(game.contains("planes") && position.ply() == 0, "{case}");
                continue;
            };
            wins[winner] += 1;
            assert_eq!(winner, winner_of(&position), "{case}");
            assert_eq!(winner, winner_of(&after(&position, &solution.line)), "{case}");
            assert_eq!(solution.method == Method::Zones, solution.uncovered.is_some());
            let MoveValues { each, others } = solution.moves.unwrap();
            for MoveValue { at, winner } in &each {
                assert_eq!(*winner, Some(winner_of(&after(&position, &[*at]))), "{at}: {case}");
            }
            if solution.method == Method::Facts {
                assert_eq!(solution.certificate.unwrap().check().unwrap().winner, winner, "{case}");
                assert!(after(&position, &solution.line).outcome().is_some(), "{case}");
                let unlisted = position.angel_moves().filter(|&cell| each.iter().all(|value| value.at != cell));
                for cell in unlisted {
                    assert_eq!(others, Some(winner_of(&after(&position, &[cell]))), "{cell}: {case}");
                }
            }
        }
    }
    assert!(wins.angel > 30 && wins.devil > 30, "{wins:?}");
}

#[test]
fn every_position_of_longer_games_has_a_certificate_whoever_starts() {
    for first in Side::BOTH {
        for fields in [r#""power":1,"escape":6,"rounds":9"#, r#""power":[2,1],"blocks":3,"escape":6,"rounds":5"#] {
            for position in random_positions(rules(&format!(r#"{{{fields},"first":"{first}"}}"#)), 1) {
                let solution = solve(&position, &PROOF, &Meter::default());
                let claim = solution.certificate.unwrap().check().unwrap();
                assert_eq!((Some(claim.winner), &claim.moves[..]), (solution.winner, position.moves()));
            }
        }
    }
}

#[test]
fn the_least_rounds_are_found_whatever_rounds_the_rules_give() {
    let least = |angel: &str, escape: u32| {
        let text = json!({ "power": 1, "angel": angel, "escape": escape, "rounds": escape }).to_string();
        let LeastRounds { rounds, never, .. } =
            ask(&text, Question { least_rounds: true, ..PROOF }).least_rounds.unwrap();
        assert_eq!(never, rounds.is_none());
        rounds
    };
    assert_eq!([2, 6, 7, 8, 9].map(|escape| least("free", escape)), [2, 6, 8, 10, 12].map(Some));
    assert_eq!([4, 5].map(|escape| least("northbound", escape)), [Some(4), None]);
    assert_eq!([5, 6, 7].map(|escape| least("never_south", escape)), [Some(6), Some(9), None]);
    assert_eq!([7, 8, 9].map(|escape| least("outward", escape)), [Some(8), Some(10), None]);
    let cracked = ask(r#"{"power":1,"hits":2,"escape":3,"rounds":5}"#, Question { least_rounds: true, ..PROOF });
    assert_eq!((cracked.method, cracked.least_rounds.unwrap().rounds), (Method::Zones, Some(3)));
}

#[test]
fn a_hold_without_end_is_proved_by_steps_that_cite_each_other() {
    let solution = ask(r#"{"power":1,"angel":"never_south","escape":7,"rounds":100000}"#, PROOF);
    assert_eq!((solution.winner, solution.for_ever), (Some(Side::Devil), true));
    assert_eq!(solution.certificate.unwrap().check().unwrap().rounds, None);
    assert_eq!(ask(r#"{"power":1,"escape":8,"rounds":100000}"#, PROOF).rounds, Some(10));
}

#[test]
fn a_search_that_is_stopped_says_why_and_names_no_winner() {
    let stopped = |text, limits, meter: &Meter| {
        let solution = solve(&Position::new(rules(text)), &Question { limits, ..EVERYTHING }, meter);
        assert_eq!((solution.winner, &solution.line[..], &solution.certificate), (None, &[][..], &None));
        assert_eq!(meter.work(), solution.work);
        assert!(solution.work < 20_000_000);
        solution.stopped
    };
    for text in [r#"{"power":1,"escape":12,"rounds":30}"#, "classic"] {
        let plenty = Limits { work: u64::MAX, memory: usize::MAX, threads: 2 };
        assert_eq!(stopped(text, Limits { work: 100_000, ..plenty }, &Meter::default()), Some(Stop::Work));
        assert_eq!(stopped(text, Limits { memory: 300_000, ..plenty }, &Meter::default()), Some(Stop::Memory));
        let meter = Meter::default();
        meter.call_off();
        assert_eq!(stopped(text, plenty, &meter), Some(Stop::CalledOff));
    }
}

#[test]
fn one_thread_always_gives_the_same_answer_and_several_give_a_sound_one() {
    assert_eq!(ask("vigil", EVERYTHING), ask("vigil", EVERYTHING));
    for (preset, winner) in [("duel", Side::Angel), ("king", Side::Devil), ("narrow", Side::Devil)] {
        let solution = ask(preset, Question { limits: Limits { threads: 4, ..PROOF.limits }, ..PROOF });
        assert_eq!(solution.certificate.unwrap().check().unwrap().winner, winner);
    }
}

fn proof_of(text: &str) -> Json {
    json!(ask(text, PROOF).certificate.unwrap())
}

fn flaw(proof: &Json, path: &str, damage: impl FnOnce(&mut Json)) -> Option<String> {
    let mut proof = proof.clone();
    damage(proof.pointer_mut(path).expect(path));
    serde_json::from_value::<Certificate>(proof).unwrap().check().err().map(|flaw| flaw.to_string())
}

#[test]
fn a_certificate_proves_nothing_about_other_rules_or_another_position() {
    let (hers, his) = (proof_of("sprint"), proof_of("guard"));
    let with = |proof: &Json, path: &str, value: Json| flaw(proof, path, |old| *old = value).expect(path);
    assert_eq!(with(&hers, "/rules/rounds", json!(7)), "the conclusion: she needs 8 rounds, and has fewer");
    assert_eq!(with(&his, "/rules/rounds", json!(10)), "the conclusion: it cites a hold that ends too soon");
    assert_eq!(with(&his, "/certificate", json!(3)), "this certificate needs a newer version of Angel");
    for (field, value) in [("escape", json!(8)), ("blocks", json!(2)), ("angel", json!("outward")), ("hits", json!(2))]
    {
        with(&hers, &format!("/rules/{field}"), value);
    }
    for (field, value) in [("escape", json!(7)), ("power", json!(2)), ("devil", json!("nice"))] {
        with(&his, &format!("/rules/{field}"), value);
    }
    with(&his, "/moves", json!([[50, 50], [1, 1], [50, 51]]));
    with(&hers, "/moves", json!([[50, 50], [1, 0]]));
    with(&his, "/winner", json!("angel"));
    with(&hers, "/winner", json!("devil"));
}

#[test]
fn damage_to_any_step_is_found() {
    let drop_last = |list: &mut Json| drop(list.as_array_mut().unwrap().pop());
    for hers in [proof_of("sprint"), proof_of(r#"{"power":2,"blocks":3,"escape":4,"rounds":2}"#)] {
        for nth in 0..hers["escapes"].as_array().unwrap().len() {
            let step = format!("/escapes/{nth}");
            assert!(
                flaw(&hers, &format!("{step}/parts"), |parts| drop(parts.as_array_mut().unwrap().remove(0))).is_some()
            );
            assert!(flaw(&hers, &format!("{step}/at/0"), |x| *x = json!(x.as_i64().unwrap() + 100)).is_some());
        }
    }
    let his = proof_of("guard");
    for (nth, step) in his["holds"].as_array().unwrap().iter().enumerate() {
        let path = |field| format!("/holds/{nth}/{field}");
        let more = |blocked: &mut Json| blocked.as_array_mut().unwrap().extend([json!([30, 30]), json!([31, 31])]);
        assert!(flaw(&his, &path("blocked"), more).is_some());
        assert!(flaw(&his, &path("rounds"), |rounds| *rounds = Json::Null).is_some());
        assert!(step["rounds"] == 0 || flaw(&his, &path("parts"), drop_last).is_some());
    }
}

#[test]
fn a_small_certificate_cannot_ask_for_endless_work() {
    let step = json!({ "at": [0, 0], "blocked": vec![[2, 2]; 100_000], "rounds": 0, "parts": [] });
    let cite = |[x, y]: [i32; 2]| json!({ "to": [x, y], "step": 0, "mirror": 0 });
    let mut steps = vec![step];
    let walls = [[2, 2], [0, 1], [1, 1], [2, 1], [2, 0], [2, -1], [1, -1], [0, -1]];
    steps.resize(3000, json!({ "at": [1, 0], "blocked": walls, "rounds": 1, "parts": [cite([0, 0])] }));
    assert!(flaw(&proof_of("guard"), "/holds", |holds| *holds = json!(steps)).unwrap().contains("too large to check"));
}

#[test]
fn a_step_of_hers_may_not_cite_itself_nor_use_a_mirror_that_she_lacks() {
    let circular = json!([{ "at": [0, 0], "plies": 1, "parts": [{ "step": 0, "mirror": 0 }] }]);
    assert_eq!(
        flaw(&proof_of("sprint"), "/escapes", |steps| *steps = circular).unwrap(),
        "step 0: it cites no earlier step"
    );
    let upside_down = flaw(&proof_of("sidestep"), "/conclusion/mirror", |mirror| *mirror = json!(2));
    assert_eq!(upside_down.unwrap(), "the conclusion: its mirror does not preserve her moves");
}

#[test]
fn from_a_setup_the_winner_agrees_with_minimax_and_the_certificate_says_where_it_starts() {
    let mut wins = BySide::<u32>::default();
    for game in SMALL_GAMES.iter().filter(|game| !game.contains("planes")) {
        for played in (0..4).flat_map(|seed| random_positions(rules(&format!("{{{game}}}")), seed)) {
            let position = Position::set_up(*played.rules(), Some(&played.to_setup())).unwrap();
            let solution = solve(&position, &PROOF, &Meter::default());
            let escapes = Minimax::default().wins(Side::Angel, &position, position.rounds_left());
            let winner = if escapes { Side::Angel } else { Side::Devil };
            assert_eq!(solution.winner, Some(winner), "{game} {}", played.to_setup());
            wins[winner] += 1;
            if let Some(certificate) = solution.certificate {
                assert_eq!(certificate.check().unwrap().setup.as_ref(), position.setup());
                assert_eq!(json!(certificate)["certificate"], if position.setup().is_some() { 2 } else { 1 });
            }
        }
    }
    assert!(wins.angel > 30 && wins.devil > 30, "{wins:?}");
}

#[test]
fn a_certificate_proves_nothing_of_another_setup() {
    let position = Position::set_up(rules("king"), Some(&"a12,0r3".parse().unwrap())).unwrap();
    let mut proof = json!(solve(&position, &PROOF, &Meter::default()).certificate.unwrap());
    proof["setup"] = json!("a0,0r3");
    assert!(serde_json::from_value::<Certificate>(proof).unwrap().check().is_err());
}
