//! From a ladder's tallies to its versions' ratings and their history.

use std::collections::HashMap;

use super::fit::{Meeting, fit};
use crate::store::{Rated, Results, Tallies, VersionKey, VersionRow};

/// A version with fewer results is provisional.
const ESTABLISHED_RESULTS: u32 = 10;
/// A version's history gets a point once its results have changed by one part in this many, so that it has at most 230.
const POINT_SPACING: u32 = 10;

pub(super) fn is_provisional(results: Results) -> bool {
    results.count() < ESTABLISHED_RESULTS
}

/// The new rating of every version that has a row.
pub(super) fn rate(Tallies { versions, anchors, tallies, .. }: &Tallies) -> Vec<Rated> {
    let mut results = HashMap::<VersionKey, Results>::new();
    for tally in tallies {
        *results.entry(tally.one).or_default() += tally.results;
        *results.entry(tally.other).or_default() += tally.results.reversed();
    }
    let field: Vec<&VersionRow> = versions.iter().filter(|version| results.contains_key(&version.key)).collect();
    let indices: HashMap<VersionKey, usize> = field.iter().map(|version| version.key).zip(0..).collect();
    let mut meetings = Vec::with_capacity(tallies.len());
    for tally in tallies {
        let (points, results) = (tally.results.points(), tally.results.count().into());
        meetings.push(Meeting { one: indices[&tally.one], other: indices[&tally.other], points, results });
    }

    let those = |wanted: &dyn Fn(VersionKey) -> bool| -> Vec<usize> {
        (0..field.len()).filter(|&index| wanted(field[index].key)).collect()
    };
    let mut reference = those(&|key| anchors.contains(&key.entrant));
    if reference.is_empty() {
        reference = those(&|key| !is_provisional(results[&key]));
    }
    if reference.is_empty() {
        reference = those(&|_| true);
    }
    let guesses: Vec<i32> = field.iter().map(|version| version.estimate.map_or(1500, |it| it.rating)).collect();
    let estimates = fit(&guesses, &meetings, &reference);

    let rated = |version: &VersionRow| {
        let mut version = version.clone();
        version.estimate = indices.get(&version.key).map(|&index| estimates[index]);
        version.results = results.get(&version.key).copied().unwrap_or_default();
        let count = version.results.count();
        let is_point = count.abs_diff(version.charted) >= (version.charted / POINT_SPACING).max(1);
        if is_point {
            version.charted = count;
        }
        Rated { version, is_point }
    };
    versions.iter().map(rated).collect()
}
