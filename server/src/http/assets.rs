//! Bodies that are the same for everyone: the browser's files and the API's descriptions. Each is compressed once.

use std::collections::HashMap;
use std::io::Write;
use std::sync::LazyLock;

use angel_protocol::Code;
use axum::body::Bytes;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY};
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::Answer;
use super::extract::Segment;

#[derive(rust_embed::Embed)]
#[folder = "web"]
pub(super) struct Files;

#[derive(Clone)]
pub(super) struct Asset {
    media: String,
    hash: String,
    plain: Bytes,
    gzipped: Bytes,
}

pub(super) async fn file(Segment(path): Segment, headers: HeaderMap) -> Answer<Response> {
    // By content, because a debug build reads the files from disk, where they can change.
    static ASSETS: LazyLock<Mutex<HashMap<[u8; 32], Asset>>> = LazyLock::new(Mutex::default);
    let file = Files::get(&path).ok_or_else(|| Code::NoSuchRoute.because("there is no such file"))?;
    let mut assets = ASSETS.lock();
    let asset = assets.entry(file.metadata.sha256_hash());
    Ok(asset.or_insert_with(|| Asset::new(file.metadata.mimetype(), file.data.to_vec())).answer(&headers))
}

impl Asset {
    pub(super) fn new(media: &str, body: Vec<u8>) -> Asset {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let gzipped = encoder.write_all(&body).and_then(|()| encoder.finish()).expect("writing to memory cannot fail");
        let hash = hex::encode(&Sha256::digest(&body)[..12]);
        Asset { media: media.into(), hash, plain: body.into(), gzipped: gzipped.into() }
    }

    /// The browser asks each time whether a file has changed, so an upgrade never leaves it with a mix of versions.
    pub(super) fn answer(&self, request: &HeaderMap) -> Response {
        let compress = accepts_gzip(request);
        let tag = format!("\"{}{}\"", self.hash, if compress { "-gzip" } else { "" });
        let is_known = items(request, IF_NONE_MATCH).any(|known| known == "*" || known.trim_start_matches("W/") == tag);
        let head = [(ETAG, tag.as_str()), (CACHE_CONTROL, "no-cache"), (VARY, "accept-encoding")];
        let media = [(CONTENT_TYPE, self.media.as_str())];
        if is_known {
            (StatusCode::NOT_MODIFIED, head).into_response()
        } else if compress {
            (head, media, [(CONTENT_ENCODING, "gzip")], self.gzipped.clone()).into_response()
        } else {
            (head, media, self.plain.clone()).into_response()
        }
    }
}

fn accepts_gzip(request: &HeaderMap) -> bool {
    items(request, ACCEPT_ENCODING).any(|item| {
        let (coding, weight) = item.split_once(';').unwrap_or((item, "q=1"));
        let is_refused = weight.trim().strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0));
        coding.trim().eq_ignore_ascii_case("gzip") && !is_refused
    })
}

/// The items of a header that is a list.
fn items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|list| list.to_str().ok())
        .flat_map(|list| list.split(','))
        .map(str::trim)
}
