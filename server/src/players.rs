//! Players: signing in and out, changing names, and what the host can do to them.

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
use crate::identity::{TokenHash, checked_name, hash_token, made_up_name, new_token, token_from_key, unknown_player};
use crate::limits::Limits;
use crate::matches::Matches;
use crate::registry::{Listing, Registry};
use crate::store::Store;

pub(crate) struct Players {
    store: Store,
    bus: Arc<Bus>,
    registry: Arc<Registry>,
    matches: Arc<Matches>,
    limits: Arc<Limits>,
    /// One player's changes of name take turns here, so that its matches hear them in the order of the store.
    renaming: Semaphore,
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
        let (mut player, token) = match &hello.token {
            Some(token) => {
                // The player may have matches that another node has only just listed.
                let (player, _) = tokio::join!(self.authenticate(token), self.bus.peers.sync());
                (player?, token.clone())
            }
            None => self.sign_up(&hello, address).await?,
        };
        loop {
            let welcome = |matches| {
                caller.answer(&self.bus, &Message::Welcome(Welcome::new(player.clone(), token.clone(), matches)));
            };
            if let Some(mut to_show) = self.registry.sign_in(connection, &player, revision, welcome) {
                // Another node may have opened a match before it knew of the connection.
                self.bus.peers.sync().await;
                let known: HashSet<Uuid> = to_show.iter().copied().collect();
                let was_missed = |listing: &Listing| {
                    listing.is_stored() && !self.bus.is_here(listing.node) && !known.contains(&listing.id)
                };
                to_show.extend(self.registry.matches_of(player.id, was_missed));
                return Ok((Identity { player: player.id, token: hash_token(&token) }, to_show));
            }
            // The host may have just stopped this token from working.
            revision = self.registry.revision();
            player = self.authenticate(&token).await?;
        }
    }

    pub(crate) async fn sign_out(&self, connection: ConnectionId, player: Uuid) {
        if self.registry.sign_out(connection, player) {
            self.matches.withdraw_seeks(player).await;
        }
    }

    /// Stores a new player, unless this repeats a `hello` that did, and returns it with its token.
    async fn sign_up(&self, hello: &Hello, address: IpAddr) -> Result<(Player, String), Refusal> {
        let wanted = hello.name.as_deref().map(checked_name).transpose()?;
        let token = match &hello.key {
            Some(key) => token_from_key(wanted.unwrap_or(""), key),
            None => new_token(),
        };
        let signed_up_before = async || match hello.key {
            Some(_) => self.holder_of(&token).await,
            None => Ok(None),
        };
        if let Some(player) = signed_up_before().await? {
            return Ok((player, token));
        }
        self.limits.new_players.take(address)?;
        loop {
            let name = wanted.map_or_else(|| made_up_name("guest"), String::from);
            let player = Player::new(Uuid::new_v4(), name, hello.bot);
            if self.store.add_player(&player, Some(hash_token(&token))).await? {
                return Ok((player, token));
            }
            // The `hello` that this repeats may have been stored in the meantime.
            if let Some(player) = signed_up_before().await? {
                return Ok((player, token));
            }
            if let Some(name) = wanted {
                return Err(taken(name));
            }
        }
    }

    /// The player whose token this is.
    pub(crate) async fn authenticate(&self, token: &str) -> Result<Player, Refusal> {
        let holder = self.holder_of(token).await?;
        holder.ok_or_else(|| Code::BadToken.because("this server knows no player with that token"))
    }

    async fn holder_of(&self, token: &str) -> Result<Option<Player>, Refusal> {
        let Some(row) = self.store.player_with_token(hash_token(token)).await? else { return Ok(None) };
        if row.banned {
            return Err(Code::Banned.because("the host has banned this player"));
        }
        Ok(Some(row.player))
    }

    /// Renames a player, in the store, on its connections and in its live matches.
    pub(crate) async fn rename(&self, player: &Player, name: &str, caller: &Caller) -> Result<Player, Refusal> {
        let name = checked_name(name)?;
        let _permit = self.renaming.acquire(Owner::Player(player.id), 1).await;
        if !self.store.rename(player.id, name).await? {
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
        let mut account = Account::new(row.player, row.banned, None);
        match action {
            PlayerAction::Reissue => {
                let token = new_token();
                self.store.set_token(id, hash_token(&token)).await?;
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
                account.player = self.rename(&account.player, &name, &Caller::NOBODY).await?;
            }
            PlayerAction::Erase => {
                let name = made_up_name("erased");
                if !row.imported {
                    self.rename(&account.player, &name, &Caller::NOBODY).await?;
                }
                self.store.rename_imported(&account.player, &name).await?;
                account.player.name = name;
            }
            _ => return Err(Code::BadMessage.because("this server does not know that action")),
        }
        self.bus.peers.sync().await;
        Ok(account)
    }
}

fn taken(name: &str) -> Refusal {
    Code::NameTaken.because(format!("the name {name:?} is taken"))
}
