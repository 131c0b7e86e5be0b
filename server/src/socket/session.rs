//! What one connection's requests mean.

use std::future::poll_fn;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use angel_protocol::message::Message;
use angel_protocol::request::{Hello, Move, Request, RequestId};
use angel_protocol::{Code, Player, Refusal};
use parking_lot::Mutex;
use uuid::Uuid;

use super::queue::{Job, Work};
use super::throttle::Throttle;
use crate::bus::{Bus, Closing, ConnectionId, Outbox, Topic};
use crate::caller::Caller;
use crate::fair::Owner;
use crate::limits::Limits;
use crate::lobby::Lobby;
use crate::matches::{Command, Matches, Requester};
use crate::memory::Memory;
use crate::players::{Identity, Players};
use crate::pool::Pool;
use crate::registry::Registry;
use crate::store::Chooser;
use crate::time::Uptime;

/// What sessions call on.
pub(crate) struct Services {
    pub(crate) bus: Arc<Bus>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) matches: Arc<Matches>,
    pub(crate) players: Arc<Players>,
    pub(crate) lobby: Arc<Lobby>,
    pub(crate) limits: Arc<Limits>,
    pub(crate) uptime: Arc<Uptime>,
    /// Where long requests are decoded.
    pub(crate) readers: Pool,
    pub(crate) throttle: Throttle,
}

pub(super) struct Session {
    services: Arc<Services>,
    connection: ConnectionId,
    pub(super) outbox: Outbox,
    address: IpAddr,
    identity: OnceLock<Identity>,
    /// The matches that `hello` found, until the reader takes them.
    to_show: Mutex<Vec<Uuid>>,
    watching: Mutex<Vec<Uuid>>,
    /// The size of the last answer, until the throttle is paid for it.
    unpaid_bytes: AtomicU64,
}

impl Session {
    pub(super) fn connect(services: Arc<Services>, address: IpAddr, memory: Arc<Memory>) -> Session {
        let outbox = Outbox::new(memory, Owner::Address(address));
        Session {
            connection: services.bus.connect(outbox.clone()),
            services,
            outbox,
            address,
            identity: OnceLock::new(),
            to_show: Mutex::default(),
            watching: Mutex::default(),
            unpaid_bytes: AtomicU64::new(0),
        }
    }

    /// Hands a move to its room if that takes no wait, and returns whether it did.
    pub(super) fn try_send_move(&self, job: &Job) -> bool {
        let Some((re, play)) = job.as_move() else { return false };
        self.is_seated(play.id) && self.services.matches.try_send_move(self.caller(re.clone()), play, job.arrived)
    }

    /// Keeps a room from calling a timeout on a move that has to wait here.
    pub(super) fn warn_of_move(&self, job: &Job) {
        if let Some((_, play)) = job.as_move()
            && self.is_seated(play.id)
        {
            self.services.matches.warn_of_move(self.caller(None), play, job.arrived);
        }
    }

    fn is_seated(&self, id: Uuid) -> bool {
        self.identity.get().is_some_and(|identity| self.services.registry.is_seated(id, identity.player))
    }

    /// Does a job, and returns the matches that the player is then to be shown.
    pub(super) async fn serve(&self, job: Job) -> Vec<Uuid> {
        if job.as_move().is_none() {
            self.pay_throttle().await;
        }
        // A closed connection has no answers to wait for.
        let _ = poll_fn(|context| self.outbox.poll_space(context)).await;
        let sent_before = self.outbox.bytes_so_far();
        self.work(job.work, job.about, job.arrived).await;
        self.unpaid_bytes.fetch_add(self.outbox.bytes_so_far() - sent_before, Ordering::Relaxed);
        let to_show = std::mem::take(&mut *self.to_show.lock());
        if !to_show.is_empty() {
            return to_show;
        }
        // Every connection gets a turn, and every socket is looked at, between two jobs of this one.
        tokio::task::yield_now().await;
        Vec::new()
    }

    async fn work(&self, mut work: Work, about: Option<Uuid>, arrived: Duration) {
        if let Work::Undecoded(text) = work {
            let decoded = self.services.readers.run(self.owner(), move |_| Work::decode(&text)).await;
            work = decoded.unwrap_or_else(|refusal| Work::Refusal(None, refusal));
        }
        let (caller, result) = match work {
            Work::Request(re, request) => {
                let caller = self.caller(re);
                let result = self.answer(request, &caller, arrived).await;
                (caller, result)
            }
            Work::CatchUp(id) => {
                let caller = self.caller(None);
                let result = self.ask(id, &caller, Command::Return).await;
                (caller, result)
            }
            Work::Refusal(re, refusal) => (self.caller(re), Err(refusal)),
            Work::Undecoded(_) => unreachable!("it has just been decoded"),
        };
        if let Err(refusal) = result {
            caller.refuse(&self.services.bus, refusal, about);
        }
    }

    async fn answer(&self, request: Request, caller: &Caller, arrived: Duration) -> Result<(), Refusal> {
        let Services { bus, matches, players, lobby, limits, .. } = &*self.services;
        if !matches!(request, Request::Move(_)) {
            limits.requests.take(self.address)?;
        }
        match request {
            Request::Move(play) => self.send_move(play, caller, arrived).await?,
            Request::Hello(hello) => self.hello(hello, caller).await?,
            Request::Create(create) => matches.create(&self.requester(caller)?, *create).await?,
            Request::Seek(seek) => matches.seek(&self.requester(caller)?, seek).await?,
            Request::Join(about) => matches.join(&self.requester(caller)?, about.id).await?,
            Request::Rematch(about) => matches.rematch(&self.requester(caller)?, about.id).await?,
            Request::Say(say) => matches.say(&self.requester(caller)?, say).await?,
            Request::Resign(about) => self.ask_as_player(about.id, caller, Command::Resign).await?,
            Request::ResignFor(resignation) => {
                let command = resignation.failure.map_or(Command::Resign, Command::ResignFor);
                self.ask_as_player(resignation.id, caller, command).await?;
            }
            Request::Abort(about) => self.ask_as_player(about.id, caller, Command::Abort).await?,
            Request::Watch(about) => self.watch(about.id, caller).await?,
            Request::Unwatch(about) => {
                self.watching.lock().retain(|&id| id != about.id);
                bus.unsubscribe(self.connection, Topic::Match(about.id));
                caller.answer(bus, &Message::Ok);
            }
            Request::Lobby => lobby.follow(caller).await?,
            Request::Rename(rename) => {
                let player = self.player()?;
                limits.renames.take(player.id)?;
                players.rename(&player, &rename.name, Chooser::Player, caller).await?;
            }
            Request::Ping => {
                // As on one server, a `pong` comes behind all that was announced before its `ping`.
                bus.peers.sync().await;
                caller.answer(bus, &Message::Pong);
            }
            _ => return Err(Code::BadMessage.because("this server does not know that request")),
        }
        Ok(())
    }

    /// A move that could not go straight to its room.
    async fn send_move(&self, play: Move, caller: &Caller, arrived: Duration) -> Result<(), Refusal> {
        self.services.matches.hear_of(play.id).await;
        if self.is_seated(play.id)
            && let Some(result) = self.services.matches.send_move(caller, play, arrived).await
        {
            return result;
        }
        // Without a seat in a live match it is no legal move, so it counts as a request.
        self.services.limits.requests.take(self.address)?;
        self.ask_as_player(play.id, caller, Command::Play { ply: play.ply, at: play.at }).await
    }

    async fn hello(&self, hello: Hello, caller: &Caller) -> Result<(), Refusal> {
        if self.identity.get().is_some() {
            return Err(Code::BadMessage.because("this connection has already said hello"));
        }
        let (identity, to_show) = self.services.players.sign_in(hello, caller, self.address).await?;
        self.identity.get_or_init(|| identity);
        *self.to_show.lock() = to_show;
        Ok(())
    }

    async fn watch(&self, id: Uuid, caller: &Caller) -> Result<(), Refusal> {
        let Services { registry, limits, throttle, .. } = &*self.services;
        self.watching.lock().retain(|&other| other != id && registry.is_listed(other));
        limits.watches.check(self.watching.lock().len())?;
        let _turn = throttle.turn_to_watch(self.owner()).await;
        self.ask(id, caller, Command::Watch).await?;
        self.watching.lock().push(id);
        Ok(())
    }

    async fn ask_as_player(&self, id: Uuid, caller: &Caller, command: Command) -> Result<(), Refusal> {
        self.identity()?;
        self.ask(id, caller, command).await
    }

    async fn ask(&self, id: Uuid, caller: &Caller, command: Command) -> Result<(), Refusal> {
        self.services.matches.ask(id, caller, command, self.owner()).await
    }

    /// Signs the player out. The connection counts until its last answer is paid for, so reconnecting saves nothing.
    pub(super) async fn leave(&self) {
        self.services.bus.disconnect(self.connection);
        // A player whom the server hangs up on has not left. The other nodes give it grace when this one is gone.
        if self.outbox.closing() == Some(Closing::Stopping) {
            return;
        }
        if let Some(identity) = self.identity.get() {
            self.services.players.sign_out(self.connection, identity.player).await;
        }
        self.pay_throttle().await;
    }

    async fn pay_throttle(&self) {
        self.services.throttle.pay(self.owner(), self.unpaid_bytes.load(Ordering::Relaxed)).await;
        self.unpaid_bytes.store(0, Ordering::Relaxed);
    }

    pub(super) fn uptime(&self) -> Duration {
        self.services.uptime.get()
    }

    fn identity(&self) -> Result<&Identity, Refusal> {
        self.identity.get().ok_or_else(|| Code::HelloFirst.because(r#"say who you are first, with {"type":"hello"}"#))
    }

    /// The player, under its present name.
    fn player(&self) -> Result<Player, Refusal> {
        Ok(self.services.registry.player(self.identity()?.player).expect("a player is online until its session leaves"))
    }

    fn requester<'a>(&self, caller: &'a Caller) -> Result<Requester<'a>, Refusal> {
        let revision = self.services.registry.revision();
        Ok(Requester { player: self.player()?, revision, token: self.identity()?.token, caller, address: self.address })
    }

    fn caller(&self, re: Option<RequestId>) -> Caller {
        Caller { connection: Some(self.connection), player: self.identity.get().map(|identity| identity.player), re }
    }

    fn owner(&self) -> Owner {
        Owner::Address(self.address)
    }
}
