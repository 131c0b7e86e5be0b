//! Who sent a request, and how a message is encoded for them and for everyone else.

use angel_protocol::Refusal;
use angel_protocol::message::{Message, Refused};
use angel_protocol::request::RequestId;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::bus::{Bus, ConnectionId, Post};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Caller {
    pub(crate) connection: Option<ConnectionId>,
    /// Known after `hello`.
    pub(crate) player: Option<Uuid>,
    /// The request's id.
    pub(crate) re: Option<RequestId>,
}

impl Caller {
    /// The server itself, a house bot or the host: nobody with a socket.
    pub(crate) const NOBODY: Caller = Caller { connection: None, player: None, re: None };

    /// Encodes a message once, however many get it. Only the caller's copy carries `re`.
    pub(crate) fn post(&self, message: &Message) -> Post {
        self.post_encoded(encode(message))
    }

    /// Likewise, for the text that [`encode`] gave.
    pub(crate) fn post_encoded(&self, text: String) -> Post {
        let mut answer = None;
        if let (Some(connection), Some(re)) = (self.connection, &self.re) {
            let fields = text.strip_suffix('}').expect("a message is an object");
            let re = serde_json::to_string(re).expect("an id is plain data");
            answer = Some((connection, [fields, r#","re":"#, &re, "}"].concat().into()));
        }
        Post { text: text.into(), answer }
    }

    /// Sends the direct answer, to the caller alone.
    pub(crate) fn answer(&self, bus: &Bus, message: &Message) {
        if let Some(connection) = self.connection {
            bus.send(connection, &self.post(message));
        }
    }

    /// Sends a refusal of a request that named this match, or none.
    pub(crate) fn refuse(&self, bus: &Bus, refusal: Refusal, id: Option<Uuid>) {
        self.answer(bus, &Message::Error(Refused::new(refusal, id)));
    }
}

pub(crate) fn encode(message: &Message) -> String {
    // Room for a `moved`, so that the usual message is one allocation.
    let mut text = Vec::with_capacity(256);
    serde_json::to_writer(&mut text, message).expect("a message is plain data");
    String::from_utf8(text).expect("JSON is UTF-8")
}

#[cfg(test)]
mod tests {
    use angel_protocol::message::Envelope;

    use super::*;
    use crate::bus::Outbox;

    #[test]
    fn the_callers_copy_is_the_protocols_envelope() {
        let re = Some(RequestId::Text("a \"quoted\" }".into()));
        let caller =
            Caller { connection: Some(Bus::default().connect(Outbox::default())), player: None, re: re.clone() };
        let Post { text, answer } = caller.post(&Message::Pong);
        assert_eq!(text.as_str(), serde_json::to_string(&Envelope::new(Message::Pong, None)).unwrap());
        assert_eq!(answer.unwrap().1.as_str(), serde_json::to_string(&Envelope::new(Message::Pong, re)).unwrap());
    }
}
