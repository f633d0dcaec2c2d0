//! AES-KW and KWP (SP 800-38F).
//!
//! The text is itself a key, so it moves only through general registers, eight bytes at a time.

use super::Mode;
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::tiers::aes;
use crate::drivers::{
    AesDriver, AesEncryptDriver, AesKey, AesKeyBytes, BLOCK, Block, Primitive, drivers_of,
};
use crate::secret::{Secret, copy_secret, copy_word, key_word, tag_matches, wiping_stack};
use crate::{Driver, Error, Lengths};

const SEMIBLOCK: usize = BLOCK / 2;
const PASSES: u64 = 6;
/// Covers what the code that touches the text spills.
const SPILLS: usize = 256;

type Semiblock = [u8; SEMIBLOCK];

/// The algorithm of [`AesKeyWrap`](crate::AesKeyWrap). With its parameter set, it is
/// [`KeyWrapPadded`](crate::algorithms::KeyWrapPadded).
#[derive(Clone)]
pub struct KeyWrap<const PADDED: bool = false>(AesKey);

/// The algorithm of [`AesKeyWrapPadded`](crate::AesKeyWrapPadded).
pub type KeyWrapPadded = KeyWrap<true>;

impl<const PADDED: bool> core::fmt::Debug for KeyWrap<PADDED> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("KeyWrap").finish_non_exhaustive()
    }
}

impl<const PADDED: bool> Mode for KeyWrap<PADDED> {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = if PADDED { "kwp(aes)" } else { "kw(aes)" };
    const DRIVERS: &'static [Driver] = match PADDED {
        true => drivers_of!("kwp(aes)", "kwp-aes", aes::Tier),
        false => drivers_of!("kw(aes)", "kw-aes", aes::Tier),
    };
    const KEY_LENGTHS: &'static Lengths = AesKeyBytes::LENGTHS;
    const UNKEYED: Self = Self(Primitive::UNSET);

    #[inline]
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        self.0.set(simd, tier, AesKeyBytes::new(key)?);
        Ok(())
    }
}

const WHOLE_SEMIBLOCKS: &Lengths = &Lengths::multiple_of(SEMIBLOCK as u64);

impl<const PADDED: bool> KeyWrap<PADDED> {
    /// Section 5.3.1.
    const PLAINTEXT_LENGTHS: &'static Lengths = match PADDED {
        true => &Lengths::between(1, (1 << 32) - 1),
        false => &Lengths::between(16, (1 << 57) - 8),
    };
    const WRAPPED_LENGTHS: &'static Lengths = match PADDED {
        true => &Lengths::between(16, (1 << 32) + 8),
        false => &Lengths::between(24, 1 << 57),
    };

    #[inline]
    pub(crate) const fn wrapped_len(len: usize) -> usize {
        len.div_ceil(SEMIBLOCK)
            .saturating_add(1)
            .saturating_mul(SEMIBLOCK)
    }

    #[inline]
    pub(crate) fn check_plaintext(len: u64) -> Result<(), Error> {
        Error::check_text(len, Self::PLAINTEXT_LENGTHS)?;
        match PADDED {
            true => Ok(()),
            false => Error::check_text(len, WHOLE_SEMIBLOCKS),
        }
    }

    #[inline]
    pub(crate) fn check_wrapped(len: u64) -> Result<(), Error> {
        Error::check_text(len, Self::WRAPPED_LENGTHS)?;
        Error::check_text(len, WHOLE_SEMIBLOCKS)
    }

    /// The semiblock that precedes a key of `len` bytes, if there can be such a key.
    #[inline]
    fn check_value(len: usize) -> Option<Semiblock> {
        if !PADDED {
            return Some([0xa6; SEMIBLOCK]);
        }
        let len = u32::try_from(len).ok()?;
        Some((0xa659_59a6 << 32 | u64::from(len)).to_be_bytes())
    }

    /// `key` has passed its check, and `wrapped` has the length that goes with it.
    #[inline]
    pub(crate) fn wrap(&self, budget: &mut Budget<'_>, key: &[u8], wrapped: &mut [u8]) {
        let (head, body) = (wrapped.as_chunks_mut().0.split_first_mut()).expect("it has two");
        let (whole, ragged) = key.as_chunks();
        wiping_stack::<SPILLS>(|| {
            let mut block = Secret::<BLOCK>::zeroed();
            *halves(&mut block).0 = Self::check_value(key.len()).expect("the length was checked");
            let steps = Steps::over(body.len());
            for step in 0..steps.count {
                let (simd, at) = (budget.spend(BLOCK), steps.place(step));
                let right = halves(&mut block).1;
                // The first pass reads the key where it is, so `wrapped` never holds it.
                match whole.get(at) {
                    _ if step >= body.len() as u64 => copy_word(right, &body[at]),
                    Some(semiblock) => copy_word(right, semiblock),
                    None => {
                        *right = [0; SEMIBLOCK];
                        copy_secret(right, ragged);
                    }
                }
                self.0.ecb_encrypt(simd, InOut::in_place(&mut *block));
                let (left, right) = halves(&mut block);
                steps.mark(step, left);
                copy_word(&mut body[at], right);
            }
            copy_word(head, halves(&mut block).0);
        });
    }

    /// `wrapped` has passed its check, and `padded` is a semiblock shorter. Returns the length of
    /// the key at its start, or else leaves zeros there.
    #[inline]
    pub(crate) fn unwrap(
        &self,
        budget: &mut Budget<'_>,
        wrapped: &[u8],
        padded: &mut [u8],
    ) -> Option<usize> {
        let (head, body) = wrapped.as_chunks().0.split_first().expect("it has two");
        let (mut len, text) = (None, padded.as_chunks_mut().0);
        wiping_stack::<SPILLS>(|| {
            let mut block = Secret::<BLOCK>::zeroed();
            copy_word(halves(&mut block).0, head);
            let steps = Steps::over(body.len());
            for step in (0..steps.count).rev() {
                let (simd, at) = (budget.spend(BLOCK), steps.place(step));
                let is_first_pass = steps.count - step <= body.len() as u64;
                let (left, right) = halves(&mut block);
                steps.mark(step, left);
                copy_word(right, if is_first_pass { &body[at] } else { &text[at] });
                self.0.ecb_decrypt(simd, InOut::in_place(&mut *block));
                copy_word(&mut text[at], halves(&mut block).1);
            }
            len = Self::verified_len(&mut block, text);
        });
        if len.is_none() {
            Buffers::in_place(padded).wipe(budget);
        }
        len
    }

    /// `block` starts with the check value that came out.
    ///
    /// Each length that the key might have is tried as a whole, with the check value and the padding
    /// that go with it. So a failure takes the same steps whatever its cause, and a success shows
    /// only the length.
    #[inline]
    fn verified_len(block: &mut Block, text: &[Semiblock]) -> Option<usize> {
        let last = text.last()?;
        (0..if PADDED { SEMIBLOCK } else { 1 }).find_map(|padding| {
            let (len, mut expected) = (size_of_val(text) - padding, [0; BLOCK]);
            *halves(&mut expected).0 = Self::check_value(len)?;
            *halves(block).1 = (key_word(last) & !(u64::MAX >> (8 * padding))).to_le_bytes();
            tag_matches(block, &expected).then_some(len)
        })
    }
}

/// The block cipher calls on a text of some semiblocks: six passes, or one call for one semiblock.
#[derive(Clone, Copy)]
struct Steps {
    semiblocks: u64,
    count: u64,
}

impl Steps {
    #[inline]
    fn over(semiblocks: usize) -> Self {
        let semiblocks = semiblocks as u64;
        let passes = if semiblocks == 1 { 1 } else { PASSES };
        Self {
            semiblocks,
            count: passes * semiblocks,
        }
    }

    /// The semiblock that a step works on.
    #[inline]
    fn place(self, step: u64) -> usize {
        (step % self.semiblocks) as usize
    }

    /// XORs in the step's number, which a lone call goes without.
    #[inline]
    fn mark(self, step: u64, left: &mut Semiblock) {
        if self.count > 1 {
            *left = (key_word(left) ^ (step + 1).swap_bytes()).to_le_bytes();
        }
    }
}

#[inline(always)]
fn halves(block: &mut Block) -> (&mut Semiblock, &mut Semiblock) {
    let [left, right] = block.as_chunks_mut().0 else {
        unreachable!("it has two")
    };
    (left, right)
}
