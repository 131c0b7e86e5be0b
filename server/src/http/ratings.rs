//! Ratings.

use angel_protocol::api::{Leaderboard, PlayerRating, PlayerRatings, Rating, Recount};
use angel_protocol::{Code, Preset, Rules, Side};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Query, Segment};
use super::{Answer, Route, Routes};
use crate::archive::Archive;
use crate::fair::Owner;
use crate::identity::unknown_player;
use crate::store::Store;

pub(super) fn routes(api: &mut Routes) {
    let best = Route::get("/leaderboard", "The best angels and devils under a preset");
    api.add(best.query::<Selection>().answers::<Leaderboard>(), leaderboard);
    let own = Route::get("/players/{name_or_id}/ratings", "A player's ratings, and how they have moved");
    api.add(own.answers::<PlayerRatings>(), of_player);
    let anew = Route::new(Method::POST, "/host/ratings", "Work out every rating anew from the stored matches");
    api.add(anew.answers::<Recount>(), recount);
}

#[derive(Deserialize, JsonSchema)]
struct Selection {
    /// By default the most played.
    preset: Option<String>,
    /// Leaves out the others.
    only: Option<Kind>,
    /// How many of each side; 100 by default, and never more than 1,000.
    limit: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Kind {
    People,
    Bots,
}

async fn leaderboard(archive: Archive, Query(selection): Query<Selection>) -> Answer<Response> {
    let mut board = Leaderboard::default();
    board.presets = archive.store.rated_presets().await?;
    let classic = || Preset::of(&Rules::default()).map(|preset| preset.name.clone());
    board.preset = selection.preset.or_else(|| board.presets.first().cloned()).or_else(classic).unwrap_or_default();
    if !board.presets.contains(&board.preset) && Preset::named(&board.preset).is_none() {
        let name = format!("{:.40}", board.preset);
        return Err(Code::BadRules.because(format!("preset: none is called {name:?}")).into());
    }
    let bots = selection.only.map(|kind| kind == Kind::Bots);
    let most = selection.limit.unwrap_or(100).clamp(1, 1000) as u32;
    for side in Side::BOTH {
        for (player, skill) in archive.store.leaders(&board.preset, side, bots, most).await? {
            board.ratings[side].push(Rating::new(player, skill.rating, skill.deviation, skill.won, skill.lost));
        }
    }
    Ok(archive.run(|_| Json(board).into_response()).await?)
}

async fn of_player(archive: Archive, Segment(name): Segment) -> Answer<Json<PlayerRatings>> {
    let holder = archive.store.namesakes(&name).await?.pop().ok_or_else(|| unknown_player(&name))?;
    let mut answer = PlayerRatings::default();
    for row in archive.store.ratings_of(&holder).await? {
        let skill = row.skill;
        let rating = Rating::new(holder.player.clone(), skill.rating, skill.deviation, skill.won, skill.lost);
        answer.ratings.push(PlayerRating::new(row.preset, row.side, rating, row.changes));
    }
    Ok(Json(answer))
}

async fn recount(State(store): State<Store>) -> Answer<Json<Recount>> {
    let counts = store.background(Owner::Server).recount_ratings().await?;
    tracing::info!(matches = counts.matches, ratings = counts.ratings, "the host recomputed the ratings");
    let mut recount = Recount::default();
    recount.matches = counts.matches;
    recount.ratings = counts.ratings;
    Ok(Json(recount))
}
