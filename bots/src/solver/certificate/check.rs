//! The checker. It knows the game through the referee alone, and must use nothing of the solver.
//!
//! Beyond the rules it trusts one lemma: more blocks never help her.

use std::collections::HashSet;

use angel_protocol::{Cell, DevilKind, Position, Reach, Rules, Side};

use super::{Certificate, EscapeStep, HoldStep, NEWEST_FORMAT, Part};

/// These two bound the work and the memory that a file can ask for.
const MOST_RADIUS: u32 = 64;
const MOST_LOOKS: usize = if cfg!(test) { 20_000_000 } else { 250_000_000 };

type Checked<T> = Result<T, String>;

/// She escapes within so many moves if no cell of the carrier is blocked.
struct Escape {
    carrier: Vec<Cell>,
    rounds: u32,
}

struct Checker<'a> {
    proof: &'a Certificate,
    rules: Rules,
    escape: u32,
    /// Those that preserve her moves.
    mirrors: Vec<u8>,
    /// What the steps of hers that are checked so far prove.
    escapes: Vec<Escape>,
    /// At cells, so far.
    looks: std::cell::Cell<usize>,
}

/// The rounds that the certificate proves, where none is for ever.
pub(super) fn check(proof: &Certificate) -> Checked<Option<u32>> {
    require((1..=NEWEST_FORMAT).contains(&proof.format), "this certificate needs a newer version of Angel")?;
    let position =
        Position::after_setup(proof.rules, proof.setup.as_ref(), &proof.moves).map_err(|fault| fault.to_string())?;
    require(position.outcome().is_none(), "the game is already over")?;
    let mut checker = Checker::new(proof)?;
    for (nth, step) in proof.escapes.iter().enumerate() {
        let escape = checker.escape_step(step).map_err(|flaw| format!("step {nth}: {flaw}"))?;
        checker.escapes.push(escape);
    }
    for (nth, step) in proof.holds.iter().enumerate() {
        checker.hold_step(step).map_err(|flaw| format!("step {nth}: {flaw}"))?;
    }
    checker.conclusion(&position).map_err(|flaw| format!("the conclusion: {flaw}"))
}

impl<'a> Checker<'a> {
    fn new(proof: &'a Certificate) -> Checked<Checker<'a>> {
        let rules = proof.rules;
        let is_plain = rules.dimensions == 2 && rules.hits == 1 && rules.devil == DevilKind::Free;
        require(is_plain, "a certificate needs the plane, one hit and a free devil")?;
        let escape = rules.escape.ok_or("a certificate needs an escape distance")?;
        require(escape + rules.max_power() <= MOST_RADIUS, "the escape distance and the power add up to over 64")?;
        let span = 1 - escape as i32..escape as i32;
        let inside = || span.clone().flat_map(|x| span.clone().map(move |y| Cell::new(x, y)));
        let keeps =
            |mirror, from| moves(&rules, from).all(|to| rules.allows_jump(image(mirror, from), image(mirror, to)));
        let mirrors = (0..8).filter(|&mirror| inside().all(|from| keeps(mirror, from))).collect();
        Ok(Checker { proof, rules, escape, mirrors, escapes: Vec::new(), looks: 0.into() })
    }

    fn conclusion(&self, position: &Position) -> Checked<Option<u32>> {
        let (at, plies, part) = (position.angel(), position.blocks_left(), &self.proof.conclusion);
        if self.proof.winner == Side::Devil {
            return self.held(at, plies, part, |cell| position.is_blocked(cell), Some(position.rounds_left()));
        }
        require(part.to.is_some() == (plies == 0), "it is for the other side's turn")?;
        let Escape { carrier, rounds } = self.escape(at, plies, part)?;
        require(carrier.iter().all(|&cell| !position.is_blocked(cell)), "a cell that she needs is blocked")?;
        require(rounds <= position.rounds_left(), &format!("she needs {rounds} rounds, and has fewer"))?;
        Ok(Some(rounds))
    }

    /// No block may lie in the carrier of every part. Then, whatever he blocks first, she follows a part that avoids it.
    ///
    /// With several plies, one part may be a move at once, the pivot. If none of his blocks hits its carrier, she
    /// makes that move. If one does, take that block to be his first, since their order makes no difference.
    fn escape_step(&self, step: &EscapeStep) -> Checked<Escape> {
        require(self.is_inside(step.at) && step.plies > 0, "she is outside, or he has no ply")?;
        let moves = step.parts.iter().filter(|part| part.to.is_some()).count();
        require(step.plies == 1 || moves <= 1, "it has two pivots")?;
        let parts = step.parts.iter().map(|part| self.escape(step.at, step.plies - 1, part));
        let parts = parts.collect::<Checked<Vec<Escape>>>()?;
        let rounds = parts.iter().map(|part| part.rounds).max().ok_or("it has no parts")?;

        let mut carrier: Vec<Cell> = parts.iter().flat_map(|part| part.carrier.iter().copied()).collect();
        carrier.sort_unstable();
        let in_all = |copies: &[Cell]| copies.len() == parts.len() && copies[0] != step.at;
        require(!carrier.chunk_by(Cell::eq).any(in_all), "one block spoils all of its parts")?;
        carrier.dedup();
        carrier.shrink_to_fit();
        Ok(Escape { carrier, rounds })
    }

    /// What a part proves for an angel on a cell: by a move at once, or else against so many plies.
    fn escape(&self, at: Cell, plies: u32, part: &Part) -> Checked<Escape> {
        let Some(to) = part.to else { return self.cited_escape(at, plies, part) };
        require(to.z.is_none() && self.rules.allows_jump(at, to), "she has no such move")?;
        if !self.is_inside(to) {
            return Ok(Escape { carrier: vec![to], rounds: 1 });
        }
        let mut escape = self.cited_escape(to, self.rules.blocks, part)?;
        if !escape.carrier.contains(&to) {
            escape.carrier.push(to);
        }
        escape.rounds += 1;
        Ok(escape)
    }

    fn cited_escape(&self, at: Cell, plies: u32, part: &Part) -> Checked<Escape> {
        let nth = part.step.filter(|&nth| nth < self.escapes.len()).ok_or("it cites no earlier step")?;
        let (step, escape) = (&self.proof.escapes[nth], &self.escapes[nth]);
        self.same_cell(step.at, part.mirror, at)?;
        require(step.plies >= plies, "it cites a step in which he has too few plies")?;
        self.look_at(escape.carrier.len())?;
        let carrier = escape.carrier.iter().map(|&cell| image(part.mirror, cell)).collect();
        Ok(Escape { carrier, rounds: escape.rounds })
    }

    /// Steps may cite each other in any order: the rounds fall by one each time, or he holds her for ever.
    fn hold_step(&self, step: &HoldStep) -> Checked<()> {
        require(self.is_inside(step.at), "she is outside")?;
        let is_near = |cell: &Cell| cell.z.is_none() && cell.radius() <= MOST_RADIUS;
        require(step.blocked.iter().all(is_near), "it blocks a cell that is off the board")?;
        if step.rounds == Some(0) {
            return Ok(());
        }
        self.look_at(Reach::new(&self.rules, step.at).size() as usize * (1 + step.parts.len()) / 8)?;
        let blocked: HashSet<Cell> = step.blocked.iter().copied().collect();
        let rounds = step.rounds.map(|rounds| rounds - 1);
        for to in moves(&self.rules, step.at).filter(|to| !blocked.contains(to)) {
            let part = step.parts.iter().find(|part| part.to == Some(to));
            let part = part.ok_or_else(|| format!("her move to {to} has no answer"))?;
            self.held(to, self.rules.blocks, part, |cell| blocked.contains(&cell), rounds)?;
        }
        Ok(())
    }

    /// That so many plies complete the cited hold on an angel who stands on a cell, and that it lasts long enough.
    fn held(
        &self,
        at: Cell,
        plies: u32,
        part: &Part,
        is_blocked: impl Fn(Cell) -> bool,
        rounds: Option<u32>,
    ) -> Checked<Option<u32>> {
        let step = part.step.and_then(|nth| self.proof.holds.get(nth)).ok_or("it cites no step")?;
        self.same_cell(step.at, part.mirror, at)?;
        self.look_at(step.blocked.len())?;
        let needed = || step.blocked.iter().map(|&cell| image(part.mirror, cell));
        require(needed().all(|cell| cell != at), "he cannot block the cell that she stands on")?;
        require(needed().filter(|&cell| !is_blocked(cell)).count() <= plies as usize, "he has too much to block")?;
        let lasts = step.rounds.is_none_or(|lasts| rounds.is_some_and(|rounds| lasts >= rounds));
        require(lasts, "it cites a hold that ends too soon")?;
        Ok(step.rounds)
    }

    fn same_cell(&self, cited: Cell, mirror: u8, at: Cell) -> Checked<()> {
        require(self.mirrors.contains(&mirror), "its mirror does not preserve her moves")?;
        require(image(mirror, cited) == at, "it cites a step about another cell")
    }

    fn look_at(&self, cells: usize) -> Checked<()> {
        self.looks.set(self.looks.get() + cells);
        require(self.looks.get() <= MOST_LOOKS, "it is too large to check: its steps cite too many cells")
    }

    fn is_inside(&self, cell: Cell) -> bool {
        cell.z.is_none() && cell.radius() < self.escape
    }
}

fn moves(rules: &Rules, from: Cell) -> impl Iterator<Item = Cell> {
    Reach::new(rules, from).cells().filter(move |&to| rules.allows_jump(from, to))
}

fn image(mirror: u8, cell: Cell) -> Cell {
    let (x, y) = if mirror & 4 == 0 { (cell.x, cell.y) } else { (cell.y, cell.x) };
    let signed = |bit: u8, value: i32| if mirror & bit == 0 { value } else { value.saturating_neg() };
    Cell::new(signed(1, x), signed(2, y))
}

fn require(holds: bool, flaw: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(flaw.into()) }
}
