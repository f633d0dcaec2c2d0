//! GCM in a single pass.

use core::mem::{MaybeUninit, offset_of};

use super::polyval::{POWERS, Table};
use super::schedule::{ROUNDS, Schedule};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::aarch64::functions;
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::aes::Ce;
use crate::drivers::{
    AesKeyBytes, BLOCK, Block, Direction, GcmDriver, GcmKey, GcmState, OneShotDriver,
};

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Key {
    schedule: Schedule,
    table: Table,
}

const _: () = assert!(offset_of!(GcmState, counter) == 0 && offset_of!(GcmState, hash) == BLOCK);

functions! {
    files = ["../common.s", "rounds.s", "hash.s", "ctr.s", "gcm.s"],
    operands = [rounds = const ROUNDS, powers = const POWERS, table = const offset_of!(Key, table)];
    unsafe fn fill_table(key: &mut Key) = "gcm_init";
    unsafe fn encrypt(key: &Key, src: *const u8, dst: *mut u8, len: usize, state: &mut GcmState)
        = "gcm_crypt encrypt";
    unsafe fn decrypt(key: &Key, src: *const u8, dst: *mut u8, len: usize, state: &mut GcmState)
        = "gcm_crypt decrypt";
    unsafe fn seal(
        key: &Key, src: *const u8, dst: *mut u8, len: usize,
        nonce: &[u8; 12], aad: *const u8, aad_len: usize, tag: &mut Block,
    ) = "gcm_message encrypt";
    unsafe fn open(
        key: &Key, src: *const u8, dst: *mut u8, len: usize,
        nonce: &[u8; 12], aad: *const u8, aad_len: usize, tag: &mut Block,
    ) = "gcm_message decrypt";
}

functions! {
    files = ["../common.s", "hash.s"],
    operands = [powers = const POWERS];
    unsafe fn absorb(table: &Table, data: *const u8, len: usize, hash: &mut Block)
        = "absorb_into ghash";
}

impl Init<GcmKey> for Ce {
    type Key = Key;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Key>,
        key: AesKeyBytes<'_>,
    ) -> &'s mut Key {
        let this = slot.write(Key {
            schedule: Schedule::UNSET,
            table: Table::UNSET,
        });
        // SAFETY: the tokens prove the features and a section, and the round keys are set first.
        unsafe {
            this.schedule.expand(key);
            fill_table(this);
        }
        this
    }
}

impl GcmDriver for Key {
    #[inline]
    fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        // SAFETY: the key proves the features, the token a section, and `data` is only read.
        unsafe { absorb(&self.table, data.as_ptr(), data.len(), hash) }
    }

    #[inline]
    fn crypt(&self, _: SimdToken<'_>, direction: Direction, state: &mut GcmState, text: InOut<'_>) {
        let crypt = match direction {
            Direction::Encrypt => encrypt,
            Direction::Decrypt => decrypt,
        };
        // SAFETY: the key proves the features, the token a section, and `InOut` its pointers.
        unsafe { crypt(self, text.src(), text.dst(), text.len(), state) }
    }
}

impl OneShotDriver for Key {
    #[inline]
    fn one_shot(
        &self,
        _: SimdToken<'_>,
        direction: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut InOut<'_>,
        tag: &mut Block,
    ) {
        let run = match direction {
            Direction::Encrypt => seal,
            Direction::Decrypt => open,
        };
        let (src, dst, len) = (text.src(), text.dst(), text.len());
        // SAFETY: as in `crypt`, and the AAD is a slice.
        unsafe { run(self, src, dst, len, nonce, aad.as_ptr(), aad.len(), tag) }
    }
}
