//! An exact search of the game up to a horizon.
//!
//! The devil may block any cell, so his plies cannot be listed. But a win for the angel comes with its
//! zone, the cells on which her plan lands, and a block outside the zone changes nothing. So he first
//! tries a block far away, and then only the cells that lie in the zone of every plan that beat him.

use std::cmp::Reverse;
use std::rc::Rc;

use angel_protocol::{DevilKind, Reach, Side};
use rustc_hash::FxHashMap;

use super::board::{Board, Id};
use crate::solver::budget::{Allowance, Budget, Stop};

/// Of a greater reach, only this many cells are tried. That can prove a win for her, but no loss.
const MOST_JUMPS: u64 = 1024;
/// In plies. It keeps the recursion within any thread's stack.
const MOST_DEPTH: u32 = 300;
/// The work of a position and of listing a jump, in looks at a cell.
const NODE: usize = 24;
const LISTING: usize = 32;
/// The bytes of an entry in a table.
const ENTRY: usize = 80;

/// Sorted.
type Zone = Rc<[Id]>;

/// Who gets their way in a position.
#[derive(Clone)]
pub(super) struct Proof {
    /// The zone, if it is the angel.
    pub(super) zone: Option<Zone>,
    /// The ply that does it, if it is the side to move and the ply matters.
    pub(super) by: Option<Id>,
}

impl Proof {
    const DEVIL: Proof = Proof { zone: None, by: None };

    pub(super) fn side(&self) -> Side {
        if self.zone.is_some() { Side::Angel } else { Side::Devil }
    }
}

pub(super) struct Search<'a> {
    pub(super) board: &'a mut Board,
    /// The side that has to win by the horizon. The other need only hold out.
    attacker: Side,
    /// The search ends when the angel has this many rounds left.
    horizon: u32,
    root: u32,
    budget: &'a Budget,
    allowance: Allowance,
    /// Roughly, in bytes.
    memory: usize,
    jumps: FxHashMap<Id, Rc<[Id]>>,
    known: FxHashMap<u128, Proof>,
}

impl<'a> Search<'a> {
    pub(super) fn new(board: &'a mut Board, budget: &'a Budget) -> Search<'a> {
        Search {
            root: board.ply(),
            board,
            attacker: Side::Angel,
            horizon: 0,
            budget,
            allowance: Allowance(0),
            memory: 0,
            jumps: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    /// Whether a side wins within the angel's next `rounds` moves, found with at most so much work.
    pub(super) fn solve(&mut self, attacker: Side, rounds: u32, work: u64) -> Result<Option<Proof>, Stop> {
        self.budget.check()?;
        let work = work.min(self.budget.left());
        self.horizon = self.board.rounds_left() - rounds;
        // Both ask the same question of a whole game, so they may share what is known.
        self.attacker = if self.horizon == 0 { Side::Devil } else { attacker };
        self.allowance = Allowance(work);
        let found = self.node(fingerprint(Fact::Attacker, self.attacker as u32));
        let spent = self.budget.spend(work - self.allowance.0);
        match found {
            Ok(proof) => Ok(Some(proof)),
            Err(Stop::Work) => spent.map(|()| None),
            Err(stop) => Err(stop),
        }
    }

    /// Who gets their way, whatever follows, if the angel stands on a cell with so many rounds left.
    fn decided(&self, at: Id, rounds_left: u32, horizon: u32) -> Option<Side> {
        let rules = &self.board.rules;
        let Some(escape) = rules.escape else {
            return (rounds_left == horizon).then_some(if horizon == 0 { Side::Angel } else { self.attacker.other() });
        };
        let cell = self.board.cell(at);
        let flights = if self.attacker == Side::Angel { rounds_left - horizon } else { rounds_left };
        let gets_there = |(c, power): (i32, u32)| c.unsigned_abs() + power * flights >= escape;
        if cell.radius() >= escape {
            Some(Side::Angel)
        } else if !cell.coordinates().into_iter().zip(rules.reach()).any(gets_there) {
            Some(Side::Devil)
        } else {
            (rounds_left == horizon).then_some(Side::Angel)
        }
    }

    /// `key` stands for the question and for what has since changed on the ground, in whatever order.
    fn node(&mut self, key: u128) -> Result<Proof, Stop> {
        self.allowance.spend(NODE)?;
        if self.board.ply() - self.root > MOST_DEPTH {
            return Err(Stop::Work);
        }
        let rest = [(Fact::Angel, self.board.perch()), (Fact::Ply, self.board.ply()), (Fact::Horizon, self.horizon)];
        let whole = rest.into_iter().fold(key, |key, (fact, value)| key.wrapping_add(fingerprint(fact, value)));
        if let Some(proof) = self.known.get(&whole) {
            return Ok(proof.clone());
        }
        let proof = match (self.finishes()?, self.board.turn()) {
            (Some(proof), _) => return Ok(proof),
            (None, Side::Angel) => self.angel_node(key)?,
            (None, Side::Devil) => self.devil_node(key)?,
        };
        self.memory += ENTRY + proof.zone.as_deref().map_or(0, size_of_val);
        self.budget.fit(self.memory)?;
        self.budget.check()?;
        self.known.insert(whole, proof.clone());
        Ok(proof)
    }

    /// Her win, if she has more deciding jumps than he can block before she moves.
    fn finishes(&mut self) -> Result<Option<Proof>, Stop> {
        let (mut zone, mut hits) = (Vec::new(), 0);
        let (rounds_left, blocks_left) = (self.board.rounds_left() - 1, self.board.blocks_left());
        let rules = &self.board.rules;
        let near_line = rules.escape.is_some_and(|escape| self.board.angel().radius() + rules.max_power() >= escape);
        if rounds_left > self.horizon && !near_line {
            return Ok(None);
        }
        for &to in self.jumps()?.iter() {
            self.allowance.spend(2)?;
            if self.board.hits_left(to) > 0 && self.decided(to, rounds_left, self.horizon) == Some(Side::Angel) {
                zone.push(to);
                hits += self.board.hits_left(to);
                if hits > blocks_left {
                    zone.sort_unstable();
                    return Ok(Some(Proof { zone: Some(zone.into()), by: (blocks_left == 0).then_some(to) }));
                }
            }
        }
        Ok(None)
    }

    fn angel_node(&mut self, mut key: u128) -> Result<Proof, Stop> {
        if self.trail_matters() {
            key = key.wrapping_add(fingerprint(Fact::Left, self.board.perch()));
        }
        for &to in self.jumps()?.iter() {
            self.allowance.spend(2)?;
            if self.board.hits_left(to) > 0
                && self.decided(to, self.board.rounds_left() - 1, self.horizon).is_none()
                && let Some(zone) = self.after(Some(to), key)?
            {
                return Ok(Proof { zone: Some(self.sorted([&zone[..], &[to]].concat())?), by: Some(to) });
            }
        }
        let tried_all = Reach::new(&self.board.rules, self.board.angel()).size() <= MOST_JUMPS;
        if tried_all { Ok(Proof::DEVIL) } else { Err(Stop::Work) }
    }

    fn devil_node(&mut self, key: u128) -> Result<Proof, Stop> {
        let Some(first) = self.after(None, key)? else { return Ok(Proof::DEVIL) };
        let cost = if self.trail_matters() { self.board.trail().len() + 4 } else { 4 };
        self.allowance.spend(first.len() * cost)?;
        let (board, mut zone) = (&self.board, first.to_vec());
        let mut tries: Vec<Id> = first.iter().copied().filter(|&id| board.may_hit(id)).collect();
        tries.sort_by_key(|&id| Reverse(board.cell(id).distance(board.angel())));
        while let Some(at) = tries.pop() {
            let Some(answer) = self.after(Some(at), key.wrapping_add(fingerprint(Fact::Hit, at)))? else {
                return Ok(Proof { zone: None, by: Some(at) });
            };
            self.allowance.spend(tries.len())?;
            tries.retain(|id| answer.binary_search(id).is_ok());
            zone.extend_from_slice(&answer);
        }
        Ok(Proof { zone: Some(self.sorted(zone)?), by: None })
    }

    fn after(&mut self, at: Option<Id>, key: u128) -> Result<Option<Zone>, Stop> {
        self.board.play(at);
        let proof = self.node(key);
        self.board.undo(at);
        Ok(proof?.zone)
    }

    fn sorted(&mut self, mut cells: Vec<Id>) -> Result<Zone, Stop> {
        self.allowance.spend(cells.len())?;
        cells.sort();
        cells.dedup();
        Ok(cells.into())
    }

    fn trail_matters(&self) -> bool {
        matches!(self.board.rules.devil, DevilKind::Nice | DevilKind::Gentle)
    }

    /// Her moves from where she stands if nothing were blocked, farthest from the origin first.
    fn jumps(&mut self) -> Result<Rc<[Id]>, Stop> {
        if let Some(jumps) = self.jumps.get(&self.board.perch()) {
            return Ok(jumps.clone());
        }
        let (rules, from) = (self.board.rules, self.board.angel());
        let reach = Reach::new(&rules, from);
        let listed = reach.size().min(MOST_JUMPS);
        self.allowance.spend(listed as usize * LISTING)?;
        let mut cells: Vec<_> = (0..listed).map(|nth| reach.scattered(0, nth)).collect();
        cells.retain(|&to| rules.allows_jump(from, to));
        cells.sort_by_key(|to| Reverse((to.radius(), to.coordinates().map(i32::unsigned_abs).iter().sum::<u32>())));
        let jumps: Rc<[Id]> = cells.into_iter().map(|to| self.board.id(to)).collect();
        self.memory += jumps.len() * ENTRY;
        self.jumps.insert(self.board.perch(), jumps.clone());
        Ok(jumps)
    }
}

#[derive(Clone, Copy)]
enum Fact {
    Attacker,
    Horizon,
    Ply,
    Angel,
    Hit,
    Left,
}

/// 128 well-mixed bits. A position's key is the sum of those of its facts.
fn fingerprint(fact: Fact, value: u32) -> u128 {
    let mix = |bits: u128| (bits ^ bits >> 64).wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
    mix(mix(mix((fact as u128 + 1) << 32 | u128::from(value))))
}
