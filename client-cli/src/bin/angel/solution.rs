//! What `angel solve` found, in words.

use std::time::Duration;

use angel_bots::solver::{LeastRounds, Method, MoveValues, Solution, Stop};
use angel_protocol::{Position, Side};
use indicatif::HumanCount;

use crate::{lessons, text};

pub(crate) fn print(position: &Position, solution: &Solution, time: Duration) {
    say!("{}", text::game(position.rules(), position.setup()));
    let Some(turn) = position.turn() else {
        if let Some(outcome) = position.outcome() {
            say!("the game is over: {outcome}");
        }
        return;
    };
    match position.ply() {
        0 => say!("position: the start, with the {turn} to move"),
        ply => say!("position: before ply {ply}, with the angel at {} and the {turn} to move", position.angel()),
    }
    say!("winner: {}", verdict(position, solution));
    if let Some(needs) = &solution.uncovered {
        say!("method: the older, shallow search; the solver does not cover these rules, since it needs {needs}");
    }
    if !solution.line.is_empty() {
        say!("best line: {}", text::all_cells(&solution.line));
    }
    if let Some(winner) = solution.winner
        && !solution.cells.is_empty()
    {
        say!("why: {}", text::reason(winner, &solution.cells));
    }
    if let Some(moves) = &solution.moves {
        print_moves(moves);
    }
    if let Some(least) = &solution.least_rounds {
        say!("least rounds: {}", least_rounds(least));
    }
    if let Some(stop) = solution.stopped {
        say!("stopped: {}", why_stopped(stop));
    }
    say!("work: {} units in {}", HumanCount(solution.work), text::duration(time));
}

fn verdict(position: &Position, solution: &Solution) -> String {
    let moves = |rounds: u32| text::count(rounds, "move", "moves");
    let must_escape = position.rules().escape.is_some();
    match (solution.winner, solution.rounds) {
        (Some(Side::Angel), Some(rounds)) if must_escape => format!("the angel, who escapes within {}", moves(rounds)),
        (Some(Side::Devil), _) if solution.for_ever => "the devil, who holds her for ever".into(),
        (Some(Side::Devil), Some(rounds)) if must_escape => {
            format!("the devil, who holds her for at least {}", moves(rounds))
        }
        (Some(winner), _) => format!("the {winner}"),
        (None, _) => "not known".into(),
    }
}

/// The moves by their value. Blocks that are no better than one far away are not named.
fn print_moves(moves: &MoveValues) {
    let mut has_named_any = false;
    for winner in [Some(Side::Angel), Some(Side::Devil), None] {
        let cells: Vec<_> = moves.each.iter().filter(|each| each.winner == winner).map(|each| each.at).collect();
        let is_like_others = winner.is_some() && winner == moves.others;
        if !cells.is_empty() && !is_like_others {
            say!("{}: {}", lessons::value_text(winner), text::all_cells(&cells));
            has_named_any = true;
        }
    }
    if moves.others.is_some() {
        say!("{}: {}", lessons::value_text(moves.others), if has_named_any { "any other block" } else { "any block" });
    }
}

fn least_rounds(least: &LeastRounds) -> String {
    if least.never {
        return "none are enough; she never escapes".into();
    }
    match least.rounds {
        Some(rounds) => rounds.to_string(),
        None => format!("more than {}", least.more_than),
    }
}

fn why_stopped(stop: Stop) -> &'static str {
    match stop {
        Stop::CalledOff => "the time ran out; allow more with --seconds",
        Stop::Work => "the work ran out; allow more with --work",
        Stop::Memory => "the memory ran out; more --memory may help",
        _ => "the search reached a limit",
    }
}

pub(crate) fn why_no_proof(solution: &Solution) -> String {
    if solution.method == Method::Referee {
        return "the game is already over".into();
    }
    if let Some(needs) = &solution.uncovered {
        return format!("only the solver gives proofs, and it needs {needs}");
    }
    solution.stopped.map_or("the winner is not known", why_stopped).into()
}
