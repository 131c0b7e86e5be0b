//! Conway's reduction: how the devil makes a `never_south` angel fly north.
//!
//! He answers each slide along her row with blocks on that row, and each move north with blocks on the wall. Her
//! first slide starts a fence ahead of her, as thick as her power. When that is built he starts one on her other
//! side, and then he fills the gap. So the wall faces a northbound angel who is only faster sideways.

use angel_protocol::Rules;

/// The fences against some power sideways.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fences {
    power: u32,
    blocks: u32,
}

impl Fences {
    pub(super) fn new(rules: &Rules) -> Fences {
        Fences { power: rules.reach()[0], blocks: rules.blocks }
    }

    /// The turns that one fence takes.
    fn turns(self) -> u32 {
        self.power.div_ceil(self.blocks)
    }

    /// How far sideways she can get from where she enters one row to where she enters the next.
    pub(super) fn drift(self) -> u32 {
        2 * self.turns() * self.power
    }

    /// The most moves that she can make from one row, with the one that leaves it.
    pub(super) fn moves_in_row(self) -> u32 {
        match self.blocks / self.power {
            0 => 5 * self.turns() * self.power,
            1 => 4,
            _ => 2,
        }
    }

    /// The columns to block, in order, after she has stood on these columns of her row.
    pub(super) fn columns(self, visited: &[i32]) -> Vec<i32> {
        let (&[entry, first, ..], &[.., before, now]) = (visited, visited) else { return Vec::new() };
        let (power, turns) = (self.power as i32, self.turns() as usize);
        let beyond = |from: i32, gap: i32, way: i32| (1..=power).map(move |step| from + way * (gap + step));

        // A fence stands as far off as she can slide while he builds it.
        let gap = (turns as i32 - 1) * power;
        let way = (first - entry).signum();
        let mut columns: Vec<_> = beyond(first, gap, way).collect();
        if let Some(&second) = visited.get(turns + 1) {
            columns.extend(beyond(second, gap, -way));
        }
        let heading = (now - before).signum();
        columns.extend(beyond(now, 0, heading));
        columns.extend(beyond(now, 0, -heading));
        columns
    }
}
