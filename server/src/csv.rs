//! Matches as CSV that opens right in a spreadsheet. Columns may be added at the end, and are never moved.

use angel_protocol::sheet::{append_rows, header, or_blank, text};
use angel_protocol::{DevilKind, Ply, Side, Summary};

/// A column's name, and its cell for a match.
type Column = (&'static str, fn(&Summary) -> String);

const MATCH_COLUMNS: &[Column] = &[
    ("match", |s| s.id.to_string()),
    ("created_at", |s| s.created_at.to_string()),
    ("status", |s| s.status.to_string()),
    ("preset", |s| or_blank(s.preset.as_deref().map(text))),
    ("angel", |s| name(s, Side::Angel)),
    ("devil", |s| name(s, Side::Devil)),
    ("winner", |s| or_blank(s.outcome.and_then(|outcome| outcome.winner))),
    ("reason", |s| or_blank(s.outcome.map(|outcome| outcome.reason))),
    ("plies", |s| s.plies.to_string()),
    ("given", |s| s.given.to_string()),
    ("started_at", |s| or_blank(s.started_at)),
    ("ended_at", |s| or_blank(s.ended_at)),
    ("power_x", |s| s.rules.reach()[0].to_string()),
    ("power_y", |s| s.rules.reach()[1].to_string()),
    ("power_z", |s| or_blank(Some(s.rules.reach()[2]).filter(|&power| power > 0))),
    ("blocks", |s| s.rules.blocks.to_string()),
    ("hits", |s| s.rules.hits.to_string()),
    ("first", |s| s.rules.first.to_string()),
    ("rounds", |s| s.rules.rounds.to_string()),
    ("escape", |s| or_blank(s.rules.escape)),
    ("dimensions", |s| s.rules.dimensions.to_string()),
    ("angel_kind", |s| word(s.rules.angel)),
    ("devil_kind", |s| match s.rules.devil {
        DevilKind::Planes(planes) => format!("planes:{planes}"),
        DevilKind::Free | DevilKind::Nice | DevilKind::Gentle | _ => word(s.rules.devil),
    }),
    ("initial_ms", |s| or_blank(s.clock.increment_ms().map(|_| s.clock.initial_ms()))),
    ("increment_ms", |s| or_blank(s.clock.increment_ms())),
    ("per_move_ms", |s| or_blank(s.clock.increment_ms().is_none().then(|| s.clock.initial_ms()))),
    ("angel_id", |s| or_blank(s.players.angel.as_ref().map(|player| player.id))),
    ("devil_id", |s| or_blank(s.players.devil.as_ref().map(|player| player.id))),
    ("angel_bot", |s| or_blank(s.players.angel.as_ref().map(|player| player.bot))),
    ("devil_bot", |s| or_blank(s.players.devil.as_ref().map(|player| player.bot))),
    ("private", |s| s.private.to_string()),
    ("imported", |s| s.imported.to_string()),
    ("contest", |s| or_blank(s.contest.map(|fixture| fixture.id))),
    ("setup", |s| or_blank(s.setup.as_ref())),
];

const PLY_COLUMNS: [&str; 12] =
    ["match", "ply", "side", "player", "x", "y", "z", "given", "elapsed_ms", "spent_ms", "angel_ms", "devil_ms"];

/// The start of a table with a row a match.
pub(crate) fn match_header() -> Vec<u8> {
    header(MATCH_COLUMNS.iter().map(|&(name, _)| name))
}

pub(crate) fn append_matches<'a>(out: &mut Vec<u8>, summaries: impl Iterator<Item = &'a Summary>) {
    append_rows(out, summaries.map(|summary| MATCH_COLUMNS.iter().map(|(_, cell)| cell(summary))));
}

/// The start of a table with a row a ply.
pub(crate) fn ply_header() -> Vec<u8> {
    header(PLY_COLUMNS)
}

/// A row is about 100 bytes, so send a long match in parts.
pub(crate) fn append_plies(out: &mut Vec<u8>, summary: &Summary, plies: impl IntoIterator<Item = Ply>) {
    let row = |Ply { number, at, timing, .. }| -> [String; PLY_COLUMNS.len()] {
        let side = summary.rules.side_of(number);
        [
            summary.id.to_string(),
            number.to_string(),
            side.to_string(),
            name(summary, side),
            at.x.to_string(),
            at.y.to_string(),
            or_blank(at.z),
            (number < summary.given).to_string(),
            timing.elapsed_ms.to_string(),
            timing.spent_ms.to_string(),
            timing.angel_ms.to_string(),
            timing.devil_ms.to_string(),
        ]
    };
    append_rows(out, plies.into_iter().map(row));
}

fn name(summary: &Summary, side: Side) -> String {
    or_blank(summary.players[side].as_ref().map(|player| text(&player.name)))
}

/// A variant's name as JSON has it.
fn word(variant: impl serde::Serialize) -> String {
    or_blank(serde_json::to_value(variant).unwrap_or_default().as_str())
}

#[cfg(test)]
mod tests {
    use angel_protocol::{Cell, Clock, Event, Match, Player, Timestamp};
    use uuid::Uuid;

    use super::*;

    const ID: &str = "00000000-0000-0000-0000-000000000000";

    fn summary(rules: &str) -> Summary {
        Summary::new(Uuid::nil(), rules.parse().unwrap(), Clock::default(), Timestamp::from_unix_ms(0))
    }

    fn game() -> Match {
        let mut game = Match::new(summary("narrow"), &[Cell::new(3, -4)]).unwrap();
        let at = Timestamp::from_unix_ms;
        game.seat(Side::Angel, Player::new(Uuid::nil(), "天使, \"Ada\"", false), at(0));
        game.seat(Side::Devil, Player::new(Uuid::nil(), "-A1", true), at(1000));
        game.play(Side::Devil, 1, Cell::new(-7, 0), 250, at(1250)).unwrap();
        game.play(Side::Angel, 2, Cell::new(-1, -2), 500, at(1750)).unwrap();
        game.resign(Side::Devil, at(2000)).unwrap();
        game
    }

    fn plies_of(game: &Match) -> impl Iterator<Item = Ply> {
        game.events().iter().filter_map(|event| if let Event::Ply(ply) = event { Some(*ply) } else { None })
    }

    #[test]
    fn a_match_is_one_row() {
        let mut out = match_header();
        append_matches(&mut out, [game().summary()].into_iter());
        let expected = format!(
            "\u{feff}match,created_at,status,preset,angel,devil,winner,reason,plies,given,started_at,ended_at,\
             power_x,power_y,power_z,blocks,hits,first,rounds,escape,dimensions,angel_kind,devil_kind,\
             initial_ms,increment_ms,per_move_ms,angel_id,devil_id,angel_bot,devil_bot,private,imported,contest,setup\r\n\
             {ID},1970-01-01T00:00:00.000Z,ended,narrow,\"天使, \"\"Ada\"\"\",'-A1,angel,resigned,3,1,\
             1970-01-01T00:00:01.000Z,1970-01-01T00:00:02.000Z,1,2,,2,1,devil,20,16,2,free,free,\
             ,,300000,{ID},{ID},false,true,false,false,,\r\n"
        );
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }

    #[test]
    fn a_waiting_match_in_space_has_blanks_and_its_variants() {
        let (mut out, mut summary) = (Vec::new(), summary("three-planes"));
        summary.clock = Clock::with_increment(1000, 5).unwrap();
        append_matches(&mut out, [&summary].into_iter());
        let end =
            "waiting,three-planes,,,,,0,0,,,1,1,1,4,1,devil,9,,3,northbound,planes:3,1000,5,,,,,,false,false,,\r\n";
        assert!(out.ends_with(end.as_bytes()), "{}", String::from_utf8_lossy(&out));
    }

    #[test]
    fn plies_keep_negative_numbers_and_can_be_sent_in_parts() {
        let (mut out, game) = (ply_header(), game());
        append_plies(&mut out, game.summary(), plies_of(&game).take(2));
        append_plies(&mut out, game.summary(), plies_of(&game).skip(2));
        let expected = format!(
            "\u{feff}match,ply,side,player,x,y,z,given,elapsed_ms,spent_ms,angel_ms,devil_ms\r\n\
             {ID},0,devil,'-A1,3,-4,,true,0,0,300000,300000\r\n\
             {ID},1,devil,'-A1,-7,0,,false,1250,250,300000,300000\r\n\
             {ID},2,angel,\"天使, \"\"Ada\"\"\",-1,-2,,false,1750,500,300000,300000\r\n"
        );
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
