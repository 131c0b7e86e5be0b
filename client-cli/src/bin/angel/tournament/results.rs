//! From games to standings, on the screen and in files.

use std::collections::BTreeMap;
use std::path::Path;

use angel_protocol::api::{Contest, ContestStage, Entrant, Leg, Pairing};
use angel_protocol::{Reason, sheet};
use anyhow::{Context, Result};

use super::schedule::{Entry, Place};
use crate::local::Finished;
use crate::output::Output;
use crate::text;

/// The last file to be written.
pub(super) const STANDINGS: &str = "standings.csv";

/// The games so far.
pub(super) struct Results {
    pairings: Vec<Pairing>,
    /// By their numbers.
    games: BTreeMap<u64, Played>,
}

struct Played {
    leg: Leg,
    /// The number of the entrant who lost.
    loser: u32,
    fault: Option<String>,
}

pub(super) struct Standings {
    pub(super) contest: Contest,
    /// The cause of each game that was lost by failing, by the entrant's number.
    faults: BTreeMap<u32, Vec<String>>,
}

impl Results {
    pub(super) fn new(contest: &Contest) -> Results {
        Results { pairings: contest.pairings.clone(), games: BTreeMap::new() }
    }

    pub(super) fn has(&self, number: u64) -> bool {
        self.games.contains_key(&number)
    }

    pub(super) fn add(&mut self, number: u64, finished: &Finished) -> Result<()> {
        let place = Place::of(number);
        let seats = self.pairings.get(place.pairing).and_then(|pairing| pairing.seats(place.leg));
        let seats = seats.context("it is not in the draw")?;
        let game = finished.record.replay()?;
        let mut leg = Leg::of(&game);
        let outcome = leg.outcome.as_mut().context("it is unfinished")?;
        let loser = outcome.winner.context("it has no winner")?.other();
        // So a server scores a player who never moves. Otherwise two broken programs would share a point.
        if finished.fault.is_some() && !game.has_moved(loser) {
            outcome.reason = Reason::Forfeit;
        }
        self.games.insert(number, Played { leg, loser: seats[loser], fault: finished.fault.clone() });
        Ok(())
    }

    pub(super) fn score(self, mut contest: Contest) -> Standings {
        let mut faults = BTreeMap::<u32, Vec<String>>::new();
        for (number, Played { leg, loser, fault }) in self.games {
            contest.pairings[Place::of(number).pairing].legs.push(leg);
            faults.entry(loser).or_default().extend(fault);
        }
        contest.info.stage = ContestStage::Ended;
        Standings { contest: contest.scored(), faults }
    }
}

impl Standings {
    fn faults_of(&self, entrant: &Entrant) -> &[String] {
        self.faults.get(&entrant.number).map_or(&[], Vec::as_slice)
    }

    pub(super) fn write(&self, folder: &Path, entries: &[Entry]) -> Result<()> {
        let columns = ["submission", "failed_games", "first_failure"].map(String::from);
        let cells = |entrant: &Entrant| {
            let submission = match &entries[entrant.number as usize - 1] {
                Entry::Submitted(submission) => submission.given.display().to_string(),
                Entry::Yardstick(_) => String::new(),
            };
            let faults = self.faults_of(entrant);
            vec![submission, faults.len().to_string(), sheet::or_blank(faults.first().map(|fault| text::safe(fault)))]
        };
        let standings = sheet::standings_with(&self.contest, &columns, cells);
        for (name, table) in [("pairings.csv", sheet::pairings(&self.contest)), (STANDINGS, standings)] {
            let mut output = Output::create(Some(&folder.join(name)))?;
            output.write(&table)?;
            output.finish()?;
        }
        Ok(())
    }

    pub(super) fn print(&self) {
        crate::contest::print_standings(&self.contest, false);
        for entrant in &self.contest.entrants {
            let faults = self.faults_of(entrant);
            if let Some(first) = faults.first() {
                say!("{} failed in {}: {first}", entrant.name, text::count(faults.len() as u64, "game", "games"));
            }
        }
    }
}
