//! Verdicts and standings, from the legs. A server's contests and a tournament on one machine are both scored here.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use super::{Contest, ContestFormat, ContestStage, Ground, Pairing, Ruling, Scoring, Standing, Verdict};
use crate::{Nearness, Reason, Side, Timestamp};

/// When each entrant who has withdrawn did so.
type Withdrawals = HashMap<u32, Timestamp>;

/// A leg that is decided.
#[derive(Clone, Copy)]
struct Win {
    entrant: u32,
    side: Side,
    reason: Reason,
    plies: u32,
    nearness: Option<Nearness>,
}

impl Contest {
    /// A round robin or a Swiss contest with its verdicts and standings filled in, and its entrants best first.
    pub fn scored(mut self) -> Contest {
        let withdrawals: Withdrawals =
            self.entrants.iter().filter_map(|entrant| Some((entrant.number, entrant.withdrawn_at?))).collect();
        let scoring_byes = self.whose_byes_score();
        let mut table = HashMap::<u32, Standing>::new();
        for pairing in &mut self.pairings {
            pairing.verdict = match pairing.second {
                None => Some(Verdict::new(scoring_byes.get(&pairing.first).copied(), Ground::Bye)),
                Some(_) => pairing.judge_after(&withdrawals, self.info.scoring),
            };
            for entrant in pairing.entrants() {
                pairing.add_to(table.entry(entrant).or_default(), entrant, &withdrawals);
            }
        }
        self.break_ties(&mut table);
        for entrant in &mut self.entrants {
            entrant.standing = table.remove(&entrant.number).unwrap_or_default();
        }
        self.rank();
        self
    }

    fn whose_byes_score(&self) -> HashSet<u32> {
        // In a round robin everyone has one, so it would only distort the table until the end.
        if self.info.format != ContestFormat::Swiss {
            return HashSet::new();
        }
        if self.info.scoring == Scoring::Length {
            return self.entrants.iter().map(|entrant| entrant.number).collect();
        }
        let came: HashSet<u32> = self.pairings.iter().flat_map(Pairing::who_came).collect();
        let forfeited: HashSet<u32> = self.pairings.iter().flat_map(Pairing::who_forfeited).collect();
        let may_yet_come = |entrant| self.info.stage != ContestStage::Ended && !forfeited.contains(entrant);
        let staying = self.entrants.iter().filter(|entrant| entrant.withdrawn_at.is_none());
        staying.map(|it| &it.number).filter(|&it| came.contains(it) || may_yet_come(it)).copied().collect()
    }

    fn break_ties(&self, table: &mut HashMap<u32, Standing>) {
        for pairing in &self.pairings {
            let (Some(second), Some(verdict)) = (pairing.second, pairing.verdict) else { continue };
            for (one, other) in [(pairing.first, second), (second, pairing.first)] {
                let share = if self.info.format == ContestFormat::Swiss { 1.0 } else { verdict.points(one) };
                let credit = table[&other].points * share;
                table.entry(one).or_default().tiebreak += credit;
            }
        }
    }

    fn rank(&mut self) {
        self.entrants.sort_by(|a, b| compare(&b.standing, &a.standing).then(a.number.cmp(&b.number)));
        let standings: Vec<Standing> = self.entrants.iter().map(|entrant| entrant.standing).collect();
        for entrant in &mut self.entrants {
            let ahead = standings.partition_point(|other| compare(other, &entrant.standing).is_gt());
            entrant.standing.rank = 1 + ahead as u32;
        }
    }
}

fn compare(a: &Standing, b: &Standing) -> Ordering {
    a.points.total_cmp(&b.points).then(a.tiebreak.total_cmp(&b.tiebreak)).then(a.legs_won.cmp(&b.legs_won))
}

impl Pairing {
    /// Its verdict, once both legs have a winner or the host has ruled.
    pub fn judge(&self, scoring: Scoring) -> Option<Verdict> {
        self.judge_after(&Withdrawals::new(), scoring)
    }

    fn judge_after(&self, withdrawals: &Withdrawals, scoring: Scoring) -> Option<Verdict> {
        match self.ruling {
            Some(Ruling::First) => Some(Verdict::new(Some(self.first), Ground::Ruling)),
            Some(Ruling::Second) => Some(Verdict::new(self.second, Ground::Ruling)),
            Some(Ruling::Draw) => Some(Verdict::new(None, Ground::Draw)),
            Some(Ruling::Neither | Ruling::Unknown) => Some(Verdict::new(None, Ground::Ruling)),
            None => Some(verdict(self.wins(withdrawals)?, scoring)),
        }
    }

    /// Counts its verdict, if it has one, for one of its entrants.
    fn add_to(&self, standing: &mut Standing, entrant: u32, withdrawals: &Withdrawals) {
        let Some(verdict) = self.verdict else { return };
        standing.points += verdict.points(entrant);
        if verdict.by == Ground::Bye {
            return;
        }
        if verdict.by == Ground::Draw {
            standing.drawn += 1;
        } else if verdict.winner == Some(entrant) {
            standing.won += 1;
        } else {
            standing.lost += 1;
        }
        if self.ruling.is_none() && verdict != Verdict::new(None, Ground::Forfeit) {
            let wins = self.wins(withdrawals).into_iter().flatten();
            standing.legs_won += wins.filter(|win| win.entrant == entrant).count() as u32;
        }
    }

    /// Both legs, if both are decided. One that has not begun is forfeited by whoever withdrew first.
    fn wins(&self, withdrawals: &Withdrawals) -> Option<[Win; 2]> {
        let win = |index| if index < self.legs.len() { self.win(index) } else { self.walkover(index, withdrawals) };
        Some([win(0)?, win(1)?])
    }

    fn win(&self, index: usize) -> Option<Win> {
        let leg = self.legs.get(index)?;
        let outcome = leg.outcome?;
        let side = outcome.winner?;
        let entrant = self.seats(index)?[side];
        Some(Win { entrant, side, reason: outcome.reason, plies: leg.plies?, nearness: leg.nearness })
    }

    fn walkover(&self, index: usize, withdrawals: &Withdrawals) -> Option<Win> {
        let (_, gone) = self.entrants().filter_map(|entrant| Some((withdrawals.get(&entrant)?, entrant))).min()?;
        let seats = self.seats(index)?;
        let side = Side::BOTH.into_iter().find(|&side| seats[side] != gone)?;
        Some(Win { entrant: seats[side], side, reason: Reason::Forfeit, plies: 0, nearness: None })
    }

    /// The entrants who are known to have been at the board. One forfeit shows nothing of its winner, who may not
    /// have had to move. To win both, it had to.
    fn who_came(&self) -> impl Iterator<Item = u32> {
        let wins = [self.win(0), self.win(1)];
        let was_played = wins.iter().flatten().any(|win| win.reason != Reason::Forfeit);
        let won_both = move |entrant| wins.iter().all(|win| win.is_some_and(|win| win.entrant == entrant));
        self.entrants().filter(move |&entrant| was_played || won_both(entrant))
    }

    fn who_forfeited(&self) -> impl Iterator<Item = u32> {
        let forfeits = [self.win(0), self.win(1)].into_iter().flatten().filter(|win| win.reason == Reason::Forfeit);
        forfeits.filter_map(|win| self.entrants().find(|&entrant| entrant != win.entrant))
    }
}

fn verdict([a, b]: [Win; 2], scoring: Scoring) -> Verdict {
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
        _ => match compare_wins(a, b, scoring) {
            (Ordering::Greater, by) => won(a, by),
            (Ordering::Less, by) => won(b, by),
            (Ordering::Equal, _) => Verdict::new(None, Ground::Draw),
        },
    }
}

/// Which is the better win, and by what. Those who win a leg each have won on the same side. So one comparison is the
/// faster escape, the faster trap and the longer resistance.
fn compare_wins(a: Win, b: Win, scoring: Scoring) -> (Ordering, Ground) {
    if a.plies != b.plies || scoring == Scoring::Length {
        return (b.plies.cmp(&a.plies), Ground::Margin);
    }
    let nearer = a.nearness.zip(b.nearness).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
    match a.side {
        Side::Angel => (nearer, Ground::Nearness),
        Side::Devil => (nearer.reverse(), Ground::Nearness),
    }
}
