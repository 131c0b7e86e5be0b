//! A crash with many live matches, every one of which must come back at the ply that was last announced.

use std::time::Instant;

use anyhow::Result;

use crate::meter::MEMORY;
use crate::rig::Rig;
use crate::server::{Kind, Server};
use crate::sheet::{Sheet, grouped};
use crate::wire::{AT_ONCE, Script, Table, angel, together};

const READY: &str = "s until it listens";
const BACK: &str = "s until all players are back";
/// Each match's plies before each crash. Together they fill the journal, which is a restart's worst case.
const PLIES: u32 = 12;

pub async fn run(rig: &Rig) -> Result<Sheet> {
    let (matches, database) = (rig.count(9000), rig.new_database()?);
    let caption = format!("A restart after `kill -9`, with {} live matches.", grouped(matches));
    let mut sheet = Sheet::new(caption, "server", &[READY, BACK, MEMORY]);
    let mut server = Server::start(rig, Kind::Angel, &database).await?;
    let script = Script::classic(PLIES * rig.runs);
    let mut tables = together(AT_ONCE, (0..matches).map(|_| Table::open(&server.endpoint, script))).await?;
    for _ in 0..rig.runs {
        for _ in 0..PLIES {
            together(1000, tables.iter_mut().map(Table::play)).await?;
        }
        server.kill().await?;
        let began = Instant::now();
        server = Server::start(rig, Kind::Angel, &database).await?;
        together(AT_ONCE, tables.iter_mut().map(|table| angel::rejoin(table, &server.endpoint))).await?;
        let (ready, back) = (server.startup.as_secs_f64(), began.elapsed().as_secs_f64());
        sheet.record(Kind::Angel.name(), [(READY, ready), (BACK, back), (MEMORY, server.mib()?)]);
    }
    Ok(sheet)
}
