//! Conway's devil for his three fools: the `northbound`, `never_south` and `outward` angels.
//!
//! Against each he builds a barrier far away, in [`stages`]. For the northbound angel it is a [`wall`]. The angel who
//! may also slide along a row meets the same wall, and [`fences`] that keep her slides short. For the outward angel
//! the wall is bent into a [`ring`]. [`sizes`] knows how far away each must be.

mod fences;
mod ring;
mod ring_devil;
mod sizes;
mod stages;
#[cfg(test)]
mod tests;
mod wall;

use angel_protocol::api::Evidence;
use angel_protocol::{AngelKind, DevilKind, Rules, Side};

use self::ring_devil::RingDevil;
use self::sizes::{Plan, Size};
use self::wall::WallDevil;
use crate::bot::Guarantee;
use crate::{Bot, Strategy};

pub(crate) const BOT: Bot = Bot {
    name: "conway",
    side: Side::Devil,
    description: "Builds a distant wall in stages, each time outwards from the cell nearest to the angel's course. If \
                  she slides along a row he fences her in, and for an outward angel he bends the wall into a ring.",
    source: "Conway, The angel problem (1996). The order of the cells, the ring and the sizes are this project's.",
    preset: "fool-trapped",
    guarantee: Some(Guarantee {
        words: "Traps every fool, given one hit a block and these rounds. Northbound: 6 at power 1; at power 2, \
                10,932 with one block, 114 with 2, 30 with 3 or 10 with 4; at power 3, 5,321 with 3 or 14 with 9. \
                Never south: 108 at power 1, or 10 with 2 blocks; at power 2, 37,896 with 2, 228 with 4 or 20 with \
                8; at power 3, 10,744 with 6. Outward, if he starts: 299 at power 1, or 20 with 2 blocks; at power \
                2, 5,351 with 5 or 881 with 8; at power 3, 5,011 with 18. An unreviewed formula gives further walls.",
        evidence: |rules| Plan::new(rules).evidence.unwrap_or(Evidence::Argued),
        holds: |rules| Plan::new(rules).evidence.is_some(),
    }),
    sketches: true,
    level: None,
    needs_space: false,
    needs,
    start,
};

/// The table of a ring costs the square of her power for each cell.
const MOST_OUTWARD_POWER: u32 = 10;

fn needs(rules: &Rules) -> Option<&'static str> {
    let is_fool = matches!(rules.angel, AngelKind::Northbound | AngelKind::NeverSouth | AngelKind::Outward);
    if !is_fool || rules.dimensions != 2 || rules.devil != DevilKind::Free {
        return Some("a northbound, never_south or outward angel and a free devil in the plane");
    }
    if rules.angel == AngelKind::Outward && rules.max_power() > MOST_OUTWARD_POWER {
        return Some("a power of at most 10, if the angel is outward");
    }
    None
}

fn start(rules: &Rules, _seed: u64) -> Box<dyn Strategy> {
    let Plan { size, promise, .. } = Plan::new(rules);
    match size {
        Size::Wall(size) => Box::new(WallDevil::new(size, promise)),
        Size::Ring(size) => Box::new(RingDevil::new(size, promise)),
    }
}
