//! What a pair's games add up to.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use angel_protocol::{BySide, Side};
use serde_json::{Value, json};

use crate::local::{Finished, Thinking};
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
    fingerprints: HashSet<u64>,
}

/// What is kept of one game.
pub(super) struct Played {
    pub(super) winner: Option<Side>,
    reason: String,
    plies: u32,
    pub(super) thinking: BySide<Thinking>,
    has_loser_failed: bool,
    /// The same for two games of one row that had the same plies and the same winner.
    pub(super) fingerprint: u64,
}

impl Played {
    pub(super) fn new(row: usize, Finished { record, fault, thinking }: &Finished) -> Played {
        let outcome = record.summary.outcome;
        let winner = outcome.and_then(|outcome| outcome.winner);
        let mut hasher = DefaultHasher::new();
        (row, &record.moves, winner).hash(&mut hasher);
        Played {
            winner,
            reason: outcome.map(|outcome| outcome.reason.to_string()).unwrap_or_default(),
            plies: record.moves.len() as u32,
            thinking: *thinking,
            has_loser_failed: fault.is_some(),
            fingerprint: hasher.finish(),
        }
    }
}

impl Score {
    pub(super) const HEADING: [&str; 7] =
        ["ANGEL", "DEVIL", "SCORE", "ANGEL WINS (95%)", "PLIES", "ANGEL MEAN / MAX", "DEVIL MEAN / MAX"];

    pub(super) fn new(names: BySide<String>) -> Score {
        Score { names, ..Score::default() }
    }

    pub(super) fn add(&mut self, played: &Played) {
        let Some(winner) = played.winner else { return };
        self.wins[winner] += 1;
        if played.has_loser_failed {
            self.failures[winner.other()] += 1;
        }
        *self.reasons.entry(played.reason.clone()).or_default() += 1;
        *self.lengths.entry(played.plies).or_default() += 1;
        for side in Side::BOTH {
            self.thinking[side].merge(played.thinking[side]);
        }
        self.fingerprints.insert(played.fingerprint);
    }

    pub(super) fn games(&self) -> u64 {
        self.wins.angel + self.wins.devil
    }

    pub(super) fn failures(&self) -> u64 {
        self.failures.angel + self.failures.devil
    }

    fn distinct(&self) -> u64 {
        self.fingerprints.len() as u64
    }

    pub(super) fn has_repeats(&self) -> bool {
        self.distinct() < self.games()
    }

    fn angel_rate(&self) -> f64 {
        self.wins.angel as f64 / self.games() as f64
    }

    /// It is only as narrow as the distinct games allow.
    fn interval(&self) -> [f64; 2] {
        interval(self.angel_rate(), self.distinct())
    }

    /// The least, the mean and the greatest number of plies.
    fn length(&self) -> (u32, f64, u32) {
        let total: u64 = self.lengths.iter().map(|(&plies, games)| u64::from(plies) * games).sum();
        let least = self.lengths.keys().min().copied().unwrap_or(0);
        let most = self.lengths.keys().max().copied().unwrap_or(0);
        (least, total as f64 / self.games() as f64, most)
    }

    fn rate_in_words(&self) -> String {
        let rate = self.angel_rate() * 100.0;
        let [low, high] = self.interval().map(|rate| rate * 100.0);
        match self.distinct() {
            _ if !self.has_repeats() => format!("{rate:.1}% ({low:.1} to {high:.1})"),
            1 => format!("one game, {} times", self.games()),
            distinct => format!("{rate:.1}% ({low:.1} to {high:.1}; {distinct} distinct)"),
        }
    }

    pub(super) fn row(&self) -> [String; 7] {
        let (least, mean, most) = self.length();
        let time =
            |side: Side| [self.thinking[side].mean(), self.thinking[side].longest].map(text::duration).join(" / ");
        [
            self.names.angel.clone(),
            self.names.devil.clone(),
            format!("{}-{}", self.wins.angel, self.wins.devil),
            self.rate_in_words(),
            format!("{mean:.1} ({least} to {most})"),
            time(Side::Angel),
            time(Side::Devil),
        ]
    }

    pub(super) fn to_json(&self) -> Value {
        let ms = |time: Duration| time.as_secs_f64() * 1000.0;
        let (least, mean, most) = self.length();
        let time =
            |side: Side| json!({ "mean": ms(self.thinking[side].mean()), "max": ms(self.thinking[side].longest) });
        json!({
            "angel": self.names.angel,
            "devil": self.names.devil,
            "games": self.games(),
            "distinct": self.distinct(),
            "wins": self.wins,
            "angel_win_rate": self.angel_rate(),
            "interval": self.interval(),
            "reasons": self.reasons,
            "failures": self.failures,
            "plies": { "min": least, "mean": mean, "max": most },
            "thinking_ms": BySide::from_fn(time),
        })
    }
}

/// Wilson's 95% interval, which stays honest at rates of 0 and 1.
fn interval(rate: f64, games: u64) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let games = games as f64;
    let centre = (rate * games + Z * Z / 2.0) / (games + Z * Z);
    let spread = Z * (rate * (1.0 - rate) * games + Z * Z / 4.0).sqrt() / (games + Z * Z);
    [(centre - spread).max(0.0), (centre + spread).min(1.0)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interval_is_wilsons() {
        for (wins, games, expected) in
            [(50.0, 100, [0.4038, 0.5962]), (0.0, 20, [0.0, 0.1611]), (81.0, 263, [0.2553, 0.3662])]
        {
            let interval = super::interval(wins / games as f64, games);
            assert_eq!(interval.map(|bound| (bound * 1e4).round() / 1e4), expected);
        }
    }
}
