//! Between a contest's rows and the contest that clients see.

use angel_protocol::api::{
    Contest, ContestFormat, ContestInfo, ContestStage, Entrant, Leg, NewContest, Pairing, Scoring,
};
use angel_protocol::{BySide, Player, Preset, Timestamp};
use uuid::Uuid;

use crate::store::{ContestRow, ContestRows, EntrantRow, LegRow, PairingRow};

/// It has no verdicts or standings yet.
pub(super) fn contest(rows: ContestRows) -> Contest {
    let mut legs = rows.legs.into_iter().peekable();
    let mut pairings = Vec::new();
    for PairingRow { round, number, first, second, ruling } in rows.pairings {
        let mut pairing = Pairing::new(round, number, first, second);
        pairing.ruling = ruling;
        while let Some(row) = legs.next_if(|leg| (leg.round, leg.pairing) <= (round, number)) {
            pairing.legs.push(leg(row));
        }
        pairings.push(pairing);
    }
    Contest::new(info(rows.contest), rows.entrants.into_iter().map(entrant).collect(), pairings)
}

pub(super) fn info(row: ContestRow) -> ContestInfo {
    let mut info = ContestInfo::new(row.id, row.name, row.created_at);
    info.stage = row.stage;
    info.format = row.format;
    info.scoring = row.scoring;
    info.roster_only = row.roster_only;
    info.rules = row.rules;
    info.preset = Preset::of(&row.rules).map(|preset| preset.name.clone());
    info.clock = row.clock;
    info.rounds = row.rounds;
    info.opening = row.opening;
    info.wait_ms = row.wait_ms;
    info.rest_ms = row.rest_ms;
    info.seed = Some(row.seed);
    info.entered = row.entered;
    info
}

fn entrant(row: EntrantRow) -> Entrant {
    let mut entrant = Entrant::new(row.number, entrant_name(&row.players), row.players);
    entrant.withdrawn_at = row.withdrawn_at;
    entrant
}

fn entrant_name(BySide { angel, devil }: &BySide<Player>) -> String {
    if angel.id == devil.id {
        return angel.name.clone();
    }
    format!("{} + {}", angel.name, devil.house_bot().unwrap_or(&devil.name))
}

pub(super) fn leg(row: LegRow) -> Leg {
    let mut leg = Leg::new(row.id);
    if row.outcome.is_some() {
        leg.outcome = row.outcome;
        leg.plies = Some(row.plies);
        leg.ended_at = row.ended_at;
        leg.nearness = row.nearness;
    }
    leg
}

/// The row of a new contest whose wait and seed have been filled in.
pub(super) fn new_row(id: Uuid, new: &NewContest, now: Timestamp) -> ContestRow {
    ContestRow {
        id,
        name: new.name.clone(),
        // A ladder has no draw to wait for.
        stage: if new.format == ContestFormat::Ladder { ContestStage::Running } else { ContestStage::Open },
        format: new.format,
        scoring: Scoring::Nearness,
        roster_only: new.roster_only,
        rules: new.rules.unwrap_or_default(),
        clock: new.clock.unwrap_or_default(),
        rounds: new.rounds,
        opening: new.opening,
        wait_ms: new.wait_ms.unwrap_or_default(),
        rest_ms: new.rest_ms,
        seed: new.seed.unwrap_or_default(),
        created_at: now,
        entered: 0,
    }
}

pub(super) fn pairing_rows(pairings: &[Pairing]) -> Vec<PairingRow> {
    let row = |&Pairing { round, number, first, second, ruling, .. }: &Pairing| PairingRow {
        round,
        number,
        first,
        second,
        ruling,
    };
    pairings.iter().map(row).collect()
}
