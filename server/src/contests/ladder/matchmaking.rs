//! Who meets whom in a ladder. An entrant whose rest is over draws its opponent from all who are free.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

/// An opponent this many points away is half as likely as an equal. A distant one stays possible, which ties the
/// whole field together.
const NEAR: f64 = 150.0;
/// How long past its rest an entrant waits for more opponents to choose from.
const PATIENCE_MS: u64 = 60_000;

/// An entrant who is online and not playing.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) entrant: u32,
    pub(super) rating: Option<i32>,
    /// How long its rest has been over, if it is.
    pub(super) due_ms: Option<u64>,
}

/// New pairings, each with its first angel first. `playing` entrants are in others.
pub(super) fn pair(mut free: Vec<Candidate>, playing: usize, dice: &mut impl Rng) -> Vec<[u32; 2]> {
    // If few are free, two who have just met would only meet again, and go on doing so.
    let least_due_ms = if free.len() > playing { 0 } else { PATIENCE_MS };
    free.shuffle(dice);
    free.sort_by_key(|candidate| candidate.due_ms);
    let mut pairs = Vec::new();
    while let Some(chooser) = free.pop_if(|candidate| candidate.due_ms >= Some(least_due_ms)) {
        let Ok(&opponent) = free.choose_weighted(dice, |other| weight(&chooser, other)) else { break };
        free.retain(|candidate| candidate.entrant != opponent.entrant);
        let mut pair = [chooser.entrant, opponent.entrant];
        pair.shuffle(dice);
        pairs.push(pair);
    }
    pairs
}

fn weight(one: &Candidate, other: &Candidate) -> f64 {
    let gap = one.rating.zip(other.rating).map_or(0, |(one, other)| one - other);
    1.0 / (1.0 + (f64::from(gap) / NEAR).powi(2))
}
