//! A study, as it is saved and downloaded: a position, and a tree of plies with comments and marked cells.

use std::collections::HashSet;

use angel_protocol::{Cell, Code, Position, Refusal, Rules, Setup};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const MAX_TITLE_CHARS: usize = 100;
const MAX_PLIES: usize = 1000;
const MAX_COMMENT_CHARS: usize = 2000;
const MAX_MARKS: usize = 100;

/// A position with its variations.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Study")]
pub(crate) struct StudyDocument {
    /// The version of this format: 1.
    #[serde(rename = "study")]
    format: u32,
    /// One line of up to 100 characters.
    pub(crate) title: String,
    /// The game.
    rules: Rules,
    /// What it starts from, unless that is the empty board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setup: Option<Setup>,
    /// The start, and then up to 1,000 plies. Of the plies that follow one node, the first is its main line.
    nodes: Vec<Node>,
}

/// One position of a study.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StudyNode")]
struct Node {
    /// The place in the list, from 0, of the earlier node that it follows. The start has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parent: Option<usize>,
    /// The ply that leads here. The start has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<Cell>,
    /// Plain text of up to 2,000 characters.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    comment: String,
    /// Up to 100 marked cells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Cell>,
}

impl StudyDocument {
    /// Holds it to the limits, and has the referee play every variation.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        if self.format != FORMAT {
            return Err(
                Code::BadMessage.because(format!("study: format {} needs a newer version of Angel", self.format))
            );
        }
        let is_one_line = !self.title.trim().is_empty() && !self.title.contains(char::is_control);
        if !is_one_line || self.title.chars().count() > MAX_TITLE_CHARS {
            return Err(Code::BadMessage.because(format!("title: give one line of 1 to {MAX_TITLE_CHARS} characters")));
        }
        if self.nodes.len() > MAX_PLIES + 1 {
            return Err(Code::LimitReached.because(format!("a study has at most {MAX_PLIES} plies")));
        }
        if self.nodes.first().is_none_or(|start| start.parent.is_some() || start.at.is_some()) {
            return Err(Code::BadMessage.because("nodes: the first is the start, and has neither `parent` nor `at`"));
        }
        for (place, node) in self.nodes.iter().enumerate() {
            node.check_notes(&self.rules).map_err(|fault| bad_node(place, fault))?;
        }
        self.check_plies()
    }

    /// Only a fork copies the board, and the last ply from a node takes it over.
    fn check_plies(&self) -> Result<(), Refusal> {
        let children = self.children()?;
        let start = Position::set_up(self.rules, self.setup.as_ref())?;
        let mut open = vec![(start, children[0].as_slice())];
        while let Some((mut position, plies)) = open.pop() {
            let Some((&(place, at), others)) = plies.split_first() else { continue };
            if !others.is_empty() {
                open.push((position.clone(), others));
            }
            position.play(at).map_err(|fault| bad_node(place, fault))?;
            open.push((position, &children[place]));
        }
        Ok(())
    }

    /// For each node, the places and the plies of those that follow it.
    fn children(&self) -> Result<Vec<Vec<(usize, Cell)>>, Refusal> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        let mut seen = HashSet::new();
        for (place, node) in self.nodes.iter().enumerate().skip(1) {
            let (Some(parent), Some(at)) = (node.parent.filter(|&parent| parent < place), node.at) else {
                return Err(bad_node(place, "it needs `at`, and an earlier node as its `parent`"));
            };
            if !seen.insert((parent, at)) {
                return Err(bad_node(place, format!("its parent is already followed by {at}")));
            }
            children[parent].push((place, at));
        }
        Ok(children)
    }
}

impl Node {
    fn check_notes(&self, rules: &Rules) -> Result<(), String> {
        if self.comment.chars().count() > MAX_COMMENT_CHARS {
            return Err(format!("a comment has at most {MAX_COMMENT_CHARS} characters"));
        }
        if self.marks.len() > MAX_MARKS {
            return Err(format!("a position has at most {MAX_MARKS} marks"));
        }
        let is_on_board = |cell: &Cell| rules.cell(cell.coordinates()) == *cell && cell.radius() <= Cell::LIMIT as u32;
        match self.marks.iter().find(|cell| !is_on_board(cell)) {
            Some(cell) => Err(format!("the mark {cell} is off the board")),
            None => Ok(()),
        }
    }
}

fn bad_node(place: usize, fault: impl std::fmt::Display) -> Refusal {
    Code::BadMessage.because(format!("nodes[{place}]: {fault}"))
}
