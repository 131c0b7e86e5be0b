//! Which server to speak to, and as whom.

use angel_client::{Address, Error, Http, Identity, Link};
use angel_protocol::Code;
use anyhow::Result;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Server and identity")]
pub(crate) struct Remote {
    /// The server, as host:port, its home page or the link of a match [default: 127.0.0.1:8080]
    #[arg(long, global = true, env = "ANGEL_SERVER", hide_env_values = true, value_name = "ADDRESS")]
    server: Option<String>,
    /// The code of a closed server [env: ANGEL_JOIN_CODE]
    #[arg(long, global = true, value_name = "CODE")]
    join_code: Option<String>,
    /// Play under this name, which is yours from its first use [default: a guest's]
    #[arg(long, global = true, env = "ANGEL_NAME")]
    name: Option<String>,
    /// Play as the holder of this token, and keep it for --name [env: ANGEL_TOKEN]
    #[arg(long, global = true)]
    token: Option<String>,
    /// Whether a link has led away from the server that the user chose, or from the default one.
    #[arg(skip)]
    is_elsewhere: bool,
}

/// Compose files and scripts often set a variable to nothing.
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

impl Remote {
    pub(crate) fn address(&self) -> Result<Address> {
        let address: Address = given(&self.server).unwrap_or(Address::DEFAULT).parse()?;
        Ok(address.with_join_code(self.secret(&self.join_code, "ANGEL_JOIN_CODE")))
    }

    /// Turns to the server that a link names. The secrets of another server stay behind.
    pub(crate) fn follow(&mut self, link: &Link) -> Result<Address> {
        let Some(linked) = link.server.clone() else { return self.address() };
        if let Ok(chosen) = self.address()
            && chosen.is_same_server(&linked)
        {
            return Ok(linked.with_join_code(chosen.join_code().map(String::from)));
        }
        self.is_elsewhere = true;
        Ok(linked.with_join_code(self.secret(&self.join_code, "ANGEL_JOIN_CODE")))
    }

    /// A flag's value, or else a variable's, if it is meant for the server in use.
    ///
    /// A variable is always for the chosen server, since anyone can send the user a link. A flag is for the link
    /// that was typed beside it, unless a server was chosen too.
    fn secret(&self, flag: &Option<String>, variable: &str) -> Option<String> {
        let typed = given(flag).map(String::from);
        if self.is_elsewhere {
            return if given(&self.server).is_none() { typed } else { None };
        }
        typed.or_else(|| given(&std::env::var(variable).ok()).map(String::from))
    }

    /// The identity that the user named, if any.
    pub(crate) fn identity(&self) -> Option<Identity> {
        match self.secret(&self.token, "ANGEL_TOKEN") {
            Some(token) => Some(Identity::from_token(&token)),
            None => given(&self.name).map(Identity::named),
        }
    }

    /// Tells a user who has a token why they will not play as its holder.
    pub(crate) fn warn_of_unused_token(&self) {
        let has_token = given(&self.token).is_some() || given(&std::env::var("ANGEL_TOKEN").ok()).is_some();
        if has_token && self.secret(&self.token, "ANGEL_TOKEN").is_none() {
            note!("your token is not sent to the link's server; if it is for that one, name it with --server");
        }
    }

    /// HTTP as the named player, who also sees their own private matches, or else as nobody.
    pub(crate) fn http(&self) -> Result<Http> {
        let address = self.address()?;
        let token = match self.identity() {
            Some(identity) => identity.token(&address)?,
            None => None,
        };
        Ok(Http::new(address)?.with_token(token))
    }
}

/// The flag that would help with an error, ready to follow its text.
pub(crate) fn advice(error: &anyhow::Error) -> &'static str {
    let code = match error.downcast_ref() {
        Some(Error::Unreachable { .. }) if error.chain().count() == 1 => {
            return " (--server or ANGEL_SERVER chooses the server)";
        }
        Some(Error::InUse) => return " (give this one a --name of its own)",
        Some(Error::Refused(refusal)) => refusal.code,
        _ => return "",
    };
    let hints = [
        (Code::BadJoinCode, " (give it with --join-code or ANGEL_JOIN_CODE)"),
        (
            Code::NameTaken,
            " (choose another; if it is yours, `angel account sign-in NAME`, \
                           or the host can reissue its token for ANGEL_TOKEN)",
        ),
        (Code::NoSuchRoute, " (is --server the address of its home page?)"),
        (Code::NoSuchBot, " (`angel bots` lists them)"),
    ];
    hints.into_iter().find(|&(known, _)| known == code).map_or("", |(_, hint)| hint)
}
