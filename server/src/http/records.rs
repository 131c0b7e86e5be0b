//! A match's record as a body. A long one is checked whole and then sent in parts, each read when the client
//! has taken the one before, so that a client who does not read holds little memory.

use angel_protocol::{Match, Ply, Record, Refusal};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, future};
use serde::Serialize;

use crate::archive::{Archive, PART_PLIES, plies_of};
use crate::csv;
use crate::store::MatchRow;

/// How a record with no plies ends, but for what the host did.
const NO_PLIES: &str = r#""moves":[],"times":[]"#;

pub(super) type Parts = BoxStream<'static, Result<Vec<u8>, Refusal>>;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    /// One line.
    Json,
    PliesCsv,
}

pub(super) fn append_whole(out: &mut Vec<u8>, game: &Match, encoding: Encoding) {
    match encoding {
        Encoding::Json => {
            append_json(out, &game.record());
            out.push(b'\n');
        }
        Encoding::PliesCsv => csv::append_plies(out, game.summary(), plies_of(game)),
    }
}

/// The same bytes as [`append_whole`] gives. It fails before the first if the match is damaged.
pub(super) async fn in_parts(archive: &Archive, mut row: MatchRow, encoding: Encoding) -> Result<Parts, Refusal> {
    let without_plies = |game: &Match| {
        let mut record = game.record();
        record.moves = Vec::new();
        record.times = Vec::new();
        record
    };
    let (outline, _): (Record, _) = archive.with_match(row.clone(), without_plies).await?;
    // A match that is being played is sent as it stood when it was checked.
    row.summary = outline.summary.clone();
    Ok(match encoding {
        Encoding::PliesCsv => {
            let summary = outline.summary;
            each_part(archive, &row, move |out, plies| csv::append_plies(out, &summary, plies))
        }
        Encoding::Json => {
            let text = serde_json::to_string(&outline).expect("a record is plain data");
            let (head, tail) = text.rsplit_once(NO_PLIES).expect("a record's moves and times stand together");
            let sections = [
                constant(format!(r#"{head}"moves":["#)),
                each_part(archive, &row, |out, plies| append_items(out, plies, |ply| ply.at)),
                constant(r#"],"times":["#.into()),
                each_part(archive, &row, |out, plies| append_items(out, plies, |ply| ply.timing)),
                constant(format!("]{tail}\n")),
            ];
            stream::iter(sections).flatten().boxed()
        }
    })
}

fn constant(text: String) -> Parts {
    stream::once(future::ok(text.into_bytes())).boxed()
}

fn each_part(
    archive: &Archive,
    row: &MatchRow,
    encode: impl Fn(&mut Vec<u8>, Vec<Ply>) + Clone + Send + 'static,
) -> Parts {
    let starts = (0..row.summary.plies).step_by(PART_PLIES as usize);
    let source = (archive.clone(), row.clone(), encode);
    let read = move |start: u32| {
        let (archive, row, encode) = source.clone();
        async move {
            let plies = archive.store.plies(&row, start..start + PART_PLIES).await?;
            let job = move |_: &_| {
                let mut part = Vec::new();
                encode(&mut part, plies);
                part
            };
            archive.run(job).await
        }
    };
    stream::iter(starts).then(read).boxed()
}

/// Goes on with a JSON list that has an item for each ply.
fn append_items<T: Serialize>(out: &mut Vec<u8>, plies: Vec<Ply>, item: fn(Ply) -> T) {
    for ply in plies {
        if ply.number > 0 {
            out.push(b',');
        }
        append_json(out, &item(ply));
    }
}

fn append_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("a record is plain data");
}
