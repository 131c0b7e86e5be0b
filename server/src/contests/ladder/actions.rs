//! What players and the host can ask only of a ladder.

use angel_protocol::api::{Contest, ContestFormat, Entrant, RatingHistory};
use angel_protocol::{Code, Refusal};
use uuid::Uuid;

use super::state::Ladder;
use crate::contests::{Contests, unknown_entrant};
use crate::fair::Owner;
use crate::store::VersionKey;

const MAX_LABEL_LETTERS: usize = 40;
const MAX_VERSIONS_OF_ONE: usize = 50;
/// The work of a fit grows with the cube of this. First versions are let in beyond it.
const MAX_VERSIONS: usize = 2000;

impl Contests {
    /// A version that has never been paired is only given the label.
    pub(in crate::contests) async fn declare(
        &self,
        contest: Contest,
        entrant: u32,
        label: &str,
    ) -> Result<(), Refusal> {
        let label = label.trim();
        if !(1..=MAX_LABEL_LETTERS).contains(&label.chars().count()) || label.contains(char::is_control) {
            return Err(
                Code::BadMessage.because(format!("label: give one line of 1 to {MAX_LABEL_LETTERS} characters"))
            );
        }
        let ladder = self.require_ladder(contest).await?;
        let present = ladder.present_version(entrant);
        if present.label == label {
            return Ok(());
        }
        let mut key = present.key;
        if present.free_at.is_some() {
            check_room_for_version(&ladder, entrant)?;
            key.version += 1;
        }
        Ok(self.store.label_version(ladder.contest.info.id, key, label.into()).await?)
    }

    pub(in crate::contests) async fn strike(
        &self,
        contest: Contest,
        entrant: u32,
        version: u32,
    ) -> Result<(), Refusal> {
        let (id, key) = (contest.info.id, VersionKey { entrant, version });
        let ladder = self.require_ladder(contest).await?;
        let name = &ladder.contest.entrant(entrant).ok_or_else(|| unknown_entrant(entrant))?.name;
        if !ladder.versions(entrant).iter().any(|version| version.key == key) {
            return Err(Code::BadMessage.because(format!("{name} has no version {version}")));
        }
        self.store.strike_version(id, key).await?;
        self.refit(id).await
    }

    /// Brings back an entrant who had left.
    pub(in crate::contests) async fn rejoin(&self, id: Uuid, entrant: &Entrant, by_host: bool) -> Result<(), Refusal> {
        if self.store.rejoin_ladder(id, entrant.number, by_host).await? {
            return Ok(());
        }
        Err(Code::WrongStage.because(format!("the host has removed {}, and only the host can undo that", entrant.name)))
    }

    pub(crate) async fn rating_history(&self, id: Uuid, entrant: u32, viewer: Owner) -> Result<RatingHistory, Refusal> {
        let points = self.store.background(viewer).rating_history(id, entrant).await?;
        if points.is_empty() {
            let contest = &self.show(id, viewer).await?.contest;
            check_is_ladder(contest)?;
            contest.entrant(entrant).ok_or_else(|| unknown_entrant(entrant))?;
        }
        let mut history = RatingHistory::default();
        history.points = points;
        Ok(history)
    }

    async fn require_ladder(&self, contest: Contest) -> Result<Ladder, Refusal> {
        check_is_ladder(&contest)?;
        self.ladder(contest).await
    }
}

fn check_is_ladder(contest: &Contest) -> Result<(), Refusal> {
    if contest.info.format != ContestFormat::Ladder {
        return Err(Code::BadMessage.because("only a ladder has versions and ratings"));
    }
    Ok(())
}

fn check_room_for_version(ladder: &Ladder, entrant: u32) -> Result<(), Refusal> {
    let reached =
        |most, what| Err(Code::LimitReached.because(format!("the limit of {most} versions {what} is reached")));
    if ladder.versions(entrant).len() >= MAX_VERSIONS_OF_ONE {
        return reached(MAX_VERSIONS_OF_ONE, "of one entrant");
    }
    if ladder.rows.versions.len() >= MAX_VERSIONS {
        return reached(MAX_VERSIONS, "in one ladder");
    }
    Ok(())
}
