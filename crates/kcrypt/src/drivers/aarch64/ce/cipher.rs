//! ECB, CBC and the counter modes.

use core::mem::MaybeUninit;
use core::ptr::null_mut;

use super::schedule::{ROUNDS, Schedule};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::aarch64::functions;
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::aes::Ce;
use crate::drivers::{AesDriver, AesEncryptDriver, AesEncryptKey, AesKey, AesKeyBytes, Block};

#[derive(Clone)]
pub(crate) struct EncryptKey(pub(super) Schedule);

#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) forward: EncryptKey,
    inverse: Schedule,
}

functions! {
    files = ["../common.s", "rounds.s", "blocks.s"],
    operands = [rounds = const ROUNDS];
    unsafe fn ecb_encrypt(key: &Schedule, src: *const u8, dst: *mut u8, len: usize) = "ecb encrypt";
    unsafe fn ecb_decrypt(key: &Schedule, src: *const u8, dst: *mut u8, len: usize) = "ecb decrypt";
    unsafe fn cbc_encrypt(key: &Schedule, src: *const u8, dst: *mut u8, len: usize, iv: &mut Block)
        = "cbc_encrypt stores=1";
    unsafe fn cbc_mac(key: &Schedule, src: *const u8, unused: *mut u8, len: usize, mac: &mut Block)
        = "cbc_encrypt stores=0";
    unsafe fn cbc_decrypt(key: &Schedule, src: *const u8, dst: *mut u8, len: usize, iv: &mut Block)
        = "cbc_decrypt";
}

functions! {
    files = ["../common.s", "rounds.s", "ctr.s"],
    operands = [rounds = const ROUNDS];
    unsafe fn ctr_be32(key: &Schedule, src: *const u8, dst: *mut u8, len: usize, counter: &Block)
        = "ctr be32";
    unsafe fn ctr_le32(
        key: &Schedule, src: *const u8, dst: *mut u8, len: usize, counter: &Block, mask: &Block,
    ) = "ctr le32";
}

impl Init<AesEncryptKey> for Ce {
    type Key = EncryptKey;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<EncryptKey>,
        key: AesKeyBytes<'_>,
    ) -> &'s mut EncryptKey {
        let this = slot.write(EncryptKey(Schedule::UNSET));
        // SAFETY: the tokens prove the features and a section.
        unsafe { this.0.expand(key) };
        this
    }
}

impl Init<AesKey> for Ce {
    type Key = Key;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Key>,
        key: AesKeyBytes<'_>,
    ) -> &'s mut Key {
        let this = slot.write(Key {
            forward: EncryptKey(Schedule::UNSET),
            inverse: Schedule::UNSET,
        });
        // SAFETY: the tokens prove the features and a section.
        unsafe { this.forward.0.expand_both_ways(&mut this.inverse, key) };
        this
    }
}

impl AesEncryptDriver for EncryptKey {
    #[inline]
    fn ecb_encrypt(&self, _: SimdToken<'_>, blocks: InOut<'_>) {
        // SAFETY: the key proves the features, the token a section, and `InOut` its pointers.
        unsafe { ecb_encrypt(&self.0, blocks.src(), blocks.dst(), blocks.len()) }
    }

    #[inline]
    fn cbc_encrypt(&self, _: SimdToken<'_>, iv: &mut Block, blocks: InOut<'_>) {
        // SAFETY: as in `ecb_encrypt`.
        unsafe { cbc_encrypt(&self.0, blocks.src(), blocks.dst(), blocks.len(), iv) }
    }

    #[inline]
    fn cbc_mac(&self, _: SimdToken<'_>, mac: &mut Block, blocks: &[u8]) {
        // SAFETY: as in `ecb_encrypt`, and this function stores nothing but `mac`.
        unsafe { cbc_mac(&self.0, blocks.as_ptr(), null_mut(), blocks.len(), mac) }
    }

    #[inline]
    fn ctr_be32(&self, _: SimdToken<'_>, counter: &Block, text: InOut<'_>) {
        // SAFETY: as in `ecb_encrypt`.
        unsafe { ctr_be32(&self.0, text.src(), text.dst(), text.len(), counter) }
    }

    #[inline]
    fn ctr_le32(&self, _: SimdToken<'_>, counter: &Block, mask: &Block, text: InOut<'_>) {
        // SAFETY: as in `ecb_encrypt`.
        unsafe { ctr_le32(&self.0, text.src(), text.dst(), text.len(), counter, mask) }
    }
}

impl AesDriver for Key {
    #[inline]
    fn ecb_decrypt(&self, _: SimdToken<'_>, blocks: InOut<'_>) {
        // SAFETY: as in `ecb_encrypt`.
        unsafe { ecb_decrypt(&self.inverse, blocks.src(), blocks.dst(), blocks.len()) }
    }

    #[inline]
    fn cbc_decrypt(&self, _: SimdToken<'_>, iv: &mut Block, blocks: InOut<'_>) {
        // SAFETY: as in `ecb_encrypt`.
        unsafe { cbc_decrypt(&self.inverse, blocks.src(), blocks.dst(), blocks.len(), iv) }
    }
}
