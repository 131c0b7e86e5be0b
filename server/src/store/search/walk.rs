//! One query of a search. Each kind and pair of players has its own run in an index, in date order,
//! and the query merges those runs.

use angel_protocol::Timestamp;
use uuid::Uuid;

use super::kind::Kind;
use super::{Cursor, Direction, Search, Seating};
use crate::store::sql::{Connection, Sql};

/// Imported players can share a name. Past this many pairs of them, the devil is checked match by match.
const MAX_PAIRS: usize = 256;

pub(super) struct Walk {
    pub(super) kinds: Vec<Kind>,
    pub(super) seating: Seating,
    pub(super) scope: Scope,
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) contest: Option<Uuid>,
    /// Only the private exhibitions of the player with this number.
    pub(super) exhibitor: Option<i64>,
}

/// Where a walk starts and stops.
#[derive(Clone, Copy)]
pub(super) struct Span {
    direction: Direction,
    /// The walk begins just beyond this.
    after: Cursor,
    /// The last time of creation that it takes.
    last_ms: i64,
    limit: u32,
}

impl Span {
    pub(super) fn new(search: &Search, direction: Direction, after: Option<Cursor>, limit: u32) -> Span {
        let since = search.since.map_or(0, Timestamp::unix_ms);
        let until = search.until.map_or(i64::MAX, Timestamp::unix_ms);
        match direction {
            Direction::NewestFirst => {
                let start = Cursor { created_at: until, number: i64::MAX };
                Span { direction, after: start.min(after.unwrap_or(start)), last_ms: since, limit }
            }
            Direction::OldestFirst => {
                let start = Cursor { created_at: since, number: i64::MIN };
                Span { direction, after: start.max(after.unwrap_or(start)), last_ms: until, limit }
            }
        }
    }

    /// In SQL: the comparison for "further along", and the order.
    fn words(self) -> (&'static str, &'static str) {
        match self.direction {
            Direction::NewestFirst => ("<", "DESC"),
            Direction::OldestFirst => (">", "ASC"),
        }
    }
}

impl Walk {
    /// The first matches of the span.
    pub(super) async fn run(self, db: &mut Connection, span: Span) -> sqlx::Result<Vec<Cursor>> {
        // $1 to $3 are the runs, and $4 to $7 the span. A seat that is left free has one run, which nothing reads.
        let kinds: Vec<String> = self.kinds.iter().map(|kind| kind.0.clone()).collect();
        let mut query = Sql::new("")
            .bind(kinds)
            .bind(self.seating.angel.clone().unwrap_or(vec![0]))
            .bind(self.devil_runs().cloned().unwrap_or(vec![0]))
            .bind(span.after.created_at)
            .bind(span.after.number)
            .bind(span.last_ms)
            .bind(span.limit);
        let condition = self.condition(&mut query);
        query.push(&match db {
            Connection::Sqlite(_) => merge_in_sqlite(self.index(), &condition, span),
            Connection::Postgres(_) => merge_in_postgres(&condition, span),
        });
        db.decoded(query, |row| Ok(Cursor { created_at: row.get("created_at")?, number: row.get("number")? })).await
    }

    /// The devils who each get runs of their own.
    fn devil_runs(&self) -> Option<&Vec<i64>> {
        let angels = self.seating.angel.as_ref().map_or(0, Vec::len);
        self.seating.devil.as_ref().filter(|devils| angels * devils.len() <= MAX_PAIRS)
    }

    /// What makes the match `m` part of the run `run`.
    fn condition(&self, query: &mut Sql) -> String {
        let mut terms = vec!["m.kind = run.kind".to_string()];
        if self.seating.angel.is_some() {
            terms.push("m.angel = run.angel".into());
        }
        if self.devil_runs().is_some() {
            terms.push("m.devil = run.devil".into());
        } else if let Some(devils) = &self.seating.devil {
            terms.push(format!("m.devil = ANY({})", query.parameter(devils.clone())));
        }
        if let Some(contest) = self.scope.contest {
            terms.push(format!("m.contest = {}", query.parameter(contest)));
        }
        if let Some(owner) = self.scope.exhibitor {
            terms.push(format!("m.owner = {} AND m.private AND m.pace_ms > 0", query.parameter(owner)));
        }
        terms.join(" AND ")
    }

    fn index(&self) -> &'static str {
        if self.scope.contest.is_some() {
            return "by_contest";
        }
        if self.scope.exhibitor.is_some() {
            return "by_exhibitor";
        }
        match (&self.seating.angel, self.devil_runs()) {
            (Some(_), Some(_)) => "by_pair",
            (Some(_), None) => "by_angel",
            (None, Some(_)) => "by_devil",
            (None, None) => "by_kind",
        }
    }
}

/// A recursive query with an order is a priority queue. It starts with a marker at the cursor for each run,
/// and whatever it gives out is replaced by the next match of the same run.
fn merge_in_sqlite(index: &str, condition: &str, span: Span) -> String {
    let (beyond, order) = span.words();
    let first_of =
        |rest: String| format!("(SELECT number FROM matches m INDEXED BY {index} WHERE {condition} {rest} LIMIT 1)");
    // Ordering this one by the time too would make SQLite sort every match of that time.
    let same_time = first_of(format!(
        "AND m.created_at = run.created_at AND m.number {beyond} run.number ORDER BY m.number {order}"
    ));
    let other_time =
        first_of(format!("AND m.created_at {beyond} run.created_at ORDER BY m.created_at {order}, m.number {order}"));
    format!(
        "WITH RECURSIVE run (created_at, number, is_match, kind, angel, devil) AS (
             SELECT $4, $5, FALSE, k.value, a.value, d.value FROM json_each($1) k, json_each($2) a, json_each($3) d
             UNION ALL
             SELECT next.created_at, next.number, TRUE, run.kind, run.angel, run.devil
             FROM run CROSS JOIN matches next ON next.number = coalesce({same_time}, {other_time})
             WHERE $6 {beyond}= next.created_at
             ORDER BY 1 {order}, 2 {order}
         )
         SELECT created_at, number FROM run WHERE is_match LIMIT $7"
    )
}

/// The start of each run, and then the first of all those.
fn merge_in_postgres(condition: &str, span: Span) -> String {
    let (beyond, order) = span.words();
    format!(
        "SELECT found.* FROM (SELECT * FROM unnest($1) kind, unnest($2) angel, unnest($3) devil) run, LATERAL (
             SELECT m.created_at, m.number FROM matches m
             WHERE {condition} AND (m.created_at, m.number) {beyond} ($4, $5) AND $6 {beyond}= m.created_at
             ORDER BY 1 {order}, 2 {order} LIMIT $7
         ) found
         ORDER BY 1 {order}, 2 {order} LIMIT $7"
    )
}
