//! Angel against its last release. They differ by less than a shared machine's speed does from one second to the next,
//! so both run at once and play in short turns. A second copy of Angel shows what noise is left.

use anyhow::{Context, Result};

use crate::crowd::{Crowd, Pace};
use crate::meter::{CPU, P50, P99};
use crate::rig::Rig;
use crate::server::Kind::{Angel, Released};
use crate::server::Server;
use crate::sheet::{Sheet, grouped};

const CONTROL: &str = "Angel, a second copy";
const TURNS: u32 = 20;
const TURN_SECONDS: f64 = 0.25;

pub async fn run(rig: &Rig, matches: u32) -> Result<Sheet> {
    let matches = rig.count(matches);
    let caption = format!("{} matches at once, at full speed, in short turns.", grouped(matches));
    let mut sheet = Sheet::new(caption, "server", &[CPU, P50, P99]);
    for _ in 0..rig.runs {
        let servers = [
            (Angel.name(), Server::fresh(rig, Angel).await?),
            (Released.name(), Server::fresh(rig, Released).await?),
            (CONTROL, Server::fresh(rig, Angel).await?),
        ];
        alternate(rig, &servers, matches, &mut sheet).await?;
    }
    let ratios = sheet.ratios(CPU, Angel.name(), Released.name());
    sheet.at_most("Angel's CPU over 0.1.0's", ratios.median(), 1.0);
    sheet.at_most("the same, in the worst run", ratios.quantile(1.0), 1.0);
    Ok(sheet)
}

/// One run. A server's CPU time also counts while the others play, so work that it puts off is not missed.
async fn alternate(rig: &Rig, servers: &[(&'static str, Server)], matches: u32, sheet: &mut Sheet) -> Result<()> {
    let mut crowds = Vec::new();
    for &(name, ref server) in servers {
        let mut crowd = Crowd::gather(rig, server, matches, Pace::Flat).await.context(name)?;
        crowd.rest().await.context(name)?;
        let meter = crowd.start_meter()?;
        crowds.push((name, crowd, meter));
    }
    for _ in 0..TURNS {
        for (name, crowd, _) in &mut crowds {
            crowd.take_turn(rig.seconds(TURN_SECONDS)).await.context(*name)?;
        }
    }
    for (name, crowd, meter) in crowds {
        sheet.record(name, crowd.stop_meter(meter)?);
    }
    Ok(())
}
