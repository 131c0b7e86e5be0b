//! The guarantees of the angels who keep a cut, against the devil whom it costs most.

use angel_protocol::Cell;
use angel_protocol::api::Fit;

use super::devils::Devil;
use super::{play, rules, scripted, win};
use crate::Bot;
use crate::walkers::bowditch::Bowditch;
use crate::walkers::kloster::Kloster;
use crate::walkers::pilot::Walker;
use crate::walkers::wastlund::Wastlund;

/// What a server sets aside for a bot to think in.
const MEMORY: usize = 64 << 20;

/// Plugs columns with half of his blocks. The flow from the others must then cross them all.
fn draining(blocks: i32, tile: i32) -> Devil {
    let plugs = (1..blocks / 2).map(|x| (x, 3));
    let drained = (0..=blocks / 2).map(|nth| (blocks / 2 + 1, 10 + 2 * nth));
    scripted(plugs.chain(drained).map(|(x, y)| Cell::new(x * tile, y * tile)))
}

fn fit(bot: &str, text: &str) -> Fit {
    Bot::named(bot).unwrap().fit(&rules(text))
}

/// She must win by her own moves alone. It returns the most that she held.
fn check_longest_match<W: Walker>(bot: &str, text: &str, tile: i32) -> usize {
    assert_eq!(fit(bot, text), Fit::Proved);
    let mut memory = 0;
    win::<W>(rules(text), draining(1000, tile), |walker, _| memory = memory.max(walker.memory()));
    assert!(memory < MEMORY, "{bot} under {text}: {memory}");
    memory
}

/// Under test a cut's allowance is only about 9 MB.
#[test]
fn kloster_gives_up_a_costly_cut_only_past_her_guarantee() {
    assert!(check_longest_match::<Kloster>("kloster", r#"{"rounds":1000}"#, 1) > 10 << 20);

    let mut has_missed = false;
    play::<Kloster>(rules(r#"{"power":10,"blocks":5,"rounds":200}"#), draining(1000, 1), |pilot, position| {
        has_missed |= pilot.plan != Some(position.angel());
    });
    assert!(has_missed);
}

#[test]
#[ignore = "takes the costliest devil through three matches"]
fn the_longest_matches_under_a_guarantee_fit_in_memory() {
    check_longest_match::<Kloster>("kloster", r#"{"power":8,"blocks":4,"rounds":250}"#, 1);
    check_longest_match::<Wastlund>("wastlund", r#"{"rounds":1000}"#, 1);
    check_longest_match::<Bowditch>("bowditch", r#"{"power":3,"rounds":1000}"#, 2);
}

#[test]
fn no_guarantee_covers_more_than_the_cut_is_sure_to_last() {
    for bot in ["kloster", "wastlund", "bowditch"] {
        assert_eq!(fit(bot, r#"{"power":4,"rounds":1000}"#), Fit::Proved, "{bot}");
        assert_eq!(fit(bot, r#"{"power":4,"rounds":1001}"#), Fit::Plays, "{bot}");
        assert_eq!(fit(bot, r#"{"power":1000,"blocks":5,"rounds":2}"#), Fit::Plays, "{bot}");
    }
    assert_eq!(fit("wastlund", r#"{"escape":22,"rounds":500000}"#), Fit::Proved);
    assert_eq!(fit("wastlund", r#"{"escape":23,"rounds":500000}"#), Fit::Plays);
    assert_eq!(fit("wastlund", r#"{"escape":900000,"rounds":500000}"#), Fit::Plays);
}
