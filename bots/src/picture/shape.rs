//! What every kind of picture is made of. Lengths are in pixels, and y grows downwards.

/// An x and a y, or a width and a height.
pub(super) type Point = [f32; 2];

/// Shapes from the bottom up, each in its ink.
pub(super) type Shapes = Vec<(Ink, Shape)>;

/// The width of a letter, as a share of the size of its type. It is exact for a raster, and about right elsewhere.
pub(super) const LETTER_WIDTH: f32 = 0.56;

/// The colours of a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub(super) const ALL: [Ink; 8] =
        [Ink::Paper, Ink::Grid, Ink::Faint, Ink::Block, Ink::Reach, Ink::Angel, Ink::Devil, Ink::Gold];

    /// Red, green and blue, a byte each.
    pub(super) fn colour(self) -> u32 {
        [0xfdfbf5, 0xe9e3d5, 0xb9b2a4, 0x3a3541, 0xdce6f9, 0x2456c4, 0xbb3620, 0xd9a21b][self as usize]
    }
}

pub(super) enum Shape {
    /// The north-west corner, then the width and height; all whole pixels.
    Rect(Point, Point),
    /// A line of this width through the points, with round ends. One point makes a disc.
    Stroke(f32, Vec<Point>),
    Text(Text),
}

/// One line of words.
pub(super) struct Text {
    pub(super) words: String,
    /// A point of the baseline.
    pub(super) at: Point,
    pub(super) anchor: Anchor,
    pub(super) size: f32,
}

/// The part of a text that lies at its point.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Text {
    /// One whose digits are centred on the height of a point.
    pub(super) fn level_with([x, y]: Point, anchor: Anchor, size: f32, words: impl ToString) -> Text {
        Text { words: words.to_string(), at: [x, y + 0.36 * size], anchor, size }
    }

    pub(super) fn width(&self) -> f32 {
        self.words.chars().count() as f32 * self.size * LETTER_WIDTH
    }
}
