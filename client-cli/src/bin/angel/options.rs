//! Flags that several commands share, and how their values are written.

use std::time::Duration;

use angel_bots::{Bot, Strategy};
use angel_protocol::request::{Opponent, Seat};
use angel_protocol::{Clock, Preset, Rules, Side};
use serde::de::DeserializeOwned;

#[derive(clap::Args)]
pub(crate) struct RulesFlags {
    /// The game, by its name in `angel presets` [default: classic]
    #[arg(long, value_name = "NAME", conflicts_with = "rules")]
    preset: Option<Rules>,
    /// The game, as JSON such as '{"power":1,"rounds":50}'
    #[arg(long, value_name = "JSON")]
    rules: Option<Rules>,
}

impl RulesFlags {
    pub(crate) fn get(&self) -> Option<Rules> {
        self.preset.or(self.rules)
    }

    /// The chosen rules; without any, those of a bot that cannot play the classic game.
    pub(crate) fn suiting<'a>(&self, bots: impl IntoIterator<Item = &'a Bot>) -> Option<Rules> {
        if let Some(chosen) = self.get() {
            return Some(chosen);
        }
        let bot = bots.into_iter().find(|bot| bot.accepts(&Rules::default()).is_err())?;
        let preset = Preset::named(&bot.info(None).preset)?;
        Some(preset.rules)
    }
}

/// The match to ask for.
#[derive(clap::Args)]
pub(crate) struct MatchFlags {
    /// Your side: angel, devil or random
    #[arg(long, value_parser = word::<Seat>)]
    pub(crate) side: Option<Seat>,
    #[command(flatten)]
    pub(crate) rules: RulesFlags,
    /// Time for each ply (30s), or in all plus an increment (5m+2s) [default: 5m]
    #[arg(long, value_parser = clock)]
    pub(crate) clock: Option<Clock>,
    /// Play this house bot; `angel bots` lists them
    #[arg(long, value_name = "BOT", conflicts_with = "player")]
    house: Option<String>,
    /// Challenge this player
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
}

impl MatchFlags {
    /// The names of these flags, for others to conflict with.
    pub(crate) const FLAGS: [&str; 5] = ["preset", "rules", "clock", "house", "player"];

    fn house_name(&self) -> Option<&str> {
        self.house.as_deref().map(|name| name.trim_start_matches(angel_protocol::Player::HOUSE))
    }

    /// The house bot, if this version knows it; the server may have others.
    pub(crate) fn house(&self) -> Option<&'static Bot> {
        self.house_name().and_then(Bot::named)
    }

    pub(crate) fn opponent(&self) -> Option<Opponent> {
        if let Some(house) = self.house_name() {
            return Some(Opponent::House { house: house.into() });
        }
        self.player.clone().map(|player| Opponent::Player { player })
    }
}

/// The time that programs get.
#[derive(clap::Args)]
pub(crate) struct ProgramFlags {
    /// The most that a program may take for a ply
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    pub(crate) timeout: Duration,
    /// The most that a program may take to start, before any clock runs [default: 30s, or --timeout if longer]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    startup: Option<Duration>,
}

impl ProgramFlags {
    pub(crate) fn startup(&self) -> Duration {
        self.startup.unwrap_or(self.timeout.max(Duration::from_secs(30)))
    }
}

/// A value that is one word of the protocol, such as a side.
pub(crate) fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.trim().to_lowercase().into()).map_err(|error| error.to_string())
}

pub(crate) fn strategy(name: &str) -> Result<&'static Bot, String> {
    Bot::named(name.trim_start_matches(angel_protocol::Player::HOUSE)).ok_or_else(|| {
        let names: Vec<_> = Bot::all().iter().map(Bot::name).collect();
        format!("no strategy is called {name:?}; there are {}", names.join(", "))
    })
}

/// The strategy that has a legal cell under any rules.
pub(crate) fn random_strategy(side: Side, rules: &Rules, seed: u64) -> Box<dyn Strategy> {
    let bot = Bot::named(&format!("random-{side}")).expect("each side has a random bot");
    bot.start(rules, seed).expect("the random bots play all rules")
}

/// A number with its unit. A bare one could mean seconds or minutes, so only 0 may go without.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    const DAY_MS: f64 = 86_400_000.0;
    let text = text.trim();
    if text == "0" {
        return Ok(Duration::ZERO);
    }
    let bad = || format!("{text:?} is not a time of up to 7 days, with its unit, such as 500ms, 30s, 5m or 2h");
    let unit_start = text.find(char::is_alphabetic).ok_or_else(bad)?;
    let (number, unit) = text.split_at(unit_start);
    let number: f64 = number.trim().parse().map_err(|_| bad())?;
    let unit_ms = match unit {
        "ms" => 1.0,
        "s" | "sec" => 1000.0,
        "m" | "min" => 60_000.0,
        "h" => 3_600_000.0,
        "d" => DAY_MS,
        _ => return Err(bad()),
    };
    let ms = (number * unit_ms).round();
    if !(0.0..=7.0 * DAY_MS).contains(&ms) {
        return Err(bad());
    }
    Ok(Duration::from_millis(ms as u64))
}

pub(crate) fn clock(text: &str) -> Result<Clock, String> {
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(|error| error.to_string());
    }
    let ms = |text| duration(text).map(|time| time.as_millis() as u64);
    let clock = match text.split_once('+') {
        Some((initial, increment)) => Clock::with_increment(ms(initial)?, ms(increment)?),
        None => Clock::per_move(ms(text)?),
    };
    clock.map_err(|fault| fault.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_needs_its_units() {
        assert_eq!(clock("1.5s").ok(), Clock::per_move(1500).ok());
        assert_eq!(clock("5m + 0").ok(), Clock::with_increment(300_000, 0).ok());
        assert_eq!(clock(r#"{"per_move_ms":200}"#).ok(), Clock::per_move(200).ok());
        for bad in ["5+3", "5", "-1s", "8d", "10ms", "s", "", "1e99s", "NaNs"] {
            assert!(clock(bad).is_err(), "{bad}");
        }
    }
}
