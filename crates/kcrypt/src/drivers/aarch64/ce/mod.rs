//! The `ce` tier: the AES and PMULL instructions of Arm's cryptographic extension.

mod cipher;
mod gcm;
mod polyval;
mod schedule;
mod xts;
