//! A record, ply by ply, with its analysis once that is ready.

use std::time::Duration;

use angel_bots::Meter;
use angel_bots::analysis::{self, Analysis};
use angel_protocol::{BySide, Position, Record};
use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Fuse};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use tokio::time::MissedTickBehavior;

use super::view::View;
use super::{Remarks, Scene, Screen, board};
use crate::lessons::{self, Lesson};
use crate::records::{Checked, Records};
use crate::text;

const PACE: Duration = Duration::from_millis(250);
const KEYS: &str = "← → ply  ↑ ↓ ten  home end  space play  m mistake  n next match  hjkl look";
const BAR_WIDTH: usize = 56;

/// The position before a ply of a record that has been checked; the last one, if there is no such ply.
pub(crate) fn position_before(record: &Record, ply: u32) -> Position {
    record.position(ply).expect("the referee has accepted the record")
}

/// Shows `first` from the position before `ply`, and then the rest on request.
pub(crate) async fn review(first: Checked, ply: u32, mut rest: Records) -> Result<()> {
    let mut replay = Replay::new(first, ply);
    let mut screen = Screen::take(&replay.position)?;
    let mut next_step = tokio::time::interval(PACE);
    next_step.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        screen.draw(&replay.scene())?;
        let ply = replay.position.ply();
        let input = tokio::select! {
            input = screen.input() => input?,
            _ = next_step.tick(), if replay.is_playing => Event::Key(KeyCode::Right.into()),
            analysis = &mut replay.analysing => {
                replay.lessons = analysis.as_ref().map(lessons::lessons).unwrap_or_default();
                replay.analysis = analysis;
                continue;
            }
        };
        // With shift, the arrows pan as they do in play.
        let key = input.as_key_event().filter(|key| key.modifiers.is_empty()).map(|key| key.code);
        match key {
            Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(()),
            Some(KeyCode::Left) => replay.seek(ply.saturating_sub(1)),
            Some(KeyCode::Right | KeyCode::Enter) => replay.seek(ply + 1),
            Some(KeyCode::Up) => replay.seek(ply.saturating_sub(10)),
            Some(KeyCode::Down) => replay.seek(ply + 10),
            Some(KeyCode::Home) => replay.seek(0),
            Some(KeyCode::End) => replay.seek(u32::MAX),
            Some(KeyCode::Char(' ')) => replay.toggle_playing(),
            Some(KeyCode::Char('m')) => replay.seek_next_lesson(&mut screen.view),
            Some(KeyCode::Char('n')) => match rest.next() {
                Some(Ok(next)) => {
                    replay = Replay::new(next, 0);
                    screen.view = View::new(&replay.position);
                }
                Some(Err(fault)) => replay.notice = format!("{fault:#}"),
                None => replay.notice = "there is no further match".into(),
            },
            _ => {
                screen.view.steer(&input, &replay.position);
            }
        }
    }
}

/// One record on the screen. Dropping it calls its analysis off.
struct Replay {
    record: Record,
    position: Position,
    is_playing: bool,
    notice: String,
    /// Gives nothing if the record may not be analysed.
    analysing: Fuse<BoxFuture<'static, Option<Analysis>>>,
    meter: Meter,
    analysis: Option<Analysis>,
    lessons: Vec<Lesson>,
}

impl Replay {
    fn new(Checked { record, bars_advice, .. }: Checked, ply: u32) -> Replay {
        let meter = Meter::default();
        let analysing =
            if bars_advice { Fuse::terminated() } else { analyse(record.clone(), meter.clone()).boxed().fuse() };
        Replay {
            position: position_before(&record, ply),
            record,
            is_playing: false,
            notice: String::new(),
            analysing,
            meter,
            analysis: None,
            lessons: Vec::new(),
        }
    }

    fn is_at_end(&self) -> bool {
        self.position.ply() as usize == self.record.moves.len()
    }

    fn seek(&mut self, wanted: u32) {
        let ply = self.position.ply();
        match self.record.moves.get(ply as usize) {
            Some(&at) if wanted == ply + 1 => self.position.play(at).expect("the referee has accepted the record"),
            _ => self.position = position_before(&self.record, wanted),
        }
        self.notice.clear();
        if self.is_at_end() {
            self.is_playing = false;
        }
    }

    fn toggle_playing(&mut self) {
        if self.is_at_end() {
            self.seek(0);
        }
        self.is_playing = !self.is_playing;
    }

    /// After the last one it goes back to the first.
    fn seek_next_lesson(&mut self, view: &mut View) {
        let later = self.lessons.iter().find(|lesson| lesson.ply > self.position.ply());
        let Some(&Lesson { ply, better, .. }) = later.or(self.lessons.first()) else {
            self.notice = "no mistake is known".into();
            return;
        };
        self.is_playing = false;
        self.seek(ply);
        view.point_at(better);
    }

    fn scene(&self) -> Scene<'_> {
        let summary = &self.record.summary;
        let time_ms = match self.position.ply().checked_sub(1) {
            Some(last) => self.record.times.get(last as usize).map(|timing| timing.time_ms()),
            None => Some(BySide::from_fn(|_| summary.clock.initial_ms())),
        };
        Scene {
            position: &self.position,
            players: &summary.players,
            you: None,
            turn: if self.is_at_end() { None } else { self.position.turn() },
            time_ms,
            status: Line::from(self.status()).bold(),
            notice: &self.notice,
            keys: KEYS,
            remarks: self.remarks(),
        }
    }

    fn status(&self) -> String {
        let summary = &self.record.summary;
        let ply = self.position.ply();
        let mut parts = vec![format!("{ply} of {}", text::count(self.record.moves.len() as u64, "ply", "plies"))];
        if (1..=summary.given).contains(&ply) {
            parts.push("given as the opening".into());
        }
        let interventions = self.record.interventions.iter().filter(|intervention| intervention.ply == ply);
        parts.extend(interventions.take(3).map(|intervention| text::action(intervention.action)));
        if self.is_at_end() {
            parts.push(summary.outcome.map_or("not over yet".into(), |outcome| outcome.to_string()));
        }
        parts.join("; ")
    }

    /// Always two lines, so that the board keeps its size from ply to ply.
    fn remarks(&self) -> Remarks<'_> {
        let Some(analysis) = &self.analysis else {
            return Remarks { lines: vec![Line::default(); 2], ..Remarks::default() };
        };
        let ply = self.position.ply();
        let lesson = self.lessons.iter().find(|lesson| lesson.ply == ply);
        let words = match lesson {
            Some(lesson) => lesson.text.clone(),
            None => lessons::lost_from_start(analysis).unwrap_or_default(),
        };
        Remarks {
            lines: vec![value_bar(analysis, ply), Line::from(words).green()],
            better: lesson.map(|lesson| lesson.better),
            why: lesson.map_or(&[], |lesson| &lesson.cells),
        }
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.meter.call_off();
    }
}

async fn analyse(record: Record, meter: Meter) -> Option<Analysis> {
    let analysis = tokio::task::spawn_blocking(move || analysis::analyze_with(&record, &meter)).await;
    analysis.ok()?.ok()
}

/// The bar, with the present position picked out, and that position's value in words.
fn value_bar(analysis: &Analysis, ply: u32) -> Line<'static> {
    let mut spans = Vec::new();
    for column in lessons::value_bar(analysis, BAR_WIDTH) {
        let glyph = if column.has_mistake { '?' } else { column.glyph() };
        let span = glyph.to_string().fg(column.winner.map_or(Color::DarkGray, board::colour));
        spans.push(if column.plies.contains(&ply) { span.reversed() } else { span });
    }
    spans.push(Span::from(format!("  {}", lessons::value_text(lessons::winner_at(analysis, ply)))));
    Line::from(spans)
}
