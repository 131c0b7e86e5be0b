//! Who a client plays as. Tokens are kept in the config folder, a file for each server and identity.

use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use angel_protocol::message::Welcome;
use angel_protocol::request::Hello;
use uuid::Uuid;

use crate::{Address, Error};

/// How many numbered names a strategy tries when its own is taken.
const SPARE_NAMES: u128 = 4;

/// A player that is made on first use, and is the same one ever after. Its token is kept under
/// `ANGEL_CONFIG_DIR` or the user's config folder, where only that user can read it.
#[derive(Clone)]
pub struct Identity {
    kind: Kind,
    bot: bool,
}

#[derive(Clone)]
enum Kind {
    Guest,
    Named(String),
    Strategy(String),
    Token(String),
}

impl Identity {
    /// A person whose name the server makes up.
    pub fn guest() -> Identity {
        Identity { kind: Kind::Guest, bot: false }
    }

    /// A person with exactly this name.
    pub fn named(name: &str) -> Identity {
        Identity { kind: Kind::Named(name.trim().into()), bot: false }
    }

    /// A bot that is called after its strategy, with a number added if someone else has that name.
    pub fn strategy(name: &str) -> Identity {
        Identity { kind: Kind::Strategy(name.into()), bot: true }
    }

    /// The holder of a token from elsewhere. It is then kept, for [`Identity::named`] to find.
    pub fn from_token(token: &str) -> Identity {
        Identity { kind: Kind::Token(token.trim().into()), bot: false }
    }

    /// Tells the server, when the player is made, that it is a program.
    pub fn bot(self) -> Identity {
        Identity { bot: true, ..self }
    }

    /// Its token for a server, if it has one yet.
    pub fn token(&self, server: &Address) -> Result<Option<String>, Error> {
        Ok(self.tokens(server)?.into_iter().next())
    }

    /// Its tokens, the one that last worked first. Only signing out drops one: an address may serve
    /// another database for a while, and a token may be the only way back to a player.
    pub(crate) fn tokens(&self, server: &Address) -> Result<Vec<String>, Error> {
        if let Kind::Token(token) = &self.kind {
            return Ok(vec![token.clone()]);
        }
        read_words(&self.path(server, "token")?)
    }

    /// Whether it may make a new player when the server knows none of its tokens.
    pub(crate) fn can_sign_up(&self) -> bool {
        !matches!(self.kind, Kind::Token(_))
    }

    /// The hellos that would make the player, in the order in which to try them. They are the same each time
    /// until one is welcomed, so a welcome that is lost is given again, even to the next process.
    pub(crate) fn sign_ups(&self, server: &Address) -> Result<Vec<Hello>, Error> {
        let key = self.sign_up_key(server)?;
        let mut names = Vec::new();
        match &self.kind {
            Kind::Guest | Kind::Token(_) => names.push(None),
            Kind::Named(name) => names.push(Some(name.clone())),
            Kind::Strategy(name) => {
                names.push(Some(name.clone()));
                let first_number = 1000 + key.as_u128() % 90_000;
                for number in first_number..first_number + SPARE_NAMES {
                    names.push(Some(format!("{name:.26}-{number}")));
                }
            }
        }
        let hello = |name| {
            let mut hello = Hello::default();
            hello.name = name;
            hello.bot = self.bot;
            hello.key = Some(key.to_string());
            hello
        };
        Ok(names.into_iter().map(hello).collect())
    }

    /// Writing it down also proves that a token can be kept, before a name is spent.
    fn sign_up_key(&self, server: &Address) -> Result<Uuid, Error> {
        let path = self.path(server, "key")?;
        if let Some(key) = read_words(&path)?.first().and_then(|word| word.parse().ok()) {
            return Ok(key);
        }
        let key = Uuid::new_v4();
        write_words(&path, &[key.to_string()])?;
        Ok(key)
    }

    /// Keeps the token under the player's real name too, which the server or its host may have chosen.
    pub(crate) fn keep(&self, server: &Address, welcome: &Welcome) -> Result<(), Error> {
        if self.can_sign_up() {
            self.keep_token(server, &welcome.token)?;
            // Usually there is none.
            let _ = std::fs::remove_file(self.path(server, "key")?);
        }
        Identity::named(&welcome.player.name).keep_token(server, &welcome.token)
    }

    /// Makes a token the first that this identity tries, such as one from signing in with a password.
    pub fn keep_token(&self, server: &Address, token: &str) -> Result<(), Error> {
        let mut tokens = self.tokens(server)?;
        if tokens.first().is_some_and(|first| first == token) {
            return Ok(());
        }
        tokens.retain(|older| older != token);
        tokens.insert(0, token.into());
        write_words(&self.path(server, "token")?, &tokens)
    }

    /// Drops a token that has been signed out.
    pub fn forget_token(&self, server: &Address, token: &str) -> Result<(), Error> {
        let mut tokens = self.tokens(server)?;
        tokens.retain(|kept| kept != token);
        write_words(&self.path(server, "token")?, &tokens)
    }

    /// Makes this process the only one that plays as it on a server, for as long as the file stays open. A config
    /// folder that is read-only, or has no locks, does without.
    pub fn lock(&self, server: &Address) -> Result<Option<File>, Error> {
        // A strategy is also the named player of its name.
        let name = match &self.kind {
            Kind::Guest => String::new(),
            Kind::Named(name) | Kind::Strategy(name) => name.clone(),
            Kind::Token(token) => {
                let mut hasher = DefaultHasher::new();
                token.hash(&mut hasher);
                format!("token:{:08x}", hasher.finish() as u32)
            }
        };
        let path = Identity::named(&name).path(server, "lock")?;
        let Ok(file) = create_folder_of(&path).and_then(|_| File::create(&path)) else { return Ok(None) };
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::InUse);
        }
        Ok(Some(file))
    }

    /// Reserves it for one program, and returns whether that program now has it. `owner` is the whole path of the
    /// program's file, or other words that stand for it. A file that is gone gives up its claim.
    pub fn claim(&self, server: &Address, owner: &str) -> Result<bool, Error> {
        let path = self.path(server, "owner")?;
        let earlier = std::fs::read_to_string(&path).unwrap_or_default();
        if earlier == owner {
            return Ok(true);
        }
        let is_gone = Path::new(&earlier).is_absolute() && !Path::new(&earlier).exists();
        if !earlier.is_empty() && !is_gone {
            return Ok(false);
        }
        // A token that is already kept works from a read-only folder.
        let _ = write_privately(&path, owner);
        Ok(true)
    }

    fn path(&self, server: &Address, extension: &str) -> Result<PathBuf, Error> {
        let stem = match &self.kind {
            Kind::Guest | Kind::Token(_) => "guest".into(),
            Kind::Named(name) => format!("name-{:.48}", name.to_lowercase()),
            Kind::Strategy(name) => format!("bot-{name:.48}"),
        };
        let folder = config_folder()?.join("identities").join(escaped(&server.key()));
        Ok(folder.join(format!("{}.{extension}", escaped(&stem))))
    }
}

fn config_folder() -> Result<PathBuf, Error> {
    if let Some(chosen) = std::env::var_os("ANGEL_CONFIG_DIR")
        && !chosen.is_empty()
    {
        return Ok(chosen.into());
    }
    match directories::ProjectDirs::from("", "", "angel") {
        Some(folders) => Ok(folders.config_dir().into()),
        None => Err(Error::Store { path: "~".into(), why: io::ErrorKind::NotFound.into() }),
    }
}

/// A file that is missing has no words.
fn read_words(path: &Path) -> Result<Vec<String>, Error> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').split_whitespace().map(String::from).collect()),
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(why) => Err(Error::Store { path: path.into(), why }),
    }
}

fn write_words(path: &Path, words: &[String]) -> Result<(), Error> {
    let text = words.join("\n") + "\n";
    write_privately(path, &text).map_err(|why| Error::Store { path: path.into(), why })
}

/// The folder of a file, made so that only this user can enter it.
fn create_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().expect("a token lies in a folder");
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    Ok(folder)
}

/// Writes a file that only this user can read. It takes the place of the old one once it is whole.
fn write_privately(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(create_folder_of(path)?)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Any text as one file name, on any system.
fn escaped(text: &str) -> String {
    let mut name = String::new();
    for c in text.chars() {
        if c.is_alphanumeric() || "-_.".contains(c) || !c.is_ascii() {
            name.push(c);
        } else {
            name += &format!("%{:02x}", c as u32);
        }
    }
    name
}
