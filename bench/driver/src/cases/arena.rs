//! The two random bots in `angel arena`, and as two `angel bot` programs on a server.

use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::meter::RATE;
use crate::rig::{Rig, output};
use crate::server::{Kind, Server};
use crate::sheet::Sheet;

const ARENA: &str = "`angel arena`";
/// A row's name, the matches at once, and the matches in all.
const SERVED: [(&str, u32, u32); 2] = [("the server, one match at a time", 1, 8), ("the server, 32 at a time", 32, 96)];

pub async fn run(rig: &Rig) -> Result<Sheet> {
    let mut sheet = Sheet::new("`random-angel` against `random-devil`, in the classic game.".into(), "where", &[RATE]);
    for _ in 0..rig.runs {
        sheet.record(ARENA, [(RATE, local(rig, rig.count(5000)).await?)]);
        for (row, at_once, games) in SERVED {
            sheet.record(row, [(RATE, served(rig, at_once, rig.count(games)).await?)]);
        }
    }
    for (row, ..) in SERVED {
        sheet.at_least(&format!("the arena over {row}"), sheet.ratio(RATE, ARENA, row), 20.0);
    }
    Ok(sheet)
}

async fn local(rig: &Rig, games: u32) -> Result<f64> {
    let arena = ["arena", "--angel", "random-angel", "--devil", "random-devil", "--json", "--games"];
    let began = Instant::now();
    let report = output(rig.program("angel").args(arena).arg(games.to_string())).await?;
    rate(&report, began)
}

async fn served(rig: &Rig, at_once: u32, games: u32) -> Result<f64> {
    let (server, tokens) = (Server::fresh(rig, Kind::Angel).await?, rig.new_folder()?);
    let bot = async |strategy| {
        let mut command = rig.program("angel");
        command.env("ANGEL_CONFIG_DIR", &tokens).env("ANGEL_SERVER", server.endpoint.next_address().to_string());
        command.args(["bot", strategy, "--json", "--games", &games.to_string(), "--concurrency", &at_once.to_string()]);
        output(&mut command).await
    };
    let began = Instant::now();
    let (results, _) = tokio::try_join!(bot("random-angel"), bot("random-devil"))?;
    rate(&results, began)
}

/// Moves a second, from JSON objects that each count some `plies`.
fn rate(reports: &str, began: Instant) -> Result<f64> {
    let (seconds, mut plies) = (began.elapsed().as_secs_f64(), 0.0);
    for report in serde_json::Deserializer::from_str(reports).into_iter::<Value>() {
        plies += report?["plies"].as_f64().context("a report has no plies")?;
    }
    Ok(plies / seconds)
}
