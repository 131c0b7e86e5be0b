//! His turn. The devil may block any cell, but only a block in the carrier of every open escape can save him.

use super::Time;
use super::escapes::Escape;
use super::search::{Found, Search, Searched};
use super::set::{Id, Set, weight_outside};
use super::turn::Turn;

impl Search<'_> {
    /// She stands on a cell with `time` moves left, and he has `plies` before the first. No fact applies.
    pub(super) fn his_turn(&mut self, at: Id, time: Time, plies: usize) -> Searched {
        let mut turn = self.begin_turn(at, time, plies);
        let searched = match turn.escapes[0].first() {
            Some(escape) if plies == 0 => Ok(Found::Escapes(escape.clone())),
            _ => self.ply(&mut turn, plies),
        };
        self.spare_turns.push(turn);
        if let Ok(Found::Escapes(escape)) = &searched
            && plies == self.store.grid.rules.blocks as usize
        {
            self.store.file_escape(at, escape);
        }
        searched
    }

    fn ply(&mut self, turn: &mut Turn, plies: usize) -> Searched {
        if plies == 0 {
            return self.her_move(turn);
        }
        self.tick(20 + turn.escapes[plies - 1].len())?;
        let mut open: Vec<usize> = self.open_escapes(turn, plies - 1).map(|(nth, _)| nth).collect();
        let mut must = self.free_cells(turn);
        if must.is_empty() && open.is_empty() {
            return self.her_move(turn);
        }
        open.iter().for_each(|&nth| must.intersect(&turn.escapes[plies - 1][nth].carrier));

        // His blocks commute. So with several left, he may as well begin with one in the carrier of a move that would
        // win for her now, the pivot.
        let mut pivot = None;
        if plies > 1 && !must.is_empty() {
            let Found::Escapes(escape) = self.pivot(turn, plies, &must)? else { return Ok(Found::Held) };
            must.intersect(&escape.carrier);
            pivot = Some(escape);
        }

        let mut candidates = self.candidates(turn, &must, plies);
        let mut is_first = true;
        while !must.is_empty() && (turn.tries < self.devil.tries() || open.is_empty()) {
            let key = |id| self.key(turn.at, turn.time, Some(id));
            let Some(id) = candidates.take_best(&must, |id| !is_first && self.is_busy(key(id))) else { break };
            is_first = false;
            let key = key(id);
            self.place(id);
            let searched = self.marking(key, |search| search.ply(turn, plies - 1));
            self.lift();
            let Found::Escapes(escape) = searched? else {
                self.history.note(&self.store.grid, turn.at, id, turn.held_by.contains(&id));
                return Ok(Found::Held);
            };
            self.history.note(&self.store.grid, turn.at, id, false);
            must.intersect(&escape.carrier);
            open.push(turn.escapes[plies - 1].len());
            turn.escapes[plies - 1].push(escape);
        }
        Ok(Found::Escapes(self.combine(turn, plies, open, pivot)))
    }

    /// The escapes against so many more plies that the blocks of this turn have not spoilt.
    pub(super) fn open_escapes<'t>(&self, turn: &'t Turn, plies: usize) -> impl Iterator<Item = (usize, &'t Escape)> {
        let placed = &self.blocks[turn.given..];
        turn.escapes[plies].iter().enumerate().filter(|(_, escape)| !placed.iter().any(|&id| escape.carrier.has(id)))
    }

    /// The cells that this devil may block now.
    fn free_cells(&self, turn: &Turn) -> Set {
        let mut free = self.allowed.clone();
        free.subtract(&self.blocked);
        self.store.grid.remove(&mut free, turn.at);
        free
    }

    /// The open move that leaves him the fewest cells to try. If none is known he plays on to find one, and may hold her.
    fn pivot(&mut self, turn: &mut Turn, plies: usize, must: &Set) -> Searched {
        let moves = self.open_escapes(turn, 0).map(|(_, escape)| escape);
        let best = moves.max_by_key(|escape| weight_outside(must.words(), escape.carrier.words())).cloned();
        self.work += turn.escapes[0].len() as u64;
        if let Some(best) = best {
            return Ok(Found::Escapes(best));
        }
        let found = self.finish_unthinking(turn, plies)?;
        if let Found::Escapes(escape) = &found {
            turn.escapes[0].push(escape.clone());
        }
        Ok(found)
    }

    /// Plays the rest of his turn by the order of moves alone, and searches her move after it.
    fn finish_unthinking(&mut self, turn: &mut Turn, plies: usize) -> Searched {
        if plies == 0 {
            return self.her_move(turn);
        }
        let free = self.free_cells(turn);
        let Some(id) = self.candidates(turn, &free, plies).take_best(&free, |_| false) else {
            return self.her_move(turn);
        };
        self.place(id);
        let searched = self.finish_unthinking(turn, plies - 1);
        self.lift();
        searched
    }
}
