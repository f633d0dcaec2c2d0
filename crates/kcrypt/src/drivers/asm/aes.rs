//! AES round keys, and the driver of the block cipher and its loops.

use core::mem::{MaybeUninit, offset_of};

use crate::drivers::{AesKeyBytes, Block, Direction};
use crate::secret::wipe_uninit;

/// The round keys of one direction.
///
/// Slot 0 is the whitening key and slot 14 the last round's, whatever the key size, so that each
/// has a fixed address. Shorter keys skip rounds at the start: AES-192 leaves slots 1 and 2 unset,
/// and AES-128 slots 1 to 4.
#[derive(Clone)]
#[repr(C, align(16))]
pub(in crate::drivers) struct RoundKeys {
    slots: [MaybeUninit<Block>; 15],
    /// 10, 12 or 14.
    rounds: u32,
}

impl RoundKeys {
    /// The offset of the number of rounds, a `u32`. The slots are at offset 0.
    pub(in crate::drivers) const ROUNDS: usize = {
        assert!(offset_of!(Self, slots) == 0);
        offset_of!(Self, rounds)
    };

    #[inline(always)]
    pub(in crate::drivers) fn rounds(&self) -> u32 {
        self.rounds
    }
}

/// A tier's key schedule.
pub(in crate::drivers) trait Schedule: Copy {
    /// Writes the encryption keys to `keys`.
    ///
    /// # Safety
    /// `keys` is valid for writes, and a section is open.
    unsafe fn expand(self, keys: *mut RoundKeys, key: AesKeyBytes<'_>);

    /// Writes the encryption keys to `forward`, and the decryption keys to `inverse`.
    ///
    /// # Safety
    /// As for [`Self::expand`], for both, and they are apart.
    unsafe fn expand_both(
        self,
        forward: *mut RoundKeys,
        inverse: *mut RoundKeys,
        key: AesKeyBytes<'_>,
    );

    /// Writes the keys of one direction to `keys`. Never inlined, so that the encryption keys that
    /// it inverts leave the stack with it.
    ///
    /// # Safety
    /// As for [`Self::expand`].
    #[inline(never)]
    unsafe fn expand_one_way(
        self,
        keys: *mut RoundKeys,
        key: AesKeyBytes<'_>,
        direction: Direction,
    ) {
        if direction == Direction::Encrypt {
            // SAFETY: the caller's promise.
            return unsafe { self.expand(keys, key) };
        }
        let mut forward = MaybeUninit::<RoundKeys>::uninit();
        let forward = forward.as_mut_ptr();
        // SAFETY: the caller's promise, and `forward` is this frame's own, of that size.
        unsafe {
            self.expand_both(forward, keys, key);
            wipe_uninit(core::slice::from_raw_parts_mut(
                forward.cast(),
                size_of::<RoundKeys>(),
            ));
        }
    }
}

/// Implements [`Schedule`] around the functions `expand`, which takes 16, 24 or 32 bytes, and
/// `invert`.
macro_rules! schedule_of {
    ($tier:ty) => {
        impl $crate::drivers::asm::Schedule for $tier {
            #[inline]
            unsafe fn expand(self, keys: *mut RoundKeys, key: $crate::drivers::AesKeyBytes<'_>) {
                let bytes = key.bytes();
                // SAFETY: the tier proves the CPU, an `AesKeyBytes` has one of the three lengths,
                // and the caller vouches for the rest.
                unsafe { expand(keys, bytes.as_ptr(), bytes.len()) }
            }

            #[inline]
            unsafe fn expand_both(
                self,
                forward: *mut RoundKeys,
                inverse: *mut RoundKeys,
                key: $crate::drivers::AesKeyBytes<'_>,
            ) {
                // SAFETY: the caller's promise, and `forward` is set before it is read.
                unsafe {
                    self.expand(forward, key);
                    invert(inverse, forward);
                }
            }
        }
    };
}

/// Declares a tier's `EncryptKey` and `Key`, around functions that are named like the methods of
/// their traits. Each takes round keys, a source, a destination, a length and the other arguments.
/// `$fused` is the tier's own `ctr_le32_and_absorb`.
///
/// `cbc_chains` and `mac_chains` run [`NARROW_CHAINS`](crate::drivers::NARROW_CHAINS) jobs, and
/// their `_of_one_key` forms `ONE_KEY_CHAINS`. They take the first job's keys, the jobs and a length.
macro_rules! aes_driver {
    ($tier:ident $(, $fused:path)?) => {
        #[derive(Clone)]
        #[repr(transparent)]
        pub(crate) struct EncryptKey(pub(in crate::drivers) RoundKeys);

        #[derive(Clone)]
        pub(crate) struct Key {
            pub(crate) forward: EncryptKey,
            inverse: RoundKeys,
        }

        const _: () = {
            use core::mem::MaybeUninit;

            use $crate::budget::SimdToken;
            use $crate::buffers::InOut;
            use $crate::drivers::asm::Schedule;
            use $crate::drivers::dispatch::Init;
            use $crate::drivers::tiers::aes::$tier;
            use $crate::drivers::{
                AesDriver, AesEncryptDriver, AesEncryptKey, AesKey, AesKeyBytes, Block, Chains,
                LaneKey, NARROW_CHAINS,
            };

            impl Init<AesEncryptKey> for $tier {
                type Key = EncryptKey;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<EncryptKey>,
                    key: AesKeyBytes<'_>,
                ) -> &'s mut EncryptKey {
                    // SAFETY: the tokens prove the features and the section, and the round keys
                    // are the whole key.
                    unsafe {
                        self.expand(slot.as_mut_ptr().cast(), key);
                        slot.assume_init_mut()
                    }
                }
            }

            impl Init<AesKey> for $tier {
                type Key = Key;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<Key>,
                    key: AesKeyBytes<'_>,
                ) -> &'s mut Key {
                    let this = slot.as_mut_ptr();
                    // SAFETY: the tokens prove the features and the section, and both fields are set.
                    unsafe {
                        let forward = &raw mut (*this).forward.0;
                        self.expand_both(forward, &raw mut (*this).inverse, key);
                        slot.assume_init_mut()
                    }
                }
            }

            impl AesEncryptDriver for EncryptKey {
                #[inline]
                fn ecb_encrypt(&self, _: SimdToken<'_>, text: InOut<'_>) {
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { ecb_encrypt(&self.0, text.src(), text.dst(), text.len()) }
                }

                #[inline]
                fn cbc_encrypt(&self, _: SimdToken<'_>, iv: &mut Block, text: InOut<'_>) {
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { cbc_encrypt(&self.0, text.src(), text.dst(), text.len(), iv) }
                }

                #[inline]
                fn cbc_mac(&self, _: SimdToken<'_>, mac: &mut Block, data: &[u8]) {
                    let unused = core::ptr::null_mut();
                    // SAFETY: as above, and the MAC does not touch its destination.
                    unsafe { cbc_mac(&self.0, data.as_ptr(), unused, data.len(), mac) }
                }

                #[inline(always)]
                fn lane_key(&self) -> Option<LaneKey<'_, AesEncryptKey>> {
                    // SAFETY: the lanes read round keys.
                    Some(unsafe { LaneKey::new(&self.0, $tier::PRIORITY, self.0.rounds()) })
                }

                #[inline(always)]
                fn chain_lanes(&self, has_one_key: bool) -> usize {
                    if has_one_key { ONE_KEY_CHAINS } else { NARROW_CHAINS }
                }

                #[inline]
                fn run_chains(&self, _: SimdToken<'_>, chains: Chains<'_>) {
                    let (len, writes, has_one_key) = (chains.len(), chains.writes(), chains.jobs.has_one_key());
                    let jobs = chains.jobs.for_driver(self.lane_key(), self.chain_lanes(has_one_key));
                    let Some(first) = jobs.first().filter(|_| len > 0) else { return };
                    let (keys, jobs) = (first.key, jobs.as_ptr());
                    // SAFETY: the key proves the features, and the token the section. The list has
                    // checked its keys, and borrows `len` bytes, in whole blocks, of each text.
                    unsafe {
                        match (has_one_key, writes) {
                            (true, true) => cbc_chains_of_one_key(keys, jobs, len),
                            (true, false) => mac_chains_of_one_key(keys, jobs, len),
                            (false, true) => cbc_chains(keys, jobs, len),
                            (false, false) => mac_chains(keys, jobs, len),
                        }
                    }
                }

                #[inline]
                fn ctr_be32(&self, _: SimdToken<'_>, counter: &Block, text: InOut<'_>) {
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { ctr_be32(&self.0, text.src(), text.dst(), text.len(), counter) }
                }

                #[inline]
                fn ctr_le32(&self, _: SimdToken<'_>, counter: &Block, mask: &Block, text: InOut<'_>) {
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { ctr_le32(&self.0, text.src(), text.dst(), text.len(), counter, mask) }
                }

                $(
                    #[inline]
                    fn ctr_le32_and_absorb(
                        &self,
                        simd: SimdToken<'_>,
                        counter: &Block,
                        mask: &Block,
                        text: InOut<'_>,
                        polyval: &$crate::drivers::PolyvalKey,
                        hash: &mut Block,
                    ) {
                        $fused(self, simd, counter, mask, text, polyval, hash);
                    }
                )?
            }

            impl AesDriver for Key {
                #[inline]
                fn ecb_decrypt(&self, _: SimdToken<'_>, text: InOut<'_>) {
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { ecb_decrypt(&self.inverse, text.src(), text.dst(), text.len()) }
                }

                #[inline]
                fn cbc_decrypt(&self, _: SimdToken<'_>, iv: &mut Block, text: InOut<'_>) {
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { cbc_decrypt(&self.inverse, text.src(), text.dst(), text.len(), iv) }
                }
            }
        };
    };
}

pub(in crate::drivers) use {aes_driver, schedule_of};
