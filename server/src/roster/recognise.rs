//! Which rows of an upload are people whom the roster already has. A wrong guess would hand one person's player to
//! another, so what is in doubt is refused.

use uuid::Uuid;

use super::file::Entry;
use super::key::key;
use crate::store::{Person, RosterRow};

/// Names that are this few edits apart may be a mistake and its correction.
const TYPOS: usize = 2;
const FIX: &str = "say who is who in a column \"player_id\", as the sheet of tokens has it";

/// What someone is known by.
struct Marks {
    player: Option<Uuid>,
    name: String,
    ids: Vec<String>,
}

/// For each entry, its place in the roster if it has one. `players` are those that the entries name.
pub(super) fn recognise(
    entries: &[Entry],
    players: &[Option<Uuid>],
    roster: &[RosterRow],
) -> Result<Vec<Option<usize>>, String> {
    let new: Vec<Marks> =
        entries.iter().zip(players).map(|(entry, &player)| Marks::of(&entry.person, player)).collect();
    let old: Vec<Marks> = roster.iter().map(|row| Marks::of(&row.person, Some(row.account.player.id))).collect();
    let describe =
        |place: usize| format!("{:?} (the player {})", roster[place].person.name, roster[place].account.player.name);
    let mut places: Vec<Option<usize>> = vec![None; new.len()];
    let mut unclaimed: Vec<usize> = (0..old.len()).collect();

    // The surest evidence goes first, and leaves fewer people for the weaker to confuse.
    for fits in [Marks::has_player_of, Marks::is_surely, Marks::is_likely] {
        for index in 0..new.len() {
            if places[index].is_some() {
                continue;
            }
            let line = entries[index].line;
            let mut fitting = unclaimed.iter().copied().filter(|&place| fits(&new[index], &old[place]));
            let Some(place) = fitting.next() else { continue };
            if let Some(other) = fitting.next() {
                return Err(format!("line {line} could be {} or {}; {FIX}", describe(place), describe(other)));
            }
            if let Some(rival) = places.iter().position(|&claimed| claimed == Some(place)) {
                return Err(format!(
                    "lines {} and {line} could both be {}; {FIX}",
                    entries[rival].line,
                    describe(place)
                ));
            }
            places[index] = Some(place);
        }
        unclaimed.retain(|&place| !places.contains(&Some(place)));
    }

    unclaimed.retain(|&place| !roster[place].dropped);
    // In a list of the whole class, a known name under a new id is a correction. Elsewhere it may be a namesake.
    let is_whole_class = unclaimed.len() < places.iter().flatten().count();
    for (index, place) in places.iter().enumerate() {
        if let Some(place) = *place
            && new[index].has_only_name_of(&old[place])
            && (!is_whole_class || roster[place].dropped)
        {
            let (line, other) = (entries[index].line, describe(place));
            return Err(format!("line {line} may be {other} with a new id, or a namesake; list both, or {FIX}"));
        }
    }
    for index in (0..new.len()).filter(|&index| places[index].is_none()) {
        if let Some(&place) = unclaimed.iter().find(|&&place| new[index].may_correct(&old[place])) {
            let (line, other) = (entries[index].line, describe(place));
            return Err(format!("line {line} may be {other}, whom the file leaves out; list both, or {FIX}"));
        }
    }
    Ok(places)
}

impl Marks {
    fn of(person: &Person, player: Option<Uuid>) -> Marks {
        Marks { player, name: key(&person.name), ids: person.ids.iter().map(|id| key(id)).collect() }
    }

    fn has_player_of(&self, other: &Marks) -> bool {
        self.player == other.player
    }

    fn shares_id_with(&self, other: &Marks) -> bool {
        self.ids.iter().any(|id| other.ids.contains(id))
    }

    fn is_surely(&self, other: &Marks) -> bool {
        self.name == other.name && self.shares_id_with(other)
    }

    /// Under one name, an id that differs is a correction. Two that differ are a namesake's.
    fn is_likely(&self, other: &Marks) -> bool {
        self.shares_id_with(other) || (self.name == other.name && self.ids.len().min(other.ids.len()) < 2)
    }

    /// Whether both have ids, and nothing but the name can have brought them together.
    fn has_only_name_of(&self, other: &Marks) -> bool {
        let have_ids = !self.ids.is_empty() && !other.ids.is_empty();
        have_ids && !self.shares_id_with(other) && !self.has_player_of(other)
    }

    /// With no ids to compare, nothing tells a corrected name from a new person's.
    fn may_correct(&self, other: &Marks) -> bool {
        (self.ids.is_empty() || other.ids.is_empty()) && strsim::osa_distance(&self.name, &other.name) <= TYPOS
    }
}
