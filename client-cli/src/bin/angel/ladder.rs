//! A ladder's standings in the terminal.

use angel_protocol::api::{Contest, Entrant, Estimate, Version};

use crate::text;

/// Each entrant's present version, and with `all_versions` its earlier ones below it.
pub(crate) fn print_standings(Contest { info, entrants, .. }: &Contest, all_versions: bool) {
    let online = entrants.iter().filter(|entrant| entrant.online == Some(true)).count();
    say!("{}, with {online} of {} online", info.stage, text::count(info.entered, "entrant", "entrants"));
    let mut rows = Vec::new();
    for entrant in entrants {
        let Some((present, earlier)) = entrant.versions.split_last() else { continue };
        let rank = if present.provisional { "-".into() } else { entrant.standing.rank.to_string() };
        rows.push(row(rank, name(entrant), present));
        if all_versions {
            rows.extend(earlier.iter().rev().map(|version| row(String::new(), String::new(), version)));
        }
    }
    if !rows.is_empty() {
        text::table(["RANK", "ENTRANT", "VERSION", "RATING", "95% INTERVAL", "W-D-L"], rows);
    }
}

fn name(entrant: &Entrant) -> String {
    if entrant.withdrawn_at.is_some() {
        format!("{} (withdrawn)", entrant.name)
    } else if entrant.online == Some(false) {
        format!("{} (offline)", entrant.name)
    } else {
        entrant.name.clone()
    }
}

fn row(rank: String, name: String, version: &Version) -> [String; 6] {
    let Version { number, label, estimate, provisional, won, drawn, lost, .. } = version;
    let mark = if *provisional { "?" } else { "" };
    let [rating, interval] = match estimate {
        Some(Estimate { rating, low, high, .. }) => [format!("{rating}{mark}"), format!("{low} to {high}")],
        None => ["-".into(), "-".into()],
    };
    [rank, name, format!("{number} {label}").trim().into(), rating, interval, format!("{won}-{drawn}-{lost}")]
}
