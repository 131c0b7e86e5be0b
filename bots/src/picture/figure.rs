//! A board with its words: the players above, the axes beside it, and a caption below.

use angel_protocol::{BySide, Outcome, Position, Preset, Record, Side};

use super::frame::Frame;
use super::scene::Playback;
use super::shape::{Anchor, Ink, LETTER_WIDTH, Point, Shape, Shapes, Text};
use super::{CannotDraw, Style};

/// The room around a figure that has words.
const MARGIN: f32 = 20.0;
/// The height that the names take, and the caption.
const BAND: f32 = 48.0;
/// The sizes of type.
const LARGE: f32 = 16.0;
const SMALL: f32 = 12.0;

/// A position, laid out and ready to be written in any format.
pub struct Figure {
    /// For those who cannot see it.
    pub(super) title: String,
    pub(super) size: Point,
    /// The board's north-west corner, and its size.
    pub(super) corner: Point,
    pub(super) board_size: Point,
    /// These are measured from that corner, and cut at the board's edge.
    pub(super) board: Shapes,
    /// These are measured from it too, and lie around the board.
    pub(super) surround: Shapes,
}

impl Figure {
    /// The position before a ply of a match, or the last one if there is no such ply. The record is trusted.
    pub fn of_match(record: &Record, ply: u32, style: &Style) -> Result<Figure, CannotDraw> {
        let summary = &record.summary;
        let moves = record.moves.get(..ply as usize).unwrap_or(&record.moves);
        let mut playback = Playback::new(summary.start()?, moves, style.crop);
        playback.advance(moves.len());

        let name = |side| summary.players[side].as_ref().map_or("nobody".into(), |player| printable(&player.name));
        let game = summary.preset.as_deref().map_or("custom rules".into(), printable);
        let outcome = summary.outcome.filter(|_| moves.len() == record.moves.len());
        let standing = standing(&playback.position, outcome);
        let caption = format!("{game} · {} of {} plies · {standing}", moves.len(), record.moves.len());
        Figure::new(&playback, style.names.then(|| BySide::from_fn(name)), caption, style)
    }

    /// A position, with the plies that led to it.
    pub fn of_position(position: &Position, style: &Style) -> Result<Figure, CannotDraw> {
        let mut playback = Playback::new(position.start(), position.moves(), style.crop);
        playback.advance(position.moves().len());

        let game = Preset::of(position.rules()).map_or("custom rules", |preset| &preset.name);
        let left = match position.rounds_left() {
            1 => "1 round left".into(),
            rounds => format!("{rounds} rounds left"),
        };
        let caption = format!("{game} · {left} · {}", standing(position, position.outcome()));
        Figure::new(&playback, None, caption, style)
    }

    fn new(
        playback: &Playback,
        names: Option<BySide<String>>,
        caption: String,
        style: &Style,
    ) -> Result<Figure, CannotDraw> {
        let [width, height] = playback.frame.size;
        let mut board = playback.shapes();
        if style.numbers {
            board.extend(playback.numbers()?);
        }
        let mut figure = Figure {
            title: caption.clone(),
            size: [width, height],
            corner: [0.0, 0.0],
            board_size: [width, height],
            board,
            surround: border(width, height),
        };
        if style.axes {
            figure.add_axes(&playback.frame);
        }
        if let Some(names) = &names {
            figure.add_names(names);
        }
        if style.caption {
            figure.add_caption(caption, notes(playback));
        }
        let margin = if style.axes || style.caption || names.is_some() { MARGIN } else { 1.0 };
        figure.corner = figure.corner.map(|at| (at + margin).ceil());
        figure.size = figure.size.map(|length| (length + 2.0 * margin).ceil());
        Ok(figure)
    }

    fn add_axes(&mut self, frame: &Frame) {
        let [width, height] = self.board_size;
        let [xs, ys] = frame.ranges();
        let letters = [xs.start(), xs.end(), ys.start(), ys.end()].map(|end| end.to_string().len());
        let widest = letters.into_iter().max().unwrap_or(1) as f32 * SMALL * LETTER_WIDTH;
        let step = round_step((widest + 8.0) * frame.cells as f32 / frame.pixels);
        let multiples =
            |low: i64, high: i64| ((low - 1).div_euclid(step) + 1..=high.div_euclid(step)).map(|n| n * step);

        let mut labels = Vec::new();
        for x in multiples(*xs.start(), *xs.end()) {
            let at = frame.point(x as f64, 0.0)[0];
            if (0.0..width).contains(&at) {
                labels.push(Text::level_with([at, height + SMALL], Anchor::Middle, SMALL, x));
            }
        }
        for y in multiples(*ys.start(), *ys.end()) {
            let at = frame.point(0.0, y as f64)[1];
            if (0.0..height).contains(&at) {
                labels.push(Text::level_with([-6.0, at], Anchor::End, SMALL, y));
            }
        }
        self.surround.extend(labels.into_iter().map(|label| (Ink::Block, Shape::Text(label))));
        self.corner[0] += widest;
        self.size[0] += widest;
        self.size[1] += SMALL + 4.0;
    }

    fn add_names(&mut self, names: &BySide<String>) {
        self.title = format!("{} against {}. {}", names.angel, names.devil, self.title);
        self.corner[1] += BAND;
        self.size[1] += BAND;
        self.surround.push((Ink::Angel, Shape::Stroke(14.0, vec![[7.0, -45.0]])));
        self.surround.push((Ink::Devil, Shape::Rect([0.0, -28.0], [14.0, 14.0])));
        for (side, label, ink, y) in
            [(Side::Angel, "Angel", Ink::Angel, -39.0), (Side::Devil, "Devil", Ink::Devil, -15.0)]
        {
            self.write(ink, label.into(), [22.0, y], LARGE);
            self.write(Ink::Block, names[side].clone(), [78.0, y], LARGE);
        }
    }

    fn add_caption(&mut self, caption: String, notes: String) {
        let foot = self.size[1] - self.corner[1];
        self.size[1] += BAND;
        self.write(Ink::Block, caption, [0.0, foot + 28.0], LARGE);
        self.write(Ink::Block, notes, [0.0, foot + 49.0], SMALL);
    }

    /// Adds a line of words, and widens the figure if it must.
    fn write(&mut self, ink: Ink, words: String, at: Point, size: f32) {
        let text = Text { words, at, anchor: Anchor::Start, size };
        self.size[0] = self.size[0].max(self.corner[0] + at[0] + text.width());
        self.surround.push((ink, Shape::Text(text)));
    }
}

fn border(width: f32, height: f32) -> Shapes {
    let across = [-1.0, height].map(|y| Shape::Rect([-1.0, y], [width + 2.0, 1.0]));
    let down = [-1.0, width].map(|x| Shape::Rect([x, 0.0], [1.0, height]));
    across.into_iter().chain(down).map(|side| (Ink::Faint, side)).collect()
}

/// The least of 1, 2, 5, 10, 20… that is at least so much.
fn round_step(least: f32) -> i64 {
    let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
    steps.find(|&step| step as f32 >= least).expect("the board is smaller than the last step")
}

fn standing(position: &Position, outcome: Option<Outcome>) -> String {
    match outcome {
        Some(outcome) => outcome.to_string(),
        None => format!("the {} is to move", position.rules().side_of(position.ply())),
    }
}

fn notes(playback: &Playback) -> String {
    let (angel, cells, unseen) = (playback.position.angel(), playback.frame.cells, playback.unseen);
    let notes = [
        Some(format!("she is on {angel}")),
        playback.position.rules().escape.map(|escape| format!("escape at {escape}")),
        angel.z.map(|_| "from above, other layers faint".into()),
        (cells > 1).then(|| format!("a square is {cells} cells wide")),
        (unseen > 0).then(|| format!("{unseen} of his plies out of view")),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// An imported name can be anything, and XML cannot hold every character.
fn printable(words: &str) -> String {
    words.chars().filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).take(64).collect()
}
