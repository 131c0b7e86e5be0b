//! Everything that a bot does but choose its moves.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use angel_protocol::message::Challenge;
use angel_protocol::request::{Create, Opponent, Request, Seat, Seek};
use angel_protocol::{Cell, Clock, Code, Position, Refusal, Rules, Setup, Side, Status};
use tokio::task::JoinSet;
use tokio::time::Instant;
use uuid::Uuid;

use crate::client::sleep_until;
use crate::{Client, Error, Event, Game, Report};

/// The wait before asking for another match after something went wrong, so that a broken bot does not spin.
const REST: Duration = Duration::from_secs(3);

/// The player of one match. Any `FnMut(&Position) -> Cell` is one. It thinks on a thread of its own.
pub trait Brain: Send + 'static {
    /// A cell for the side to move, or why there is none, which resigns the match.
    fn choose(&mut self, game: &Game) -> Result<Cell, String>;

    /// Whether to take a challenge to play this side under these rules, or why not.
    fn accepts(&self, _side: Side, _rules: &Rules) -> Result<(), String> {
        Ok(())
    }

    /// The same for a challenge from a set-up. A brain that does not say otherwise declines those.
    fn accepts_setup(&self, _side: Side, _rules: &Rules, _setup: &Setup) -> Result<(), String> {
        Err("it plays only from the empty board".into())
    }
}

impl<F: FnMut(&Position) -> Cell + Send + 'static> Brain for F {
    fn choose(&mut self, game: &Game) -> Result<Cell, String> {
        Ok(self(&game.position))
    }
}

/// Keeps a bot in play: it seeks, accepts challenges, and plays every match that its player is
/// given, those of contests and of earlier runs included. By default it seeks classic matches for ever.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Runner {
    /// The side that it asks for, and accepts challenges for.
    pub side: Seat,
    /// The game that it asks for.
    pub rules: Option<Rules>,
    /// The time control that it asks for.
    pub clock: Option<Clock>,
    /// Whom it asks; by default, anyone.
    pub opponent: Option<Opponent>,
    /// It asks for a match whenever it has fewer than this many; by default 1. With 0 it only waits to be given one.
    pub wanted: usize,
    /// It returns once this many matches have ended with a winner, and none is under way.
    pub games: Option<u32>,
    /// Challenges wait while it has this many matches; by default 8. A match that it is given is always played.
    pub capacity: usize,
}

impl Default for Runner {
    fn default() -> Runner {
        Runner { side: Seat::Random, rules: None, clock: None, opponent: None, wanted: 1, games: None, capacity: 8 }
    }
}

impl Runner {
    /// Plays, with a new brain for each match, until `games` are done or something fails for good.
    pub async fn run<B: Brain>(
        &self,
        client: Client,
        new_brain: impl FnMut() -> B,
        report: impl FnMut(Report),
    ) -> Result<(), Error> {
        let mut run = Run {
            runner: self,
            client,
            new_brain,
            report,
            brains: HashMap::new(),
            thinking: JoinSet::new(),
            stopping: JoinSet::new(),
            challenges: VecDeque::new(),
            finished: 0,
            online: false,
            reported_outage: None,
            rest_until: None,
        };
        while !run.is_done() {
            run.take_on_matches();
            tokio::select! {
                event = run.client.next() => run.hear(event?)?,
                Some(thought) = run.thinking.join_next() => run.act(thought.expect("a brain's panic is caught")),
                Some(_) = run.stopping.join_next() => {}
                () = sleep_until(run.rest_until) => run.rest_until = None,
            }
        }
        Ok(())
    }

    fn request(&self) -> Request {
        if self.opponent.is_none() {
            let mut seek = Seek::default();
            seek.side = self.side;
            seek.rules = self.rules;
            seek.clock = self.clock;
            return Request::Seek(seek);
        }
        let mut create = Create::default();
        create.side = self.side;
        create.rules = self.rules;
        create.clock = self.clock;
        create.opponent = self.opponent.clone();
        Request::Create(Box::new(create))
    }
}

/// The state of one call to [`Runner::run`].
struct Run<'a, B, N, R> {
    runner: &'a Runner,
    client: Client,
    new_brain: N,
    report: R,
    /// One for each match under way. It is `None` while it thinks, and after it has failed.
    brains: HashMap<Uuid, Option<B>>,
    thinking: JoinSet<Thought<B>>,
    /// Brains that are being dropped.
    stopping: JoinSet<()>,
    /// Those that wait for room. The server caps how many a player can be sent.
    challenges: VecDeque<Uuid>,
    /// How many matches have ended with a winner.
    finished: usize,
    online: bool,
    /// The latest reason reported for having no connection.
    reported_outage: Option<String>,
    rest_until: Option<Instant>,
}

/// A brain back from its thread, with its choice for one ply.
struct Thought<B> {
    id: Uuid,
    ply: u32,
    brain: B,
    choice: Result<Cell, String>,
}

impl<B: Brain, N: FnMut() -> B, R: FnMut(Report)> Run<'_, B, N, R> {
    fn is_done(&self) -> bool {
        self.matches_left() == 0 && self.brains.is_empty() && self.thinking.is_empty() && self.stopping.is_empty()
    }

    fn matches_left(&self) -> usize {
        match self.runner.games {
            Some(games) => (games as usize).saturating_sub(self.finished),
            None => usize::MAX,
        }
    }

    /// Accepts challenges and asks for matches, while there is room.
    fn take_on_matches(&mut self) {
        let capacity = self.runner.capacity.min(self.matches_left());
        // A seek that nobody has taken does not keep a challenger waiting.
        while self.client.match_count() - self.client.seek_count() < capacity
            && let Some(id) = self.challenges.pop_front()
        {
            self.client.send(Request::Join(id.into()));
        }
        if !self.online || self.rest_until.is_some() {
            return;
        }
        let wanted = self.runner.wanted.min(self.matches_left());
        while self.client.match_count() < wanted {
            self.client.send(self.runner.request());
        }
    }

    fn hear(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Connected => self.hear_connected(),
            Event::Disconnected(error) => self.hear_disconnected(error),
            Event::Opened(_) => {}
            Event::Changed(game) => self.hear_change(game),
            Event::Turn(game) => self.think(game),
            Event::Ended(game) => self.hear_end(game),
            Event::Challenge(challenge) => self.hear_challenge(challenge),
            Event::Refused(request, refusal) => return self.hear_refusal(request, refusal),
        }
        Ok(())
    }

    fn hear_connected(&mut self) {
        self.online = true;
        self.reported_outage = None;
        // The server sends those that still stand again.
        self.challenges.clear();
        if let Some(player) = self.client.player() {
            (self.report)(Report::Connected(player.clone()));
        }
    }

    fn hear_disconnected(&mut self, error: Error) {
        self.online = false;
        let reason = Some(error.to_string());
        if reason != self.reported_outage {
            self.reported_outage = reason;
            (self.report)(Report::Disconnected(error));
        }
    }

    fn hear_change(&mut self, game: Arc<Game>) {
        let is_playing = game.status == Status::Playing && game.you.is_some();
        if is_playing && let Entry::Vacant(entry) = self.brains.entry(game.id) {
            entry.insert(Some((self.new_brain)()));
            (self.report)(Report::Started(game));
        }
    }

    fn hear_end(&mut self, game: Arc<Game>) {
        self.leave_match(game.id);
        let has_winner = game.outcome.is_some_and(|outcome| outcome.winner.is_some());
        if has_winner {
            self.finished += 1;
        } else {
            self.rest();
        }
        (self.report)(Report::Ended(game));
    }

    fn hear_challenge(&mut self, challenge: Challenge) {
        let verdict = match (self.runner.side.side(), &challenge.setup) {
            (Some(side), _) if side != challenge.side => Err(format!("it plays only the {side}")),
            (_, Some(setup)) => (self.new_brain)().accepts_setup(challenge.side, &challenge.rules, setup),
            (_, None) => (self.new_brain)().accepts(challenge.side, &challenge.rules),
        };
        match verdict {
            Ok(()) => self.challenges.push_back(challenge.id),
            Err(why) => {
                self.client.send(Request::Abort(challenge.id.into()));
                (self.report)(Report::Declined(challenge, why));
            }
        }
    }

    fn hear_refusal(&mut self, request: Option<Request>, refusal: Refusal) -> Result<(), Error> {
        match (request, refusal.code) {
            // Asking for the same match again would get the same answer.
            (Some(Request::Seek(_) | Request::Create(_)), code) if code != Code::LimitReached => {
                return Err(refusal.into());
            }
            // The server asks for the ply again if it is still wanted, and a challenger may have left.
            (Some(Request::Move(_) | Request::Join(_)), Code::NotPlaying | Code::WrongPly) => return Ok(()),
            (Some(Request::Watch(lost)), _) => self.leave_match(lost.id),
            _ => {}
        }
        self.rest();
        (self.report)(Report::Refused(refusal));
        Ok(())
    }

    fn think(&mut self, game: Arc<Game>) {
        let Some(mut brain) = self.brains.get_mut(&game.id).and_then(Option::take) else { return };
        self.thinking.spawn_blocking(move || {
            let choice = legal_choice(&mut brain, &game);
            Thought { id: game.id, ply: game.position.ply(), brain, choice }
        });
    }

    fn act(&mut self, Thought { id, ply, brain, choice }: Thought<B>) {
        match (choice, self.brains.get_mut(&id)) {
            (Ok(at), Some(place)) => {
                *place = Some(brain);
                self.play(id, ply, at);
            }
            // The match ended while it thought.
            (Ok(_), None) => self.stop(brain),
            (Err(why), place) => {
                if place.is_some() {
                    self.client.send(Request::Resign(id.into()));
                }
                self.stop(brain);
                self.rest();
                (self.report)(Report::Failed(id, ply, why));
            }
        }
    }

    fn play(&mut self, id: Uuid, ply: u32, at: Cell) {
        let Some(game) = self.client.game(id) else { return };
        if game.position.ply() == ply {
            // This is refused only if the ply has been sent already.
            let _ = self.client.play(id, at);
        } else if game.turn() == game.you {
            // Another connection of this player has moved meanwhile, and the next turn came while the brain was busy.
            self.think(Arc::new(game.clone()));
        }
    }

    fn leave_match(&mut self, id: Uuid) {
        if let Some(brain) = self.brains.remove(&id).flatten() {
            self.stop(brain);
        }
    }

    /// A brain may take a while to stop, and other matches must not wait for it.
    fn stop(&mut self, brain: B) {
        self.stopping.spawn_blocking(move || drop(brain));
    }

    fn rest(&mut self) {
        self.rest_until = Some(Instant::now() + REST);
    }
}

fn legal_choice(brain: &mut impl Brain, game: &Game) -> Result<Cell, String> {
    let Ok(choice) = catch_unwind(AssertUnwindSafe(|| brain.choose(game))) else {
        return Err("the strategy panicked".into());
    };
    let at = choice?;
    game.position.check(at).map_err(|fault| format!("it played an illegal move: {fault}"))?;
    Ok(at)
}
