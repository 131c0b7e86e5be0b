//! Passwords, stored as Argon2id with 19 MiB and two passes. That is slow on purpose, so it belongs on a pool.

use std::ops::RangeInclusive;

use angel_protocol::{Code, Refusal};
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use unicode_normalization::UnicodeNormalization;

use super::name_key;

const LENGTH: RangeInclusive<usize> = 8..=128;

/// Whether the player who has this name may choose this password.
pub(crate) fn check_new_password(password: &str, name: &str) -> Result<(), Refusal> {
    let length = normalised(password).chars().count();
    if !LENGTH.contains(&length) {
        let (least, most) = LENGTH.into_inner();
        return Err(Code::BadMessage.because(format!("a password has {least} to {most} characters, not {length}")));
    }
    if name_key(password) == name_key(name) {
        return Err(Code::BadMessage.because("your name is the first password that anyone would try; choose another"));
    }
    Ok(())
}

/// A salted hash, which also holds the costs that it was made with.
pub(crate) fn hash_password(password: &str) -> String {
    let salt = rand::random::<[u8; 16]>();
    let hash = Argon2::default().hash_password_with_salt(normalised(password).as_bytes(), &salt);
    hash.expect("the costs and the salt are valid").to_string()
}

pub(crate) fn is_password(password: &str, hash: &str) -> bool {
    Argon2::default().verify_password(normalised(password).as_bytes(), hash).is_ok()
}

/// Keyboards differ in how they encode one letter, such as "ë".
fn normalised(password: &str) -> String {
    password.nfkc().collect()
}
