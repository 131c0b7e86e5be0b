//! Who is rated, and how: Glicko-2, with each match a rating period of its own.

use angel_protocol::api::Rating;
use angel_protocol::{BySide, Reason, Side, Summary};
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

use crate::store::{RatingRule, Skill};

pub(crate) const RULE: RatingRule = RatingRule { initial: Glicko2Rating::new().rating, is_rated, rate };

fn is_rated(summary: &Summary) -> bool {
    let was_won = summary.outcome.is_some_and(|outcome| outcome.winner.is_some() && outcome.reason != Reason::Forfeit);
    was_won && summary.is_for_rating()
}

fn rate(before: BySide<Option<Skill>>, winner: Side) -> BySide<Skill> {
    let glicko = |side: Side| match before[side] {
        Some(Skill { rating, deviation, volatility, .. }) => Glicko2Rating { rating, deviation, volatility },
        None => Glicko2Rating::default(),
    };
    let (winners, losers) = glicko2(&glicko(winner), &glicko(winner.other()), &Outcomes::WIN, &Glicko2Config::new());
    BySide::from_fn(|side| {
        let has_won = side == winner;
        let Glicko2Rating { rating, deviation, volatility } = if has_won { winners } else { losers };
        Skill {
            rating,
            deviation,
            volatility,
            provisional: deviation > Rating::SETTLED,
            won: before[side].map_or(0, |skill| skill.won) + u64::from(has_won),
            lost: before[side].map_or(0, |skill| skill.lost) + u64::from(!has_won),
        }
    })
}
