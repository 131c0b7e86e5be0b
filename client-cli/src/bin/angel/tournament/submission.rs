//! What was handed in: what it is called, and how it is run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::program::command::numbered;
use crate::text;

const INTERPRETERS: [(&str, &str); 6] =
    [("py", "python3"), ("js", "node"), ("mjs", "node"), ("jar", "java -jar"), ("java", "java"), ("sh", "sh")];
/// What the program in a folder is called, best first.
const MAIN_STEMS: [&str; 3] = ["run", "bot", "main"];
/// With four bytes for each, a name still fits in a file's.
const NAME_CHARS: usize = 56;

/// The command that runs the files with some extension.
#[derive(Clone)]
pub(super) struct Interpreter {
    extension: String,
    words: Vec<OsString>,
}

pub(super) struct Submission {
    /// No other submission has it.
    pub(super) name: String,
    /// As the user gave it.
    pub(super) given: PathBuf,
    pub(super) path: PathBuf,
    /// The command, whose last word is the program's file; or why there is none.
    pub(super) words: Result<Vec<OsString>, String>,
}

impl Interpreter {
    pub(super) fn parse(text: &str) -> Result<Interpreter, String> {
        let (extension, command) = text.split_once('=').unwrap_or_default();
        let interpreter = Interpreter::new(extension.trim().trim_start_matches('.'), command);
        match interpreter.words.first() {
            None => Err("give an extension and a command, as in py=python3".into()),
            Some(program) if !crate::program::command::exists(Path::new(program)) => {
                Err(format!("there is no program {}", program.display()))
            }
            Some(_) => Ok(interpreter),
        }
    }

    fn new(extension: &str, command: &str) -> Interpreter {
        // A program runs in its own folder, where a relative path would lead elsewhere.
        let word = |word: &str| match std::path::absolute(word) {
            Ok(path) if word.contains('/') && path.exists() => path.into(),
            _ => word.into(),
        };
        Interpreter { extension: extension.into(), words: command.split_whitespace().map(word).collect() }
    }
}

impl Submission {
    /// Each once, in an order that does not depend on the shell's. The folder for the results is none.
    pub(super) fn gather(given: &[PathBuf], out: &Path, chosen: &[Interpreter]) -> Result<Vec<Submission>> {
        let usual = INTERPRETERS.map(|(extension, command)| Interpreter::new(extension, command));
        let interpreters = [chosen, &usual].concat();
        let out = out.canonicalize().ok();
        let mut given = given.to_vec();
        given.sort();
        let mut submissions: Vec<Submission> = Vec::new();
        for given in given {
            // A link that leads nowhere is a broken entry, and not a mistyped name.
            given.symlink_metadata().with_context(|| format!("cannot read {}", given.display()))?;
            let path = given.canonicalize().or_else(|_| std::path::absolute(&given))?;
            if Some(&path) == out.as_ref() || submissions.iter().any(|other| other.path == path) {
                continue;
            }
            let words = command(&path, &interpreters);
            submissions.push(Submission { name: short_name(&given), given, path, words });
        }
        tell_apart(&mut submissions);
        Ok(submissions)
    }

    /// Where it runs.
    pub(super) fn folder(&self) -> &Path {
        if self.path.is_dir() { &self.path } else { self.path.parent().unwrap_or(&self.path) }
    }

    /// It changes with the program's file. The others in a folder are left out, since the program may write some.
    pub(super) fn fingerprint(&self) -> String {
        let file = self.words.as_ref().ok().and_then(|words| words.last());
        let mut hasher = DefaultHasher::new();
        file.and_then(|file| std::fs::read(file).ok()).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }
}

fn short_name(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    format!("{:.NAME_CHARS$}", text::safe(&name.unwrap_or_default().to_string_lossy()))
}

/// `ada/bot.py` and `bob/bot.py` are `ada` and `bob`. Any that are still alike are numbered.
fn tell_apart(submissions: &mut [Submission]) {
    let shares_name = |one: &Submission| {
        submissions.iter().any(|other| other.name == one.name && other.given.parent() != one.given.parent())
    };
    let by_folder: Vec<bool> = submissions.iter().map(shares_name).collect();
    let mut taken = HashSet::new();
    for (submission, by_folder) in submissions.iter_mut().zip(by_folder) {
        let name = match submission.path.parent() {
            Some(folder) if by_folder => short_name(folder),
            _ => submission.name.clone(),
        };
        submission.name = numbered(name).find(|name| taken.insert(name.to_lowercase())).expect("numbers have no end");
    }
}

fn command(path: &Path, interpreters: &[Interpreter]) -> Result<Vec<OsString>, String> {
    if !path.is_dir() {
        return file_command(path, interpreters).ok_or_else(|| "it is not executable, and no --run fits it".into());
    }
    let listing = path.read_dir().map_err(|error| format!("its folder cannot be read: {error}"))?;
    let mut files: Vec<PathBuf> = listing.filter_map(|entry| Some(entry.ok()?.path())).collect();
    files.retain(|file| !file.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    files.retain(|file| file_command(file, interpreters).is_some());
    files.sort();
    let called = |stem| files.iter().find(|file| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)));
    let main = match &files[..] {
        [] => return Err("its folder has no file that is executable, or that a --run fits".into()),
        [only] => only,
        _ => MAIN_STEMS.into_iter().find_map(called).ok_or("none of its programs is called run, bot or main")?,
    };
    command(main, interpreters)
}

fn file_command(file: &Path, interpreters: &[Interpreter]) -> Option<Vec<OsString>> {
    let extension = file.extension().unwrap_or_default();
    let mut words = match interpreters.iter().find(|it| extension.eq_ignore_ascii_case(&it.extension)) {
        Some(interpreter) => interpreter.words.clone(),
        None if is_executable(file) => Vec::new(),
        None => return None,
    };
    words.push(file.into());
    file.is_file().then_some(words)
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"))
}
