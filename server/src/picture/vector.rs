//! A scene as SVG, with the players above and a caption below. It has attributes only, and no style
//! or script, so that it shows the same under any content security policy.

use angel_protocol::{Record, Side};

use super::frame::SIZE;
use super::scene::{Ink, Playback, Shape};

const MARGIN: u16 = 20;
/// The height of the text above the board, and of that below.
const BAND: u16 = 68;

pub(super) fn draw(record: &Record, playback: &Playback) -> String {
    let (width, height, foot) = (SIZE + 2 * MARGIN, SIZE + 2 * BAND, BAND + SIZE);
    let [paper, faint, block, blue, red] = [Ink::Paper, Ink::Faint, Ink::Block, Ink::Angel, Ink::Devil].map(colour);
    let name = |side| record.summary.players[side].as_ref().map_or("nobody".into(), |player| text(&player.name));
    let [angel, devil] = Side::BOTH.map(name);
    let (caption, notes, board) = (caption(record, playback), notes(playback), board(playback));
    let (first, second) = (foot + 28, foot + 49);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="system-ui, sans-serif" font-size="16" fill="{block}">
<title>{angel} against {devil}. {caption}</title>
<rect width="{width}" height="{height}" rx="12" fill="#f6f3ec"/>
<circle cx="27" cy="23" r="7" fill="{blue}"/><text x="42" y="29" fill="{blue}">Angel</text><text x="98" y="29" font-weight="600">{angel}</text>
<rect x="20" y="40" width="14" height="14" fill="{red}"/><text x="42" y="53" fill="{red}">Devil</text><text x="98" y="53" font-weight="600">{devil}</text>
<svg x="{MARGIN}" y="{BAND}" width="{SIZE}" height="{SIZE}" stroke-linecap="round" stroke-linejoin="round">
<rect width="{SIZE}" height="{SIZE}" fill="{paper}"/>
{board}</svg>
<rect x="{MARGIN}" y="{BAND}" width="{SIZE}" height="{SIZE}" fill="none" stroke="{faint}"/>
<text x="{MARGIN}" y="{first}">{caption}</text>
<text x="{MARGIN}" y="{second}" font-size="12" fill="#66626c">{notes}</text>
</svg>
"##
    )
}

fn board(playback: &Playback) -> String {
    let element = |(ink, shape): &(Ink, Shape)| match shape {
        Shape::Stroke(width, points) => match points[..] {
            [[x, y]] => format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{:.1}" fill="{}"/>"#, width / 2.0, colour(*ink)),
            _ => {
                let (points, ink) = (points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")), colour(*ink));
                let points = points.collect::<Vec<_>>().join(" ");
                format!(r#"<polyline points="{points}" fill="none" stroke="{ink}" stroke-width="{width:.1}"/>"#)
            }
        },
        Shape::Rect([x, y], [width, height]) => format!("M{x} {y}h{width}v{height}h-{width}z"),
    };
    // Rectangles of one ink share a path, which halves the size of a crowded board.
    let group = |shapes: &[(Ink, Shape)]| {
        let elements: String = shapes.iter().map(element).collect();
        match shapes[0] {
            (ink, Shape::Rect(..)) => format!("<path fill=\"{}\" d=\"{elements}\"/>\n", colour(ink)),
            _ => elements + "\n",
        }
    };
    let alike = |a: &_, b: &_| matches!((a, b), ((a, Shape::Rect(..)), (b, Shape::Rect(..))) if a == b);
    playback.shapes().chunk_by(alike).map(group).collect()
}

fn caption(record: &Record, playback: &Playback) -> String {
    let (summary, ply, plies) = (&record.summary, playback.position.ply(), record.moves.len());
    let game = summary.preset.as_deref().map_or("custom rules".into(), text);
    match summary.outcome.filter(|_| ply as usize == plies) {
        Some(outcome) => format!("{game} · {ply} of {plies} plies · {outcome}"),
        None => format!("{game} · {ply} of {plies} plies · the {} is to move", summary.rules.side_of(ply)),
    }
}

fn notes(playback: &Playback) -> String {
    let (angel, cells, unseen) = (playback.position.angel(), playback.frame.cells, playback.unseen);
    let notes = [
        Some(format!("she is on {angel}")),
        playback.position.rules().escape.map(|escape| format!("escape at {escape}")),
        angel.z.map(|_| "from above, other layers faint".into()),
        (cells > 1).then(|| format!("a square is {cells} cells wide")),
        (unseen > 0).then(|| format!("{unseen} of his plies out of view")),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// An imported name can be anything, and XML cannot hold every character.
fn text(words: &str) -> String {
    let fit = words.chars().filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).take(64);
    html_escape::encode_text(&fit.collect::<String>()).into_owned()
}

fn colour(ink: Ink) -> String {
    format!("#{:06x}", Ink::COLOURS[ink as usize])
}
