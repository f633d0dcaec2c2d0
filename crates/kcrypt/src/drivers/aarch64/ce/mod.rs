//! The `ce` tier: the AES and PMULL instructions of Arm's cryptographic extension.

mod cipher;
mod gcm;
mod polyval;
pub(crate) mod schedule;
mod xts;
