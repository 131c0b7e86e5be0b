//! What one client's worst legal requests cost everyone else. The server has its usual rate limits.

mod loads;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::LocalBoxFuture;
use serde_json::json;
use tokio::sync::{Notify, oneshot};
use tokio::time::sleep;

use crate::archive;
use crate::crowd::{Crowd, Pace};
use crate::meter::{P99, SLOWEST, Samples};
use crate::rig::{Rig, output};
use crate::server::{Kind, Server};
use crate::sheet::{Cell, Sheet, figure};
use crate::wire::{Endpoint, angel};

const SIGN_IN: &str = "slowest sign-in ms";
const HOUSE_BOT: &str = "slowest house bot ms";
const QR_CODE: &str = "slowest QR code ms";
const PEAK: &str = "peak MiB";
const SERVED: &str = "served";
const REFUSED: &str = "refused";

/// A quarter of the default, so that a short flood can reach its shares.
const BUDGET_MIB: u32 = 512;
/// A probe that gets no answer counts as having taken this long.
const PROBE_PATIENCE: Duration = Duration::from_secs(10);

struct Flood {
    name: &'static str,
    history: History,
    /// It prepares, calls [`Flooder::begin`], and goes on until it is dropped.
    run: for<'a> fn(&'a Flooder) -> LocalBoxFuture<'a, Result<()>>,
}

/// What the server has stored when it starts.
#[derive(Clone, Copy)]
enum History {
    Empty,
    /// So many short matches.
    Matches(u32),
    /// One match of so many plies.
    Plies(u32),
}

const FLOODS: &[Flood] = &[
    Flood { name: "none", history: History::Empty, run: |it| Box::pin(loads::none(it)) },
    Flood { name: "thinking", history: History::Empty, run: |it| Box::pin(loads::thinking(it, 1)) },
    Flood { name: "bad-create", history: History::Empty, run: |it| Box::pin(loads::bad_create(it)) },
    Flood { name: "watch", history: History::Plies(9000), run: |it| Box::pin(loads::watch(it)) },
    Flood { name: "contest", history: History::Empty, run: |it| Box::pin(loads::contest(it)) },
    Flood { name: "search", history: History::Matches(100_000), run: |it| Box::pin(loads::search(it)) },
    Flood { name: "exhibitions", history: History::Empty, run: |it| Box::pin(loads::exhibitions(it)) },
    Flood { name: "cuts", history: History::Empty, run: |it| Box::pin(loads::thinking(it, 16)) },
    Flood { name: "unread", history: History::Plies(100_000), run: |it| Box::pin(loads::unread(it)) },
    Flood { name: "unread-states", history: History::Empty, run: |it| Box::pin(loads::unread_states(it)) },
];

/// The client that floods. It has a thread and an address of its own.
struct Flooder {
    endpoint: Endpoint,
    host_token: String,
    begun: Notify,
    served: AtomicU32,
    refused: AtomicU32,
}

impl Flooder {
    fn begin(&self) {
        self.begun.notify_one();
    }

    fn count(&self, served: bool) {
        let counter = if served { &self.served } else { &self.refused };
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

pub async fn run(rig: &Rig) -> Result<Sheet> {
    let caption = format!("One pair, with a move every 10 ms, beside each flood. The budget is {BUDGET_MIB} MiB.");
    let mut sheet = Sheet::new(caption, "flood", &[P99, SLOWEST, SIGN_IN, HOUSE_BOT, QR_CODE, PEAK, SERVED, REFUSED]);
    let is_chosen = |flood: &&Flood| rig.flood.as_ref().is_none_or(|name| name == flood.name);
    let floods: Vec<_> = FLOODS.iter().filter(is_chosen).collect();
    anyhow::ensure!(!floods.is_empty(), "BENCH_FLOOD names no flood");
    for _ in 0..rig.runs {
        for flood in &floods {
            sheet.record(flood.name, measure(rig, flood).await.context(flood.name)?);
        }
    }
    for (column, bound) in [(P99, 50), (SIGN_IN, 100), (PEAK, BUDGET_MIB)] {
        let worst = floods.iter().map(|flood| sheet.median(flood.name, column)).fold(0.0, f64::max);
        sheet.target(format!("{column}, in the worst flood: under {bound}"), figure(worst), worst < bound.into());
    }
    Ok(sheet)
}

async fn measure(rig: &Rig, flood: &'static Flood) -> Result<Vec<Cell>> {
    let database = rig.new_database()?;
    match flood.history {
        History::Empty => {}
        History::Matches(count) => archive::copy(&archive::finished(rig, rig.count(count)).await?, &database)?,
        History::Plies(plies) => archive::one_long_match(rig, plies, &database).await?,
    }
    let settings = [("ANGEL_MEMORY_MB", BUDGET_MIB.to_string())];
    let server = Server::start_with(rig, Kind::Angel, &database, &settings).await?;
    let host_token = output(rig.program("angel-server").args(["host-token", "--database"]).arg(&database)).await?;
    let mut pair = Crowd::gather(rig, &server, 1, Pace::Every(Duration::from_millis(10))).await?;

    let flooder = Arc::new(Flooder {
        endpoint: server.endpoint.as_another_client()?,
        host_token: host_token.trim().into(),
        begun: Notify::new(),
        served: AtomicU32::new(0),
        refused: AtomicU32::new(0),
    });
    let (_keep_flooding, stopped) = oneshot::channel();
    let flooding = tokio::task::spawn_blocking({
        let flooder = flooder.clone();
        move || flood_until(flood, &flooder, stopped)
    });
    let measuring = async {
        flooder.begun.notified().await;
        pair.measure_during(probe(&server.endpoint, rig.seconds(10.0))).await
    };
    let (mut cells, probed) = tokio::select! {
        measured = measuring => measured?,
        ended = flooding => anyhow::bail!("the flood stopped: {:?}", ended?),
    };
    cells.extend(probed?);
    cells.push((PEAK, server.peak_mib()?));
    cells.push((SERVED, flooder.served.load(Ordering::Relaxed).into()));
    cells.push((REFUSED, flooder.refused.load(Ordering::Relaxed).into()));
    Ok(cells)
}

/// On a runtime of its own, so that reading the flood's answers does not delay the players who are measured.
fn flood_until(flood: &Flood, flooder: &Flooder, stopped: oneshot::Receiver<()>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        tokio::select! {
            _ = stopped => Ok(()),
            result = (flood.run)(flooder) => result,
        }
    })
}

/// What else an innocent visitor does meanwhile.
async fn probe(endpoint: &Endpoint, window: Duration) -> Result<Vec<Cell>> {
    let sign_in = async || angel::new_player(endpoint).await.map(drop);
    let qr_code = async || endpoint.get("/api/v1/qr.svg?text=angel").await.map(drop);
    let mut player = angel::new_player(endpoint).await?;
    // The devil moves first, so this is from asking for a match to the bot's first ply.
    let house_bot = async || {
        let create = json!({"type": "create", "opponent": {"house": "random-devil"}});
        let moved = angel::ask(&mut player, create, "moved").await?;
        angel::ask(&mut player, json!({"type": "resign", "match": moved["match"]}), "ended").await.map(drop)
    };
    let (sign_in, house_bot, qr_code) =
        tokio::try_join!(slowest(window, sign_in), slowest(window, house_bot), slowest(window, qr_code))?;
    Ok(vec![(SIGN_IN, sign_in), (HOUSE_BOT, house_bot), (QR_CODE, qr_code)])
}

/// The longest time that a job takes, in ms, if it is done ten times a second.
async fn slowest(window: Duration, mut job: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    let end = Instant::now() + window;
    let mut times = Samples::default();
    while Instant::now() < end {
        let began = Instant::now();
        tokio::time::timeout(PROBE_PATIENCE, job()).await.unwrap_or(Ok(()))?;
        times.add_ms(began.elapsed());
        sleep(Duration::from_millis(100)).await;
    }
    Ok(times.quantile(1.0))
}
