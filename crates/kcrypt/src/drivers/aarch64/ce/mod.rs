//! The `ce` tier: the AES and PMULL instructions of Arm's cryptographic extension.

mod cipher;
mod gcm;
mod polyval;
mod schedule;
mod xts;

use kcrypt_core::cpu::Features;

pub(crate) use self::cipher::{EncryptKey, Key};
pub(crate) use self::gcm::GcmKey;
pub(crate) use self::polyval::PolyvalKey;
pub(crate) use self::xts::XtsKey;
use crate::drivers::Tier;

const CE: Tier = Tier {
    name: "ce",
    priority: 400,
    requires: Features::NEON.union(Features::AES).union(Features::PMULL),
};
