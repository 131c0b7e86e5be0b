//! Scenes as a GIF. A pixel is one ink laid over another in quarters, so that edges are smooth and
//! the 256 colours are known in advance: `under << 5 | over << 2 | (quarters - 1)`.

use std::ops::Range;

use gif::{Encoder, EncodingError, Frame, Repeat};

use super::frame::SIZE;
use super::scene::{Ink, Shape};

const WIDTH: usize = SIZE as usize;

/// One frame for each of `count` scenes, played in a loop that rests on the last.
pub(super) fn encode(count: usize, scenes: impl Iterator<Item = Vec<(Ink, Shape)>>) -> Result<Vec<u8>, EncodingError> {
    let mut encoder = Encoder::new(Vec::new(), SIZE, SIZE, &palette())?;
    if count > 1 {
        encoder.set_repeat(Repeat::Infinite)?;
    }
    let mut shown: Option<Canvas> = None;
    for (nth, shapes) in scenes.enumerate() {
        let canvas = Canvas::of(&shapes);
        let [rows, columns] = shown.map_or([0..WIDTH, 0..WIDTH], |shown| canvas.changes(&shown));
        let pixels: Vec<_> = rows.clone().map(|row| &canvas.row(row)[columns.clone()]).collect();
        let mut frame = Frame::from_indexed_pixels(columns.len() as u16, rows.len() as u16, pixels.concat(), None);
        frame.left = columns.start as u16;
        frame.top = rows.start as u16;
        // In hundredths of a second.
        frame.delay = if nth + 1 == count { 300 } else { (1500 / count).clamp(8, 50) as u16 };
        encoder.write_frame(&frame)?;
        shown = Some(canvas);
    }
    encoder.into_inner()
}

fn palette() -> Vec<u8> {
    let colour = |pixel: usize| {
        let (under, over, quarters) = (Ink::COLOURS[pixel >> 5], Ink::COLOURS[pixel >> 2 & 7], pixel as u32 % 4 + 1);
        [16, 8, 0].map(|shift| (((under >> shift & 255) * (4 - quarters) + (over >> shift & 255) * quarters) / 4) as u8)
    };
    (0..256).flat_map(colour).collect()
}

fn solid(ink: Ink) -> u8 {
    (ink as u8) << 2 | 3
}

/// The pixels whose centres lie between two coordinates.
fn between(from: f32, to: f32) -> Range<usize> {
    let pixel = |at: f32| (at.round() as usize).min(WIDTH);
    pixel(from)..pixel(to)
}

struct Canvas(Vec<u8>);

impl Canvas {
    fn of(shapes: &[(Ink, Shape)]) -> Canvas {
        let mut canvas = Canvas(vec![solid(Ink::Paper); WIDTH * WIDTH]);
        for (ink, shape) in shapes {
            match shape {
                &Shape::Rect([x, y], [width, height]) => {
                    let columns = between(x, x + width);
                    between(y, y + height).for_each(|row| canvas.0[row * WIDTH..][columns.clone()].fill(solid(*ink)));
                }
                Shape::Stroke(width, points) => {
                    let ends = points.iter().skip(usize::from(points.len() > 1));
                    points.iter().zip(ends).for_each(|(&from, &to)| canvas.segment(*ink, width / 2.0, from, to));
                }
            }
        }
        canvas
    }

    fn segment(&mut self, ink: Ink, radius: f32, [x, y]: [f32; 2], to: [f32; 2]) {
        let (dx, dy, rim) = (to[0] - x, to[1] - y, radius + 0.5);
        let length_squared = (dx * dx + dy * dy).max(f32::EPSILON);
        for row in between(y.min(to[1]) - rim, y.max(to[1]) + rim) {
            let down = row as f32 + 0.5 - y;
            // Only the stretch that passes near this row can touch it.
            let along =
                if dy == 0.0 { [0.0, 1.0] } else { [down - rim, down + rim].map(|at| (at / dy).clamp(0.0, 1.0)) };
            let [a, b] = along.map(|part| x + part * dx);
            for column in between(a.min(b) - rim, a.max(b) + rim) {
                let across = column as f32 + 0.5 - x;
                let nearest = ((across * dx + down * dy) / length_squared).clamp(0.0, 1.0);
                let distance = ((across - nearest * dx).powi(2) + (down - nearest * dy).powi(2)).sqrt();
                self.blend(row * WIDTH + column, ink, ((rim - distance) * 4.0 + 0.5) as u8);
            }
        }
    }

    fn blend(&mut self, at: usize, ink: Ink, quarters: u8) {
        let old = self.0[at];
        let (under, over, covered) = (old >> 5, old >> 2 & 7, old % 4 + 1);
        let laid_on = |under: u8| under << 5 | (ink as u8) << 2 | (quarters - 1);
        self.0[at] = match quarters {
            0 => old,
            4.. => solid(ink),
            _ if over == ink as u8 => old.max(laid_on(under)),
            _ => laid_on(if covered >= 2 { over } else { under }),
        };
    }

    fn row(&self, row: usize) -> &[u8] {
        &self.0[row * WIDTH..][..WIDTH]
    }

    /// The rows and columns that hold every difference; at least one pixel.
    fn changes(&self, before: &Canvas) -> [Range<usize>; 2] {
        let span = |differs: &dyn Fn(&usize) -> bool| {
            (0..WIDTH).find(differs).unwrap_or(0)..(0..WIDTH).rfind(differs).unwrap_or(0) + 1
        };
        let rows = span(&|&row| self.row(row) != before.row(row));
        let columns =
            span(&|&column| rows.clone().any(|row| self.0[row * WIDTH + column] != before.0[row * WIDTH + column]));
        [rows, columns]
    }
}
