//! What a driver implements: a few operations over flat buffers.
//!
//! A driver is a key type that implements one of these traits, and [`Init`](super::Init). The key
//! exists only on a CPU that has the driver's features, and each call takes a [`SimdToken`], so the
//! traits are safe. Rules for every method:
//!
//! - Any alignment and any length, zero included, unless it says "whole blocks". A method that
//!   wants whole blocks leaves a partial one alone.
//! - No byte outside the given buffers is read or written. See [`InOut`] for how they may overlap.
//! - No branch or address depends on a key, a text, a counter, a tweak or a hash.
//! - No key material or plaintext stays in a register or on the stack.
//!
//! [`SimdToken`]: crate::budget::SimdToken
//! [`InOut`]: crate::buffers::InOut

mod aes;
mod chacha;
#[allow(dead_code, reason = "the generic driver needs only part of it")]
pub(super) mod crc32c;
mod gcm;
mod one_shot;
mod poly1305;
mod polyval;
mod xts;

pub(crate) use aes::{Aes, AesEncrypt, AesKey};
pub(crate) use chacha::{CHACHA_BLOCK, ChaCha, SIGMA, chacha_iv};
pub(crate) use gcm::{Gcm, GcmState};
pub(crate) use one_shot::{Job, OneShot};
pub(crate) use poly1305::Poly1305;
pub(crate) use polyval::Polyval;
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
pub(crate) use xts::sectors_one_by_one;
#[allow(unused_imports, reason = "only the generic driver needs it")]
pub(crate) use xts::times_alpha;
pub(crate) use xts::{Xts, steal};
#[allow(unused_imports, reason = "some targets have no generic AES driver")]
pub(crate) use {gcm::crypt_in_steps, polyval::times_x};

pub(crate) use crate::buffers::{BLOCK, Block};

/// Which way a cipher runs. For an AEAD, sealing and opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Encrypt,
    Decrypt,
}

/// The trait object of a primitive, such as `dyn Gcm`.
pub(crate) trait Primitive: Send + Sync + 'static {
    /// What its key is made from.
    type Material<'k>;
}

#[inline]
pub(crate) fn xor(a: &Block, b: &Block) -> Block {
    (u128::from_ne_bytes(*a) ^ u128::from_ne_bytes(*b)).to_ne_bytes()
}

/// Adds to the last four bytes, big-endian, without carrying into the others.
#[inline]
pub(crate) fn add_be32(counter: &Block, blocks: u32) -> Block {
    add_low32(u128::from_be_bytes(*counter), blocks).to_be_bytes()
}

/// Adds to the first four bytes, little-endian, without carrying into the others.
#[inline]
pub(crate) fn add_le32(counter: &Block, blocks: u32) -> Block {
    add_low32(u128::from_le_bytes(*counter), blocks).to_le_bytes()
}

#[inline]
fn add_low32(counter: u128, blocks: u32) -> u128 {
    counter >> 32 << 32 | u128::from((counter as u32).wrapping_add(blocks))
}
