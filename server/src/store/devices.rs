//! The ways to a player: a token for each device, and a password.
//!
//! A change that a password or a token allowed checks in its own commit that this still holds. So a sign-in that is
//! under way cannot outlive a change of password or the host's reissue.

use angel_protocol::Timestamp;

use super::players::COLUMNS;
use super::sql::{Connection, Row, Sql};
use super::{PlayerRow, Result, Store};
use crate::identity::TokenHash;

#[derive(Clone)]
pub(crate) struct DeviceRow {
    pub(crate) token: TokenHash,
    pub(crate) label: String,
    pub(crate) used_at: Option<Timestamp>,
}

impl DeviceRow {
    fn read(row: &Row) -> sqlx::Result<DeviceRow> {
        Ok(DeviceRow { token: read_token(row)?, label: row.get("label")?, used_at: row.optional("used_at")? })
    }
}

fn read_token(row: &Row) -> sqlx::Result<TokenHash> {
    let bytes: Vec<u8> = row.get("token_hash")?;
    bytes.try_into().map_err(|_| sqlx::Error::Decode("a token's hash has 32 bytes".into()))
}

impl Store {
    /// The device that has this token, and its player.
    pub(crate) async fn player_with_token(&self, token: TokenHash) -> Result<Option<(PlayerRow, DeviceRow)>> {
        let query = Sql::new(format!(
            "SELECT {COLUMNS}, d.token_hash, label, used_at FROM devices d JOIN players ON number = player
             WHERE d.token_hash = $1"
        ));
        Ok(self.select(query.bind(token), |row| Ok((PlayerRow::read(row)?, DeviceRow::read(row)?))).await?.pop())
    }

    /// A player's devices, the most recently used first.
    pub(crate) async fn devices(&self, player: &PlayerRow) -> Result<Vec<DeviceRow>> {
        let query = Sql::new(
            "SELECT token_hash, label, used_at FROM devices
             WHERE player = $1 ORDER BY coalesce(used_at, 0) DESC, token_hash",
        );
        self.select(query.bind(player.number), DeviceRow::read).await
    }

    /// Adds a device, unless the password is no longer the one in `player`. Returns whether it did.
    pub(crate) async fn add_device_by_password(&self, player: &PlayerRow, device: DeviceRow) -> Result<bool> {
        let holder = Sql::new("SELECT number FROM players WHERE number = $1 AND password_hash = $2");
        self.add_device(holder.bind(player.number).bind(player.password_hash.clone()), device).await
    }

    /// Adds a device to the player who has the token `sponsor`, if any still does. Returns whether it did.
    pub(crate) async fn add_device_by_token(&self, sponsor: TokenHash, device: DeviceRow) -> Result<bool> {
        self.add_device(Sql::new("SELECT player AS number FROM devices WHERE token_hash = $1").bind(sponsor), device)
            .await
    }

    async fn add_device(&self, holder: Sql, device: DeviceRow) -> Result<bool> {
        self.write(|db| {
            Box::pin(async move {
                let Some(player) = db.number(holder).await? else { return Ok(false) };
                insert(db, player, device).await?;
                Ok(true)
            })
        })
        .await
    }

    /// Stores a device's label and time of use.
    pub(crate) async fn update_device(&self, device: DeviceRow) -> Result<()> {
        let update = Sql::new("UPDATE devices SET label = $2, used_at = $3 WHERE token_hash = $1");
        self.execute(update.bind(device.token).bind(device.label).bind(device.used_at)).await?;
        Ok(())
    }

    /// Removes a device, unless it is the last way to its player. Returns whether it is gone.
    pub(crate) async fn remove_device(&self, token: TokenHash) -> Result<bool> {
        let is_last_way = Sql::new(
            "SELECT number FROM devices d JOIN players ON number = player
             WHERE d.token_hash = $1 AND password_hash IS NULL
               AND NOT EXISTS (SELECT 1 FROM devices o WHERE o.player = d.player AND o.token_hash <> $1)",
        );
        self.write(move |db| {
            Box::pin(async move {
                if db.number(is_last_way.bind(token)).await?.is_some() {
                    return Ok(false);
                }
                db.execute(Sql::new("DELETE FROM devices WHERE token_hash = $1").bind(token)).await?;
                Ok(true)
            })
        })
        .await
    }

    /// Sets a password from the device `by`. If that replaces one, it removes all other devices. It returns their
    /// tokens, or `None` if `by` is gone or the password is no longer the one in `player`.
    pub(crate) async fn set_password(
        &self,
        player: &PlayerRow,
        by: TokenHash,
        hash: String,
    ) -> Result<Option<Vec<TokenHash>>> {
        let update = Sql::new(
            "UPDATE players SET password_hash = $3 WHERE number = $1 AND coalesce(password_hash, '') = $4
             AND EXISTS (SELECT 1 FROM devices d WHERE d.token_hash = $2)",
        );
        let update = update.bind(player.number).bind(by).bind(hash).bind(player.password_hash.as_deref().unwrap_or(""));
        let remove_others =
            Sql::new("DELETE FROM devices WHERE player = $1 AND token_hash <> $2 AND $3 RETURNING token_hash");
        let remove_others = remove_others.bind(player.number).bind(by).bind(player.password_hash.is_some());
        self.write(|db| {
            Box::pin(async move {
                if db.execute(update).await? == 0 {
                    return Ok(None);
                }
                Ok(Some(db.decoded(remove_others, read_token).await?))
            })
        })
        .await
    }

    /// Makes one device the only way to a player.
    pub(crate) async fn reset_devices(&self, player: &PlayerRow, device: DeviceRow) -> Result<()> {
        let player = player.number;
        self.write(move |db| {
            Box::pin(async move {
                remove_password(db, player).await?;
                db.execute(Sql::new("DELETE FROM devices WHERE player = $1").bind(player)).await?;
                insert(db, player, device).await
            })
        })
        .await
    }

    /// Forgets a player's password, and what is known of its devices. Their tokens go on working.
    pub(crate) async fn erase_details(&self, player: &PlayerRow) -> Result<()> {
        let player = player.number;
        let blank = Sql::new("UPDATE devices SET label = '', used_at = NULL WHERE player = $1").bind(player);
        self.write(move |db| {
            Box::pin(async move {
                db.execute(blank).await?;
                remove_password(db, player).await
            })
        })
        .await
    }
}

pub(super) async fn insert(db: &mut Connection, player: i64, device: DeviceRow) -> sqlx::Result<()> {
    let insert = Sql::new("INSERT INTO devices (token_hash, player, label, used_at) VALUES ($1, $2, $3, $4)");
    db.execute(insert.bind(device.token).bind(player).bind(device.label).bind(device.used_at)).await?;
    Ok(())
}

async fn remove_password(db: &mut Connection, player: i64) -> sqlx::Result<()> {
    db.execute(Sql::new("UPDATE players SET password_hash = NULL WHERE number = $1").bind(player)).await?;
    Ok(())
}
