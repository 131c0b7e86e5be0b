//! Plays pairings among good bots, and prints how they are decided: the table of `docs/contests.md`.
//!
//! `cargo run --release -p angel-bots --example pairings [PRESET] [PLIES] [SEEDS]`

use angel_bots::{Bot, draw, random_opening};
use angel_protocol::api::{ContestInfo, Ground, Leg, Pairing, Scoring};
use angel_protocol::{BySide, Cell, Nearness, Position, Rules, Side, Timestamp};
use uuid::Uuid;

/// Weakest first.
const BOTS: [&str; 4] = ["level-4", "sharp", "level-5", "master"];

fn main() {
    let argument = |nth, default: &str| std::env::args().nth(nth).unwrap_or(default.into());
    let mut info = ContestInfo::new(Uuid::nil(), String::new(), Timestamp::from_unix_ms(0));
    info.rules = argument(1, "king").parse().expect("a preset");
    info.opening = argument(2, "10").parse().expect("a number of plies");
    let seeds: u32 = argument(3, "10").parse().expect("a number of seeds");

    println!("opening  pairings  angel won  drawn by length  drawn now  by nearness  of those, to the stronger");
    let row = |name, opening: &dyn Fn(u32) -> Vec<Cell>| {
        let pairings: Vec<_> = (1..=seeds).flat_map(|seed| all_meet(info.rules, &opening(seed), seed.into())).collect();
        print_row(name, &pairings);
    };
    row("none", &|_| Vec::new());
    row("random", &|seed| random_opening(&info.rules, info.opening, seed.into()));
    row("even", &|seed| draw::opening(&info, seed));
}

/// The stronger bot of each pairing is its second entrant.
fn all_meet(rules: Rules, opening: &[Cell], seed: u64) -> Vec<Pairing> {
    let mut pairings = Vec::new();
    for stronger in 0..BOTS.len() as u32 {
        for weaker in 0..stronger {
            let mut pairing = Pairing::new(1, 1, weaker, Some(stronger));
            pairing.legs =
                [0, 1].map(|index| play(rules, opening, pairing.seats(index).expect("two legs"), seed)).into();
            pairings.push(pairing);
        }
    }
    pairings
}

fn play(rules: Rules, opening: &[Cell], seats: BySide<u32>, seed: u64) -> Leg {
    let mut players = BySide::from_fn(|side| {
        let bot = Bot::named(&format!("{}-{side}", BOTS[seats[side] as usize])).expect("a bot");
        bot.start(&rules, seed).expect("rules that it plays")
    });
    let mut position = Position::after(rules, opening).expect("a legal opening");
    while let Some(side) = position.turn() {
        position.play(players[side].choose(&position)).expect("a legal ply");
    }
    let mut leg = Leg::new(Uuid::nil());
    leg.outcome = position.outcome();
    leg.plies = Some(position.ply());
    leg.nearness = Some(Nearness::of(&position));
    leg
}

fn print_row(name: &str, pairings: &[Pairing]) {
    let decided_by = |scoring, ground| {
        pairings.iter().filter(move |pairing| pairing.judge(scoring).is_some_and(|verdict| verdict.by == ground))
    };
    let winners = pairings.iter().flat_map(|pairing| &pairing.legs).filter_map(|leg| leg.outcome?.winner);
    let angel_won = 50 * winners.filter(|&winner| winner == Side::Angel).count() / pairings.len();
    let drawn_before = decided_by(Scoring::Length, Ground::Draw).count();
    let drawn_now = decided_by(Scoring::Nearness, Ground::Draw).count();
    let near: Vec<_> = decided_by(Scoring::Nearness, Ground::Nearness).collect();
    let to_stronger =
        near.iter().filter(|it| it.judge(Scoring::Nearness).and_then(|it| it.winner) == it.second).count();
    println!(
        "{name:7} {:9} {angel_won:9}% {drawn_before:16} {drawn_now:10} {:12} {to_stronger:26}",
        pairings.len(),
        near.len()
    );
}
