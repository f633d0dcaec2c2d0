//! SHA-256 and SHA-512 in portable Rust (FIPS 180-4, 6.2 and 6.4).

use crate::budget::SimdToken;
use crate::drivers::sha_constants::{SHA256_ROUNDS, SHA512_ROUNDS};
use crate::drivers::tiers::{sha256, sha512};
use crate::drivers::{HashDriver, Sha256Tier, Sha512Tier};
use crate::secret::{in_general_register, wiping_stack};

/// `$big` are the rotations of Σ0 and Σ1, and `$small` the rotations and the shift of σ0 and σ1.
macro_rules! sha2 {
    ($family:ident, $tier:ty, $word:ty, $constants:expr, big: $big:expr, small: $small:expr) => {
        impl HashDriver<$tier> for $family::Generic {
            #[inline]
            fn absorb(&self, _: SimdToken<'_>, state: &mut [u8; 8 * size_of::<$word>()], _: u64, blocks: &[u8]) {
                wiping_stack::<{ 256 + 64 * size_of::<$word>() }>(|| $family(state, blocks));
            }
        }

        #[inline]
        fn $family(state: &mut [u8; 8 * size_of::<$word>()], blocks: &[u8]) {
            const WORD: usize = size_of::<$word>();
            let scalar = |word: $word| in_general_register(word.into()) as $word;
            // Nested, the rotations need no copies of `x`.
            let big = |x: $word, [a, b, c]: [u32; 3]| {
                ((x.rotate_right(c - b) ^ x).rotate_right(b - a) ^ x).rotate_right(a)
            };
            let small = |x: $word, [a, b, shift]: [u32; 3]| {
                (x.rotate_right(b - a) ^ x).rotate_right(a) ^ x >> shift
            };
            let state = state.as_chunks_mut::<WORD>().0;
            for block in blocks.as_chunks::<{ 16 * WORD }>().0 {
                let mut schedule = [0; 16];
                for (word, bytes) in schedule.iter_mut().zip(block.as_chunks().0) {
                    *word = scalar(<$word>::from_be_bytes(*bytes));
                }
                let mut working: [$word; 8] =
                    core::array::from_fn(|i| scalar(<$word>::from_le_bytes(state[i])));
                for (pass, constants) in $constants.0.as_chunks::<16>().0.iter().enumerate() {
                    super::unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                        if pass > 0 {
                            let w = |back: usize| schedule[(i + 16 - back) % 16];
                            let word = w(16).wrapping_add(small(w(15), $small[0])).wrapping_add(w(7));
                            schedule[i] = word.wrapping_add(small(w(2), $small[1]));
                        }
                        let [a, b, c, d, e, f, g, h] = working;
                        let sum = h.wrapping_add(constants[i]).wrapping_add(schedule[i]);
                        let sum = sum.wrapping_add((f ^ g) & e ^ g).wrapping_add(big(e, $big[1]));
                        // The barriers make the compiler reuse this `a ^ b` as the next `b ^ c`.
                        let mix = big(a, $big[0]).wrapping_add(scalar(a ^ b) & scalar(b ^ c) ^ b);
                        working = [sum.wrapping_add(mix), a, b, c, d.wrapping_add(sum), e, f, g];
                    });
                }
                for (bytes, word) in state.iter_mut().zip(working) {
                    *bytes = scalar(<$word>::from_le_bytes(*bytes).wrapping_add(word)).to_le_bytes();
                }
            }
        }
    };
}

sha2!(sha256, Sha256Tier, u32, SHA256_ROUNDS, big: [[2, 13, 22], [6, 11, 25]], small: [[7, 18, 3], [17, 19, 10]]);
sha2!(sha512, Sha512Tier, u64, SHA512_ROUNDS, big: [[28, 34, 39], [14, 18, 41]], small: [[1, 8, 7], [19, 61, 6]]);
