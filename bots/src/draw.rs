//! What a contest's seed decides: who meets whom, and from which opening. A server's contests and a tournament on one
//! machine are both drawn here.

use angel_protocol::Cell;
use angel_protocol::api::{Contest, ContestInfo, Pairing};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::opening::even_opening;

/// The numbers of two entrants, or of one with a bye.
pub type Pair = (u32, Option<u32>);

/// The chance of one pairing, or with 0, of a round.
pub fn seed(info: &ContestInfo, round: u32, pairing: u32) -> u64 {
    let key = Pcg64Mcg::seed_from_u64(info.seed.unwrap_or_default()).random::<u64>()
        ^ (u64::from(round) << 16 | u64::from(pairing));
    Pcg64Mcg::seed_from_u64(key).random()
}

/// The plies that every match of a round begins from. They leave both sides a chance, where the solver can tell.
/// It may work for a third of a second, so keep this off async threads.
pub fn opening(info: &ContestInfo, round: u32) -> Vec<Cell> {
    even_opening(&info.rules, info.opening, seed(info, round, 0))
}

/// The numbers of the entrants who have not withdrawn: best first, and equals in an order drawn for this round.
pub fn field(contest: &Contest, round: u32) -> Vec<u32> {
    let mut field: Vec<_> = contest.entrants.iter().filter(|entrant| entrant.withdrawn_at.is_none()).collect();
    field.shuffle(&mut Pcg64Mcg::seed_from_u64(seed(&contest.info, round, 0)));
    field.sort_by_key(|entrant| entrant.standing.rank);
    field.iter().map(|entrant| entrant.number).collect()
}

/// Every round of a round robin, by the circle method: all but one move round a table, and meet whoever is across it.
pub fn round_robin(contest: &Contest) -> Vec<Pairing> {
    let mut seats: Vec<Option<u32>> = field(contest, 1).into_iter().map(Some).collect();
    seats.resize(seats.len().next_multiple_of(2), None);
    let mut pairings = Vec::new();
    for round in 1..seats.len() as u32 {
        let mut pairs = Vec::new();
        for (&one, &other) in seats.iter().zip(seats.iter().rev()).take(seats.len() / 2) {
            match one {
                Some(one) => pairs.push((one, other)),
                None => pairs.extend(other.map(|other| (other, None))),
            }
        }
        pairings.extend(numbered(round, pairs));
        seats[1..].rotate_right(1);
    }
    pairings
}

/// A round's pairings, with the bye last.
pub fn numbered(round: u32, mut pairs: Vec<Pair>) -> Vec<Pairing> {
    pairs.sort_by_key(|(_, second)| second.is_none());
    let pairing = |(number, pair)| match pair {
        // The second angel has seen the opening played once, so the order alternates.
        (one, Some(other)) if round.is_multiple_of(2) => Pairing::new(round, number, other, Some(one)),
        (one, other) => Pairing::new(round, number, one, other),
    };
    (1..).zip(pairs).map(pairing).collect()
}
