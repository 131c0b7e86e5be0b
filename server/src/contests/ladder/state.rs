//! A ladder as it stands, and what is to happen in it next.

use std::collections::HashSet;

use angel_bots::draw;
use angel_protocol::api::{Contest, Entrant, Pairing};
use angel_protocol::{Reason, Timestamp};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::matchmaking::{self, Candidate};
use crate::store::{ClosedPairing, KEPT_PAIRINGS, LadderRows, OpenPairing, Results, VersionKey, VersionRow};

/// A version with fewer results rests for only one part in [`NEW_VERSION_HASTE`] of the time, to be rated soon.
const NEW_VERSION_RESULTS: u32 = 30;
const NEW_VERSION_HASTE: u32 = 10;

pub(super) struct Ladder {
    /// Its pairings are the open and the latest ones. The matches of the latter may have been deleted.
    pub(super) contest: Contest,
    pub(super) rows: LadderRows,
}

impl Ladder {
    /// It gives each entrant a first version, and each pairing its verdict.
    pub(super) fn new(mut contest: Contest, mut rows: LadderRows) -> Ladder {
        let with_versions: HashSet<u32> = rows.versions.iter().map(|version| version.key.entrant).collect();
        for entrant in contest.entrants.iter().filter(|entrant| !with_versions.contains(&entrant.number)) {
            let key = VersionKey { entrant: entrant.number, version: 1 };
            rows.versions.push(VersionRow { key, ..VersionRow::default() });
        }
        rows.versions.sort_by_key(|version| version.key);
        for pairing in &mut contest.pairings {
            pairing.verdict = pairing.judge(contest.info.scoring);
        }
        Ladder { contest, rows }
    }

    /// Oldest first.
    pub(super) fn versions(&self, entrant: u32) -> &[VersionRow] {
        let start = self.rows.versions.partition_point(|version| version.key.entrant < entrant);
        let end = self.rows.versions.partition_point(|version| version.key.entrant <= entrant);
        &self.rows.versions[start..end]
    }

    /// The version that plays.
    pub(super) fn present_version(&self, entrant: u32) -> &VersionRow {
        self.versions(entrant).last().expect("every entrant has a version")
    }

    /// The pairings that are not tallied yet.
    pub(super) fn open(&self) -> impl Iterator<Item = (&Pairing, OpenPairing)> {
        self.contest.pairings.iter().filter_map(|pairing| {
            let open = self.rows.open.iter().find(|it| (it.round, it.number) == (pairing.round, pairing.number))?;
            Some((pairing, *open))
        })
    }

    /// The open pairings that are over. At the end that is all of them, decided or not.
    pub(super) fn closed(&self, is_end: bool, now: Timestamp) -> Vec<ClosedPairing> {
        let mut closed = Vec::new();
        for (pairing, open) in self.open() {
            let no_show = no_show(pairing);
            if pairing.verdict.is_none() && no_show.is_none() && !is_end {
                continue;
            }
            let result = pairing.verdict.map(|verdict| match verdict.winner {
                Some(winner) if winner == pairing.first => Results { won: 1, ..Results::default() },
                Some(_) => Results { lost: 1, ..Results::default() },
                None => Results { drawn: 1, ..Results::default() },
            });
            let sits_out_ms = |key: VersionKey| if no_show == Some(key.entrant) { self.bench_ms() } else { 0 };
            let free_at = open.versions.map(|key| now.plus_ms(sits_out_ms(key)));
            closed.push(ClosedPairing { pairing: open, result, free_at });
        }
        closed
    }

    /// How long an entrant is left out who did not come. It may be connected, and yet not play.
    fn bench_ms(&self) -> u64 {
        self.contest.info.wait_ms.into()
    }

    /// The open pairings whose next leg is to begin.
    pub(super) fn between_legs(&self) -> impl Iterator<Item = &Pairing> {
        let is_between = |pairing: &&Pairing| match &pairing.legs[..] {
            [] => true,
            [first] => first.outcome.is_some() && no_show(pairing).is_none(),
            _ => false,
        };
        self.open().map(|(pairing, _)| pairing).filter(is_between)
    }

    /// The round and number of the last pairing that was drawn.
    pub(super) fn last_drawn(&self) -> (u32, u32) {
        self.contest.pairings.last().map_or((0, 0), |pairing| (pairing.round, pairing.number))
    }

    /// New pairings among the entrants who are `available`.
    pub(super) fn draw(&self, available: &[&Entrant], now: Timestamp) -> Vec<OpenPairing> {
        let playing: HashSet<u32> = self.open().flat_map(|(pairing, _)| pairing.entrants()).collect();
        let has_players = available.iter().any(|entrant| !is_anchor(entrant));
        let free = available.iter().filter(|entrant| !playing.contains(&entrant.number));
        let free = free.filter_map(|entrant| self.candidate(entrant, has_players, now)).collect();
        let (mut round, mut number) = self.last_drawn();
        let mut dice = Pcg64Mcg::seed_from_u64(!draw::seed(&self.contest.info, round, number));
        let pairs = matchmaking::pair(free, playing.len(), &mut dice);

        // A round shares an opening, which takes work to find. It is about one pairing for each entrant.
        let round_size = KEPT_PAIRINGS.min(available.len() as u32 / 2);
        if round == 0 || number >= round_size || pairs.iter().any(|&pair| self.have_met_in(round, pair)) {
            round += 1;
            number = 0;
        }
        let open = |(number, pair): (u32, [u32; 2])| {
            let versions = pair.map(|entrant| self.present_version(entrant).key);
            OpenPairing { round, number, versions }
        };
        (number + 1..).zip(pairs).map(open).collect()
    }

    fn have_met_in(&self, round: u32, pair: [u32; 2]) -> bool {
        let is_theirs = |pairing: &Pairing| pairing.entrants().all(|entrant| pair.contains(&entrant));
        self.contest.pairings.iter().any(|pairing| pairing.round == round && is_theirs(pairing))
    }

    /// It is none while it sits out.
    fn candidate(&self, entrant: &Entrant, has_players: bool, now: Timestamp) -> Option<Candidate> {
        let version = self.present_version(entrant.number);
        let idle_ms = match version.free_at {
            Some(free_at) if free_at <= now => now.ms_since(free_at),
            Some(free_at) if free_at.ms_since(now) <= self.bench_ms() => return None,
            // It has never been paired, or the wall clock has jumped back.
            Some(_) | None => u64::MAX,
        };
        let is_new = version.results.count() < NEW_VERSION_RESULTS;
        let rest_ms = self.contest.info.rest_ms.unwrap_or_default() / if is_new { NEW_VERSION_HASTE } else { 1 };
        // Anchors who are left alone would play each other for ever.
        let wants_to_play = has_players || is_new;
        Some(Candidate {
            entrant: entrant.number,
            rating: version.estimate.map(|estimate| estimate.rating),
            due_ms: idle_ms.checked_sub(rest_ms.into()).filter(|_| wants_to_play),
        })
    }
}

fn is_anchor(entrant: &Entrant) -> bool {
    entrant.players.angel.house_bot().is_some()
}

/// The entrant who forfeited the first leg. Nothing has been played then, so the pairing does not count.
fn no_show(pairing: &Pairing) -> Option<u32> {
    let outcome = pairing.legs.first()?.outcome.filter(|outcome| outcome.reason == Reason::Forfeit)?;
    Some(pairing.seats(0)?[outcome.winner?.other()])
}
