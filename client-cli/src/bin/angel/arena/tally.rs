//! What all the games so far add up to, and how that is printed.

use std::collections::BTreeMap;
use std::time::Instant;

use angel_protocol::{BySide, Side};
use serde_json::{Value, json};

use super::schedule::{Board, Schedule};
use super::score::{Played, Score};
use super::sprt::Sprt;
use crate::text;

pub(super) struct Tally {
    boards: Vec<Board>,
    /// For each row: its board and its score.
    rows: Vec<(usize, Score)>,
    comparison: Option<Comparison>,
    began: Instant,
    /// Those that were chosen in this run, without those of the openings.
    plies: u64,
}

/// Takes the games in order and in twos, so that its verdict does not depend on which was the quicker.
struct Comparison {
    test: Sprt,
    side: Side,
    early: BTreeMap<u64, (usize, Played)>,
    /// The number of the next trial's first game.
    due: u64,
}

impl Tally {
    pub(super) fn new(schedule: &Schedule) -> Tally {
        let mut rows = Vec::new();
        for row in &schedule.rows {
            rows.push((row.board, Score::new(BySide::from_fn(|side| row.entrants[side].label.clone()))));
        }
        let comparison = schedule.comparison.as_ref().map(|compared| Comparison {
            test: Sprt::new(compared.names.clone()),
            side: compared.side,
            early: BTreeMap::new(),
            due: 0,
        });
        Tally { boards: schedule.boards.clone(), rows, comparison, began: Instant::now(), plies: 0 }
    }

    /// Counts a game that has just been played.
    pub(super) fn add(&mut self, number: u64, row: usize, played: Played) {
        self.plies += played.thinking.angel.plies + played.thinking.devil.plies;
        self.add_earlier(number, row, played);
    }

    /// Counts a game without crediting it to this run's speed.
    pub(super) fn add_earlier(&mut self, number: u64, row: usize, played: Played) {
        let Some(Comparison { test, side, early, due }) = &mut self.comparison else {
            return self.rows[row].1.add(&played);
        };
        early.insert(number, (row, played));
        while test.stronger().is_none() && early.contains_key(due) && early.contains_key(&(*due + 1)) {
            let trial = [*due, *due + 1].map(|number| early.remove(&number).expect("both have come"));
            let won = trial.each_ref().map(|(_, played)| played.winner == Some(*side));
            test.add(won, trial.each_ref().map(|(_, played)| played.fingerprint));
            for (row, played) in &trial {
                self.rows[*row].1.add(played);
            }
            *due += 2;
        }
    }

    /// Whether no more games are needed.
    pub(super) fn is_decided(&self) -> bool {
        self.comparison.as_ref().is_some_and(|comparison| comparison.test.stronger().is_some())
    }

    /// How many games have been counted.
    pub(super) fn games(&self) -> u64 {
        self.rows.iter().map(|(_, score)| score.games()).sum()
    }

    pub(super) fn failures(&self) -> u64 {
        self.rows.iter().map(|(_, score)| score.failures()).sum()
    }

    /// The rows that have a game.
    fn scores(&self) -> impl Iterator<Item = &(usize, Score)> {
        self.rows.iter().filter(|(_, score)| score.games() > 0)
    }

    pub(super) fn print(&self) {
        if let [Board { start, .. }] = &self.boards[..] {
            let given = text::count(start.ply(), "given ply", "given plies");
            let opening = if start.ply() > 0 { format!("; after {given}") } else { String::new() };
            say!("{}{opening}", text::game(start.rules(), start.setup()));
            text::table(Score::HEADING, self.scores().map(|(_, score)| score.row()));
        } else {
            let rows = self.scores().map(|(board, score)| with_first(self.boards[*board].label.clone(), score.row()));
            text::table(with_first("RULES", Score::HEADING), rows);
        }
        if let Some(comparison) = &self.comparison {
            say!("{}", comparison.test.verdict());
        }
        if self.scores().any(|(_, score)| score.has_repeats()) {
            note!("some games were played again move for move, and are no new evidence; --opening 4 varies them");
        }
        let took = self.began.elapsed();
        let rate = self.plies as f64 / took.as_secs_f64();
        note!("{} plies in {}: {rate:.0} a second", self.plies, text::duration(took));
    }

    /// Prints a line for each set of rules.
    pub(super) fn print_json(&self, seed: u64) {
        for (number, Board { start, .. }) in self.boards.iter().enumerate() {
            let scores = self.scores().filter(|(board, _)| *board == number);
            let pairs: Vec<Value> = scores.map(|(_, score)| score.to_json()).collect();
            let seconds = self.began.elapsed().as_secs_f64();
            let mut table = json!({ "rules": start.rules(), "seed": seed, "pairs": pairs, "plies": self.plies, "seconds": seconds });
            if let Some(setup) = start.setup() {
                table["setup"] = json!(setup);
            }
            if start.ply() > 0 {
                table["given"] = json!(start.moves());
            }
            if let Some(comparison) = &self.comparison {
                table["sprt"] = comparison.test.to_json();
            }
            text::json(&table);
        }
    }
}

fn with_first<T>(first: T, [a, b, c, d, e, f, g]: [T; 7]) -> [T; 8] {
    [first, a, b, c, d, e, f, g]
}
