//! How SHA-1 and SHA-2 end a message (FIPS 180-4, 5.1): a one bit, zeros, and the length in bits.

use super::Compression;
use crate::secret::{ByteArray, Wiped, copy_secret, map_words};

/// Marks the end of the `filled` bytes in a block that is otherwise zeros. Returns whether the
/// length fits after the mark; if not, it goes in another block of zeros.
#[inline(always)]
pub(crate) fn mark_end<C: Compression>(block: &mut C::Block, filled: usize) -> bool {
    block.as_mut()[filled % C::BLOCK] = 0x80;
    filled < C::BLOCK - 2 * C::WORD
}

/// Ends the last block with the length of a message of `len` bytes.
#[inline(always)]
pub(crate) fn put_length<C: Compression>(block: &mut C::Block, len: u64) {
    let bits = (8 * u128::from(len)).to_be_bytes();
    block.as_mut()[C::BLOCK - 2 * C::WORD..].copy_from_slice(&bits[16 - 2 * C::WORD..]);
}

/// Turns the last state into the digest.
#[inline(always)]
pub(crate) fn to_big_endian<C: Compression>(state: &mut C::State) {
    map_words(state.as_mut(), |_, word| match C::WORD {
        4 => word.swap_bytes().rotate_left(32),
        _ => word.swap_bytes(),
    });
}

/// [`HashDriver::finish`](super::HashDriver::finish) for a driver that can only `absorb`.
#[inline(always)]
pub(in crate::drivers) fn finish<C: Compression>(
    state: &C::State,
    before: u64,
    rest: &[u8],
    digest: &mut C::State,
    absorb: impl Fn(&mut C::State, &[u8]),
) {
    let (whole, tail) = rest.split_at(rest.len() - rest.len() % C::BLOCK);
    let mut block = Wiped::<C::Block>::zeroed();
    copy_secret(digest.as_mut(), state.as_ref());
    copy_secret(block.as_mut(), tail);
    let length_fits = mark_end::<C>(&mut block, tail.len());
    if !whole.is_empty() {
        absorb(digest, whole);
    }
    if !length_fits {
        absorb(digest, block.as_ref());
        *block = ByteArray::ZEROS;
    }
    put_length::<C>(&mut block, before.wrapping_add(rest.len() as u64));
    absorb(digest, block.as_ref());
    to_big_endian::<C>(digest);
}
