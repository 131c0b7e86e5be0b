//! Pictures of positions and matches. The work and the size are bounded, however long the match.
//!
//! ```
//! use angel_bots::picture::{Figure, Style};
//! use angel_protocol::{Cell, Position};
//!
//! let position = Position::after("sprint".parse()?, &[Cell::new(7, 0), Cell::new(1, 1)])?;
//! let mut style = Style::default();
//! style.numbers = true;
//! assert!(Figure::of_position(&position, &style)?.tikz().starts_with("\\begin{tikzpicture}"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `frame` chooses what is in view, `scene` turns a position into shapes, and `figure` puts words around them.
//! Then `svg`, `tikz` and `raster` only draw shapes.

mod canvas;
mod figure;
mod frame;
mod raster;
mod scene;
mod shape;
mod svg;
#[cfg(test)]
mod tests;
mod tikz;

use angel_protocol::{BadSetup, Cell, Record};

use crate::Meter;
pub use figure::Figure;
use scene::Playback;

/// An animation has at most this many frames after the first.
const MOST_STEPS: usize = 200;

/// What a figure shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// Two opposite corners of the view. Without them it takes in her flight, and what is near it.
    pub crop: Option<[Cell; 2]>,
    /// The coordinates, along the left and the bottom.
    pub axes: bool,
    /// The round of each block, and of each of her stops.
    pub numbers: bool,
    /// The players of a match, above the board.
    pub names: bool,
    /// The game and how it stands, below the board.
    pub caption: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style { crop: None, axes: false, numbers: false, names: true, caption: true }
    }
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CannotDraw {
    /// The match starts from a set-up that cannot be played.
    #[error(transparent)]
    BadSetup(#[from] BadSetup),
    /// Numbers would not fit in the cells.
    #[error("the cells are too small for move numbers; crop the view to at most {0} cells across")]
    TooSmall(u32),
}

/// The whole match as an animated GIF. Once `meter` is called off, it draws no more frames.
pub fn animation(record: &Record, meter: &Meter) -> Result<Vec<u8>, CannotDraw> {
    let plies = record.moves.len();
    let step = plies.div_ceil(MOST_STEPS).max(1);
    let shown: Vec<usize> = (0..plies).step_by(step).chain([plies]).collect();
    film(record, &shown, meter)
}

/// The last position as a GIF of one frame, for the previews of links, which take no SVG.
pub fn still(record: &Record) -> Result<Vec<u8>, CannotDraw> {
    film(record, &[record.moves.len()], &Meter::default())
}

fn film(record: &Record, plies: &[usize], meter: &Meter) -> Result<Vec<u8>, CannotDraw> {
    let mut playback = Playback::new(record.summary.start()?, &record.moves, None);
    let size = playback.frame.size;
    let scenes = plies.iter().take_while(|_| !meter.is_called_off()).map(|&ply| {
        playback.advance(ply);
        playback.shapes()
    });
    Ok(raster::gif(size, plies.len(), scenes).expect("every frame lies within the picture, and memory takes any write"))
}
