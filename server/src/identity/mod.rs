//! Names and tokens, as plain functions.

mod name;
mod token;

pub(crate) use name::{checked_name, made_up_name, name_key, unknown_player};
pub(crate) use token::{TokenHash, hash_token, id_from_key, lock_key, new_token, token_from_key};
