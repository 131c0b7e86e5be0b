//! Long work for a request: it waits its address's turn, holds its memory, and stops when the request is gone.

use std::net::IpAddr;
use std::sync::Arc;

use angel_bots::Meter;
use angel_protocol::{Code, Match, Record, Refusal, Summary};
use axum::extract::FromRequestParts;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::extract::Client;
use super::{Answer, Failure, Services};
use crate::archive::Archive;
use crate::fair::Permit;
use crate::limits::Limits;

pub(super) const JSON: &str = "application/json";

/// One request's use of the pool for analysis.
pub(super) struct Worker {
    pub(super) archive: Archive,
    limits: Arc<Limits>,
    address: IpAddr,
}

/// The match that is worked on.
pub(super) struct Subject {
    pub(super) record: Record,
    /// The chance of the match's house bots.
    pub(super) seed: u64,
    /// It is called off when the request is given up.
    pub(super) meter: Meter,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Moment {
    /// The position before this ply; by default the last position.
    pub(super) ply: Option<u32>,
}

struct CallOffOnDrop(Meter);

impl FromRequestParts<Services> for Worker {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Answer<Worker> {
        let Client(address) = Client::from_request_parts(parts, services).await?;
        let archive = Archive::from_request_parts(parts, services).await?.on(services.pools.analyses.clone());
        Ok(Worker { archive, limits: services.limits.clone(), address })
    }
}

impl Worker {
    /// For work that takes a good part of a second.
    pub(super) fn rationed(self) -> Result<Worker, Refusal> {
        self.limits.analyses.take(self.address)?;
        Ok(self)
    }

    /// Answers with what `work` makes, in at most so many bytes of memory.
    pub(super) async fn answer(
        self,
        media: &'static str,
        memory: usize,
        work: impl FnOnce(Meter) -> Vec<u8> + Send + 'static,
    ) -> Answer<Response> {
        let (body, permit) = self.compute(memory, work).await?;
        Ok(respond(media, body, permit))
    }

    /// What `work` makes, with the permit for its memory.
    pub(super) async fn compute<T: Send + 'static>(
        &self,
        memory: usize,
        work: impl FnOnce(Meter) -> T + Send + 'static,
    ) -> Result<(T, Permit), Refusal> {
        let _place = self.limits.analyses_per_address.enter(self.address)?;
        let meter = Meter::default();
        let _on_exit = CallOffOnDrop(meter.clone());
        self.archive.with_memory(memory, move || work(meter)).await
    }

    /// Answers with what `work` makes of a match.
    pub(super) async fn answer_about(
        self,
        id: Uuid,
        media: &'static str,
        work: impl FnOnce(Subject) -> Result<Vec<u8>, Refusal> + Send + 'static,
    ) -> Answer<Response> {
        let _place = self.limits.analyses_per_address.enter(self.address)?;
        let row = self.archive.find(id).await?;
        let seed = row.terms.seed;
        let meter = Meter::default();
        let _on_exit = CallOffOnDrop(meter.clone());
        let job = move |game: &Match| work(Subject { record: game.record(), seed, meter });
        let (body, permit) = self.archive.with_match(row, job).await?;
        Ok(respond(media, body?, permit))
    }
}

impl Moment {
    pub(super) fn within(&self, summary: &Summary) -> Result<u32, Refusal> {
        let plies = summary.plies;
        let ply = self.ply.unwrap_or(plies);
        if ply > plies {
            return Err(Code::BadMessage.because(format!("ply: the match has {plies} plies")));
        }
        Ok(ply)
    }
}

impl Drop for CallOffOnDrop {
    fn drop(&mut self) {
        self.0.call_off();
    }
}

fn respond(media: &'static str, body: Vec<u8>, mut permit: Permit) -> Response {
    permit.shrink_to(body.capacity());
    ([(CONTENT_TYPE, media)], permit.cover(body)).into_response()
}

pub(super) fn encode(answer: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(answer).expect("an answer is plain data")
}

/// Advice is given only where it cannot decide a result that counts.
pub(super) fn allow_advice(summary: &Summary) -> Result<(), Refusal> {
    if summary.bars_advice() {
        let why = format!("match {} is still being played, and counts; ask again when it has ended", summary.id);
        return Err(Code::WrongStage.because(why));
    }
    Ok(())
}
