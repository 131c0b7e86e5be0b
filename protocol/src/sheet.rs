//! CSV that opens right in a spreadsheet, and a contest as such. Columns may be added at the end, and are never moved.

use csv::{Terminator, WriterBuilder};

use crate::api::{Contest, ContestFormat, Entrant, Pairing};

const POINTS_COLUMNS: &str = "rank name points tiebreak legs_won won drawn lost withdrawn player_id";
const RATING_COLUMNS: &str =
    "rank name rating low high provisional won drawn lost withdrawn player_id version label best_version best_rating";

/// A row for each entrant, best first. A ladder's has ratings in place of points.
pub fn standings(contest: &Contest) -> Vec<u8> {
    standings_with(contest, &[], |_| Vec::new())
}

/// [`standings`] with further columns, whose names and cells may be anyone's words.
pub fn standings_with(
    contest: &Contest,
    more_columns: &[String],
    more_cells: impl Fn(&Entrant) -> Vec<String>,
) -> Vec<u8> {
    let is_ladder = contest.info.format == ContestFormat::Ladder;
    let columns = if is_ladder { RATING_COLUMNS } else { POINTS_COLUMNS }.split(' ');
    let more_columns: Vec<String> = more_columns.iter().map(|name| text(name)).collect();
    let mut out = header(columns.chain(more_columns.iter().map(String::as_str)));
    let row = |entrant: &Entrant| {
        let mut row = if is_ladder { rating_row(entrant) } else { points_row(entrant) };
        row.extend(more_cells(entrant).iter().map(|cell| text(cell)));
        row
    };
    append_rows(&mut out, contest.entrants.iter().map(row));
    out
}

fn points_row(entrant: &Entrant) -> Vec<String> {
    let standing = entrant.standing;
    entrant_row(entrant, [standing.points.to_string(), standing.tiebreak.to_string(), standing.legs_won.to_string()])
}

fn rating_row(entrant: &Entrant) -> Vec<String> {
    let present = entrant.versions.last().cloned().unwrap_or_default();
    let estimate = present.estimate;
    let score = [
        or_blank(estimate.map(|it| it.rating)),
        or_blank(estimate.map(|it| it.low)),
        or_blank(estimate.map(|it| it.high)),
        present.provisional.to_string(),
    ];
    // By the interval's lower end, so that one of many short trials does not come first by luck.
    let established = entrant.versions.iter().filter(|version| !version.provisional);
    let best = established.filter_map(|it| Some((it.number, it.estimate?))).max_by_key(|(_, estimate)| estimate.low);
    let mut row = entrant_row(entrant, score);
    row.extend([present.number.to_string(), text(&present.label)]);
    row.extend([or_blank(best.map(|(number, _)| number)), or_blank(best.map(|(_, estimate)| estimate.rating))]);
    row
}

/// The cells that every format has, around those of its own `score`.
fn entrant_row(entrant: &Entrant, score: impl IntoIterator<Item = String>) -> Vec<String> {
    let Entrant { name, players, withdrawn_at, standing, .. } = entrant;
    let mut row = vec![standing.rank.to_string(), text(name)];
    row.extend(score);
    row.extend([standing.won, standing.drawn, standing.lost].map(|count| count.to_string()));
    row.push(withdrawn_at.is_some().to_string());
    row.push(or_blank((players.angel == players.devil).then_some(players.angel.id)));
    row
}

/// A row for each pairing, with both its legs.
pub fn pairings(contest: &Contest) -> Vec<u8> {
    let columns = "round pairing first second first_points second_points decided_by \
        leg1_match leg1_winner leg1_reason leg1_plies leg2_match leg2_winner leg2_reason leg2_plies \
        leg1_nearness leg2_nearness ruling";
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
        row.extend([0, 1].map(|index| or_blank(pairing.legs.get(index).and_then(|leg| leg.nearness))));
        row.push(or_blank(pairing.ruling));
        row
    };
    append_rows(&mut out, contest.pairings.iter().map(row));
    out
}

/// The start of any table. Without the byte order mark, Excel would not read it as UTF-8.
pub fn header<'a>(columns: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut out = "\u{feff}".into();
    append_rows(&mut out, [columns]);
    out
}

/// Appends rows. Whatever a user wrote must first go through [`text`].
pub fn append_rows(out: &mut Vec<u8>, rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>) {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).flexible(true).from_writer(out);
    let written = rows.into_iter().try_for_each(|row| writer.write_record(row));
    written.and_then(|()| Ok(writer.flush()?)).expect("writing to memory cannot fail");
}

/// A user's words as a cell that no spreadsheet will run: an apostrophe goes before whatever could start a formula.
pub fn text(words: &str) -> String {
    let mut cell = String::with_capacity(words.len());
    let mut at_start = true;
    for c in words.chars() {
        if at_start && "=+-@＝＋－＠".contains(c) {
            cell.push('\'');
        }
        cell.push(c);
        // A spreadsheet that is set to another separator would begin a new cell after one.
        at_start = ";\t\r\n".contains(c) || (at_start && (c.is_whitespace() || c.is_control() || c == '"'));
    }
    cell
}

/// A value's text, or an empty cell.
pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_starts_a_formula_and_other_text_is_untouched() {
        let formulas = ["=1+1", "+1", "@A1", "＝1", " \t=1", "a;=1", "a\n-1"];
        assert_eq!(formulas.map(text), ["'=1+1", "'+1", "'@A1", "'＝1", " \t'=1", "a;'=1", "a\n'-1"]);
        let plain = ["house:random-angel", "a - b", "Máthé", "ملاك", ""];
        assert_eq!(plain.map(text), plain);
    }
}
