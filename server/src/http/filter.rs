//! The filters that the list and the export share.

use angel_protocol::{Code, Player, Preset, Reason, Refusal, Side, Status, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use crate::store::Search;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Filter {
    /// A player's name or id.
    player: Option<String>,
    /// Who sat across from `player`, by name or id.
    opponent: Option<String>,
    /// The side that `player` had.
    side: Option<Side>,
    /// A preset's name.
    preset: Option<String>,
    /// The side that won.
    winner: Option<Side>,
    /// Why the match ended.
    reason: Option<Reason>,
    /// Where the match is in its life.
    status: Option<Status>,
    /// A contest's id.
    contest: Option<Uuid>,
    /// Created on this day (UTC) or later, or at this RFC 3339 time or later.
    since: Option<String>,
    /// Created on this day (UTC) or earlier, or at this RFC 3339 time or earlier.
    until: Option<String>,
}

/// It is no part of [`Filter`], since pruning must never take a name for a part of others.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Naming {
    #[serde(default)]
    names: Names,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Names {
    /// `player` and `opponent` are whole names or ids.
    #[default]
    Whole,
    /// One that is nobody's whole name stands for everyone whose name has it.
    Part,
}

impl Naming {
    pub(super) fn apply(self, search: Search) -> Search {
        Search { partial_names: self.names == Names::Part, ..search }
    }
}

impl Filter {
    /// A misspelt value is refused, so that it is not taken for an empty history.
    pub(super) fn search(self, viewer: Option<Player>) -> Result<Search, Refusal> {
        let refuse = |why: &str| Err(Code::BadMessage.because(why));
        if self.player.is_none() && (self.side.is_some() || self.opponent.is_some()) {
            return refuse("side and opponent are a player's, so give player too");
        }
        if self.reason == Some(Reason::Unknown) {
            return refuse(
                "reason: it is one of escaped, survived, confined, trapped, resigned, timeout, aborted, forfeit and adjudicated",
            );
        }
        if self.status == Some(Status::Unknown) {
            return refuse("status: it is one of waiting, playing and ended");
        }
        if self.preset.as_deref().is_some_and(|name| Preset::named(name).is_none()) {
            return refuse("preset: there is none of that name; api/v1/presets lists them");
        }
        Ok(Search {
            since: self.since.map(|text| moment("since", &text, "00:00:00")).transpose()?,
            until: self.until.map(|text| moment("until", &text, "23:59:59.999")).transpose()?,
            player: self.player,
            opponent: self.opponent,
            side: self.side,
            preset: self.preset,
            winner: self.winner,
            reason: self.reason,
            status: self.status,
            contest: self.contest,
            viewer: viewer.map(|player| player.id),
            ..Search::default()
        })
    }
}

fn moment(field: &str, text: &str, time_of_day: &str) -> Result<Timestamp, Refusal> {
    // The plus of an offset arrives as a space unless it was escaped.
    let readings = [text.to_string(), text.replace(' ', "+"), format!("{text}T{time_of_day}Z")];
    readings.iter().find_map(|reading| reading.parse().ok()).ok_or_else(|| {
        Code::BadMessage
            .because(format!("{field}: give a day such as 2026-12-31, or a time such as 2026-12-31T18:00:00Z"))
    })
}
