//! Plays every level against every other on the fair presets, and prints the tables of `docs/strategies.md`.
//!
//! `cargo run --release -p angel-bots --example levels [GAMES]`

use angel_bots::Bot;
use angel_protocol::{BySide, Position, Preset, Rules, Side};

const LEVELS: [&str; 7] = ["random", "level-1", "level-2", "level-3", "level-4", "level-5", "master"];

fn main() {
    let games = std::env::args().nth(1).map_or(20, |games| games.parse().expect("a number of games"));
    let presets: Vec<&Preset> = Preset::all().iter().filter(|preset| preset.fair).collect();

    println!("The angel's wins in 100 between equals, and then between the sharp and the casual bots:");
    for preset in &presets {
        let equals = ["level-3", "level-4", "level-5", "sharp", "casual"];
        println!("{:9} {:3.0?}", preset.name, equals.map(|name| share(preset.rules, name, name, 100)));
    }

    println!("The angel's share of wins, with a row for each angel and a column for each devil:");
    let overall = |angel, devil| mean(presets.iter().map(|preset| share(preset.rules, angel, devil, games)));
    let table = LEVELS.map(|angel| LEVELS.map(|devil| overall(angel, devil)));
    for (nth, name) in LEVELS.iter().enumerate() {
        let as_angel = mean(table[nth].into_iter());
        let as_devil = 100.0 - mean(table.iter().map(|row| row[nth]));
        println!("{name:9} {:3.0?}   as the angel {as_angel:3.0}, as the devil {as_devil:3.0}", table[nth]);
    }
}

/// The angel's wins, in per cent.
fn share(rules: Rules, angel: &str, devil: &str, games: u64) -> f64 {
    let wins = (0..games).filter(|&seed| winner(rules, BySide { angel, devil }, seed) == Some(Side::Angel));
    100.0 * wins.count() as f64 / games as f64
}

fn winner(rules: Rules, names: BySide<&str>, seed: u64) -> Option<Side> {
    let mut players = BySide::from_fn(|side| {
        let bot = Bot::named(&format!("{}-{side}", names[side])).expect("a bot");
        bot.start(&rules, 2 * seed + u64::from(side == Side::Devil)).expect("rules that it plays")
    });
    let mut position = Position::new(rules);
    while let Some(side) = position.turn() {
        position.play(players[side].choose(&position)).expect("a legal ply");
    }
    position.outcome()?.winner
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
