//! Who meets whom. No two entrants meet twice, and nobody has a second bye while another has none.

use std::collections::HashSet;

use angel_protocol::api::{Contest, ContestFormat, ContestInfo, Pairing};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Two entrants, or one with a bye.
type Pair = (u32, Option<u32>);

/// How many rounds a contest plans for, if it starts now.
pub(super) fn rounds(contest: &Contest) -> u32 {
    let entrants = contest.entrants.len() as u32;
    let all_meet = entrants.next_multiple_of(2) - 1;
    if contest.info.format != ContestFormat::Swiss {
        return all_meet;
    }
    let enough_for_one_winner = entrants.next_power_of_two().ilog2();
    contest.info.rounds.unwrap_or(enough_for_one_winner).min(all_meet)
}

/// The pairings that come after those it has, all of which are decided: a whole round robin, or one
/// Swiss round. There are none once the rounds are played, or if another would need a rematch.
///
/// The `absent` sit a Swiss round out, which they would only hold up, unless it cannot be paired without them.
pub(super) fn next(contest: &Contest, absent: &HashSet<u32>) -> Vec<Pairing> {
    let played = contest.pairings.last().map_or(0, |pairing| pairing.round);
    let mut field: Vec<_> = contest.entrants.iter().filter(|entrant| entrant.withdrawn_at.is_none()).collect();
    field.shuffle(&mut Pcg64Mcg::seed_from_u64(seed_for(&contest.info, played + 1, 0)));
    field.sort_by_key(|entrant| entrant.standing.rank);
    let field: Vec<u32> = field.iter().map(|entrant| entrant.number).collect();
    if Some(played) >= contest.info.rounds {
        return Vec::new();
    }
    let rounds = if contest.info.format == ContestFormat::Swiss {
        let present: Vec<u32> = field.iter().copied().filter(|entrant| !absent.contains(entrant)).collect();
        let round = swiss(&present, &contest.pairings).or_else(|| swiss(&field, &contest.pairings));
        Vec::from_iter(round)
    } else {
        round_robin(&field)
    };
    (played + 1..).zip(rounds).flat_map(|(round, pairs)| numbered(round, pairs)).collect()
}

/// The chance of one pairing, or with 0, of a round's draw.
pub(super) fn seed_for(info: &ContestInfo, round: u32, pairing: u32) -> u64 {
    let key = Pcg64Mcg::seed_from_u64(info.seed.unwrap_or_default()).random::<u64>()
        ^ (u64::from(round) << 16 | u64::from(pairing));
    Pcg64Mcg::seed_from_u64(key).random()
}

fn numbered(round: u32, mut pairs: Vec<Pair>) -> impl Iterator<Item = Pairing> {
    pairs.sort_by_key(|(_, second)| second.is_none());
    (1..).zip(pairs).map(move |(number, (first, second))| {
        let mut pairing = Pairing::default();
        pairing.round = round;
        pairing.number = number;
        pairing.first = first;
        pairing.second = second;
        // The second angel has seen the opening played once, so the order alternates.
        if let Some(second) = &mut pairing.second
            && round.is_multiple_of(2)
        {
            std::mem::swap(&mut pairing.first, second);
        }
        pairing
    })
}

/// The circle method: all but one move round a table, and meet whoever is across it.
fn round_robin(field: &[u32]) -> Vec<Vec<Pair>> {
    let mut seats: Vec<Option<u32>> = field.iter().copied().map(Some).collect();
    seats.resize(field.len().next_multiple_of(2), None);
    let round = |_| {
        let mut pairs = Vec::new();
        for (&one, &other) in seats.iter().zip(seats.iter().rev()).take(seats.len() / 2) {
            match one {
                Some(one) => pairs.push((one, other)),
                None => pairs.extend(other.map(|other| (other, None))),
            }
        }
        seats[1..].rotate_right(1);
        pairs
    };
    (1..field.len().next_multiple_of(2)).map(round).collect()
}

/// From the top of `field` down, each meets the next whom it has not met, as far as that leaves a way to pair the
/// rest. By Dirac's theorem there is a way for at least half as many rounds as there are entrants.
fn swiss(field: &[u32], earlier: &[Pairing]) -> Option<Vec<Pair>> {
    if field.len() < 2 {
        return None;
    }
    let met = earlier.iter().filter_map(|pairing| Some((pairing.first, pairing.second?)));
    let mut search = Backtracking { met: met.flat_map(|(a, b)| [(a, b), (b, a)]).collect(), dead_ends: HashSet::new() };
    if field.len().is_multiple_of(2) {
        return search.pair(field);
    }
    let rested: Vec<u32> = earlier.iter().filter(|pairing| pairing.second.is_none()).map(|bye| bye.first).collect();
    let byes = |entrant: u32| rested.iter().filter(|&&other| other == entrant).count();
    let fewest = field.iter().map(|&entrant| byes(entrant)).min()?;
    field.iter().rev().filter(|&&entrant| byes(entrant) == fewest).find_map(|&resting| {
        let mut pairs = search.pair(&without(field, resting))?;
        pairs.push((resting, None));
        Some(pairs)
    })
}

struct Backtracking {
    met: HashSet<(u32, u32)>,
    /// Groups that cannot be paired. By the same theorem, none is larger than twice the rounds played.
    dead_ends: HashSet<Vec<u32>>,
}

impl Backtracking {
    fn pair(&mut self, group: &[u32]) -> Option<Vec<Pair>> {
        let [top, others @ ..] = group else { return Some(Vec::new()) };
        if self.dead_ends.contains(group) {
            return None;
        }
        for &other in others {
            if !self.met.contains(&(*top, other))
                && let Some(mut pairs) = self.pair(&without(others, other))
            {
                pairs.insert(0, (*top, Some(other)));
                return Some(pairs);
            }
        }
        self.dead_ends.insert(group.to_vec());
        None
    }
}

fn without(group: &[u32], one: u32) -> Vec<u32> {
    group.iter().copied().filter(|&other| other != one).collect()
}
