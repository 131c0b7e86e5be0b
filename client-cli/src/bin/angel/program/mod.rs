//! A bot in any language: a process that is sent one line of JSON for each of its plies, and prints a cell.

mod process;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use angel_protocol::{Cell, Position, Rules, Setup, Side};
use serde::Serialize;
use uuid::Uuid;

use crate::engine::random_strategy;
use crate::typed;
use process::{FLOODED, Process};

const MAX_OPTIONS: u64 = 1000;

/// One match's process. It is started by its first ply, and ends, with all that it started, when this is dropped.
pub(crate) struct Program {
    command: Vec<OsString>,
    seed: u64,
    process: Option<Process>,
    /// How many plies it has been told of.
    told: u32,
}

#[derive(Serialize)]
struct Question<'a> {
    #[serde(rename = "match")]
    id: Uuid,
    ply: u32,
    side: Side,
    angel: Cell,
    options: Vec<Cell>,
    new_plies: Vec<NewPly>,
    rules: &'a Rules,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<&'a Setup>,
    time_ms: u128,
    seed: u32,
}

#[derive(Serialize)]
struct NewPly {
    side: Side,
    at: Cell,
}

impl Program {
    pub(crate) fn new(command: Vec<OsString>, seed: u64) -> Program {
        Program { command, seed, process: None, told: 0 }
    }

    /// Its legal answer, or what it did instead. A program that fails is ended at once.
    pub(crate) fn choose(&mut self, id: Uuid, position: &Position, patience: Duration) -> Result<Cell, String> {
        let process = match self.process.take() {
            Some(process) => process,
            None => {
                Process::start(&self.command).map_err(|error| format!("the program could not be started: {error}"))?
            }
        };
        let line = process.ask(self.question(id, position, patience), patience)?;
        self.told = position.ply();
        let Ok(at) = typed::cell(&line.text) else {
            let printed = line.text.trim();
            return Err(format!(
                "the program printed `{printed:.80}`, which is not a cell; print all else to standard error"
            ));
        };
        if line.has_more {
            return Err(FLOODED.into());
        }
        position.check(at).map_err(|fault| format!("the program played an illegal move: {fault}"))?;
        self.process = Some(process);
        Ok(at)
    }

    fn question(&self, id: Uuid, position: &Position, patience: Duration) -> String {
        let rules = position.rules();
        let ply = position.ply();
        let new_ply = |ply| NewPly { side: rules.side_of(ply), at: position.moves()[ply as usize] };
        let question = Question {
            id,
            ply,
            side: rules.side_of(ply),
            angel: position.angel(),
            options: options(position),
            new_plies: (self.told..ply).map(new_ply).collect(),
            rules,
            setup: position.setup(),
            time_ms: patience.as_millis(),
            // Every language can hold 32 bits.
            seed: self.seed as u32,
        };
        serde_json::to_string(&question).expect("a question is JSON")
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if let Some(process) = self.process.take() {
            process.finish();
        }
    }
}

/// Some legal cells, and never none: the angel's moves, or those of them that the devil may hit.
fn options(position: &Position) -> Vec<Cell> {
    let reach = position.reach();
    let mut options: Vec<_> = if reach.size() <= MAX_OPTIONS {
        reach.cells().collect()
    } else {
        (0..MAX_OPTIONS).map(|nth| reach.scattered(0, nth)).collect()
    };
    options.retain(|&cell| position.check_for(Side::Angel, cell).is_ok() && position.check(cell).is_ok());
    if options.is_empty() {
        let rules = position.rules();
        let side = rules.side_of(position.ply());
        options.push(random_strategy(side, rules, 0).choose(position));
    }
    options
}

/// Whether a command's first word names a file, so that a typo is caught before any match is lost to it.
pub(crate) fn exists(program: &Path) -> bool {
    // Windows adds extensions by rules of its own.
    if cfg!(windows) {
        return true;
    }
    let is_bare_name = program.components().count() == 1;
    if !is_bare_name {
        return program.is_file();
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// A player's name for a command: `python3 bots/north.py --depth 3` is `north`.
pub(crate) fn name(words: &[&Path]) -> String {
    let script = words.iter().skip(1).find(|word| word.is_file());
    let stem = script.or(words.first()).and_then(|word| word.file_stem()).unwrap_or_default().to_string_lossy();
    let name: String = stem.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).take(26).collect();
    if name.is_empty() { "program".into() } else { name }
}
