//! What keeps a player when a browser forgets: a password, and a token for each device, which can be ended.

mod guesses;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use angel_protocol::api::{Device, NewPassword, Profile, SignIn, SignedIn};
use angel_protocol::{Code, Refusal};
use parking_lot::Mutex;

use crate::bus::Bus;
use crate::fair::Owner;
use crate::identity::{DeviceId, TokenHash, check_new_password, hash_password, is_password, new_token, unknown_player};
use crate::limits::Limits;
use crate::players::{Holder, new_device, require_unbanned, unknown_token};
use crate::pool::Pool;
use crate::registry::Registry;
use crate::store::{PlayerRow, Store};
use guesses::Guesses;

pub(crate) const MAX_DEVICES: usize = 50;

pub(crate) struct Accounts {
    store: Store,
    bus: Arc<Bus>,
    registry: Arc<Registry>,
    limits: Arc<Limits>,
    hashers: Pool,
    /// It applies even where rates are lifted: a trusted network still has classmates on it.
    guesses: Mutex<Guesses>,
}

impl Accounts {
    pub(crate) fn new(
        store: Store,
        bus: Arc<Bus>,
        registry: Arc<Registry>,
        limits: Arc<Limits>,
        hashers: Pool,
    ) -> Accounts {
        Accounts { store, bus, registry, limits, hashers, guesses: Mutex::default() }
    }

    /// Gives a new device a token for a password. Past the cap, the devices that were used longest ago make way.
    pub(crate) async fn sign_in(&self, request: SignIn, address: IpAddr) -> Result<SignedIn, Refusal> {
        self.limits.sign_ins.take(address)?;
        let row = self.store.player(&request.name).await?.ok_or_else(|| unknown_player(&request.name))?;
        self.verify(&row, request.password, address).await?;
        require_unbanned(&row)?;
        for oldest in self.store.devices(&row).await?.iter().skip(MAX_DEVICES - 1) {
            self.remove_device(&row, oldest.token).await?;
        }
        let token = new_token();
        if !self.store.add_device_by_password(&row, new_device(&token, &request.device)).await? {
            return Err(just_changed());
        }
        Ok(SignedIn::new(row.player, token))
    }

    /// Gives a signed-in player a token for one more device.
    pub(crate) async fn add_device(&self, holder: Holder, address: IpAddr) -> Result<SignedIn, Refusal> {
        self.limits.sign_ins.take(address)?;
        if self.store.devices(&holder.row).await?.len() >= MAX_DEVICES {
            return Err(Code::LimitReached.because(format!("a player has at most {MAX_DEVICES} devices; end one")));
        }
        let token = new_token();
        if !self.store.add_device_by_token(holder.device.token, new_device(&token, "A secret link")).await? {
            return Err(unknown_token());
        }
        Ok(SignedIn::new(holder.row.player, token))
    }

    /// Sets a first password, or changes it. A change ends every other device, since the old one may have let
    /// someone else in.
    pub(crate) async fn set_password(
        &self,
        mut holder: Holder,
        request: NewPassword,
        address: IpAddr,
    ) -> Result<Profile, Refusal> {
        self.limits.sign_ins.take(address)?;
        check_new_password(&request.password, &holder.row.player.name)?;
        if holder.row.password_hash.is_some() {
            let missing = || Code::WrongPassword.because("to change a password, give the present one too");
            self.verify(&holder.row, request.current.ok_or_else(missing)?, address).await?;
        }
        let hash = self.hashers.run(Owner::Address(address), move |_| hash_password(&request.password)).await?;
        let ended = self.store.set_password(&holder.row, holder.device.token, hash.clone()).await?;
        self.disconnect(&holder.row, &ended.ok_or_else(just_changed)?).await;
        holder.row.password_hash = Some(hash);
        self.profile(holder).await
    }

    /// Ends one of the holder's devices, which may be its own. One that is gone already is no fault.
    pub(crate) async fn end_device(&self, holder: Holder, id: &str) -> Result<Profile, Refusal> {
        let devices = self.store.devices(&holder.row).await?;
        if let Some(device) = devices.iter().find(|device| DeviceId::of(&device.token).to_string() == id) {
            self.remove_device(&holder.row, device.token).await?;
        }
        self.profile(holder).await
    }

    pub(crate) async fn profile(&self, Holder { row, device: own }: Holder) -> Result<Profile, Refusal> {
        let mut devices = Vec::new();
        for stored in self.store.devices(&row).await? {
            let mut device = Device::default();
            device.id = DeviceId::of(&stored.token).to_string();
            device.label = stored.label;
            device.used_at = stored.used_at;
            device.current = stored.token == own.token;
            devices.push(device);
        }
        Ok(Profile::new(row.player, row.password_hash.is_some(), row.name_locked, devices))
    }

    async fn verify(&self, row: &PlayerRow, password: String, address: IpAddr) -> Result<(), Refusal> {
        let Some(hash) = row.password_hash.clone() else {
            let why = "has no password; set one on a device that is signed in, or ask the host for a new secret link";
            return Err(Code::WrongPassword.because(format!("the player {:?} {why}", row.player.name)));
        };
        // A try counts as wrong until it is known to be right, so that tries made at once gain nothing.
        self.guesses.lock().begin(row.player.id, address, Instant::now())?;
        if !self.hashers.run(Owner::Address(address), move |_| is_password(&password, &hash)).await? {
            return Err(Code::WrongPassword.because("that password is wrong"));
        }
        self.guesses.lock().forgive(row.player.id, address);
        Ok(())
    }

    async fn remove_device(&self, row: &PlayerRow, token: TokenHash) -> Result<(), Refusal> {
        if !self.store.remove_device(token).await? {
            return Err(Code::WrongStage.because("this device is the only way to your player; set a password first"));
        }
        self.disconnect(row, &[token]).await;
        Ok(())
    }

    /// Closes the connections of devices that have been removed, on every node.
    async fn disconnect(&self, row: &PlayerRow, tokens: &[TokenHash]) {
        for token in tokens {
            self.registry.end_device(row.player.id, DeviceId::of(token));
        }
        self.bus.peers.sync().await;
    }
}

fn just_changed() -> Refusal {
    Code::WrongPassword.because("the password has just been changed")
}
