//! GCM in a single pass.

use core::mem::offset_of;

use super::polyval::{POWERS, Table};
use crate::buffers::InOut;
use crate::drivers::aarch64::functions;
use crate::drivers::asm::{RoundKeys, gcm_driver};
use crate::drivers::{BLOCK, Block, Direction, GCM_LANES, GcmState, ShortMessage};

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Key {
    aes: RoundKeys,
    table: Table,
}

const _: () = assert!(offset_of!(GcmState, counter) == 0 && offset_of!(GcmState, hash) == BLOCK);

functions! {
    files = ["../common.s", "rounds.s", "hash.s", "ctr.s", "gcm.s"],
    operands = [
        rounds = const RoundKeys::ROUNDS,
        powers = const POWERS,
        table = const offset_of!(Key, table),
        src = const InOut::SRC,
        dst = const InOut::DST,
        len = const InOut::LEN,
    ];
    unsafe fn init(key: *mut Key) = "gcm_init";
    unsafe fn encrypt(key: &Key, state: &mut GcmState, text: &InOut<'_>) = "gcm_crypt encrypt";
    unsafe fn decrypt(key: &Key, state: &mut GcmState, text: &InOut<'_>) = "gcm_crypt decrypt";
    unsafe fn seal(
        key: &Key, nonce: &[u8; 12], aad: *const u8, aad_len: usize,
        text: &InOut<'_>, tag: &mut Block,
    ) = "gcm_message encrypt";
    unsafe fn open(
        key: &Key, nonce: &[u8; 12], aad: *const u8, aad_len: usize,
        text: &InOut<'_>, tag: &mut Block,
    ) = "gcm_message decrypt";
}

functions! {
    files = ["../common.s", "hash.s"],
    operands = [powers = const POWERS, table = const offset_of!(Key, table)];
    unsafe fn absorb(key: &Key, hash: &mut Block, data: *const u8, len: usize)
        = "absorb_into ghash, {table}";
}

functions! {
    files = ["../common.s", "rounds.s", "hash.s", "gcm_lanes.s"],
    operands = [
        rounds = const RoundKeys::ROUNDS,
        powers = const POWERS,
        table = const offset_of!(Key, table),
        job = const size_of::<ShortMessage>(),
        key = const offset_of!(ShortMessage, key),
        first_counter = const offset_of!(ShortMessage, first_counter),
        aad = const offset_of!(ShortMessage, aad),
        aad_len = const offset_of!(ShortMessage, aad_len),
        src = const offset_of!(ShortMessage, src),
        dst = const offset_of!(ShortMessage, dst),
        len = const offset_of!(ShortMessage, len),
    ];
    unsafe fn seal_under_own_keys(
        key: *const u8, jobs: *const ShortMessage, count: usize, tags: &mut [Block; GCM_LANES],
    ) = "gcm_lanes encrypt";
    unsafe fn open_under_own_keys(
        key: *const u8, jobs: *const ShortMessage, count: usize, tags: &mut [Block; GCM_LANES],
    ) = "gcm_lanes decrypt";
}

// The load pipes are idle, so one key would gain nothing.
use {open_under_own_keys as open_under_one_key, seal_under_own_keys as seal_under_one_key};

/// # Safety
/// The CPU has the tier, and a section is open.
#[inline]
unsafe fn message(
    key: &Key,
    direction: Direction,
    nonce: &[u8; 12],
    aad: &[u8],
    text: &InOut<'_>,
    tag: &mut Block,
) {
    let run = match direction {
        Direction::Encrypt => seal,
        Direction::Decrypt => open,
    };
    // SAFETY: the caller's promise, and the AAD is a slice.
    unsafe { run(key, nonce, aad.as_ptr(), aad.len(), text, tag) }
}

/// # Safety
/// As for [`message`].
#[inline]
unsafe fn step(key: &Key, direction: Direction, state: &mut GcmState, text: &InOut<'_>) {
    let run = match direction {
        Direction::Encrypt => encrypt,
        Direction::Decrypt => decrypt,
    };
    // SAFETY: the caller's promise.
    unsafe { run(key, state, text) }
}

gcm_driver!(Ce, one_shot: {}, steps: {});
