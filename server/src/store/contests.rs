//! Contests: who entered and who is paired with whom. Their results are in the matches' rows.

use angel_protocol::api::{ContestFormat, ContestStage, Ruling, Scoring};
use angel_protocol::{BySide, Clock, Nearness, Outcome, Player, Rules, Timestamp};
use uuid::Uuid;

use super::matches::outcome;
use super::sql::{Connection, Row, Sql, Value, to_json};
use super::{Result, Store};

const LISTED: u32 = 200;
const SELECT: &str = "
    SELECT id, name, stage, format, scoring, rules, clock, rounds, opening, wait_ms, rest_ms, seed, created_at,
           roster_only, (SELECT count(*) FROM entrants WHERE contest = c.id) AS entered
    FROM contests c";

/// All the rows of one contest, as they were at one moment.
pub(crate) struct ContestRows {
    pub(crate) contest: ContestRow,
    /// By number.
    pub(crate) entrants: Vec<EntrantRow>,
    /// By round and number.
    pub(crate) pairings: Vec<PairingRow>,
    /// By round, pairing and leg. An aborted match has given up its place.
    pub(crate) legs: Vec<LegRow>,
}

pub(crate) struct ContestRow {
    pub(crate) id: Uuid,
    pub(crate) name: String,
    pub(crate) stage: ContestStage,
    pub(crate) format: ContestFormat,
    pub(crate) scoring: Scoring,
    pub(crate) roster_only: bool,
    pub(crate) rules: Rules,
    pub(crate) clock: Clock,
    pub(crate) rounds: Option<u32>,
    pub(crate) opening: u32,
    pub(crate) wait_ms: u32,
    pub(crate) rest_ms: Option<u32>,
    pub(crate) seed: u64,
    pub(crate) created_at: Timestamp,
    /// How many entrants it has. It is counted, not stored.
    pub(crate) entered: u32,
}

pub(crate) struct EntrantRow {
    pub(crate) number: u32,
    pub(crate) players: BySide<Player>,
    pub(crate) withdrawn_at: Option<Timestamp>,
}

pub(crate) struct PairingRow {
    pub(crate) round: u32,
    pub(crate) number: u32,
    pub(crate) first: u32,
    pub(crate) second: Option<u32>,
    pub(crate) ruling: Option<Ruling>,
}

pub(crate) struct LegRow {
    pub(crate) round: u32,
    pub(crate) pairing: u32,
    /// The match's id.
    pub(crate) id: Uuid,
    pub(crate) outcome: Option<Outcome>,
    /// It is final only once there is an outcome.
    pub(crate) plies: u32,
    pub(crate) ended_at: Option<Timestamp>,
    pub(crate) nearness: Option<Nearness>,
}

impl Store {
    pub(crate) async fn contest(&self, id: Uuid) -> Result<Option<ContestRows>> {
        self.read(move |db| {
            Box::pin(async move {
                db.begin_snapshot().await?;
                let rows = read_contest(db, id).await?;
                db.commit().await?;
                Ok(rows)
            })
        })
        .await
    }

    /// The unfinished contests and then the others, each newest first.
    pub(crate) async fn contests(&self) -> Result<Vec<ContestRow>> {
        let query = Sql::new(format!("{SELECT} ORDER BY stage = 'ended', created_at DESC, number DESC LIMIT $1"));
        self.select(query.bind(LISTED), ContestRow::read).await
    }

    /// The contests that have started and not ended.
    pub(crate) async fn contests_under_way(&self) -> Result<Vec<Uuid>> {
        let query = Sql::new("SELECT id FROM contests WHERE (stage = 'ended') = FALSE AND stage <> 'open'");
        self.select(query, |row| row.get("id")).await
    }

    pub(crate) async fn add_contest(&self, contest: &ContestRow) -> Result<()> {
        let insert = Sql::new(
            "INSERT INTO contests (id, name, stage, format, rules, clock, rounds, opening, wait_ms, seed, created_at,
                                   scoring, roster_only, rest_ms, number)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
                     (SELECT coalesce(max(number), 0) + 1 FROM contests))",
        )
        .bind(contest.id)
        .bind(contest.name.clone())
        .bind(contest.stage.to_string())
        .bind(contest.format.to_string())
        .bind(to_json(&contest.rules))
        .bind(to_json(&contest.clock))
        .bind(contest.rounds)
        .bind(contest.opening)
        .bind(contest.wait_ms)
        .bind(contest.seed)
        .bind(contest.created_at)
        .bind(contest.scoring.to_string())
        .bind(contest.roster_only)
        .bind(contest.rest_ms);
        self.execute(insert).await?;
        Ok(())
    }

    pub(crate) async fn set_stage(&self, id: Uuid, stage: ContestStage) -> Result<()> {
        self.execute(Sql::new("UPDATE contests SET stage = $2 WHERE id = $1").bind(id).bind(stage.to_string())).await?;
        Ok(())
    }

    /// The matches that a contest has paused and not yet resumed.
    pub(crate) async fn paused_matches(&self, id: Uuid) -> Result<Vec<Uuid>> {
        let query = Sql::new("SELECT paused_matches FROM contests WHERE id = $1").bind(id);
        Ok(self.select(query, |row| row.json("paused_matches")).await?.pop().unwrap_or_default())
    }

    /// Sets a contest's stage and [`Store::paused_matches`], in one commit.
    pub(crate) async fn set_pause(&self, id: Uuid, stage: ContestStage, matches: &[Uuid]) -> Result<()> {
        let update = Sql::new("UPDATE contests SET stage = $2, paused_matches = $3 WHERE id = $1");
        self.execute(update.bind(id).bind(stage.to_string()).bind(to_json(&matches))).await?;
        Ok(())
    }

    pub(crate) async fn set_ruling(&self, id: Uuid, round: u32, pairing: u32, ruling: Option<Ruling>) -> Result<()> {
        let update = Sql::new("UPDATE pairings SET ruling = $4 WHERE contest = $1 AND round = $2 AND number = $3");
        self.execute(update.bind(id).bind(round).bind(pairing).bind(ruling.map(|ruling| ruling.to_string()))).await?;
        Ok(())
    }

    /// Sets a contest running with its first pairings, in one commit.
    pub(crate) async fn start_contest(&self, id: Uuid, rounds: u32, pairings: Vec<PairingRow>) -> Result<()> {
        let update = Sql::new("UPDATE contests SET stage = 'running', rounds = $2 WHERE id = $1").bind(id).bind(rounds);
        self.write(move |db| {
            Box::pin(async move {
                db.execute(update).await?;
                insert_pairings(db, id, pairings).await
            })
        })
        .await
    }

    pub(crate) async fn add_pairings(&self, id: Uuid, pairings: Vec<PairingRow>) -> Result<()> {
        self.write(move |db| Box::pin(insert_pairings(db, id, pairings))).await
    }

    pub(crate) async fn add_entrant(&self, id: Uuid, players: BySide<Uuid>) -> Result<()> {
        let insert = Sql::new(
            "INSERT INTO entrants (contest, number, angel, devil)
             SELECT $1, (SELECT coalesce(max(number), 0) + 1 FROM entrants WHERE contest = $1), a.number, d.number
             FROM players a, players d WHERE a.id = $2 AND NOT a.imported AND d.id = $3 AND NOT d.imported
             ON CONFLICT DO NOTHING",
        );
        self.execute(insert.bind(id).bind(players.angel).bind(players.devil)).await?;
        Ok(())
    }

    pub(crate) async fn remove_entrant(&self, id: Uuid, number: u32) -> Result<()> {
        self.execute(Sql::new("DELETE FROM entrants WHERE contest = $1 AND number = $2").bind(id).bind(number)).await?;
        Ok(())
    }

    /// The time is put after every earlier withdrawal's, so that their order can be told.
    pub(crate) async fn withdraw_entrant(&self, id: Uuid, number: u32, now: Timestamp) -> Result<()> {
        let update = Sql::new(
            "UPDATE entrants
             SET withdrawn_at = (
                 SELECT coalesce(max(withdrawn_at) + 1, $3) FROM entrants WHERE contest = $1 AND withdrawn_at >= $3
             )
             WHERE contest = $1 AND number = $2 AND withdrawn_at IS NULL",
        );
        self.execute(update.bind(id).bind(number).bind(now)).await?;
        Ok(())
    }
}

async fn read_contest(db: &mut Connection, id: Uuid) -> sqlx::Result<Option<ContestRows>> {
    let of_contest = |text: &str| Sql::new(text).bind(id);
    let contest = of_contest(&format!("{SELECT} WHERE c.id = $1"));
    let Some(contest) = db.decoded(contest, ContestRow::read).await?.pop() else { return Ok(None) };
    let entrants = of_contest(
        "SELECT e.number, e.withdrawn_at, a.id AS angel_id, a.name AS angel_name, a.bot AS angel_bot,
                d.id AS devil_id, d.name AS devil_name, d.bot AS devil_bot
         FROM entrants e JOIN players a ON a.number = e.angel JOIN players d ON d.number = e.devil
         WHERE e.contest = $1 ORDER BY e.number",
    );
    let pairings =
        of_contest("SELECT round, number, first, second, ruling FROM pairings WHERE contest = $1 ORDER BY 1, 2");
    // By way of the pairings, since a ladder keeps few of those beside any number of matches.
    let legs = of_contest(
        "SELECT m.round, pairing, id, winner, reason, plies, ended_at, nearness FROM pairings p CROSS JOIN matches m
         WHERE p.contest = $1 AND m.contest = p.contest AND m.round = p.round AND m.pairing = p.number
           AND NOT imported AND reason IS DISTINCT FROM 'aborted'
         ORDER BY p.round, p.number, leg",
    );
    Ok(Some(ContestRows {
        contest,
        entrants: db.decoded(entrants, EntrantRow::read).await?,
        pairings: db.decoded(pairings, PairingRow::read).await?,
        legs: db.decoded(legs, LegRow::read).await?,
    }))
}

pub(super) async fn insert_pairings(db: &mut Connection, id: Uuid, pairings: Vec<PairingRow>) -> sqlx::Result<()> {
    let values = |row: &PairingRow| -> [Value; 5] {
        [id.into(), row.round.into(), row.number.into(), row.first.into(), row.second.into()]
    };
    for batch in pairings.chunks(256) {
        let mut insert = Sql::new("INSERT INTO pairings (contest, round, number, first, second)");
        insert.push_values(batch.iter().map(values));
        insert.push(" ON CONFLICT DO NOTHING");
        db.execute(insert).await?;
    }
    Ok(())
}

impl ContestRow {
    fn read(row: &Row) -> sqlx::Result<ContestRow> {
        Ok(ContestRow {
            id: row.get("id")?,
            name: row.get("name")?,
            stage: row.word("stage")?,
            format: row.word("format")?,
            scoring: row.word("scoring")?,
            roster_only: row.get("roster_only")?,
            rules: row.json("rules")?,
            clock: row.json("clock")?,
            rounds: row.optional("rounds")?,
            opening: row.get("opening")?,
            wait_ms: row.get("wait_ms")?,
            rest_ms: row.optional("rest_ms")?,
            seed: row.get("seed")?,
            created_at: row.get("created_at")?,
            entered: row.get("entered")?,
        })
    }
}

impl EntrantRow {
    fn read(row: &Row) -> sqlx::Result<EntrantRow> {
        let angel = Player::new(row.get("angel_id")?, row.get::<String>("angel_name")?, row.get("angel_bot")?);
        let devil = Player::new(row.get("devil_id")?, row.get::<String>("devil_name")?, row.get("devil_bot")?);
        let players = BySide { angel, devil };
        Ok(EntrantRow { number: row.get("number")?, players, withdrawn_at: row.optional("withdrawn_at")? })
    }
}

impl PairingRow {
    fn read(row: &Row) -> sqlx::Result<PairingRow> {
        Ok(PairingRow {
            round: row.get("round")?,
            number: row.get("number")?,
            first: row.get("first")?,
            second: row.optional("second")?,
            ruling: row.optional_word("ruling")?,
        })
    }
}

impl LegRow {
    fn read(row: &Row) -> sqlx::Result<LegRow> {
        Ok(LegRow {
            round: row.get("round")?,
            pairing: row.get("pairing")?,
            id: row.get("id")?,
            outcome: outcome(row)?,
            plies: row.get("plies")?,
            ended_at: row.optional("ended_at")?,
            nearness: row.optional("nearness")?.map(Nearness),
        })
    }
}
