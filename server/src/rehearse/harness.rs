//! A server, a proxy, the bot and its opponent, with the steps that scenarios are made of.

use std::collections::HashSet;
use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use angel_protocol::message::{Message, State};
use angel_protocol::{Cell, Position, Side};
use anyhow::{Result, anyhow, bail, ensure};
use clap::{CommandFactory, FromArgMatches};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::bot::Bot;
use super::interceptor::{Fault, Interceptor, Seat};
use super::partner::{self, hello};
use super::proxy::Proxy;
use crate::{Config, Server};

/// The angel's moves in a match that is assigned to the bot.
const ROUNDS: u32 = 4;
/// How long a restarting server refuses connections.
const DOWNTIME: Duration = Duration::from_millis(1500);
/// Time for the bot to act on what it last heard, and for its last words to reach us.
const SETTLING_TIME: Duration = Duration::from_millis(100);

pub(super) struct Harness {
    pub(super) patience: Duration,
    /// Whether the bot has ever asked for a match itself.
    pub(super) has_asked: bool,
    bot: Bot,
    proxy: Proxy,
    server: Running,
    partner_token: String,
    /// The matches that the partner has a seat in.
    ours: HashSet<Uuid>,
    folder: TempDir,
}

/// A match between the bot and the partner.
pub(super) struct Game {
    pub(super) id: Uuid,
    /// The bot's.
    side: Side,
    pub(super) position: Position,
}

impl Harness {
    pub(super) async fn open(command: &[OsString], patience_seconds: u64) -> Result<Harness> {
        let folder = tempfile::Builder::new().prefix("angel-rehearsal-").tempdir()?;
        let config = folder.path().join("config");
        std::fs::create_dir(&config)?;
        let server = Running::start(folder.path()).await?;
        let sign_up = json!({ "type": "hello", "name": "sparring partner" });
        let Message::Welcome(welcome) = partner::ask(server.address, [sign_up]).await? else { bail!("no welcome") };
        let proxy = Proxy::start(server.address)?;
        Ok(Harness {
            patience: Duration::from_secs(patience_seconds),
            has_asked: false,
            bot: Bot::start(command, proxy.address, &config)?,
            proxy,
            server,
            partner_token: welcome.token,
            ours: HashSet::new(),
            folder,
        })
    }

    pub(super) async fn close(mut self) {
        drop(self.bot);
        drop(self.proxy);
        self.server.stop().await;
    }

    /// What may explain a failure, as lines.
    pub(super) fn evidence(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(refusal) = &self.proxy.interceptor.borrow().refusal {
            lines.push(format!("Its last refusal: {refusal:.300}"));
        }
        let output = self.bot.last_lines();
        if !output.is_empty() {
            lines.push("Its last output:".into());
            lines.extend(output.iter().map(|line| format!("| {line}")));
        }
        lines
    }

    pub(super) fn intercept(&self, change: impl FnOnce(&mut Interceptor)) {
        self.proxy.interceptor.send_modify(change);
    }

    pub(super) fn set_fault(&self, fault: Option<Fault>) {
        self.intercept(|interceptor| interceptor.fault = fault);
    }

    /// Waits a while for the proxy to see something. Only the bot's exit is a failure.
    pub(super) async fn look_for<T>(
        &mut self,
        limit: Duration,
        see: impl Fn(&Interceptor) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut changes = self.proxy.interceptor.subscribe();
        let sighting = async {
            let interceptor = changes.wait_for(|interceptor| see(interceptor).is_some()).await.ok()?;
            see(&interceptor)
        };
        tokio::select! {
            biased;
            status = self.bot.exited() => {
                sleep(SETTLING_TIME).await;
                bail!("it stopped running ({status})")
            }
            seen = timeout(limit, sighting) => Ok(seen.unwrap_or(None)),
        }
    }

    /// Waits for the bot to do something.
    pub(super) async fn expect<T>(&mut self, to_do: &str, see: impl Fn(&Interceptor) -> Option<T>) -> Result<T> {
        let limit = self.patience;
        self.look_for(limit, see).await?.ok_or_else(|| anyhow!("it did not {to_do} within {limit:?}"))
    }

    /// Fails if what the bot last heard brings it down.
    pub(super) async fn settle(&mut self) -> Result<()> {
        self.look_for(SETTLING_TIME, |_| None::<()>).await?;
        Ok(())
    }

    pub(super) async fn await_hello(&mut self) -> Result<()> {
        let limit = 4 * self.patience;
        let player = self.look_for(limit, |interceptor| interceptor.welcomed.last().copied()).await?;
        ensure!(player.is_some(), "it was not welcomed within {limit:?}");
        Ok(())
    }

    /// Lets a bot that has lost its connection come back, and waits until it has.
    pub(super) async fn await_return(&mut self) -> Result<()> {
        let earlier = self.proxy.interceptor.borrow().welcomed.clone();
        self.set_fault(None);
        let player =
            self.expect("connect again", |interceptor| interceptor.welcomed.get(earlier.len()).copied()).await?;
        ensure!(earlier.last() == Some(&player), "it came back as a new player, without its token");
        Ok(())
    }

    pub(super) async fn restart_server(&mut self) -> Result<()> {
        self.server.stop().await;
        let port = self.proxy.suspend().await?;
        sleep(DOWNTIME).await;
        self.server = Running::start(self.folder.path()).await?;
        Ok(self.proxy.resume(port, self.server.address)?)
    }

    /// Sends a request as the partner.
    pub(super) async fn ask(&self, request: Value) -> Result<Message> {
        partner::ask(self.server.address, [hello(&self.partner_token), request]).await
    }

    async fn seat_partner(&mut self, request: Value) -> Result<Game> {
        let Message::State(state) = self.ask(request).await? else { bail!("its opponent got no seat") };
        let State { id, you: Some(partner), rules, moves: Some(moves), .. } = *state else {
            bail!("its match is too long to rehearse")
        };
        self.ours.insert(id);
        let position = Position::after(rules, &moves)?;
        Ok(Game { id, side: partner.other(), position })
    }

    /// Offers the bot a short match.
    pub(super) async fn challenge(&mut self, side: Side) -> Result<Game> {
        let opponent = json!({ "player": self.proxy.interceptor.borrow().welcomed.last() });
        let rules = json!({ "rounds": ROUNDS });
        self.seat_partner(json!({ "type": "create", "side": side.other(), "rules": rules, "opponent": opponent })).await
    }

    /// Puts the bot into a short match. It is seated from another connection, so it hears what a contest would tell it.
    pub(super) async fn assign(&mut self, side: Side, blocks: u32) -> Result<Game> {
        let rules = json!({ "rounds": ROUNDS, "blocks": blocks });
        let game = self
            .seat_partner(json!({ "type": "create", "side": side.other(), "rules": rules, "private": true }))
            .await?;
        let token = self.proxy.interceptor.borrow().token.clone();
        partner::ask(self.server.address, [hello(&token), json!({ "type": "join", "match": game.id })]).await?;
        Ok(game)
    }

    /// Takes the empty seat in a match of the bot's.
    pub(super) async fn join(&mut self, id: Uuid) -> Result<Game> {
        self.seat_partner(json!({ "type": "join", "match": id })).await
    }

    /// Finds a match that the bot got by itself, and prefers one that has room for us.
    pub(super) fn own_match(&self) -> impl Fn(&Interceptor) -> Option<(Uuid, Seat)> + use<> {
        let ours = self.ours.clone();
        move |interceptor| {
            let own = interceptor.seats.iter().filter(|(id, _)| !ours.contains(id));
            let (&id, &seat) = own.max_by_key(|&(_, &seat)| seat != Seat::Playing)?;
            Some((id, seat))
        }
    }

    /// Plays the partner's plies, or waits for the bot's, until the turn passes. An ended match is left alone.
    pub(super) async fn play_turn(&mut self, game: &mut Game) -> Result<()> {
        let Some(mover) = game.position.turn() else { return Ok(()) };
        while game.position.turn() == Some(mover) {
            let at = if mover == game.side { self.await_bots_ply(game).await? } else { self.make_ply(game).await? };
            game.position.play(at)?;
        }
        Ok(())
    }

    async fn await_bots_ply(&mut self, game: &Game) -> Result<Cell> {
        let ply = game.position.ply();
        let ply_or_ending = |seen: &Interceptor| {
            if let Some(&at) = seen.plies.get(&(game.id, ply)) {
                return Some(Ok(at));
            }
            let outcome = seen.endings.get(&game.id)?;
            Some(Err(anyhow!("its match ended at ply {ply}, with it to move: {outcome}")))
        };
        self.expect(&format!("play ply {ply} as the {}", game.side), ply_or_ending).await?
    }

    async fn make_ply(&self, game: &Game) -> Result<Cell> {
        let at = partner::choose(&game.position, game.side.other());
        self.ask(json!({ "type": "move", "match": game.id, "ply": game.position.ply(), "at": at })).await?;
        Ok(at)
    }

    /// Plays until the bot has had a turn, and the partner is to move.
    pub(super) async fn begin(&mut self, game: &mut Game) -> Result<()> {
        if game.position.turn() != Some(game.side) {
            self.play_turn(game).await?;
        }
        self.play_turn(game).await
    }

    pub(super) async fn finish(&mut self, mut game: Game) -> Result<()> {
        while !game.is_over() {
            self.play_turn(&mut game).await?;
        }
        self.settle().await
    }
}

impl Game {
    pub(super) fn is_over(&self) -> bool {
        self.position.turn().is_none()
    }
}

/// The throwaway server.
struct Running {
    address: SocketAddr,
    stop: CancellationToken,
    task: Option<JoinHandle<()>>,
}

impl Running {
    async fn start(folder: &Path) -> Result<Running> {
        // The environment may hold the settings of a real server.
        let flags = Config::command().mut_args(|flag| flag.env(None));
        let flags = flags.try_get_matches_from(["angel-server", "--listen", "127.0.0.1:0", "--no-rate-limits"])?;
        let config = Config { database: folder.join("angel.db").as_path().into(), ..Config::from_arg_matches(&flags)? };
        let server = Server::start(config).await?;
        let address = server.address();
        let stop = CancellationToken::new();
        let task = tokio::spawn(server.run(stop.clone().cancelled_owned()));
        Ok(Running { address, stop, task: Some(task) })
    }

    async fn stop(&mut self) {
        self.stop.cancel();
        if let Some(task) = self.task.take() {
            let _ = task.await;
        }
    }
}
