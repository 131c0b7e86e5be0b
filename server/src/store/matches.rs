//! A match's row, which is written when the match is created, starts and ends.

use std::collections::HashMap;

use angel_protocol::{BySide, Event, Fixture, Match, Nearness, Outcome, Player, Summary};
use uuid::Uuid;

use super::log::{self, Run};
use super::sql::{Connection, Row, Sql, to_json};
use super::writer::{self, Append, Change};
use super::{Result, Store, StoreError, ratings};

/// The start of a query for rows that [`read`] takes.
const SELECT: &str = "
    SELECT m.number, m.id, m.rules, m.setup, m.clock, m.given, m.private, m.imported, m.created_at,
           m.contest, m.round, m.pairing, m.leg, m.seek, m.seed, m.pace_ms, m.wait_ms, m.seek_key,
           m.lingers, m.rematch_of, m.abort_cause, m.failure,
           m.status, m.plies, m.started_at, m.ended_at, m.winner, m.reason, m.stopped_events, m.stopped_spent_ms,
           o.id AS owner_id, i.id AS invited_id, i.name AS invited_name, i.bot AS invited_bot,
           a.id AS angel_id, a.name AS angel_name, a.bot AS angel_bot,
           d.id AS devil_id, d.name AS devil_name, d.bot AS devil_bot
    FROM matches m
    LEFT JOIN players a ON a.number = m.angel LEFT JOIN players d ON d.number = m.devil
    LEFT JOIN players o ON o.number = m.owner LEFT JOIN players i ON i.number = m.invited";

#[derive(Clone, Debug)]
pub(crate) struct MatchRow {
    /// Its key in the database. A later match has a greater one.
    pub(crate) number: i64,
    pub(crate) summary: Summary,
    pub(crate) terms: Terms,
    /// What the last clean stop saved.
    pub(crate) clock: Option<RunningClock>,
}

/// How long the side to move had thought when the server stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunningClock {
    /// The match's number.
    pub(crate) number: i64,
    /// How many events the log had. If it has more now, this is out of date.
    pub(crate) events: u32,
    pub(crate) spent_ms: u64,
}

/// What the server knows of a match beyond its record.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    /// Nobody, in a contest. Its column is `owner`.
    pub(crate) creator: Option<Uuid>,
    /// Who alone may take the empty seat.
    pub(crate) invited: Option<Player>,
    /// Whether it waits only while its creator is connected.
    pub(crate) seek: bool,
    /// Whether such a seek gives its creator grace to connect again.
    pub(crate) lingers: bool,
    /// The match that it is the rematch of.
    pub(crate) rematch_of: Option<Uuid>,
    /// Seeds the house bots' random choices.
    pub(crate) seed: u64,
    /// An exhibition's uncharged wait before each ply; 0 in any other match.
    pub(crate) pace_ms: u32,
    /// How long each side's first ply is waited for, if less than its clock allows.
    pub(crate) wait_ms: Option<u32>,
    /// Stands for the key of the seek that took the second seat. It is stored when the match starts.
    pub(crate) seek_key: Option<Uuid>,
}

impl Store {
    /// Stores a new match and returns its number, unless its id or its place in a contest is taken.
    pub(crate) async fn add_match(&self, game: &Match, terms: &Terms) -> Result<Option<i64>> {
        let summary = game.summary().clone();
        let terms = terms.clone();
        let runs = Run::split(game.events());
        self.write(|db| {
            Box::pin(async move {
                let seats = local_seats(db, &summary).await?;
                insert(db, &summary, &terms, seats, runs).await
            })
        })
        .await
    }

    /// Stores a match's events from sequence number `first` on, and in the same commit all that follows from them.
    /// The next call for the same match must wait for this one.
    pub(crate) async fn append(&self, number: i64, game: &Match, terms: &Terms, first: usize) -> Result<()> {
        let events = game.events()[first..].to_vec();
        let mut job = None;
        if events.iter().any(changes_status) {
            let summary = game.summary().clone();
            let nearness = summary.contest.map(|_| Nearness::of(game.position()));
            let seek_key = terms.seek_key;
            let rule = self.shared.rating_rule;
            let rated_as = (rule.is_rated)(game).then(|| (rule.fingerprint)(game));
            job = Some(writer::job(move |db| {
                Box::pin(async move {
                    if summary.outcome.is_none() {
                        return record_start(db, number, &summary, seek_key).await;
                    }
                    record_end(db, number, &summary, nearness).await?;
                    if let Some(fingerprint) = rated_as {
                        ratings::update(db, rule, number, fingerprint).await?;
                    }
                    Ok(())
                })
            }));
        }
        self.submit(Change { job, append: Some(Append { number, first: first as u32, events }) }).await
    }

    /// Stores some matches' clocks, in one commit.
    pub(crate) async fn save_clocks(&self, clocks: Vec<RunningClock>) -> Result<()> {
        self.write(|db| {
            Box::pin(async move {
                for batch in clocks.chunks(1000) {
                    let mut update = Sql::new("WITH saved (match, events, spent_ms) AS (");
                    update.push_values(batch.iter().map(|it| [it.number.into(), it.events.into(), it.spent_ms.into()]));
                    update.push(
                        ") UPDATE matches SET stopped_events = events, stopped_spent_ms = spent_ms
                         FROM saved WHERE number = match",
                    );
                    db.execute(update).await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// The id of the match that was started with this [`Terms::seek_key`].
    pub(crate) async fn match_with_seek_key(&self, key: Uuid) -> Result<Option<Uuid>> {
        let query = Sql::new("SELECT id FROM matches WHERE seek_key = $1").bind(key);
        Ok(self.select(query, |row| row.get("id")).await?.pop())
    }

    pub(crate) async fn find_match(&self, id: Uuid) -> Result<Option<MatchRow>> {
        let query = Sql::new(format!("{SELECT} WHERE m.id = $1")).bind(id);
        let tails = self.shared.tails.clone();
        self.read(move |db| {
            Box::pin(async move {
                let mut row = db.rows(query).await?.first().map(read).transpose()?;
                log::count_plies(db, &tails, row.as_mut_slice()).await?;
                Ok(row)
            })
        })
        .await
    }
}

pub(super) fn changes_status(event: &Event) -> bool {
    matches!(event, Event::Started { .. } | Event::Ended { .. })
}

/// The rows that have these numbers, in the same order. A damaged one is an error in its own place.
pub(super) async fn rows_numbered(db: &mut Connection, numbers: &[i64]) -> sqlx::Result<Vec<Result<MatchRow>>> {
    let query = Sql::new(format!("{SELECT} WHERE m.number = ANY($1)")).bind(numbers.to_vec());
    let mut found = HashMap::new();
    for row in db.rows(query).await? {
        found.insert(row.get::<i64>("number")?, read(&row));
    }
    Ok(numbers.iter().filter_map(|number| found.remove(number)).collect())
}

/// The numbers of the local players in a match's seats.
async fn local_seats(db: &mut Connection, summary: &Summary) -> sqlx::Result<BySide<Option<i64>>> {
    let query = Sql::new(
        "SELECT (SELECT number FROM players WHERE id = $1 AND NOT imported) AS angel,
                (SELECT number FROM players WHERE id = $2 AND NOT imported) AS devil",
    );
    let query = query.bind(id_of(&summary.players.angel)).bind(id_of(&summary.players.devil));
    let seats = |row: &Row| Ok(BySide { angel: row.optional("angel")?, devil: row.optional("devil")? });
    Ok(db.decoded(query, seats).await?.pop().unwrap_or_default())
}

fn id_of(player: &Option<Player>) -> Option<Uuid> {
    player.as_ref().map(|player| player.id)
}

/// Writes a new match, but for its ending. Returns its number, unless its id or its place in a contest is taken.
pub(super) async fn insert(
    db: &mut Connection,
    summary: &Summary,
    terms: &Terms,
    seats: BySide<Option<i64>>,
    runs: Vec<Run>,
) -> sqlx::Result<Option<i64>> {
    let insert = Sql::new(
        "INSERT INTO matches (number, id, rules, preset, clock, given, private, imported, created_at, angel, devil,
                              contest, round, pairing, leg, owner, invited, seek, seed, pace_ms, wait_ms,
                              status, plies, started_at, lingers, rematch_of, setup)
         VALUES ((SELECT last_match + 1 FROM totals), $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
                 (SELECT number FROM players WHERE id = $15 AND NOT imported),
                 (SELECT number FROM players WHERE id = $16 AND NOT imported), $17, $18, $19, $20, $21, $22, $23,
                 $24, $25, $26)
         ON CONFLICT DO NOTHING RETURNING number",
    )
    .bind(summary.id)
    .bind(to_json(&summary.rules))
    .bind(summary.preset.clone())
    .bind(to_json(&summary.clock))
    .bind(summary.given)
    .bind(summary.private)
    .bind(summary.imported)
    .bind(summary.created_at)
    .bind(seats.angel)
    .bind(seats.devil)
    .bind(summary.contest.map(|fixture| fixture.id))
    .bind(summary.contest.map(|fixture| fixture.round))
    .bind(summary.contest.map(|fixture| fixture.pairing))
    .bind(summary.contest.map(|fixture| fixture.leg))
    .bind(terms.creator)
    .bind(id_of(&terms.invited))
    .bind(terms.seek)
    .bind(terms.seed)
    .bind(terms.pace_ms)
    .bind(terms.wait_ms)
    .bind(summary.status.to_string())
    .bind(summary.plies)
    .bind(summary.started_at)
    .bind(terms.lingers)
    .bind(terms.rematch_of)
    .bind(summary.setup.as_ref().map(ToString::to_string));
    let number = db.number(insert).await?;
    if let Some(number) = number {
        log::insert(db, runs.into_iter().map(|run| (number, run)).collect()).await?;
    }
    Ok(number)
}

async fn record_start(db: &mut Connection, number: i64, summary: &Summary, seek_key: Option<Uuid>) -> sqlx::Result<()> {
    let update = Sql::new(
        "UPDATE matches SET status = 'playing', started_at = $2, seek_key = $5,
                angel = (SELECT number FROM players WHERE id = $3 AND NOT imported),
                devil = (SELECT number FROM players WHERE id = $4 AND NOT imported)
         WHERE number = $1",
    )
    .bind(number)
    .bind(summary.started_at)
    .bind(id_of(&summary.players.angel))
    .bind(id_of(&summary.players.devil))
    .bind(seek_key);
    db.execute(update).await?;
    Ok(())
}

pub(super) async fn record_end(
    db: &mut Connection,
    number: i64,
    summary: &Summary,
    nearness: Option<Nearness>,
) -> sqlx::Result<()> {
    let update = Sql::new(
        "UPDATE matches SET status = 'ended', ended_at = $2, plies = $3, winner = $4, reason = $5, abort_cause = $6,
                nearness = $7, failure = $8
         WHERE number = $1",
    )
    .bind(number)
    .bind(summary.ended_at)
    .bind(summary.plies)
    .bind(summary.outcome.and_then(|outcome| outcome.winner).map(|side| side.to_string()))
    .bind(summary.outcome.map(|outcome| outcome.reason.to_string()))
    .bind(summary.abort.as_ref().map(to_json))
    .bind(nearness.map(|nearness| nearness.0))
    .bind(summary.failure.map(|failure| failure.to_string()));
    db.execute(update).await?;
    Ok(())
}

fn read(row: &Row) -> Result<MatchRow> {
    try_read(row).map_err(|fault| StoreError::damaged(row.get::<String>("id").unwrap_or_default(), fault))
}

fn try_read(row: &Row) -> sqlx::Result<MatchRow> {
    let mut summary = Summary::new(row.get("id")?, row.json("rules")?, row.json("clock")?, row.get("created_at")?);
    summary = summary.with_setup(row.optional_word("setup")?);
    summary.status = row.word("status")?;
    summary.players.angel = player(row, ["angel_id", "angel_name", "angel_bot"])?;
    summary.players.devil = player(row, ["devil_id", "devil_name", "devil_bot"])?;
    summary.outcome = outcome(row)?;
    if row.optional::<String>("abort_cause")?.is_some() {
        summary.abort = Some(row.json("abort_cause")?);
    }
    summary.failure = row.optional_word("failure")?;
    summary.plies = row.get("plies")?;
    summary.given = row.get("given")?;
    summary.started_at = row.optional("started_at")?;
    summary.ended_at = row.optional("ended_at")?;
    summary.private = row.get("private")?;
    summary.imported = row.get("imported")?;
    if let Some(contest) = row.optional("contest")? {
        summary.contest = Some(Fixture::new(contest, row.get("round")?, row.get("pairing")?, row.get("leg")?));
    }
    let terms = Terms {
        creator: row.optional("owner_id")?,
        invited: player(row, ["invited_id", "invited_name", "invited_bot"])?,
        seek: row.get("seek")?,
        lingers: row.get("lingers")?,
        rematch_of: row.optional("rematch_of")?,
        seed: row.get("seed")?,
        pace_ms: row.get("pace_ms")?,
        wait_ms: row.optional("wait_ms")?,
        seek_key: row.optional("seek_key")?,
    };
    let number = row.get("number")?;
    let clock = match row.optional("stopped_events")? {
        Some(events) => Some(RunningClock { number, events, spent_ms: row.get("stopped_spent_ms")? }),
        None => None,
    };
    Ok(MatchRow { number, summary, terms, clock })
}

/// The player in three columns of a join, if there is one.
fn player(row: &Row, [id, name, bot]: [&str; 3]) -> sqlx::Result<Option<Player>> {
    let Some(id) = row.optional(id)? else { return Ok(None) };
    Ok(Some(Player::new(id, row.get::<String>(name)?, row.get(bot)?)))
}

pub(super) fn outcome(row: &Row) -> sqlx::Result<Option<Outcome>> {
    let Some(reason) = row.optional_word("reason")? else { return Ok(None) };
    Ok(Some(match row.optional_word("winner")? {
        Some(winner) => Outcome::won(winner, reason),
        None => Outcome::ABORTED,
    }))
}
