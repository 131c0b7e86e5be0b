//! What an analysis teaches, for `angel analyze` and the replay alike.

use angel_bots::analysis::{Analysis, LostFromStart, Mistake, Resistance};
use angel_protocol::{Cell, Side};

use crate::text;

/// A ply at which a side could have done better.
pub(crate) struct Lesson {
    pub(crate) ply: u32,
    pub(crate) better: Cell,
    pub(crate) text: String,
    /// The cells that make the better move work, and those in words.
    pub(crate) cells: Vec<Cell>,
    pub(crate) why: Option<String>,
}

/// In the order of their plies.
pub(crate) fn lessons(analysis: &Analysis) -> Vec<Lesson> {
    let mut lessons: Vec<_> = analysis.mistakes.iter().map(of_mistake).collect();
    if let Some(LostFromStart { loser, resistance: Some(resistance), .. }) = &analysis.lost_from_start {
        lessons.push(of_resistance(*loser, resistance));
    }
    lessons
}

fn of_mistake(Mistake { ply, side, played, at, cells, .. }: &Mistake) -> Lesson {
    Lesson {
        ply: *ply,
        better: *at,
        text: format!("mistake: at ply {ply} the {side} played {played}; {at} kept the win"),
        cells: cells.clone(),
        why: if cells.is_empty() { None } else { Some(text::reason(*side, cells)) },
    }
}

fn of_resistance(side: Side, Resistance { ply, played, at, rounds, answers, .. }: &Resistance) -> Lesson {
    let gain = if let Some(rounds) = rounds {
        format!("makes her take {}, not {}", text::count(rounds.at, "move", "moves"), rounds.played)
    } else if let Some(answers) = answers {
        let before = answers.played.map_or("a free choice".into(), |count| count.to_string());
        format!("leaves him {}, not {before}", text::count(answers.at, "right answer", "right answers"))
    } else {
        "resists longer".into()
    };
    let text = format!("best resistance: at ply {ply} the {side} played {played}; {at} {gain}");
    Lesson { ply: *ply, better: *at, text, cells: Vec::new(), why: None }
}

pub(crate) fn lost_from_start(analysis: &Analysis) -> Option<String> {
    let loser = analysis.lost_from_start.as_ref()?.loser;
    Some(format!("lost from the start: the {loser} never had a win"))
}

/// Who wins the position before a ply, with best play.
pub(crate) fn winner_at(analysis: &Analysis, ply: u32) -> Option<Side> {
    analysis.values.iter().find(|stretch| ply <= stretch.to)?.winner
}

pub(crate) fn value_text(winner: Option<Side>) -> String {
    match winner {
        Some(side) => format!("won for the {side}"),
        None => "not known".into(),
    }
}

/// One character of the value bar. In a long match it stands for several positions.
pub(crate) struct Column {
    pub(crate) plies: std::ops::Range<u32>,
    /// The value of its first position.
    pub(crate) winner: Option<Side>,
    pub(crate) has_mistake: bool,
}

impl Column {
    pub(crate) fn glyph(&self) -> char {
        match self.winner {
            Some(Side::Angel) => 'A',
            Some(Side::Devil) => 'D',
            None => '·',
        }
    }
}

/// The match from its first position to its last, in at most `width` columns.
pub(crate) fn value_bar(analysis: &Analysis, width: usize) -> Vec<Column> {
    let positions = analysis.values.last().map_or(0, |last| u64::from(last.to) + 1);
    let width = positions.min(width as u64);
    let first_ply = |column: u64| (column * positions / width) as u32;
    let column = |column: u64| {
        let plies = first_ply(column)..first_ply(column + 1);
        let has_mistake = analysis.mistakes.iter().any(|mistake| plies.contains(&mistake.ply));
        Column { winner: winner_at(analysis, plies.start), has_mistake, plies }
    };
    (0..width).map(column).collect()
}
