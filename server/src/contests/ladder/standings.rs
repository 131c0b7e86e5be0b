//! A ladder as anyone may see it.

use std::cmp::Reverse;
use std::collections::HashSet;

use angel_protocol::api::{Contest, Entrant, Version};

use super::ratings::is_provisional;
use super::state::Ladder;
use crate::store::VersionRow;

/// Its entrants are ranked by their present versions, with the provisional ones after all the others.
pub(super) fn of(ladder: Ladder, offline: &HashSet<u32>) -> Contest {
    let mut entrants = ladder.contest.entrants.clone();
    for entrant in &mut entrants {
        let results = ladder.present_version(entrant.number).results;
        entrant.standing.points = results.points();
        entrant.standing.won = results.won;
        entrant.standing.drawn = results.drawn;
        entrant.standing.lost = results.lost;
        entrant.versions = ladder.versions(entrant.number).iter().map(version).collect();
        entrant.online = Some(!offline.contains(&entrant.number));
    }
    entrants.sort_by_key(|entrant| (place(entrant), entrant.number));
    let places: Vec<_> = entrants.iter().map(place).collect();
    for (entrant, place) in entrants.iter_mut().zip(&places) {
        entrant.standing.rank = 1 + places.partition_point(|other| other < place) as u32;
    }
    // Left out are those that did not count, and those whose matches have been deleted.
    let open: Vec<_> = ladder.open().map(|(pairing, _)| (pairing.round, pairing.number)).collect();
    let mut pairings = ladder.contest.pairings;
    pairings.retain(|pairing| pairing.verdict.is_some() || open.contains(&(pairing.round, pairing.number)));
    Contest::new(ladder.contest.info, entrants, pairings)
}

/// The least is the best.
fn place(entrant: &Entrant) -> Option<(bool, Reverse<Option<i32>>)> {
    let version = entrant.versions.last()?;
    Some((version.provisional, Reverse(version.estimate.map(|estimate| estimate.rating))))
}

fn version(row: &VersionRow) -> Version {
    let mut version = Version::default();
    version.number = row.key.version;
    version.label = row.label.clone();
    version.estimate = row.estimate;
    version.provisional = is_provisional(row.results);
    version.won = row.results.won;
    version.drawn = row.results.drawn;
    version.lost = row.results.lost;
    version
}
