//! XTS over whole blocks.

use core::mem::MaybeUninit;

use super::cipher::EncryptKey;
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::aarch64::functions;
use crate::drivers::asm::{RoundKeys, Schedule};
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::aes::Ce;
use crate::drivers::{
    AesEncryptDriver, AesKeyBytes, Block, Direction, XtsDataDriver, XtsDataKey, XtsDriver, XtsKey,
};

#[derive(Clone)]
pub(crate) struct Key {
    forward: RoundKeys,
    inverse: RoundKeys,
    tweak: EncryptKey,
}

functions! {
    files = ["../common.s", "rounds.s", "xts.s"],
    operands = [rounds = const RoundKeys::ROUNDS];
    unsafe fn encrypt(
        key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize,
        start: *const Block, tweak_key: Option<&RoundKeys>,
    ) = "xts encrypt";
    unsafe fn decrypt(
        key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize,
        start: *const Block, tweak_key: Option<&RoundKeys>,
    ) = "xts decrypt";
}

/// # Safety
/// The CPU has the tier.
#[inline]
unsafe fn blocks(
    keys: &RoundKeys,
    _: SimdToken<'_>,
    direction: Direction,
    mask: &mut Block,
    text: InOut<'_>,
) {
    let (src, dst, len, mask) = (text.src(), text.dst(), text.len(), &raw mut *mask);
    // SAFETY: the caller's promise. The token proves a section, and `InOut` its pointers. The
    // mask, which is written back, comes from an exclusive borrow.
    unsafe {
        match direction {
            Direction::Encrypt => encrypt(keys, src, dst, len, mask, None),
            Direction::Decrypt => decrypt(keys, src, dst, len, mask, None),
        }
    }
}

#[derive(Clone)]
#[repr(transparent)]
pub(crate) struct DataKey(RoundKeys);

impl Init<XtsDataKey> for Ce {
    type Key = DataKey;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<DataKey>,
        (key, direction): (AesKeyBytes<'_>, Direction),
    ) -> &'s mut DataKey {
        // SAFETY: the tokens prove the features and the section, and the round keys
        // are the whole key.
        unsafe {
            self.expand_one_way(slot.as_mut_ptr().cast(), key, direction);
            slot.assume_init_mut()
        }
    }
}

impl XtsDataDriver for DataKey {
    #[inline]
    fn crypt(&self, simd: SimdToken<'_>, direction: Direction, mask: &mut Block, text: InOut<'_>) {
        // SAFETY: the key proves the features.
        unsafe { blocks(&self.0, simd, direction, mask, text) }
    }
}

impl Init<XtsKey> for Ce {
    type Key = Key;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Key>,
        [data, tweak]: [AesKeyBytes<'_>; 2],
    ) -> &'s mut Key {
        let this = slot.as_mut_ptr();
        // SAFETY: the tokens prove the features and a section, and every field is set.
        unsafe {
            self.expand_both(&raw mut (*this).forward, &raw mut (*this).inverse, data);
            self.expand(&raw mut (*this).tweak.0, tweak);
            slot.assume_init_mut()
        }
    }
}

impl XtsDataDriver for Key {
    #[inline]
    fn crypt(&self, simd: SimdToken<'_>, direction: Direction, mask: &mut Block, text: InOut<'_>) {
        let keys = match direction {
            Direction::Encrypt => &self.forward,
            Direction::Decrypt => &self.inverse,
        };
        // SAFETY: the key proves the features.
        unsafe { blocks(keys, simd, direction, mask, text) }
    }
}

impl XtsDriver for Key {
    #[inline]
    fn first_mask(&self, simd: SimdToken<'_>, tweak: &Block, mask: &mut Block) {
        self.tweak.ecb_encrypt(simd, InOut::block(tweak, mask));
    }

    #[inline]
    fn crypt_unit(&self, _: SimdToken<'_>, direction: Direction, tweak: &Block, blocks: InOut<'_>) {
        let (src, dst, len) = (blocks.src(), blocks.dst(), blocks.len());
        let tweak_key = Some(&self.tweak.0);
        // SAFETY: as in `blocks`; with a tweak key, the tweak is only read. Both keys have the same
        // length, and so the same number of rounds.
        unsafe {
            match direction {
                Direction::Encrypt => encrypt(&self.forward, src, dst, len, tweak, tweak_key),
                Direction::Decrypt => decrypt(&self.inverse, src, dst, len, tweak, tweak_key),
            }
        }
    }
}
