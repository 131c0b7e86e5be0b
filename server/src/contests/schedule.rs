//! Which legs begin now. Everyone plays one board at a time, and nobody waits for a round to end who
//! has an opponent free. Pairings with an absentee go last, which gives it the most time to arrive.

use std::collections::{HashMap, HashSet};

use angel_protocol::Reason;
use angel_protocol::api::{Contest, Pairing};

/// The entrants who are `offline`, and who forfeited the last match that they had.
pub(super) fn absentees(contest: &Contest, offline: &HashSet<u32>) -> HashSet<u32> {
    let mut latest = HashMap::new();
    for pairing in &contest.pairings {
        for (index, leg) in pairing.legs.iter().enumerate() {
            let (Some(outcome), Some(seats)) = (leg.outcome, pairing.seats(index)) else { continue };
            for entrant in pairing.entrants() {
                let lost = outcome.winner.is_some_and(|winner| seats[winner] != entrant);
                let news = (leg.ended_at, lost && outcome.reason == Reason::Forfeit);
                latest.entry(entrant).and_modify(|known| *known = news.max(*known)).or_insert(news);
            }
        }
    }
    offline.iter().copied().filter(|entrant| matches!(latest.get(entrant), Some((_, true)))).collect()
}

/// The pairings whose next leg is to begin. The `absent` may be given many boards, since they hold up none. Those who
/// are playing `elsewhere` are given none.
pub(super) fn due<'a>(contest: &'a Contest, absent: &HashSet<u32>, elsewhere: &HashSet<u32>) -> Vec<&'a Pairing> {
    let present = |pairing: &Pairing| pairing.entrants().filter(|entrant| !absent.contains(entrant));
    let is_live = |pairing: &&Pairing| pairing.legs.iter().any(|leg| leg.outcome.is_none());
    let undecided = contest.pairings.iter().filter(|pairing| pairing.verdict.is_none());
    let in_demand: HashSet<u32> =
        undecided.clone().filter(|pairing| present(pairing).count() == 2).flat_map(present).collect();
    let (live, mut waiting): (Vec<_>, Vec<_>) = undecided.partition(is_live);
    let mut busy: HashSet<u32> = live.into_iter().flat_map(present).collect();
    waiting.retain(|pairing| !pairing.entrants().any(|entrant| elsewhere.contains(&entrant)));
    // A second leg follows its first at once.
    waiting.sort_by_key(|pairing| pairing.legs.is_empty());
    waiting.retain(|pairing| {
        let can_wait = pairing.legs.is_empty() && present(pairing).count() < 2;
        let held = present(pairing).any(|entrant| busy.contains(&entrant) || can_wait && in_demand.contains(&entrant));
        if !held {
            busy.extend(present(pairing));
        }
        !held
    });
    waiting
}
