//! Words for people. Every line passes through [`safe`], since names come from servers and files.

use std::io::{self, Write};

use angel_protocol::{Action, AngelKind, BySide, Cell, DevilKind, Player, Power, Preset, Rules, Setup, Side};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// Prints a line of the result.
macro_rules! say {
    ($($format:tt)*) => { $crate::text::print(&$crate::text::safe(&format!($($format)*))) };
}

/// Prints a line to standard error.
macro_rules! note {
    ($($format:tt)*) => {{
        use std::io::Write;
        let _ = std::io::stderr().write_all(($crate::text::safe(&format!($($format)*)) + "\n").as_bytes());
    }};
}

pub(crate) fn print(line: &str) {
    if let Err(error) = writeln!(io::stdout(), "{line}") {
        output_failed(&error);
    }
}

/// A reader that has had enough, such as `head`, is no fault and needs no message.
pub(crate) fn output_failed(error: &io::Error) -> ! {
    if error.kind() == io::ErrorKind::BrokenPipe {
        crate::cleanup::exit(141);
    }
    note!("angel: cannot write the output: {error}");
    crate::cleanup::exit(1)
}

fn steers_a_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text without anything that a terminal would obey.
pub(crate) fn safe(text: &str) -> String {
    text.replace(steers_a_terminal, "\u{fffd}")
}

/// Prints one line of JSON.
pub(crate) fn json(value: &impl Serialize) {
    let mut line = String::new();
    for c in serde_json::to_string(value).expect("our types are JSON").chars() {
        if steers_a_terminal(c) {
            line += &format!("\\u{:04x}", c as u32);
        } else {
            line.push(c);
        }
    }
    print(&line);
}

/// Prints rows under a heading, in aligned columns.
pub(crate) fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    const GAP: usize = 2;
    let mut lines = vec![heading.map(String::from)];
    lines.extend(rows.into_iter().map(|row| row.map(|entry| safe(&entry))));
    let widest = |column: usize| lines.iter().map(|entries| entries[column].width()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(widest);
    for entries in lines {
        let mut line = String::new();
        for (entry, width) in entries.iter().zip(widths) {
            line += entry;
            line += &" ".repeat(width - entry.width() + GAP);
        }
        print(line.trim_end());
    }
}

pub(crate) fn name(players: &BySide<Option<Player>>, side: Side) -> &str {
    players[side].as_ref().map_or("(nobody yet)", |player| &player.name)
}

pub(crate) fn pairing(players: &BySide<Option<Player>>) -> String {
    format!("angel {}, devil {}", name(players, Side::Angel), name(players, Side::Devil))
}

/// "1 ply", "2 plies".
pub(crate) fn count(number: impl Into<u64>, one: &str, many: &str) -> String {
    let number = number.into();
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The rules in words, after their preset's name if they have one.
pub(crate) fn rules(rules: &Rules) -> String {
    match Preset::of(rules) {
        Some(preset) => format!("{}: {}", preset.name, terms(rules)),
        None => terms(rules),
    }
}

/// The rules in words.
pub(crate) fn terms(rules: &Rules) -> String {
    let mut terms = Vec::new();
    if rules.dimensions == 3 {
        terms.push("3D".into());
    }
    if let Power::Even(power) = rules.power {
        terms.push(format!("power {power}"));
    } else {
        terms.push(format!("power {:?}", &rules.reach()[..rules.dimensions.into()]));
    }
    match rules.angel {
        AngelKind::Northbound => terms.push("always north".into()),
        AngelKind::NeverSouth => terms.push("never south".into()),
        AngelKind::Outward => terms.push("always outward".into()),
        AngelKind::Orthogonal => terms.push("along one axis".into()),
        AngelKind::Free | _ => {}
    }
    if rules.blocks > 1 {
        terms.push(format!("{} blocks a turn", rules.blocks));
    }
    if rules.hits > 1 {
        terms.push(format!("{} hits a block", rules.hits));
    }
    match rules.devil {
        DevilKind::Nice => terms.push("nice devil".into()),
        DevilKind::Gentle => terms.push("gentle devil".into()),
        DevilKind::Planes(planes) => terms.push(format!("devil in {}", count(planes, "plane", "planes"))),
        DevilKind::Free | _ => {}
    }
    if rules.first == Side::Angel {
        terms.push("angel first".into());
    }
    let moves = count(rules.rounds, "move", "moves");
    match rules.escape {
        Some(escape) => terms.push(format!("get {escape} away in {moves}")),
        None => terms.push(format!("last {moves}")),
    }
    terms.join(", ")
}

/// The rules, and the set-up if there is one, as `--setup` reads it.
pub(crate) fn game(rules: &Rules, setup: Option<&Setup>) -> String {
    match setup {
        Some(setup) => format!("{}; from the set-up {setup}", self::rules(rules)),
        None => self::rules(rules),
    }
}

/// Cells in a row, as `--opening` reads them.
pub(crate) fn all_cells(cells: &[Cell]) -> String {
    cells.iter().map(Cell::to_string).collect::<Vec<_>>().join(" ")
}

/// Why a side wins, from the cells that its proof rests on. Of a long list it names the first few.
pub(crate) fn reason(winner: Side, cells: &[Cell]) -> String {
    const SHOWN: usize = 10;
    let list = match cells.len() {
        ..=SHOWN => all_cells(cells),
        length => format!("{} and {} more", all_cells(&cells[..SHOWN]), length - SHOWN),
    };
    match winner {
        Side::Angel => format!("her escape needs only the cells {list}"),
        Side::Devil => format!("she is held by the blocks {list}"),
    }
}

/// A clock's face.
pub(crate) fn clock(ms: u64) -> String {
    match ms / 1000 {
        ..10 => format!("0:0{}.{}", ms / 1000, ms % 1000 / 100),
        seconds @ ..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
    }
}

/// What the host did.
pub(crate) fn action(action: Action) -> String {
    match action {
        Action::Pause => "the host paused the match".into(),
        Action::Resume => "the host resumed the match".into(),
        Action::AddTime { side, ms } => format!("the host added {} to the {side}'s clock", clock(ms)),
        Action::Adjudicate { winner } => format!("the host gave the match to the {winner}"),
        Action::Abort => "the host aborted the match".into(),
        Action::Unknown | _ => "the host stepped in".into(),
    }
}

/// A length of time, in the unit that suits it.
pub(crate) fn duration(time: std::time::Duration) -> String {
    format!("{time:.1?}")
}
