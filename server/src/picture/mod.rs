//! Pictures of a match. `frame` chooses what is in view, `scene` turns a position into shapes, and
//! `vector` and `raster` draw them. The record is trusted, and the work and the size are bounded.

mod frame;
mod raster;
mod scene;
#[cfg(test)]
mod tests;
mod vector;

use angel_bots::Meter;
use angel_protocol::Record;

use scene::Playback;

/// An animation has at most this many frames after the first.
const MOST_STEPS: usize = 200;

/// The position before a ply, or the last one if there is no such ply.
pub(crate) fn svg(record: &Record, ply: u32) -> String {
    let moves = record.moves.get(..ply as usize).unwrap_or(&record.moves);
    let mut playback = Playback::new(record.summary.rules, moves);
    playback.advance(moves.len());
    vector::draw(record, &playback)
}

/// The whole match, animated. Once `meter` is called off, it draws no more frames.
pub(crate) fn gif(record: &Record, meter: &Meter) -> Vec<u8> {
    let plies = record.moves.len();
    let step = plies.div_ceil(MOST_STEPS).max(1);
    let shown: Vec<usize> = (0..plies).step_by(step).chain([plies]).collect();
    film(record, &shown, meter)
}

/// The last position as a GIF of one frame, for the previews of links, which take no SVG.
pub(crate) fn still(record: &Record) -> Vec<u8> {
    film(record, &[record.moves.len()], &Meter::default())
}

fn film(record: &Record, plies: &[usize], meter: &Meter) -> Vec<u8> {
    let mut playback = Playback::new(record.summary.rules, &record.moves);
    let scenes = plies.iter().take_while(|_| !meter.is_called_off()).map(|&ply| {
        playback.advance(ply);
        playback.shapes()
    });
    raster::encode(plies.len(), scenes).expect("every frame lies within the picture, and writing to memory cannot fail")
}
