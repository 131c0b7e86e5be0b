//! Exports. They are read in short pages, at the pace of the client, and hold no transaction while sending.
//! The body has nothing but records, so a failure is told by breaking the response off.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;

use angel_protocol::{Code, Refusal};
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Client, Query, Viewer};
use super::filter::{Filter, Naming};
use super::records::{self, Encoding, Parts};
use super::{Answer, Route, Routes};
use crate::archive::{Archive, PART_PLIES};
use crate::limits::{Limits, Place};
use crate::store::{Cursor, Direction, Log, MatchRow, Search};
use crate::{csv, time};

const PAGE_MATCHES: u32 = 100;

pub(super) fn routes(api: &mut Routes) {
    let route = Route::get("/export", "Every matching record, oldest first; a body that is broken off is not whole");
    api.add(
        route.query::<Filter>().query::<Naming>().query::<Choice>().gives(&["application/x-ndjson", "text/csv"]),
        export,
    );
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
    State(limits): State<Arc<Limits>>,
    archive: Archive,
    Client(address): Client,
    Viewer(viewer): Viewer,
    Query(filter): Query<Filter>,
    Query(naming): Query<Naming>,
    Query(Choice { format }): Query<Choice>,
) -> Answer<impl IntoResponse> {
    let places = (limits.exports.enter(())?, limits.exports_per_address.enter(address)?);
    let search = up_to_now(&archive, naming.apply(filter.search(viewer)?)).await?;
    let (media, file, header) = match format {
        Format::Jsonl => ("application/x-ndjson", "attachment; filename=angel-matches.jsonl", Vec::new()),
        Format::Csv => ("text/csv; charset=utf-8", "attachment; filename=angel-matches.csv", csv::match_header()),
        Format::PliesCsv => ("text/csv; charset=utf-8", "attachment; filename=angel-plies.csv", csv::ply_header()),
    };
    let export = Export {
        archive,
        search,
        format,
        next_page: NextPage::After(None),
        rows: VecDeque::new(),
        long_match: stream::empty().boxed(),
        damaged: 0,
        _places: places,
    };
    let parts = stream::try_unfold(export, async |mut export| {
        // An error makes hyper drop what it has not yet written, so that gets its turn first.
        tokio::task::yield_now().await;
        let part = export.next_part().await?;
        Ok::<_, Refusal>(part.map(|part| (part, export)))
    });
    let body = Body::from_stream(stream::iter([Ok(header)]).chain(parts));
    Ok(([(CONTENT_TYPE, media), (CONTENT_DISPOSITION, file)], body))
}

/// Ends a search at the match that is the newest now, or a busy server could keep it going for ever.
async fn up_to_now(archive: &Archive, mut search: Search) -> Result<Search, Refusal> {
    let now = time::date();
    let newest = archive.store.search(&search, Direction::NewestFirst, None, 1).await?.matches.pop();
    let end = newest.map_or(now, |newest| newest.summary.created_at.max(now));
    search.until = Some(search.until.map_or(end, |until| until.min(end)));
    Ok(search)
}

struct Export {
    archive: Archive,
    search: Search,
    format: Format,
    next_page: NextPage,
    /// What is left of the present page.
    rows: VecDeque<MatchRow>,
    /// What is left of the present match, if it is too long for one part.
    long_match: Parts,
    /// A damaged match is passed over, so that the others can be saved, and fails the export at its end.
    damaged: usize,
    _places: (Place<()>, Place<IpAddr>),
}

enum NextPage {
    After(Option<Cursor>),
    None,
}

impl Export {
    async fn next_part(&mut self) -> Result<Option<Vec<u8>>, Refusal> {
        if let Some(part) = self.long_match.next().await {
            return part.map(Some);
        }
        while self.rows.is_empty() {
            match self.next_page {
                NextPage::After(cursor) => self.read_page(cursor).await?,
                NextPage::None if self.damaged == 0 => return Ok(None),
                NextPage::None => return Err(Code::Damaged.because("a match was left out")),
            }
        }
        let part = match self.format {
            Format::Csv => self.summaries().await?,
            Format::Jsonl => self.records(Encoding::Json).await?,
            Format::PliesCsv => self.records(Encoding::PliesCsv).await?,
        };
        Ok(Some(part))
    }

    async fn read_page(&mut self, after: Option<Cursor>) -> Result<(), Refusal> {
        let page = self.archive.store.search(&self.search, Direction::OldestFirst, after, PAGE_MATCHES).await?;
        self.rows = page.matches.into();
        self.damaged += page.damaged;
        self.next_page = if page.next.is_some() { NextPage::After(page.next) } else { NextPage::None };
        Ok(())
    }

    async fn summaries(&mut self) -> Result<Vec<u8>, Refusal> {
        let rows = std::mem::take(&mut self.rows);
        let encode = move |_: &_| {
            let mut part = Vec::new();
            csv::append_matches(&mut part, rows.iter().map(|row| &row.summary));
            part
        };
        self.archive.run(encode).await
    }

    /// The next few short matches. If the next match is long, this only begins it.
    async fn records(&mut self, encoding: Encoding) -> Result<Vec<u8>, Refusal> {
        if let Some(row) = self.rows.pop_front_if(|row| row.summary.plies > PART_PLIES) {
            match records::in_parts(&self.archive, row, encoding).await {
                Ok(parts) => self.long_match = parts.fuse().boxed(),
                Err(refusal) if refusal.code == Code::Damaged => self.damaged += 1,
                // The host has deleted it since its page was read.
                Err(refusal) if refusal.code == Code::NoSuchMatch => {}
                Err(refusal) => return Err(refusal),
            }
            return Ok(Vec::new());
        }
        let mut rows = Vec::new();
        let mut plies = 0;
        while let Some(row) = self.rows.pop_front_if(|row| plies < PART_PLIES && row.summary.plies <= PART_PLIES) {
            plies += row.summary.plies;
            rows.push(row);
        }
        let logs = self.archive.store.logs(rows).await?;
        let (part, damaged) = self.archive.run(move |_| encode(&logs, encoding)).await?;
        self.damaged += damaged;
        Ok(part)
    }
}

/// The matches that could be read, and the count of those that could not.
fn encode(logs: &[Log], encoding: Encoding) -> (Vec<u8>, usize) {
    let mut part = Vec::new();
    let mut damaged = 0;
    for log in logs {
        match log.replay() {
            Ok(game) => records::append_whole(&mut part, &game, encoding),
            Err(error) => {
                tracing::error!("{error}");
                damaged += 1;
            }
        }
    }
    (part, damaged)
}
