//! Whose a submitted program is, from what its file was called.

use std::collections::{BTreeSet, HashMap};

use angel_protocol::Player;
use uuid::Uuid;

use super::key::{has_long_number, key};
use crate::store::RosterRow;

/// A shorter number within a name is more likely a version than an id.
const LEAST_ID_DIGITS: usize = 4;
/// How many words of a name are looked at.
const MAX_WORDS: usize = 16;

/// The places in the roster of those who go by each key.
type Index = HashMap<String, BTreeSet<usize>>;

/// The roster, indexed by all that its people go by.
pub(crate) struct Directory {
    pub(super) rows: Vec<RosterRow>,
    ids: Index,
    /// The long numbers within ids, since `s71001` may be handed in as `71001`.
    numbers: Index,
    names: Index,
    players: Index,
}

impl Directory {
    pub(crate) fn new(rows: Vec<RosterRow>) -> Directory {
        let [mut ids, mut numbers, mut names, mut players] = <[Index; 4]>::default();
        for (place, RosterRow { person, account, .. }) in rows.iter().enumerate() {
            let add = |index: &mut Index, text: &str| index.entry(key(text)).or_default().insert(place);
            for id in &person.ids {
                add(&mut ids, id);
                if let Some((mailbox, _)) = id.split_once('@') {
                    add(&mut ids, mailbox);
                }
                for number in id.split(|symbol: char| !symbol.is_ascii_digit()).filter(|run| has_long_number(run)) {
                    add(&mut numbers, number);
                }
            }
            add(&mut names, &person.name);
            add(&mut players, &account.player.name);
        }
        players.remove("");
        Directory { rows, ids, numbers, names, players }
    }

    /// The places of those whom a name such as `s1234567` or `Ada Lovelace_final` could mean. What the host wrote
    /// comes before players' names, since anyone can rename their player after a classmate.
    pub(super) fn find(&self, name: &str) -> BTreeSet<usize> {
        let whole = key(name);
        let words: Vec<&str> = whole.split(' ').take(MAX_WORDS).collect();
        let phrases: Vec<String> =
            (1..=words.len()).flat_map(|length| words.windows(length)).map(|run| run.join(" ")).collect();
        let within = |index: &Index, is_telling: fn(&str) -> bool| -> BTreeSet<usize> {
            phrases
                .iter()
                .filter(|phrase| is_telling(phrase))
                .filter_map(|phrase| index.get(phrase))
                .flatten()
                .copied()
                .collect()
        };
        let exactly = |index: &Index| index.get(&whole).cloned().unwrap_or_default();
        let has_digits = |phrase: &str| phrase.chars().filter(char::is_ascii_digit).count() >= LEAST_ID_DIGITS;
        let guesses = [
            exactly(&self.ids),
            exactly(&self.names),
            within(&self.ids, has_digits),
            within(&self.numbers, has_digits),
            exactly(&self.players),
            within(&self.names, |phrase| phrase.contains(' ')),
        ];
        guesses.into_iter().find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// Who is shown in place of a player whose name gives away something of the roster. The id goes too, since a
    /// tournament's follows from the name.
    pub(crate) fn stand_in(&self, player: &Player) -> Option<Player> {
        let known: Vec<&Player> =
            self.find(&player.name).iter().map(|&place| &self.rows[place].account.player).collect();
        match known[..] {
            [] => None,
            _ if known.iter().any(|known| known.name == player.name) => None,
            [known] => Some(Player::new(known.id, &known.name, player.bot)),
            _ => Some(Player::new(Uuid::nil(), "entrant", player.bot)),
        }
    }
}
