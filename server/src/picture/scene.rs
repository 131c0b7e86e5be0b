//! A position as plain shapes, in pixels, for any kind of picture to draw.

use std::collections::{BTreeMap, BTreeSet};

use angel_protocol::{Cell, Position, Rules, Side};

use super::frame::{Frame, SIZE, Tile};

/// A longer trail is drawn through every second, third, ... stop.
const MOST_STOPS: usize = 500;
/// Smaller tiles get no grid.
const ROOMY: f32 = 8.0;

/// The colours of a picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ink {
    Paper,
    Grid,
    Faint,
    Block,
    Reach,
    Angel,
    Devil,
    Gold,
}

impl Ink {
    /// Red, green and blue, in the order of the variants.
    pub(super) const COLOURS: [u32; 8] =
        [0xfdfbf5, 0xe9e3d5, 0xb9b2a4, 0x3a3541, 0xdce6f9, 0x2456c4, 0xbb3620, 0xd9a21b];
}

pub(super) enum Shape {
    /// The north-west corner, then the width and height; all whole pixels.
    Rect([f32; 2], [f32; 2]),
    /// A line of this width through the points, with round ends. One point makes a disc.
    Stroke(f32, Vec<[f32; 2]>),
}

/// A match being played through for its pictures. What is kept for drawing grows with the tiles and not the plies.
pub(super) struct Playback<'a> {
    moves: &'a [Cell],
    pub(super) frame: Frame,
    pub(super) position: Position,
    path: Vec<Cell>,
    marks: BTreeMap<Tile, Mark>,
    /// The tiles beyond which the devil has played out of view.
    beyond: BTreeSet<Tile>,
    /// How many of his plies are out of view.
    pub(super) unseen: u32,
}

/// The most hits that a cell of one tile has taken, by z.
type Mark = BTreeMap<Option<i32>, u32>;

impl<'a> Playback<'a> {
    /// The empty board, framed for all of `moves`.
    pub(super) fn new(rules: Rules, moves: &'a [Cell]) -> Playback<'a> {
        Playback {
            moves,
            frame: Frame::around(&rules, moves),
            position: Position::new(rules),
            path: vec![rules.origin()],
            marks: BTreeMap::new(),
            beyond: BTreeSet::new(),
            unseen: 0,
        }
    }

    /// Goes on to the position before a ply.
    pub(super) fn advance(&mut self, ply: usize) {
        for &cell in &self.moves[self.position.ply() as usize..ply] {
            let Some(side) = self.position.turn() else { return };
            if self.position.play(cell).is_err() {
                return;
            }
            match (side, self.frame.tile(cell)) {
                (Side::Angel, _) => self.path.push(cell),
                (Side::Devil, Ok(tile)) => {
                    let hits = self.marks.entry(tile).or_default().entry(cell.z).or_default();
                    *hits = self.position.hits(cell).max(*hits);
                }
                (Side::Devil, Err(nearest)) => {
                    self.beyond.insert(nearest);
                    self.unseen += 1;
                }
            }
        }
    }

    /// What to draw on [`Ink::Paper`], from the bottom up.
    pub(super) fn shapes(&self) -> Vec<(Ink, Shape)> {
        let mut shapes = self.reach();
        shapes.extend(self.grid());
        shapes.extend(self.escape_line());
        shapes.extend(self.blocks());
        shapes.extend(self.flight());
        shapes
    }

    /// Her legal moves within her own layer, row by row.
    fn reach(&self) -> Vec<(Ink, Shape)> {
        let (frame, angel) = (&self.frame, self.position.angel());
        let [x, y, _] = self.position.rules().reach().map(|power| power as i32);
        let [first, last] = [[-x, y, 0], [x, -y, 0]].map(|step| frame.tile(angel.offset(step)).unwrap_or_else(|t| t));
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
        let lines = if self.frame.pixels >= ROOMY { self.frame.tiles } else { 0 };
        (0..lines).flat_map(|line| {
            let ([at, _], size) = (self.frame.corner([0, line]), SIZE.into());
            [Shape::Rect([at, 0.0], [1.0, size]), Shape::Rect([0.0, at], [size, 1.0])].map(|line| (Ink::Grid, line))
        })
    }

    /// She has escaped once she lands across it.
    fn escape_line(&self) -> Option<(Ink, Shape)> {
        let edge = f64::from(self.position.rules().escape?) - 0.5;
        let just_outside = |pixel: f32| pixel.clamp(-4.0, f32::from(SIZE) + 4.0) + 0.5;
        let corner = |(x, y): (f64, f64)| self.frame.point(x * edge, y * edge).map(just_outside);
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(corner);
        Some((Ink::Gold, Shape::Stroke(3.0, corners.into())))
    }

    /// A mark grows with its hits. In space it is faint unless it lies in her layer.
    fn blocks(&self) -> Vec<(Ink, Shape)> {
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
            shapes.push((if last == Some(Ok(tile)) { Ink::Devil } else { ink }, square(tile, part(hits))));
        }
        for &tile in &self.beyond {
            let ink = if last == Some(Err(tile)) { Ink::Devil } else { Ink::Faint };
            let centre = frame.corner(tile).map(|at| at + frame.pixels / 2.0);
            shapes.extend([(ink, Shape::Stroke(9.0, vec![centre])), (Ink::Paper, Shape::Stroke(5.0, vec![centre]))]);
        }
        shapes
    }

    /// The origin, her trail, and the angel in her halo.
    fn flight(&self) -> Vec<(Ink, Shape)> {
        let point = |cell: &Cell| self.frame.point(cell.x.into(), cell.y.into()).map(|pixel| pixel + 0.5);
        let (angel, size) = (point(&self.position.angel()), self.frame.pixels.max(16.0));
        let stops = self.path.iter().step_by(self.path.len().div_ceil(MOST_STOPS));
        let trail: Vec<_> = stops.map(point).chain([angel]).collect();
        let disc = |ink, part: f32, centre| (ink, Shape::Stroke(part * size, vec![centre]));
        let mut shapes = vec![(Ink::Angel, Shape::Stroke((size / 16.0).min(2.5) + 0.5, trail.clone()))];
        if self.frame.pixels >= ROOMY {
            shapes.extend(trail.iter().map(|&stop| disc(Ink::Angel, 0.22, stop)));
        }
        shapes.extend([disc(Ink::Angel, 0.46, trail[0]), disc(Ink::Paper, 0.28, trail[0])]);
        shapes.extend([disc(Ink::Gold, 0.92, angel), disc(Ink::Paper, 0.76, angel), disc(Ink::Angel, 0.62, angel)]);
        shapes
    }
}
