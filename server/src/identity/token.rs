//! Secrets. They are long and random, so a plain hash is enough to store one by.

use sha2::{Digest, Sha256};
use uuid::Uuid;

const TOKEN_BYTES: usize = 24;

pub(crate) type TokenHash = [u8; 32];

pub(crate) fn new_token() -> String {
    hex::encode(rand::random::<[u8; TOKEN_BYTES]>())
}

/// Comparing hashes also keeps a comparison's duration from telling anything about a secret.
pub(crate) fn hash_token(token: &str) -> TokenHash {
    Sha256::digest(token.trim()).into()
}

/// The token of a new player whose `hello` has a key. A repeat comes to the same one, so nothing more need be stored.
pub(crate) fn token_from_key(name: &str, key: &str) -> String {
    hex::encode(&hash_parts([b"hello", name.as_bytes(), key.as_bytes()])[..TOKEN_BYTES])
}

/// The id that a player's request with a key stands for. Without the player's token it cannot be guessed.
pub(crate) fn id_from_key(token: &TokenHash, request: &str, key: &str) -> Uuid {
    let hash = hash_parts([request.as_bytes(), token, key.as_bytes()]);
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| hash[index])).into_uuid()
}

/// The key of the store's lock on something. It is the same in every version, since two run side by side.
pub(crate) fn lock_key(name: &str) -> i64 {
    let hash = Sha256::digest(name);
    i64::from_be_bytes(std::array::from_fn(|index| hash[index]))
}

fn hash_parts(parts: [&[u8]; 3]) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}
