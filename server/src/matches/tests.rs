//! Drivers on a real store, with faults that no client can cause.

use std::sync::mpsc;

use angel_bots::Strategy;
use angel_protocol::{BySide, Cell, Clock, Match, Outcome, Position, Reason};
use clap::Parser;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::driver::Driver;
use super::house::House;
use super::mailbox::Mail;
use super::*;
use crate::Config;
use crate::memory::Memory;
use crate::pool::Pools;
use crate::registry::Registry;
use crate::store::{Shutdown, Store};
use crate::time::Uptime;

struct Rig {
    matches: Matches,
    ports: Ports,
    _shutdown: Shutdown,
    _folder: TempDir,
}

impl Rig {
    async fn new() -> Rig {
        let folder = tempfile::tempdir().unwrap();
        let database = folder.path().join("angel.db");
        let config = Config::parse_from(["angel-server", "--database", database.to_str().unwrap()]);
        let metrics = Arc::default();
        let (store, shutdown) =
            Store::open(&config.database, crate::store::Sharing::Alone, Arc::clone(&metrics), crate::ratings::RULE)
                .await
                .unwrap();
        let bus = Arc::default();
        let ports = Ports {
            store,
            metrics,
            lease: Arc::default(),
            registry: Arc::new(Registry::new(Arc::clone(&bus))),
            bus,
            uptime: Arc::new(Uptime::new()),
            pools: Arc::new(Pools::new().unwrap()),
            memory: Arc::new(Memory::new(2048)),
            stop: CancellationToken::new(),
        };
        let matches = Matches::new(ports.clone(), Arc::new(Limits::new(&config)), Duration::MAX / 2).await.unwrap();
        Rig { matches, ports, _shutdown: shutdown, _folder: folder }
    }

    /// Starts one round between two house bots, of which the devil's strategy is swapped.
    async fn start(&self, clock: Clock, devil: impl FnMut() -> Cell + Send + 'static) -> Uuid {
        let rules = r#"{"rounds":1}"#.parse().unwrap();
        let Draft { mut summary, terms, .. } = Draft::new(rules, clock, self.ports.registry.revision());
        let bot = |side| house_bot(&format!("random-{side}")).unwrap();
        summary.players = BySide::from_fn(|side| self.matches.house_player(bot(side), side, &rules).ok());
        let house = House::with_strategy(&self.ports, &summary, Side::Devil, Box::new(Scripted(devil)));
        let (id, game) = (summary.id, Match::new(summary, &[]).unwrap());
        let number = self.ports.store.add_match(&game, &terms).await.unwrap().unwrap();
        let context = &self.matches.context;
        let mut room = context.room(game, terms);
        room.open(None, self.ports.uptime.now());
        let mut driver = Driver::new(context, number, room, context.mailboxes.open(id).unwrap());
        driver.house = house;
        driver.start(&Caller::NOBODY);
        id
    }

    async fn outcome(&self, id: Uuid) -> Outcome {
        while self.ports.registry.is_listed(id) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        self.matches.context.find(id, Owner::Server).await.unwrap().summary.outcome.unwrap()
    }
}

struct Scripted<F>(F);

impl<F: FnMut() -> Cell + Send> Strategy for Scripted<F> {
    fn choose(&mut self, _: &Position) -> Cell {
        self.0()
    }
}

#[tokio::test]
async fn a_faulty_bot_resigns_and_other_matches_go_on() {
    let rig = Rig::new().await;
    let panicked = rig.start(Clock::default(), || panic!("a bug")).await;
    let illegal = rig.start(Clock::default(), || Cell::new(0, 0)).await;
    let sound = rig.start(Clock::default(), || Cell::new(1, 1)).await;
    assert_eq!(rig.outcome(panicked).await, Outcome::won(Side::Angel, Reason::Resigned));
    assert_eq!(rig.outcome(illegal).await, Outcome::won(Side::Angel, Reason::Resigned));
    assert_eq!(rig.outcome(sound).await, Outcome::won(Side::Angel, Reason::Survived));
    assert_eq!(rig.ports.metrics.bot_faults.get(), 2);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_bot_is_not_charged_while_its_thread_does_not_run() {
    let rig = Rig::new().await;
    tokio::spawn(rig.ports.uptime.clone().keep_running());
    let held_up = || {
        std::thread::sleep(Duration::from_millis(400));
        Cell::new(1, 1)
    };
    let id = rig.start(Clock::per_move(100).unwrap(), held_up).await;
    assert_eq!(rig.outcome(id).await, Outcome::won(Side::Angel, Reason::Survived));
}

#[tokio::test]
async fn a_room_that_panics_is_resumed_from_the_store() {
    let rig = Rig::new().await;
    let (_never, released) = mpsc::channel();
    let id = rig.start(Clock::default(), move || released.recv().unwrap_or(Cell::new(0, 0))).await;
    rig.matches.context.mailboxes.notify(id, Mail::Panic);
    // The new room has the real devil, who does not wait.
    assert_eq!(rig.outcome(id).await, Outcome::won(Side::Angel, Reason::Survived));
    assert_eq!(rig.ports.metrics.room_panics.get(), 1);
}

#[tokio::test]
async fn a_light_bot_moves_while_heavy_ones_have_all_the_space_for_thinking() {
    let rig = Rig::new().await;
    let _all_of_it = rig.ports.memory.for_thinking(Owner::Contest(Uuid::nil()), usize::MAX).await;
    let id = rig.start(Clock::default(), || Cell::new(1, 1)).await;
    assert_eq!(rig.outcome(id).await, Outcome::won(Side::Angel, Reason::Survived));
}
