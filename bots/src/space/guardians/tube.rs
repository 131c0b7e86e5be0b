//! A square tube that leads north through the layers of space, and how its guardian steers it.
//!
//! It is planned one *leg* at a time. A leg's *load* is the blocks in it, and a *junction*, where a leg ends, has the
//! mean load of all the legs that leave it. The guardian takes a safe leg that ends at a safe junction. Few legs from
//! such a junction are unsafe, and few of their ends can be unsafe junctions, so he always finds the next.

use std::ops::RangeInclusive;

/// Along x and z.
pub(super) type Pair = [i32; 2];

/// What differs between the highway and the road.
#[derive(Debug)]
pub(super) struct Size {
    /// Its width and its height, in cells.
    pub(super) side: i32,
    /// The layers in a leg.
    pub(super) moves: i32,
    /// A leg shifts it by so many sides along each axis.
    pub(super) shifts: RangeInclusive<i32>,
    /// The greatest loads that are safe.
    pub(super) safe_leg: u64,
    pub(super) safe_junction: u64,
    /// Its lowest corner at the start.
    pub(super) start: i32,
    /// If it is inside another tube, its corner bounces between 0 and this.
    pub(super) leeway: Option<i32>,
}

/// A block, placed as the tube's corner is. Lists of them are in the order of their layers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub(super) layer: i32,
    pub(super) at: Pair,
}

pub(super) struct Tube {
    pub(super) size: &'static Size,
    /// Where each leg starts, and where the last ends. They leave out the bouncing.
    junctions: Vec<Pair>,
}

impl Size {
    /// The layers of a leg. The first leg is 0, and starts with layer 1.
    pub(super) fn layers(&self, leg: usize) -> RangeInclusive<i32> {
        let start = leg as i32 * self.moves;
        start + 1..=start + self.moves
    }

    /// The leg that a layer is in.
    pub(super) fn leg(&self, layer: i32) -> usize {
        ((layer - 1) / self.moves) as usize
    }

    /// How many legs leave a junction.
    pub(super) fn fan(&self) -> u64 {
        (self.shifts.clone().count() as u64).pow(2)
    }

    /// One coordinate of the corner, some layers into a leg.
    fn corner(&self, from: i32, shift: i32, layers: i32) -> i32 {
        let straight = from + (self.side * shift * layers).div_euclid(self.moves);
        let Some(leeway) = self.leeway else { return straight };
        let there_and_back = straight.rem_euclid(2 * leeway);
        there_and_back.min(2 * leeway - there_and_back)
    }

    /// The shifts of every leg from a junction, the straightest first.
    fn courses(&self) -> impl Iterator<Item = Pair> {
        let within = |most: i32| (0..=most).flat_map(|size| [size, -size]).skip(1).filter(|s| self.shifts.contains(s));
        (0..=*self.shifts.end()).flat_map(move |most| {
            let square = within(most).flat_map(move |z| within(most).map(move |x| [x, z]));
            square.filter(move |[x, z]| x.abs().max(z.abs()) == most)
        })
    }

    /// The summed loads of the legs from a junction that have these shifts.
    fn load(&self, leg: usize, from: Pair, shifts: [RangeInclusive<i32>; 2], blocks: &[Block]) -> u64 {
        let layers = self.layers(leg);
        let first = blocks.partition_point(|block| block.layer < *layers.start());
        let end = blocks.partition_point(|block| block.layer <= *layers.end());
        let mut load = 0;
        for in_layer in blocks[first..end].chunk_by(|a, b| a.layer == b.layer) {
            let depth = in_layer[0].layer - layers.start() + 1;
            let corners = [0, 1].map(|axis| {
                let mut corners: Vec<_> =
                    shifts[axis].clone().map(|shift| self.corner(from[axis], shift, depth)).collect();
                corners.sort_unstable();
                corners
            });
            for block in in_layer {
                // He can heap a whole match's blocks here, so most must be dismissed at a glance.
                let covers = |axis: usize| {
                    let (corners, at) = (&corners[axis][..], block.at[axis]);
                    if at < corners[0] || at >= corners[corners.len() - 1] + self.side {
                        return 0;
                    }
                    let up_to = |limit: i32| corners.partition_point(|&corner| corner <= limit);
                    (up_to(at) - up_to(at - self.side)) as u64
                };
                let along_x = covers(0);
                if along_x > 0 {
                    load += along_x * covers(1);
                }
            }
        }
        load
    }

    fn leg_load(&self, leg: usize, from: Pair, shift: Pair, blocks: &[Block]) -> u64 {
        self.load(leg, from, shift.map(|shift| shift..=shift), blocks)
    }

    /// It is rounded up, which changes no comparison with a limit.
    fn junction_load(&self, leg: usize, from: Pair, blocks: &[Block]) -> u64 {
        self.load(leg, from, [self.shifts.clone(), self.shifts.clone()], blocks).div_ceil(self.fan())
    }
}

impl Tube {
    pub(super) fn new(size: &'static Size) -> Tube {
        Tube { size, junctions: vec![[size.start; 2]] }
    }

    /// How many legs are planned.
    pub(super) fn legs(&self) -> usize {
        self.junctions.len() - 1
    }

    /// The last layer that is planned.
    pub(super) fn end(&self) -> i32 {
        self.legs() as i32 * self.size.moves
    }

    /// The layers whose blocks the next plan weighs: those of the next leg, and of the one after.
    pub(super) fn outlook(&self) -> RangeInclusive<i32> {
        self.end() + 1..=self.end() + 2 * self.size.moves
    }

    /// Adds the straightest safe leg that ends at a safe junction. If a devil who is too strong has left none, it goes
    /// straight on.
    pub(super) fn plan(&mut self, blocks: &[Block]) {
        let (size, leg) = (self.size, self.legs());
        let from = self.junctions[leg];
        let end = |shift: Pair| [0, 1].map(|axis| from[axis] + size.side * shift[axis]);
        let is_safe = |&shift: &Pair| {
            size.leg_load(leg, from, shift, blocks) <= size.safe_leg
                && size.junction_load(leg + 1, end(shift), blocks) <= size.safe_junction
        };
        self.junctions.push(size.courses().find(is_safe).map_or(from, end));
    }

    /// Its lowest corner in a layer from 0 to its end.
    pub(super) fn corner(&self, layer: i32) -> Pair {
        if layer == 0 {
            return self.junctions[0];
        }
        let leg = self.size.leg(layer);
        let (from, shift, depth) = (self.junctions[leg], self.shift(leg), layer - leg as i32 * self.size.moves);
        [0, 1].map(|axis| self.size.corner(from[axis], shift[axis], depth))
    }

    /// A block as seen from its corner, if the block is inside it.
    pub(super) fn inside(&self, block: Block) -> Option<Block> {
        let corner = self.corner(block.layer);
        let at = [0, 1].map(|axis| block.at[axis] - corner[axis]);
        at.iter().all(|offset| (0..self.size.side).contains(offset)).then_some(Block { at, ..block })
    }

    /// The load of a leg that is planned.
    pub(super) fn leg_load(&self, leg: usize, blocks: &[Block]) -> u64 {
        self.size.leg_load(leg, self.junctions[leg], self.shift(leg), blocks)
    }

    /// The load of the junction at its end.
    pub(super) fn junction_load(&self, blocks: &[Block]) -> u64 {
        self.size.junction_load(self.legs(), self.junctions[self.legs()], blocks)
    }

    /// By how many sides a planned leg shifts it.
    pub(super) fn shift(&self, leg: usize) -> Pair {
        [0, 1].map(|axis| (self.junctions[leg + 1][axis] - self.junctions[leg][axis]) / self.size.side)
    }
}
