//! `angel replay`.

use angel_protocol::{Position, Status};
use anyhow::{Context, Result, ensure};

use crate::records::{Checked, Source};
use crate::remote::Remote;
use crate::{lines, screen, text};

#[derive(clap::Args)]
pub(crate) struct Replay {
    #[command(flatten)]
    source: Source,
    /// Show the position before this ply [default: the start, or as text the end]
    #[arg(long, conflicts_with = "json")]
    ply: Option<u32>,
    /// Print the plies and the board as text, as when not on a terminal
    #[arg(long)]
    plain: bool,
    /// Print each record as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub(crate) async fn run(mut self, remote: Remote) -> Result<()> {
        let ply_in_link = self.source.link().and_then(|link| link.ply);
        self.ply = self.ply.or(ply_in_link);
        let mut records = self.source.open(remote).await?;
        if self.json {
            return records.show(Ok, |checked| text::json(&checked.record));
        }
        if self.plain || !screen::has_terminal() {
            return records.show(|checked| Ok((self.position(&checked)?, checked)), print);
        }
        records.hide_progress();
        let first = records.next().context("there is no such record in the input")??;
        let ply = match self.ply {
            Some(_) => self.position(&first)?.ply(),
            None => 0,
        };
        screen::review(first, ply, records).await
    }

    fn position(&self, Checked { record, game, .. }: &Checked) -> Result<Position> {
        let Some(ply) = self.ply else { return Ok(game.position().clone()) };
        let plies = game.position().ply();
        ensure!(ply <= plies, "match {} has only {}", record.summary.id, text::count(plies, "ply", "plies"));
        Ok(screen::position_before(record, ply))
    }
}

fn print((position, Checked { record, .. }): (Position, Checked)) {
    let summary = &record.summary;
    lines::print_heading(summary.id, &summary.players, &summary.rules, summary.setup.as_ref());
    let mut interventions = record.interventions.iter().peekable();
    for ply in 0..=position.ply() {
        while let Some(intervention) = interventions.next_if(|intervention| intervention.ply <= ply) {
            say!("{}", text::action(intervention.action));
        }
        if ply < position.ply() {
            lines::print_ply(&position, ply);
        }
    }
    for row in screen::picture(&position) {
        say!("{row}");
    }
    if (position.ply() as usize) < record.moves.len() {
        return say!("the match goes on to ply {}", record.moves.len() - 1);
    }
    match summary.outcome {
        Some(outcome) => match summary.failure {
            Some(failure) => say!("{outcome}: the loser's program {}", failure.words()),
            None => say!("{outcome}"),
        },
        None if summary.status == Status::Waiting => say!("the match has not started"),
        None => say!("the match is still being played"),
    }
}
