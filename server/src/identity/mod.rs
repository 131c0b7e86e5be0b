//! Names, tokens and passwords, as plain functions.

mod device;
mod name;
mod password;
mod token;

pub(crate) use device::{DeviceId, device_label};
pub(crate) use name::{
    checked_name, erased_name, is_erased_name, made_up_name, name_key, nearest_name, numbered_name, unknown_player,
};
pub(crate) use password::{check_new_password, hash_password, is_password};
pub(crate) use token::{TokenHash, hash_token, id_from_key, lock_key, new_token, token_from_key};
