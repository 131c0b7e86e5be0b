//! Players. Those who came with imported records stand apart: they have no device, and may share names.

use angel_protocol::{Player, Side};
use uuid::Uuid;

use super::sql::{Connection, Row, Sql};
use super::{DeviceRow, Result, Store, devices};
use crate::identity::{is_erased_name, name_key};

/// What [`PlayerRow::read`] needs.
pub(super) const COLUMNS: &str = "number, id, name, bot, banned, imported, name_locked, password_hash";

pub(crate) struct PlayerRow {
    pub(super) number: i64,
    pub(crate) player: Player,
    pub(crate) banned: bool,
    pub(crate) imported: bool,
    pub(crate) name_locked: bool,
    pub(crate) password_hash: Option<String>,
}

/// Who chose a name. The host's choice locks it against the player's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Chooser {
    Player,
    Host,
}

/// Public wins and losses on one side of one preset.
pub(crate) struct TallyRow {
    /// None stands for all rules that are no preset.
    pub(crate) preset: Option<String>,
    pub(crate) side: Side,
    pub(crate) won: u64,
    pub(crate) lost: u64,
}

impl PlayerRow {
    /// Anyone may choose such a name, but only the host's choice is locked.
    pub(crate) fn is_erased(&self) -> bool {
        self.name_locked && is_erased_name(&self.player.name)
    }

    pub(super) fn read(row: &Row) -> sqlx::Result<PlayerRow> {
        Ok(PlayerRow {
            number: row.get("number")?,
            player: Player::new(row.get("id")?, row.get::<String>("name")?, row.get("bot")?),
            banned: row.get("banned")?,
            imported: row.get("imported")?,
            name_locked: row.get("name_locked")?,
            password_hash: row.optional("password_hash")?,
        })
    }
}

impl Store {
    /// Stores a new player with its first device, unless the name or the token is taken. Returns whether it did.
    pub(crate) async fn add_player(&self, player: &Player, device: Option<DeviceRow>) -> Result<bool> {
        let insert = Sql::new(
            "INSERT INTO players (id, name, name_key, bot)
             SELECT $1, $2, $3, $4 WHERE NOT EXISTS (SELECT 1 FROM devices WHERE token_hash = $5)
             ON CONFLICT DO NOTHING RETURNING number",
        )
        .bind(player.id)
        .bind(player.name.clone())
        .bind(name_key(&player.name))
        .bind(player.bot)
        .bind(device.as_ref().map(|device| device.token));
        self.write(|db| {
            Box::pin(async move {
                let Some(number) = db.number(insert).await? else { return Ok(false) };
                if let Some(device) = device {
                    devices::insert(db, number, device).await?;
                }
                Ok(true)
            })
        })
        .await
    }

    /// The local player with this name or id.
    pub(crate) async fn player(&self, name_or_id: &str) -> Result<Option<PlayerRow>> {
        Ok(self.select(select_called(name_or_id, "NOT imported"), PlayerRow::read).await?.pop())
    }

    /// The local player with this name or id, or if there is none, all the imported ones.
    pub(crate) async fn namesakes(&self, name_or_id: &str) -> Result<Vec<PlayerRow>> {
        let name_or_id = name_or_id.to_string();
        self.read(move |db| Box::pin(async move { Ok(namesakes(db, &name_or_id).await?) })).await
    }

    /// Renames a player, unless the name is taken or the present one is locked. Returns whether it did.
    pub(crate) async fn rename(&self, id: Uuid, name: &str, chooser: Chooser) -> Result<bool> {
        let update = Sql::new(
            "UPDATE players SET name = $2, name_key = $3, name_locked = $4
             WHERE id = $1 AND NOT imported AND ($4 OR NOT name_locked)
             AND NOT EXISTS (SELECT 1 FROM players WHERE name_key = $3 AND NOT imported AND id <> $1)",
        );
        let update = update.bind(id).bind(name).bind(name_key(name)).bind(chooser == Chooser::Host);
        Ok(self.execute(update).await? == 1)
    }

    pub(crate) async fn unlock_name(&self, id: Uuid) -> Result<()> {
        self.execute(Sql::new("UPDATE players SET name_locked = FALSE WHERE id = $1").bind(id)).await?;
        Ok(())
    }

    /// Renames whoever has this id, or this name, in imported records.
    pub(crate) async fn rename_imported(&self, player: &Player, name: &str) -> Result<()> {
        let update =
            Sql::new("UPDATE players SET name = $1, name_key = $2 WHERE (id = $3 OR name_key = $4) AND imported");
        self.execute(update.bind(name).bind(name_key(name)).bind(player.id).bind(name_key(&player.name))).await?;
        Ok(())
    }

    pub(crate) async fn set_banned(&self, id: Uuid, banned: bool) -> Result<()> {
        let update = Sql::new("UPDATE players SET banned = $2 WHERE id = $1 AND NOT imported");
        self.execute(update.bind(id).bind(banned)).await?;
        Ok(())
    }

    /// The results of some players, summed.
    pub(crate) async fn tallies(&self, players: &[PlayerRow]) -> Result<Vec<TallyRow>> {
        let query = Sql::new(
            "SELECT nullif(preset, '') AS name, side, CAST(sum(won) AS BIGINT) AS won, CAST(sum(lost) AS BIGINT) AS lost
             FROM tallies WHERE player = ANY($1) GROUP BY preset, side ORDER BY preset = '', preset, side",
        );
        let numbers: Vec<i64> = players.iter().map(|row| row.number).collect();
        let tally = |row: &Row| {
            Ok(TallyRow {
                preset: row.optional("name")?,
                side: row.word("side")?,
                won: row.get("won")?,
                lost: row.get("lost")?,
            })
        };
        self.select(query.bind(numbers), tally).await
    }
}

pub(super) async fn namesakes(db: &mut Connection, name_or_id: &str) -> sqlx::Result<Vec<PlayerRow>> {
    let local = db.decoded(select_called(name_or_id, "NOT imported"), PlayerRow::read).await?;
    if !local.is_empty() {
        return Ok(local);
    }
    db.decoded(select_called(name_or_id, "imported"), PlayerRow::read).await
}

fn select_called(name_or_id: &str, origin: &str) -> Sql {
    // A name is too short to be an id.
    let (column, value) = match name_or_id.trim().parse::<uuid::fmt::Hyphenated>() {
        Ok(id) => ("id", id.to_string()),
        Err(_) => ("name_key", name_key(name_or_id)),
    };
    Sql::new(format!("SELECT {COLUMNS} FROM players WHERE {column} = $1 AND {origin} ORDER BY number")).bind(value)
}
