//! The order in which he blocks a wall or a ring.
//!
//! The barrier's cells are numbered along it. A stage blocks every m-th of those in one of its rows, as far as she
//! can still reach them. It works outwards from the number nearest to her, so that she cannot outrun it.

use angel_protocol::{Cell, Position};

/// A wall or a ring.
pub(super) trait Barrier {
    fn stages(&self) -> Stages;

    /// Her cone, unless she has reached the barrier.
    fn cone(&self, angel: Cell) -> Option<Cone>;

    /// How far along it one number lies from another.
    fn offset(&self, from: i64, to: i64) -> i64;

    /// A stage's cell with some number. A few numbers of a ring have none.
    fn cell(&self, stage: i64, number: i64) -> Option<Cell>;
}

/// The numbers that she can still reach.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    /// The number nearest to her.
    pub(super) bearing: i64,
    /// The first and the last, as offsets from the bearing.
    pub(super) low: i64,
    pub(super) high: i64,
}

/// Stage s blocks the numbers that equal s modulo the period, in row s / period.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stages {
    pub(super) period: i64,
    pub(super) count: i64,
}

/// What is known to be blocked in her cone: all earlier stages, and this one strictly between two offsets from her
/// bearing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    pub(super) stage: i64,
    pub(super) left: i64,
    pub(super) right: i64,
}

impl Stages {
    /// A stage of which nothing is blocked.
    pub(super) fn begin(self, stage: i64, cone: Cone) -> Progress {
        let right = (stage - cone.bearing).rem_euclid(self.period);
        Progress { stage, left: right - self.period, right }
    }

    /// What is still known after her bearing has moved by `offset`, and her cone has shrunk.
    pub(super) fn follow(self, progress: Progress, offset: i64, cone: Cone) -> Progress {
        let (left, right) = (progress.left - offset, progress.right - offset);
        let is_outrun = left > 0 || right < 0;
        if is_outrun { self.begin(progress.stage, cone) } else { Progress { left, right, ..progress } }
    }

    /// The offset to block next, after passing on from every stage that is complete. There is none after the last.
    pub(super) fn next(self, progress: &mut Progress, cone: Cone) -> Option<i64> {
        while progress.stage < self.count {
            let Progress { stage, left, right } = *progress;
            match (left >= cone.low, right <= cone.high) {
                (true, true) => return Some(if right <= -left { right } else { left }),
                (true, false) => return Some(left),
                (false, true) => return Some(right),
                (false, false) => *progress = self.begin(stage + 1, cone),
            }
        }
        None
    }

    /// Notes that the offset which [`Stages::next`] gave is blocked.
    pub(super) fn advance(self, progress: &mut Progress, offset: i64) {
        if offset == progress.right {
            progress.right += self.period;
        } else {
            progress.left -= self.period;
        }
    }

    /// The start of a caption, up to the barrier's name.
    pub(super) fn describe(self, stage: i64) -> String {
        let share = match self.period {
            1 => "every cell".into(),
            period => format!("one cell in {period}"),
        };
        format!("Stage {} of {}: he blocks {share}, nearest first, where her cone meets", stage + 1, self.count)
    }
}

/// Finds his next block. It remembers its progress only to save looking at the same blocks again.
#[derive(Clone, Copy, Default)]
pub(super) struct Builder(Option<(Cone, Progress)>);

impl Builder {
    /// The stage and the cell that come next, unless her cone is full.
    pub(super) fn next(&mut self, barrier: &impl Barrier, cone: Cone, position: &Position) -> Option<(i64, Cell)> {
        let stages = barrier.stages();
        let progress = self.known(barrier, cone).unwrap_or(stages.begin(0, cone));
        let (_, progress) = self.0.insert((cone, progress));
        while let Some(offset) = stages.next(progress, cone) {
            match barrier.cell(progress.stage, cone.bearing + offset) {
                Some(cell) if !position.is_blocked(cell) => return Some((progress.stage, cell)),
                _ => stages.advance(progress, offset),
            }
        }
        None
    }

    /// What it remembers, if that still holds: she can leave her cone while somebody else plays the devil.
    fn known(&self, barrier: &impl Barrier, cone: Cone) -> Option<Progress> {
        let (earlier, progress) = self.0?;
        let offset = barrier.offset(earlier.bearing, cone.bearing);
        let has_shrunk = earlier.low <= offset + cone.low && offset + cone.high <= earlier.high;
        has_shrunk.then(|| barrier.stages().follow(progress, offset, cone))
    }
}
