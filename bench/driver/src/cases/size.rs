//! Whether a move costs more in a very long match, or for a very strong angel.

use anyhow::Result;

use crate::archive;
use crate::meter::{CPU, MEMORY, Meter, P50, P99, SLOWEST, Samples};
use crate::rig::Rig;
use crate::server::{Kind, Server};
use crate::sheet::{Cell, Sheet, grouped};
use crate::wire::{Script, Table, angel};

const ROUNDS: u32 = 500_000;
const PLIES: u32 = 2000;
const READY: &str = "s to resume the match";

/// A match, and the ply from which it is measured.
struct Subject {
    name: String,
    script: Script,
    from: u32,
}

pub async fn ply(rig: &Rig) -> Result<Sheet> {
    let subject = |from| Subject { name: format!("from ply {}", grouped(from)), script: Script::classic(ROUNDS), from };
    compare(rig, [subject(9), subject(rig.count(900_000))], &[CPU, P50, P99, SLOWEST, MEMORY, READY]).await
}

pub async fn power(rig: &Rig) -> Result<Sheet> {
    let subject = |power| Subject {
        name: format!("power {power}"),
        script: Script { power, ..Script::classic(ROUNDS) },
        from: 0,
    };
    compare(rig, [subject(2), subject(1000)], &[CPU, P50, P99, SLOWEST, MEMORY]).await
}

async fn compare(rig: &Rig, subjects: [Subject; 2], columns: &[&'static str]) -> Result<Sheet> {
    let caption = format!("{} plies of one match, at full speed.", grouped(rig.count(PLIES)));
    let mut sheet = Sheet::new(caption, "match", columns);
    for _ in 0..rig.runs {
        for subject in &subjects {
            sheet.record(&subject.name, measure(rig, subject).await?);
        }
    }
    let [small, large] = subjects.map(|subject| subject.name);
    for (what, column) in [("CPU", CPU), ("p50", P50)] {
        sheet.at_most(&format!("{what}, {large} over {small}"), sheet.ratio(column, &large, &small), 2.0);
    }
    Ok(sheet)
}

async fn measure(rig: &Rig, &Subject { script, from, .. }: &Subject) -> Result<Vec<Cell>> {
    let database = rig.new_database()?;
    let server = Server::start(rig, Kind::Angel, &database).await?;
    let mut table = Table::open(&server.endpoint, script).await?;
    server.kill().await?;
    archive::fast_forward(&database, script, from).await?;
    table.ply = from;

    let server = Server::start(rig, Kind::Angel, &database).await?;
    angel::rejoin(&mut table, &server.endpoint).await?;
    let (meter, mut latencies) = (Meter::start(&server)?, Samples::default());
    for _ in 0..rig.count(PLIES) {
        latencies.add_ms(table.play().await?);
    }
    Ok([meter.stop(latencies)?, vec![(READY, server.startup.as_secs_f64())]].concat())
}
