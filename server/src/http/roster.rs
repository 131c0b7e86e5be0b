//! The roster, and the list of players. All of it is the host's alone.

use std::sync::Arc;

use angel_protocol::api::{GradeSheet, NewGradeSheet, PlayerList, ResultTable, RosterReport};
use angel_protocol::{Code, request, sheet};
use axum::Json;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::{HeaderMap, Method};
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Deserialize;

use super::contests::{CSV, Shown};
use super::extract::{File, Query};
use super::{Answer, Route, Routes, pages};
use crate::access::Access;
use crate::config::Config;
use crate::contests::Contests;
use crate::fair::Owner;
use crate::roster::{Columns, Roster, Upload};

const MAX_FILE_MIB: usize = 2;
const MAX_RESULT_TABLES: usize = 20;
const DEFAULT_LISTED: u32 = 100;
const MAX_LISTED: u32 = 10_000;

pub(super) fn routes(api: &mut Routes) {
    let players = Route::get("/host/players", "List or search the players, with their rows of the roster");
    api.add(players.query::<Search>().answers::<PlayerList>(), search);
    let roster = Route::new(Method::POST, "/host/roster", "Add and correct people, and get their tokens");
    api.add(roster.query::<Choices>().takes("text/csv").answers::<RosterReport>(), upload);
    let table = Route::get("/host/contests/{id}/standings.csv", "A row for each entrant, with the roster's columns");
    api.add(table.gives(&["text/csv"]), standings);
    let sheet = Route::new(Method::POST, "/host/grades", "The roster with tables of results beside it");
    api.add(sheet.body::<NewGradeSheet>().answers::<GradeSheet>(), grades);
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Search {
    /// A player's id, or a part of a name or of any value in the roster.
    search: String,
    /// Only those on the roster.
    roster: bool,
    /// 1 to 10,000; by default 100.
    limit: Option<u32>,
}

async fn search(State(roster): State<Arc<Roster>>, Query(query): Query<Search>) -> Answer<Json<PlayerList>> {
    let limit = query.limit.unwrap_or(DEFAULT_LISTED);
    if !(1..=MAX_LISTED).contains(&limit) {
        return Err(Code::BadMessage.because(format!("limit: it is 1 to {MAX_LISTED}")).into());
    }
    if query.search.contains(char::is_control) {
        return Err(Code::BadMessage.because("search: give one line of text").into());
    }
    Ok(Json(roster.search(&query.search, query.roster, limit).await?))
}

/// An unknown one is refused, so that a misspelt `dry_run` stores nothing and a misspelt `anonymous` names nobody.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Choices {
    /// The headings of the columns that make up a name, with commas between. By default, those with usual headings.
    name_columns: String,
    /// Likewise for those that tell people apart, such as a student number.
    id_columns: String,
    /// Give new players made-up names.
    anonymous: bool,
    /// Mark new players as programs.
    bots: bool,
    /// Drop whomever the file leaves out.
    drop_missing: bool,
    /// Only say what would change.
    dry_run: bool,
    /// The address of the home page, for the links of a server that has no `--public-url`.
    home: Option<String>,
    #[serde(rename = "join")]
    #[schemars(skip)]
    _join: String,
}

async fn upload(
    State(roster): State<Arc<Roster>>,
    State(config): State<Arc<Config>>,
    State(access): State<Arc<Access>>,
    headers: HeaderMap,
    Query(choices): Query<Choices>,
    File(file): File<MAX_FILE_MIB>,
) -> Answer<Json<RosterReport>> {
    let Choices { name_columns, id_columns, anonymous, bots, drop_missing, dry_run, home, .. } = choices;
    let home = config.public_url.clone().or(home).or_else(|| pages::origin(&config, &headers));
    let mut home = home.ok_or_else(|| Code::BadMessage.because("home: give the address of the home page"))?;
    if let Some(code) = access.join_code() {
        home = format!("{home}?join={}", utf8_percent_encode(&code, NON_ALPHANUMERIC));
    }
    let columns = Columns { names: list(&name_columns), ids: list(&id_columns) };
    let report = roster.upload(file, Upload { columns, anonymous, bots, drop_missing, dry_run, home }).await?;
    if !dry_run {
        let (added, changed, dropped) = (report.added.len(), report.changed.len(), report.dropped.len());
        tracing::info!(added, changed, dropped, "the host uploaded a roster");
    }
    Ok(Json(report))
}

fn list(headings: &str) -> Vec<String> {
    headings.split(',').map(str::trim).filter(|heading| !heading.is_empty()).map(String::from).collect()
}

async fn standings(State(roster): State<Arc<Roster>>, Shown(view): Shown) -> Answer<impl IntoResponse> {
    let table = roster.standings(view.contest.clone()).await?;
    Ok(([(CONTENT_TYPE, CSV), (CONTENT_DISPOSITION, "attachment; filename=angel-standings.csv")], table))
}

async fn grades(
    State(roster): State<Arc<Roster>>,
    State(contests): State<Arc<Contests>>,
    File(body): File<MAX_FILE_MIB>,
) -> Answer<Json<GradeSheet>> {
    let new: NewGradeSheet = request::parse(&String::from_utf8_lossy(&body))?;
    if new.contests.len() + new.results.len() > MAX_RESULT_TABLES {
        return Err(Code::BadMessage
            .because(format!("a grade sheet has at most {MAX_RESULT_TABLES} standings"))
            .into());
    }
    let mut results = Vec::new();
    for id in new.contests {
        let contest = &contests.show(id, Owner::Server).await?.contest;
        let standings = String::from_utf8_lossy(&sheet::standings(contest)).into();
        results.push(ResultTable::new(contest.info.name.clone(), standings));
    }
    results.extend(new.results);
    Ok(Json(roster.grades(results).await?))
}
