//! `angel analyze`. The analysis is a function of the record, so it is worked out here, wherever the record came from.

use angel_bots::analysis::{self, Analysis, Point, Seal};
use angel_bots::solver::Limits;
use angel_bots::{Bot, Meter};
use angel_protocol::api::Suggestion;
use angel_protocol::{Record, Side};
use anyhow::{Context, Result};
use serde::Serialize;
use uuid::Uuid;

use crate::records::{Checked, Source};
use crate::remote::Remote;
use crate::{lessons, lines, options, text};

const CHART_WIDTH: usize = 60;

#[derive(clap::Args)]
pub(crate) struct Analyze {
    #[command(flatten)]
    source: Source,
    /// Say instead what this strategy would play at --ply
    #[arg(long, value_name = "STRATEGY", requires = "ply", value_parser = options::strategy)]
    bot: Option<&'static Bot>,
    /// The ply to ask --bot about, counting from 0
    #[arg(long, requires = "bot")]
    ply: Option<u32>,
    /// The solver's work for each match; the default is about a second's
    #[arg(long, value_name = "UNITS", default_value_t = Limits::default().work, conflicts_with = "bot")]
    work: u64,
    /// Print one line of JSON for each match
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct About<T> {
    #[serde(rename = "match")]
    id: Uuid,
    #[serde(flatten)]
    finding: T,
}

impl Analyze {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let records = self.source.open_for_advice(remote).await?;
        match self.bot.zip(self.ply) {
            Some((bot, ply)) => {
                let suggest =
                    |record: &Record| Ok(Suggestion::new(bot.name(), ply, analysis::suggest(record, bot, ply)?));
                records.show(on_record(suggest), self.printer(print_suggestion))
            }
            None => {
                let mut limits = Limits::default();
                limits.work = self.work;
                let analyze = |record: &Record| Ok(analysis::analyze_within(record, limits, &Meter::default())?);
                records.show(on_record(analyze), self.printer(print_analysis))
            }
        }
    }

    fn printer<T: Serialize>(&self, in_words: fn(&Record, &T)) -> impl Fn((Record, T)) {
        move |(record, finding)| {
            if self.json {
                text::json(&About { id: record.summary.id, finding });
            } else {
                in_words(&record, &finding);
            }
        }
    }
}

fn on_record<T>(work: impl Fn(&Record) -> Result<T>) -> impl Fn(Checked) -> Result<(Record, T)> {
    move |Checked { record, .. }| {
        let finding = work(&record).with_context(|| format!("match {}", record.summary.id))?;
        Ok((record, finding))
    }
}

fn print_suggestion(record: &Record, Suggestion { bot, ply, at, .. }: &Suggestion) {
    let played = record.moves.get(*ply as usize).map(|played| format!("; the match went {played}"));
    say!("match {}, ply {ply}: {bot} would play {at}{}", record.summary.id, played.unwrap_or_default());
}

fn print_analysis(record: &Record, analysis: &Analysis) {
    let summary = &record.summary;
    let plies = text::count(record.moves.len() as u64, "ply", "plies");
    lines::print_heading(summary.id, &summary.players, &summary.rules, summary.setup.as_ref());
    match summary.outcome {
        Some(outcome) => say!("{outcome} after {plies}"),
        None => say!("not over yet, after {plies}"),
    }
    let points = &analysis.chart.points;
    print_series(if analysis.chart.estimated { "her moves (about)" } else { "her moves" }, points, |point| point.moves);
    print_series("her distance", points, |point| point.distance.into());
    print_values(analysis);
    let spent = |side: Side| points.iter().map(|point| point.spent_ms[side] as f64).sum::<f64>() / 1000.0;
    say!("thinking: angel {:.1} s, devil {:.1} s", spent(Side::Angel), spent(Side::Devil));
    print_lessons(analysis);
    print_seal(&analysis.seal);
    print_forced(analysis);
    say!("");
}

/// One line of bars, from the first position to the last.
fn print_series(label: &str, points: &[Point], value: fn(&Point) -> u64) {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let most = points.iter().map(value).max().unwrap_or(0);
    let last = points.last().map_or(0, value);
    let width = points.len().min(CHART_WIDTH);
    let bar = |column: usize| {
        let point = &points[column * (points.len() - 1) / (width - 1).max(1)];
        BARS[(value(point) * 7).div_ceil(most.max(1)) as usize]
    };
    say!("{label:<12} {} most {most}, last {last}", (0..width).map(bar).collect::<String>());
}

fn print_values(analysis: &Analysis) {
    let columns = lessons::value_bar(analysis, CHART_WIDTH);
    let bar: String = columns.iter().map(|column| column.glyph()).collect();
    say!("{:<12} {bar} A angel, D devil, · not known", "won for");
    if !analysis.mistakes.is_empty() {
        let marks: String = columns.iter().map(|column| if column.has_mistake { '?' } else { ' ' }).collect();
        say!("{:<12} {}", "mistakes", marks.trim_end());
    }
}

fn print_lessons(analysis: &Analysis) {
    if let Some(verdict) = lessons::lost_from_start(analysis) {
        say!("{verdict}");
    }
    for lesson in lessons::lessons(analysis) {
        say!("{}", lesson.text);
        if let Some(why) = lesson.why {
            say!("  why: {why}");
        }
    }
}

fn caveat(is_exact: bool) -> &'static str {
    if is_exact { "" } else { ", or sooner: the search reached its work limit" }
}

fn print_seal(seal: &Seal) {
    match seal.ply {
        Some(ply) => {
            let cells = text::count(seal.cells, "cell", "cells");
            say!("sealed in: by ply {}, within {cells}{}", ply.saturating_sub(1), caveat(seal.exact));
        }
        None if seal.exact => say!("sealed in: never"),
        None => say!("sealed in: not known; the search reached its work limit"),
    }
}

fn print_forced(analysis: &Analysis) {
    let Some(forced) = &analysis.forced else {
        return say!("forced: no win was proved");
    };
    say!("forced: the {} wins from ply {} on{}", forced.winner, forced.ply, caveat(forced.exact));
    let Some(better) = &forced.instead else { return };
    let gain = if better.wins {
        "wins".into()
    } else {
        format!("holds out for at least {}", text::count(better.rounds, "move", "moves"))
    };
    say!("instead: at ply {}, {} in place of {} {gain}", better.ply, better.at, better.played);
}
