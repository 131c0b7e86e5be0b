//! Which of two contenders is the stronger, by a test that may be looked at after every trial.
//!
//! In a trial both play the same game, and one of them wins it if only that one won its game. The test is Robbins's
//! mixture of sequential probability ratio tests: it compares how likely the trials are if the first wins with some
//! unknown chance, uniform from 0 to 1, and if that chance is a half. For equals the ratio is a martingale, so by
//! Ville's inequality it ever reaches 20 with a chance of at most 1 in 20.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::text;

const ENOUGH_EVIDENCE: f64 = 20.0;

pub(super) struct Sprt {
    names: [String; 2],
    wins: [u64; 2],
    ties: u64,
    /// The fingerprints of each trial's games. The same two again are no new evidence.
    seen: HashSet<[u64; 2]>,
    likelihood_ratio: f64,
}

impl Sprt {
    pub(super) fn new(names: [String; 2]) -> Sprt {
        Sprt { names, wins: [0; 2], ties: 0, seen: HashSet::new(), likelihood_ratio: 1.0 }
    }

    /// Counts a trial, by whether each contender won its game.
    pub(super) fn add(&mut self, won: [bool; 2], fingerprints: [u64; 2]) {
        if !self.seen.insert(fingerprints) {
            return;
        }
        if won[0] == won[1] {
            self.ties += 1;
            return;
        }
        let winner = usize::from(won[1]);
        // Laplace's rule gives the mixture's chance of this result, after those before it.
        let chance = (self.wins[winner] + 1) as f64 / (self.wins[0] + self.wins[1] + 2) as f64;
        self.likelihood_ratio *= chance / 0.5;
        self.wins[winner] += 1;
    }

    /// The place of the one that has been shown to be the stronger.
    pub(super) fn stronger(&self) -> Option<usize> {
        (self.likelihood_ratio >= ENOUGH_EVIDENCE).then(|| usize::from(self.wins[1] > self.wins[0]))
    }

    pub(super) fn verdict(&self) -> String {
        let first = self.stronger().unwrap_or(0);
        let [(name, wins), (other, losses)] = [first, 1 - first].map(|place| (&self.names[place], self.wins[place]));
        let trials = text::count(self.seen.len() as u64, "distinct trial", "distinct trials");
        let score = format!("{wins}-{losses}, with {} tied, in {trials}", self.ties);
        match self.stronger() {
            Some(_) => format!("{name} is stronger than {other}, at the 5% level: {score}"),
            None => format!("neither {name} nor {other} is shown to be the stronger: {score}"),
        }
    }

    pub(super) fn to_json(&self) -> Value {
        json!({
            "contenders": self.names,
            "stronger": self.stronger().map(|place| &self.names[place]),
            "wins": self.wins,
            "ties": self.ties,
            "likelihood_ratio": self.likelihood_ratio,
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Of 400 runs of up to 500 trials, how many find the first stronger, and how many the second.
    fn verdicts(chances: [f64; 2]) -> [u32; 2] {
        let mut dice = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut verdicts = [0; 2];
        for _ in 0..400 {
            let mut test = Sprt::new(Default::default());
            let stronger = (0..500).find_map(|trial| {
                test.add(chances.map(|chance| dice.random_bool(chance)), [trial, 0]);
                test.stronger()
            });
            if let Some(place) = stronger {
                verdicts[place] += 1;
            }
        }
        verdicts
    }

    #[test]
    fn equals_are_seldom_told_apart_and_others_are() {
        let [first, second] = verdicts([0.5, 0.5]);
        assert!(first + second <= 20, "{first} and {second}");
        let [first, second] = verdicts([0.4, 0.6]);
        assert!(first <= 1 && second >= 390, "{first} and {second}");
    }

    #[test]
    fn it_takes_eight_wins_in_a_row_and_they_must_differ() {
        let mut test = Sprt::new(Default::default());
        for trial in 0..7 {
            test.add([false, true], [trial, 0]);
            test.add([false, true], [trial, 0]);
        }
        assert_eq!(test.stronger(), None);
        test.add([false, true], [7, 0]);
        assert_eq!(test.stronger(), Some(1));
    }
}
