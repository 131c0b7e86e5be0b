//! Many pairs of players, each playing match after match until the crowd is dropped.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio::sync::{Barrier, Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::meter::{Meter, Samples};
use crate::rig::Rig;
use crate::server::Server;
use crate::sheet::Cell;
use crate::wire::{AT_ONCE, Endpoint, Protocol, Script, Table};

const ROUNDS: u32 = 100;
/// A pair that has waited this long for one answer is stuck, and would be missing from the figures.
const STUCK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Pace {
    /// Each move follows the last at once.
    Flat,
    /// Each move waits a random time, with this mean.
    Every(Duration),
    /// Both sides move once, and then only answer heartbeats.
    Idle,
}

pub struct Crowd<'a> {
    server: &'a Server,
    shared: Arc<Shared>,
    pairs: JoinSet<Result<()>>,
}

/// What the pairs share.
struct Shared {
    endpoint: Endpoint,
    pace: Pace,
    connecting: Semaphore,
    seated: Barrier,
    /// While it is true, no pair begins a move.
    resting: watch::Sender<bool>,
    notes: Mutex<Notes>,
}

struct Notes {
    latencies: Samples,
    /// For each pair that awaits the server, since when.
    waiting: Vec<Option<Instant>>,
}

impl<'a> Crowd<'a> {
    /// Returns once every pair is seated and the server has warmed up.
    pub async fn gather(rig: &Rig, server: &'a Server, pairs: u32, pace: Pace) -> Result<Crowd<'a>> {
        Crowd::gather_at(rig, server, server.endpoint.clone(), pairs, pace).await
    }

    /// Likewise, where `server` is only one of the nodes behind `endpoint`.
    pub async fn gather_at(
        rig: &Rig,
        server: &'a Server,
        endpoint: Endpoint,
        pairs: u32,
        pace: Pace,
    ) -> Result<Crowd<'a>> {
        let shared = Arc::new(Shared {
            endpoint,
            pace,
            connecting: Semaphore::new(AT_ONCE),
            seated: Barrier::new(pairs as usize + 1),
            resting: watch::Sender::new(false),
            notes: Mutex::new(Notes { latencies: Samples::default(), waiting: vec![None; pairs as usize] }),
        });
        let pairs = (0..pairs).map(|number| shared.clone().pair(number)).collect();
        let mut crowd = Crowd { server, shared: shared.clone(), pairs };
        crowd.unless_failed(shared.seated.wait()).await?;
        crowd.unless_failed(sleep(rig.seconds(2.0))).await?;
        Ok(crowd)
    }

    /// The figures of the usual window.
    pub async fn measure(&mut self, rig: &Rig) -> Result<Vec<Cell>> {
        Ok(self.measure_during(sleep(rig.seconds(4.0))).await?.0)
    }

    /// The figures of the play beside some work, and the result of that work.
    pub async fn measure_during<T>(&mut self, work: impl Future<Output = T>) -> Result<(Vec<Cell>, T)> {
        let meter = self.start_meter()?;
        let result = self.unless_failed(work).await?;
        Ok((self.stop_meter(meter)?, result))
    }

    pub fn start_meter(&self) -> Result<Meter<'a>> {
        self.shared.notes().latencies = Samples::default();
        Meter::start(self.server)
    }

    pub fn stop_meter(&self, meter: Meter) -> Result<Vec<Cell>> {
        let mut notes = self.shared.notes();
        let stuck = notes.waiting.iter().flatten().filter(|since| since.elapsed() > STUCK).count();
        // A saturated Colyseus leaves new connections waiting. That only spares it work, so it is let pass.
        ensure!(
            stuck == 0 || matches!(self.server.endpoint.protocol, Protocol::Colyseus),
            "{stuck} matches have had no answer for {STUCK:?}"
        );
        meter.stop(std::mem::take(&mut notes.latencies))
    }

    /// Stops the play, and returns when the moves under way have been announced.
    pub async fn rest(&mut self) -> Result<()> {
        self.shared.resting.send_replace(true);
        let began = Instant::now();
        while self.shared.notes().waiting.iter().any(Option::is_some) {
            ensure!(began.elapsed() < STUCK, "a match has had no answer for {STUCK:?}");
            self.unless_failed(sleep(Duration::from_millis(1))).await?;
        }
        Ok(())
    }

    /// Has a resting crowd play for a time, and rest again.
    pub async fn take_turn(&mut self, length: Duration) -> Result<()> {
        self.shared.resting.send_replace(false);
        self.unless_failed(sleep(length)).await?;
        self.rest().await
    }

    async fn unless_failed<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            result = work => Ok(result),
            Some(ended) = self.pairs.join_next() => Err(ended?.expect_err("a pair ends only by failing")),
        }
    }
}

impl Shared {
    async fn pair(self: Arc<Shared>, number: u32) -> Result<()> {
        let mut table = self.seat(number).await?;
        table.wait(self.seated.wait()).await?;
        let mut dice = fastrand::Rng::with_seed(number.into());
        let mut resting = self.resting.subscribe();
        loop {
            match self.pace {
                Pace::Flat => {}
                Pace::Every(mean) => table.wait(sleep(mean.mul_f64(2.0 * dice.f64()))).await?,
                Pace::Idle => table.wait(std::future::pending::<()>()).await?,
            }
            while *resting.borrow_and_update() {
                table.wait(resting.changed()).await?;
            }
            self.notes().waiting[number as usize] = Some(Instant::now());
            if table.is_over() {
                table.start(Script::classic(ROUNDS)).await?;
            }
            let latency = table.play().await?;
            let mut notes = self.notes();
            notes.latencies.add_ms(latency);
            notes.waiting[number as usize] = None;
        }
    }

    async fn seat(&self, number: u32) -> Result<Table> {
        let _permit = self.connecting.acquire().await?;
        if let Pace::Idle = self.pace {
            let mut table = Table::open(&self.endpoint, Script::classic(ROUNDS)).await?;
            table.play().await?;
            table.play().await?;
            return Ok(table);
        }
        // First matches differ in length, so that matches end at a steady rate and not all at once.
        Table::open(&self.endpoint, Script::classic(ROUNDS - number % ROUNDS)).await
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().expect("nothing panics with the lock held")
    }
}
