//! The compression functions of SHA-1, SHA-2 and BLAKE2s.

use kcrypt_core::fpu::EntryCost;

use super::{Streams, sha_padding};
use crate::budget::SimdToken;
use crate::drivers::dispatch::dispatched;
use crate::drivers::tiers::{self, Family};
use crate::secret::{ByteArray, Plain, Wiped};

/// A compression function, as the enum of its tiers.
pub(crate) trait Compression: Family + HashDriver<Self> + Plain {
    /// The standard's words in order, each little-endian, and then zeros.
    type State: ByteArray;
    /// Sixteen words.
    type Block: ByteArray;
    /// Whether the last block is compressed differently, and so must wait until it is known to be
    /// the last. Otherwise a message ends with [`sha_padding`].
    const FLAGS_LAST_BLOCK: bool;
    const BLOCK: usize = Self::Block::LEN;
    const WORD: usize = Self::BLOCK / 16;
}

/// A state that has had one block, and is to get the first `inner_len` bytes of a digest.
#[derive(Clone, Copy)]
pub(crate) struct Outer<'a, S> {
    pub(crate) state: &'a S,
    pub(crate) inner_len: usize,
}

/// It has no key, so a tier is its own driver. `before` counts the bytes already in the state.
pub(crate) trait HashDriver<C: Compression> {
    /// Compresses whole blocks.
    fn absorb(&self, simd: SimdToken<'_>, state: &mut C::State, before: u64, blocks: &[u8]);

    /// Writes the untruncated digest of a message that ends in `rest`.
    #[inline]
    fn finish(
        &self,
        simd: SimdToken<'_>,
        state: &C::State,
        before: u64,
        rest: &[u8],
        digest: &mut C::State,
    ) {
        sha_padding::finish::<C>(state, before, rest, digest, |state, blocks| {
            self.absorb(simd, state, 0, blocks);
        });
    }

    /// The same, and then the `outer` hash of that digest, as HMAC ends.
    #[inline]
    fn finish_nested(
        &self,
        simd: SimdToken<'_>,
        state: &C::State,
        before: u64,
        rest: &[u8],
        outer: Outer<'_, C::State>,
        digest: &mut C::State,
    ) {
        let mut inner = Wiped::<C::State>::zeroed();
        self.finish(simd, state, before, rest, &mut inner);
        let inner = &inner.as_ref()[..outer.inner_len.min(C::State::LEN)];
        self.finish(simd, outer.state, C::BLOCK as u64, inner, digest);
    }

    /// The bytes of blocks from which it beats the generic driver by a section of this cost.
    #[inline]
    fn break_even(&self, _cost: EntryCost) -> usize {
        usize::MAX
    }

    /// The most messages that it gains from having at once.
    #[inline]
    fn lanes(&self) -> usize {
        1
    }

    /// The length from which a batch's messages gain from that.
    #[inline]
    fn shortest_in_lanes(&self) -> usize {
        0
    }

    /// Compresses the step that `streams` has come to, in the way that is fastest for so many.
    #[inline]
    fn absorb_streams(&self, simd: SimdToken<'_>, streams: &mut Streams<'_, C>) {
        streams.each_from(0, |state, blocks| self.absorb(simd, state, 0, blocks));
    }
}

macro_rules! compression {
    ($name:ident = $family:ident { state: $state:literal, block: $block:literal, flags_last_block: $flags:literal }) => {
        pub(crate) type $name = tiers::$family::Tier;

        impl Compression for $name {
            type State = [u8; $state];
            type Block = [u8; $block];
            const FLAGS_LAST_BLOCK: bool = $flags;
        }

        impl HashDriver<Self> for $name {
            dispatched!(@methods $family []
                fn absorb(&self, simd: SimdToken<'_>, state: &mut [u8; $state], before: u64, blocks: &[u8]);
                fn finish(
                    &self,
                    simd: SimdToken<'_>,
                    state: &[u8; $state],
                    before: u64,
                    rest: &[u8],
                    digest: &mut [u8; $state],
                );
                fn finish_nested(
                    &self,
                    simd: SimdToken<'_>,
                    state: &[u8; $state],
                    before: u64,
                    rest: &[u8],
                    outer: Outer<'_, [u8; $state]>,
                    digest: &mut [u8; $state],
                );
                fn shortest_in_lanes(&self) -> usize;
                fn break_even(&self, cost: EntryCost) -> usize;
                fn lanes(&self) -> usize;
                fn absorb_streams(&self, simd: SimdToken<'_>, streams: &mut Streams<'_, Self>);
            );
        }
    };
}

compression!(
    Sha1Tier = sha1 {
        state: 32,
        block: 64,
        flags_last_block: false
    }
);
compression!(
    Sha256Tier = sha256 {
        state: 32,
        block: 64,
        flags_last_block: false
    }
);
compression!(
    Sha512Tier = sha512 {
        state: 64,
        block: 128,
        flags_last_block: false
    }
);
compression!(
    Blake2sTier = blake2s {
        state: 32,
        block: 64,
        flags_last_block: true
    }
);
