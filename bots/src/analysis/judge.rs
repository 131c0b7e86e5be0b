//! Values one position of a match, by the best means that its rules allow.

use angel_protocol::{Cell, DevilKind, Position, Rules, Side};

use crate::solver::budget::Budget;
use crate::solver::facts::Prover;
use crate::solver::zones::{self, Board, Finding};

pub(super) struct Judge<'a> {
    last: &'a Position,
    /// None if the method of facts does not cover the rules.
    pub(super) prover: Option<Prover>,
    board: Board,
    /// The size of her region in each sealed position, from the last one back.
    sealed: Vec<u32>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(last: &'a Position, board: Board, sealed: Vec<u32>) -> Judge<'a> {
        Judge { last, prover: Prover::new(last.rules()), board, sealed }
    }

    pub(super) fn rules(&self) -> &Rules {
        self.last.rules()
    }

    /// The position that the match came to.
    pub(super) fn last(&self) -> &'a Position {
        self.last
    }

    /// Her moves, from the first ply on.
    pub(super) fn rounds(&self) -> u32 {
        self.last.rounds_left() + round(self.rules(), self.last.ply())
    }

    pub(super) fn moves(&self) -> &'a [Cell] {
        self.last.moves()
    }

    /// Whether the rules have ended the game.
    pub(super) fn has_ended(&self) -> bool {
        self.last.outcome().is_some()
    }

    /// The winner, if it takes no search to tell.
    pub(super) fn plain_winner(&mut self, ply: u32) -> Option<Side> {
        if ply == self.last.ply()
            && let Some(outcome) = self.last.outcome()
        {
            return outcome.winner;
        }
        let cells = *self.sealed.get((self.last.ply() - ply) as usize)?;
        self.board.seek(ply);
        is_doomed(&self.board, cells).then_some(Side::Devil)
    }

    pub(super) fn search(&mut self, ply: u32, budget: &Budget) -> Finding {
        let Some(prover) = &self.prover else {
            let _ = budget.spend(self.board.ply().abs_diff(ply).into());
            self.board.seek(ply);
            return zones::examine(&mut self.board, budget);
        };
        let situation = prover.situation_before(self.last, ply);
        match budget.spend(ply.into()).and_then(|()| prover.value(&situation, budget)) {
            Ok(value) => Finding::Decided(value, self.rounds() - round(self.rules(), ply)),
            Err(stop) => Finding::Open(stop, None),
        }
    }
}

/// How many moves she has made before a ply.
pub(super) fn round(rules: &Rules, ply: u32) -> u32 {
    let lead = if rules.first == Side::Angel { rules.blocks } else { 0 };
    (ply + lead) / (rules.blocks + 1)
}

/// Whether an angel who is sealed into so many cells must lose.
fn is_doomed(board: &Board, cells: u32) -> bool {
    let rules = &board.rules;
    if rules.escape.is_some() || cells == 1 {
        return true;
    }
    // Until she is trapped, a free devil always has one of her moves to hit.
    let hits = (u64::from(cells) * u64::from(rules.hits) - 1).saturating_sub(board.blocks_left().into());
    rules.devil == DevilKind::Free && hits.div_ceil(rules.blocks.into()) < board.rounds_left().into()
}
