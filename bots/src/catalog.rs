use std::sync::LazyLock;

use crate::{Bot, berlekamp, conway, general, horseshoes, levels, master, random, space, walkers, wall};

pub(crate) static BOTS: LazyLock<Vec<Bot>> = LazyLock::new(|| {
    let company = [general::CASUAL_ANGEL, general::CASUAL_DEVIL, general::SHARP_ANGEL, general::SHARP_DEVIL];
    let devils = [berlekamp::BOT, wall::BOT, conway::BOT];
    let masters = [master::ANGEL, master::DEVIL];
    let baselines = [random::ANGEL, random::DEVIL];
    [&company[..], levels::BOTS, &masters, &devils, horseshoes::BOTS, walkers::BOTS, space::BOTS, &baselines].concat()
});

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use angel_protocol::api::Fit;
    use angel_protocol::{BySide, Position, Preset, Rules};
    use rand::Rng;
    use rand::seq::IndexedRandom;
    use serde_json::json;

    use super::*;
    use crate::random::{any_move, dice};
    use crate::random_opening;
    use crate::testing::{duel, rules, winner};

    /// A preset's rules with some fields changed at random, so that even a choosy bot often accepts them.
    fn random_rules(preset: &str, dice: &mut impl Rng) -> Rules {
        let choices = json!({
            "power": [1, 2, 3, 4, 13, 1000, [1, 2], [3, 1], [1, 1000], [2, 1, 2], [1000, 1, 14]],
            "blocks": [1, 2, 3, 7, 30],
            "hits": [1, 2, 5, 1000],
            "first": ["angel", "devil"],
            "rounds": [1, 2, 9, 40, 2000, 30000],
            "escape": [null, 1, 2, 5, 17, 40, 3000],
            "dimensions": [2, 3],
            "angel": ["free", "northbound", "never_south", "outward", "orthogonal"],
            "devil": ["free", "nice", "gentle", {"planes": 1}, {"planes": 3}],
        });
        loop {
            let mut spec = json!(rules(preset));
            for (field, values) in choices.as_object().unwrap() {
                if dice.random_bool(0.45) {
                    spec[field] = values.as_array().unwrap().choose(dice).unwrap().clone();
                }
            }
            if let Ok(rules) = serde_json::from_value(spec) {
                return rules;
            }
        }
    }

    /// The bot takes over a random opening, and now and then a random ply is played in place of its own.
    fn check_takeover(bot: &Bot, rules: Rules, seed: u64) {
        let dice = &mut dice(seed, 0);
        let opening = random_opening(&rules, *[0, 0, 5, 60].choose(dice).unwrap(), seed);
        let mut position = Position::after(rules, &opening).unwrap();
        let mut running = bot.start(&rules, seed).unwrap();
        for _ in 0..24 {
            let Some(side) = position.turn() else { break };
            let case = format!("{} under {}, seed {seed}, ply {}", bot.name, json!(rules), position.ply());
            let fresh = || bot.start(&rules, seed).unwrap();
            let mut cell = any_move(&position, dice);
            if dice.random_bool(0.2) {
                let sketch = running.sketch(&position);
                assert_eq!(sketch, fresh().sketch(&position), "{case}");
                assert!(bot.sketches || sketch.is_none(), "{case}");
            }
            if side == bot.side && dice.random_bool(0.9) {
                cell = running.choose(&position);
                assert_eq!(position.check(cell), Ok(()), "{case}");
                if dice.random_bool(0.25) {
                    // Rebuilt as after a restart, which also gives its hash maps another order.
                    assert_eq!(fresh().choose(&Position::after(rules, position.moves()).unwrap()), cell, "{case}");
                }
            }
            position.play(cell).unwrap();
        }
    }

    #[test]
    fn under_random_rules_every_bot_declines_or_plays_legally_and_a_fresh_one_agrees() {
        for (nth, bot) in (0..).zip(Bot::all()) {
            let cases = (0..5000).map(|seed| (random_rules(bot.preset, &mut dice(seed, nth)), seed));
            let accepted = cases.filter(|(rules, _)| bot.accepts(rules).is_ok());
            let checked = accepted.take(40).map(|(rules, seed)| check_takeover(bot, rules, seed)).count();
            assert_eq!(checked, 40, "{}", bot.name);
        }
    }

    #[test]
    fn every_bot_plays_its_preset_and_is_proved_there_if_anywhere() {
        for bot in Bot::all() {
            let rules = Preset::named(bot.preset).expect(bot.name).rules;
            assert_eq!(bot.fit(&rules), if bot.guarantee.is_some() { Fit::Proved } else { Fit::Plays }, "{}", bot.name);
            let sketch = bot.start(&rules, 0).unwrap().sketch(&Position::new(rules));
            assert_eq!(sketch.is_some(), bot.sketches, "{}", bot.name);
        }
    }

    #[test]
    fn a_bot_that_is_proved_on_a_preset_wins_it() {
        for preset in Preset::all().iter().map(|preset| preset.name.as_str()) {
            // The masters are held to theirs in `tests/`, where they have their full budget.
            for bot in Bot::all().iter().filter(|bot| bot.fit(&rules(preset)) == Fit::Proved && bot.level.is_none()) {
                let mut names = BySide { angel: "casual-angel", devil: "casual-devil" };
                // The casual angel thinks for milliseconds a move, which is too long for thousands of them.
                if rules(preset).rounds > 1000 {
                    names.angel = "random-angel";
                }
                names[bot.side] = bot.name;
                assert_eq!(winner(&duel(preset, names.angel, names.devil, 1)), bot.side, "{} on {preset}", bot.name);
            }
        }
    }

    #[test]
    fn names_are_unique_and_so_are_the_rules_of_presets() {
        assert_eq!(BTreeSet::from_iter(Bot::all().iter().map(Bot::name)).len(), Bot::all().len());
        for preset in Preset::all() {
            assert_eq!((Preset::of(&preset.rules), Preset::named(&preset.name)), (Some(preset), Some(preset)));
        }
    }
}
