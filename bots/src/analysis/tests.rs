//! The analysis against brute force, which asks the referee about every ply.

use std::collections::BTreeSet;

use angel_protocol::{BySide, Clock, Match, Player, Reach, Rules, Summary, Timestamp};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::random::any_move;
use crate::solver::{Question, solve};
use crate::testing::{Minimax, SMALL_GAMES, duel, winner};

const ANGELS: [&str; 5] = ["free", "northbound", "never_south", "outward", "orthogonal"];

fn rules(fields: &str) -> Rules {
    format!("{{{fields}}}").parse().unwrap()
}

/// The angel resigns if the moves leave the match open.
fn record(rules: Rules, moves: &[Cell]) -> Record {
    let mut game = game(rules, moves);
    let _ = game.resign(Side::Angel, Timestamp::from_unix_ms(0));
    game.record()
}

/// Ply n takes n + 1 ms.
fn game(rules: Rules, moves: &[Cell]) -> Match {
    let now = Timestamp::from_unix_ms(0);
    let mut summary = Summary::new(Default::default(), rules, Clock::default(), now);
    summary.players = BySide::from_fn(|side| Some(Player::new(Default::default(), side.to_string(), true)));
    let mut game = Match::new(summary, &[]).unwrap();
    for (ply, &at) in (0..).zip(moves) {
        game.play(rules.side_of(ply), ply, at, u64::from(ply) + 1, now).unwrap();
    }
    game
}

fn play_out(rules: Rules, mut choose: impl FnMut(&Position) -> Cell) -> Vec<Cell> {
    let mut position = Position::new(rules);
    while position.turn().is_some() {
        position.play(choose(&position)).unwrap();
    }
    position.moves().to_vec()
}

fn random_game(rules: Rules, dice: &mut Pcg64Mcg) -> Vec<Cell> {
    play_out(rules, |position| any_move(position, dice))
}

/// A devil who rings her in at a distance, with the odd random ply, against a random angel.
fn ringed_game(rules: Rules, dice: &mut Pcg64Mcg) -> Vec<Cell> {
    let inner = dice.random_range(1..=2);
    let square = Rules::try_from({
        let mut spec = *rules;
        (spec.power, spec.angel) = (angel_protocol::Power::Even(inner + rules.max_power()), Rules::default().angel);
        spec
    });
    let ring: Vec<_> = Reach::new(&square.unwrap(), rules.origin()).cells().filter(|c| c.radius() > inner).collect();
    play_out(rules, |position| {
        let open: Vec<_> = ring.iter().copied().filter(|&cell| position.check(cell).is_ok()).collect();
        match open.choose(dice) {
            Some(&cell) if position.turn() == Some(Side::Devil) && dice.random_bool(0.9) => cell,
            _ => any_move(position, dice),
        }
    })
}

fn cells(list: &[(i32, i32)]) -> Vec<Cell> {
    list.iter().map(|&(x, y)| Cell::new(x, y)).collect()
}

fn ring(radius: i32) -> Vec<Cell> {
    let side = |n| [(n, radius), (radius, -n), (-n, -radius), (-radius, n)];
    cells(&(-radius..radius).flat_map(side).collect::<Vec<_>>())
}

/// The angel steps to and fro while the devil plays his blocks.
fn idling(rules: Rules, blocks: Vec<Cell>) -> Vec<Cell> {
    let (mut moves, mut away) = (Vec::new(), 0);
    for block in blocks {
        if rules.side_of(moves.len() as u32) == Side::Angel {
            away = 1 - away;
            moves.push(rules.cell([away, 0, 0]));
        }
        moves.push(block);
    }
    moves
}

/// All that she can get to, or `None` if that includes the line or a cell beyond every block.
fn region(position: &Position) -> Option<BTreeSet<Cell>> {
    let rules = position.rules();
    let beyond = position.blocked().map(Cell::radius).max().unwrap_or(0) + 1;
    let (mut region, mut next) = (BTreeSet::new(), vec![position.angel()]);
    while let Some(from) = next.pop() {
        if from.radius() >= rules.escape.unwrap_or(beyond) {
            return None;
        }
        if region.insert(from) {
            let open = |&to: &Cell| rules.allows_jump(from, to) && !position.is_blocked(to);
            next.extend(Reach::new(rules, from).cells().filter(open));
        }
    }
    Some(region)
}

#[test]
fn sealing_agrees_with_a_flood_of_every_position() {
    let games = [
        r#""power":1,"blocks":6,"rounds":9"#,
        r#""power":1,"blocks":26,"rounds":3"#,
        r#""power":1,"blocks":5,"rounds":9,"escape":3,"first":"angel""#,
        r#""power":1,"blocks":8,"rounds":9,"escape":5,"devil":"gentle""#,
        r#""power":[1,2],"blocks":24,"rounds":5"#,
        r#""power":1,"blocks":12,"hits":2,"rounds":8"#,
        r#""power":2,"blocks":30,"rounds":4,"escape":4,"devil":"nice""#,
        r#""power":1,"dimensions":3,"blocks":90,"rounds":2"#,
    ];
    let mut dice = Pcg64Mcg::seed_from_u64(1);
    for angel in ANGELS {
        let (mut roomy, mut open) = (0, 0);
        for game in games.iter().cycle().take(6 * games.len()) {
            let rules = rules(&format!(r#"{game},"angel":"{angel}""#));
            let moves = ringed_game(rules, &mut dice);
            let moves = &moves[..dice.random_range(moves.len() / 2..=moves.len())];
            let (seal, sizes) = seal::find(&mut Board::new(&Position::after(rules, moves).unwrap()), seal::BUDGET);
            let mut position = Position::new(rules);
            for ply in 0..=moves.len() {
                let expected = region(&position);
                let size = sizes.get(moves.len() - ply).map(|&size| size as usize);
                assert_eq!(size, expected.as_ref().map(BTreeSet::len), "{rules:?} {moves:?} at {ply}");
                assert_eq!(seal.ply.is_some_and(|from| from as usize <= ply), expected.is_some());
                if seal.ply == Some(ply as u32) {
                    let row = |&[west, east]: &[Cell; 2]| (west.x..=east.x).map(move |x| Cell { x, ..west });
                    assert_eq!(Some(seal.region.iter().flat_map(row).collect()), expected);
                }
                moves.get(ply).inspect(|&&cell| position.play(cell).unwrap());
            }
            assert!(seal.exact);
            roomy += u32::from(seal.cells > 1);
            open += u32::from(seal.ply.is_none());
        }
        assert!(roomy > 0 && open > 0, "{angel}: {roomy} sealed with room to move, {open} open");
    }
}

#[test]
fn a_ring_seals_a_king_but_not_a_stronger_angel_nor_one_whose_line_is_inside() {
    let seal = |fields| {
        let rules = rules(fields);
        analyze(&record(rules, &idling(rules, ring(3)))).unwrap().seal
    };
    let king = seal(r#""power":1"#);
    assert_eq!((king.ply, king.exact, king.cells, king.region.len()), (Some(47), true, 25, 5));
    assert_eq!(seal(r#""power":1,"escape":3"#).ply, Some(47));
    assert_eq!(seal(r#""power":1,"escape":2"#).ply, None);
    assert_eq!(seal(r#""power":2"#).ply, None);
}

#[test]
fn blocks_at_the_edge_of_the_board_cost_the_flood_nothing() {
    let rules = rules(r#""power":1"#);
    let far = ring(2).into_iter().map(|cell| Cell::new(cell.x / 2 * Cell::LIMIT + cell.x % 2, cell.y * 499_999_999));
    let (seal, _) =
        seal::find(&mut Board::new(&Position::after(rules, &idling(rules, far.collect())).unwrap()), 10_000);
    assert_eq!((seal.ply, seal.exact), (None, true));
}

#[test]
fn a_flood_that_runs_out_of_work_says_so_and_keeps_what_it_proved() {
    let rules = rules(r#""power":1,"rounds":500"#);
    let moves = idling(rules, [ring(30), ring(3)].concat());
    let find = |budget| {
        let (seal, _) = seal::find(&mut Board::new(&Position::after(rules, &moves).unwrap()), budget);
        (seal.ply, seal.exact, seal.cells)
    };
    assert_eq!(find(100), (None, false, 0));
    assert_eq!(find(10_000), (Some(527), false, 25));
    assert_eq!(find(seal::BUDGET), (Some(479), true, 59 * 59));
}

#[test]
fn forced_endings_agree_with_minimax() {
    let mut dice = Pcg64Mcg::seed_from_u64(2);
    let mut blunders = BySide::<u32>::default();
    for game in SMALL_GAMES {
        let (rules, mut minimax) = (rules(game), BySide::<Minimax>::default());
        for _ in 0..20 {
            let record = record(rules, &random_game(rules, &mut dice));
            let analysis = analyze(&record).unwrap();
            let (moves, forced) = (&record.moves, analysis.forced.unwrap());
            let winner = record.summary.outcome.unwrap().winner.unwrap();
            let mut is_won = |moves: &[Cell]| {
                let position = Position::after(rules, moves).unwrap();
                minimax[winner].wins(winner, &position, position.rounds_left())
            };
            let (from, case) = (forced.ply as usize, format!("{game} {moves:?} {forced:?}"));
            assert!(forced.winner == winner && (from..=moves.len()).all(|ply| is_won(&moves[..ply])), "{case}");
            for Stretch { from, to, winner: value } in analysis.values {
                for ply in from as usize..=to as usize {
                    let expected = if is_won(&moves[..ply]) { winner } else { winner.other() };
                    assert!(value == Some(expected) || (value.is_none() && game.contains("planes")), "{ply}: {case}");
                }
            }
            for Mistake { ply, side, at, .. } in analysis.mistakes {
                let before = &moves[..ply as usize];
                assert_eq!(is_won(&[before, &[at]].concat()), side == winner, "{ply}: {case}");
                assert_eq!(is_won(&moves[..=ply as usize]), side != winner, "{ply}: {case}");
            }
            if !forced.exact {
                assert!(from == 1 && game.contains("planes"), "{case}");
            } else if from > 0 {
                let instead = forced.instead.expect(&case);
                assert_eq!((instead.ply as usize, instead.played, instead.wins), (from - 1, moves[from - 1], true));
                assert!(!is_won(&[&moves[..from - 1], &[instead.at]].concat()), "{case}");
                blunders[winner.other()] += 1;
            }
        }
    }
    assert!(blunders.angel > 10 && blunders.devil > 10, "{blunders:?}");
}

#[test]
fn the_board_says_what_the_referee_says_as_it_is_wound_back() {
    let mut dice = Pcg64Mcg::seed_from_u64(3);
    for devil in [r#""free""#, r#""nice""#, r#""gentle""#, r#"{"planes":2}"#] {
        for first in Side::BOTH {
            let game = r#""power":1,"dimensions":3,"blocks":3,"hits":2,"rounds":12,"escape":9"#;
            let rules = rules(&format!(r#"{game},"devil":{devil},"first":"{first}""#));
            let moves = random_game(rules, &mut dice);
            let mut board = Board::new(&Position::after(rules, &moves).unwrap());
            for ply in (0..moves.len()).rev() {
                board.seek(ply as u32);
                let position = Position::after(rules, &moves[..ply]).unwrap();
                assert_eq!(
                    (board.blocks_left(), board.rounds_left()),
                    (position.blocks_left(), position.rounds_left())
                );
                for cell in position.reach().cells().chain(moves.iter().copied()) {
                    let id = board.id(cell);
                    assert_eq!(
                        board.hits_left(id) > 0 && board.may_hit(id),
                        position.check_for(Side::Devil, cell).is_ok()
                    );
                }
            }
        }
    }
}

#[test]
fn a_step_into_a_pocket_is_found_though_the_rest_of_the_game_is_too_long_to_solve() {
    let rules = rules(r#""power":1"#);
    let pocket = cells(&[(2, -1), (2, 0), (2, 1), (1, 1), (1, -1), (0, 1), (0, -1)]);
    let mut moves = idling(rules, pocket);
    moves.extend(cells(&[(1, 0), (0, 0)]));
    let analysis = analyze(&record(rules, &moves)).unwrap();
    assert_eq!((analysis.seal.ply, analysis.seal.cells), (Some(15), 1));
    let forced = analysis.forced.unwrap();
    assert_eq!((forced.winner, forced.ply, forced.exact), (Side::Devil, 14, false));
    let instead = forced.instead.unwrap();
    assert_eq!((instead.ply, instead.played, instead.at.x, instead.wins), (13, Cell::new(1, 0), -1, false));
    let after = Position::after(rules, &[&moves[..13], &[instead.at]].concat()).unwrap();
    assert!(instead.rounds >= 3 && !Minimax::default().wins(Side::Devil, &after, 2), "{instead:?}");
}

#[test]
fn a_sealed_angel_is_lost_only_if_the_devil_has_time_to_fill_her_cage() {
    let forced = |rounds| {
        let rules = rules(&format!(r#""power":1,"rounds":{rounds}"#));
        let moves = idling(rules, ring(3));
        let mut board = Board::new(&Position::after(rules, &moves).unwrap());
        let (_, sizes) = seal::find(&mut board, seal::BUDGET);
        let last = Position::after(rules, &moves).unwrap();
        let values = Values::find(&mut Judge::new(&last, board, sizes), &Budget::of(0, &Meter::default()));
        values.winners().iter().position(|&winner| winner == Some(Side::Devil))
    };
    // She has made 23 moves and is to move. After 24 more, he has blocked the other 24 cells.
    assert_eq!((forced(48), forced(47)), (Some(46), None));
}

#[test]
fn a_win_that_is_thrown_away_after_she_is_sealed_in_is_marked() {
    let rules = rules(r#""power":1,"rounds":11"#);
    let cage = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (2, 1), (2, 0), (2, -1), (1, -1), (0, -1), (50, 50)];
    let mut moves = idling(rules, cells(&cage));
    moves.push(Cell::new(1, 0));
    let last = analyze(&record(rules, &moves)).unwrap().mistakes.pop().unwrap();
    assert_eq!((last.ply, last.side, last.at), (20, Side::Devil, Cell::new(1, 0)));
}

#[test]
fn a_resignation_in_an_open_game_was_not_forced() {
    assert_eq!(analyze(&record(rules(r#""power":20,"rounds":2"#), &cells(&[(1, 1)]))).unwrap().forced, None);
}

#[test]
fn the_chart_counts_the_moves_that_the_referee_lists() {
    let mut dice = Pcg64Mcg::seed_from_u64(4);
    for angel in ANGELS {
        for game in
            [r#""power":1,"blocks":2"#, r#""power":[3,2],"hits":2,"blocks":4"#, r#""power":[2,1,3],"dimensions":3"#]
        {
            let rules = rules(&format!(r#"{game},"angel":"{angel}","rounds":100"#));
            let record = record(rules, &random_game(rules, &mut dice));
            let chart = chart::draw(&mut Board::new(&Position::after(rules, &record.moves).unwrap()), &record.times);
            assert_eq!((chart.step, chart.estimated, chart.points.len()), (1, false, record.moves.len() + 1));
            let mut position = Position::new(rules);
            for (point, next) in chart.points.iter().zip(record.moves.iter().map(Some).chain([None])) {
                let expected = (position.ply(), position.angel_moves().count() as u64, position.angel().radius());
                assert_eq!((point.ply, point.moves, point.distance), expected, "{rules:?}");
                assert_eq!(point.spent_ms[rules.side_of(point.ply.saturating_sub(1))], u64::from(point.ply));
                next.inspect(|&&cell| position.play(cell).unwrap());
            }
        }
    }
}

#[test]
fn a_long_match_is_sampled_without_losing_its_end_or_any_thinking_time() {
    let rules = rules(r#""rounds":2000"#);
    let record = record(rules, &idling(rules, (0..1502).map(|x| Cell::new(x, 2)).collect()));
    let chart = chart::draw(&mut Board::new(&Position::after(rules, &record.moves).unwrap()), &record.times);
    let last = chart.points.last().unwrap();
    assert_eq!((chart.step, chart.points.len(), last.ply, last.moves), (8, 377, 3003, 20));
    assert_eq!(chart.points.iter().map(|point| point.spent_ms.angel + point.spent_ms.devil).sum::<u64>(), 3003 * 1502);
}

#[test]
fn eight_billion_moves_are_counted_and_only_an_outward_angels_are_estimated() {
    let analysis = |angel| {
        let rules = rules(&format!(r#""power":1000,"dimensions":3,"rounds":1,"angel":"{angel}""#));
        analyze(&record(rules, &[Cell::in_space(1, 1, 1), Cell::in_space(500, 0, 0)])).unwrap()
    };
    let free = analysis("free");
    assert_eq!((free.chart.points[1].moves, free.chart.estimated), (2001_u64.pow(3) - 2, false));
    assert_eq!((free.seal.ply, free.seal.exact, free.forced.unwrap().ply), (None, true, 0));
    let outward = analysis("outward").chart;
    let ball = 4.0 / 3.0 * std::f64::consts::PI * 500_f64.powi(3);
    assert!(outward.estimated && (outward.points[2].moves as f64 / (2001_f64.powi(3) - ball) - 1.0).abs() < 0.001);
}

#[test]
fn only_a_match_that_replays_is_analysed_and_only_until_that_is_called_off() {
    let mut record = record(Rules::default(), &cells(&[(1, 1), (0, 2)]));
    let meter = Meter::default();
    meter.call_off();
    assert_eq!(analyze_with(&record, &meter), Err(CannotAnalyze::CalledOff));
    assert_eq!(suggest_with(&record, Bot::named("random-devil").unwrap(), 0, &meter), Err(CannotAnalyze::CalledOff));
    record.moves[1] = Cell::new(1, 1);
    assert_eq!(analyze(&record).unwrap_err().to_string(), "ply 1 is illegal: (1, 1) is blocked");
}

#[test]
fn an_unfinished_match_and_one_resigned_when_won_have_their_values() {
    let (rules, moves) = (crate::testing::rules("guard"), cells(&[(50, 50), (1, 1), (50, 51)]));
    let (unfinished, resigned) =
        (analyze(&game(rules, &moves).record()).unwrap(), analyze(&record(rules, &moves)).unwrap());
    let stretch = |from, to, winner| Stretch { from, to, winner: Some(winner) };
    assert_eq!(unfinished.values, [stretch(0, 2, Side::Devil), stretch(3, 3, Side::Angel)]);
    let [mistake] = &unfinished.mistakes[..] else { panic!("one mistake") };
    assert_eq!((mistake.ply, mistake.side, mistake.rounds), (2, Side::Devil, 8));
    assert_eq!(mistake.cells, [mistake.at]);
    assert_eq!(unfinished.forced.map(|forced| (forced.winner, forced.ply)), Some((Side::Angel, 3)));
    assert_eq!((resigned.values, resigned.mistakes, resigned.forced), (unfinished.values, unfinished.mistakes, None));
}

#[test]
fn the_deciding_ply_is_found_in_games_between_bots() {
    for preset in ["king", "lax-fool", "outward", "sprint", "guard", "sidestep", "vigil", "duel"] {
        for (seed, skill) in (0..).zip(["sharp", "casual"]) {
            let end = duel(preset, &format!("{skill}-angel"), &format!("{skill}-devil"), seed);
            let analysis = analyze(&record(*end.rules(), end.moves())).unwrap();
            let forced = analysis.forced.unwrap();
            assert!(forced.exact && forced.winner == winner(&end), "{preset}, {skill}: {forced:?}");
            assert_eq!(forced.instead.map(|instead| instead.ply), forced.ply.checked_sub(1));
            assert_eq!(analysis.lost_from_start.is_some(), forced.ply == 0);
        }
    }
}

#[test]
fn a_devil_who_was_lost_from_the_start_is_shown_where_he_could_have_lasted_longer() {
    let rules = crate::testing::rules("sprint");
    let moves: Vec<_> = (1..=7).flat_map(|n| [Cell::new(50, n), Cell::new(n, n)]).collect();
    let lost = analyze(&record(rules, &moves)).unwrap().lost_from_start.unwrap();
    let resistance = lost.resistance.unwrap();
    assert_eq!((lost.loser, resistance.ply), (Side::Devil, 2));
    assert_eq!(resistance.rounds, Some(RoundsNeeded { played: 6, at: 7 }));
}

#[test]
fn an_angel_who_was_lost_from_the_start_is_shown_where_she_could_have_tested_him() {
    let end = duel("outward", "random-angel", "sharp-devil", 1);
    let lost = analyze(&record(*end.rules(), end.moves())).unwrap().lost_from_start.unwrap();
    let Resistance { ply, at, answers, .. } = lost.resistance.unwrap();
    let after = Position::after(*end.rules(), &[&end.moves()[..ply as usize], &[at]].concat()).unwrap();
    let values = solve(&after, &Question { moves: true, ..Question::default() }, &Meter::default()).moves.unwrap();
    let right = values.each.iter().filter(|value| value.winner == Some(Side::Devil)).count() as u32;
    assert_eq!((lost.loser, values.others, answers.unwrap().at), (Side::Angel, Some(Side::Angel), right));
}

#[test]
fn no_last_chance_comes_after_she_is_sealed_in() {
    let mut dice = Pcg64Mcg::seed_from_u64(5);
    let mut sealed = 0;
    for fields in [r#""power":1,"blocks":6,"rounds":40"#, r#""power":1,"blocks":8,"rounds":12,"escape":5,"hits":2"#] {
        for _ in 0..6 {
            let record = record(rules(fields), &ringed_game(rules(fields), &mut dice));
            let mut board = Board::new(record.replay().unwrap().position());
            let (seal, sizes) = seal::find(&mut board, seal::BUDGET);
            let last = Position::after(record.summary.rules, &record.moves).unwrap();
            let values = Values::find(&mut Judge::new(&last, board, sizes), &Budget::of(1_000_000, &Meter::default()));
            let instead = findings::forced(&values, &record, &seal).and_then(|forced| forced.instead);
            assert!(instead.zip(seal.ply).is_none_or(|(instead, sealed)| instead.ply < sealed), "{instead:?}");
            sealed += u32::from(seal.ply.is_some());
        }
    }
    assert!(sealed > 6);
}

#[test]
fn a_suggestion_is_a_legal_ply_or_a_clear_refusal() {
    let (angel, devil) = (Bot::named("random-angel").unwrap(), Bot::named("random-devil").unwrap());
    let moves = cells(&[(1, 1), (0, 2)]);
    let (resigned, survived) = (record(Rules::default(), &moves), record(rules(r#""rounds":1"#), &moves));
    for (ply, bot) in [(0, devil), (1, angel), (2, devil)] {
        let position = Position::after(Rules::default(), &moves[..ply]).unwrap();
        assert_eq!(position.check(suggest(&resigned, bot, ply as u32).unwrap()), Ok(()));
    }
    let refusal = |record, bot, ply| suggest(record, bot, ply).unwrap_err().to_string();
    assert_eq!(refusal(&resigned, angel, 0), "ply 0 is the devil's, but random-angel plays the angel");
    assert!(refusal(&resigned, angel, 3).starts_with("there is no ply 3 to play"));
    assert!(refusal(&survived, devil, 2).starts_with("there is no ply 2 to play"));
    let picky = Bot { needs: |_| Some("a king"), ..*angel };
    assert_eq!(refusal(&resigned, &picky, 1), "random-angel cannot play these rules: it needs a king");
}
