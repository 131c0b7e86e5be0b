//! Players: signing up, coming back, changing names, and what the host can do to them.

mod presence;

use std::collections::HashMap;

use angel_bots::Bot;
use angel_protocol::api::{Account, PlayerAction};
use angel_protocol::message::Message;
use angel_protocol::request::Hello;
use angel_protocol::{Code, Player, Refusal};
use anyhow::Context;
use uuid::Uuid;

use crate::app::App;
use crate::identity::{checked_name, hash_token, made_up_name, new_token};
use crate::matches::Order;
use crate::outbox::{Caller, Closing};
use crate::store::Store;
pub(crate) use presence::Presence;

/// Each house bot's player, by the bot's name. They are stored on first use.
pub(crate) async fn house_players(store: &Store) -> anyhow::Result<HashMap<&'static str, Player>> {
    let player = async |bot: &Bot| {
        let name = format!("{}{}", Player::HOUSE, bot.name());
        store.add_player(&Player::new(Uuid::new_v4(), &name, true), None).await?;
        anyhow::Ok((bot.name(), store.player(&name).await?.context("a house bot was not stored")?.player))
    };
    Ok(futures_util::future::try_join_all(Bot::all().iter().map(player)).await?.into_iter().collect())
}

/// Stores a new player, and returns it with its token.
pub(crate) async fn sign_up(app: &App, hello: &Hello) -> Result<(Player, String), Refusal> {
    let wanted = hello.name.as_deref().map(checked_name).transpose()?;
    let token = new_token();
    loop {
        let player = Player::new(Uuid::new_v4(), wanted.map_or_else(|| made_up_name("guest"), String::from), hello.bot);
        if app.store.add_player(&player, Some(hash_token(&token))).await? {
            return Ok((player, token));
        }
        if let Some(name) = wanted {
            return Err(taken(name));
        }
    }
}

/// The player whose token this is.
pub(crate) async fn authenticate(app: &App, token: &str) -> Result<Player, Refusal> {
    match app.store.player_with_token(hash_token(token)).await? {
        None => Err(Code::BadToken.because("this server knows no player with that token")),
        Some(member) if member.banned => Err(Code::Banned.because("the host has banned this player")),
        Some(member) => Ok(member.player),
    }
}

/// The local player with this name or id.
pub(crate) async fn find(app: &App, name_or_id: &str) -> Result<Player, Refusal> {
    app.store.player(name_or_id).await?.map(|member| member.player).ok_or_else(|| unknown(name_or_id))
}

pub(crate) fn unknown(name: &str) -> Refusal {
    Code::NoSuchPlayer.because(format!("no player is called {:?}", format!("{name:.40}")))
}

fn taken(name: &str) -> Refusal {
    Code::NameTaken.because(format!("the name {name:?} is taken"))
}

/// Renames a player, in the store, on its connections and in its live matches.
pub(crate) async fn rename(app: &App, player: &Player, name: &str, caller: &Caller) -> Result<Player, Refusal> {
    let name = checked_name(name)?;
    if !app.store.rename(player.id, name).await? {
        return Err(taken(name));
    }
    let player = Player::new(player.id, name, player.bot);
    app.presence.rename(&player);
    caller.tell_with(&app.presence.connections(player.id), Message::Renamed(player.clone().into()));
    for room in app.directory.naming(player.id) {
        room.notify(Order::Renamed(Box::new(player.clone()))).await;
    }
    app.lobby.touch();
    Ok(player)
}

/// Carries out the host's decision about a player.
pub(crate) async fn administer(app: &App, name_or_id: &str, action: PlayerAction) -> Result<Account, Refusal> {
    let _no_arrivals = app.presence.door.write().await;
    let member = app.store.namesakes(name_or_id).await?.pop().ok_or_else(|| unknown(name_or_id))?;
    if member.player.house_bot().is_some() {
        return Err(Code::NoSuchPlayer.because("a house bot cannot be changed"));
    }
    if member.imported && action != PlayerAction::Erase {
        return Err(Code::NoSuchPlayer.because("that player is only in imported records, so can only be erased"));
    }
    let mut account = Account::new(member.player, member.banned, None);
    let id = account.player.id;
    let shut_out = |closing| app.presence.connections(id).iter().for_each(|outbox| outbox.close(closing));
    match action {
        PlayerAction::Reissue => {
            app.store.set_token(id, hash_token(account.token.insert(new_token()))).await?;
            shut_out(Closing::Reissued);
        }
        PlayerAction::Ban | PlayerAction::Unban => {
            account.banned = action == PlayerAction::Ban;
            app.store.set_banned(id, account.banned).await?;
            if account.banned {
                shut_out(Closing::Banned);
            }
        }
        PlayerAction::Rename { name } => account.player = rename(app, &account.player, &name, &Caller::NOBODY).await?,
        PlayerAction::Erase => {
            let name = made_up_name("erased");
            if !member.imported {
                rename(app, &account.player, &name, &Caller::NOBODY).await?;
            }
            app.store.rename_imported(&account.player, &name).await?;
            account.player.name = name;
        }
        _ => return Err(Code::BadMessage.because("this server does not know that action")),
    }
    Ok(account)
}
