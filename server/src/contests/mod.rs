//! Contests. What is stored is who entered and who is paired with whom; all else follows from the matches.
//!
//! [`draw`], [`score`] and [`schedule`] decide, with no I/O. The [`director`] makes whichever matches
//! are missing, so a restart is no special case. [`actions`] is what players and the host can ask for.

mod actions;
mod director;
mod draw;
mod rows;
mod schedule;
mod score;
pub(crate) mod sheet;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use angel_protocol::api::{Contest, ContestInfo, ContestStage};
use angel_protocol::{Code, Fixture, Refusal};
use parking_lot::Mutex;
use tokio::sync::Notify;
use uuid::Uuid;

use crate::app::App;
use crate::fair::Owner;
pub(crate) use actions::{Request, change, create};
pub(crate) use director::direct;

#[derive(Default)]
pub(crate) struct Contests {
    /// Held from reading a contest until the change that was decided on is stored.
    turn: tokio::sync::Mutex<()>,
    /// The contests that the director has yet to look at.
    stale: Mutex<HashSet<Uuid>>,
    news: Notify,
}

impl Contests {
    /// Says that a contest's match has ended, and that this is stored.
    pub(crate) fn match_ended(&self, fixture: Fixture) {
        self.touch(fixture.id);
    }

    fn touch(&self, id: Uuid) {
        self.stale.lock().insert(id);
        self.news.notify_one();
    }
}

/// A contest as anyone may see it.
pub(crate) async fn show(app: &App, id: Uuid) -> Result<Contest, Refusal> {
    let mut contest = load(app, id).await?;
    hide_seed(&mut contest.info);
    Ok(contest)
}

/// The contests as anyone may see them.
pub(crate) async fn list(app: &App) -> Result<Vec<ContestInfo>, Refusal> {
    let mut contests: Vec<_> = app.store.contests().await?.into_iter().map(rows::info).collect();
    contests.iter_mut().for_each(hide_seed);
    Ok(contests)
}

fn hide_seed(info: &mut ContestInfo) {
    info.seed.take_if(|_| info.stage != ContestStage::Ended);
}

async fn load(app: &App, id: Uuid) -> Result<Contest, Refusal> {
    let snapshot = app.store.contest(id).await?.ok_or_else(|| unknown(id))?;
    app.pools.readers.run(Owner::Contest(id), move |_| score::scored(rows::contest(snapshot))).await
}

pub(crate) fn unknown(id: impl std::fmt::Display) -> Refusal {
    Code::NoSuchContest.because(format!("there is no contest {:.40}", id.to_string()))
}
