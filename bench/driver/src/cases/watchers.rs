//! One match before a large audience.

use std::time::Instant;

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::meter::{CPU, MEMORY, Meter, P50, P99, Samples};
use crate::rig::Rig;
use crate::server::{Kind, Server};
use crate::sheet::{Sheet, grouped};
use crate::wire::{AT_ONCE, Script, Table, angel, together};

const ALL_P50: &str = "p50 ms to the last watcher";
const ALL_P99: &str = "p99 ms to the last watcher";

pub async fn run(rig: &Rig) -> Result<Sheet> {
    let (watchers, plies) = (rig.count(5000), rig.count(100));
    let caption = format!("One match with {} watchers; each move waits until all have the last.", grouped(watchers));
    let mut sheet = Sheet::new(caption, "server", &[CPU, P50, P99, ALL_P50, ALL_P99, MEMORY]);
    for _ in 0..rig.runs {
        let server = Server::fresh(rig, Kind::Angel).await?;
        let mut table = Table::open(&server.endpoint, Script::classic(plies)).await?;
        let mut audience = together(AT_ONCE, (0..watchers).map(|_| angel::watch(&server.endpoint, &table.id))).await?;
        let (meter, mut to_opponent, mut to_all) = (Meter::start(&server)?, Samples::default(), Samples::default());
        for ply in 0..plies {
            let sent = Instant::now();
            // The players are read first, so that their time does not include the driver's work for the audience.
            to_opponent.add_ms(table.play().await?);
            try_join_all(audience.iter_mut().map(|watcher| watcher.moved(ply))).await?;
            to_all.add_ms(sent.elapsed());
        }
        let all = [(ALL_P50, to_all.median()), (ALL_P99, to_all.quantile(0.99))];
        sheet.record(Kind::Angel.name(), meter.stop(to_opponent)?.into_iter().chain(all));
    }
    Ok(sheet)
}
