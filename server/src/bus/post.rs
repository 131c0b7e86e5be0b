//! An encoded message.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::{ConnectionId, NodeId};

pub(crate) struct Post {
    pub(crate) text: Utf8Bytes,
    /// What the connection that asked for it gets instead.
    pub(crate) answer: Option<(ConnectionId, Utf8Bytes)>,
}

impl Post {
    pub(super) fn text_for(&self, id: ConnectionId) -> Utf8Bytes {
        match &self.answer {
            Some((caller, answer)) if *caller == id => answer.clone(),
            Some(_) | None => self.text.clone(),
        }
    }

    /// A copy with no more than one node needs.
    pub(super) fn for_node(&self, node: NodeId) -> Post {
        Post { text: self.text.clone(), answer: self.answer.clone().filter(|(caller, _)| caller.node == node) }
    }
}

impl Serialize for Post {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let answer = self.answer.as_ref().map(|(caller, text)| (caller, text.as_str()));
        (self.text.as_str(), answer).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Post {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Post, D::Error> {
        let (text, answer) = <(String, Option<(ConnectionId, String)>)>::deserialize(deserializer)?;
        Ok(Post { text: text.into(), answer: answer.map(|(caller, text)| (caller, text.into())) })
    }
}
