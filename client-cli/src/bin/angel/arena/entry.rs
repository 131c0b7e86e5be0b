//! The contenders as the command line gives them, and their names.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use angel_bots::Bot;
use angel_protocol::{BySide, Player, Side};
use anyhow::{Result, ensure};

use crate::local::Contender;
use crate::options;
use crate::program::{Program, command};

const MAX_NAME_CHARS: usize = 32;

/// `STRATEGY` or `COMMAND`, with or without `NAME:` before it.
#[derive(Clone)]
pub(super) struct Entry {
    name: Option<String>,
    text: String,
    bot: Option<&'static Bot>,
}

/// An entry that is ready to play.
#[derive(Clone)]
pub(super) struct Entrant {
    /// What the table calls it: the name that it was given, or else what the user wrote.
    pub(super) label: String,
    pub(super) contender: Contender,
}

impl Entry {
    pub(super) fn parse(text: &str) -> Result<Entry, String> {
        let (name, text) = split_name(text.trim());
        if name.is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            return Err(format!("a name has at most {MAX_NAME_CHARS} characters"));
        }
        let mut entry = Entry { name: name.map(String::from), text: text.into(), bot: None };
        let words = entry.words();
        let is_command = words.len() > 1 || words.iter().any(|word| command::exists(word));
        entry.bot = match options::strategy(text) {
            Ok(bot) => Some(bot),
            Err(_) if is_command => None,
            Err(why) => return Err(format!("no program is found by that name, and {why}")),
        };
        Ok(entry)
    }

    fn words(&self) -> Vec<&Path> {
        self.text.split_whitespace().map(Path::new).collect()
    }

    fn is(&self, other: &Entry) -> bool {
        self.name == other.name && self.text == other.text
    }

    /// Changes when the entry does, or the content of its program's file.
    pub(super) fn fingerprint(&self) -> String {
        let content = command::own_file(&self.words()).and_then(|file| std::fs::read(file).ok());
        let mut hasher = DefaultHasher::new();
        (&self.name, content).hash(&mut hasher);
        format!("{} #{:016x}", self.text, hasher.finish())
    }

    fn short_name(&self) -> String {
        match (&self.name, self.bot) {
            (Some(name), _) => name.clone(),
            (None, Some(bot)) => bot.name().into(),
            (None, None) => command::name(&self.words()),
        }
    }

    /// The name for its records: one that no other entry has, unless the user gave both the same.
    fn unique_name(&self, all: &[&Entry], taken: &[String]) -> String {
        let short_name = self.short_name();
        if self.name.is_some() {
            return short_name;
        }
        let is_shared = all.iter().any(|other| !other.is(self) && other.short_name() == short_name);
        let name = command::longer_name(&self.words()).filter(|_| is_shared).unwrap_or(short_name);
        let is_given = |name: &String| all.iter().any(|other| other.name.as_ref() == Some(name));
        command::numbered(name).find(|name| !taken.contains(name) && !is_given(name)).expect("the numbers have no end")
    }

    fn entrant(&self, name: &str, startup: Duration) -> Entrant {
        let text = self.text.clone();
        let contender = match self.bot {
            Some(bot) => Contender::strategy(name, bot),
            None => Contender::program(name, Program::new(move || Ok(command::shell(&text)), startup)),
        };
        Entrant { label: self.name.clone().unwrap_or_else(|| self.text.clone()), contender }
    }
}

/// `NAME=` would be the shell's way to set a variable. `house:kloster` and `C:\bot.exe` have no name.
fn split_name(text: &str) -> (Option<&str>, &str) {
    let Some((name, rest)) = text.split_once(':') else { return (None, text) };
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_name && !text.starts_with(Player::HOUSE) && !rest.starts_with(['\\', '/']) {
        (Some(name), rest.trim())
    } else {
        (None, text)
    }
}

/// Gives each entry its name. One that is listed twice is one player, and one program.
pub(super) fn enter(entries: BySide<&[Entry]>, startup: Duration) -> Result<BySide<Vec<Entrant>>> {
    let mut distinct: Vec<&Entry> = Vec::new();
    for side in Side::BOTH {
        for entry in entries[side] {
            if let Some(name) = &entry.name {
                let is_namesake = |other: &Entry| other.name == entry.name && !other.is(entry);
                ensure!(!entries[side].iter().any(is_namesake), "two {side}s are named {name}");
            }
            if !distinct.iter().any(|other| other.is(entry)) {
                distinct.push(entry);
            }
        }
    }
    let mut names = Vec::new();
    let mut entrants = Vec::new();
    for entry in &distinct {
        let name = entry.unique_name(&distinct, &names);
        entrants.push(entry.entrant(&name, startup));
        names.push(name);
    }
    let entrant = |entry: &Entry| {
        let place = distinct.iter().position(|other| other.is(entry)).expect("each entry was listed");
        entrants[place].clone()
    };
    Ok(BySide::from_fn(|side| entries[side].iter().map(entrant).collect()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stands_before_a_colon() {
        assert_eq!(super::split_name("old: python3 bot.py"), (Some("old"), "python3 bot.py"));
        assert_eq!(super::split_name("v1.2:house:kloster"), (Some("v1.2"), "house:kloster"));
        for text in ["house:kloster", r"C:\bot.exe", "DEPTH=3 ./bot", "docker run -i bot:2", "PATH=a:b bot"] {
            assert_eq!(super::split_name(text), (None, text));
        }
    }
}
