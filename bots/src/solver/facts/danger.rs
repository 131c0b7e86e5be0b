//! The danger to the rim, by which both sides order their moves. It affects the speed of a search and not its answer.
//!
//! A *launch* is a cell with moves onto the rim, and its *need* is how many of those are free.

use angel_protocol::{BySide, Side};

use super::Time;
use super::grid::Grid;
use super::set::Id;

/// What is left of a launch's danger for each move that she is away from it. She attacks what is near, and he must
/// look farther.
const FADE: BySide<f32> = BySide { angel: 0.4, devil: 0.7 };

pub(super) struct Danger<'a> {
    grid: &'a Grid,
    /// By cell. One that is no launch has no need.
    launches: Vec<Launch>,
    ids: Vec<Id>,
    /// The danger of a launch, by its need.
    rise: Vec<f32>,
    /// By her moves to the launch.
    fade: BySide<[f32; 256]>,
}

#[derive(Clone, Copy)]
struct Launch {
    need: usize,
    /// Higher near a corner, where she threatens two sides at once.
    worth: f32,
    is_blocked: bool,
    danger: f32,
    /// What closing one of its exits takes from its danger.
    relief: f32,
}

impl<'a> Danger<'a> {
    pub(super) fn new(grid: &'a Grid) -> Danger<'a> {
        let blank = Launch { need: 0, worth: 0.0, is_blocked: false, danger: 0.0, relief: 0.0 };
        let mut launches = vec![blank; grid.len()];
        let ids: Vec<Id> = grid.ids().filter(|&id| grid[id].distance == 1).collect();
        for &id in &ids {
            let cell = grid[id].cell;
            let from_corner = grid.escape - 1 - cell.x.unsigned_abs().min(cell.y.unsigned_abs());
            let launch = &mut launches[usize::from(id)];
            launch.need = grid[id].moves.iter().filter(|&&to| grid[to].distance == 0).count();
            launch.worth = 1.0 + 6.0 * 0.8f32.powf(from_corner as f32 / grid.rules.max_power() as f32);
        }
        let most = launches.iter().map(|launch| launch.need).max().unwrap_or(0);
        let turn = (grid.rules.blocks as f32).max(most as f32 / 5.0);
        let rise = (0..=most).map(|need| (need as f32 / turn).exp2() - 1.0).collect();
        // Fading stops short of the subnormal numbers, which are slow.
        let fade = BySide::from_fn(|side| std::array::from_fn(|steps| FADE[side].powi(steps.min(60) as i32)));
        let mut danger = Danger { grid, launches, ids, rise, fade };
        danger.ids.clone().into_iter().for_each(|id| danger.update(id, |_| {}));
        danger
    }

    /// Notes that a cell has been blocked, or freed again.
    pub(super) fn set_blocked(&mut self, id: Id, is_blocked: bool) {
        let square = &self.grid[id];
        if square.distance == 1 {
            self.update(id, |launch| launch.is_blocked = is_blocked);
        }
        if square.distance == 0 {
            for &entry in &square.entries {
                self.update(entry, |launch| if is_blocked { launch.need -= 1 } else { launch.need += 1 });
            }
        }
    }

    fn update(&mut self, id: Id, change: impl FnOnce(&mut Launch)) {
        let launch = &mut self.launches[usize::from(id)];
        change(launch);
        let worth = if launch.is_blocked { 0.0 } else { launch.worth };
        launch.danger = worth * self.rise[launch.need];
        launch.relief = launch.danger - worth * self.rise[launch.need.saturating_sub(1)];
    }

    /// The danger when she stands on a cell with so many moves left.
    pub(super) fn at(&self, at: Id, time: Time) -> f32 {
        self.sum(Side::Angel, self.grid.steps(at), time, &self.ids, |launch| launch.danger)
    }

    /// What a block on the rim takes from the danger, given her `steps` to every cell.
    pub(super) fn relief(&self, steps: &[Time], time: Time, exit: Id) -> f32 {
        self.sum(Side::Devil, steps, time, &self.grid[exit].entries, |launch| launch.relief)
    }

    fn sum(&self, side: Side, steps: &[Time], time: Time, ids: &[Id], measure: impl Fn(&Launch) -> f32) -> f32 {
        let fade = &self.fade[side];
        let faded = |&id: &Id| {
            let steps = steps[usize::from(id)];
            let fade = if steps < time { fade[usize::from(steps)] } else { 0.0 };
            fade * measure(&self.launches[usize::from(id)])
        };
        ids.iter().map(faded).sum()
    }
}
