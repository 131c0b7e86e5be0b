//! Contests and ratings, through the real server and the real `angel`.

#[cfg(unix)]
mod course;
mod evening;
mod graded;
mod hosting;
mod ladder;
mod play;
mod ratings;
mod results;
mod roster;

use std::time::{Duration, Instant};

use angel_tests::{PATIENCE, Server, Socket, json_lines};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

/// A contest, as its host holds it.
struct Contest {
    id: String,
    token: String,
}

impl Contest {
    /// By default a round robin in which nobody runs out of time.
    async fn new(server: &Server, mut wish: Value) -> Contest {
        for (field, value) in [("name", json!("Club night")), ("rules", json!("king")), ("wait_ms", json!(300_000))] {
            wish.as_object_mut().unwrap().entry(field).or_insert(value);
        }
        let token = server.host_token();
        let (status, contest) = server.call(Method::POST, "/api/v1/host/contests", &token, wish).await;
        assert_eq!(status, 200, "{contest}");
        Contest { id: contest["id"].as_str().unwrap().into(), token }
    }

    /// With new players of these names entered, and started.
    async fn between<const N: usize>(server: &Server, wish: Value, names: [&str; N]) -> (Contest, [Socket; N]) {
        let (contest, mut players) = (Contest::new(server, wish).await, Vec::new());
        for name in names {
            players.push(server.player(name).await);
            contest.act(server, json!({ "action": "enter", "player": name })).await;
        }
        contest.act(server, json!({ "action": "start" })).await;
        (contest, players.try_into().ok().unwrap())
    }

    async fn attempt(&self, server: &Server, action: Value) -> (u16, Value) {
        server.call(Method::POST, &format!("/api/v1/host/contests/{}", self.id), &self.token, action).await
    }

    async fn act(&self, server: &Server, action: Value) -> Value {
        let (status, contest) = self.attempt(server, action).await;
        assert_eq!(status, 200, "{contest}");
        contest
    }

    /// What the host does to one of its matches.
    async fn intervene(&self, server: &Server, state: &Value, action: Value) {
        let path = format!("/api/v1/host/matches/{}", state["match"].as_str().unwrap());
        assert_eq!(server.call(Method::POST, &path, &self.token, action).await.0, 200);
    }

    async fn entry(&self, server: &Server, method: Method, player: &Socket) -> (u16, Value) {
        server.call(method, &format!("/api/v1/contests/{}/entry", self.id), &player.token, Value::Null).await
    }

    async fn until(&self, server: &Server, holds: impl Fn(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let contest = server.json(&format!("/api/v1/contests/{}", self.id)).await;
            if holds(&contest) {
                return contest;
            }
            assert!(began.elapsed() < 3 * PATIENCE, "it never came to that: {contest}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn ended(&self, server: &Server) -> Value {
        self.until(server, |contest| contest["stage"] == "ended").await
    }

    async fn records(&self, server: &Server) -> Vec<Value> {
        let (_, lines) = server.get(&format!("/api/v1/export?contest={}", self.id)).await;
        json_lines(&lines)
    }
}

fn each(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter()
}

/// Each entrant's name and points, best first.
fn points(contest: &Value) -> Vec<(&str, f64)> {
    let entrants = each(&contest["entrants"]);
    entrants.map(|it| (it["name"].as_str().unwrap(), it["standing"]["points"].as_f64().unwrap())).collect()
}

/// The `state` of a player's next new match.
async fn next_match(player: &mut Socket) -> Value {
    player.expect(json!({ "type": "state", "status": "playing", "paused": false })).await
}

fn refusal((status, body): (u16, Value)) -> String {
    format!("{status} {}", body["code"].as_str().unwrap_or("accepted"))
}

async fn resign_next(player: &mut Socket) -> Value {
    let state = next_match(player).await;
    assert_eq!(player.ask("resign", json!({ "match": state["match"] })).await["type"], "ended");
    state
}

/// Changes the database behind the server's back.
async fn tamper(server: &Server, statement: &'static str) {
    if let Some(postgres) = server.postgres() {
        postgres.sql(statement);
        return;
    }
    let mut db = SqliteConnection::connect(&format!("sqlite:{}", server.database().display())).await.unwrap();
    sqlx::query(statement).execute(&mut db).await.unwrap();
}
