//! A figure as TikZ.

use super::Figure;
use super::shape::{Anchor, Ink, Point, Shape, Text};

/// A pixel in TeX's points. At this size a whole figure fits across the page of an article.
const PIXEL: f32 = 0.5;
/// The letters between `À` and `ž` that LaTeX's default fonts lack.
const MISSING_LETTERS: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";

impl Figure {
    /// One `tikzpicture`, for `\input` in a document that has `\usepackage{tikz}`.
    pub fn tikz(&self) -> String {
        let options = format!("x={PIXEL}pt, y=-{PIXEL}pt, line cap=round, line join=round, inner sep=0pt");
        let mut lines = vec![format!(r"\begin{{tikzpicture}}[{options}]")];
        let define = |ink: Ink| format!(r"\definecolor{{{}}}{{HTML}}{{{:06X}}}", colour(ink), ink.colour());
        lines.extend(Ink::ALL.map(define));
        let board = format!("(0,0) rectangle {}", point(self.board_size));
        lines.push(format!(r"\fill[{}] {board};", colour(Ink::Paper)));
        lines.push(r"\begin{scope}".into());
        lines.push(format!(r"\clip {board};"));
        lines.extend(self.board.iter().map(command));
        lines.push(r"\end{scope}".into());
        lines.extend(self.surround.iter().map(command));
        lines.push(r"\end{tikzpicture}".into());
        lines.join("\n") + "\n"
    }
}

fn command((ink, shape): &(Ink, Shape)) -> String {
    let ink = colour(*ink);
    match shape {
        Shape::Rect(corner, size) => format!(r"\fill[{ink}] {} rectangle +{};", point(*corner), point(*size)),
        Shape::Stroke(width, points) => match points[..] {
            [centre] => format!(r"\fill[{ink}] {} circle ({:.2}pt);", point(centre), width * PIXEL / 2.0),
            _ => {
                let points: Vec<String> = points.iter().copied().map(point).collect();
                format!(r"\draw[{ink}, line width={:.2}pt] {};", width * PIXEL, points.join(" -- "))
            }
        },
        Shape::Text(Text { words, at, anchor, size }) => {
            let anchor = match anchor {
                Anchor::Start => "base west",
                Anchor::Middle => "base",
                Anchor::End => "base east",
            };
            // Type is scaled and not sized, since the default fonts come in few sizes.
            let options = format!(r"{ink}, anchor={anchor}, scale={:.3}", size * PIXEL / 10.0);
            let words: String = words.chars().map(escape).collect();
            format!(r"\node[{options}, font=\fontsize{{10}}{{12}}\sffamily] at {} {{{words}}};", point(*at))
        }
    }
}

/// A character as LaTeX must be given it. One that pdfLaTeX cannot set becomes a question mark.
fn escape(letter: char) -> String {
    match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{letter}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '·' => r"\textperiodcentered{}".into(),
        ' '..='~' | 'À'..='ž' if !MISSING_LETTERS.contains(letter) => letter.into(),
        _ => "?".into(),
    }
}

fn point([x, y]: Point) -> String {
    format!("({x:.1},{y:.1})")
}

fn colour(ink: Ink) -> String {
    format!("angel{ink:?}")
}
