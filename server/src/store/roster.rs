//! The roster, and the host's list of players.

use std::collections::HashMap;

use angel_protocol::Player;
use uuid::Uuid;

use super::sql::{Connection, Row, Sql, Value, to_json};
use super::{DeviceRow, Result, Store};
use crate::identity::name_key;

/// What [`ListedRow::read`] needs, of the players `p`.
const LISTED: &str = "p.id, p.name, p.bot, p.banned, p.name_locked,
    (SELECT count(*) FROM devices WHERE player = p.number) AS devices,
    EXISTS (SELECT 1 FROM devices WHERE player = p.number AND used_at IS NOT NULL) AS signed_in";

/// What the host has said of someone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Person {
    pub(crate) name: String,
    /// Those of the cells that tell people apart.
    pub(crate) ids: Vec<String>,
    /// Each heading and its value.
    pub(crate) cells: Vec<(String, String)>,
}

/// A player, with what the host wants to know of any.
#[derive(Clone)]
pub(crate) struct ListedRow {
    pub(crate) player: Player,
    pub(crate) banned: bool,
    pub(crate) name_locked: bool,
    pub(crate) devices: u32,
    pub(crate) signed_in: bool,
}

pub(crate) struct RosterRow {
    pub(crate) person: Person,
    pub(crate) account: ListedRow,
    pub(crate) dropped: bool,
}

/// All that one upload changes.
#[derive(Default)]
pub(crate) struct RosterUpdate {
    /// How many rows the roster had when this was worked out.
    pub(crate) known: usize,
    pub(crate) new_players: Vec<Player>,
    /// The rows to add or replace, by their players' ids.
    pub(crate) people: Vec<(Uuid, Person)>,
    pub(crate) devices: Vec<(Uuid, DeviceRow)>,
    pub(crate) dropped: Vec<Uuid>,
    /// The players whose rows have passed to other players.
    pub(crate) replaced: Vec<Uuid>,
}

impl Store {
    /// Everyone who is on the roster or was dropped from it, oldest player first.
    pub(crate) async fn roster(&self) -> Result<Vec<RosterRow>> {
        let query = Sql::new(format!(
            "SELECT {LISTED}, r.name AS person, r.ids, r.cells, r.dropped
             FROM roster r JOIN players p ON p.number = r.player ORDER BY r.player"
        ));
        self.select(query, RosterRow::read).await
    }

    pub(crate) async fn is_on_roster(&self, player: Uuid) -> Result<bool> {
        let query = Sql::new("SELECT 1 FROM roster JOIN players ON number = player WHERE id = $1 AND NOT dropped");
        Ok(!self.select(query.bind(player), |_| Ok(())).await?.is_empty())
    }

    /// The newest players who are not on the roster, and have this id or this text in their names.
    pub(crate) async fn players_off_roster(&self, text: &str, limit: u32) -> Result<Vec<ListedRow>> {
        let query = Sql::new(format!(
            "SELECT {LISTED} FROM players p
             WHERE NOT p.imported AND p.name NOT LIKE $1 AND (p.name_key LIKE $2 ESCAPE '!' OR p.id = $3)
               AND NOT EXISTS (SELECT 1 FROM roster WHERE player = p.number AND NOT dropped)
             ORDER BY p.number DESC LIMIT $4"
        ));
        let key = name_key(text);
        let literal = key.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let query = query.bind(format!("{}%", Player::HOUSE)).bind(format!("%{literal}%")).bind(key).bind(limit);
        self.select(query, ListedRow::read).await
    }

    /// Stores an upload in one commit, unless another has come first or a new player's name has been taken.
    /// Returns whether it did.
    pub(crate) async fn update_roster(&self, update: RosterUpdate) -> Result<bool> {
        self.write(|db| {
            Box::pin(async move {
                if is_outdated(db, &update).await? {
                    return Ok(false);
                }
                apply(db, update).await?;
                Ok(true)
            })
        })
        .await
    }

    /// Forgets all that the roster says of a player.
    pub(crate) async fn remove_from_roster(&self, player: Uuid) -> Result<()> {
        self.execute(remove(&[player])).await?;
        Ok(())
    }
}

async fn is_outdated(db: &mut Connection, update: &RosterUpdate) -> sqlx::Result<bool> {
    let rows = db.number(Sql::new("SELECT count(*) AS number FROM roster")).await?;
    let names: Vec<String> = update.new_players.iter().map(|player| name_key(&player.name)).collect();
    let taken = Sql::new("SELECT number FROM players WHERE name_key = ANY($1) AND NOT imported LIMIT 1").bind(names);
    Ok(rows != Some(update.known as i64) || db.number(taken).await?.is_some())
}

async fn apply(db: &mut Connection, update: RosterUpdate) -> sqlx::Result<()> {
    let player = |Player { id, name, bot, .. }: Player| -> [Value; 4] {
        [id.into(), name_key(&name).into(), name.into(), bot.into()]
    };
    insert(db, "players (id, name_key, name, bot)", update.new_players.into_iter().map(player), "").await?;

    let ids: Vec<Uuid> = update.people.iter().map(|&(id, _)| id).collect();
    let query = Sql::new("SELECT id, number FROM players WHERE id = ANY($1) AND NOT imported").bind(texts(&ids));
    let numbers = db.decoded(query, |row| Ok((row.get("id")?, row.get("number")?))).await?;
    let numbers: HashMap<Uuid, i64> = numbers.into_iter().collect();

    let person = |(id, Person { name, ids, cells }): (Uuid, Person)| -> [Value; 5] {
        [numbers[&id].into(), name.into(), to_json(&ids).into(), to_json(&cells).into(), false.into()]
    };
    let or_replace = " ON CONFLICT (player) DO UPDATE
        SET name = excluded.name, ids = excluded.ids, cells = excluded.cells, dropped = FALSE";
    insert(db, "roster (player, name, ids, cells, dropped)", update.people.into_iter().map(person), or_replace).await?;

    let device = |(id, DeviceRow { token, label, used_at }): (Uuid, DeviceRow)| -> [Value; 4] {
        [token.into(), numbers[&id].into(), label.into(), used_at.into()]
    };
    insert(db, "devices (token_hash, player, label, used_at)", update.devices.into_iter().map(device), "").await?;

    let drop = "UPDATE roster SET dropped = TRUE WHERE player IN (SELECT number FROM players WHERE id = ANY($1))";
    db.execute(Sql::new(drop).bind(texts(&update.dropped))).await?;
    db.execute(remove(&update.replaced)).await?;
    Ok(())
}

/// An upload's rows are few enough for one statement.
async fn insert<const N: usize>(
    db: &mut Connection,
    into: &str,
    rows: impl ExactSizeIterator<Item = [Value; N]>,
    ending: &str,
) -> sqlx::Result<()> {
    if rows.len() > 0 {
        let mut insert = Sql::new(format!("INSERT INTO {into}"));
        insert.push_values(rows);
        insert.push(ending);
        db.execute(insert).await?;
    }
    Ok(())
}

fn remove(players: &[Uuid]) -> Sql {
    Sql::new("DELETE FROM roster WHERE player IN (SELECT number FROM players WHERE id = ANY($1))").bind(texts(players))
}

fn texts(ids: &[Uuid]) -> Vec<String> {
    ids.iter().map(Uuid::to_string).collect()
}

impl ListedRow {
    fn read(row: &Row) -> sqlx::Result<ListedRow> {
        Ok(ListedRow {
            player: Player::new(row.get("id")?, row.get::<String>("name")?, row.get("bot")?),
            banned: row.get("banned")?,
            name_locked: row.get("name_locked")?,
            devices: row.get("devices")?,
            signed_in: row.get("signed_in")?,
        })
    }
}

impl RosterRow {
    fn read(row: &Row) -> sqlx::Result<RosterRow> {
        let person = Person { name: row.get("person")?, ids: row.json("ids")?, cells: row.json("cells")? };
        Ok(RosterRow { person, account: ListedRow::read(row)?, dropped: row.get("dropped")? })
    }
}
