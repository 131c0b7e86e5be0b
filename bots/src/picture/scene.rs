//! A position as plain shapes, in the board's pixels, for any kind of picture to draw.

use std::collections::{BTreeMap, BTreeSet};

use angel_protocol::{Cell, Position, Side};

use super::CannotDraw;
use super::frame::{Frame, SIZE, Tile};
use super::shape::{Anchor, Ink, LETTER_WIDTH, Point, Shape, Shapes, Text};

/// A longer trail is drawn through every second, third, ... stop.
const MOST_STOPS: usize = 500;
/// Smaller tiles get no grid.
const ROOMY: f32 = 8.0;
/// Smaller tiles cannot hold a number.
const LEGIBLE: f32 = 12.0;

/// A match being played through for its pictures. What is kept of the blocks grows with the tiles and not the plies.
pub(super) struct Playback<'a> {
    moves: &'a [Cell],
    pub(super) frame: Frame,
    is_cropped: bool,
    pub(super) position: Position,
    path: Vec<Cell>,
    marks: BTreeMap<Tile, Mark>,
    /// The last ply that was played on each tile.
    plies: BTreeMap<Tile, u32>,
    /// The tiles beyond which the devil has played out of view.
    beyond: BTreeSet<Tile>,
    /// How many of his plies are out of view.
    pub(super) unseen: u32,
}

/// The most hits that a cell of one tile has taken, by z.
type Mark = BTreeMap<Option<i32>, u32>;

impl<'a> Playback<'a> {
    /// The board before the first ply, cropped or else framed for all of `moves`.
    pub(super) fn new(start: Position, moves: &'a [Cell], crop: Option<[Cell; 2]>) -> Playback<'a> {
        let given: Vec<Cell> = start.blocked().collect();
        let mut playback = Playback {
            moves,
            frame: crop.map_or_else(|| Frame::around(&start, moves), Frame::between),
            is_cropped: crop.is_some(),
            path: vec![start.angel()],
            position: start,
            marks: BTreeMap::new(),
            plies: BTreeMap::new(),
            beyond: BTreeSet::new(),
            unseen: 0,
        };
        given.into_iter().for_each(|cell| playback.mark(cell));
        playback
    }

    /// Goes on to the position before a ply.
    pub(super) fn advance(&mut self, ply: usize) {
        for &cell in &self.moves[self.position.ply() as usize..ply] {
            let Some(side) = self.position.turn() else { return };
            if self.position.play(cell).is_err() {
                return;
            }
            let tile = self.frame.tile(cell);
            if self.frame.shows(tile) {
                self.plies.insert(tile, self.position.ply() - 1);
            } else if side == Side::Devil {
                self.unseen += 1;
            }
            match side {
                Side::Angel => self.path.push(cell),
                Side::Devil => self.mark(cell),
            }
        }
    }

    fn mark(&mut self, cell: Cell) {
        let tile = self.frame.tile(cell);
        if self.frame.shows(tile) {
            let hits = self.marks.entry(tile).or_default().entry(cell.z).or_default();
            *hits = self.position.hits(cell).max(*hits);
        } else if !self.is_cropped {
            self.beyond.insert(self.frame.nearest(tile, 1));
        }
    }

    /// What to draw on [`Ink::Paper`].
    pub(super) fn shapes(&self) -> Shapes {
        let mut shapes = self.reach();
        shapes.extend(self.grid());
        shapes.extend(self.escape_line());
        shapes.extend(self.blocks());
        shapes.extend(self.flight());
        shapes
    }

    /// Her legal moves within her own layer, row by row.
    fn reach(&self) -> Shapes {
        let (frame, angel) = (&self.frame, self.position.angel());
        let [x, y, _] = self.position.rules().reach().map(|power| power as i32);
        let [first, last] = [[-x, y, 0], [x, -y, 0]].map(|step| frame.nearest(frame.tile(angel.offset(step)), 0));
        let is_move = |&tile: &Tile| {
            let [x, y] = frame.middle(tile);
            self.position.turn().is_some() && self.position.check_for(Side::Angel, Cell { x, y, ..angel }).is_ok()
        };
        let tiles = (first[0]..=last[0]).flat_map(|row| (first[1]..=last[1]).map(move |column| [row, column]));
        let tiles: Vec<_> = tiles.filter(is_move).collect();
        let rect = |run: &[Tile]| Shape::Rect(frame.corner(run[0]), [run.len() as f32 * frame.pixels, frame.pixels]);
        tiles.chunk_by(|a, b| [a[0], a[1] + 1] == *b).map(|run| (Ink::Reach, rect(run))).collect()
    }

    fn grid(&self) -> impl Iterator<Item = (Ink, Shape)> {
        let (frame, [width, height]) = (&self.frame, self.frame.size);
        let [rows, columns] = if frame.pixels >= ROOMY { frame.tiles } else { [0, 0] };
        let across = (0..rows).map(move |row| Shape::Rect([0.0, frame.corner([row, 0])[1]], [width, 1.0]));
        let down = (0..columns).map(move |column| Shape::Rect([frame.corner([0, column])[0], 0.0], [1.0, height]));
        across.chain(down).map(|line| (Ink::Grid, line))
    }

    /// She has escaped once she lands across it.
    fn escape_line(&self) -> Option<(Ink, Shape)> {
        let edge = f64::from(self.position.rules().escape?) - 0.5;
        let corner = |(x, y): (f64, f64)| {
            let point = self.frame.point(x * edge, y * edge);
            [0, 1].map(|axis| point[axis].clamp(-4.0, self.frame.size[axis] + 4.0) + 0.5)
        };
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(corner);
        Some((Ink::Gold, Shape::Stroke(3.0, corners.into())))
    }

    /// A mark grows with its hits. In space it is faint unless it lies in her layer.
    fn blocks(&self) -> Shapes {
        let (frame, position, rules) = (&self.frame, &self.position, self.position.rules());
        let last = position.moves().last().filter(|&&cell| cell != position.angel()).map(|&cell| frame.tile(cell));
        let gap = if frame.pixels >= ROOMY { 1.0 } else { 0.0 };
        let square = |tile: Tile, part: f32| {
            let inset = ((frame.pixels - gap) * (1.0 - part) / 2.0).round();
            Shape::Rect(frame.corner(tile).map(|at| at + gap + inset), [(frame.pixels - gap - 2.0 * inset).max(1.0); 2])
        };
        let part = |hits: u32| if hits == rules.hits { 1.0 } else { 0.2 + 0.55 * hits as f32 / rules.hits as f32 };
        let mut shapes = Vec::new();
        for (&tile, mark) in &self.marks {
            let (ink, hits) = match mark.get(&position.angel().z) {
                Some(&hits) => (Ink::Block, hits),
                // A tile can have thousands of layers, and a few tell enough.
                None => (Ink::Faint, mark.values().take(8).copied().max().unwrap_or(0)),
            };
            shapes.push((if last == Some(tile) { Ink::Devil } else { ink }, square(tile, part(hits))));
        }
        let last_beyond = last.filter(|&tile| !frame.shows(tile)).map(|tile| frame.nearest(tile, 1));
        for &tile in &self.beyond {
            let ink = if last_beyond == Some(tile) { Ink::Devil } else { Ink::Faint };
            let centre = frame.corner(tile).map(|at| at + frame.pixels / 2.0);
            shapes.extend([(ink, Shape::Stroke(9.0, vec![centre])), (Ink::Paper, Shape::Stroke(5.0, vec![centre]))]);
        }
        shapes
    }

    /// Her start, her trail, and the angel in her halo.
    fn flight(&self) -> Shapes {
        let (frame, angel) = (&self.frame, self.position.angel());
        let size = frame.pixels.max(16.0);
        let sampled = self.path.iter().step_by(self.path.len().div_ceil(MOST_STOPS));
        let stops: Vec<Cell> = sampled.copied().chain([angel]).collect();
        let trail: Vec<Point> = stops.iter().map(|&stop| self.centre(stop)).collect();
        let width = (size / 16.0).min(2.5) + 0.5;
        let lines = frame.clip(&trail).into_iter().map(|part| (Ink::Angel, Shape::Stroke(width, part)));

        let mut discs = Vec::new();
        if frame.pixels >= ROOMY {
            discs.extend(stops.iter().map(|&stop| (Ink::Angel, 0.22, stop)));
        }
        discs.extend([(Ink::Angel, 0.46, stops[0]), (Ink::Paper, 0.28, stops[0])]);
        discs.extend([(Ink::Gold, 0.92, angel), (Ink::Paper, 0.76, angel), (Ink::Angel, 0.62, angel)]);
        discs.retain(|&(_, _, cell)| frame.shows(frame.tile(cell)));
        let disc = |(ink, part, cell): (Ink, f32, Cell)| (ink, Shape::Stroke(part * size, vec![self.centre(cell)]));
        lines.chain(discs.into_iter().map(disc)).collect()
    }

    /// The round in which each cell was last played, to be drawn over the other shapes.
    pub(super) fn numbers(&self) -> Result<Shapes, CannotDraw> {
        let (pixels, rules) = (self.frame.pixels, self.position.rules());
        if pixels < LEGIBLE || self.frame.cells > 1 {
            return Err(CannotDraw::TooSmall((SIZE as f32 / LEGIBLE) as u32));
        }
        let mut shapes = Vec::new();
        for &ply in self.plies.values() {
            let cell = self.moves[ply as usize];
            let centre = self.centre(cell);
            let disc = |ink, part: f32| (ink, Shape::Stroke(part * pixels, vec![centre]));
            let ink = match rules.side_of(ply) {
                Side::Angel if cell == self.position.angel() => Ink::Paper,
                Side::Angel => {
                    shapes.extend([disc(Ink::Angel, 0.78), disc(Ink::Paper, 0.68)]);
                    Ink::Angel
                }
                Side::Devil if self.position.is_blocked(cell) => Ink::Paper,
                Side::Devil => Ink::Gold,
            };
            let round = (ply / (rules.blocks + 1) + 1).to_string();
            let size = pixels * (0.52 / LETTER_WIDTH / round.len() as f32).min(0.5);
            shapes.push((ink, Shape::Text(Text::level_with(centre, Anchor::Middle, size, round))));
        }
        Ok(shapes)
    }

    fn centre(&self, cell: Cell) -> Point {
        self.frame.point(cell.x.into(), cell.y.into()).map(|pixel| pixel + 0.5)
    }
}
