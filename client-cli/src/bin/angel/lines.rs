//! A live match as lines of text, for pipes, scripts and screen readers.

use std::io::{BufRead, Read};

use angel_client::Game;
use angel_protocol::{BySide, Player, Position, Rules, Setup, Status};
use anyhow::{Result, bail};
use serde_json::json;
use tokio::sync::mpsc;
use uuid::Uuid;

use crate::live_match::{LiveMatch, Update};
use crate::{screen, text, typed};

const MAX_LINE_BYTES: u64 = 1 << 16;

/// Prints the match until it ends. A line is read only when a move is due, so a script can send them all at once.
pub(crate) async fn follow(live: &mut LiveMatch, json: bool) -> Result<()> {
    let mut printer = Printer { json, heading: None, plies: 0, paused: false };
    // Standard input is left alone until the first move is due.
    let mut input = None;
    let mut move_is_due = false;
    let mut online = true;
    loop {
        tokio::select! {
            biased;
            update = live.next() => match update? {
                Update::Changed => {}
                Update::Turn => {
                    move_is_due = true;
                    if let Some(game) = live.game() {
                        printer.prompt(game);
                    }
                }
                Update::Online => online = true,
                Update::Offline(error) => {
                    if online {
                        note!("{error}; trying again");
                    }
                    online = false;
                }
                Update::Notice(notice) => note!("{notice}"),
            },
            line = async { input.get_or_insert_with(read_lines).recv().await }, if move_is_due => {
                let Some(line) = line else {
                    bail!("the input ended, but the match goes on; return with: {}", live.way_back());
                };
                match carry_out(live, line.trim_start_matches('\u{feff}').trim()) {
                    Ok(Turn::Taken) => move_is_due = false,
                    Ok(Turn::StillDue) => {}
                    Err(why) => note!("{why}"),
                }
            }
        }
        let Some(game) = live.game() else { continue };
        printer.catch_up(game, &live.link());
        if game.outcome.is_some() {
            return Ok(());
        }
    }
}

/// What a line of input did to the player's turn.
enum Turn {
    Taken,
    StillDue,
}

fn carry_out(live: &mut LiveMatch, line: &str) -> Result<Turn, String> {
    let Some(game) = live.game() else { return Ok(Turn::StillDue) };
    if line.is_empty() || line.starts_with('#') {
        return Ok(Turn::StillDue);
    }
    if line.eq_ignore_ascii_case("board") {
        for row in screen::picture(&game.position) {
            note!("{row}");
        }
        return Ok(Turn::StillDue);
    }
    if line.eq_ignore_ascii_case("resign") {
        live.give_up();
    } else {
        live.play(typed::cell(line)?)?;
    }
    Ok(Turn::Taken)
}

fn read_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        let mut line = Vec::new();
        while let Ok(1..) = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            if sender.blocking_send(String::from_utf8_lossy(&line).into()).is_err() {
                break;
            }
            line.clear();
        }
    });
    lines
}

/// Prints what is new in each snapshot, so that plies from the time of a broken connection appear too.
struct Printer {
    json: bool,
    /// The match whose heading was printed, and whether it had started.
    heading: Option<(Uuid, bool)>,
    plies: u32,
    paused: bool,
}

impl Printer {
    fn catch_up(&mut self, game: &Game, link: &str) {
        let id = game.id;
        let heading = Some((id, game.status != Status::Waiting));
        if self.heading != heading {
            self.print_heading(game, link);
            self.heading = heading;
        }
        for ply in self.plies..game.position.ply() {
            self.print_ply(game, ply);
        }
        self.plies = game.position.ply();
        if self.paused != game.paused && game.outcome.is_none() {
            note!("the host {} the match", if game.paused { "paused" } else { "resumed" });
        }
        self.paused = game.paused;
        match game.outcome {
            Some(outcome) if self.json => text::json(&json!({ "type": "ended", "match": id, "outcome": outcome })),
            Some(outcome) => say!("{outcome}"),
            None => {}
        }
    }

    fn print_ply(&self, game: &Game, ply: u32) {
        if !self.json {
            return print_ply(&game.position, ply);
        }
        let side = game.position.rules().side_of(ply);
        let at = game.position.moves()[ply as usize];
        text::json(&json!({ "type": "moved", "match": game.id, "ply": ply, "side": side, "at": at }));
    }

    fn print_heading(&self, game: &Game, link: &str) {
        let Game { id, status, players, you, clock, .. } = game;
        let rules = game.position.rules();
        if self.json {
            text::json(&json!({
                "type": "match", "match": id, "link": link, "status": status,
                "players": players, "you": you, "rules": rules, "clock": clock,
            }));
        } else if *status == Status::Waiting {
            say!("waiting for an opponent at {link}");
        } else {
            print_heading(*id, players, rules, game.position.setup());
        }
    }

    fn prompt(&self, game: &Game) {
        let Some(side) = game.you else { return };
        let ply = game.position.ply();
        let angel = game.position.angel();
        let time_ms = game.time_ms();
        if self.json {
            text::json(&json!({
                "type": "your_turn", "match": game.id, "ply": ply, "side": side, "angel": angel, "time_ms": time_ms,
            }));
        } else {
            say!("your move as the {side}, with {} left; the angel is on {angel}", text::clock(time_ms[side]));
        }
    }
}

pub(crate) fn print_heading(id: Uuid, players: &BySide<Option<Player>>, rules: &Rules, setup: Option<&Setup>) {
    say!("match {id}: {}", text::pairing(players));
    say!("{}", text::game(rules, setup));
}

pub(crate) fn print_ply(position: &Position, ply: u32) {
    say!("{ply}. {} {}", position.rules().side_of(ply), position.moves()[ply as usize]);
}
