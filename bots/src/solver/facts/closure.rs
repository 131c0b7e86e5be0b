//! Some holds, among which each free move of hers from one is answered by another. Such a family is a proof for him.

use rustc_hash::FxHashMap;

use super::Time;
use super::grid::Grid;
use super::holds::Hold;
use super::mirror::Mirror;
use super::set::Id;
use super::situation::Situation;

#[derive(Default)]
pub(super) struct Closure {
    pub(super) members: Vec<Member>,
    by_home: FxHashMap<Id, Vec<usize>>,
}

pub(super) struct Member {
    /// A home cell.
    pub(super) at: Id,
    pub(super) hold: Hold,
    /// For her moves so far.
    pub(super) answers: Vec<Link>,
}

/// The member that holds her on a cell, when seen through a mirror.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) to: Id,
    pub(super) member: usize,
    pub(super) mirror: Mirror,
}

impl Closure {
    /// A member that lasts for `time`, and that he can complete in a situation.
    pub(super) fn find(&self, grid: &Grid, situation: &Situation, time: Time) -> Option<Link> {
        let members = self.by_home.get(&grid.home(situation.at))?;
        grid.ways_home(situation.at).find_map(|mirror| {
            let blocked = grid.set(situation.blocks.iter().map(|&id| grid.image(id, mirror)));
            let applies = |&member: &usize| {
                let hold = &self.members[member].hold;
                hold.time >= time && hold.set.iter().filter(|&&id| !blocked.has(id)).nth(situation.plies).is_none()
            };
            let member = members.iter().copied().find(applies)?;
            Some(Link { to: situation.at, member, mirror: mirror.inverse() })
        })
    }

    /// Adds a hold on a cell, as seen from the cell's home.
    pub(super) fn add(&mut self, grid: &Grid, to: Id, hold: Hold) -> Link {
        let member = self.members.len();
        self.members.push(Member { at: grid.home(to), hold, answers: Vec::new() });
        self.by_home.entry(grid.home(to)).or_default().push(member);
        Link { to, member, mirror: grid[to].to_home.inverse() }
    }

    /// Keeps a member from being found again.
    pub(super) fn strike(&mut self, member: usize) {
        self.by_home.entry(self.members[member].at).or_default().retain(|&other| other != member);
    }

    /// The situation after each move that a member leaves her.
    pub(super) fn replies(&self, grid: &Grid, member: usize) -> Vec<Situation> {
        let Member { at, ref hold, .. } = self.members[member];
        let before = Situation { at, blocks: hold.set.clone(), plies: 0, rounds: u32::MAX };
        before.moves(grid).into_iter().map(|to| before.after(grid, Some(to))).collect()
    }
}
