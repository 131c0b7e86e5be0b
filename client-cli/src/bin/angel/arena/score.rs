//! What a pair's games add up to.

use std::collections::BTreeMap;
use std::time::Duration;

use angel_protocol::{BySide, Position, Side};
use serde_json::{Value, json};

use super::Played;
use crate::text;

#[derive(Default)]
pub(super) struct Score {
    names: BySide<String>,
    wins: BySide<u64>,
    failures: BySide<u64>,
    reasons: BTreeMap<String, u64>,
    /// How many games had each length.
    lengths: BTreeMap<u32, u64>,
    thinking: BySide<Thinking>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Thinking {
    plies: u64,
    total: Duration,
    longest: Duration,
}

impl Thinking {
    pub(super) fn add(&mut self, spent: Duration) {
        self.merge(Thinking { plies: 1, total: spent, longest: spent });
    }

    fn merge(&mut self, other: Thinking) {
        self.plies += other.plies;
        self.total += other.total;
        self.longest = self.longest.max(other.longest);
    }

    fn mean(&self) -> Duration {
        self.total.div_f64(self.plies.max(1) as f64)
    }
}

impl Score {
    pub(super) fn new(angel: &str, devil: &str) -> Score {
        Score { names: BySide { angel: angel.into(), devil: devil.into() }, ..Score::default() }
    }

    pub(super) fn add(&mut self, played: &Played) {
        if let Some(winner) = played.outcome.winner {
            self.wins[winner] += 1;
        }
        if let Some((side, _)) = played.failure {
            self.failures[side] += 1;
        }
        *self.reasons.entry(played.outcome.reason.to_string()).or_default() += 1;
        *self.lengths.entry(played.plies).or_default() += 1;
        for side in Side::BOTH {
            self.thinking[side].merge(played.thinking[side]);
        }
    }

    fn games(&self) -> u64 {
        self.wins.angel + self.wins.devil
    }

    fn angel_rate(&self) -> f64 {
        self.wins.angel as f64 / self.games() as f64
    }

    /// The least, the mean and the greatest number of plies.
    fn length(&self) -> (u32, f64, u32) {
        let total: u64 = self.lengths.iter().map(|(&plies, games)| u64::from(plies) * games).sum();
        let least = self.lengths.keys().min().copied().unwrap_or(0);
        let most = self.lengths.keys().max().copied().unwrap_or(0);
        (least, total as f64 / self.games() as f64, most)
    }
}

/// Wilson's 95% interval, which stays honest at rates of 0 and 1.
fn interval(wins: u64, games: u64) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let wins = wins as f64;
    let games = games as f64;
    let centre = (wins + Z * Z / 2.0) / (games + Z * Z);
    let spread = Z * (wins * (games - wins) / games + Z * Z / 4.0).sqrt() / (games + Z * Z);
    [(centre - spread).max(0.0), (centre + spread).min(1.0)]
}

/// The plies that were chosen, without those of the openings.
fn plies(scores: &[Score]) -> u64 {
    scores.iter().map(|score| score.thinking.angel.plies + score.thinking.devil.plies).sum()
}

pub(super) fn print(scores: &[Score], start: &Position, took: Duration) {
    let row = |score: &Score| {
        let [low, high] = interval(score.wins.angel, score.games()).map(|rate| rate * 100.0);
        let (least, mean, most) = score.length();
        let time =
            |side: Side| [score.thinking[side].mean(), score.thinking[side].longest].map(text::duration).join(" / ");
        [
            score.names.angel.clone(),
            score.names.devil.clone(),
            format!("{}-{}", score.wins.angel, score.wins.devil),
            format!("{:.1}% ({low:.1} to {high:.1})", score.angel_rate() * 100.0),
            format!("{mean:.1} ({least} to {most})"),
            time(Side::Angel),
            time(Side::Devil),
        ]
    };
    say!("{}", text::game(start.rules(), start.setup()));
    let heading = ["ANGEL", "DEVIL", "SCORE", "ANGEL WINS (95%)", "PLIES", "ANGEL MEAN / MAX", "DEVIL MEAN / MAX"];
    text::table(heading, scores.iter().map(row));
    let plies = plies(scores);
    note!("{plies} plies in {}: {:.0} a second", text::duration(took), plies as f64 / took.as_secs_f64());
}

pub(super) fn to_json(scores: &[Score], start: &Position, seed: u64, took: Duration) -> Value {
    let ms = |time: Duration| time.as_secs_f64() * 1000.0;
    let pair = |score: &Score| {
        let (least, mean, most) = score.length();
        let time =
            |side: Side| json!({ "mean": ms(score.thinking[side].mean()), "max": ms(score.thinking[side].longest) });
        json!({
            "angel": score.names.angel,
            "devil": score.names.devil,
            "games": score.games(),
            "wins": score.wins,
            "angel_win_rate": score.angel_rate(),
            "interval": interval(score.wins.angel, score.games()),
            "reasons": score.reasons,
            "failures": score.failures,
            "plies": { "min": least, "mean": mean, "max": most },
            "thinking_ms": BySide::from_fn(time),
        })
    };
    let pairs: Vec<_> = scores.iter().map(pair).collect();
    let (plies, seconds) = (plies(scores), took.as_secs_f64());
    let mut table = json!({ "rules": start.rules(), "seed": seed, "pairs": pairs, "plies": plies, "seconds": seconds });
    if let Some(setup) = start.setup() {
        table["setup"] = json!(setup);
    }
    table
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interval_is_wilsons() {
        for (wins, games, expected) in
            [(50, 100, [0.4038, 0.5962]), (0, 20, [0.0, 0.1611]), (81, 263, [0.2553, 0.3662])]
        {
            assert_eq!(super::interval(wins, games).map(|bound| (bound * 1e4).round() / 1e4), expected);
        }
    }
}
