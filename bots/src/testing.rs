//! What the tests of several strategies share.

use std::collections::{BTreeSet, HashMap};

use angel_protocol::{BySide, Cell, Position, Reach, Rules, Side};

use crate::{Bot, Strategy};

/// A preset's name, or rules in JSON.
pub(crate) fn rules(text: &str) -> Rules {
    text.parse().unwrap()
}

pub(crate) fn start(name: &str, rules: &Rules, seed: u64) -> Box<dyn Strategy> {
    Bot::named(name).unwrap().start(rules, seed).unwrap()
}

/// A strategy with no memory.
pub(crate) struct Plays<F>(pub(crate) F);

impl<F: FnMut(&Position) -> Cell + Send> Strategy for Plays<F> {
    fn choose(&mut self, position: &Position) -> Cell {
        self.0(position)
    }
}

/// Plays a match to its end through the referee.
pub(crate) fn play(rules: Rules, angel: Box<dyn Strategy>, devil: Box<dyn Strategy>) -> Position {
    let (mut position, mut players) = (Position::new(rules), BySide { angel, devil });
    while let Some(side) = position.turn() {
        position.play(players[side].choose(&position)).unwrap();
    }
    position
}

/// Plays a match between two bots.
pub(crate) fn duel(text: &str, angel: &str, devil: &str, seed: u64) -> Position {
    let rules = rules(text);
    play(rules, start(angel, &rules, seed), start(devil, &rules, !seed))
}

pub(crate) fn winner(position: &Position) -> Side {
    position.outcome().unwrap().winner.unwrap()
}

/// The fields of games that minimax can play out, under every kind of rule.
pub(crate) const SMALL_GAMES: [&str; 11] = [
    r#""power":1,"rounds":2,"escape":2"#,
    r#""power":1,"rounds":3,"escape":3,"first":"angel","blocks":2"#,
    r#""power":1,"rounds":3,"escape":2,"angel":"outward","first":"angel""#,
    r#""power":1,"rounds":3,"escape":2,"angel":"never_south""#,
    r#""power":[1,2],"rounds":2,"escape":3,"angel":"orthogonal","blocks":2"#,
    r#""power":1,"rounds":4,"angel":"northbound","blocks":2,"first":"angel""#,
    r#""power":1,"rounds":3,"angel":"orthogonal","blocks":2,"first":"angel""#,
    r#""power":1,"rounds":3,"escape":2,"angel":"orthogonal","hits":2,"blocks":2,"first":"angel""#,
    r#""power":1,"rounds":4,"escape":2,"angel":"orthogonal","devil":"gentle""#,
    r#""power":1,"rounds":4,"escape":3,"angel":"orthogonal","devil":"nice","first":"angel""#,
    r#""power":1,"rounds":3,"escape":2,"angel":"orthogonal","dimensions":3,"devil":{"planes":1}"#,
];

/// Plain minimax. The devil tries every cell on which she could still land, and one far away.
#[derive(Default)]
pub(crate) struct Minimax(HashMap<(Vec<Cell>, Vec<Cell>, u32), bool>);

impl Minimax {
    /// Whether a side can win within `rounds` of her moves.
    pub(crate) fn wins(&mut self, side: Side, position: &Position, rounds: u32) -> bool {
        let rules = position.rules();
        let Some(turn) = position.turn() else {
            return position.outcome().unwrap().winner == Some(side);
        };
        if rounds == 0 {
            return false;
        }
        let of = |side| (0..).zip(position.moves()).filter(move |(ply, _)| rules.side_of(*ply) == side).map(|m| *m.1);
        let mut key = (of(Side::Devil).collect::<Vec<_>>(), of(Side::Angel).collect(), rounds);
        key.0.sort();
        if let Some(&known) = self.0.get(&key) {
            return known;
        }
        let mut options = BTreeSet::from([position.angel()]);
        for _ in 0..if turn == Side::Devil { rounds } else { 1 } {
            let jumps = |from| Reach::new(rules, from).cells().filter(move |&to| rules.allows_jump(from, to));
            options.extend(options.clone().into_iter().flat_map(jumps));
        }
        options.insert(rules.cell([1000 + position.ply() as i32, position.planes().next().unwrap_or(1000), 0]));
        let suits_mover = options.into_iter().filter(|&cell| position.check(cell).is_ok()).any(|cell| {
            let mut next = position.clone();
            next.play(cell).unwrap();
            self.wins(side, &next, rounds - u32::from(turn == Side::Angel)) == (turn == side)
        });
        *self.0.entry(key).or_insert(suits_mover == (turn == side))
    }
}
