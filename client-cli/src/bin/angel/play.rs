//! `angel play` and `angel watch`: finding the match. `screen` or `lines` then shows it.

use std::io::IsTerminal;
use std::path::PathBuf;

use angel_client::{Client, Http, Identity, Link};
use angel_protocol::api::ServerInfo;
use angel_protocol::request::{Create, Opening, Request, Seek};
use angel_protocol::{Cell, Setup};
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
    #[arg(value_name = "MATCH", conflicts_with_all = MatchFlags::FLAGS, conflicts_with_all = ["side", "invite", "wait", "setup", "opening", "from"])]
    link: Option<Link>,
    #[command(flatten)]
    match_flags: MatchFlags,
    /// Open a private match, and show the link to send to your opponent
    #[arg(long, visible_alias = "private")]
    invite: bool,
    /// Play whichever match comes: an unfinished one of yours, a challenge, or a contest's
    #[arg(long, conflicts_with_all = MatchFlags::FLAGS, conflicts_with_all = ["side", "invite", "setup", "opening", "from"])]
    wait: bool,
    /// Begin from this position, such as a3,0b4,0b4,1r5: the angel, each block, and the rounds left
    #[arg(long, value_name = "POSITION", conflicts_with = "from")]
    setup: Option<Setup>,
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
        let mut create = Create::default();
        if let Some(from) = from {
            let ply_in_link = from.link().and_then(|link| link.ply);
            let ply = self.ply.or(ply_in_link).context("say with --ply where to play on from")?;
            create = begin_from(&from, ply, remote).await?;
            create.rules = wanted.rules.get().or(create.rules);
        } else {
            create.rules = wanted.rules.suiting(wanted.house());
            create.setup = self.setup.clone();
            create.opening = self.opening.clone().map(Opening::Plies);
        }
        let opponent = wanted.opponent();
        let side = wanted.side.unwrap_or_default();
        if opponent.is_none() && create.opening.is_none() && create.setup.is_none() && !self.invite {
            let mut seek = Seek::default();
            seek.side = side;
            seek.rules = create.rules;
            seek.clock = wanted.clock;
            return Ok(Request::Seek(seek));
        }
        create.side = side;
        create.clock = wanted.clock;
        create.opponent = opponent;
        create.private |= self.invite;
        Ok(Request::Create(Box::new(create)))
    }
}

/// The start of another match. A file's rules and set-up come with it; the server knows those of its own matches.
async fn begin_from(from: &Source, ply: u32, remote: &Remote) -> Result<Create> {
    let mut create = Create::default();
    if let Some(link) = from.link() {
        create.opening = Some(Opening::From { id: link.id, ply });
        return Ok(create);
    }
    let record = from.open(remote.clone()).await?.first()?.record;
    let Some(plies) = record.moves.get(..ply as usize) else {
        bail!("the match has only {} plies", record.moves.len());
    };
    create.private = record.summary.private;
    create.rules = Some(record.summary.rules);
    create.setup = record.summary.setup.clone();
    create.opening = Some(Opening::Plies(plies.to_vec()));
    if serde_json::to_vec(&create)?.len() > MAX_OPENING_BYTES {
        bail!("that opening is too long to send; import the file on the server, and give the match's id");
    }
    Ok(create)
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
