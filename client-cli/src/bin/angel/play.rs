//! `angel play` and `angel watch`: finding the match. `screen` or `lines` then shows it.

use std::io::IsTerminal;
use std::path::PathBuf;

use angel_client::{Client, Http, Identity, Link};
use angel_protocol::api::ServerInfo;
use angel_protocol::request::{Create, Opening, Request, Seek};
use angel_protocol::{Cell, Rules};
use anyhow::{Context, Result, bail};

use crate::live_match::{LiveMatch, Update};
use crate::options::MatchFlags;
use crate::records::Source;
use crate::remote::Remote;
use crate::{lines, screen, typed};

/// A message may have 64 KiB, and the server closes a connection that sends more.
const MAX_OPENING_BYTES: usize = 60_000;

#[derive(clap::Args)]
#[command(after_help = "With no match and no opponent, it plays the first person or bot who wants the same game.")]
pub(crate) struct Play {
    /// Join this match, or return to it: its id or link
    #[arg(value_name = "MATCH", conflicts_with_all = MatchFlags::FLAGS, conflicts_with_all = ["side", "invite", "wait", "opening", "from"])]
    link: Option<Link>,
    #[command(flatten)]
    match_flags: MatchFlags,
    /// Open a private match, and show the link to send to your opponent
    #[arg(long, visible_alias = "private")]
    invite: bool,
    /// Play whichever match comes: an unfinished one of yours, a challenge, or a contest's
    #[arg(long, conflicts_with_all = MatchFlags::FLAGS, conflicts_with_all = ["side", "invite", "opening", "from"])]
    wait: bool,
    /// Begin after these plies, such as "0,1 1,1"
    #[arg(long, value_name = "CELLS", value_parser = typed::cells, allow_hyphen_values = true, conflicts_with = "from")]
    opening: Option<Cells>,
    /// Begin from --ply of this match: an id, a link, or a file's first record
    #[arg(long, value_name = "MATCH|FILE")]
    from: Option<PathBuf>,
    /// The first ply to play anew, counting from 0 [default: the ply in the link]
    #[arg(long, requires = "from")]
    ply: Option<u32>,
    #[command(flatten)]
    display: Display,
}

/// Under this name clap takes the list for one value.
type Cells = Vec<Cell>;

#[derive(clap::Args)]
pub(crate) struct Watch {
    /// The match's id or link
    #[arg(value_name = "MATCH")]
    link: Link,
    #[command(flatten)]
    display: Display,
}

#[derive(clap::Args)]
struct Display {
    /// Use lines of text and not the whole screen, as when not on a terminal
    #[arg(long)]
    plain: bool,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Play {
    pub(crate) async fn run(self, mut remote: Remote) -> Result<()> {
        let from = self.from.clone().map(Source::new);
        let link = self.link.clone().or(from.as_ref().and_then(Source::link));
        let address = match link {
            Some(link) => remote.follow(&link)?,
            None => remote.address()?,
        };
        let request = match &self.link {
            Some(link) => Some(Request::Join(link.id.into())),
            None if self.wait => None,
            None => Some(self.request(from, &remote).await?),
        };
        // The host may have named a better address for links than the one that reaches the server from here.
        let info: ServerInfo = Http::new(address.clone())?.get(&["server"], &[]).await.unwrap_or_default();
        let home = address.published_as(info.public_url.as_deref());
        remote.warn_of_unused_token();
        let identity = remote.identity().unwrap_or_else(Identity::guest);
        let client = Client::connect(address, Some(identity)).await?;
        self.display.show(LiveMatch::new(client, request, home)).await
    }

    async fn request(&self, from: Option<Source>, remote: &Remote) -> Result<Request> {
        let wanted = &self.match_flags;
        let (opening, rules) = match from {
            Some(from) => {
                let ply_in_link = from.link().and_then(|link| link.ply);
                let ply = self.ply.or(ply_in_link).context("say with --ply where to play on from")?;
                let (opening, its_rules) = opening_from(&from, ply, remote).await?;
                (Some(opening), wanted.rules.get().or(its_rules))
            }
            None => (self.opening.clone().map(Opening::Plies), wanted.rules.suiting(wanted.house())),
        };
        let opponent = wanted.opponent();
        let side = wanted.side.unwrap_or_default();
        if opponent.is_none() && opening.is_none() && !self.invite {
            let mut seek = Seek::default();
            seek.side = side;
            seek.rules = rules;
            seek.clock = wanted.clock;
            return Ok(Request::Seek(seek));
        }
        let mut create = Create::default();
        create.side = side;
        create.rules = rules;
        create.clock = wanted.clock;
        create.opponent = opponent;
        create.opening = opening;
        create.private = self.invite;
        Ok(Request::Create(Box::new(create)))
    }
}

/// The start of another match. A file's rules come with it; the server knows those of its own matches.
async fn opening_from(from: &Source, ply: u32, remote: &Remote) -> Result<(Opening, Option<Rules>)> {
    if let Some(link) = from.link() {
        return Ok((Opening::From { id: link.id, ply }, None));
    }
    let record = from.open(remote.clone()).await?.first()?.record;
    let Some(plies) = record.moves.get(..ply as usize) else {
        bail!("the match has only {} plies", record.moves.len());
    };
    let opening = Opening::Plies(plies.to_vec());
    if serde_json::to_vec(&opening)?.len() > MAX_OPENING_BYTES {
        bail!("that opening is too long to send; import the file on the server, and give the match's id");
    }
    Ok((opening, Some(record.summary.rules)))
}

impl Watch {
    pub(crate) async fn run(self, mut remote: Remote) -> Result<()> {
        let address = remote.follow(&self.link)?;
        let client = Client::connect(address.clone(), None).await?;
        let watch = Request::Watch(self.link.id.into());
        self.display.show(LiveMatch::new(client, Some(watch), address)).await
    }
}

impl Display {
    async fn show(&self, mut live: LiveMatch) -> Result<()> {
        let moves_are_piped = live.player_name().is_some() && !std::io::stdin().is_terminal();
        if self.plain || self.json || moves_are_piped || !screen::has_terminal() {
            return lines::follow(&mut live, self.json).await;
        }
        if live.is_free() {
            note!("waiting for a match, as {}", live.player_name().unwrap_or_default());
        }
        // A refusal is easier to read before the screen is taken.
        let mut notice = String::new();
        while live.game().is_none() {
            if let Update::Notice(latest) = live.next().await? {
                notice = latest;
            }
        }
        screen::follow(&mut live, notice).await?;
        live.leave().await
    }
}
