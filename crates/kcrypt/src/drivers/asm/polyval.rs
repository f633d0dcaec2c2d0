//! The driver of POLYVAL.

/// Makes `Key` a tier's driver for each of the primitives listed. It calls the functions `init` and
/// `absorb`, and takes any more methods of the trait.
macro_rules! polyval_driver {
    ($tier:ident, [$($primitive:ident),+], $($more:tt)*) => {
        const _: () = {
            use core::mem::MaybeUninit;

            use $crate::budget::SimdToken;
            use $crate::drivers::dispatch::Init;
            use $crate::drivers::tiers::aes::$tier;
            use $crate::drivers::{Block, PolyvalDriver};

            $(impl Init<$crate::drivers::$primitive> for $tier {
                type Key = Key;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<Key>,
                    h: &Block,
                ) -> &'s mut Key {
                    // SAFETY: the tokens prove the CPU and the section. `init` sets the key.
                    unsafe {
                        init(slot.as_mut_ptr(), h);
                        slot.assume_init_mut()
                    }
                }
            })+

            impl PolyvalDriver for Key {
                #[inline]
                fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
                    // SAFETY: the key proves the CPU, and the token the section.
                    unsafe { absorb(self, hash, data.as_ptr(), data.len()) }
                }

                $($more)*
            }
        };
    };
}

pub(in crate::drivers) use polyval_driver;
