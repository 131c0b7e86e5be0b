//! Who meets whom, and the playing of one game.

use std::sync::OnceLock;

use angel_bots::{Bot, draw};
use angel_protocol::api::{Contest, ContestInfo, Entrant};
use angel_protocol::{BySide, Fixture, Player, Position, Rules, Side};
use anyhow::Result;
use uuid::Uuid;

use super::launcher::{Launcher, Running};
use super::submission::Submission;
use crate::local::{self, Contender, Finished, Game};

pub(super) enum Entry {
    Submitted(Submission),
    Yardstick(BySide<&'static Bot>),
}

/// All that is needed to play any of the games.
pub(super) struct Schedule {
    pub(super) contest: Contest,
    /// In the order of the entrants' numbers.
    pub(super) entries: Vec<Entry>,
    /// Each round's, once a game has needed it.
    openings: Vec<OnceLock<Position>>,
    pub(super) launcher: Launcher,
}

/// A game's place among the contest's pairings. Its number counts two legs for each.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) pairing: usize,
    pub(super) leg: usize,
}

impl Entry {
    pub(super) fn yardstick(bots: BySide<&'static Bot>, rules: Rules) -> Result<Entry> {
        for side in Side::BOTH {
            house(bots[side]).check(side, &Position::new(rules))?;
        }
        Ok(Entry::Yardstick(bots))
    }

    fn entrant(&self, number: u32) -> Entrant {
        match self {
            Entry::Submitted(Submission { name, .. }) => {
                Entrant::new(number, name.clone(), BySide::from_fn(|_| local::player(name)))
            }
            Entry::Yardstick(bots) => {
                let players = BySide::from_fn(|side| house(bots[side]).player);
                Entrant::new(number, format!("{} + {}", players.angel.name, bots.devil.name()), players)
            }
        }
    }
}

fn house(bot: &'static Bot) -> Contender {
    Contender::strategy(&format!("{}{}", Player::HOUSE, bot.name()), bot)
}

impl Place {
    pub(super) fn of(game: u64) -> Place {
        Place { pairing: (game / 2) as usize, leg: (game % 2) as usize }
    }
}

impl Schedule {
    pub(super) fn draw(mut info: ContestInfo, entries: Vec<Entry>, launcher: Launcher) -> Schedule {
        info.entered = entries.len() as u32;
        let entrants = (1..).zip(&entries).map(|(number, entry)| entry.entrant(number)).collect();
        let mut contest = Contest::new(info, entrants, Vec::new());
        contest.pairings = draw::round_robin(&contest);
        let rounds = contest.pairings.last().map_or(0, |pairing| pairing.round);
        contest.info.rounds = Some(rounds);
        Schedule { contest, entries, openings: vec![OnceLock::new(); rounds as usize], launcher }
    }

    /// The numbers of all the games. A bye has none.
    pub(super) fn games(&self) -> impl Iterator<Item = u64> {
        let pairings = &self.contest.pairings;
        (0..2 * pairings.len() as u64).filter(|&number| pairings[Place::of(number).pairing].second.is_some())
    }

    /// Each game has new processes, so no program holds memory while it has no game, or carries anything to the next.
    pub(super) fn play(&self, Place { pairing, leg }: Place) -> Result<Finished> {
        let Contest { info, pairings, .. } = &self.contest;
        let pairing = &pairings[pairing];
        let seats = pairing.seats(leg).expect("a game is no bye");
        let start = self.openings[pairing.round as usize - 1].get_or_init(|| {
            Position::after(info.rules, &draw::opening(info, pairing.round)).expect("an opening is legal")
        });
        let mut programs: Vec<(Side, Running)> = Vec::new();
        let mut seat = |side: Side| match &self.entries[seats[side] as usize - 1] {
            Entry::Yardstick(bots) => anyhow::Ok(house(bots[side])),
            Entry::Submitted(submission) => {
                let (contender, running) = self.launcher.launch(submission)?;
                programs.push((side, running));
                Ok(contender)
            }
        };
        let contenders = BySide { angel: seat(Side::Angel)?, devil: seat(Side::Devil)? };
        let seed = draw::seed(info, pairing.round, pairing.number);
        let game = Game {
            id: Uuid::new_v4(),
            contenders: BySide::from_fn(|side| &contenders[side]),
            start,
            clock: info.clock,
            seeds: BySide { angel: seed, devil: seed.wrapping_add(1) },
            times_strategies: false,
            contest: Some(Fixture::new(info.id, pairing.round, pairing.number, leg as u32 + 1)),
        };
        let mut finished = game.play();
        // This ends any copy that offered to stay alive, and with it its error output.
        drop(contenders);
        for (side, running) in programs {
            running.finish(side, &mut finished)?;
        }
        Ok(finished)
    }
}
