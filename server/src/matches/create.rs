//! How matches come to be.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use angel_bots::Bot;
use angel_protocol::request::{Create, Exhibition, Opening, Opponent, Seek};
use angel_protocol::{Cell, Clock, Code, Match, Player, Refusal, Rules, Side, Summary};
use uuid::Uuid;

use super::handle::Handle;
use super::room::Room;
use super::{Order, inspect};
use crate::app::{App, now};
use crate::fair::Owner;
use crate::limits::Place;
use crate::outbox::Caller;
use crate::players;
use crate::store::Terms;

const DEFAULT_PACE_MS: u32 = 600;
/// An opening is stored in one commit, which other matches share.
const MAX_OPENING_PLIES: u32 = 100_000;

/// A match that is yet to be opened.
pub(crate) struct Draft {
    pub(crate) summary: Summary,
    pub(crate) terms: Terms,
    pub(crate) opening: Vec<Cell>,
    places: Vec<Place<IpAddr>>,
}

impl Draft {
    /// A public match with empty seats.
    pub(crate) fn new(rules: Rules, clock: Clock) -> Draft {
        let terms = Terms { seed: rand::random(), ..Terms::default() };
        Draft {
            summary: Summary::new(Uuid::new_v4(), rules, clock, now()),
            terms,
            opening: Vec::new(),
            places: Vec::new(),
        }
    }

    fn seat_house(&mut self, app: &App, bot: &Bot, side: Side) -> Result<(), Refusal> {
        check_seat(bot, side, &self.summary.rules)?;
        self.summary.players[side] = Some(app.house[bot.name()].clone());
        Ok(())
    }
}

/// Whether a house bot can play this side of these rules.
pub(crate) fn check_seat(bot: &Bot, side: Side, rules: &Rules) -> Result<(), Refusal> {
    if bot.side() != side {
        return Err(Code::BadRules.because(format!("{} plays only the {}", bot.name(), bot.side())));
    }
    bot.accepts(rules).map_err(|declined| Code::BadRules.because(declined))
}

/// Stores a match, gives it a room and tells its players. The wait must not be dropped half-way.
pub(crate) async fn open(app: &Arc<App>, draft: Draft, caller: &Caller) -> Result<(), Refusal> {
    let Draft { mut summary, terms, opening, places } = draft;
    summary.given = opening.len() as u32;
    // Until the store has numbered it, it comes after every stored match.
    static NEXT_PLACE: AtomicI64 = AtomicI64::new(i64::MAX / 2);
    let (id, number, door) = (summary.id, NEXT_PLACE.fetch_add(1, Ordering::Relaxed), Handle::new(summary.id));
    let made_already = || Code::WrongStage.because("that match has been made already");
    if !app.directory.reserve(door.0.clone(), number, &summary, &terms) {
        return Err(made_already());
    }
    let stored = async {
        let game = match opening.len() {
            0 => Match::new(summary, &[])?,
            _ => app.pools.readers.run(Owner::Server, move |_| Match::new(summary, &opening)).await??,
        };
        app.store.add_match(&game, &terms).await?.map(|number| (number, game)).ok_or_else(made_already)
    };
    let (number, game) = stored.await.inspect_err(|_| app.directory.remove(id))?;
    let mut room = Room::new(app.clone(), number, terms, game);
    room.places = places;
    room.open(caller, door);
    Ok(())
}

pub(crate) async fn create(
    app: &Arc<App>,
    player: &Player,
    create: Create,
    caller: &Caller,
    from: IpAddr,
) -> Result<(), Refusal> {
    let (source_rules, opening) = opening(app, create.opening).await?;
    let mut draft = Draft::new(create.rules.or(source_rules).unwrap_or_default(), create.clock.unwrap_or_default());
    (draft.opening, draft.summary.private) = (opening, create.private);
    let wanted = create.side.side();
    match (create.exhibition, rival(app, player, create.opponent).await?) {
        (Some(_), Rival::House(_) | Rival::Invited(_)) => {
            return Err(Code::BadMessage.because("an exhibition has two house bots, and so no opponent"));
        }
        (Some(exhibition), Rival::Anyone) => stage(app, &mut draft, exhibition)?,
        (None, Rival::House(bot)) => {
            let side = wanted.unwrap_or(bot.side().other());
            draft.seat_house(app, bot, side.other())?;
            draft.summary.players[side] = Some(player.clone());
        }
        (None, rival) => {
            draft.summary.players[wanted.unwrap_or_else(any_side)] = Some(player.clone());
            draft.terms.invited = if let Rival::Invited(invited) = rival { Some(invited) } else { None };
        }
    }
    open_for(app, player, draft, caller, from).await
}

pub(crate) async fn seek(
    app: &Arc<App>,
    player: &Player,
    seek: Seek,
    caller: &Caller,
    from: IpAddr,
) -> Result<(), Refusal> {
    let (rules, clock, side) = (seek.rules.unwrap_or_default(), seek.clock.unwrap_or_default(), seek.side.side());
    // Before any claim, which would hide an offer from others for nothing.
    app.limits.matches_per_player.check(app.directory.census_of(player.id).unfinished())?;
    while let Some(room) = app.directory.claim(player.id, side, (rules, clock)) {
        match room.ask(caller.clone(), Order::Join(Box::new(player.clone()))).await {
            // Someone joined it by its id in the meantime, or it was withdrawn.
            None | Some(Err(Refusal { code: Code::SeatTaken | Code::NotPlaying, .. })) => {}
            Some(result) => return result.inspect_err(|_| app.directory.release(room.id)),
        }
    }
    // With no wait from finding nothing to reserving a place, two seeks that fit each other never both find nothing.
    let mut draft = Draft::new(rules, clock);
    draft.summary.players[side.unwrap_or_else(any_side)] = Some(player.clone());
    draft.terms.seek = true;
    open_for(app, player, draft, caller, from).await
}

/// Opens a match at a player's wish, within the limits.
async fn open_for(
    app: &Arc<App>,
    owner: &Player,
    mut draft: Draft,
    caller: &Caller,
    from: IpAddr,
) -> Result<(), Refusal> {
    let (limits, all, own) = (&app.limits, app.directory.census(), app.directory.census_of(owner.id));
    limits.check_rules(&draft.summary.rules)?;
    limits.matches.check(all.unfinished())?;
    limits.matches_per_player.check(own.unfinished())?;
    draft.places.push(limits.matches_per_address.enter(from)?);
    if draft.summary.players.angel.is_some() && draft.summary.players.devil.is_some() {
        limits.house_games.check(all.house)?;
        limits.house_games_per_player.check(own.house)?;
        draft.places.push(limits.house_games_per_address.enter(from)?);
    }
    limits.new_matches.take(owner.id)?;
    limits.given_plies.take_many(from, draft.opening.len() as u32)?;
    draft.terms.owner = Some(owner.id);
    open(app, draft, caller).await
}

enum Rival {
    Anyone,
    House(&'static Bot),
    Invited(Player),
}

async fn rival(app: &App, creator: &Player, opponent: Option<Opponent>) -> Result<Rival, Refusal> {
    let player = match opponent {
        None => return Ok(Rival::Anyone),
        Some(Opponent::House { house }) => return house_bot(&house).map(Rival::House),
        Some(Opponent::Player { player }) => players::find(app, &player).await?,
        Some(_) => return Err(Code::BadMessage.because("this server does not know that kind of opponent")),
    };
    match player {
        _ if player.id == creator.id => Err(Code::SeatTaken.because("you cannot challenge yourself")),
        _ if player.house_bot().is_some() => house_bot(&player.name).map(Rival::House),
        _ => Ok(Rival::Invited(player)),
    }
}

/// The house bot of that name, given with or without `house:`.
pub(crate) fn house_bot(name: &str) -> Result<&'static Bot, Refusal> {
    Bot::named(name.strip_prefix(Player::HOUSE).unwrap_or(name)).ok_or_else(|| {
        let names: Vec<_> = Bot::all().iter().map(Bot::name).collect();
        Code::NoSuchBot.because(format!(
            "no house bot is called {:?}; there are {}",
            format!("{name:.40}"),
            names.join(", ")
        ))
    })
}

fn stage(app: &App, draft: &mut Draft, exhibition: Exhibition) -> Result<(), Refusal> {
    draft.terms.pace_ms = exhibition.pace_ms.unwrap_or(DEFAULT_PACE_MS);
    if !(10..=10_000).contains(&draft.terms.pace_ms) {
        return Err(Code::BadMessage.because("exhibition.pace_ms must be from 10 to 10000"));
    }
    draft.seat_house(app, house_bot(&exhibition.angel)?, Side::Angel)?;
    draft.seat_house(app, house_bot(&exhibition.devil)?, Side::Devil)
}

/// An opening's plies, with the rules of the match that they come from.
async fn opening(app: &App, opening: Option<Opening>) -> Result<(Option<Rules>, Vec<Cell>), Refusal> {
    match opening {
        None => Ok((None, Vec::new())),
        Some(Opening::Plies(plies)) => Ok((None, plies)),
        Some(Opening::From { ply, .. }) if ply > MAX_OPENING_PLIES => {
            Err(Code::LimitReached.because(format!("an opening has at most {MAX_OPENING_PLIES} plies")))
        }
        Some(Opening::From { id, ply }) => {
            let start = move |game: &Match, _: &Terms| match game.position().moves().get(..ply as usize) {
                Some(plies) => Ok((Some(game.summary().rules), plies.to_vec())),
                None => Err(Code::BadRules.because(format!("opening: that match has {} plies", game.position().ply()))),
            };
            inspect(app, id, start).await?
        }
        Some(_) => Err(Code::BadMessage.because("this server does not know that kind of opening")),
    }
}

fn any_side() -> Side {
    if rand::random() { Side::Angel } else { Side::Devil }
}
