//! Every case, in the order in which they run. Whatever a case compares takes turns within each run,
//! so that a busy spell of the machine does not fall on one side alone.

mod arena;
mod beside;
mod cluster;
mod floods;
mod history;
mod ladder;
mod memory;
mod paced;
mod peers;
mod release;
mod restart;
mod size;
mod watchers;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;

use crate::rig::Rig;
use crate::sheet::Sheet;

type Run = fn(&Rig) -> LocalBoxFuture<Result<Sheet>>;

pub struct Case {
    pub name: &'static str,
    /// What `bench/run` must prepare for it.
    pub needs: &'static str,
    pub run: Run,
}

pub const CASES: &[Case] = &[
    with_peers("cpu-100", |rig| Box::pin(peers::cpu_100(rig))),
    with_peers("cpu-1000", |rig| Box::pin(peers::cpu_1000(rig))),
    Case { name: "release-100", needs: "released", run: |rig| Box::pin(release::run(rig, 100)) },
    Case { name: "release-1000", needs: "released", run: |rig| Box::pin(release::run(rig, 1000)) },
    with_peers("latency", |rig| Box::pin(peers::latency(rig))),
    with_peers("idle", |rig| Box::pin(peers::idle(rig))),
    alone("paced", |rig| Box::pin(paced::run(rig))),
    alone("watchers", |rig| Box::pin(watchers::run(rig))),
    alone("restart", |rig| Box::pin(restart::run(rig))),
    alone("ply", |rig| Box::pin(size::ply(rig))),
    alone("power", |rig| Box::pin(size::power(rig))),
    alone("memory", |rig| Box::pin(memory::run(rig))),
    alone("arena", |rig| Box::pin(arena::run(rig))),
    alone("house", |rig| Box::pin(beside::house(rig))),
    alone("floods", |rig| Box::pin(floods::run(rig))),
    with_peers("cluster-cpu", |rig| Box::pin(cluster::cpu(rig))),
    alone("cluster-latency", |rig| Box::pin(cluster::latency(rig))),
    alone("cluster-matches", |rig| Box::pin(cluster::matches(rig))),
    alone("takeover", |rig| Box::pin(cluster::takeover(rig))),
    alone("ladder", |rig| Box::pin(ladder::run(rig))),
    // Before the export, whose players add matches to the database that the two share.
    alone("history", |rig| Box::pin(history::run(rig))),
    alone("export", |rig| Box::pin(beside::export(rig))),
];

const fn with_peers(name: &'static str, run: Run) -> Case {
    Case { name, needs: "peers", run }
}

const fn alone(name: &'static str, run: Run) -> Case {
    Case { name, needs: "", run }
}
