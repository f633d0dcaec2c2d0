//! XTS over whole blocks.

use core::mem::MaybeUninit;

use super::CE;
use super::cipher::EncryptKey;
use super::schedule::{ROUNDS, Schedule};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::aarch64::functions;
use crate::drivers::primitives::{AesEncrypt, AesKey, Block, Direction, Xts};
use crate::drivers::{Detected, Init, Tier};

pub(crate) struct XtsKey {
    forward: Schedule,
    inverse: Schedule,
    tweak: EncryptKey,
}

functions! {
    files = ["../common.s" as common, "rounds.s" as rounds, "xts.s" as xts],
    operands = [rounds = const ROUNDS];
    unsafe fn encrypt(
        key: &Schedule, src: *const u8, dst: *mut u8, len: usize,
        start: *const Block, tweak_key: Option<&Schedule>,
    ) = "kcrypt_xts encrypt";
    unsafe fn decrypt(
        key: &Schedule, src: *const u8, dst: *mut u8, len: usize,
        start: *const Block, tweak_key: Option<&Schedule>,
    ) = "kcrypt_xts decrypt";
}

impl Init<dyn Xts> for XtsKey {
    const TIER: Tier = CE;

    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        _: Detected<Self>,
        _: SimdToken<'_>,
        [data, tweak]: [AesKey<'_>; 2],
    ) -> &'s mut (dyn Xts + 'static) {
        let this = slot.write(Self {
            forward: Schedule::UNSET,
            inverse: Schedule::UNSET,
            tweak: EncryptKey(Schedule::UNSET),
        });
        // SAFETY: the tokens prove the features and a section.
        unsafe {
            this.forward.expand_both_ways(&mut this.inverse, data);
            this.tweak.0.expand(tweak);
        }
        this
    }
}

impl Xts for XtsKey {
    fn first_mask(&self, simd: SimdToken<'_>, tweak: &Block, mask: &mut Block) {
        self.tweak.ecb_encrypt(simd, InOut::block(tweak, mask));
    }

    fn crypt(&self, _: SimdToken<'_>, direction: Direction, mask: &mut Block, blocks: InOut<'_>) {
        let (src, dst, len, mask) = (blocks.src(), blocks.dst(), blocks.len(), &raw mut *mask);
        // SAFETY: the key proves the features, the token a section, and `InOut` its pointers.
        // The mask, which is written back, comes from an exclusive borrow.
        unsafe {
            match direction {
                Direction::Encrypt => encrypt(&self.forward, src, dst, len, mask, None),
                Direction::Decrypt => decrypt(&self.inverse, src, dst, len, mask, None),
            }
        }
    }

    fn encrypt_unit(&self, _: SimdToken<'_>, tweak: &Block, blocks: InOut<'_>) {
        let (src, dst, len) = (blocks.src(), blocks.dst(), blocks.len());
        // SAFETY: as in `crypt`; with a tweak key, the tweak is only read. Both keys have the same
        // length, and so the same number of rounds.
        unsafe { encrypt(&self.forward, src, dst, len, tweak, Some(&self.tweak.0)) }
    }

    fn decrypt_unit(&self, _: SimdToken<'_>, tweak: &Block, blocks: InOut<'_>) {
        let (src, dst, len) = (blocks.src(), blocks.dst(), blocks.len());
        // SAFETY: as in `encrypt_unit`.
        unsafe { decrypt(&self.inverse, src, dst, len, tweak, Some(&self.tweak.0)) }
    }
}
