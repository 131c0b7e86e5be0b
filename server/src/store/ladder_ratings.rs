//! A ladder's tallies, by pair of versions, and the ratings that were fitted to them. Nothing here reads a match.

use std::ops::AddAssign;

use angel_protocol::Timestamp;
use angel_protocol::api::{Estimate, RatingPoint};
use futures_util::TryStreamExt;
use uuid::Uuid;

use super::sql::{Connection, Row, Sql, Value};
use super::{Result, Store};

/// How many rows one statement writes.
const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VersionKey {
    pub(crate) entrant: u32,
    pub(crate) version: u32,
}

#[derive(Clone, Default)]
pub(crate) struct VersionRow {
    pub(crate) key: VersionKey,
    pub(crate) label: String,
    /// When it may be paired again. It has none until it has been paired.
    pub(crate) free_at: Option<Timestamp>,
    pub(crate) estimate: Option<Estimate>,
    /// Those that the estimate follows from.
    pub(crate) results: Results,
    /// How many results it had at its last point in the history.
    pub(crate) charted: u32,
}

/// Counts of pairings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Results {
    pub(crate) won: u32,
    pub(crate) drawn: u32,
    pub(crate) lost: u32,
}

pub(crate) struct Tally {
    pub(crate) one: VersionKey,
    pub(crate) other: VersionKey,
    /// As `one` sees them.
    pub(crate) results: Results,
}

/// All that a fit needs, as it was at one moment.
#[derive(Default)]
pub(crate) struct Tallies {
    /// How often the tallies had changed.
    pub(crate) changes: u64,
    pub(crate) versions: Vec<VersionRow>,
    /// The numbers of the entrants that are house bots.
    pub(crate) anchors: Vec<u32>,
    pub(crate) tallies: Vec<Tally>,
}

/// A version after a fit.
pub(crate) struct Rated {
    pub(crate) version: VersionRow,
    /// Whether its history gets a point.
    pub(crate) is_point: bool,
}

impl Store {
    /// The ladders whose tallies have changed since their last fit.
    pub(crate) async fn unfitted_ladders(&self) -> Result<Vec<Uuid>> {
        self.select(Sql::new("SELECT id FROM contests WHERE fitted < tallied"), |row| row.get("id")).await
    }

    pub(crate) async fn tallies_of_ladder(&self, id: Uuid) -> Result<Tallies> {
        self.read(move |db| {
            Box::pin(async move {
                db.begin_snapshot().await?;
                let tallies = read_tallies(db, id).await?;
                db.commit().await?;
                Ok(tallies)
            })
        })
        .await
    }

    /// Stores the fit to the tallies after so many `changes`, unless a later one is stored.
    pub(crate) async fn store_fit(&self, id: Uuid, changes: u64, rated: Vec<Rated>, now: Timestamp) -> Result<()> {
        let claim = Sql::new("UPDATE contests SET fitted = $2 WHERE id = $1 AND fitted < $2").bind(id).bind(changes);
        let mut statements: Vec<Sql> = rated.chunks(BATCH).map(|batch| update_versions(id, batch)).collect();
        let points: Vec<_> = rated.iter().filter(|it| it.is_point && it.version.estimate.is_some()).collect();
        statements.extend(points.chunks(BATCH).map(|batch| insert_points(id, batch, now)));
        self.write(move |db| {
            Box::pin(async move {
                if db.execute(claim).await? == 1 {
                    for statement in statements {
                        db.execute(statement).await?;
                    }
                }
                Ok(())
            })
        })
        .await
    }

    /// Deletes all the results of a version, and its history.
    pub(crate) async fn strike_version(&self, id: Uuid, key: VersionKey) -> Result<()> {
        let of_version = move |text| Sql::new(text).bind(id).bind(key.entrant).bind(key.version);
        self.write(move |db| {
            Box::pin(async move {
                let tallies = "DELETE FROM ladder_tallies WHERE contest = $1
                               AND (entrant = $2 AND version = $3 OR opponent = $2 AND opponent_version = $3)";
                db.execute(of_version(tallies)).await?;
                let history = "DELETE FROM ladder_history WHERE contest = $1 AND entrant = $2 AND version = $3";
                db.execute(of_version(history)).await?;
                note_change(db, id).await
            })
        })
        .await
    }

    pub(crate) async fn rating_history(&self, id: Uuid, entrant: u32) -> Result<Vec<RatingPoint>> {
        let query = Sql::new(
            "SELECT version, at, results, rating, low, high FROM ladder_history
             WHERE contest = $1 AND entrant = $2 ORDER BY version, at",
        );
        let point = |row: &Row| {
            Ok(RatingPoint::new(row.get("version")?, row.get("at")?, row.get("results")?, read_estimate(row)?))
        };
        self.select(query.bind(id).bind(entrant), point).await
    }
}

/// No two of the tallies may be of the same pair.
pub(super) async fn add_tallies(db: &mut Connection, id: Uuid, tallies: Vec<Tally>) -> sqlx::Result<()> {
    if tallies.is_empty() {
        return Ok(());
    }
    let mut upsert = Sql::new(
        "INSERT INTO ladder_tallies (contest, entrant, version, opponent, opponent_version, won, drawn, lost)",
    );
    upsert.push_values(tallies.into_iter().map(|Tally { one, other, results }| {
        one.values(id).into_iter().chain([other.entrant.into(), other.version.into()]).chain(results.values())
    }));
    upsert.push(
        " ON CONFLICT (contest, entrant, version, opponent, opponent_version) DO UPDATE
          SET won = ladder_tallies.won + excluded.won, drawn = ladder_tallies.drawn + excluded.drawn,
              lost = ladder_tallies.lost + excluded.lost",
    );
    db.execute(upsert).await?;
    note_change(db, id).await
}

async fn note_change(db: &mut Connection, id: Uuid) -> sqlx::Result<()> {
    db.execute(Sql::new("UPDATE contests SET tallied = tallied + 1 WHERE id = $1").bind(id)).await?;
    Ok(())
}

/// In the order of their keys.
pub(super) async fn read_versions(db: &mut Connection, id: Uuid) -> sqlx::Result<Vec<VersionRow>> {
    let query = Sql::new(
        "SELECT entrant, version, label, free_at, rating, low, high, won, drawn, lost, charted FROM ladder_versions
         WHERE contest = $1 ORDER BY entrant, version",
    );
    db.decoded(query.bind(id), VersionRow::read).await
}

async fn read_tallies(db: &mut Connection, id: Uuid) -> sqlx::Result<Tallies> {
    let changes = Sql::new("SELECT tallied AS number FROM contests WHERE id = $1").bind(id);
    let anchors = Sql::new("SELECT number FROM entrants WHERE contest = $1 AND angel <> devil").bind(id);
    let tallies = Sql::new(
        "SELECT entrant, version, opponent, opponent_version, won, drawn, lost FROM ladder_tallies WHERE contest = $1",
    );
    Ok(Tallies {
        changes: db.number(changes).await?.unwrap_or_default().cast_unsigned(),
        versions: read_versions(db, id).await?,
        anchors: db.decoded(anchors, |row| row.get("number")).await?,
        // A large ladder has too many to hold as rows.
        tallies: db.stream(tallies.bind(id)).and_then(async |row| Tally::read(&row)).try_collect().await?,
    })
}

fn update_versions(id: Uuid, rated: &[Rated]) -> Sql {
    let mut upsert = Sql::new(
        "INSERT INTO ladder_versions (contest, entrant, version, rating, low, high, won, drawn, lost, charted)",
    );
    upsert.push_values(rated.iter().map(|Rated { version, .. }| {
        version.values(id).chain(version.results.values()).chain([version.charted.into()])
    }));
    upsert.push(
        " ON CONFLICT (contest, entrant, version) DO UPDATE
          SET rating = excluded.rating, low = excluded.low, high = excluded.high,
              won = excluded.won, drawn = excluded.drawn, lost = excluded.lost, charted = excluded.charted",
    );
    upsert
}

fn insert_points(id: Uuid, rated: &[&Rated], now: Timestamp) -> Sql {
    let mut insert = Sql::new("INSERT INTO ladder_history (contest, entrant, version, rating, low, high, at, results)");
    insert.push_values(
        rated
            .iter()
            .map(|Rated { version, .. }| version.values(id).chain([now.into(), version.results.count().into()])),
    );
    insert.push(" ON CONFLICT DO NOTHING");
    insert
}

fn read_estimate(row: &Row) -> sqlx::Result<Estimate> {
    let points = |column| row.get::<i64>(column).map(|points| points as i32);
    Ok(Estimate::new(points("rating")?, points("low")?, points("high")?))
}

impl VersionKey {
    pub(super) fn read(row: &Row, entrant: &str, version: &str) -> sqlx::Result<VersionKey> {
        Ok(VersionKey { entrant: row.get(entrant)?, version: row.get(version)? })
    }

    pub(super) fn values(self, contest: Uuid) -> [Value; 3] {
        [contest.into(), self.entrant.into(), self.version.into()]
    }
}

impl VersionRow {
    fn read(row: &Row) -> sqlx::Result<VersionRow> {
        let results = Results::read(row)?;
        Ok(VersionRow {
            key: VersionKey::read(row, "entrant", "version")?,
            label: row.get("label")?,
            free_at: row.optional("free_at")?,
            estimate: if results.count() > 0 { Some(read_estimate(row)?) } else { None },
            results,
            charted: row.get("charted")?,
        })
    }

    /// Its key, and then its estimate.
    fn values(&self, contest: Uuid) -> impl Iterator<Item = Value> + use<> {
        let estimate = self.estimate.map_or([0; 3], |it| [it.rating, it.low, it.high]);
        self.key.values(contest).into_iter().chain(estimate.map(|points| i64::from(points).into()))
    }
}

impl Tally {
    /// From results as the first of two versions sees them. A pair is stored in one order only.
    pub(crate) fn new([one, other]: [VersionKey; 2], results: Results) -> Tally {
        if one < other {
            Tally { one, other, results }
        } else {
            Tally { one: other, other: one, results: results.reversed() }
        }
    }

    fn read(row: &Row) -> sqlx::Result<Tally> {
        Ok(Tally {
            one: VersionKey::read(row, "entrant", "version")?,
            other: VersionKey::read(row, "opponent", "opponent_version")?,
            results: Results::read(row)?,
        })
    }
}

impl Results {
    pub(crate) fn count(self) -> u32 {
        self.won + self.drawn + self.lost
    }

    pub(crate) fn points(self) -> f64 {
        f64::from(self.won) + f64::from(self.drawn) / 2.0
    }

    /// As the opponent sees them.
    pub(crate) fn reversed(self) -> Results {
        Results { won: self.lost, drawn: self.drawn, lost: self.won }
    }

    fn read(row: &Row) -> sqlx::Result<Results> {
        Ok(Results { won: row.get("won")?, drawn: row.get("drawn")?, lost: row.get("lost")? })
    }

    fn values(self) -> [Value; 3] {
        [self.won.into(), self.drawn.into(), self.lost.into()]
    }
}

impl AddAssign for Results {
    fn add_assign(&mut self, more: Results) {
        self.won += more.won;
        self.drawn += more.drawn;
        self.lost += more.lost;
    }
}
