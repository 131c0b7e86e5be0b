//! What an upload does to the roster, to players and to their tokens.
//!
//! Only hashes of tokens are stored, so no sheet can be given twice. Instead, each upload gives one more token to
//! whoever has yet to sign in, and ends none. A sheet that was lost is made again, and one that was sent stays good.

use std::collections::HashSet;
use std::sync::Arc;

use angel_protocol::api::{RosterChange, RosterReport};
use angel_protocol::{Code, Player, Refusal};
use uuid::Uuid;

use super::file::{Columns, Entry, File};
use super::key::has_long_number;
use super::recognise::recognise;
use super::sheets::{self, Handout};
use super::{Roster, bad_file};
use crate::accounts::MAX_DEVICES;
use crate::caller::Caller;
use crate::fair::Owner;
use crate::identity::{checked_name, made_up_name, name_key, nearest_name, new_token, numbered_name};
use crate::players::new_device;
use crate::store::{Chooser, DeviceRow, Person, PlayerRow, RosterRow, RosterUpdate};

/// How the host wants a file to be taken.
pub(crate) struct Upload {
    pub(crate) columns: Columns,
    /// New players get made-up names.
    pub(crate) anonymous: bool,
    /// New players are marked as programs.
    pub(crate) bots: bool,
    pub(crate) drop_missing: bool,
    pub(crate) dry_run: bool,
    /// The link that lets anyone into the server.
    pub(crate) home: String,
}

/// What is to be done, and said.
#[derive(Default)]
struct Plan {
    update: RosterUpdate,
    /// Players who follow their people's corrected names.
    renames: Vec<(Player, String)>,
    handouts: Vec<Handout>,
    report: RosterReport,
    /// The keys of the names that are given out or known to be taken.
    taken: HashSet<String>,
}

impl Roster {
    /// Adds and corrects the people in a file: all of them, or none.
    pub(crate) async fn upload(&self, bytes: Vec<u8>, upload: Upload) -> Result<RosterReport, Refusal> {
        let upload = Arc::new(upload);
        let chosen = upload.clone();
        let file = self.pool.run(Owner::Server, move |_| File::read(&bytes, &chosen.columns)).await?;
        let file = Arc::new(file.map_err(bad_file)?);
        loop {
            let Plan { update, renames, handouts, mut report, .. } = self.plan(&file, &upload).await?;
            if upload.dry_run {
                return Ok(report);
            }
            if !self.store.update_roster(update).await? {
                continue;
            }
            for (player, name) in renames {
                // If someone has just taken the name, the old one will do. The tokens must get out in any case.
                let _ = self.players.rename(&player, &name, Chooser::Player, &Caller::NOBODY).await;
            }
            report.sheet = Some(self.pool.run(Owner::Server, move |_| sheets::tokens(&handouts, &upload.home)).await?);
            return Ok(report);
        }
    }

    async fn plan(&self, file: &Arc<File>, upload: &Upload) -> Result<Plan, Refusal> {
        let roster = Arc::new(self.store.roster().await?);
        let named = self.named_players(&file.entries).await?;
        let ids: Vec<Option<Uuid>> = named.iter().map(|player| player.as_ref().map(|player| player.id)).collect();
        let (new, old) = (file.clone(), roster.clone());
        let places =
            self.pool.run(Owner::Server, move |_| recognise(&new.entries, &ids, &old)).await?.map_err(bad_file)?;

        let mut plan = Plan::default();
        plan.update.known = roster.len();
        plan.report.name_columns = file.name_columns.clone();
        plan.report.id_columns = file.id_columns.clone();
        for ((entry, named), place) in file.entries.iter().zip(named).zip(&places) {
            match place {
                Some(place) => self.correct(&mut plan, entry, named, &roster[*place]).await?,
                None => self.add(&mut plan, entry, named, upload).await?,
            }
        }
        for (place, RosterRow { person, account, dropped }) in roster.iter().enumerate() {
            if *dropped || places.contains(&Some(place)) {
                continue;
            }
            let change = RosterChange::new(person.name.clone(), account.player.name.clone(), Vec::new());
            if upload.drop_missing {
                plan.update.dropped.push(account.player.id);
                plan.report.dropped.push(change);
            } else {
                plan.report.missing.push(change);
            }
        }
        Ok(plan)
    }

    /// For each entry, the player under its `player_id`.
    async fn named_players(&self, entries: &[Entry]) -> Result<Vec<Option<Player>>, Refusal> {
        let mut players: Vec<Option<Player>> = Vec::new();
        for Entry { line, player_id, .. } in entries {
            let Some(wanted) = player_id else {
                players.push(None);
                continue;
            };
            let found = self.store.player(wanted).await?;
            // An old sheet of tokens would put the person's name back on the player's matches.
            if found.as_ref().is_some_and(PlayerRow::is_erased) {
                let fix = "delete the line, or leave player_id empty for a new player";
                return Err(bad_file(format!("line {line}: that player was erased; {fix}")));
            }
            let Some(player) = found.map(|row| row.player).filter(|player| player.house_bot().is_none()) else {
                let fix = "leave player_id empty for a new one";
                return Err(Code::NoSuchPlayer.because(format!("line {line}: there is no player {wanted:?}; {fix}")));
            };
            if let Some(other) = players.iter().position(|other| other.as_ref() == Some(&player)) {
                return Err(bad_file(format!("lines {} and {line} have the same player_id", entries[other].line)));
            }
            players.push(Some(player));
        }
        Ok(players)
    }

    async fn add(&self, plan: &mut Plan, entry: &Entry, named: Option<Player>, upload: &Upload) -> Result<(), Refusal> {
        let mut notes = Vec::new();
        let needs_token = named.is_none();
        let player = match named {
            Some(player) => {
                notes.push("this player was here already".into());
                player
            }
            None => {
                let wanted = wanted_name(entry, upload.anonymous)?;
                let player = Player::new(Uuid::new_v4(), self.free_name(plan, &wanted).await?, upload.bots);
                if player.name != wanted {
                    notes.push(format!("another player is called {wanted}"));
                }
                plan.update.new_players.push(player.clone());
                player
            }
        };
        plan.report.added.push(RosterChange::new(entry.person.name.clone(), player.name.clone(), notes));
        plan.keep(&entry.person, player, needs_token);
        Ok(())
    }

    async fn correct(
        &self,
        plan: &mut Plan,
        entry: &Entry,
        named: Option<Player>,
        old: &RosterRow,
    ) -> Result<(), Refusal> {
        let mut notes = differences(&old.person, &entry.person);
        if old.dropped {
            notes.push("back on the roster".into());
        }
        let mut player = old.account.player.clone();
        let mut needs_token = !old.account.signed_in && (old.account.devices as usize) < MAX_DEVICES;
        if let Some(other) = named.filter(|named| named.id != player.id) {
            notes.push(format!("no longer the player {}", player.name));
            plan.update.replaced.push(player.id);
            player = other;
            needs_token = false;
        } else if let Some(name) = corrected_name(old, &entry.person)
            && (name_key(&name) == name_key(&player.name) || self.claim(plan, &name).await?)
        {
            notes.push(format!("the player was called {}", player.name));
            plan.renames.push((player.clone(), name.clone()));
            player.name = name;
        }
        if notes.is_empty() {
            plan.report.unchanged += 1;
        } else {
            plan.report.changed.push(RosterChange::new(entry.person.name.clone(), player.name.clone(), notes));
        }
        plan.keep(&entry.person, player, needs_token);
        Ok(())
    }

    /// A player who has the name already may be anyone, and is never taken to be the person.
    async fn free_name(&self, plan: &mut Plan, wanted: &str) -> Result<String, Refusal> {
        let mut name = wanted.to_string();
        let mut number = 1;
        while !self.claim(plan, &name).await? {
            number += 1;
            name = numbered_name(wanted, number);
        }
        Ok(name)
    }

    /// Whether a name was free. It is not afterwards.
    async fn claim(&self, plan: &mut Plan, name: &str) -> Result<bool, Refusal> {
        Ok(plan.taken.insert(name_key(name)) && self.store.player(name).await?.is_none())
    }
}

impl Plan {
    fn keep(&mut self, person: &Person, player: Player, needs_token: bool) {
        let token = needs_token.then(new_token);
        if let Some(token) = &token {
            let device = DeviceRow { used_at: None, ..new_device(token, "A token from the roster") };
            self.update.devices.push((player.id, device));
            self.report.tokens += 1;
        }
        self.update.people.push((player.id, person.clone()));
        self.handouts.push(Handout { person: person.clone(), player, token });
    }
}

fn wanted_name(entry: &Entry, anonymous: bool) -> Result<String, Refusal> {
    if let Some(name) = &entry.player {
        let in_line = |refusal: Refusal| refusal.code.because(format!("line {}, player: {refusal}", entry.line));
        return checked_name(name).map(String::from).map_err(in_line);
    }
    let own = if anonymous { None } else { public_name(&entry.person) };
    Ok(own.unwrap_or_else(|| made_up_name("player")))
}

/// What a player is called after a person. A column of names may hold numbers and addresses, which are not to be shown.
fn public_name(person: &Person) -> Option<String> {
    let is_private = |word: &str| word.contains('@') || has_long_number(word);
    let words: Vec<&str> = person.name.split_whitespace().filter(|word| !is_private(word)).collect();
    nearest_name(&words.join(" "))
}

/// The new name of a player who is still called after the person, if that name has changed.
fn corrected_name(old: &RosterRow, new: &Person) -> Option<String> {
    let present = &old.account.player.name;
    let follows = !old.account.name_locked && public_name(&old.person).as_ref() == Some(present);
    public_name(new).filter(|name| follows && name != present)
}

fn differences(old: &Person, new: &Person) -> Vec<String> {
    let difference = |heading: String| {
        let (before, after) = (sheets::cell(old, &heading), sheets::cell(new, &heading));
        (before != after).then(|| format!("{heading}: {before:?} is now {after:?}"))
    };
    sheets::columns([old, new].into_iter()).into_iter().filter_map(difference).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_or_an_address_among_the_names_is_not_made_public() {
        let shown = |name: &str| public_name(&Person { name: name.into(), ..Person::default() });
        assert_eq!(shown("Lovelace, Ada (0071001) <al1@example.org>").as_deref(), Some("Lovelace Ada"));
        assert_eq!(shown("Team 12").as_deref(), Some("Team 12"));
        assert_eq!([shown("s71001"), shown("al1@example.org")], [None, None]);
    }
}
