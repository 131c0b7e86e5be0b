//! `angel leaderboard`.

use angel_client::{Http, Method};
use angel_protocol::Side;
use angel_protocol::api::{self, Rating, Recount};
use anyhow::Result;

use crate::remote::Remote;
use crate::{host, text};

#[derive(clap::Args)]
#[command(after_help = "A rating with a question mark is provisional, and has no rank.")]
pub(crate) struct Leaderboard {
    /// The game, by its name in `angel presets` [default: the most played]
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Leave out the others
    #[arg(long, value_parser = ["people", "bots"])]
    only: Option<String>,
    /// How many of each side
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: u16,
    /// As the host, first work out every rating anew from the stored matches
    #[arg(long)]
    recompute: bool,
    /// Print the server's answer as JSON
    #[arg(long)]
    json: bool,
}

impl Leaderboard {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        if self.recompute {
            let http = host::http(&remote)?;
            let Recount { matches, ratings, .. } = http.call(Method::POST, &["host", "ratings"], &()).await?;
            note!("{} from {}", text::count(ratings, "rating", "ratings"), text::count(matches, "match", "matches"));
        }
        let mut query = vec![("limit", self.limit.to_string())];
        query.extend(self.preset.map(|preset| ("preset", preset)));
        query.extend(self.only.map(|only| ("only", only)));
        let board: api::Leaderboard = Http::new(remote.address()?)?.get(&["leaderboard"], &query).await?;
        let mut rows = Vec::new();
        for side in Side::BOTH {
            for (rank, rating) in (1..).zip(&board.ratings[side]) {
                rows.push(row(side, rank, rating));
            }
        }
        if self.json {
            text::json(&board);
        } else if rows.is_empty() {
            note!("there are no such ratings under {} yet", board.preset);
        } else {
            say!("{}", board.preset);
            text::table(["SIDE", "RANK", "PLAYER", "RATING", "DEVIATION", "WON", "LOST"], rows);
        }
        Ok(())
    }
}

fn row(side: Side, rank: u32, rating: &Rating) -> [String; 7] {
    let (rank, mark) = if rating.provisional { ("-".into(), "?") } else { (rank.to_string(), "") };
    [
        side.to_string(),
        rank,
        rating.player.name.clone(),
        format!("{:.0}{mark}", rating.rating),
        format!("{:.0}", rating.deviation),
        rating.won.to_string(),
        rating.lost.to_string(),
    ]
}
