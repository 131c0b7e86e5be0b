//! Players: saying hello and leaving, changing names, and what the host can do to them.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use angel_protocol::api::{Account, PlayerAction};
use angel_protocol::message::{Message, Welcome};
use angel_protocol::request::Hello;
use angel_protocol::{Code, Player, Refusal};
use uuid::Uuid;

use crate::bus::{Bus, Closing, ConnectionId};
use crate::caller::Caller;
use crate::fair::{Owner, Semaphore};
use crate::identity::{
    DeviceId, TokenHash, checked_name, device_label, erased_name, hash_token, made_up_name, new_token, token_from_key,
    unknown_player,
};
use crate::limits::Limits;
use crate::matches::Matches;
use crate::registry::{Listing, Registry};
use crate::store::{Chooser, DeviceRow, PlayerRow, Store};
use crate::time;

/// A device's time of use is stored again only when it is this old, so that a crowd which reconnects writes nothing.
const USE_PRECISION_MS: u64 = 24 * 60 * 60 * 1000;

pub(crate) struct Players {
    store: Store,
    bus: Arc<Bus>,
    registry: Arc<Registry>,
    matches: Arc<Matches>,
    limits: Arc<Limits>,
    /// One player's changes of name take turns here, so that its matches hear them in the order of the store.
    renaming: Semaphore,
}

/// Whoever has a token that works.
pub(crate) struct Holder {
    pub(crate) row: PlayerRow,
    pub(crate) device: DeviceRow,
}

/// Who a connection speaks for.
#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub(crate) player: Uuid,
    pub(crate) token: TokenHash,
}

impl Players {
    pub(crate) fn new(
        store: Store,
        bus: Arc<Bus>,
        registry: Arc<Registry>,
        matches: Arc<Matches>,
        limits: Arc<Limits>,
    ) -> Players {
        Players { store, bus, registry, matches, limits, renaming: Semaphore::new(usize::MAX, 1) }
    }

    /// Answers a `hello` with `welcome`. It returns the matches that the player is then to be shown; any later one
    /// finds the connection by itself.
    pub(crate) async fn sign_in(
        &self,
        hello: Hello,
        caller: &Caller,
        address: IpAddr,
    ) -> Result<(Identity, Vec<Uuid>), Refusal> {
        let connection = caller.connection.expect("a hello comes over a connection");
        let mut revision = self.registry.revision();
        let (mut player, mut device, token) = match &hello.token {
            Some(token) => {
                // The player may have matches that another node has only just listed.
                let (holder, _) = tokio::join!(self.holder(token), self.bus.peers.sync());
                let Holder { row, device } = holder?;
                (row.player, device, token.clone())
            }
            None => self.sign_up(&hello, address).await?,
        };
        loop {
            let welcome = |matches| {
                caller.answer(&self.bus, &Message::Welcome(Welcome::new(player.clone(), token.clone(), matches)));
            };
            if let Some(mut to_show) =
                self.registry.sign_in(connection, DeviceId::of(&device.token), &player, revision, welcome)
            {
                // Another node may have opened a match before it knew of the connection.
                self.bus.peers.sync().await;
                let known: HashSet<Uuid> = to_show.iter().copied().collect();
                let was_missed = |listing: &Listing| {
                    listing.is_stored() && !self.bus.is_here(listing.node) && !known.contains(&listing.id)
                };
                to_show.extend(self.registry.matches_of(player.id, was_missed));
                let identity = Identity { player: player.id, token: device.token };
                self.note_use(device, hello.device.as_deref()).await;
                return Ok((identity, to_show));
            }
            // This token may have just been stopped from working.
            revision = self.registry.revision();
            let holder = self.holder(&token).await?;
            player = holder.row.player;
            device = holder.device;
        }
    }

    /// Keeps a device's entry in its player's list true. A player gets in even while that cannot be stored.
    async fn note_use(&self, device: DeviceRow, label: Option<&str>) {
        let now = time::date();
        let label = label.map_or_else(|| device.label.clone(), device_label);
        let is_recent = device.used_at.is_some_and(|used_at| now.ms_since(used_at) < USE_PRECISION_MS);
        if (label != device.label || !is_recent) && self.store.is_healthy() {
            let _ = self.store.update_device(DeviceRow { token: device.token, label, used_at: Some(now) }).await;
        }
    }

    pub(crate) async fn sign_out(&self, connection: ConnectionId, player: Uuid) {
        if self.registry.sign_out(connection, player) {
            self.matches.withdraw_seeks(player).await;
        }
    }

    /// Stores a new player, unless this repeats a `hello` that did, and returns it with its device and token.
    async fn sign_up(&self, hello: &Hello, address: IpAddr) -> Result<(Player, DeviceRow, String), Refusal> {
        let wanted = hello.name.as_deref().map(checked_name).transpose()?;
        let token = match &hello.key {
            Some(key) => token_from_key(wanted.unwrap_or(""), key),
            None => new_token(),
        };
        let signed_up_before = async || match hello.key {
            Some(_) => self.find_holder(&token).await,
            None => Ok(None),
        };
        if let Some(Holder { row, device }) = signed_up_before().await? {
            return Ok((row.player, device, token));
        }
        self.limits.new_players.take(address)?;
        let device = new_device(&token, hello.device.as_deref().unwrap_or(""));
        loop {
            let name = wanted.map_or_else(|| made_up_name("guest"), String::from);
            let player = Player::new(Uuid::new_v4(), name, hello.bot);
            if self.store.add_player(&player, Some(device.clone())).await? {
                return Ok((player, device, token));
            }
            // The `hello` that this repeats may have been stored in the meantime.
            if let Some(Holder { row, device }) = signed_up_before().await? {
                return Ok((row.player, device, token));
            }
            if let Some(name) = wanted {
                return Err(taken(name));
            }
        }
    }

    /// The player whose token this is.
    pub(crate) async fn authenticate(&self, token: &str) -> Result<Player, Refusal> {
        Ok(self.holder(token).await?.row.player)
    }

    /// Likewise, with all that is stored of the player and the device.
    pub(crate) async fn holder(&self, token: &str) -> Result<Holder, Refusal> {
        self.find_holder(token).await?.ok_or_else(unknown_token)
    }

    async fn find_holder(&self, token: &str) -> Result<Option<Holder>, Refusal> {
        let Some((row, device)) = self.store.player_with_token(hash_token(token)).await? else { return Ok(None) };
        require_unbanned(&row)?;
        Ok(Some(Holder { row, device }))
    }

    /// Renames a player, in the store, on its connections and in its live matches.
    pub(crate) async fn rename(
        &self,
        player: &Player,
        name: &str,
        chooser: Chooser,
        caller: &Caller,
    ) -> Result<Player, Refusal> {
        let name = checked_name(name)?;
        let _permit = self.renaming.acquire(Owner::Player(player.id), 1).await;
        if !self.store.rename(player.id, name, chooser).await? {
            let is_locked = self.store.player(&player.id.to_string()).await?.is_some_and(|row| row.name_locked);
            if is_locked && chooser == Chooser::Player {
                return Err(Code::NameLocked.because("the host chose this name, and only the host can unlock it"));
            }
            return Err(taken(name));
        }
        let player = Player::new(player.id, name, player.bot);
        self.registry.rename(&player);
        self.bus.peers.sync().await;
        let post = caller.post(&Message::Renamed(player.clone().into()));
        for connection in self.registry.connections(player.id) {
            self.bus.send(connection, &post);
        }
        self.matches.rename(&player).await;
        Ok(player)
    }

    /// Carries out the host's decision about a player.
    pub(crate) async fn administer(&self, name_or_id: &str, action: PlayerAction) -> Result<Account, Refusal> {
        let row = self.store.namesakes(name_or_id).await?.pop().ok_or_else(|| unknown_player(name_or_id))?;
        if row.player.house_bot().is_some() {
            return Err(Code::NoSuchPlayer.because("a house bot cannot be changed"));
        }
        if row.imported && action != PlayerAction::Erase {
            return Err(Code::NoSuchPlayer.because("that player is only in imported records, so can only be erased"));
        }
        let id = row.player.id;
        let mut account = Account::new(row.player.clone(), row.banned, None);
        match action {
            PlayerAction::Reissue => {
                let token = new_token();
                self.store.reset_devices(&row, new_device(&token, "A token from the host")).await?;
                account.token = Some(token);
                self.registry.revoke(id, Closing::Reissued);
            }
            PlayerAction::Ban => {
                self.store.set_banned(id, true).await?;
                account.banned = true;
                self.registry.revoke(id, Closing::Banned);
            }
            PlayerAction::Unban => {
                self.store.set_banned(id, false).await?;
                account.banned = false;
            }
            PlayerAction::Rename { name } => {
                account.player = self.rename(&account.player, &name, Chooser::Host, &Caller::NOBODY).await?;
            }
            PlayerAction::UnlockName => self.store.unlock_name(id).await?,
            PlayerAction::Erase => {
                let name = erased_name();
                if !row.imported {
                    self.rename(&account.player, &name, Chooser::Host, &Caller::NOBODY).await?;
                    self.store.erase_details(&row).await?;
                    self.store.erase_version_labels(&row).await?;
                    self.store.delete_studies_of(id).await?;
                    self.store.remove_from_roster(id).await?;
                }
                self.store.rename_imported(&account.player, &name).await?;
                self.store.delete_puzzle_results(id).await?;
                account.player.name = name;
            }
            _ => return Err(Code::BadMessage.because("this server does not know that action")),
        }
        self.bus.peers.sync().await;
        Ok(account)
    }
}

pub(crate) fn new_device(token: &str, label: &str) -> DeviceRow {
    DeviceRow { token: hash_token(token), label: device_label(label), used_at: Some(time::date()) }
}

pub(crate) fn require_unbanned(row: &PlayerRow) -> Result<(), Refusal> {
    if row.banned { Err(Code::Banned.because("the host has banned this player")) } else { Ok(()) }
}

pub(crate) fn unknown_token() -> Refusal {
    Code::BadToken.because("this server knows no player with that token")
}

fn taken(name: &str) -> Refusal {
    Code::NameTaken.because(format!("the name {name:?} is taken"))
}
