//! Canvases as GIF and PNG.

use gif::{Encoder, EncodingError, Frame, Repeat};

use super::Figure;
use super::canvas::{Canvas, palette};
use super::shape::{Point, Shapes};

/// A PNG has so many pixels along each pixel of its figure, which is sharp enough to print.
const PNG_SCALE: f32 = 2.0;

impl Figure {
    /// It has twice the SVG's width in pixels. Its type has the Latin letters, and draws `?` for any other.
    pub fn png(&self) -> Vec<u8> {
        let mut canvas = Canvas::new(self.size, self.corner, PNG_SCALE);
        canvas.draw_within(self.board_size, &self.board);
        canvas.draw(&self.surround);
        encode_png(&canvas).expect("the pixels fit the header, and memory takes any write")
    }
}

fn encode_png(canvas: &Canvas) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, canvas.width as u32, canvas.height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette());
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&canvas.pixels)?;
    writer.finish()?;
    Ok(bytes)
}

/// One frame for each of `count` scenes, played in a loop that rests on the last.
pub(super) fn gif(size: Point, count: usize, scenes: impl Iterator<Item = Shapes>) -> Result<Vec<u8>, EncodingError> {
    let mut encoder = Encoder::new(Vec::new(), size[0] as u16, size[1] as u16, &palette())?;
    if count > 1 {
        encoder.set_repeat(Repeat::Infinite)?;
    }
    let mut shown: Option<Canvas> = None;
    for (nth, shapes) in scenes.enumerate() {
        let mut canvas = Canvas::new(size, [0.0, 0.0], 1.0);
        canvas.draw(&shapes);
        let [rows, columns] = shown.map_or([0..canvas.height, 0..canvas.width], |shown| canvas.changes(&shown));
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
