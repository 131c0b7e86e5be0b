//! Shapes as pixels. A pixel is one ink laid over another in quarters, so that edges are smooth and
//! the 256 colours are known in advance: `under << 5 | over << 2 | (quarters - 1)`.

use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, RasterizedChar, get_raster};

use super::shape::{Anchor, Ink, LETTER_WIDTH, Point, Shape, Text};

/// How far down a glyph its baseline is, as a share of its height.
const BASELINE: f32 = 0.76;
/// A pixel of a letter averages so many points across, and so many down.
const SAMPLES: usize = 3;

/// The red, green and blue of each pixel's value.
pub(super) fn palette() -> Vec<u8> {
    let colour = |pixel: usize| {
        let [under, over] = [pixel >> 5, pixel >> 2 & 7].map(|ink| Ink::ALL[ink].colour());
        let quarters = pixel as u32 % 4 + 1;
        [16, 8, 0].map(|shift| (((under >> shift & 255) * (4 - quarters) + (over >> shift & 255) * quarters) / 4) as u8)
    };
    (0..256).flat_map(colour).collect()
}

fn solid(ink: Ink) -> u8 {
    (ink as u8) << 2 | 3
}

pub(super) struct Canvas {
    pub(super) pixels: Vec<u8>,
    pub(super) width: usize,
    pub(super) height: usize,
    /// Where the shapes are measured from, and how much they are then enlarged.
    origin: Point,
    scale: f32,
    /// The columns and the rows that may be drawn on.
    clip: [Range<usize>; 2],
}

impl Canvas {
    pub(super) fn new(size: Point, origin: Point, scale: f32) -> Canvas {
        let [width, height] = size.map(|length| (length * scale) as usize);
        let pixels = vec![solid(Ink::Paper); width * height];
        Canvas { pixels, width, height, origin, scale, clip: [0..width, 0..height] }
    }

    pub(super) fn draw(&mut self, shapes: &[(Ink, Shape)]) {
        for (ink, shape) in shapes {
            match shape {
                &Shape::Rect(corner, size) => {
                    let [columns, rows] = self.area(corner, size);
                    rows.for_each(|row| self.pixels[row * self.width..][columns.clone()].fill(solid(*ink)));
                }
                Shape::Stroke(width, points) => {
                    let ends = points.iter().skip(usize::from(points.len() > 1));
                    for (&from, &to) in points.iter().zip(ends) {
                        self.segment(*ink, width * self.scale / 2.0, self.place(from), self.place(to));
                    }
                }
                Shape::Text(text) => self.write(*ink, text),
            }
        }
    }

    /// Draws only in the rectangle that runs from the origin to a corner.
    pub(super) fn draw_within(&mut self, corner: Point, shapes: &[(Ink, Shape)]) {
        self.clip = self.area([0.0, 0.0], corner);
        self.draw(shapes);
        self.clip = [0..self.width, 0..self.height];
    }

    fn place(&self, point: Point) -> Point {
        [0, 1].map(|axis| (self.origin[axis] + point[axis]) * self.scale)
    }

    /// The columns and the rows of a shape's rectangle.
    fn area(&self, corner: Point, size: Point) -> [Range<usize>; 2] {
        let from = self.place(corner);
        [0, 1].map(|axis| self.between(axis, from[axis], from[axis] + size[axis] * self.scale))
    }

    /// The pixels whose centres lie between two coordinates, along x (0) or y (1).
    fn between(&self, axis: usize, from: f32, to: f32) -> Range<usize> {
        let pixel = |at: f32| (at.round() as usize).clamp(self.clip[axis].start, self.clip[axis].end);
        pixel(from)..pixel(to)
    }

    fn segment(&mut self, ink: Ink, radius: f32, [x, y]: Point, to: Point) {
        let (dx, dy, rim) = (to[0] - x, to[1] - y, radius + 0.5);
        let length_squared = (dx * dx + dy * dy).max(f32::EPSILON);
        for row in self.between(1, y.min(to[1]) - rim, y.max(to[1]) + rim) {
            let down = row as f32 + 0.5 - y;
            // Only the stretch that passes near this row can touch it.
            let along =
                if dy == 0.0 { [0.0, 1.0] } else { [down - rim, down + rim].map(|at| (at / dy).clamp(0.0, 1.0)) };
            let [a, b] = along.map(|part| x + part * dx);
            for column in self.between(0, a.min(b) - rim, a.max(b) + rim) {
                let across = column as f32 + 0.5 - x;
                let nearest = ((across * dx + down * dy) / length_squared).clamp(0.0, 1.0);
                let distance = ((across - nearest * dx).powi(2) + (down - nearest * dy).powi(2)).sqrt();
                self.blend(row, column, ink, rim - distance);
            }
        }
    }

    fn write(&mut self, ink: Ink, text: &Text) {
        let before_anchor = match text.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => text.width() / 2.0,
            Anchor::End => text.width(),
        };
        let [left, baseline] = self.place([text.at[0] - before_anchor, text.at[1]]);
        let advance = text.size * LETTER_WIDTH * self.scale;
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size32);
        for (nth, glyph) in text.words.chars().filter_map(|letter| glyph(letter).or(glyph('?'))).enumerate() {
            let zoom = advance / glyph.width() as f32;
            let top = baseline - BASELINE * zoom * glyph.height() as f32;
            self.letter(ink, &glyph, [left + nth as f32 * advance, top], zoom);
        }
    }

    fn letter(&mut self, ink: Ink, glyph: &RasterizedChar, [left, top]: Point, zoom: f32) {
        let samples = |pixel: usize, start: f32| {
            (0..SAMPLES).map(move |nth| ((pixel as f32 + (nth as f32 + 0.5) / SAMPLES as f32 - start) / zoom) as usize)
        };
        for row in self.between(1, top, top + zoom * glyph.height() as f32) {
            for column in self.between(0, left, left + zoom * glyph.width() as f32) {
                let greys =
                    samples(row, top).flat_map(|y| samples(column, left).filter_map(move |x| glyph.pixel(x, y)));
                let cover = greys.map(f32::from).sum::<f32>() / (255 * SAMPLES * SAMPLES) as f32;
                self.blend(row, column, ink, cover);
            }
        }
    }

    /// Lays an ink over so much of a pixel.
    fn blend(&mut self, row: usize, column: usize, ink: Ink, cover: f32) {
        let quarters = (cover * 4.0 + 0.5) as u8;
        let pixel = &mut self.pixels[row * self.width + column];
        let old = *pixel;
        let (under, over, covered) = (old >> 5, old >> 2 & 7, old % 4 + 1);
        let laid_on = |under: u8| under << 5 | (ink as u8) << 2 | (quarters - 1);
        *pixel = match quarters {
            0 => old,
            4.. => solid(ink),
            _ if over == ink as u8 => old.max(laid_on(under)),
            _ => laid_on(if covered >= 2 { over } else { under }),
        };
    }

    pub(super) fn row(&self, row: usize) -> &[u8] {
        &self.pixels[row * self.width..][..self.width]
    }

    /// The rows and columns that hold every difference; at least one pixel.
    pub(super) fn changes(&self, before: &Canvas) -> [Range<usize>; 2] {
        let span = |length: usize, differs: &dyn Fn(&usize) -> bool| {
            (0..length).find(differs).unwrap_or(0)..(0..length).rfind(differs).unwrap_or(0) + 1
        };
        let rows = span(self.height, &|&row| self.row(row) != before.row(row));
        let columns =
            span(self.width, &|&column| rows.clone().any(|row| self.row(row)[column] != before.row(row)[column]));
        [rows, columns]
    }
}
