//! Whether finished matches leave anything behind in memory.

use anyhow::Result;

use crate::meter::MEMORY;
use crate::rig::Rig;
use crate::server::{Kind, Server};
use crate::sheet::{Sheet, grouped};
use crate::wire::{AT_ONCE, Script, Table, together};

const PAIRS: u32 = 100;
const ROUNDS: u32 = 2;
/// How many matches each pair has finished at each reading.
const STAGES: [u32; 3] = [100, 500, 1000];

pub async fn run(rig: &Rig) -> Result<Sheet> {
    let stages = STAGES.map(|stage| rig.count(stage));
    let caption = format!("Memory as {PAIRS} pairs finish matches of {} plies.", 2 * ROUNDS);
    let mut sheet = Sheet::new(caption, "finished matches", &[MEMORY]);
    let rows = stages.map(|stage| grouped(stage * PAIRS));
    for _ in 0..rig.runs {
        let server = Server::fresh(rig, Kind::Angel).await?;
        let open = |_| Table::open(&server.endpoint, Script::classic(ROUNDS));
        let (mut tables, mut done) = (together(AT_ONCE, (0..PAIRS).map(open)).await?, 0);
        for (stage, row) in stages.into_iter().zip(&rows) {
            together(PAIRS as usize, tables.iter_mut().map(|table| finish(table, stage - done))).await?;
            sheet.record(row, [(MEMORY, server.mib()?)]);
            done = stage;
        }
    }
    let [first, .., last] = &rows;
    sheet.at_most(&format!("memory after {last} over that after {first}"), sheet.ratio(MEMORY, last, first), 1.2);
    Ok(sheet)
}

async fn finish(table: &mut Table, matches: u32) -> Result<()> {
    for _ in 0..matches {
        while !table.is_over() {
            table.play().await?;
        }
        table.start(Script::classic(ROUNDS)).await?;
    }
    Ok(())
}
