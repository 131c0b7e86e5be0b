//! Three nodes under load, on real PostgreSQL and NATS. After each fault every match must move again, and at the end
//! every announced ply is stored, none was told two ways, and nobody has lost on time.
//!
//! A test prints how long each recovery took. It fails only far past the stated times, since the machine may be busy.

mod everywhere;
mod load;
mod nats;
mod together;
mod versions;

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use angel_tests::{Cluster, Server, Setup};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rustix::process::Signal;

use crate::steps::eventually;
use load::Load;

const NODES: usize = 3;
/// Well under the grace, so that no recovery passes which only waited that out.
const LIMIT: Duration = Duration::from_secs(20);
/// Longer than a lease and than the players' clocks.
const OUTAGE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    Freeze,
    Terminate,
    PostgresCrash,
    LostCommit,
    NatsCrash,
    NatsLoss,
    CutFromPostgres,
    CutFromNats,
}

const FAULTS: [Fault; 9] = [
    Fault::Kill,
    Fault::Freeze,
    Fault::Terminate,
    Fault::PostgresCrash,
    Fault::LostCommit,
    Fault::NatsCrash,
    Fault::NatsLoss,
    Fault::CutFromPostgres,
    Fault::CutFromNats,
];

struct Trial {
    server: Server,
    load: Load,
    /// For each fault, how long it took each time until every match had moved again.
    recoveries: BTreeMap<Fault, Vec<Duration>>,
}

impl Trial {
    fn start() -> Trial {
        let mut server = Server::on(Setup::Cluster(NODES), &["--no-rate-limits"]);
        let load = Load::start(addresses(server.cluster(), None));
        load.await_progress(LIMIT);
        Trial { server, load, recoveries: BTreeMap::new() }
    }

    /// Strikes, waits for the recovery, and leaves three healthy nodes.
    async fn strike(&mut self, fault: Fault, victim: usize) {
        let Trial { server, load, recoveries } = self;
        let cluster = server.cluster();
        let mut recover = |since: Instant| {
            load.await_progress(LIMIT);
            recoveries.entry(fault).or_default().push(since.elapsed());
        };
        let others = addresses(cluster, Some(victim));
        let (struck, connections) = (Instant::now(), load.connections());
        match fault {
            Fault::Kill => {
                cluster.nodes[victim].server.kill();
                recover(struck);
                cluster.restart_node(victim);
            }
            Fault::Terminate => {
                assert!(cluster.nodes[victim].server.stop(Signal::TERM).success());
                recover(struck);
                cluster.restart_node(victim);
            }
            Fault::Freeze => {
                cluster.nodes[victim].server.signal(Signal::STOP);
                sleep(Duration::from_secs(1));
                load.use_nodes(others);
                recover(struck);
                sleep(OUTAGE.saturating_sub(struck.elapsed()));
                cluster.nodes[victim].server.signal(Signal::CONT);
            }
            Fault::PostgresCrash => {
                cluster.postgres.crash();
                health_turns(cluster, victim, 503).await;
                sleep(OUTAGE);
                cluster.postgres.restart();
                recover(Instant::now());
                assert_eq!(load.connections(), connections, "a connection was dropped");
            }
            Fault::LostCommit => {
                for node in &cluster.nodes {
                    node.to_postgres.lose_answer_to(r#"{"ply":"#);
                }
                eventually("an answer is lost", async || {
                    cluster.nodes.iter().any(|it| it.to_postgres.has_lost_answer())
                })
                .await;
                recover(Instant::now());
                cluster.nodes.iter().for_each(|node| node.to_postgres.restore());
            }
            Fault::NatsCrash => {
                cluster.nats.crash();
                health_turns(cluster, victim, 503).await;
                sleep(OUTAGE);
                cluster.nats.restart();
                recover(Instant::now());
                assert_eq!(load.connections(), connections, "a connection was dropped");
            }
            Fault::NatsLoss => {
                cluster.nodes.iter().for_each(|node| node.to_nats.drop_messages(0.2));
                load.await_progress(LIMIT);
                sleep(Duration::from_secs(2));
                assert!(cluster.nodes[victim].to_nats.dropped() > 0);
                cluster.nodes.iter().for_each(|node| node.to_nats.restore());
                recover(Instant::now());
            }
            // Its clients are not told to leave: the node must hang up on them.
            Fault::CutFromPostgres | Fault::CutFromNats => {
                let node = &cluster.nodes[victim];
                let proxy = if fault == Fault::CutFromNats { &node.to_nats } else { &node.to_postgres };
                if victim.is_multiple_of(2) {
                    proxy.cut()
                } else {
                    proxy.freeze()
                }
                recover(struck);
                health_turns(cluster, victim, 503).await;
                sleep(OUTAGE.saturating_sub(struck.elapsed()));
                proxy.restore();
            }
        }
        self.await_three_nodes().await;
    }

    async fn await_three_nodes(&mut self) {
        let cluster = self.server.cluster();
        for index in 0..NODES {
            health_turns(cluster, index, 200).await;
        }
        self.load.use_nodes(addresses(cluster, None));
        self.load.spread();
        // A node evicts nobody until it has been up for a lease, and each recovery is timed on its own.
        let steady = "SELECT count(*) FROM nodes WHERE steady_since < clock_timestamp() - interval '4.5 s'";
        eventually("three nodes are steady", async || cluster.postgres.sql(steady).trim() == "3").await;
        let busy = "SELECT count(DISTINCT node) FROM placements";
        eventually("each node runs a match", async || cluster.postgres.sql(busy).trim() == "3").await;
        self.load.await_progress(LIMIT);
    }

    async fn finish(mut self) {
        let spoilt = "SELECT match, reason FROM match_history WHERE reason <> 'survived' AND started_at IS NOT NULL";
        assert_eq!(self.server.cluster().postgres.sql(spoilt).trim(), "");
        let ledger = self.load.finish();
        for (fault, times) in &mut self.recoveries {
            times.sort();
            let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
            println!("{fault:?}: {} times, median {median:.2?}, worst {worst:.2?}", times.len());
        }
        ledger.verify(&mut self.server).await;
        println!("{} plies announced, none lost", ledger.plies());
    }
}

fn addresses(cluster: &Cluster, without: Option<usize>) -> Vec<String> {
    let kept = cluster.nodes.iter().enumerate().filter(|&(index, _)| Some(index) != without);
    kept.map(|(_, node)| node.server.address.clone()).collect()
}

async fn health_turns(cluster: &Cluster, index: usize, status: u16) {
    let node = &cluster.nodes[index].server;
    let answers =
        async || node.request(reqwest::Method::GET, "/healthz").send().await.is_ok_and(|it| it.status() == status);
    eventually(&format!("node {index} answers /healthz with {status}"), answers).await;
}

async fn survive(faults: &[(Fault, usize)]) {
    let mut trial = Trial::start();
    trial.await_three_nodes().await;
    for (number, &(fault, victim)) in (1..).zip(faults) {
        println!("{number} of {}: {fault:?}, node {victim}", faults.len());
        trial.strike(fault, victim).await;
    }
    trial.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_node_is_killed() {
    survive(&[(Fault::Kill, 0)]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_node_is_frozen_past_its_lease_and_wakes() {
    survive(&[(Fault::Freeze, 1)]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn every_node_is_replaced_in_turn() {
    survive(&[(Fault::Terminate, 0), (Fault::Terminate, 1), (Fault::Terminate, 2)]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn postgres_crashes_or_loses_an_answer() {
    survive(&[(Fault::LostCommit, 0), (Fault::PostgresCrash, 0)]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_synchronous_replica_is_promoted() {
    let mut trial = Trial::start();
    let replica = trial.server.cluster().postgres.add_replica();
    trial.load.await_progress(LIMIT);
    trial.server.cluster().fail_over(replica);
    let promoted = Instant::now();
    trial.load.await_progress(LIMIT);
    println!("Promotion: {:.2?}", promoted.elapsed());
    trial.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn nats_crashes_or_drops_messages() {
    survive(&[(Fault::NatsLoss, 0), (Fault::NatsCrash, 0)]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_node_is_cut_off_from_postgres() {
    survive(&[(Fault::CutFromPostgres, 0), (Fault::CutFromPostgres, 1)]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn a_node_is_cut_off_from_nats() {
    survive(&[(Fault::CutFromNats, 0), (Fault::CutFromNats, 1)]).await;
}

/// `ANGEL_FAULTS` says how many, and `ANGEL_SEED` which.
#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn seeded_faults() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("it is a number"));
    let mut random = Pcg64::seed_from_u64(number("ANGEL_SEED", 1));
    let mut draw = |_| (*FAULTS.choose(&mut random).unwrap(), random.random_range(0..NODES));
    survive(&Vec::from_iter((0..number("ANGEL_FAULTS", 3)).map(&mut draw))).await;
}
