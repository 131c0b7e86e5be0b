//! Everything that a bot does but choose its moves.

mod brain;
mod load;
mod run;
mod table;

use std::ops::RangeInclusive;
use std::time::Duration;

use angel_protocol::message::Challenge;
use angel_protocol::request::{Create, Opponent, Request, Seat, Seek};
use angel_protocol::{Clock, Rules};

use crate::{Client, Error, Report};
pub use brain::Brain;
use run::Run;

/// Keeps a bot in play: it seeks, accepts challenges, and plays every match that its player is
/// given, those of contests and of earlier runs included. By default it seeks classic matches for ever.
///
/// A match *sleeps* once it has waited 5 minutes for the opponent, or 5 seconds for one who has an hour or more.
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
    /// A sleeping match counts only if it has the clock that is asked for.
    pub wanted: usize,
    /// It returns once this many matches have ended with a winner, and none is under way.
    pub games: Option<u32>,
    /// Challenges wait while it has this many matches that are not asleep; by default 8. A match that it is given is
    /// always played.
    pub capacity: usize,
    /// It declines a challenge under any other rules; by default, none.
    pub accepted_rules: Option<Vec<Rules>>,
    /// It declines a challenge whose clock starts outside this range, or adds more than its end; by default, none.
    pub accepted_clocks: RangeInclusive<Duration>,
    /// After this many failures in a row it takes no more matches, and returns [`Error::GaveUp`]; by default, never.
    /// Once it has played a match through, a failure in a challenge does not count, so that no challenger can stop it.
    pub max_failures: Option<u32>,
}

impl Default for Runner {
    fn default() -> Runner {
        Runner {
            side: Seat::Random,
            rules: None,
            clock: None,
            opponent: None,
            wanted: 1,
            games: None,
            capacity: 8,
            accepted_rules: None,
            accepted_clocks: Duration::ZERO..=Duration::MAX,
            max_failures: None,
        }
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
        Run::new(self, client, new_brain, report).play_on().await
    }

    fn most_at_once(&self) -> usize {
        self.capacity.max(self.wanted).max(1)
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

    /// Whether a challenge's terms are ones that it was told to take, or why not.
    fn accepts(&self, challenge: &Challenge) -> Result<(), String> {
        if let Some(side) = self.side.side().filter(|&side| side != challenge.side) {
            return Err(format!("it plays only the {side}"));
        }
        match self.accepted_rules.as_deref() {
            Some([]) => return Err("it takes no challenges".into()),
            Some(accepted) if !accepted.contains(&challenge.rules) => {
                return Err("it was not told to accept those rules".into());
            }
            Some(_) | None => {}
        }
        let initial = Duration::from_millis(challenge.clock.initial_ms());
        let increment = Duration::from_millis(challenge.clock.increment_ms().unwrap_or(0));
        if initial < *self.accepted_clocks.start() {
            return Err("its clock is too fast".into());
        }
        if initial.max(increment) > *self.accepted_clocks.end() {
            return Err("its clock is too slow".into());
        }
        Ok(())
    }
}
