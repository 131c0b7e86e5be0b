use crate::{AngelKind, Cell, Rules};

/// The cells around the angel among which her moves lie, numbered so that they need never be listed:
/// at power 1000 in space there are eight billion. Some may be illegal, her own cell among them.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    from: Cell,
    /// Along x, y and z.
    steps: [Steps; 3],
    shape: Shape,
}

/// The steps along one axis: `count` of them, from `least` upwards.
#[derive(Clone, Copy, Debug)]
struct Steps {
    least: i32,
    count: u64,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    /// She steps along every axis at once.
    Box,
    /// She steps along one axis at a time.
    Cross,
}

impl Reach {
    /// The reach of an angel who stands on `from`.
    pub fn new(rules: &Rules, from: Cell) -> Reach {
        let powers = rules.reach();
        let mut steps = powers.map(|power| Steps { least: -(power as i32), count: 2 * u64::from(power) + 1 });
        let mut shape = Shape::Box;
        let northward = u64::from(powers[1]);
        match rules.angel {
            AngelKind::Free | AngelKind::Outward => {}
            AngelKind::Northbound => steps[1] = Steps { least: 1, count: northward },
            AngelKind::NeverSouth => steps[1] = Steps { least: 0, count: northward + 1 },
            AngelKind::Orthogonal => shape = Shape::Cross,
        }
        Reach { from, steps, shape }
    }

    /// How many cells there are.
    pub fn size(&self) -> u64 {
        let counts = self.steps.iter().map(|steps| steps.count);
        match self.shape {
            Shape::Box => counts.product(),
            Shape::Cross => counts.sum(),
        }
    }

    /// The cell with a number below [`Reach::size`].
    pub fn cell(&self, mut number: u64) -> Cell {
        let mut jump = [0; 3];
        for (axis, Steps { least, count }) in self.steps.into_iter().enumerate() {
            match self.shape {
                // The number has a digit for each axis.
                Shape::Box => {
                    jump[axis] = least + (number % count) as i32;
                    number /= count;
                }
                // The axes are numbered one after another.
                Shape::Cross if number >= count => number -= count,
                Shape::Cross => {
                    jump[axis] = least + number as i32;
                    break;
                }
            }
        }
        self.from.offset(jump)
    }

    /// Every cell, by rising number.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        // Finding a cell by its number takes divisions, so only the first of each row along x is found that way.
        let width = match self.shape {
            Shape::Box => self.steps[0].count,
            Shape::Cross => 1,
        };
        let firsts = (0..self.size() / width).map(move |row| self.cell(row * width));
        firsts.flat_map(move |first| (0..width as i32).map(move |step| first.offset([step, 0, 0])))
    }

    /// The `nth` cell of an order that hops about, so that a few tries find a legal one wherever the
    /// blocks are heaped. `nth` from 0 to the size gives every cell; `start` picks where the order begins.
    pub fn scattered(&self, start: u64, nth: u64) -> Cell {
        // A prime above every axis's count shares no factor with the size.
        const STRIDE: u64 = 1_000_000_007;
        let size = self.size();
        self.cell((start % size + nth % size * STRIDE) % size)
    }
}
