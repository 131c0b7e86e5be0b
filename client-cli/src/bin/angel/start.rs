//! The flags that give the position from which a command works.

use std::path::PathBuf;

use angel_protocol::{Cell, Position, Rules, Setup};
use anyhow::{Context, Result, ensure};

use crate::options::RulesFlags;
use crate::records::{self, Pick, Source};
use crate::remote::Remote;
use crate::text;

#[derive(clap::Args)]
pub(crate) struct StartFlags {
    #[command(flatten)]
    rules: RulesFlags,
    /// Start from this position, such as a3,0b4,0b4,1r5: the angel, each block, and the rounds left
    #[arg(long, value_name = "POSITION")]
    setup: Option<Setup>,
    /// Start from a position of this match: an id, a link, a file of records, or - for standard input
    #[arg(long, value_name = "MATCH|FILE", conflicts_with_all = ["preset", "rules", "setup"])]
    from: Option<PathBuf>,
    /// Take this match of the file: its id, or its place counting from 1 [default: the first]
    #[arg(long = "match", value_name = "ID|N", value_parser = records::pick, requires = "from")]
    pick: Option<Pick>,
    /// The position before this ply, counting from 0 [default: the ply in the link, or the last position]
    #[arg(long, value_name = "N", requires = "from")]
    ply: Option<u32>,
}

/// The parts of a position, which may yet be changed, and have not been checked together.
#[derive(Clone)]
pub(crate) struct Start {
    pub(crate) rules: Rules,
    pub(crate) setup: Option<Setup>,
    pub(crate) plies: Vec<Cell>,
}

impl StartFlags {
    pub(crate) async fn get(&self, remote: Remote) -> Result<Start> {
        let Some(from) = &self.from else {
            return Ok(Start { rules: self.rules.get().unwrap_or_default(), setup: self.setup.clone(), plies: vec![] });
        };
        let source = Source::picking(from.clone(), self.pick);
        let mut record = source.open_for_advice(remote).await?.first()?.record;
        let plies = record.moves.len() as u32;
        let ply_in_link = source.link().and_then(|link| link.ply);
        let ply = self.ply.or(ply_in_link).unwrap_or(plies);
        ensure!(ply <= plies, "match {} has only {}", record.summary.id, text::count(plies, "ply", "plies"));
        record.moves.truncate(ply as usize);
        Ok(Start { rules: record.summary.rules, setup: record.summary.setup, plies: record.moves })
    }
}

impl Start {
    pub(crate) fn position(&self) -> Result<Position> {
        let start = Position::set_up(self.rules, self.setup.as_ref()).context("in the set-up")?;
        Position::after_setup(self.rules, start.setup(), &self.plies).context("in the opening")
    }
}
