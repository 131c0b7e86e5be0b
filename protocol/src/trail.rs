use crate::{Cell, DevilKind, Rules};

const LEAF_CELLS: usize = 16;

/// The ground that a nice or gentle devil must spare: the positions that the angel has left, with a margin around each.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    margin: [i32; 3],
    axes: usize,
    root: Node,
}

/// Some cells with the tightest box around them, so that a question need not walk the whole path.
/// A node that grows large is halved by one bit of one coordinate, highest bits first.
#[derive(Clone, Debug)]
struct Node {
    low: [i32; 3],
    high: [i32; 3],
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Cells(Vec<[i32; 3]>),
    Halves(Box<[Node; 2]>),
}

impl Trail {
    /// `None` under rules that spare nothing.
    pub(crate) fn new(rules: &Rules) -> Option<Trail> {
        let margin = match rules.devil {
            DevilKind::Nice => rules.reach().map(u32::cast_signed),
            DevilKind::Gentle => [0; 3],
            DevilKind::Free | DevilKind::Planes(_) => return None,
        };
        Some(Trail { margin, axes: rules.dimensions.into(), root: Node::EMPTY })
    }

    pub(crate) fn leave(&mut self, cell: Cell) {
        self.root.insert(cell.coordinates(), 0, self.axes);
    }

    pub(crate) fn covers(&self, cell: Cell) -> bool {
        let low = cell.offset(self.margin.map(|margin| -margin));
        let high = cell.offset(self.margin);
        self.root.has_cell_between(low.coordinates(), high.coordinates())
    }
}

impl Node {
    const EMPTY: Node = Node { low: [i32::MAX; 3], high: [i32::MIN; 3], content: Content::Cells(Vec::new()) };

    /// Cells that agree in every bit are equal, and are kept once, so the depth stays below 32 for each axis.
    fn insert(&mut self, cell: [i32; 3], depth: usize, axes: usize) {
        self.low = [0, 1, 2].map(|axis| self.low[axis].min(cell[axis]));
        self.high = [0, 1, 2].map(|axis| self.high[axis].max(cell[axis]));
        match &mut self.content {
            Content::Halves(halves) => {
                let axis = depth % axes;
                let bit = 31 - depth / axes;
                let half = (cell[axis] >> bit) & 1;
                halves[half as usize].insert(cell, depth + 1, axes);
            }
            Content::Cells(cells) if cells.contains(&cell) => {}
            Content::Cells(cells) if cells.len() < LEAF_CELLS => cells.push(cell),
            Content::Cells(cells) => {
                let cells = std::mem::take(cells);
                self.content = Content::Halves(Box::new([Node::EMPTY; 2]));
                for earlier in cells {
                    self.insert(earlier, depth, axes);
                }
                self.insert(cell, depth, axes);
            }
        }
    }

    /// Whether one of its cells lies in a box.
    fn has_cell_between(&self, low: [i32; 3], high: [i32; 3]) -> bool {
        let overlaps =
            |from: [i32; 3], to: [i32; 3]| (0..3).all(|axis| from[axis] <= high[axis] && low[axis] <= to[axis]);
        if !overlaps(self.low, self.high) {
            return false;
        }
        match &self.content {
            Content::Cells(cells) => cells.iter().any(|&cell| overlaps(cell, cell)),
            Content::Halves(halves) => halves.iter().any(|half| half.has_cell_between(low, high)),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_long_trail_covers_just_what_lies_near_one_of_its_cells() {
        let mut dice = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for rules in [
            r#"{"devil":"nice","escape":9,"power":[1,3]}"#,
            r#"{"devil":"nice","escape":9,"dimensions":3,"power":7}"#,
            r#"{"devil":"gentle","escape":9}"#,
        ] {
            let rules: Rules = rules.parse().unwrap();
            let (mut trail, mut left, mut covered) = (Trail::new(&rules).unwrap(), Vec::new(), 0);
            for _ in 0..2000 {
                let [step, asked] = [(); 2].map(|()| rules.cell([(); 3].map(|()| dice.random_range(-70..70))));
                trail.leave(step);
                left.push(step);
                let near =
                    |&cell: &Cell| cell == asked || rules.devil == DevilKind::Nice && rules.within_power(cell, asked);
                assert_eq!(trail.covers(asked), left.iter().any(near), "{asked}");
                covered += usize::from(trail.covers(asked));
            }
            assert!((50..1900).contains(&covered), "both answers are tested: {covered}");
        }
    }
}
