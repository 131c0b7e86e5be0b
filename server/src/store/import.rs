//! Matches that were played elsewhere.

use angel_protocol::{BySide, Match, Player, Side, Summary};

use super::log::Run;
use super::sql::{Connection, Sql};
use super::{Result, Store, Terms, delete, log, matches};
use crate::identity::name_key;

impl Store {
    /// Stores matches as imported, in one commit, and returns how many were new. One that was imported
    /// unfinished gives way to a later stage of itself.
    pub(crate) async fn import(&self, games: &[Match]) -> Result<usize> {
        let mut prepared = Vec::new();
        for game in games {
            let mut summary = game.summary().clone();
            summary.imported = true;
            prepared.push((summary, Run::split(game.events())));
        }
        self.write(move |db| {
            Box::pin(async move {
                let mut added = 0;
                for (summary, runs) in prepared {
                    if make_way(db, &summary, runs.last().map_or(0, Run::end)).await? {
                        add(db, &summary, runs).await?;
                        added += 1;
                    }
                }
                Ok(added)
            })
        })
        .await
    }
}

async fn add(db: &mut Connection, summary: &Summary, runs: Vec<Run>) -> sqlx::Result<()> {
    let mut seats = BySide::default();
    for side in Side::BOTH {
        if let Some(player) = &summary.players[side] {
            seats[side] = imported_player(db, player).await?;
        }
    }
    if let Some(number) = matches::insert(db, summary, &Terms::default(), seats, runs).await?
        && summary.outcome.is_some()
    {
        matches::record_end(db, number, summary, None).await?;
    }
    Ok(())
}

/// Whether the match's id is free, or could be freed.
async fn make_way(db: &mut Connection, summary: &Summary, events: i64) -> sqlx::Result<bool> {
    let query = Sql::new("SELECT number, imported AND status <> 'ended' AS open FROM matches WHERE id = $1");
    let Some(known) = db.rows(query.bind(summary.id)).await?.pop() else { return Ok(true) };
    let number = known.get("number")?;
    let superseded = known.get("open")? && events > log::length(db, number).await?;
    if superseded {
        delete::delete_numbered(db, vec![number]).await?;
    }
    Ok(superseded)
}

/// The player's number, which is new if no record has named this player before.
async fn imported_player(db: &mut Connection, player: &Player) -> sqlx::Result<Option<i64>> {
    let with_player = |text| Sql::new(text).bind(player.id).bind(player.name.clone()).bind(player.bot);
    // `IS TRUE` keeps the index of imported names out of the plan: many can share a name.
    let query = with_player("SELECT number FROM players WHERE id = $1 AND name = $2 AND bot = $3 AND imported IS TRUE");
    if let Some(number) = db.number(query).await? {
        return Ok(Some(number));
    }
    let insert = with_player(
        "INSERT INTO players (id, name, bot, name_key, imported) VALUES ($1, $2, $3, $4, TRUE) RETURNING number",
    );
    db.number(insert.bind(name_key(&player.name))).await
}
