//! A contest as CSV. Columns may be added at the end, and are never moved.

use angel_protocol::api::{Contest, Entrant, Pairing};

use crate::csv::{append_rows, header, or_blank, text};

/// A row for each entrant, best first.
pub(crate) fn standings(contest: &Contest) -> Vec<u8> {
    let mut out = header("rank name points tiebreak legs_won won drawn lost withdrawn player_id".split(' '));
    let row = |Entrant { name, players, withdrawn_at, standing, .. }: &Entrant| {
        [
            standing.rank.to_string(),
            text(name),
            standing.points.to_string(),
            standing.tiebreak.to_string(),
            standing.legs_won.to_string(),
            standing.won.to_string(),
            standing.drawn.to_string(),
            standing.lost.to_string(),
            withdrawn_at.is_some().to_string(),
            or_blank((players.angel == players.devil).then_some(players.angel.id)),
        ]
    };
    append_rows(&mut out, contest.entrants.iter().map(row));
    out
}

/// A row for each pairing, with both its legs.
pub(crate) fn pairings(contest: &Contest) -> Vec<u8> {
    let columns = "round pairing first second first_points second_points decided_by \
        leg1_match leg1_winner leg1_reason leg1_plies leg2_match leg2_winner leg2_reason leg2_plies";
    let mut out = header(columns.split(' '));
    let name = |number: Option<u32>| or_blank(number.and_then(|it| contest.entrant(it)).map(|it| text(&it.name)));
    let row = |pairing: &Pairing| {
        let entrants = [Some(pairing.first), pairing.second];
        let mut row = vec![pairing.round.to_string(), pairing.number.to_string()];
        row.extend(entrants.map(name));
        row.extend(entrants.map(|it| or_blank(pairing.verdict.zip(it).map(|(verdict, it)| verdict.points(it)))));
        row.push(or_blank(pairing.verdict.map(|verdict| verdict.by)));
        for index in 0..2 {
            let leg = pairing.legs.get(index);
            let outcome = leg.and_then(|leg| leg.outcome);
            row.extend([
                or_blank(leg.map(|leg| leg.id)),
                name(outcome.and_then(|outcome| Some(pairing.seats(index)?[outcome.winner?]))),
                or_blank(outcome.map(|outcome| outcome.reason)),
                or_blank(leg.and_then(|leg| leg.plies)),
            ]);
        }
        row
    };
    append_rows(&mut out, contest.pairings.iter().map(row));
    out
}
