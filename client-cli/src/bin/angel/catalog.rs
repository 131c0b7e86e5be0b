//! `angel bots` and `angel presets`. Both are built in, so neither needs a server.

use angel_bots::Bot;
use angel_protocol::Preset;
use angel_protocol::api::{Bots, Evidence, Fit, Presets};
use anyhow::Result;

use crate::options::RulesFlags;
use crate::text;

/// The masters' level.
const TOP_LEVEL: u8 = 6;

#[derive(clap::Args)]
#[command(after_help = "With --preset or --rules, each bot also says how it stands to that game.")]
pub(crate) struct ListBots {
    #[command(flatten)]
    rules: RulesFlags,
    /// Print JSON, as the server's /api/v1/bots does
    #[arg(long)]
    json: bool,
}

impl ListBots {
    pub(crate) fn run(self) -> Result<()> {
        let mut list = Bots::default();
        list.bots = Bot::all().iter().map(|bot| bot.info(self.rules.get().as_ref())).collect();
        if self.json {
            text::json(&list);
            return Ok(());
        }
        for bot in list.bots {
            let level = bot.level.map(|level| format!(", level {level} of {TOP_LEVEL}")).unwrap_or_default();
            say!("{} ({}{level}; best seen with --preset {})", bot.name, bot.side, bot.preset);
            say!("    {}", bot.description);
            say!("    Source: {}", bot.source);
            let claim = claim(bot.evidence);
            match &bot.guarantee {
                Some(guarantee) => say!("    It {claim}: {guarantee}"),
                None => say!("    It has no guarantee."),
            }
            match (bot.fit, bot.needs) {
                (_, Some(needs)) => say!("    These rules: it declines them, and needs {needs}"),
                (Some(Fit::Proved), _) => say!("    These rules: it {claim}"),
                (Some(_), _) => say!("    These rules: it plays them, with no guarantee"),
                (None, None) => {}
            }
        }
        Ok(())
    }
}

/// What can be said of a bot with a guarantee, to follow the word "it".
fn claim(evidence: Option<Evidence>) -> &'static str {
    match evidence {
        Some(Evidence::Proved) => "is proved to win",
        Some(Evidence::CheckedBySearch) => "is shown by search to win",
        Some(Evidence::Argued) => "wins by an unreviewed argument",
        _ => "wins",
    }
}

#[derive(clap::Args)]
pub(crate) struct ListPresets {
    /// Print JSON, as the server's /api/v1/presets does
    #[arg(long)]
    json: bool,
}

impl ListPresets {
    pub(crate) fn run(self) -> Result<()> {
        let mut list = Presets::default();
        list.presets = Preset::all().to_vec();
        if self.json {
            text::json(&list);
            return Ok(());
        }
        for preset in list.presets {
            say!("{} ({})", preset.name, text::terms(&preset.rules));
            say!("    {}", preset.description);
            match preset.winner {
                Some(winner) if preset.fair => {
                    say!("    With best play: the {winner} wins, but only just; a fair game")
                }
                Some(winner) => say!("    With best play: the {winner} wins"),
                None => say!("    With best play: not known"),
            }
        }
        Ok(())
    }
}
