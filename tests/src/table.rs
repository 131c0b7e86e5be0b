use serde_json::{Value, json};

use crate::{Server, Socket};

/// Both seats of one match.
pub struct Table {
    /// The match's id.
    pub id: String,
    /// The angel's connection.
    pub angel: Socket,
    /// The devil's connection.
    pub devil: Socket,
    ply: u64,
    turn: Value,
}

impl Table {
    /// Starts a match between two new guests, with these fields in its `create`.
    pub async fn new(server: &Server, create: Value) -> Table {
        Table::between(server.guest().await, server.guest().await, create).await
    }

    /// Starts a match between two players.
    pub async fn between(mut angel: Socket, mut devil: Socket, mut create: Value) -> Table {
        create["side"] = "angel".into();
        let created = angel.ask("create", create).await;
        let id = created["match"].as_str().unwrap_or_else(|| panic!("{created}")).to_string();
        let state = devil.ask("join", json!({ "match": id })).await;
        assert_eq!(state["status"], "playing", "{state}");
        angel.expect(json!({ "type": "state", "match": id, "status": "playing" })).await;
        Table { id, angel, devil, ply: state["ply"].as_u64().unwrap(), turn: state["turn"].clone() }
    }

    /// Tries a cell for the side to move, and returns `moved` or `error`.
    pub async fn attempt(&mut self, at: Value) -> Value {
        let (mover, other) =
            if self.turn == "angel" { (&mut self.angel, &mut self.devil) } else { (&mut self.devil, &mut self.angel) };
        let answer = mover.ask("move", json!({ "match": self.id, "ply": self.ply, "at": at })).await;
        if answer["type"] == "moved" {
            mover.expect(json!({ "type": "your_turn", "match": self.id, "ply": self.ply })).await;
            other.expect(json!({ "type": "moved", "match": self.id, "ply": self.ply, "at": at })).await;
            (self.ply, self.turn) = (self.ply + 1, answer["turn"].clone());
        }
        answer
    }

    /// Plays a list of legal cells.
    pub async fn play(&mut self, cells: Value) {
        for at in cells.as_array().unwrap() {
            let answer = self.attempt(at.clone()).await;
            assert_eq!(answer["type"], "moved", "{at}: {answer}");
        }
    }

    /// Waits until both players have heard of the same ending, and returns its `outcome`.
    pub async fn outcome(&mut self) -> Value {
        let ended = json!({ "type": "ended", "match": self.id });
        let outcome = self.angel.expect(ended.clone()).await["outcome"].clone();
        assert_eq!(self.devil.expect(ended).await["outcome"], outcome);
        outcome
    }

    /// Gives both players new connections, as after a restart.
    pub async fn reconnect(&mut self, server: &Server) {
        self.angel = server.return_as(&self.angel).await;
        self.devil = server.return_as(&self.devil).await;
        // A ply that is made before a connection has been shown the match comes as part of its `state`.
        self.angel.ask("ping", json!({})).await;
        self.devil.ask("ping", json!({})).await;
    }
}
