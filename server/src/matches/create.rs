//! What `create`, `seek` and `join` mean, and the limits on them.

use std::net::IpAddr;

use angel_bots::Bot;
use angel_protocol::request::{Create, Exhibition, Opening, Opponent, Seek};
use angel_protocol::{Cell, Code, Player, Refusal, Side, Summary};
use uuid::Uuid;

use super::command::Command;
use super::context::Ports;
use super::house::check_setup;
use super::open::{Draft, Reservation};
use super::{Matches, house_bot};
use crate::caller::Caller;
use crate::fair::{Owner, Permit};
use crate::identity::{TokenHash, id_from_key, lock_key, unknown_player};
use crate::limits::Place;
use crate::registry::{Load, Pairing, Revision, Wish};

const DEFAULT_PACE_MS: u32 = 600;
/// An opening is stored in one commit, which other matches share.
const MAX_OPENING_PLIES: u32 = 100_000;

/// The player who asks for a match, or for a seat.
pub(crate) struct Requester<'a> {
    pub(crate) player: Player,
    /// From before `player` was read.
    pub(crate) revision: Revision,
    pub(crate) token: TokenHash,
    pub(crate) caller: &'a Caller,
    pub(crate) address: IpAddr,
}

/// A request's key, with the turn that keeps a repeat waiting until the request is done.
struct Key {
    /// The id of the match that the request makes, if it makes one.
    id: Uuid,
    _permit: Permit,
}

/// What a seek comes to in its turn.
enum Sought {
    /// It repeats one that made or joined this match.
    Before(Uuid),
    Claimed(Uuid),
    Offered(Reservation),
}

enum Rival {
    Anyone,
    House(&'static Bot),
    Invited(Player),
}

impl Matches {
    pub(crate) async fn create(&self, requester: &Requester<'_>, mut create: Create) -> Result<(), Refusal> {
        let key = self.take_key(requester, "create", create.key.take()).await;
        if let Some(id) = self.made_by(&key).await? {
            return self.show_again(id, requester).await;
        }
        let mut draft = self.draft(requester, create).await?;
        sign(&mut draft, requester, &key);
        self.open_for(requester, draft).await
    }

    /// Opens a match that a player has made, within the limits.
    pub(super) async fn open_for(&self, requester: &Requester<'_>, draft: Draft) -> Result<(), Refusal> {
        let id = draft.summary.id;
        let mut reservation = self.reserve_mailbox(&draft)?;
        let admit = |load| self.admit(&draft, requester, load);
        reservation.places = self.context.ports.registry.reserve(draft.listing(), admit)?;
        match self.open_reserved(draft, reservation, requester.caller, Owner::Address(requester.address)).await {
            // The request that this repeats was under way on another node.
            Err(Refusal { code: Code::WrongStage, .. }) => self.show_again(id, requester).await,
            opened => opened,
        }
    }

    pub(crate) async fn seek(&self, requester: &Requester<'_>, seek: Seek) -> Result<(), Refusal> {
        let (registry, player) = (&self.context.ports.registry, &requester.player);
        let key = self.take_key(requester, "seek", seek.key).await;
        let (rules, clock) = (seek.rules.unwrap_or_default(), seek.clock.unwrap_or_default());
        let wish =
            Wish { seeker: player.id, key: key.as_ref().map(|key| key.id), side: seek.side.side(), rules, clock };
        let mut draft = Draft::new(rules, clock, requester.revision);
        draft.summary.players[wish.side.unwrap_or_else(any_side)] = Some(player.clone());
        // On a slow clock, a seek that lingers does not need its maker at all.
        draft.terms.seek = !(seek.linger && clock.is_slow());
        draft.terms.lingers = seek.linger;
        sign(&mut draft, requester, &key);
        loop {
            let id = match self.claim_or_offer(&wish, &draft, requester).await? {
                Sought::Before(id) => return self.show_again(id, requester).await,
                Sought::Claimed(id) => id,
                Sought::Offered(reservation) => {
                    let owner = Owner::Address(requester.address);
                    return self.open_reserved(draft, reservation, requester.caller, owner).await;
                }
            };
            match self.take_seat(id, requester, wish.key).await {
                // Someone joined it by its id in the meantime, or it was withdrawn.
                None | Some(Err(Refusal { code: Code::SeatTaken | Code::NotPlaying, .. })) => {}
                Some(result) => return result.inspect_err(|_| registry.release(id)),
            }
        }
    }

    pub(crate) async fn join(&self, requester: &Requester<'_>, id: Uuid) -> Result<(), Refusal> {
        self.hear_of(id).await;
        let listing = self.context.ports.registry.listing(id);
        if listing.is_some_and(|listing| listing.is_waiting() && !listing.seats(requester.player.id))
            && let Some(result) = self.take_seat(id, requester, None).await
        {
            return result;
        }
        // There is no seat to take, so this is refused, or shows a player its own match.
        let join = Command::Join { player: Box::new(requester.player.clone()), seek_key: None };
        self.ask(id, requester.caller, join, Owner::Address(requester.address)).await
    }

    /// Asks a room for its empty seat, within the player's limit. It gives `None` if the room is gone.
    async fn take_seat(
        &self,
        id: Uuid,
        requester: &Requester<'_>,
        seek_key: Option<Uuid>,
    ) -> Option<Result<(), Refusal>> {
        let (registry, player) = (&self.context.ports.registry, &requester.player);
        let _seat = match registry.reserve_seat(player.id, |present| self.limits.matches_per_player.check(present)) {
            Ok(seat) => seat,
            Err(refusal) => return Some(Err(refusal)),
        };
        let result =
            self.ask_room(id, requester.caller, Command::Join { player: Box::new(player.clone()), seek_key }).await?;
        if registry.has_changed(player.id, requester.revision) {
            self.correct_name(id, player.id).await;
        }
        Some(result)
    }

    /// Across nodes, seeks for one kind of game take turns, and each finds in its registry what the last one did.
    async fn claim_or_offer(&self, wish: &Wish, draft: &Draft, requester: &Requester<'_>) -> Result<Sought, Refusal> {
        let Ports { store, bus, registry, .. } = &self.context.ports;
        let _permit = store.lock(lock_key(&serde_json::json!([wish.rules, wish.clock]).to_string())).await?;
        bus.peers.sync().await;
        if let Some(key) = wish.key
            && let Some(sought) = self.sought_with(key).await?
        {
            return Ok(sought);
        }
        // Before any claim, which would hide an offer from others for nothing.
        self.limits.matches_per_player.check(registry.census_of(wish.seeker).unfinished())?;
        let mut reservation = self.reserve_mailbox(draft)?;
        let sought = match registry.claim_or_offer(wish, draft.listing(), |load| self.admit(draft, requester, load))? {
            Pairing::Claimed(id) => Sought::Claimed(id),
            Pairing::Offered(places) => {
                reservation.places = places;
                Sought::Offered(reservation)
            }
        };
        bus.peers.sync().await;
        Ok(sought)
    }

    /// What an earlier seek with this key has come to. It may still be under way on another node. The registry
    /// forgets that only once the store has it, so the registry is asked first.
    async fn sought_with(&self, key: Uuid) -> Result<Option<Sought>, Refusal> {
        let Ports { store, registry, .. } = &self.context.ports;
        if let Some(id) = registry.claimed_with(key) {
            return Ok(Some(Sought::Claimed(id)));
        }
        if registry.is_listed(key) || store.find_match(key).await?.is_some() {
            return Ok(Some(Sought::Before(key)));
        }
        Ok(store.match_with_seek_key(key).await?.map(Sought::Before))
    }

    /// Checks the limits, and returns the match's places in the caps for each address.
    fn admit(&self, draft: &Draft, requester: &Requester, load: Load) -> Result<Vec<Place<IpAddr>>, Refusal> {
        let limits = &self.limits;
        limits.check_rules(&draft.summary.rules)?;
        limits.matches.check(load.server.unfinished())?;
        limits.matches_per_player.check(load.creator.unfinished())?;
        self.context.ports.memory.check_new_match(draft.opening.len())?;
        let mut places = vec![limits.matches_per_address.enter(requester.address)?];
        let has_house_bot = draft.summary.players.angel.is_some() && draft.summary.players.devil.is_some();
        if has_house_bot {
            limits.house_games.check(load.server.house)?;
            limits.house_games_per_player.check(load.creator.house)?;
            places.push(limits.house_games_per_address.enter(requester.address)?);
        }
        limits.new_matches.take(requester.player.id)?;
        limits.given_plies.take_many(requester.address, draft.opening.len() as u32)?;
        Ok(places)
    }

    async fn take_key(&self, requester: &Requester<'_>, request: &str, key: Option<String>) -> Option<Key> {
        let id = id_from_key(&requester.token, request, &key?);
        Some(Key { id, _permit: self.keyed_turns.acquire(Owner::Player(requester.player.id), 1).await })
    }

    /// The match that an earlier request with this key made.
    async fn made_by(&self, key: &Option<Key>) -> Result<Option<Uuid>, Refusal> {
        let Some(key) = key else { return Ok(None) };
        Ok(self.context.ports.store.find_match(key.id).await?.map(|row| row.summary.id))
    }

    /// Answers a repeated request with the `state` of the match that it came to.
    async fn show_again(&self, id: Uuid, requester: &Requester<'_>) -> Result<(), Refusal> {
        self.ask(id, requester.caller, Command::Watch, Owner::Address(requester.address)).await
    }

    pub(super) async fn draft(&self, requester: &Requester<'_>, create: Create) -> Result<Draft, Refusal> {
        let (source, opening) = self.opening(create.opening, Owner::Address(requester.address)).await?;
        let rules = create.rules.or(source.as_ref().map(|source| source.rules)).unwrap_or_default();
        let mut draft = Draft::new(rules, create.clock.unwrap_or_default(), requester.revision);
        let setup = create.setup.or_else(|| source.as_ref()?.setup.clone());
        draft.summary = draft.summary.with_setup(setup);
        draft.summary.start()?;
        draft.opening = opening;
        let inherits_privacy = source.is_some_and(|source| source.private) && !create.publish;
        draft.summary.private = create.private || inherits_privacy;
        let rival = self.rival(&requester.player, create.opponent).await?;
        if let Some(exhibition) = create.exhibition {
            let Rival::Anyone = rival else {
                return Err(Code::BadMessage.because("an exhibition has two house bots, and so no opponent"));
            };
            self.seat_exhibition(&mut draft, exhibition)?;
            check_setup(&draft.summary)?;
            return Ok(draft);
        }
        let wanted = create.side.side();
        let mut side = wanted.unwrap_or_else(any_side);
        match rival {
            Rival::Anyone => {}
            Rival::Invited(invited) => draft.terms.invited = Some(invited),
            Rival::House(bot) => {
                side = wanted.unwrap_or(bot.side().other());
                draft.summary.players[side.other()] = Some(self.house_player(bot, side.other(), &rules)?);
            }
        }
        draft.summary.players[side] = Some(requester.player.clone());
        check_setup(&draft.summary)?;
        Ok(draft)
    }

    async fn rival(&self, requester: &Player, opponent: Option<Opponent>) -> Result<Rival, Refusal> {
        let Some(opponent) = opponent else { return Ok(Rival::Anyone) };
        let name = match opponent {
            Opponent::House { house } => return house_bot(&house).map(Rival::House),
            Opponent::Player { player } => player,
            _ => return Err(Code::BadMessage.because("this server does not know that kind of opponent")),
        };
        let player = self.context.ports.store.player(&name).await?.ok_or_else(|| unknown_player(&name))?.player;
        if player.id == requester.id {
            return Err(Code::SeatTaken.because("you cannot challenge yourself"));
        }
        if player.house_bot().is_some() {
            return house_bot(&player.name).map(Rival::House);
        }
        Ok(Rival::Invited(player))
    }

    fn seat_exhibition(&self, draft: &mut Draft, exhibition: Exhibition) -> Result<(), Refusal> {
        draft.terms.pace_ms = exhibition.pace_ms.unwrap_or(DEFAULT_PACE_MS);
        if !(1..=10_000).contains(&draft.terms.pace_ms) {
            return Err(Code::BadMessage.because("exhibition.pace_ms must be from 1 to 10000"));
        }
        for (side, name) in [(Side::Angel, exhibition.angel), (Side::Devil, exhibition.devil)] {
            draft.summary.players[side] = Some(self.house_player(house_bot(&name)?, side, &draft.summary.rules)?);
        }
        Ok(())
    }

    /// An opening's plies, with the match that they come from.
    async fn opening(&self, opening: Option<Opening>, owner: Owner) -> Result<(Option<Summary>, Vec<Cell>), Refusal> {
        let Some(opening) = opening else { return Ok((None, Vec::new())) };
        let (source, count) = match opening {
            Opening::Plies(cells) => return Ok((None, cells)),
            Opening::From { id, ply } => (id, ply),
            _ => return Err(Code::BadMessage.because("this server does not know that kind of opening")),
        };
        if count > MAX_OPENING_PLIES {
            return Err(Code::LimitReached.because(format!("an opening has at most {MAX_OPENING_PLIES} plies")));
        }
        let row = self.context.find(source, owner).await?;
        if count > row.summary.plies {
            return Err(Code::BadRules.because(format!("opening: that match has {} plies", row.summary.plies)));
        }
        let plies = self.context.ports.store.background(owner).plies(&row, 0..count).await?;
        Ok((Some(row.summary), plies.into_iter().map(|ply| ply.at).collect()))
    }
}

/// Marks a draft as the creator's. With a key it gets the id that a repeat would give it, which can be stored once.
fn sign(draft: &mut Draft, requester: &Requester, key: &Option<Key>) {
    draft.terms.creator = Some(requester.player.id);
    if let Some(key) = key {
        draft.summary.id = key.id;
    }
}

fn any_side() -> Side {
    if rand::random() { Side::Angel } else { Side::Devil }
}
