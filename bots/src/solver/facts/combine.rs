//! Puts her escape together, once he has no block left to try.

use smallvec::SmallVec;

use super::devil::Devil;
use super::escapes::Escape;
use super::search::Search;
use super::set::{Set, weight_outside};
use super::steps::{Citation, Step};
use super::turn::Turn;

impl Search<'_> {
    /// Her escape from the whole ply: a few of the open ones, of which no one block spoils all.
    pub(super) fn combine(&mut self, turn: &Turn, plies: usize, open: Vec<usize>, pivot: Option<Escape>) -> Escape {
        let grid = &self.store.grid;
        let mut threats = self.allowed.clone();
        grid.remove(&mut threats, turn.at);
        pivot.iter().for_each(|pivot| threats.intersect(&pivot.carrier));

        let open = open.into_iter().map(|nth| &turn.escapes[plies - 1][nth]).collect();
        let mut parts = self.choose_parts(open, &threats, pivot.as_ref());
        drop_needless(&mut parts, &threats);
        parts.extend(&pivot);

        let mut carrier = grid.set([]);
        let mut weak_points = grid.everything().clone();
        grid.remove(&mut weak_points, turn.at);
        for part in &parts {
            carrier.unite(&part.carrier);
            weak_points.intersect(&part.carrier);
        }
        let time = parts.iter().map(|part| part.time).max().unwrap_or(0);
        let beats = parts.iter().map(|part| part.beats).fold(self.greatest_without(weak_points), Devil::min);
        let step = || Step { at: turn.at, plies, parts: parts.iter().map(|part| part.proof).collect() };
        let proof = if beats == Devil::REAL { self.store.record(step) } else { Citation::default() };
        Escape { carrier, time, beats, proof }
    }

    /// The greatest devil who would block none of some cells, which this one has left untried.
    fn greatest_without(&self, mut untried: Set) -> Devil {
        if untried.is_empty() {
            return Devil::REAL;
        }
        assert_ne!(self.devil, Devil::REAL, "only a hasty devil leaves a threat untried");
        untried.intersect(&self.allowed);
        if untried.is_empty() { Devil::LEAST_HASTY } else { self.devil }
    }

    /// Picks escapes until each threat is avoided by one, greedily for a small carrier: a small one applies more often.
    fn choose_parts<'e>(
        &mut self,
        mut open: Vec<&'e Escape>,
        threats: &Set,
        pivot: Option<&Escape>,
    ) -> Vec<&'e Escape> {
        let grid = &self.store.grid;
        let mut threats = threats.clone();
        let mut carrier = pivot.map_or_else(|| grid.set([]), |pivot| pivot.carrier.clone());
        let mut parts = Vec::new();
        while !threats.is_empty() {
            let is_first = parts.is_empty() && pivot.is_none();
            self.work += 2 * open.len() as u64;
            let (rim, inside) = carrier.words().split_at(grid.rim_words);
            let threatened: SmallVec<[(usize, u64); 16]> =
                threats.words().iter().copied().enumerate().filter(|&(_, word)| word != 0).collect();
            let mut cheapest = None;
            let mut least = f32::MAX;
            open.retain(|&escape| {
                let words = escape.carrier.words();
                let avoids = |&(nth, threats): &(usize, u64)| (threats & !words[nth]).count_ones();
                let avoided: u32 = if is_first { 1 } else { threatened.iter().map(avoids).sum() };
                if avoided == 0 {
                    return false;
                }
                // He blocks the rim most, so a new cell there counts twice. That alone rules most escapes out.
                let mut cost = 2.0 * weight_outside(words, rim) as f32 + 0.3 + 0.01 * f32::from(escape.time);
                if cost < least * avoided as f32 {
                    cost += weight_outside(&words[rim.len()..], inside) as f32;
                }
                if cost < least * avoided as f32 {
                    least = cost / avoided as f32;
                    cheapest = Some(escape);
                }
                true
            });
            let Some(part) = cheapest else { break };
            threats.intersect(&part.carrier);
            carrier.unite(&part.carrier);
            parts.push(part);
        }
        parts
    }
}

/// Drops each part without which the others still avoid every threat.
fn drop_needless(parts: &mut Vec<&Escape>, threats: &Set) {
    for nth in (0..parts.len()).rev() {
        let mut left = threats.clone();
        parts[..nth].iter().chain(&parts[nth + 1..]).for_each(|part| left.intersect(&part.carrier));
        if left.is_empty() {
            parts.remove(nth);
        }
    }
}
