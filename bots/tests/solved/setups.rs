//! The bots and the analysis, from a set-up.

use angel_bots::analysis::analyze;
use angel_bots::{Bot, Meter, random_plies};
use angel_protocol::api::Fit;
use angel_protocol::{BySide, Cell, Clock, Match, Player, Position, Rules, Setup, Side, Summary, Timestamp};

#[test]
fn every_bot_refuses_a_setup_or_plays_legally_from_it_with_no_guarantee() {
    let cases = [
        (r#"{"power":1,"escape":6,"rounds":9}"#, "a3,-2b4,-2b5,0b900,900r4"),
        (r#"{"power":1,"escape":6,"rounds":9,"angel":"northbound"}"#, "a0,-5b0,-4r2"),
        (r#"{"rounds":4,"first":"angel","hits":2}"#, "a-999999,70000b-999998,70000"),
        (r#"{"dimensions":3,"rounds":4,"devil":{"planes":1}}"#, "a5,5,5b5,6,5b5,7,5"),
    ];
    let mut played = 0;
    for bot in Bot::all() {
        let own = bot.info(None).preset.parse::<Rules>().unwrap();
        let beside = Setup::new(own.origin().offset([1, 0, 0]), []);
        let info = bot.info_from(&own, Some(&beside));
        assert_eq!(info.fit, Some(if info.needs.is_some() { Fit::Declines } else { Fit::Plays }), "{}", bot.name());
        for (rules, setup) in cases {
            let (rules, setup): (Rules, Setup) = (rules.parse().unwrap(), setup.parse().unwrap());
            let Ok(mut strategy) = bot.start_from(&rules, Some(&setup), 1, Meter::default()) else { continue };
            let mut position = Position::set_up(rules, Some(&setup)).unwrap();
            while let Some(side) = position.turn() {
                let random = || random_plies(position.clone(), 1, 7).pop();
                let Some(cell) = (if side == bot.side() { Some(strategy.choose(&position)) } else { random() }) else {
                    break;
                };
                assert_eq!(position.play(cell), Ok(()), "{} from {setup}", bot.name());
                played += 1;
            }
        }
    }
    assert!(played > 200, "{played}");
    let refusal = Bot::named("kloster").unwrap().accepts_from(&Rules::default(), Some(&"a1,1".parse().unwrap()));
    assert!(refusal.unwrap_err().to_string().contains("it needs the empty board"));
}

#[test]
fn the_analysis_counts_the_blocks_and_the_rounds_of_a_setup() {
    let rules: Rules = r#"{"power":1,"escape":9,"rounds":30}"#.parse().unwrap();
    let (id, now) = (Default::default(), Timestamp::from_unix_ms(0));
    let mut summary = Summary::new(id, rules, Clock::default(), now).with_setup("a8,0b9,1b9,-1r1".parse().ok());
    summary.players = BySide::from_fn(|_| Some(Player::new(id, "both", true)));
    let mut game = Match::new(summary, &[]).unwrap();
    game.play(Side::Devil, 0, Cell::new(0, 0), 0, now).unwrap();
    game.play(Side::Angel, 1, Cell::new(9, 0), 0, now).unwrap();
    let analysis = analyze(&game.record()).unwrap();
    assert_eq!((analysis.chart.points[0].moves, analysis.chart.points[0].distance), (6, 8));
    let mistake = &analysis.mistakes[0];
    assert_eq!((mistake.ply, mistake.at, mistake.rounds), (0, Cell::new(9, 0), 1));
}
