//! `angel account`. A password is never an argument, since other users can read a command line.

use std::io::{IsTerminal, stdin};

use angel_client::{Address, Http, Identity, Method};
use angel_protocol::api::{Device, NewPassword, Profile, SignIn, SignedIn};
use anyhow::{Context, Result, ensure};

use crate::remote::Remote;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Passwords are asked for on the terminal, or else read from standard input, a line each.")]
pub(crate) struct Account {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show who you are, and the devices that are signed in [the default]
    Show {
        /// Print the server's answer as JSON
        #[arg(long)]
        json: bool,
    },
    /// Set a password, or change it, which signs out your other devices
    Password,
    /// Play from now on as a player who has a password
    #[command(alias = "login")]
    SignIn {
        /// The player's name
        player: String,
    },
    /// End this device, and forget its token
    #[command(alias = "logout")]
    SignOut,
    /// Sign out another device
    End {
        /// Its id, as `angel account` lists it
        device: String,
    },
}

/// The player that this terminal plays as.
struct Own {
    address: Address,
    token: String,
    http: Http,
    profile: Profile,
}

impl Account {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        match self.action.unwrap_or(Action::Show { json: false }) {
            Action::Show { json: true } => text::json(&Own::load(&remote).await?.profile),
            Action::Show { json: false } => print_profile(&Own::load(&remote).await?.profile),
            Action::Password => Own::load(&remote).await?.set_password().await?,
            Action::SignIn { player } => sign_in(&remote.address()?, player).await?,
            Action::SignOut => Own::load(&remote).await?.end(|device| device.current).await?,
            Action::End { device: id } => Own::load(&remote).await?.end(|device| device.id == id).await?,
        }
        Ok(())
    }
}

async fn sign_in(address: &Address, name: String) -> Result<()> {
    let mut request = SignIn::default();
    request.password = read_password(&format!("Password of {name}"))?;
    request.name = name;
    request.device = "The angel command".into();
    let SignedIn { player, token, .. } = Http::new(address.clone())?.call(Method::POST, &["sign-in"], &request).await?;
    for identity in [Identity::named(&player.name), Identity::guest()] {
        identity.keep_token(address, &token)?;
    }
    say!("signed in as {}", player.name);
    Ok(())
}

impl Own {
    async fn load(remote: &Remote) -> Result<Own> {
        let address = remote.address()?;
        let token = remote.identity().unwrap_or_else(Identity::guest).token(&address)?;
        let token = token.context("you have no player here yet; play a match, or `angel account sign-in NAME`")?;
        let http = Http::new(address.clone())?.with_token(Some(token.clone()));
        let profile = http.get(&["account"], &[]).await?;
        Ok(Own { address, token, http, profile })
    }

    async fn set_password(&self) -> Result<()> {
        let name = &self.profile.player.name;
        let mut request = NewPassword::default();
        if self.profile.has_password {
            request.current = Some(read_password(&format!("Present password of {name}"))?);
        }
        request.password = read_password(&format!("New password of {name}"))?;
        if stdin().is_terminal() {
            ensure!(read_password("The same again")? == request.password, "the two differ; nothing has changed");
        }
        self.http.call::<Profile>(Method::PUT, &["account", "password"], &request).await?;
        say!("{name} can now sign in with that password");
        Ok(())
    }

    async fn end(&self, is_wanted: impl Fn(&Device) -> bool) -> Result<()> {
        let Profile { player, devices, .. } = &self.profile;
        let device = devices.iter().find(|device| is_wanted(device));
        let device = device.context("no device has that id; `angel account` lists them")?;
        self.http.call::<Profile>(Method::DELETE, &["account", "devices", &device.id], &()).await?;
        if device.current {
            for identity in [Identity::named(&player.name), Identity::guest()] {
                identity.forget_token(&self.address, &self.token)?;
            }
        }
        say!("{} is signed out of {}", player.name, if device.current { "this device" } else { &device.id });
        Ok(())
    }
}

fn read_password(prompt: &str) -> Result<String> {
    if stdin().is_terminal() {
        return rpassword::prompt_password(text::safe(prompt) + ": ").context("cannot read the password");
    }
    let line = stdin().lines().next().context("standard input ended before the password")?;
    Ok(line.context("cannot read the password")?.trim_start_matches('\u{feff}').into())
}

fn print_profile(profile: &Profile) {
    let lock = if profile.name_locked { ", a name that the host has locked" } else { "" };
    let password = if profile.has_password { "with a password" } else { "with no password (`angel account password`)" };
    say!("you are {}{lock}, {password}", profile.player.name);
    let row = |device: &Device| {
        let day = device.used_at.map_or("-".into(), |time| format!("{:.10}", time.to_string()));
        let mark = if device.current { " (this one)" } else { "" };
        let label = if device.label.is_empty() { "unnamed" } else { &device.label };
        [device.id.clone(), day, format!("{label}{mark}")]
    };
    text::table(["DEVICE", "LAST USED", "NAME"], profile.devices.iter().map(row));
}
