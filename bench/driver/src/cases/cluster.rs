//! One, two and three nodes on PostgreSQL and NATS. All share this machine, so only costs can be compared, not rates.

use std::time::{Duration, Instant};

use angel_test_services::{Nats, Postgres};
use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;

use crate::crowd::{Crowd, Pace};
use crate::machine::cpu_of_family;
use crate::meter::{CPU, P50, P99, RATE};
use crate::rig::Rig;
use crate::server::{Kind, Server};
use crate::sheet::{Cell, Sheet, grouped};
use crate::wire::{AT_ONCE, Endpoint, Script, Table, angel, together};

const NODES: &str = "of that, the nodes";
const POSTGRES: &str = "PostgreSQL";
const NATS: &str = "NATS";
const WAL: &str = "bytes of WAL a move";
const BATCH: &str = "moves a commit";
const SIZES: [(&str, usize); 3] = [("one node", 1), ("two nodes", 2), ("three nodes", 3)];

struct Cluster {
    nodes: Vec<Server>,
    nats: Nats,
    postgres: Postgres,
}

impl Cluster {
    async fn start(rig: &Rig, size: usize) -> Result<Cluster> {
        let mut cluster = Cluster { nodes: Vec::new(), nats: Nats::start(), postgres: Postgres::start() };
        for _ in 0..size {
            cluster.add_node(rig).await?;
        }
        Ok(cluster)
    }

    async fn add_node(&mut self, rig: &Rig) -> Result<()> {
        let settings = [
            ("ANGEL_DATABASE", self.postgres.url()),
            ("ANGEL_NATS", self.nats.url()),
            ("ANGEL_NO_RATE_LIMITS", "1".into()),
        ];
        self.nodes.push(Server::start_with(rig, Kind::Angel, &rig.new_database()?, &settings).await?);
        Ok(())
    }

    /// All nodes, as a balancer would offer them.
    fn endpoint(&self) -> Endpoint {
        Endpoint::balanced(&self.nodes.iter().map(|node| &node.endpoint).collect::<Vec<_>>())
    }

    /// The time that the nodes, PostgreSQL and NATS have run.
    fn cpu(&self) -> Result<[Duration; 3]> {
        let nodes = self.nodes.iter().map(Server::cpu).sum::<Result<Duration>>()?;
        Ok([nodes, cpu_of_family(self.postgres.pid())?, cpu_of_family(self.nats.pid())?])
    }

    /// How many events, bytes of WAL and commits PostgreSQL has written. All but one in a hundred events are moves.
    fn written(&self) -> Result<Vec<f64>> {
        let query =
            "SELECT count(*), pg_current_wal_lsn() - '0/0', pg_snapshot_xmax(pg_current_snapshot()) FROM events";
        let counts = self.postgres.sql(query);
        Ok(counts.split('|').map(str::parse).collect::<Result<_, _>>()?)
    }

    /// The figures of so many matches at full speed.
    async fn measure(&self, rig: &Rig, matches: u32) -> Result<Vec<Cell>> {
        let mut crowd = Crowd::gather_at(rig, &self.nodes[0], self.endpoint(), matches, Pace::Flat).await?;
        let written_before = self.written()?;
        let before = self.cpu()?;
        let began = Instant::now();
        let mut cells = crowd.measure(rig).await?;
        let seconds = began.elapsed().as_secs_f64();
        let after = self.cpu()?;
        let written = self.written()?;
        let [events, wal, commits] = [0, 1, 2].map(|part| written[part] - written_before[part]);
        cells.extend([(WAL, wal / events), (BATCH, events / commits)]);

        let (_, rate) = cells.iter().find(|(column, _)| *column == RATE).context("there is no rate")?;
        let moves = rate * seconds;
        let costs = [0, 1, 2].map(|part| (after[part] - before[part]).as_secs_f64() * 1e6 / moves);
        // The crowd has counted one node alone.
        cells.retain(|(column, _)| *column != CPU);
        cells.push((CPU, costs.iter().sum()));
        cells.extend([NODES, POSTGRES, NATS].into_iter().zip(costs));
        Ok(cells)
    }
}

pub async fn cpu(rig: &Rig) -> Result<Sheet> {
    let matches = rig.count(1000);
    let caption =
        format!("{} matches at once, at full speed. With several nodes, every match is between two.", grouped(matches));
    let mut sheet = Sheet::new(caption, "server", &[CPU, NODES, POSTGRES, NATS, RATE, BATCH, WAL]);
    let colyseus = Kind::Colyseus.name();
    for _ in 0..rig.runs {
        for (row, size) in SIZES {
            sheet.record(row, Cluster::start(rig, size).await?.measure(rig, matches).await.context(row)?);
        }
        let server = Server::fresh(rig, Kind::Colyseus).await?;
        sheet.record(colyseus, Crowd::gather(rig, &server, matches, Pace::Flat).await?.measure(rig).await?);
    }
    let [_, (two, _), (three, _)] = SIZES;
    sheet.at_most("the CPU of three nodes over Colyseus's", sheet.ratio(CPU, three, colyseus), 1.0);
    sheet.at_most("the CPU of three nodes over that of two", sheet.ratio(CPU, three, two), 1.0);
    Ok(sheet)
}

pub async fn latency(rig: &Rig) -> Result<Sheet> {
    let mut sheet = Sheet::new("One match at full speed.".into(), "the players are on", &[P50, P99]);
    for _ in 0..rig.runs {
        for (row, size) in &SIZES[..2] {
            sheet.record(row, Cluster::start(rig, *size).await?.measure(rig, 1).await?);
        }
    }
    Ok(sheet)
}

/// Matches are made, started and ended under one lock for all nodes, so no number of nodes can pass this rate.
pub async fn matches(rig: &Rig) -> Result<Sheet> {
    const MATCHES: &str = "matches/s";
    const POSTGRES_MS: &str = "PostgreSQL's CPU ms a match";
    const EACH: u32 = 10;
    /// Only a preset is rated.
    const CLASSIC_ROUNDS: u32 = 200;
    let pairs = rig.count(200);
    let caption = format!("{} pairs play rated matches of two plies, one after another.", grouped(pairs));
    let mut sheet = Sheet::new(caption, "server", &[MATCHES, POSTGRES_MS]);
    for _ in 0..rig.runs {
        for (row, size) in SIZES {
            let cluster = Cluster::start(rig, size).await?;
            let (endpoint, script) = (cluster.endpoint(), Script::classic(CLASSIC_ROUNDS));
            let mut tables = together(AT_ONCE, (0..pairs).map(|_| Table::open(&endpoint, script))).await?;
            let play = async |table: &mut Table| {
                for played in 1..=EACH {
                    table.play().await?;
                    table.play().await?;
                    angel::resign(table).await?;
                    // A repeat of a game is not rated.
                    table.start(Script { aside: 1 + played, ..script }).await?;
                }
                Ok(())
            };
            let (began, [_, before, _]) = (Instant::now(), cluster.cpu()?);
            together(pairs as usize, tables.iter_mut().map(play)).await?;
            let (took, [_, after, _]) = (began.elapsed(), cluster.cpu()?);
            let matches = f64::from(pairs * EACH);
            ensure!(
                cluster.postgres.sql("SELECT count(*) FROM rated_matches") == matches.to_string(),
                "not all were rated"
            );
            let cost = (after - before).as_secs_f64() * 1e3 / matches;
            sheet.record(row, [(MATCHES, matches / took.as_secs_f64()), (POSTGRES_MS, cost)]);
        }
    }
    Ok(sheet)
}

pub async fn takeover(rig: &Rig) -> Result<Sheet> {
    const FIRST: &str = "s until the first match has moved";
    const LAST: &str = "s until all have";
    let matches = rig.count(3000);
    let caption = format!("A node with {} matches is lost. Their players are on the other two.", grouped(matches));
    let mut sheet = Sheet::new(caption, "signal", &[FIRST, LAST]);
    for _ in 0..rig.runs {
        for signal in [Signal::SIGKILL, Signal::SIGTERM] {
            // While it is the only node, it gets every match.
            let mut cluster = Cluster::start(rig, 1).await?;
            let alone = cluster.endpoint();
            let mut tables = together(AT_ONCE, (0..matches).map(|_| Table::open(&alone, Script::classic(100)))).await?;
            for _ in 0..10 {
                together(1000, tables.iter_mut().map(Table::play)).await?;
            }
            cluster.add_node(rig).await?;
            cluster.add_node(rig).await?;
            let doomed = cluster.nodes.remove(0);
            let survivors = cluster.endpoint();
            together(AT_ONCE, tables.iter_mut().map(|table| angel::rejoin(table, &survivors))).await?;

            doomed.signal(signal)?;
            let began = Instant::now();
            let move_again = async |table: &mut Table| {
                angel::await_takeover(table).await?;
                table.play().await?;
                Ok(began.elapsed().as_secs_f64())
            };
            // They come in the order in which they finish.
            let times = together(matches as usize, tables.iter_mut().map(move_again)).await?;
            sheet.record(signal.as_str(), [(FIRST, times[0]), (LAST, times[times.len() - 1])]);
        }
    }
    Ok(sheet)
}
