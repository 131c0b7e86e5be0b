//! Whether a ladder slows down as its matches add up.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::archive;
use crate::meter::Samples;
use crate::rig::{Rig, output};
use crate::server::{Kind, Server};
use crate::sheet::{Sheet, grouped};

const SMALL: &str = "ms, small";
const LARGE: &str = "ms, large";
const RATIO: &str = "ratio";
const PAGE: &str = "the standings, as the page reads them";
const FIT: &str = "a fit of all ratings, in the background";
const REQUESTS: usize = 21;

struct Ladder {
    database: PathBuf,
    id: String,
    host_token: String,
}

pub async fn run(rig: &Rig) -> Result<Sheet> {
    let sizes = [rig.count(10_000), rig.count(1_000_000)];
    let [few, many] = sizes.map(grouped);
    let caption = format!("200 entrants, after {few} matches in a small ladder and {many} in a large one.");
    let mut sheet = Sheet::new(caption, "work", &[SMALL, LARGE, RATIO]);
    let ladders = [Ladder::stored(rig, sizes[0]).await?, Ladder::stored(rig, sizes[1]).await?];
    let mut sides = Vec::new();
    for (column, ladder) in [SMALL, LARGE].into_iter().zip(ladders) {
        let server = Server::start(rig, Kind::Angel, &ladder.database).await?;
        // The first fit starts from nothing.
        ladder.time_fit(&server).await?;
        sides.push((column, ladder, server));
    }
    for _ in 0..rig.runs {
        let mut pages = [Samples::default(), Samples::default()];
        for _ in 0..REQUESTS {
            for ((_, ladder, server), times) in sides.iter().zip(&mut pages) {
                times.add_ms(ladder.time_page(server).await?);
            }
        }
        for ((column, ladder, server), times) in sides.iter().zip(pages) {
            sheet.record(PAGE, [(*column, times.median())]);
            sheet.record(FIT, [(*column, ladder.time_fit(server).await?.as_secs_f64() * 1000.0)]);
        }
    }
    for row in [PAGE, FIT] {
        sheet.record(row, [(RATIO, sheet.median(row, LARGE) / sheet.median(row, SMALL))]);
    }
    sheet.at_most("the standings, large against small", sheet.median(PAGE, RATIO), 2.0);
    Ok(sheet)
}

impl Ladder {
    async fn stored(rig: &Rig, matches: u32) -> Result<Ladder> {
        let database = rig.new_database()?;
        let server = Server::start(rig, Kind::Angel, &database).await?;
        let host_token = output(rig.program("angel-server").args(["host-token", "--database"]).arg(&database)).await?;
        let mut ladder = Ladder { database, id: String::new(), host_token: host_token.trim().into() };
        let created = ladder.as_host(&server, "", json!({ "name": "Ladder", "format": "ladder" })).await?;
        ladder.id = created["id"].as_str().context("the ladder has no id")?.into();
        server.kill().await?;
        archive::fill_ladder(&ladder.database, matches).await?;
        Ok(ladder)
    }

    async fn as_host(&self, server: &Server, route: &str, body: Value) -> Result<Value> {
        let request = server.endpoint.request(Method::POST, &format!("/api/v1/host/contests{route}"));
        Ok(request.bearer_auth(&self.host_token).json(&body).send().await?.error_for_status()?.json().await?)
    }

    /// Striking a version is answered only once the ratings are fitted anew.
    async fn time_fit(&self, server: &Server) -> Result<Duration> {
        let began = Instant::now();
        let strike = json!({ "action": "strike", "entrant": 1, "version": 1 });
        self.as_host(server, &format!("/{}", self.id), strike).await?;
        Ok(began.elapsed())
    }

    async fn time_page(&self, server: &Server) -> Result<Duration> {
        let began = Instant::now();
        let body = server.endpoint.get(&format!("/api/v1/contests/{}", self.id)).await?.bytes().await?;
        let time = began.elapsed();
        let ladder: Value = serde_json::from_slice(&body)?;
        ensure!(ladder["entrants"][0]["versions"][0]["estimate"].is_object(), "the leader has no rating");
        ensure!(ladder["pairings"][19]["verdict"].is_object(), "the latest pairings are missing");
        Ok(time)
    }
}
