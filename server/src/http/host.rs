//! The host's controls. Every route under `/host/` needs the host's token, and every action is logged.

use std::collections::BTreeMap;
use std::sync::Arc;

use angel_protocol::api::{Account, Deleted, Imported, NodeInfo, Overview, PlayerAction, Pruned};
use angel_protocol::{Action, Code, Status, Summary};
use axum::Json;
use axum::extract::{FromRef, State};
use axum::http::Method;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::extract::{Body, File, MatchId, Segment};
use super::filter::Filter;
use super::{Answer, Route, Routes, Services};
use crate::access::Access;
use crate::cluster::Node;
use crate::fair::Owner;
use crate::import::import_upload;
use crate::matches::Matches;
use crate::players::Players;
use crate::pool::Pools;
use crate::prune;
use crate::registry::Registry;
use crate::store::{Direction, Search, Store};

const LISTED: u32 = 200;
const MAX_IMPORT_MIB: usize = 64;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/host/overview", "Live matches, connections and storage").answers::<Overview>(), overview);
    let matches = Route::new(Method::POST, "/host/matches/{id}", "Pause, resume, add time, adjudicate or abort");
    api.add(matches.body::<Action>().answers::<Summary>(), intervene);
    let deletion = Route::new(Method::DELETE, "/host/matches/{id}", "Delete a match that has ended");
    api.add(deletion.answers::<Deleted>(), delete);
    let pruning = Route::new(Method::POST, "/host/prune", "Delete the ended matches that fit a filter, or count them");
    api.add(pruning.body::<Prune>().answers::<Pruned>(), prune);
    let records = Route::new(Method::POST, "/host/import", "Verify a file of records, and store the good ones");
    api.add(records.takes("application/x-ndjson").answers::<Imported>(), import);
    let players = Route::new(Method::POST, "/host/players/{name_or_id}", "Reissue a token, rename, ban or erase");
    api.add(players.body::<PlayerAction>().answers::<Account>(), administer);
    let join_code = Route::new(Method::PUT, "/host/join-code", "Close the server with a code, or open it");
    api.add(join_code.body::<JoinCode>().answers::<Overview>(), set_join_code);
}

/// The parts that an overview tells of.
struct Overseen {
    access: Arc<Access>,
    matches: Arc<Matches>,
    registry: Arc<Registry>,
    node: Arc<Node>,
    store: Store,
}

impl FromRef<Services> for Overseen {
    fn from_ref(services: &Services) -> Overseen {
        let Services { access, matches, registry, node, store, .. } = services.clone();
        Overseen { access, matches, registry, node, store }
    }
}

async fn overview(State(parts): State<Overseen>) -> Answer<Json<Overview>> {
    let Overseen { access, matches, registry, node, store } = parts;
    node.sync().await;
    let mut overview = Overview::default();
    for status in [Status::Playing, Status::Waiting] {
        let search = Search { status: Some(status), all_private: true, local: true, ..Search::default() };
        for row in store.search(&search, Direction::NewestFirst, None, LISTED).await?.matches {
            if matches.is_paused(row.summary.id) {
                overview.paused.push(row.summary.id);
            }
            overview.matches.push(row.summary);
        }
    }
    let census = registry.census();
    overview.waiting = census.waiting as u64;
    overview.playing = census.playing as u64;
    overview.connections = node.connection_count();
    for row in store.node_list().await?.nodes {
        let mut info = NodeInfo::default();
        info.id = row.id;
        info.label = row.label;
        info.matches = row.matches;
        let listed = overview.matches.iter().map(|summary| summary.id);
        info.runs = listed.filter(|&id| registry.node_of(id) == Some(row.id)).collect();
        info.connections = node.connections_of(row.id);
        info.alive = !row.lease_left.is_zero();
        overview.nodes.push(info);
    }
    overview.players_online = registry.player_count() as u64;
    overview.healthy = node.is_healthy();
    let size = store.size().await?;
    overview.stored_matches = size.matches;
    overview.database_bytes = size.bytes;
    overview.join_code = access.join_code();
    Ok(Json(overview))
}

async fn intervene(
    State(matches): State<Arc<Matches>>,
    MatchId(id): MatchId,
    Body(action): Body<Action>,
) -> Answer<Json<Summary>> {
    let summary = matches.intervene(id, action).await?;
    tracing::info!(r#match = %id, action = name_of(&action), "the host acted on a match");
    Ok(Json(summary))
}

async fn delete(
    State(store): State<Store>,
    State(registry): State<Arc<Registry>>,
    MatchId(id): MatchId,
) -> Answer<Json<Deleted>> {
    prune::delete(&store, id).await?;
    tracing::info!(r#match = %id, "the host deleted a match");
    registry.note_deletion();
    Ok(Json(Deleted::new(id)))
}

/// The filters of the history, of which `until` is required. Private matches are included.
#[derive(Deserialize, JsonSchema)]
struct Prune {
    /// Only count them.
    #[serde(default)]
    dry_run: bool,
    #[serde(flatten)]
    filter: Filter,
    /// These are refused, since a misspelt filter would delete more than was meant.
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: BTreeMap<String, IgnoredAny>,
}

async fn prune(
    State(store): State<Store>,
    State(registry): State<Arc<Registry>>,
    Body(Prune { dry_run, filter, unknown }): Body<Prune>,
) -> Answer<Json<Pruned>> {
    if let Some(name) = unknown.keys().next() {
        return Err(Code::BadMessage.because(format!("there is no filter {:?}", format!("{name:.40}"))).into());
    }
    let search = Search { all_private: true, ..filter.search(None)? };
    let Some(until) = search.until else {
        return Err(Code::BadMessage.because("until: give the last day whose matches are to go").into());
    };
    if !dry_run {
        tracing::info!(%until, "the host began to prune matches");
    }
    let pruned = prune::prune(&store.background(Owner::Server), &search, dry_run).await?;
    if !dry_run {
        tracing::info!(matches = pruned.matches, plies = pruned.plies, kept = pruned.kept, "the host pruned matches");
        registry.note_deletion();
    }
    Ok(Json(pruned))
}

async fn import(
    State(store): State<Store>,
    State(pools): State<Arc<Pools>>,
    File(file): File<MAX_IMPORT_MIB>,
) -> Answer<Json<Imported>> {
    let imported = import_upload(&store, &pools.readers, file).await?;
    tracing::info!(added = imported.added, refused = imported.refused, "the host imported records");
    Ok(Json(imported))
}

async fn administer(
    State(players): State<Arc<Players>>,
    Segment(name): Segment,
    Body(action): Body<PlayerAction>,
) -> Answer<Json<Account>> {
    let account = players.administer(&name, action.clone()).await?;
    tracing::info!(player = %account.player.id, action = name_of(&action), "the host acted on a player");
    Ok(Json(account))
}

/// An unknown field is refused, so that a misspelt `code` does not open the server.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct JoinCode {
    /// 4 to 64 characters, or null to open the server.
    code: Option<String>,
}

async fn set_join_code(
    State(parts): State<Overseen>,
    Body(JoinCode { code }): Body<JoinCode>,
) -> Answer<Json<Overview>> {
    let closed = code.is_some();
    parts.access.set_join_code(code).await?;
    tracing::info!(closed, "the host changed the join code");
    overview(State(parts)).await
}

/// An action's name on the wire. Its other fields stay out of the log, since they may name a player.
pub(super) fn name_of(action: &impl Serialize) -> String {
    serde_json::json!(action)["action"].as_str().unwrap_or_default().into()
}
