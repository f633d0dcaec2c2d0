//! What a driver implements: a few operations, mostly over flat buffers.
//!
//! A driver is a key type that implements one of these traits, and that its tier sets up through
//! [`Init`](super::dispatch::Init). The key exists only on a CPU that has the tier's features, and
//! each call takes a [`SimdToken`], so the traits are safe. Rules for every method:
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
pub(crate) mod blake2s;
mod chacha;
mod chacha_lanes;
mod chains;
#[allow(dead_code, reason = "the generic driver needs only part of it")]
pub(crate) mod crc32c;
mod gcm;
mod gcm_lanes;
mod hash;
mod hash_streams;
mod lane_key;
mod one_shot;
mod poly1305;
mod polyval;
pub(crate) mod sha_constants;
pub(crate) mod sha_padding;
mod xts;

pub(crate) use aes::*;
pub(crate) use chacha::*;
pub(crate) use chacha_lanes::*;
pub(crate) use chains::*;
pub(crate) use gcm::*;
pub(crate) use gcm_lanes::*;
pub(crate) use hash::*;
pub(crate) use hash_streams::*;
pub(crate) use lane_key::*;
pub(crate) use one_shot::*;
pub(crate) use poly1305::*;
pub(crate) use polyval::*;
pub(crate) use xts::*;

pub(crate) use crate::buffers::{BLOCK, Block};

/// Which way a cipher runs. For an AEAD, sealing and opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Encrypt,
    Decrypt,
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
