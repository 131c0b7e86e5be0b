//! Who is rated, and how: Glicko-2, with each match a rating period of its own.

use angel_protocol::api::Rating;
use angel_protocol::{BySide, Cell, Match, Reason, Side};
use sha2::{Digest, Sha256};
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

use crate::store::{RatingRule, Skill};

pub(crate) const RULE: RatingRule = RatingRule { initial: FRESH.rating, is_rated, fingerprint, rate };

const FRESH: Glicko2Rating = Glicko2Rating::new();
/// With periods of one match, the volatility and the deviation drive each other up without end.
const MAX_VOLATILITY: f64 = 0.08;
/// A rating with fewer results is a newcomer's.
const NEWCOMER_RESULTS: u64 = 5;

fn is_rated(game: &Match) -> bool {
    let Some(outcome) = game.summary().outcome else { return false };
    let both_moved = Side::BOTH.into_iter().all(|side| game.has_moved(side));
    let was_given_away = outcome.reason == Reason::Forfeit || (outcome.reason == Reason::Resigned && !both_moved);
    outcome.winner.is_some() && !was_given_away && game.summary().is_for_rating()
}

/// It is stored, so it must be the same in every version.
fn fingerprint(game: &Match) -> i64 {
    let summary = game.summary();
    let mut hash = Sha256::new();
    for side in Side::BOTH {
        hash.update(summary.players[side].as_ref().map(|player| player.id).unwrap_or_default());
        hash.update([u8::from(summary.outcome.is_some_and(|outcome| outcome.winner == Some(side)))]);
    }
    hash.update(summary.preset.as_deref().unwrap_or_default());
    // Only distances go in, so a game that is turned or mirrored is still the same game.
    let origin = summary.rules.origin();
    let mut previous = origin;
    for &cell in game.position().moves() {
        hash.update(squared_distance(origin, cell).to_be_bytes());
        hash.update(squared_distance(previous, cell).to_be_bytes());
        previous = cell;
    }
    let hash = hash.finalize();
    i64::from_be_bytes(std::array::from_fn(|index| hash[index]))
}

fn squared_distance(from: Cell, to: Cell) -> u64 {
    from.gaps(to).into_iter().map(|gap| u64::from(gap).pow(2)).sum()
}

fn rate(before: BySide<Option<Skill>>, winner: Side, reason: Reason) -> BySide<Option<Skill>> {
    let loser = winner.other();
    let glicko = |side: Side| match before[side] {
        Some(Skill { rating, deviation, volatility, .. }) => Glicko2Rating { rating, deviation, volatility },
        None => FRESH,
    };
    let (winners, losers) = glicko2(&glicko(winner), &glicko(loser), &Outcomes::WIN, &Glicko2Config::new());
    let mut after = BySide::default();
    after[loser] = Some(updated(before[loser], losers, false));
    // Anyone can make new players, and have them give up.
    let is_newcomer = |side: Side| before[side].is_none_or(|skill| skill.won + skill.lost < NEWCOMER_RESULTS);
    let newcomer_gave_up = is_newcomer(loser) && matches!(reason, Reason::Resigned | Reason::Timeout);
    if is_newcomer(winner) || !newcomer_gave_up {
        after[winner] = Some(updated(before[winner], winners, true));
    }
    after
}

fn updated(before: Option<Skill>, glicko: Glicko2Rating, has_won: bool) -> Skill {
    let won = before.map_or(0, |skill| skill.won) + u64::from(has_won);
    let lost = before.map_or(0, |skill| skill.lost) + u64::from(!has_won);
    let deviation = glicko.deviation.min(FRESH.deviation);
    Skill {
        rating: glicko.rating,
        deviation,
        volatility: glicko.volatility.min(MAX_VOLATILITY),
        provisional: Rating::is_provisional(deviation, won + lost),
        won,
        lost,
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    /// The ratings of two newcomers after each of these wins.
    fn series(winners: impl Iterator<Item = Side>) -> impl Iterator<Item = BySide<Skill>> {
        winners.scan(BySide::default(), |skills, winner| {
            *skills = rate(*skills, winner, Reason::Trapped);
            Some(BySide::from_fn(|side| skills[side].unwrap()))
        })
    }

    #[test]
    fn a_player_who_always_wins_is_ranked_after_fifty_matches() {
        let after: Vec<_> = series(std::iter::repeat_n(Side::Angel, 300)).map(|skills| skills.angel).collect();
        assert!(after[299].deviation > Rating::SETTLED);
        assert_eq!(after.iter().filter(|skill| skill.provisional).count(), 49);
    }

    #[test]
    fn even_matches_leave_both_near_the_start_however_many_there_are() {
        let mut dice = Pcg64Mcg::seed_from_u64(1);
        let winners = (0..500_000).map(|_| Side::BOTH[dice.random_range(0..2)]);
        for (played, skills) in series(winners).enumerate().skip(50) {
            let Skill { rating, deviation, .. } = skills.angel;
            assert!((rating - 1500.0).abs() < 400.0 && deviation < 80.0, "{rating} ± {deviation} after {played}");
        }
    }

    #[test]
    fn newcomers_who_give_up_move_only_the_first_five_results() {
        let beat_newcomers = |reason| {
            let beat = |angel, _| rate(BySide { angel, devil: None }, Side::Angel, reason).angel.or(angel);
            let skill = (0..150).fold(None, beat).unwrap();
            (skill.won, skill.provisional)
        };
        assert_eq!(beat_newcomers(Reason::Resigned), (5, true));
        assert_eq!(beat_newcomers(Reason::Timeout), (5, true));
        assert_eq!(beat_newcomers(Reason::Escaped), (150, false));
    }
}
