//! What can be told from a program's command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// As much of a name as leaves the server room to add a number.
const NAME_CHARS: usize = 26;

/// The command that has these words.
pub(crate) fn from_words(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// The command that has the system's shell run a line.
pub(crate) fn shell(line: &str) -> Command {
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    from_words(&[shell, flag, line].map(OsString::from))
}

/// Whether a command's first word names a file.
pub(crate) fn exists(program: &Path) -> bool {
    // Windows adds extensions by rules of its own.
    if cfg!(windows) {
        return true;
    }
    if !is_bare_name(program) {
        return program.is_file();
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

fn is_bare_name(program: &Path) -> bool {
    program.components().count() == 1
}

/// The user's own file in a command: its first argument that is a file, or else a program that is given by its path.
fn own_word<'a>(words: &[&'a Path]) -> Option<&'a Path> {
    let script = words.iter().skip(1).find(|word| word.is_file());
    script.or(words.first().filter(|program| !is_bare_name(program))).copied()
}

/// The whole path of the user's own file in a command.
pub(crate) fn own_file(words: &[&Path]) -> Option<PathBuf> {
    own_word(words)?.canonicalize().ok()
}

/// A player's name for a command: `python3 bots/north.py --depth 3` is `north`.
pub(crate) fn name(words: &[&Path]) -> String {
    let file = own_word(words).or(words.first().copied());
    as_name(&file.and_then(Path::file_stem).unwrap_or_default().to_string_lossy())
}

/// The name with its file's folder, to tell `old/bot.py` from `new/bot.py`: `old-bot`.
pub(crate) fn longer_name(words: &[&Path]) -> Option<String> {
    let file = own_file(words)?;
    let folder = file.parent()?.file_name()?.to_string_lossy();
    Some(as_name(&format!("{folder:.12}-{}", name(words))))
}

/// `name`, `name-2`, `name-3` and so on.
pub(crate) fn numbered(name: String) -> impl Iterator<Item = String> {
    (1..).map(move |number| if number == 1 { name.clone() } else { format!("{name}-{number}") })
}

fn as_name(text: &str) -> String {
    let name: String = text.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).take(NAME_CHARS).collect();
    if name.is_empty() { "program".into() } else { name }
}
