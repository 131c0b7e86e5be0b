//! A player's progress through the puzzles: which tries count, the rating that follows, and what to try next.

use std::collections::HashSet;

use angel_bots::puzzles::{self, Puzzle};
use angel_protocol::{Refusal, Timestamp};
use rand::Rng;
use rand::seq::IndexedRandom;
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};
use uuid::Uuid;

use crate::store::{PuzzleResult, Store};
use crate::time;

const FIRST_RATING: f64 = 1100.0;
const FIRST_DEVIATION: f64 = 250.0;
/// How far a puzzle's estimated rating is trusted.
const PUZZLE_DEVIATION: f64 = 150.0;
/// The next puzzle is one of so many that are nearest to the player's rating.
const CHOICES: usize = 30;
const DAY_MS: i64 = 86_400_000;

/// How a try at a puzzle ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Solved,
    Failed,
    Hinted,
}

/// All of one player's results, the oldest first. A visitor has none.
#[derive(Default)]
pub(crate) struct Progress {
    results: Vec<PuzzleResult>,
}

impl Progress {
    pub(crate) async fn of(store: &Store, player: Uuid) -> Result<Progress, Refusal> {
        Ok(Progress { results: store.puzzle_results(player).await? })
    }

    /// Notes how a try ended. Only the first counts, but a lesson may be tried until it is solved.
    pub(crate) async fn record(
        &mut self,
        store: &Store,
        player: Uuid,
        puzzle: &Puzzle,
        ending: Ending,
    ) -> Result<(), Refusal> {
        let is_lesson = puzzle.lesson.is_some();
        let solved = ending == Ending::Solved;
        if self.has_tried(puzzle) || (is_lesson && !solved) {
            return Ok(());
        }
        let rating = (!is_lesson && ending != Ending::Hinted).then_some(puzzle.rating);
        let result = PuzzleResult { puzzle: puzzle.id.clone(), solved, rating, tried_at: time::date() };
        if store.add_puzzle_result(player, &result).await? {
            self.results.push(result);
        }
        Ok(())
    }

    pub(crate) fn has_tried(&self, puzzle: &Puzzle) -> bool {
        self.results.iter().any(|result| result.puzzle == puzzle.id)
    }

    /// How many rated puzzles were solved, or how many were failed.
    pub(crate) fn count(&self, solved: bool) -> usize {
        self.results.iter().filter(|result| result.rating.is_some() && result.solved == solved).count()
    }

    /// Glicko-2, with each puzzle an opponent who is met once.
    pub(crate) fn rating(&self) -> i32 {
        let mut player = Glicko2Rating { rating: FIRST_RATING, deviation: FIRST_DEVIATION, ..Glicko2Rating::new() };
        for result in &self.results {
            let Some(rating) = result.rating else { continue };
            let puzzle = Glicko2Rating { rating: rating.into(), deviation: PUZZLE_DEVIATION, ..Glicko2Rating::new() };
            let outcome = if result.solved { Outcomes::WIN } else { Outcomes::LOSS };
            player = glicko2(&player, &puzzle, &outcome, &Glicko2Config::new()).0;
        }
        player.rating.round() as i32
    }

    /// A new puzzle near the player's rating; or once all are tried, any near it.
    pub(crate) fn next(&self, dice: &mut impl Rng) -> &'static Puzzle {
        let rating = self.rating();
        let tried: HashSet<&str> = self.results.iter().map(|result| result.puzzle.as_str()).collect();
        let mut choices: Vec<_> =
            puzzles::mined().iter().filter(|puzzle| !tried.contains(puzzle.id.as_str())).collect();
        if choices.is_empty() {
            choices.extend(puzzles::mined());
        }
        // The id is a hash, so it mixes the presets among puzzles of one rating.
        choices.sort_by_key(|puzzle| (rating.abs_diff(puzzle.rating.cast_signed()), &puzzle.id));
        choices.truncate(CHOICES);
        choices.choose(dice).expect("there are puzzles")
    }
}

/// Everybody's puzzle on a day (UTC): each of the middle grades in turn.
pub(crate) fn of_the_day(date: Timestamp) -> &'static Puzzle {
    let mut choices: Vec<_> = puzzles::mined().iter().filter(|puzzle| (2..=4).contains(&puzzle.grade())).collect();
    choices.sort_by_key(|puzzle| &puzzle.id);
    choices[date.unix_ms().div_euclid(DAY_MS).rem_euclid(choices.len() as i64) as usize]
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// The progress of somebody who solves just the puzzles that are rated below his strength.
    fn after(tries: usize, strength: u32) -> Progress {
        let dice = &mut rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut progress = Progress::default();
        for _ in 0..tries {
            let Puzzle { id, rating, .. } = progress.next(dice);
            let tried_at = Timestamp::from_unix_ms(0);
            let result =
                PuzzleResult { puzzle: id.clone(), solved: *rating < strength, rating: Some(*rating), tried_at };
            progress.results.push(result);
        }
        progress
    }

    #[test]
    fn the_rating_finds_a_players_strength_and_no_puzzle_comes_twice() {
        for strength in [950, 1400, 1800] {
            let progress = after(60, strength);
            assert!(progress.rating().abs_diff(strength as i32) < 100, "{strength}: {}", progress.rating());
            assert_eq!(progress.results.iter().map(|result| &result.puzzle).collect::<HashSet<_>>().len(), 60);
        }
    }

    #[test]
    fn the_puzzle_of_the_day_changes_at_midnight_and_does_not_repeat_within_a_year() {
        let on = |day: i64, ms: i64| &of_the_day(Timestamp::from_unix_ms(day * DAY_MS + ms)).id;
        assert_eq!(on(20_000, 0), on(20_000, DAY_MS - 1));
        assert_eq!((20_000..20_366).map(|day| on(day, 0)).collect::<HashSet<_>>().len(), 366);
    }
}
