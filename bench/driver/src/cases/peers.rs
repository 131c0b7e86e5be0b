//! Angel against the durable floor, and against the servers that store nothing.

use anyhow::{Context, Result};

use crate::crowd::{Crowd, Pace};
use crate::meter::{CPU, MEMORY, P50, P99, RATE};
use crate::rig::Rig;
use crate::server::Kind::{Angel, Boardgame, Colyseus, Floor};
use crate::server::{Kind, Server};
use crate::sheet::{Sheet, grouped};

pub async fn cpu_100(rig: &Rig) -> Result<Sheet> {
    let mut sheet = race(rig, 100, &[Angel, Floor, Colyseus, Boardgame]).await?;
    judge_cpu(&mut sheet, 3.0);
    sheet.at_least("boardgame.io's CPU over Angel's", ratio(&sheet, CPU, Boardgame, Angel), 6.0);
    sheet.at_most("Angel's CPU over the floor's", ratio(&sheet, CPU, Angel, Floor), 1.5);
    Ok(sheet)
}

pub async fn cpu_1000(rig: &Rig) -> Result<Sheet> {
    let mut sheet = race(rig, 1000, &[Angel, Floor, Colyseus]).await?;
    judge_cpu(&mut sheet, 2.0);
    Ok(sheet)
}

fn judge_cpu(sheet: &mut Sheet, lead_over_colyseus: f64) {
    sheet.at_least("Colyseus's CPU over Angel's", ratio(sheet, CPU, Colyseus, Angel), lead_over_colyseus);
    let worst = sheet.ratios(CPU, Colyseus.name(), Angel.name()).quantile(0.0);
    sheet.at_least("the same, in the worst run", worst, lead_over_colyseus);
}

pub async fn latency(rig: &Rig) -> Result<Sheet> {
    let mut sheet = race(rig, 1, &[Angel, Floor, Colyseus]).await?;
    sheet.at_most("Angel's p50 over the floor's", ratio(&sheet, P50, Angel, Floor), 1.5);
    Ok(sheet)
}

pub async fn idle(rig: &Rig) -> Result<Sheet> {
    const EMPTY: &str = "MiB with none";
    const EACH: &str = "KiB a connection";
    let pairs = rig.count(2500);
    let caption = format!("{} idle connections, two to each live match.", grouped(2 * pairs));
    let mut sheet = Sheet::new(caption, "server", &[EMPTY, MEMORY, EACH]);
    for _ in 0..rig.runs {
        for kind in [Angel, Floor, Colyseus] {
            let server = Server::fresh(rig, kind).await?;
            let empty = server.mib()?;
            let _crowd = Crowd::gather(rig, &server, pairs, Pace::Idle).await.context(kind.name())?;
            let full = server.mib()?;
            let each = (full - empty) * 1024.0 / f64::from(2 * pairs);
            sheet.record(kind.name(), [(EMPTY, empty), (MEMORY, full), (EACH, each)]);
        }
    }
    sheet.at_least("Colyseus's memory a connection over Angel's", ratio(&sheet, EACH, Colyseus, Angel), 4.0);
    Ok(sheet)
}

async fn race(rig: &Rig, matches: u32, kinds: &[Kind]) -> Result<Sheet> {
    let matches = rig.count(matches);
    let caption = match matches {
        1 => "One match at full speed.".into(),
        _ => format!("{} matches at once, at full speed.", grouped(matches)),
    };
    let mut sheet = Sheet::new(caption, "server", &[CPU, RATE, P50, P99]);
    for _ in 0..rig.runs {
        for &kind in kinds {
            let server = Server::fresh(rig, kind).await?;
            let mut crowd = Crowd::gather(rig, &server, matches, Pace::Flat).await.context(kind.name())?;
            sheet.record(kind.name(), crowd.measure(rig).await.context(kind.name())?);
        }
    }
    Ok(sheet)
}

fn ratio(sheet: &Sheet, column: &str, over: Kind, under: Kind) -> f64 {
    sheet.ratio(column, over.name(), under.name())
}
