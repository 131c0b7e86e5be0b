//! The roster: who the players of a course are. Only the host's routes may show what is here.
//!
//! [`table`] reads CSV, [`file`] finds the people in it, and [`recognise`] those who are known already. [`upload`]
//! gives them players and tokens. [`sheets`] writes what the host gets back, with the [`directory`]'s help.

mod directory;
mod file;
mod key;
mod recognise;
mod sheets;
mod table;
#[cfg(test)]
mod tests;
mod upload;

use std::sync::Arc;

use angel_protocol::api::{Contest, GradeSheet, ListedPlayer, PlayerList, ResultTable};
use angel_protocol::{Code, Refusal};

use crate::fair::Owner;
use crate::identity::name_key;
use crate::players::Players;
use crate::pool::Pool;
use crate::registry::Registry;
use crate::store::{ListedRow, Person, RosterRow, Store};
pub(crate) use directory::Directory;
pub(crate) use file::Columns;
pub(crate) use upload::Upload;

pub(crate) struct Roster {
    store: Store,
    registry: Arc<Registry>,
    players: Arc<Players>,
    /// Where files are read and sheets are written.
    pool: Pool,
}

impl Roster {
    pub(crate) fn new(store: &Store, registry: Arc<Registry>, players: Arc<Players>, pool: Pool) -> Roster {
        Roster { store: store.background(Owner::Server), registry, players, pool }
    }

    /// The players who have this id, or this text in their names or their rows of the roster.
    pub(crate) async fn search(&self, text: &str, roster_only: bool, limit: u32) -> Result<PlayerList, Refusal> {
        let mut roster = self.present().await?;
        let wanted = name_key(text);
        let narrow = move |_: &_| {
            let columns = sheets::columns(roster.iter().map(|row| &row.person));
            roster.retain(|row| mentions(row, &wanted));
            (columns, roster)
        };
        let (columns, roster) = self.pool.run(Owner::Server, narrow).await?;
        let mut list = PlayerList::default();
        list.columns = columns;
        list.players = roster.into_iter().map(|row| self.listed(row.account, Some(row.person))).collect();
        if !roster_only {
            let others = self.store.players_off_roster(text, limit + 1).await?;
            list.players.extend(others.into_iter().map(|account| self.listed(account, None)));
        }
        list.more = list.players.len() > limit as usize;
        list.players.truncate(limit as usize);
        Ok(list)
    }

    fn listed(&self, account: ListedRow, person: Option<Person>) -> ListedPlayer {
        let mut listed = ListedPlayer::new(account.player);
        listed.banned = account.banned;
        listed.online = self.registry.is_online(listed.player.id);
        listed.signed_in = account.signed_in;
        listed.cells = person.map(|person| person.cells.into_iter().collect());
        listed
    }

    /// A contest's standings as CSV, with the roster's columns added.
    pub(crate) async fn standings(&self, contest: Contest) -> Result<Vec<u8>, Refusal> {
        let roster = self.store.roster().await?;
        self.pool.run(Owner::Server, move |_| sheets::standings(&contest, &roster)).await
    }

    pub(crate) async fn grades(&self, results: Vec<ResultTable>) -> Result<GradeSheet, Refusal> {
        let roster = self.present().await?;
        if roster.is_empty() {
            return Err(Code::WrongStage.because("the roster is empty; upload one first"));
        }
        self.pool
            .run(Owner::Server, move |_| sheets::grades(&results, &Directory::new(roster)))
            .await?
            .map_err(bad_file)
    }

    /// The roster without those who were dropped.
    async fn present(&self) -> Result<Vec<RosterRow>, Refusal> {
        let mut roster = self.store.roster().await?;
        roster.retain(|row| !row.dropped);
        Ok(roster)
    }
}

fn mentions(RosterRow { person, account, .. }: &RosterRow, wanted: &str) -> bool {
    let mut texts = [&account.player.name, &person.name].into_iter().chain(person.cells.iter().map(|(_, value)| value));
    account.player.id.to_string() == wanted || texts.any(|text| name_key(text).contains(wanted))
}

fn bad_file(fault: String) -> Refusal {
    Code::BadMessage.because(fault)
}
