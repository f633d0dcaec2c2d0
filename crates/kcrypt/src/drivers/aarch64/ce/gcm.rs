//! GCM in a single pass.

use core::mem::{MaybeUninit, offset_of};

use super::CE;
use super::polyval::{POWERS, Table};
use super::schedule::{ROUNDS, Schedule};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::aarch64::functions;
use crate::drivers::primitives::{AesKey, BLOCK, Block, Direction, Gcm, GcmState, OneShot};
use crate::drivers::{Detected, Init, Tier};

#[repr(C)]
pub(crate) struct GcmKey {
    schedule: Schedule,
    table: Table,
}

const _: () = assert!(offset_of!(GcmState, counter) == 0 && offset_of!(GcmState, hash) == BLOCK);

functions! {
    files = [
        "../common.s" as common, "rounds.s" as rounds, "ctr.s" as ctr, "hash.s" as hash,
        "gcm.s" as gcm
    ],
    operands = [rounds = const ROUNDS, powers = const POWERS, table = const offset_of!(GcmKey, table)];
    unsafe fn fill_table(key: &mut GcmKey) = "kcrypt_gcm_init";
    unsafe fn absorb(table: &Table, data: *const u8, len: usize, hash: &mut Block)
        = "kcrypt_absorb_into ghash";
    unsafe fn encrypt(key: &GcmKey, src: *const u8, dst: *mut u8, len: usize, state: &mut GcmState)
        = "kcrypt_gcm_crypt encrypt";
    unsafe fn decrypt(key: &GcmKey, src: *const u8, dst: *mut u8, len: usize, state: &mut GcmState)
        = "kcrypt_gcm_crypt decrypt";
    unsafe fn seal(
        key: &GcmKey, src: *const u8, dst: *mut u8, len: usize,
        nonce: &[u8; 12], aad: *const u8, aad_len: usize, tag: &mut Block,
    ) = "kcrypt_gcm_message encrypt";
    unsafe fn open(
        key: &GcmKey, src: *const u8, dst: *mut u8, len: usize,
        nonce: &[u8; 12], aad: *const u8, aad_len: usize, tag: &mut Block,
    ) = "kcrypt_gcm_message decrypt";
}

impl Init<dyn Gcm> for GcmKey {
    const TIER: Tier = CE;

    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        _: Detected<Self>,
        _: SimdToken<'_>,
        key: AesKey<'_>,
    ) -> &'s mut (dyn Gcm + 'static) {
        let this = slot.write(Self {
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

impl Gcm for GcmKey {
    fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        // SAFETY: the key proves the features, the token a section, and `data` is only read.
        unsafe { absorb(&self.table, data.as_ptr(), data.len(), hash) }
    }

    fn crypt(&self, _: SimdToken<'_>, direction: Direction, state: &mut GcmState, text: InOut<'_>) {
        let crypt = match direction {
            Direction::Encrypt => encrypt,
            Direction::Decrypt => decrypt,
        };
        // SAFETY: the key proves the features, the token a section, and `InOut` its pointers.
        unsafe { crypt(self, text.src(), text.dst(), text.len(), state) }
    }
}

impl OneShot for GcmKey {
    fn seal(
        &self,
        _: SimdToken<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    ) {
        let (src, dst, len) = (text.src(), text.dst(), text.len());
        // SAFETY: as in `crypt`, and `aad` is only read.
        unsafe { seal(self, src, dst, len, nonce, aad.as_ptr(), aad.len(), tag) }
    }

    fn open(
        &self,
        _: SimdToken<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    ) {
        let (src, dst, len) = (text.src(), text.dst(), text.len());
        // SAFETY: as in `seal`.
        unsafe { open(self, src, dst, len, nonce, aad.as_ptr(), aad.len(), tag) }
    }
}
