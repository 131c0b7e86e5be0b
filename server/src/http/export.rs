//! Exports. They are read in short pages, at the pace of the client, and hold no transaction while sending.
//! The body has nothing but records, so a failure is told by breaking the response off.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;

use angel_protocol::{Code, Record, Refusal, Status};
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Client, Query, Viewer};
use super::filter::Filter;
use super::{Answer, Route, Routes, Shared};
use crate::app::App;
use crate::fair::Owner;
use crate::limits::Place;
use crate::memory::BYTES_PER_PLY;
use crate::store::{Cursor, Direction, MatchRow, Search};
use crate::{table, time};

const PAGE_MATCHES: u32 = 100;
/// A piece of the body ends with the match that takes it past this many plies.
const PIECE_PLIES: u32 = 10_000;

pub(super) fn routes(api: &mut Routes) {
    let route = Route::get("/export", "Every matching record, oldest first; a body that is broken off is not whole");
    api.add(route.query::<Filter>().query::<Choice>().gives(&["application/x-ndjson", "text/csv"]), export);
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    #[serde(default)]
    format: Format,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum Format {
    /// JSON Lines, a record a line.
    #[default]
    Jsonl,
    /// CSV, a row a match.
    Csv,
    /// CSV, a row a ply.
    PliesCsv,
}

async fn export(
    State(app): Shared,
    Client(address): Client,
    Viewer(viewer): Viewer,
    Query(filter): Query<Filter>,
    Query(Choice { format }): Query<Choice>,
) -> Answer<impl IntoResponse> {
    let places = (app.limits.exports.enter(())?, app.limits.exports_per_address.enter(address)?);
    let mut search = filter.search(viewer)?;
    // It ends at the match that is the newest now, or a busy server could keep it going for ever.
    let newest = app.store.search(&search, Direction::NewestFirst, None, 1).await?.matches.pop();
    let end = newest.map_or(time::date(), |newest| newest.summary.created_at.max(time::date()));
    search.until = Some(search.until.map_or(end, |until| until.min(end)));
    let export = Export {
        app,
        owner: Owner::Address(address),
        search,
        format,
        rows: VecDeque::new(),
        next: Some(None),
        damaged: 0,
        _places: places,
    };
    let (media, file, header) = match format {
        Format::Jsonl => ("application/x-ndjson", "attachment; filename=angel-matches.jsonl", Vec::new()),
        Format::Csv => ("text/csv; charset=utf-8", "attachment; filename=angel-matches.csv", table::match_header()),
        Format::PliesCsv => ("text/csv; charset=utf-8", "attachment; filename=angel-plies.csv", table::ply_header()),
    };
    let pieces = stream::try_unfold(export, async |mut export| {
        // An error makes hyper drop what it has not yet written, so that gets its turn first.
        tokio::task::yield_now().await;
        Ok::<_, Refusal>(export.piece().await?.map(|piece| (piece, export)))
    });
    Ok((
        [(CONTENT_TYPE, media), (CONTENT_DISPOSITION, file)],
        Body::from_stream(stream::iter([Ok(header)]).chain(pieces)),
    ))
}

struct Export {
    app: Arc<App>,
    owner: Owner,
    search: Search,
    format: Format,
    /// What is left of the present page.
    rows: VecDeque<MatchRow>,
    /// Where the next page starts, if there is one.
    next: Option<Option<Cursor>>,
    damaged: usize,
    _places: (Place<()>, Place<IpAddr>),
}

impl Export {
    /// A damaged match is passed over, so that the others can be saved, and fails the export at its end.
    async fn piece(&mut self) -> Result<Option<Vec<u8>>, Refusal> {
        while self.rows.is_empty() {
            let Some(after) = self.next else {
                return if self.damaged == 0 { Ok(None) } else { Err(Code::Damaged.because("a match was left out")) };
            };
            let page = self.app.store.search(&self.search, Direction::OldestFirst, after, PAGE_MATCHES).await?;
            (self.rows, self.next) = (page.matches.into(), page.next.map(Some));
            self.damaged += page.damaged;
        }
        let (format, app) = (self.format, &self.app);
        let (piece, damaged) = if let Format::Csv = format {
            let summaries: Vec<_> = self.rows.drain(..).map(|row| row.summary).collect();
            let mut piece = Vec::new();
            summaries.iter().for_each(|summary| table::append_match(&mut piece, summary));
            (piece, 0)
        } else if let Some(row) = self.rows.pop_front_if(|row| row.summary.status != Status::Ended) {
            match super::history::with_record(app, row.summary.id, self.owner, &app.pools.readers, move |record, _| {
                encode(format, [Ok(record)])
            })
            .await
            {
                Err(Refusal { code: Code::Damaged, .. }) => (Vec::new(), 1),
                encoded => encoded?,
            }
        } else {
            let (mut rows, mut plies) = (Vec::new(), 0);
            while let Some(row) =
                self.rows.pop_front_if(|row| row.summary.status == Status::Ended && plies < PIECE_PLIES)
            {
                plies += row.summary.plies;
                rows.push(row);
            }
            let _share = app
                .memory
                .for_reading(self.owner, plies.saturating_sub(2 * PIECE_PLIES) as usize * BYTES_PER_PLY)
                .await;
            let logs = app.store.logs(rows).await?;
            app.pools
                .readers
                .run(self.owner, move |_| encode(format, logs.iter().map(|log| Ok(log.replay()?.record()))))
                .await?
        };
        self.damaged += damaged;
        Ok(Some(piece))
    }
}

/// The records that could be read, and the count of those that could not.
fn encode(format: Format, records: impl IntoIterator<Item = Result<Record, Refusal>>) -> (Vec<u8>, usize) {
    let (mut piece, mut damaged) = (Vec::new(), 0);
    for record in records {
        match (record, format) {
            (Err(_), _) => damaged += 1,
            (Ok(record), Format::PliesCsv) => table::append_plies(&mut piece, &record, 0..record.moves.len()),
            (Ok(record), _) => {
                serde_json::to_writer(&mut piece, &record).expect("a record is plain data");
                piece.push(b'\n');
            }
        }
    }
    (piece, damaged)
}
