//! The driver of GCM.

/// Makes `Key`, whose round keys are its field `aes`, a tier's driver. It calls the functions `init`,
/// `message`, `absorb` and `step`, and takes any more methods of the two traits.
macro_rules! gcm_driver {
    ($tier:ident, one_shot: { $($one_shot:tt)* }, steps: { $($steps:tt)* }) => {
        const _: () = {
            use core::mem::MaybeUninit;

            use $crate::budget::SimdToken;
            use $crate::buffers::InOut;
            use $crate::drivers::asm::Schedule;
            use $crate::drivers::dispatch::Init;
            use $crate::drivers::tiers::aes::$tier;
            use $crate::drivers::{
                AesKeyBytes, Block, Direction, GcmDriver, GcmKey, GcmState, OneShotDriver,
            };

            impl Init<GcmKey> for $tier {
                type Key = Key;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<Key>,
                    material: AesKeyBytes<'_>,
                ) -> &'s mut Key {
                    let key = slot.as_mut_ptr();
                    // SAFETY: the tokens prove the CPU and the section. `expand` sets `aes`, and
                    // `init` the other fields.
                    unsafe {
                        self.expand(&raw mut (*key).aes, material);
                        init(key);
                        slot.assume_init_mut()
                    }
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
                    // SAFETY: the key proves the CPU, and the token the section.
                    unsafe { message(self, direction, nonce, aad, text, tag) }
                }

                $($one_shot)*
            }

            impl GcmDriver for Key {
                $($steps)*

                #[inline]
                fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
                    // SAFETY: the key proves the CPU, and the token the section.
                    unsafe { absorb(self, hash, data.as_ptr(), data.len()) }
                }

                #[inline]
                fn crypt(&self, _: SimdToken<'_>, direction: Direction, state: &mut GcmState, text: InOut<'_>) {
                    // SAFETY: the key proves the CPU, and the token the section.
                    unsafe { step(self, direction, state, &text) }
                }
            }
        };
    };
}

pub(in crate::drivers) use gcm_driver;
