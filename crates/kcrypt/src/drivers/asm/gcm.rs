//! The driver of GCM.

/// Makes `Key`, whose round keys are its field `aes`, a tier's driver. It calls the functions `init`,
/// `message`, `absorb`, `step` and the four of its lanes, and takes any more methods of the traits.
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
                AesKeyBytes, Block, Direction, GcmDriver, GcmKey, GcmState, LaneKey,
                OneShotDriver, ShortMessages, GCM_LANES,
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

                #[inline(always)]
                fn lane_key(&self) -> Option<LaneKey<'_, GcmKey>> {
                    // SAFETY: it is the key that the lanes read.
                    Some(unsafe { LaneKey::new(self, $tier::PRIORITY, self.aes.rounds()) })
                }

                #[inline(always)]
                fn run_short(
                    &self,
                    _: SimdToken<'_>,
                    direction: Direction,
                    messages: ShortMessages<'_>,
                    tags: &mut [Block; GCM_LANES],
                ) {
                    let (count, has_one_key) = (messages.len(), messages.has_one_key());
                    let jobs = messages.for_driver(self.lane_key(), GCM_LANES);
                    let Some(first) = jobs.first() else { return };
                    let (key, jobs) = (first.key, jobs.as_ptr());
                    // SAFETY: the key proves the CPU, and the token the section. The list has
                    // checked its keys and lengths, and borrows its buffers.
                    unsafe {
                        match (has_one_key, direction) {
                            (true, Direction::Encrypt) => seal_under_one_key(key, jobs, count, tags),
                            (true, Direction::Decrypt) => open_under_one_key(key, jobs, count, tags),
                            (false, Direction::Encrypt) => seal_under_own_keys(key, jobs, count, tags),
                            (false, Direction::Decrypt) => open_under_own_keys(key, jobs, count, tags),
                        }
                    }
                }
            }
        };
    };
}

pub(in crate::drivers) use gcm_driver;
