//! SHA-1 and SHA-2 on the Arm extensions.

use kcrypt_core::fpu::EntryCost;

use crate::budget::SimdToken;
use crate::drivers::aarch64::functions;
use crate::drivers::sha_constants::{SHA1_ROUNDS, SHA256_ROUNDS, SHA512_ROUNDS};
use crate::drivers::tiers::{sha1, sha256, sha512};
use crate::drivers::{Compression, HashDriver, Sha1Tier, Sha256Tier, Sha512Tier, Stream, Streams};

functions! {
    files = ["../common.s", "words.s", "sha1.s"],
    operands = [];
    unsafe fn sha1_absorb(state: &mut [u8; 32], src: *const u8, len: usize, constants: &[u32; 4])
        = "sha1_absorb";
}

functions! {
    files = ["../common.s", "words.s", "sha256.s"],
    operands = [];
    unsafe fn sha256_absorb(state: &mut [u8; 32], src: *const u8, len: usize, constants: &[u32; 64])
        = "sha256_absorb";
    unsafe fn sha256_pair(streams: *const Stream, start: usize, end: usize, constants: &[u32; 64])
        = "sha256_absorb_two";
}

functions! {
    files = ["../common.s", "words.s", "sha512.s"],
    operands = [];
    unsafe fn sha512_absorb(state: &mut [u8; 64], src: *const u8, len: usize, constants: &[u64; 80])
        = "sha512_absorb";
}

/// The methods of [`HashDriver`] for one stream.
macro_rules! one_stream {
    ($tier:ty, $function:ident, $constants:expr) => {
        #[inline]
        fn absorb(
            &self,
            _: SimdToken<'_>,
            state: &mut <$tier as Compression>::State,
            _: u64,
            blocks: &[u8],
        ) {
            let len = blocks.len() - blocks.len() % <$tier>::BLOCK;
            // SAFETY: the tier proves the features, the token the section, and the types the rest.
            unsafe { $function(state, blocks.as_ptr(), len, &$constants) }
        }

        /// Not measured. Even a full save moves only 512 bytes of registers, which should take less
        /// than the instructions gain on one block.
        #[inline]
        fn break_even(&self, cost: EntryCost) -> usize {
            match cost {
                EntryCost::Free | EntryCost::Moves | EntryCost::FullSave => 0,
                _ => usize::MAX,
            }
        }
    };
}

impl HashDriver<Sha1Tier> for sha1::Ce {
    one_stream!(Sha1Tier, sha1_absorb, SHA1_ROUNDS);
}

impl HashDriver<Sha256Tier> for sha256::Ce {
    one_stream!(Sha256Tier, sha256_absorb, SHA256_ROUNDS.0);

    #[inline]
    fn lanes(&self) -> usize {
        2
    }

    /// As with SHA-NI, a shorter message would not repay putting its blocks together in a lane.
    #[inline]
    fn shortest_in_lanes(&self) -> usize {
        128
    }

    #[inline]
    fn absorb_streams(&self, simd: SimdToken<'_>, streams: &mut Streams<'_, Sha256Tier>) {
        // SAFETY: the tier proves the features, and the token the section.
        let first = unsafe {
            streams.in_groups::<2>(0, 2, |streams, start, end| {
                sha256_pair(streams, start, end, &SHA256_ROUNDS.0);
            })
        };
        streams.each_from(first, |state, blocks| self.absorb(simd, state, 0, blocks));
    }
}

impl HashDriver<Sha512Tier> for sha512::Ce {
    one_stream!(Sha512Tier, sha512_absorb, SHA512_ROUNDS.0);
}
