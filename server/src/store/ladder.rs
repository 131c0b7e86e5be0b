//! The running of a ladder: who comes and goes, and the pairings from their draw until they are tallied.

use angel_protocol::Timestamp;
use uuid::Uuid;

use super::contests::{PairingRow, insert_pairings};
use super::ladder_ratings::{self, Results, Tally, VersionKey, VersionRow, read_versions};
use super::sql::{Connection, Row, Sql, Value};
use super::{PlayerRow, Result, Store};

/// How many of a ladder's latest pairings are kept, open or not.
pub(crate) const KEPT_PAIRINGS: u32 = 20;

pub(crate) struct LadderRows {
    /// Whether the versions' ratings follow from all the tallies.
    pub(crate) is_fitted: bool,
    /// In the order of their keys.
    pub(crate) versions: Vec<VersionRow>,
    pub(crate) open: Vec<OpenPairing>,
}

#[derive(Clone, Copy)]
pub(crate) struct OpenPairing {
    pub(crate) round: u32,
    pub(crate) number: u32,
    /// The angel of the first leg, and then of the second.
    pub(crate) versions: [VersionKey; 2],
}

/// A pairing that is over.
pub(crate) struct ClosedPairing {
    pub(crate) pairing: OpenPairing,
    /// As its first version sees it. One that does not count has none.
    pub(crate) result: Option<Results>,
    /// When each version may be paired again.
    pub(crate) free_at: [Timestamp; 2],
}

impl Store {
    pub(crate) async fn ladder(&self, id: Uuid) -> Result<LadderRows> {
        self.read(move |db| {
            Box::pin(async move {
                db.begin_snapshot().await?;
                let rows = read_ladder(db, id).await?;
                db.commit().await?;
                Ok(rows)
            })
        })
        .await
    }

    /// Adds a version, or changes its label.
    pub(crate) async fn label_version(&self, id: Uuid, key: VersionKey, label: String) -> Result<()> {
        let upsert = Sql::new(
            "INSERT INTO ladder_versions (contest, entrant, version, label) VALUES ($1, $2, $3, $4)
             ON CONFLICT (contest, entrant, version) DO UPDATE SET label = excluded.label",
        );
        self.execute(upsert.bind(id).bind(key.entrant).bind(key.version).bind(label)).await?;
        Ok(())
    }

    /// Forgets what a player has called its versions.
    pub(crate) async fn erase_version_labels(&self, player: &PlayerRow) -> Result<()> {
        let blank = Sql::new(
            "UPDATE ladder_versions SET label = ''
             WHERE (contest, entrant) IN (SELECT contest, number FROM entrants WHERE angel = $1)",
        );
        self.execute(blank.bind(player.number)).await?;
        Ok(())
    }

    pub(crate) async fn leave_ladder(&self, id: Uuid, entrant: u32, by_host: bool, now: Timestamp) -> Result<()> {
        let update = Sql::new(
            "UPDATE entrants SET withdrawn_at = coalesce(withdrawn_at, $4), removed = removed OR $3
             WHERE contest = $1 AND number = $2",
        );
        self.execute(update.bind(id).bind(entrant).bind(by_host).bind(now)).await?;
        Ok(())
    }

    /// Returns whether it is back in. Only the host brings back one whom the host removed.
    pub(crate) async fn rejoin_ladder(&self, id: Uuid, entrant: u32, by_host: bool) -> Result<bool> {
        let update = Sql::new(
            "UPDATE entrants SET withdrawn_at = NULL, removed = FALSE
             WHERE contest = $1 AND number = $2 AND ($3 OR NOT removed)",
        );
        Ok(self.execute(update.bind(id).bind(entrant).bind(by_host)).await? == 1)
    }

    /// Stores pairings that come `after` this round and number, unless someone else has drawn any meanwhile.
    pub(crate) async fn open_pairings(
        &self,
        id: Uuid,
        after: (u32, u32),
        pairings: Vec<OpenPairing>,
        now: Timestamp,
    ) -> Result<()> {
        let later = Sql::new("SELECT number FROM pairings WHERE contest = $1 AND (round, number) > ($2, $3) LIMIT 1");
        let later = later.bind(id).bind(after.0).bind(after.1);
        self.write(move |db| {
            Box::pin(async move {
                if db.number(later).await?.is_some() {
                    return Ok(());
                }
                insert_open(db, id, &pairings).await?;
                let versions = pairings.iter().flat_map(|pairing| pairing.versions);
                set_free(db, id, versions.map(|key| (key, now)).collect()).await
            })
        })
        .await
    }

    /// Tallies those of the pairings that are still open, so that each counts once.
    pub(crate) async fn close_pairings(&self, id: Uuid, mut closed: Vec<ClosedPairing>) -> Result<()> {
        let mut close =
            Sql::new("DELETE FROM ladder_open_pairings WHERE contest = $1 AND (round, number) IN (").bind(id);
        close.push_values(closed.iter().map(|it| [it.pairing.round.into(), it.pairing.number.into()]));
        close.push(") RETURNING round, number");
        let forget = Sql::new(
            "DELETE FROM pairings WHERE contest = $1
             AND (round, number) NOT IN (SELECT round, number FROM ladder_open_pairings WHERE contest = $1)
             AND (round, number) NOT IN (
                 SELECT round, number FROM pairings WHERE contest = $1 ORDER BY round DESC, number DESC LIMIT $2
             )",
        );
        self.write(move |db| {
            Box::pin(async move {
                let were_open = db.decoded(close, |row| Ok((row.get("round")?, row.get("number")?))).await?;
                closed.retain(|it| were_open.contains(&(it.pairing.round, it.pairing.number)));
                db.execute(forget.bind(id).bind(KEPT_PAIRINGS)).await?;
                let tally = |closed: &ClosedPairing| Some(Tally::new(closed.pairing.versions, closed.result?));
                ladder_ratings::add_tallies(db, id, closed.iter().filter_map(tally).collect()).await?;
                let free = closed.iter().flat_map(|closed| closed.pairing.versions.into_iter().zip(closed.free_at));
                set_free(db, id, free.collect()).await
            })
        })
        .await
    }
}

async fn read_ladder(db: &mut Connection, id: Uuid) -> sqlx::Result<LadderRows> {
    let counts = Sql::new("SELECT fitted = tallied AS is_fitted FROM contests WHERE id = $1").bind(id);
    let counts = db.rows(counts).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
    let open = Sql::new(
        "SELECT round, number, first, first_version, second, second_version
         FROM ladder_open_pairings JOIN pairings USING (contest, round, number) WHERE contest = $1",
    );
    Ok(LadderRows {
        is_fitted: counts.get("is_fitted")?,
        versions: read_versions(db, id).await?,
        open: db.decoded(open.bind(id), OpenPairing::read).await?,
    })
}

async fn insert_open(db: &mut Connection, id: Uuid, pairings: &[OpenPairing]) -> sqlx::Result<()> {
    let mut insert =
        Sql::new("INSERT INTO ladder_open_pairings (contest, round, number, first_version, second_version)");
    let values = |&OpenPairing { round, number, versions: [first, second] }: &OpenPairing| -> [Value; 5] {
        [id.into(), round.into(), number.into(), first.version.into(), second.version.into()]
    };
    insert.push_values(pairings.iter().map(values));
    db.execute(insert).await?;
    let row = |&OpenPairing { round, number, versions: [first, second] }: &OpenPairing| PairingRow {
        round,
        number,
        first: first.entrant,
        second: Some(second.entrant),
        ruling: None,
    };
    insert_pairings(db, id, pairings.iter().map(row).collect()).await
}

async fn set_free(db: &mut Connection, id: Uuid, times: Vec<(VersionKey, Timestamp)>) -> sqlx::Result<()> {
    if times.is_empty() {
        return Ok(());
    }
    let mut upsert = Sql::new("INSERT INTO ladder_versions (contest, entrant, version, free_at)");
    upsert.push_values(times.into_iter().map(|(key, at)| key.values(id).into_iter().chain([at.into()])));
    upsert.push(" ON CONFLICT (contest, entrant, version) DO UPDATE SET free_at = excluded.free_at");
    db.execute(upsert).await?;
    Ok(())
}

impl OpenPairing {
    fn read(row: &Row) -> sqlx::Result<OpenPairing> {
        let first = VersionKey::read(row, "first", "first_version")?;
        let second = VersionKey::read(row, "second", "second_version")?;
        Ok(OpenPairing { round: row.get("round")?, number: row.get("number")?, versions: [first, second] })
    }
}
