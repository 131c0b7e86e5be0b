//! The requests of one connection that wait to be served.

use std::collections::VecDeque;
use std::time::Duration;

use angel_protocol::Refusal;
use angel_protocol::request::{self, Move, Request, RequestId};
use serde::Deserialize;
use tokio_tungstenite::tungstenite::Utf8Bytes;
use uuid::Uuid;

/// A longer message is decoded on a pool. Only an opening makes an honest one so long.
const SHORT_BYTES: usize = 1024;
/// When this much waits, the connection is not read.
const MAX_BYTES: usize = 64 << 10;

/// Something for a session to do.
pub(super) struct Job {
    pub(super) work: Work,
    /// The match that it names. For one match, a connection's jobs are done in order.
    pub(super) about: Option<Uuid>,
    /// The uptime at which it was read.
    pub(super) arrived: Duration,
    /// What it counts for in the queue.
    bytes: usize,
}

pub(super) enum Work {
    Request(Option<RequestId>, Request),
    Refusal(Option<RequestId>, Refusal),
    Undecoded(Utf8Bytes),
    /// Show the player a match that it has come back to.
    CatchUp(Uuid),
}

impl Work {
    pub(super) fn decode(text: &str) -> Work {
        match request::decode(text) {
            (re, Ok(request)) => Work::Request(re, request),
            (re, Err(refusal)) => Work::Refusal(re, refusal),
        }
    }

    /// Whether it is worth doing, and must not be dropped half-way, once nobody can hear the answer.
    pub(super) fn may_write(&self) -> bool {
        let request = match self {
            Work::Request(_, request) => request,
            Work::Undecoded(_) => return true,
            Work::Refusal(..) | Work::CatchUp(_) => return false,
        };
        match request {
            Request::Watch(_) | Request::Unwatch(_) | Request::Lobby | Request::Ping => false,
            Request::Hello(_)
            | Request::Create(_)
            | Request::Seek(_)
            | Request::Join(_)
            | Request::Move(_)
            | Request::Resign(_)
            | Request::ResignFor(_)
            | Request::Abort(_)
            | Request::Rematch(_)
            | Request::Say(_)
            | Request::Rename(_) => true,
            // A request that the protocol has gained, and that clippy demands a place above for.
            _ => true,
        }
    }
}

impl Job {
    pub(super) fn read(text: Utf8Bytes, arrived: Duration) -> Job {
        let bytes = size_of::<Job>() + text.len();
        if text.len() > SHORT_BYTES {
            return Job { about: match_named_in(&text), work: Work::Undecoded(text), arrived, bytes };
        }
        let work = Work::decode(&text);
        let about = if let Work::Request(_, request) = &work { request.match_id() } else { None };
        Job { work, about, arrived, bytes }
    }

    pub(super) fn refusal(refusal: Refusal) -> Job {
        Job { work: Work::Refusal(None, refusal), about: None, arrived: Duration::ZERO, bytes: size_of::<Job>() }
    }

    /// The peer did not send it, so it takes none of the peer's space.
    pub(super) fn catch_up(id: Uuid) -> Job {
        Job { work: Work::CatchUp(id), about: Some(id), arrived: Duration::ZERO, bytes: 0 }
    }

    pub(super) fn as_move(&self) -> Option<(&Option<RequestId>, Move)> {
        if let Work::Request(re, Request::Move(play)) = &self.work { Some((re, *play)) } else { None }
    }
}

/// This only skips through the text, which costs about as much as reading it did.
fn match_named_in(text: &str) -> Option<Uuid> {
    #[derive(Deserialize)]
    struct Named {
        #[serde(rename = "match")]
        id: Option<Uuid>,
    }
    serde_json::from_str::<Named>(text).ok()?.id
}

#[derive(Default)]
pub(super) struct Queue {
    jobs: VecDeque<Job>,
    bytes: usize,
    moves: usize,
}

impl Queue {
    pub(super) fn push_back(&mut self, job: Job) {
        self.count_in(&job);
        self.jobs.push_back(job);
    }

    pub(super) fn push_front(&mut self, job: Job) {
        self.count_in(&job);
        self.jobs.push_front(job);
    }

    pub(super) fn pop_front(&mut self) -> Option<Job> {
        self.remove(0)
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= MAX_BYTES
    }

    /// Whether any job names this match.
    pub(super) fn names(&self, id: Uuid) -> bool {
        self.jobs.iter().any(|job| job.about == Some(id))
    }

    pub(super) fn has_move_in(&self, id: Uuid) -> bool {
        self.jobs.iter().any(|job| job.about == Some(id) && job.as_move().is_some())
    }

    /// Offers `send` each move that waits behind no job of its own match, and removes those that it takes.
    pub(super) fn send_moves(&mut self, mut send: impl FnMut(&Job) -> bool) {
        if self.moves == 0 {
            return;
        }
        let mut held_up = std::collections::HashSet::new();
        let mut index = 0;
        while let Some(job) = self.jobs.get(index) {
            if job.as_move().is_some() && !held_up.contains(&job.about) && send(job) {
                self.remove(index);
            } else {
                held_up.insert(job.about);
                index += 1;
            }
        }
    }

    fn count_in(&mut self, job: &Job) {
        self.bytes += job.bytes;
        self.moves += usize::from(job.as_move().is_some());
    }

    fn remove(&mut self, index: usize) -> Option<Job> {
        let job = self.jobs.remove(index)?;
        self.bytes -= job.bytes;
        self.moves -= usize::from(job.as_move().is_some());
        if self.jobs.is_empty() {
            // An idle connection holds no space for jobs.
            self.jobs = VecDeque::new();
        }
        Some(job)
    }
}
