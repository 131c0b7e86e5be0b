//! How far away he builds, and whether he is then sure to win.
//!
//! A size that stops one angel also stops a weaker one, and more blocks never hurt him: his order of cells depends
//! only on her moves. So each size serves all rules that are at least as good for him.

use angel_protocol::api::Evidence;
use angel_protocol::{AngelKind, Rules, Side};

use super::fences::Fences;

/// A wall that is `distance` rows ahead of an angel who goes up to `drift` sideways and 1 to `rise` north between two
/// turns in which he adds `blocks` to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct WallSize {
    pub(super) drift: u32,
    pub(super) rise: u32,
    pub(super) blocks: u32,
    pub(super) period: u32,
    pub(super) distance: u32,
}

/// A ring, and the rounds in which it traps her.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RingSize {
    pub(super) power: u32,
    pub(super) blocks: u32,
    pub(super) period: u32,
    pub(super) radius: u32,
    pub(super) rounds: u32,
}

/// Checked by search. One row nearer, each fails.
pub(super) const WALLS: [WallSize; 13] = [
    WallSize::new([1, 1], 1, 6),
    WallSize::new([2, 2], 1, 10_932),
    WallSize::new([2, 2], 2, 114),
    WallSize::new([2, 2], 3, 30),
    WallSize::new([2, 2], 4, 10),
    WallSize::new([3, 3], 3, 5321),
    WallSize::new([3, 3], 9, 14),
    // Behind fences she drifts twice as far as she rises.
    WallSize { period: 5, ..WallSize::new([2, 1], 1, 27) },
    WallSize::new([2, 1], 2, 5),
    WallSize::new([4, 2], 2, 9474),
    WallSize::new([4, 2], 4, 114),
    WallSize::new([4, 2], 8, 10),
    WallSize::new([6, 3], 6, 5372),
];

/// Checked by search, at exactly these radii: a larger ring need not hold.
pub(super) const RINGS: [RingSize; 5] = [
    RingSize { power: 1, blocks: 1, period: 3, radius: 142, rounds: 299 },
    RingSize { power: 1, blocks: 2, period: 2, radius: 10, rounds: 20 },
    RingSize { power: 2, blocks: 5, period: 3, radius: 1200, rounds: 5351 },
    RingSize { power: 2, blocks: 8, period: 2, radius: 200, rounds: 881 },
    RingSize { power: 3, blocks: 18, period: 2, radius: 700, rounds: 5011 },
];

/// No match is longer.
const MOST_ROUNDS: u64 = 500_000;

/// With no guarantee, a ring's table stays small and a cone stays on the board.
const LARGEST_UNSURE_RADIUS: u32 = 100;
const WIDEST_UNSURE_CONE: u32 = 100_000_000;

impl WallSize {
    /// With the least period at which a stage grows as fast as she drifts.
    pub(super) const fn new([drift, rise]: [u32; 2], blocks: u32, distance: u32) -> WallSize {
        WallSize { drift, rise, blocks, period: (2 * drift).div_ceil(blocks), distance }
    }

    /// The wall that holds by argument, unless its distance is beyond counting. A stage is over once it has lasted
    /// more turns than she has rows to go, so it divides those rows plus `2 × rise + 1` by at most `rise + 1`.
    pub(super) fn argued([drift, rise]: [u32; 2], blocks: u32) -> Option<WallSize> {
        let size = WallSize::new([drift, rise], blocks, 0);
        let shrinkage = (rise + 1).checked_pow(rise.checked_mul(size.period)?)?;
        Some(WallSize { distance: shrinkage.checked_mul(rise + 2)? - (2 * rise + 1), ..size })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Wall(WallSize),
    Ring(RingSize),
}

/// What he builds under some rules.
pub(super) struct Plan {
    pub(super) size: Size,
    /// How it is known that he wins from the empty board, if it is.
    pub(super) evidence: Option<Evidence>,
    /// The same in a sentence.
    pub(super) promise: String,
}

/// A size that stops her, if the match leaves room for it.
struct Known {
    size: Size,
    evidence: Evidence,
    /// She is trapped within these rounds, and never gets this far from the origin.
    rounds: u64,
    distance: u64,
}

impl Plan {
    pub(super) fn new(rules: &Rules) -> Plan {
        let (known, guess) = if rules.angel == AngelKind::Outward {
            (known_ring(rules), guess_ring(rules))
        } else {
            (known_wall(rules), guess_wall(rules))
        };
        let unsure =
            |why: String| Plan { size: guess, evidence: None, promise: format!("He is not sure to win: {why}.") };
        let Some(known) = known.filter(|known| rules.hits == 1 && known.rounds <= MOST_ROUNDS) else {
            return unsure("no size that fits in a match is known to stop this angel".into());
        };
        match rules.escape {
            Some(escape) if u64::from(escape) < known.distance => {
                unsure(format!("he needs an escape distance of {}", known.distance))
            }
            None if u64::from(rules.rounds) < known.rounds => unsure(format!("he needs {} rounds", known.rounds)),
            _ => Plan {
                size: known.size,
                evidence: Some(known.evidence),
                promise: format!("From the empty board, this traps any such angel within {} rounds.", known.rounds),
            },
        }
    }
}

/// Her drift and her rise between two turns that he spends on the wall, and her most moves between them.
fn pace(rules: &Rules) -> ([u32; 2], u32) {
    let [across, rise, _] = rules.reach();
    if rules.angel == AngelKind::Northbound {
        return ([across, rise], 1);
    }
    let fences = Fences::new(rules);
    ([fences.drift(), rise], fences.moves_in_row())
}

fn known_wall(rules: &Rules) -> Option<Known> {
    let ([drift, rise], moves) = pace(rules);
    let serves = |size: &WallSize| size.drift >= drift && size.rise >= rise && size.blocks <= rules.blocks;
    let searched = WALLS.into_iter().filter(serves).map(|size| (size, Evidence::CheckedBySearch));
    let argued = WallSize::argued([drift, rise], rules.blocks).map(|size| (size, Evidence::Argued));
    let (size, evidence) = searched.chain(argued).min_by_key(|(size, _)| size.distance)?;

    // If she starts, he measures from where her first move ends.
    let head_start = u64::from(rules.first == Side::Angel);
    let rounds = u64::from(size.distance) * u64::from(moves) + head_start;
    let distance = u64::from(size.distance) * u64::from(drift) + head_start * u64::from(rules.max_power());
    Some(Known { size: Size::Wall(size), evidence, rounds, distance })
}

fn known_ring(rules: &Rules) -> Option<Known> {
    if rules.first == Side::Angel {
        return None;
    }
    let serves = |size: &RingSize| size.power >= rules.max_power() && size.blocks <= rules.blocks;
    let size = RINGS.into_iter().filter(serves).min_by_key(|size| size.radius)?;
    let (rounds, distance) = (size.rounds.into(), size.radius.into());
    Some(Known { size: Size::Ring(size), evidence: Evidence::CheckedBySearch, rounds, distance })
}

/// The farthest wall that she is sure to come to.
fn guess_wall(rules: &Rules) -> Size {
    let ([drift, rise], moves) = pace(rules);
    let farthest = rules.escape.unwrap_or(rules.rounds / moves);
    Size::Wall(WallSize::new([drift, rise], rules.blocks, farthest.clamp(1, WIDEST_UNSURE_CONE / drift)))
}

/// A ring in the proportions of the known ones.
fn guess_ring(rules: &Rules) -> Size {
    let (power, blocks, rounds) = (rules.max_power(), rules.blocks, rules.rounds);
    let radius = rules.escape.unwrap_or(rounds / 2).min(LARGEST_UNSURE_RADIUS).max(2 * power);
    Size::Ring(RingSize { power, blocks, period: (3 * power * power).div_ceil(blocks), radius, rounds })
}
