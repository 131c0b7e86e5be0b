//! A figure as SVG.

use html_escape::encode_text;

use super::Figure;
use super::shape::{Anchor, Ink, Shape, Text};

impl Figure {
    /// It has attributes only, and no style or script, so that it shows the same under any content security policy.
    pub fn svg(&self) -> String {
        let Figure { size: [width, height], corner: [x, y], board_size: [board_width, board_height], .. } = self;
        let (title, paper) = (encode_text(&self.title), colour(Ink::Paper));
        let (board, surround) = (elements(&self.board), elements(&self.surround));
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="system-ui, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<title>{title}</title>
<rect width="{width}" height="{height}" fill="{paper}"/>
<g transform="translate({x} {y})">
<svg width="{board_width}" height="{board_height}">
{board}</svg>
{surround}</g>
</svg>
"#
        )
    }
}

fn elements(shapes: &[(Ink, Shape)]) -> String {
    // Rectangles of one ink share a path, which halves the size of a crowded board.
    let group = |shapes: &[(Ink, Shape)]| {
        let elements: String = shapes.iter().map(element).collect();
        match shapes[0] {
            (ink, Shape::Rect(..)) => format!("<path fill=\"{}\" d=\"{elements}\"/>\n", colour(ink)),
            _ => elements + "\n",
        }
    };
    let alike = |a: &_, b: &_| matches!((a, b), ((a, Shape::Rect(..)), (b, Shape::Rect(..))) if a == b);
    shapes.chunk_by(alike).map(group).collect()
}

/// A rectangle is only a part of a path.
fn element((ink, shape): &(Ink, Shape)) -> String {
    let ink = colour(*ink);
    match shape {
        Shape::Rect([x, y], [width, height]) => format!("M{x} {y}h{width}v{height}h-{width}z"),
        Shape::Stroke(width, points) => match points[..] {
            [[x, y]] => format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{:.1}" fill="{ink}"/>"#, width / 2.0),
            _ => {
                let points: Vec<String> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
                let points = points.join(" ");
                format!(r#"<polyline points="{points}" fill="none" stroke="{ink}" stroke-width="{width:.1}"/>"#)
            }
        },
        Shape::Text(Text { words, at: [x, y], anchor, size }) => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let words = encode_text(words);
            format!(
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{size:.1}" text-anchor="{anchor}" fill="{ink}">{words}</text>"#
            )
        }
    }
}

fn colour(ink: Ink) -> String {
    format!("#{:06x}", ink.colour())
}
