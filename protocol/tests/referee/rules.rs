//! Which rules and clocks there can be.

use angel_protocol::*;

use crate::rules;

#[test]
fn every_limit_can_be_reached() {
    let strongest = rules(r#""power":1000,"blocks":1000,"hits":1000,"rounds":999,"escape":999000,"dimensions":3"#);
    assert_eq!((strongest.reach(), strongest.max_plies()), ([1000; 3], 999_999));
    assert_eq!(Position::new(strongest).reach().size(), 2001_u64.pow(3));
    assert_eq!(rules(r#""rounds":500000"#).max_plies(), 1_000_000);
    assert_eq!(rules(r#""power":[1,3],"rounds":2,"escape":6"#).escape, Some(6));
}

#[test]
fn bad_rules_are_refused_with_the_cause() {
    for (fields, cause) in [
        (r#""power":0"#, "power is 0, but must be from 1 to 1000"),
        (r#""power":[1,1001]"#, "power is 1001"),
        (r#""power":[1,1,0],"dimensions":3"#, "power is 0"),
        (r#""power":[1,2,3]"#, "each of the 2 axes"),
        (r#""power":[1,2],"dimensions":3"#, "each of the 3 axes"),
        (r#""power":1.5"#, "power is a whole number"),
        (r#""blocks":0"#, "blocks is 0"),
        (r#""blocks":4294967295"#, "blocks is 4294967295"),
        (r#""hits":1001"#, "hits is 1001"),
        (r#""rounds":0"#, "rounds is 0"),
        (r#""rounds":333334,"blocks":2"#, "from 1 to 333333: a match has at most 1000000 plies"),
        (r#""escape":0"#, "escape is 0"),
        (r#""escape":401"#, "from 1 to 400, as far as she can fly"),
        (r#""dimensions":4"#, "dimensions is 4"),
        (r#""devil":"nice""#, "needs an escape distance"),
        (r#""devil":"gentle""#, "needs an escape distance"),
        (r#""devil":{"planes":1}"#, "needs 3 dimensions"),
        (r#""devil":{"planes":0},"dimensions":3"#, "planes is 0"),
        (r#""angel":"sideways""#, "newer version"),
        (r#""pwoer":1"#, "a typo, or rules that need a newer version of Angel: unknown field `pwoer`"),
    ] {
        let refusal = format!("{{{fields}}}").parse::<Rules>().unwrap_err().to_string();
        assert!(refusal.contains(cause), "{fields}: {refusal}");
    }
    assert!("clasic".parse::<Rules>().unwrap_err().to_string().contains("there are classic, sprint, guard"));
}

#[test]
fn rules_are_equal_when_the_game_is() {
    assert_eq!(Preset::of(&rules(r#""power":[2,2]"#)).unwrap().name, "classic");
    assert_ne!(rules(r#""power":[1,2]"#), rules(r#""power":[2,1]"#));
    assert_eq!(Preset::of(&rules(r#""rounds":201"#)), None);
}

#[test]
fn no_two_presets_share_a_name_or_rules() {
    for preset in Preset::all() {
        assert_eq!((Preset::named(&preset.name), Preset::of(&preset.rules)), (Some(preset), Some(preset)));
        assert_eq!(preset.name.parse(), Ok(preset.rules));
    }
}

#[test]
fn a_clock_runs_from_a_tenth_of_a_second_to_a_week() {
    let week = 7 * 24 * 3600 * 1000;
    assert_eq!([99, 100, week, week + 1].map(|ms| Clock::per_move(ms).is_ok()), [false, true, true, false]);
    let stores = [(99, 0), (100, 0), (week, week), (100, week + 1)];
    assert_eq!(stores.map(|(ms, gain)| Clock::with_increment(ms, gain).is_ok()), [false, true, true, false]);
    for shape in ["{}", r#"{"initial_ms":500}"#, r#"{"per_move_ms":500,"initial_ms":500,"increment_ms":0}"#] {
        assert!(serde_json::from_str::<Clock>(shape).unwrap_err().to_string().starts_with("a clock has either"));
    }
}
