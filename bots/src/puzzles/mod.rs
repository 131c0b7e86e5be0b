//! Positions in which the side to move wins, but by few plies.
//!
//! [`find`] mines them from games, [`Puzzle::prove`] checks one, and [`judge`] answers whoever tries one.
//!
//! ```
//! use angel_bots::Meter;
//! use angel_bots::puzzles::{self, Verdict};
//!
//! let puzzle = &puzzles::lessons()[0];
//! let judgement = puzzles::judge(&puzzle.position(), puzzle.winning[0], &Meter::default())?;
//! assert_eq!(judgement.verdict, Verdict::Right);
//! # Ok::<(), puzzles::CannotJudge>(())
//! ```

mod judge;
mod line;
mod mine;
mod prove;
mod routes;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use angel_protocol::{Cell, Position, Rules, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use judge::{CannotJudge, Hint, Judgement, Verdict, can_judge, hint, judge};
pub use line::BadPuzzle;
pub use mine::find;

/// A puzzle has at most so many winning first plies.
const MOST_WINNING: usize = 3;

/// A position with its answer. It is read and written as one line of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Puzzle {
    /// A hash of what matters in the position. Mirror images share it, and so do shifted copies.
    pub id: String,
    /// The game that it comes from.
    pub preset: String,
    /// The preset's rules. If she is to move, the rounds are cut to the fewest that she needs.
    rules: Rules,
    /// The plies that lead to it.
    moves: Vec<Cell>,
    /// Every first ply that wins.
    pub winning: Vec<Cell>,
    /// An estimate of its difficulty, on the scale of players' ratings.
    pub rating: u32,
    /// What it teaches, if it is a lesson.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Lesson>,
}

/// The words that go with a teaching puzzle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lesson {
    /// The name of its idea.
    pub title: String,
    /// The idea, in a few sentences.
    pub text: String,
}

impl Puzzle {
    /// The position to solve.
    pub fn position(&self) -> Position {
        Position::after(self.rules, &self.moves).expect("a puzzle's plies were checked when it was made")
    }

    /// The side that is to move, and wins.
    pub fn side(&self) -> Side {
        self.rules.side_of(self.moves.len() as u32)
    }

    /// Its difficulty, from 1 to 5.
    pub fn grade(&self) -> u32 {
        (self.rating.saturating_sub(400) / 350).clamp(1, 5)
    }
}

/// The mined puzzles that come with Angel, less any that is also a lesson.
pub fn mined() -> &'static [Puzzle] {
    static MINED: LazyLock<Vec<Puzzle>> = LazyLock::new(|| {
        let mut mined = read(include_str!("mined.txt"));
        mined.retain(|puzzle| lessons().iter().all(|lesson| lesson.id != puzzle.id));
        mined
    });
    &MINED
}

/// The puzzles that teach, in their order.
pub fn lessons() -> &'static [Puzzle] {
    static LESSONS: LazyLock<Vec<Puzzle>> = LazyLock::new(|| read(include_str!("lessons.txt")));
    &LESSONS
}

/// The lessons, and then the mined puzzles.
pub fn all() -> impl Iterator<Item = &'static Puzzle> {
    lessons().iter().chain(mined())
}

/// The lesson or mined puzzle with this id.
pub fn named(id: &str) -> Option<&'static Puzzle> {
    all().find(|puzzle| puzzle.id == id)
}

fn read(text: &str) -> Vec<Puzzle> {
    text.lines().map(|line| line.parse().expect("a test reads every puzzle")).collect()
}

/// The same rules with another number of rounds, unless she could not fly far enough in them.
fn with_rounds(rules: &Rules, rounds: u32) -> Option<Rules> {
    let mut spec = **rules;
    spec.rounds = rounds;
    spec.try_into().ok()
}
