//! Verdicts and standings, from the legs.

use std::cmp::Ordering;
use std::collections::HashMap;

use angel_protocol::api::{Contest, ContestFormat, Ground, Pairing, Standing, Verdict};
use angel_protocol::{Reason, Timestamp};

/// The contest with its verdicts and standings filled in, and its entrants best first.
pub(super) fn scored(mut contest: Contest) -> Contest {
    let swiss = contest.info.format == ContestFormat::Swiss;
    let left: HashMap<u32, Timestamp> =
        contest.entrants.iter().filter_map(|entrant| Some((entrant.number, entrant.withdrawn_at?))).collect();
    let mut table = HashMap::<u32, Standing>::new();
    for pairing in &mut contest.pairings {
        let wins = wins(pairing, &left);
        pairing.verdict = match pairing.second {
            // In a round robin everyone has one, so it would only distort the table until the end.
            None => Some(Verdict::new(swiss.then_some(pairing.first), Ground::Bye)),
            Some(_) => wins.map(verdict),
        };
        let Some(verdict) = pairing.verdict else { continue };
        for entrant in pairing.entrants() {
            let standing = table.entry(entrant).or_default();
            standing.points += verdict.points(entrant);
            if verdict.by == Ground::Bye {
                continue;
            }
            if verdict.by == Ground::Draw {
                standing.drawn += 1;
            } else if verdict.winner == Some(entrant) {
                standing.won += 1;
            } else {
                standing.lost += 1;
            }
            if verdict != Verdict::new(None, Ground::Forfeit) {
                standing.legs_won += wins.iter().flatten().filter(|win| win.entrant == entrant).count() as u32;
            }
        }
    }
    for pairing in &contest.pairings {
        let (Some(second), Some(verdict)) = (pairing.second, pairing.verdict) else { continue };
        for (one, other) in [(pairing.first, second), (second, pairing.first)] {
            let credit = table[&other].points * if swiss { 1.0 } else { verdict.points(one) };
            table.entry(one).or_default().tiebreak += credit;
        }
    }
    for entrant in &mut contest.entrants {
        entrant.standing = table.remove(&entrant.number).unwrap_or_default();
    }
    contest.entrants.sort_by(|a, b| compare(&b.standing, &a.standing).then(a.number.cmp(&b.number)));
    let standings: Vec<Standing> = contest.entrants.iter().map(|entrant| entrant.standing).collect();
    for entrant in &mut contest.entrants {
        entrant.standing.rank = 1 + standings.partition_point(|other| compare(other, &entrant.standing).is_gt()) as u32;
    }
    contest
}

fn compare(a: &Standing, b: &Standing) -> Ordering {
    a.points.total_cmp(&b.points).then(a.tiebreak.total_cmp(&b.tiebreak)).then(a.legs_won.cmp(&b.legs_won))
}

/// A leg that is decided.
#[derive(Clone, Copy)]
struct Win {
    entrant: u32,
    reason: Reason,
    plies: u32,
}

/// Both legs, if both are decided. One that has not begun is forfeited by whoever `left` first.
fn wins(pairing: &Pairing, left: &HashMap<u32, Timestamp>) -> Option<[Win; 2]> {
    let win = |index: usize| match pairing.legs.get(index) {
        Some(leg) => {
            let outcome = leg.outcome?;
            Some(Win { entrant: pairing.seats(index)?[outcome.winner?], reason: outcome.reason, plies: leg.plies? })
        }
        None => {
            let (_, gone) = pairing.entrants().filter_map(|entrant| Some((left.get(&entrant)?, entrant))).min()?;
            Some(Win { entrant: pairing.entrants().find(|&other| other != gone)?, reason: Reason::Forfeit, plies: 0 })
        }
    };
    Some([win(0)?, win(1)?])
}

/// Those who win a leg each have won on the same side. So one comparison is the faster escape, the
/// faster trap and the longer resistance.
fn verdict([a, b]: [Win; 2]) -> Verdict {
    let won = |win: Win, by| Verdict::new(Some(win.entrant), by);
    match (a.reason, b.reason) {
        (Reason::Forfeit, Reason::Forfeit) => {
            let won_both = a.entrant == b.entrant;
            Verdict::new(won_both.then_some(a.entrant), Ground::Forfeit)
        }
        _ if a.entrant == b.entrant => won(a, Ground::Sweep),
        (Reason::Forfeit, _) => won(a, Ground::Forfeit),
        (_, Reason::Forfeit) => won(b, Ground::Forfeit),
        // When the host stepped in says nothing of how well anyone played.
        (Reason::Adjudicated, _) | (_, Reason::Adjudicated) => Verdict::new(None, Ground::Draw),
        _ => match a.plies.cmp(&b.plies) {
            Ordering::Less => won(a, Ground::Margin),
            Ordering::Greater => won(b, Ground::Margin),
            Ordering::Equal => Verdict::new(None, Ground::Draw),
        },
    }
}
