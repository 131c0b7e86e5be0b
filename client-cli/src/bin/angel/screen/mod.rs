//! The full-screen board. `view` is the window onto the endless board, `board` draws it, and `live`
//! and `review` put a match and its keys around it.

mod board;
mod live;
mod review;
mod view;

use std::io::{IsTerminal, stdout};

use angel_protocol::{BySide, Cell, Player, Position, Side};
use anyhow::{Context, Result};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture, Event, EventStream, KeyCode, KeyModifiers};
use futures_util::StreamExt;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};
use ratatui::{DefaultTerminal, Frame};

use crate::cleanup::{self, Guard};
use crate::text;
pub(crate) use board::picture;
pub(crate) use live::follow;
pub(crate) use review::{position_before, review};
use view::View;

const PANEL_WIDTH: u16 = 30;

pub(crate) fn has_terminal() -> bool {
    stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// The terminal, taken over until this is dropped.
struct Screen {
    terminal: DefaultTerminal,
    input: EventStream,
    view: View,
    _guard: Guard,
}

/// Everything that one frame shows.
struct Scene<'a> {
    position: &'a Position,
    players: &'a BySide<Option<Player>>,
    you: Option<Side>,
    turn: Option<Side>,
    time_ms: Option<BySide<u64>>,
    /// How the match stands, or what to do.
    status: Line<'a>,
    /// What just happened.
    notice: &'a str,
    keys: &'a str,
    remarks: Remarks<'a>,
}

/// What a replay's analysis adds to a frame.
#[derive(Default)]
struct Remarks<'a> {
    /// They go under the board.
    lines: Vec<Line<'a>>,
    /// A better move than the one that comes next.
    better: Option<Cell>,
    /// The cells that make it work.
    why: &'a [Cell],
}

impl Screen {
    fn take(position: &Position) -> Result<Screen> {
        let restore = || {
            let _ = crossterm::execute!(stdout(), DisableMouseCapture, crossterm::cursor::Show);
            let _ = ratatui::try_restore();
        };
        let take_over = || ratatui::try_init().map(|terminal| (terminal, restore));
        let (terminal, _guard) = cleanup::guarded(take_over).context("cannot take over the terminal; try --plain")?;
        crossterm::execute!(stdout(), EnableMouseCapture)?;
        Ok(Screen { terminal, input: EventStream::new(), view: View::new(position), _guard })
    }

    /// The next key, click or change of size. Ctrl-C comes as `q`. Safe to cancel.
    async fn input(&mut self) -> Result<Event> {
        loop {
            let event = self.input.next().await.context("the terminal is gone")??;
            let Event::Key(key) = event else { return Ok(event) };
            if key.is_release() {
                continue;
            }
            if !key.modifiers.contains(KeyModifiers::CONTROL) {
                return Ok(event);
            }
            if let KeyCode::Char('c' | 'd') = key.code {
                return Ok(Event::Key(KeyCode::Char('q').into()));
            }
        }
    }

    fn draw(&mut self, scene: &Scene) -> Result<()> {
        self.terminal.draw(|frame| draw(frame, &mut self.view, scene))?;
        Ok(())
    }
}

fn draw(frame: &mut Frame, view: &mut View, scene: &Scene) {
    let space = if scene.position.rules().dimensions == 3 { "  < > layer  c cut" } else { "" };
    let mut footer = scene.remarks.lines.clone();
    footer.extend([
        scene.status.clone(),
        Line::from(text::safe(scene.notice)).yellow(),
        Line::from(format!("{}{space}  q quit", scene.keys)).dim(),
    ]);
    let width = usize::from(frame.area().width.max(1));
    let height: usize = footer.iter().map(|line| line.width().div_ceil(width).max(1)).sum();
    let [top, bottom] = Layout::vertical([Constraint::Fill(1), Constraint::Length(height as u16)]).areas(frame.area());
    let panel_width = Constraint::Length(PANEL_WIDTH.min(top.width * 2 / 5));
    let [left, right] = Layout::horizontal([Constraint::Fill(1), panel_width]).spacing(1).areas(top);
    let mover = if scene.you == scene.turn { scene.you } else { None };
    board::draw(frame.buffer_mut(), left, view, scene.position, mover);
    board::draw_advice(frame.buffer_mut(), view, scene.remarks.better, scene.remarks.why);
    frame.render_widget(Paragraph::new(panel(view, scene)).wrap(Wrap { trim: false }), right);
    frame.render_widget(Paragraph::new(footer).wrap(Wrap { trim: false }), bottom);
}

fn panel<'a>(view: &View, scene: &Scene) -> Vec<Line<'a>> {
    let position = scene.position;
    let rules = position.rules();
    let mut lines = Vec::new();
    for side in Side::BOTH {
        let mark = if scene.turn == Some(side) { '▶' } else { ' ' };
        let label = if scene.you == Some(side) { format!("{side} (you)") } else { side.to_string() };
        let clock = scene.time_ms.map(|time_ms| text::clock(time_ms[side])).unwrap_or_default();
        lines.push(Line::from(format!("{mark} {label:<12}{clock:>9}")).fg(board::colour(side)).bold());
        lines.push(format!("  {}", text::safe(text::name(scene.players, side))).into());
    }
    lines.extend([Line::default(), text::rules(rules).into(), Line::default()]);
    lines.push(format!("{} left", text::count(position.rounds_left(), "move", "moves")).into());
    lines.push(format!("angel {}, {} away", position.angel(), position.angel().radius()).into());
    if let Some(at) = position.moves().last() {
        let last = position.ply() - 1;
        lines.push(format!("ply {last}: {} {at}", rules.side_of(last)).into());
    }
    let planes: Vec<_> = position.planes().take(8).map(|y| y.to_string()).collect();
    if !planes.is_empty() {
        lines.push(format!("his planes: y = {}", planes.join(", ")).into());
    }
    let cursor = view.cursor(rules);
    let hits = match position.hits(cursor) {
        0 => String::new(),
        hits if hits == rules.hits => ", blocked".into(),
        hits => format!(", {hits} of {} hits", rules.hits),
    };
    lines.push(format!("cursor {cursor}{hits}").into());
    if let Some(cut) = view.describe_cut(rules) {
        lines.push(Line::from(cut).bold());
    }
    lines.push(Line::default());
    if scene.remarks.better.is_some() {
        lines.extend(board::advice_legend(!scene.remarks.why.is_empty()));
    }
    lines.extend(board::legend(rules));
    lines
}
