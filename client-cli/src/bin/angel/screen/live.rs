//! A match as it is played or watched.

use std::time::Duration;

use angel_client::Game;
use angel_protocol::{Cell, Outcome, Side, Status};
use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use ratatui::style::Stylize;
use ratatui::text::Line;
use tokio::time::Instant;

use super::view::View;
use super::{Remarks, Scene, Screen};
use crate::live_match::{LiveMatch, Update};
use crate::{text, typed};

/// Often enough for the clocks' tenths.
const TICK: Duration = Duration::from_millis(100);
/// Bots can move faster than a terminal can draw.
const FRAME: Duration = Duration::from_millis(15);

const MAX_TYPED_BYTES: usize = 48;

/// The lines under the board, and the keys that they answer to.
#[derive(Default)]
struct Prompt {
    /// The coordinates that are being typed.
    typed: String,
    notice: String,
    offline: bool,
    /// Whether it has asked if the player really wants to resign.
    resigning: bool,
}

/// Shows the match until the user leaves.
pub(crate) async fn follow(live: &mut LiveMatch, notice: String) -> Result<()> {
    let Some(game) = live.game() else { return Ok(()) };
    let mut screen = Screen::take(&game.position)?;
    let mut prompt = Prompt { notice, ..Prompt::default() };
    let mut redraw = Instant::now();
    loop {
        tokio::select! {
            biased;
            () = tokio::time::sleep_until(redraw) => {
                if let Some(game) = live.game() {
                    screen.draw(&prompt.scene(game, &live.link()))?;
                }
                redraw = Instant::now() + TICK;
                continue;
            }
            input = screen.input() => {
                let input = input?;
                if input.as_key_event().is_some_and(|key| key.code == KeyCode::Char('q')) {
                    return Ok(());
                }
                prompt.handle(&input, live, &mut screen.view);
            }
            update = live.next() => match update? {
                Update::Changed | Update::Turn => {}
                Update::Online => prompt.offline = false,
                Update::Offline(_) => prompt.offline = true,
                Update::Notice(notice) => prompt.notice = notice,
            },
        }
        redraw = redraw.min(Instant::now() + FRAME);
    }
}

impl Prompt {
    /// Carries out a key or a click.
    fn handle(&mut self, input: &Event, live: &mut LiveMatch, view: &mut View) {
        if input.is_key() {
            self.notice.clear();
        }
        let Some(game) = live.game() else { return };
        let clicked = view.steer(input, &game.position);
        let cursor = view.cursor(game.position.rules());
        if !is_playing(game) {
            self.resigning = false;
        } else if let Event::Key(key) = input {
            self.handle_key(key.code, cursor, live, view);
        } else if clicked {
            self.play(cursor, live, view);
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "other keys do nothing here")]
    fn handle_key(&mut self, key: KeyCode, cursor: Cell, live: &mut LiveMatch, view: &mut View) {
        if self.resigning {
            self.resigning = false;
            if key == KeyCode::Char('y') {
                live.give_up();
            }
            return;
        }
        match key {
            KeyCode::Char('r') => self.resigning = true,
            KeyCode::Enter | KeyCode::Char(' ') if self.typed.is_empty() => self.play(cursor, live, view),
            KeyCode::Enter => {
                match typed::cell(&self.typed) {
                    Ok(at) => self.play(at, live, view),
                    Err(why) => self.notice = why,
                }
                self.typed.clear();
            }
            KeyCode::Char(c) if "0123456789-, ()[]".contains(c) && self.typed.len() < MAX_TYPED_BYTES => {
                self.typed.push(c);
            }
            KeyCode::Backspace => {
                self.typed.pop();
            }
            KeyCode::Esc => self.typed.clear(),
            _ => {}
        }
    }

    fn play(&mut self, at: Cell, live: &mut LiveMatch, view: &mut View) {
        if let Err(why) = live.play(at) {
            self.notice = why;
            return;
        }
        self.notice.clear();
        view.point_at(at);
        if live.game().is_some_and(|game| game.you == Some(Side::Angel)) {
            view.resume_following();
        }
    }

    fn scene<'a>(&'a self, game: &'a Game, link: &str) -> Scene<'a> {
        let keys = if is_playing(game) {
            "arrows+enter, click or type  shift pans  f angel  b block  r resign"
        } else {
            "arrows look  shift pans  f angel  b block"
        };
        Scene {
            position: &game.position,
            players: &game.players,
            you: game.you,
            turn: game.turn(),
            time_ms: Some(game.time_ms()),
            status: self.status(game, link).bold(),
            notice: &self.notice,
            keys,
            remarks: Remarks::default(),
        }
    }

    fn status(&self, game: &Game, link: &str) -> Line<'static> {
        if let Some(outcome) = game.outcome {
            result_line(outcome, game.you)
        } else if self.resigning {
            line("Resign? Press y to give up, or any other key to play on.").red()
        } else if !self.typed.is_empty() {
            line(&format!("Play: {}_", self.typed))
        } else if self.offline {
            line("The connection is lost. Trying again...").red()
        } else if game.paused {
            line("The host has paused the match.")
        } else if game.status == Status::Waiting {
            line(&format!("Waiting for an opponent at {link}"))
        } else {
            turn_line(game)
        }
    }
}

fn is_playing(game: &Game) -> bool {
    game.you.is_some() && game.status == Status::Playing
}

fn result_line(outcome: Outcome, you: Option<Side>) -> Line<'static> {
    if you.is_none() || outcome.winner.is_none() {
        line(&format!("Over: {outcome}."))
    } else if outcome.winner == you {
        line(&format!("You win ({}).", outcome.reason)).green()
    } else {
        line(&format!("You lose ({}).", outcome.reason)).red()
    }
}

fn turn_line(game: &Game) -> Line<'static> {
    let Some(side) = game.turn() else { return Line::default() };
    if game.you != Some(side) {
        return line(&format!("The {side} is thinking."));
    }
    match side {
        Side::Angel => line("Your move: jump to a marked cell.").green(),
        Side::Devil => {
            let verb = if game.position.rules().hits > 1 { "hit" } else { "block" };
            let cells = text::count(game.position.blocks_left(), "cell", "cells");
            line(&format!("Your move: {verb} {cells}.")).green()
        }
    }
}

fn line(words: &str) -> Line<'static> {
    Line::from(text::safe(words))
}
