//! The half of a connection that reads. It has one job served at a time, and reads on meanwhile, so that a move is
//! stamped when it arrives and goes straight to its room, past whatever waits that is not about the same match.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};

use angel_protocol::Code;
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{Error, Message};
use uuid::Uuid;

use super::handshake::Incoming;
use super::queue::{Job, Queue};
use super::session::Session;
use crate::bus::Closing;

pub(super) struct Reader<'a> {
    session: &'a Session,
    queue: Queue,
    serving: Option<Serving<'a>>,
}

/// The job in hand.
struct Serving<'a> {
    about: Option<Uuid>,
    may_write: bool,
    /// It gives the matches that the player is then to be shown. It is boxed, so that an idle connection is small.
    done: BoxFuture<'a, Vec<Uuid>>,
}

enum Next {
    Message(Message),
    Served(Vec<Uuid>),
    Closed(Closing),
}

impl<'a> Reader<'a> {
    pub(super) fn new(session: &'a Session) -> Reader<'a> {
        Reader { session, queue: Queue::default(), serving: None }
    }

    /// Reads until either end closes.
    pub(super) async fn read(&mut self, stream: &mut Incoming) {
        loop {
            if self.serving.is_none() {
                self.serving = self.queue.pop_front().map(|job| self.serve(job));
            }
            match poll_fn(|context| self.poll_next(stream, context)).await {
                Next::Message(message) => self.take(message),
                Next::Served(to_show) => self.served(to_show),
                Next::Closed(closing) => {
                    self.session.outbox.close(closing);
                    return Box::pin(self.finish(closing)).await;
                }
            }
            // One read can hold hundreds of messages, and other connections get their turn between them.
            tokio::task::coop::consume_budget().await;
        }
    }

    fn poll_next(&mut self, stream: &mut Incoming, context: &mut Context) -> Poll<Next> {
        if let Some(serving) = &mut self.serving
            && let Poll::Ready(to_show) = serving.done.as_mut().poll(context)
        {
            return Poll::Ready(Next::Served(to_show));
        }
        if let Err(closing) = ready!(self.session.outbox.poll_space(context)) {
            return Poll::Ready(Next::Closed(closing));
        }
        if self.queue.is_full() {
            return Poll::Pending;
        }
        Poll::Ready(match ready!(stream.poll_next_unpin(context)) {
            Some(Ok(message)) => Next::Message(message),
            Some(Err(error)) => Next::Closed(closing_for(&error)),
            None => Next::Closed(Closing::ByPeer),
        })
    }

    fn take(&mut self, message: Message) {
        self.session.outbox.heard();
        match message {
            Message::Text(text) => self.take_request(Job::read(text, self.session.uptime())),
            Message::Binary(_) => {
                self.queue.push_back(Job::refusal(Code::BadMessage.because("messages are text, not binary")));
            }
            Message::Ping(payload) => self.session.outbox.answer_ping(payload),
            Message::Close(frame) => self.session.outbox.answer_close(frame),
            Message::Pong(_) | Message::Frame(_) => {}
        }
    }

    fn take_request(&mut self, job: Job) {
        let Some(id) = job.about else { return self.queue.push_back(job) };
        let is_behind_another = self.serving.as_ref().is_some_and(|it| it.about == Some(id)) || self.queue.names(id);
        // Nearly every move leaves here.
        if !is_behind_another && self.session.try_send_move(&job) {
            return;
        }
        if !self.queue.has_move_in(id) {
            self.session.warn_of_move(&job);
        }
        self.queue.push_back(job);
    }

    fn serve(&self, job: Job) -> Serving<'a> {
        Serving { about: job.about, may_write: job.work.may_write(), done: Box::pin(self.session.serve(job)) }
    }

    fn served(&mut self, to_show: Vec<Uuid>) {
        self.serving = None;
        for id in to_show.into_iter().rev() {
            self.queue.push_front(Job::catch_up(id));
        }
        self.queue.send_moves(|job| self.session.try_send_move(job));
    }

    /// What has begun to be stored is also announced. A peer that sends a request and closes still means it.
    async fn finish(&mut self, closing: Closing) {
        if let Some(serving) = self.serving.take()
            && serving.may_write
        {
            serving.done.await;
        }
        if closing != Closing::ByPeer {
            return;
        }
        while let Some(job) = self.queue.pop_front() {
            if job.work.may_write() {
                self.session.serve(job).await;
            }
        }
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other error means that the connection is broken")]
fn closing_for(error: &Error) -> Closing {
    match error {
        Error::Capacity(_) => Closing::TooBig,
        Error::Utf8(_) => Closing::BadText,
        Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Closing::ByPeer,
        Error::Protocol(_) => Closing::BadFrame,
        _ => Closing::ByPeer,
    }
}
