//! Wiping and constant-time helpers for the few secrets that Rust code holds.

use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};

use ctutils::CtEq;

/// Zeroes `bytes` with ordinary wide stores that the compiler cannot drop.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// [`wipe`] for storage that may have gaps.
#[inline]
pub(crate) fn wipe_uninit(bytes: &mut [MaybeUninit<u8>]) {
    bytes.fill(MaybeUninit::new(0));
    zeroize::optimization_barrier(bytes);
}

/// Bytes on the stack that are wiped when they go out of scope.
pub(crate) struct Secret<const N: usize>([u8; N]);

impl<const N: usize> Secret<N> {
    #[inline]
    pub(crate) const fn zeroed() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> Deref for Secret<N> {
    type Target = [u8; N];

    #[inline]
    fn deref(&self) -> &[u8; N] {
        &self.0
    }
}

impl<const N: usize> DerefMut for Secret<N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8; N] {
        &mut self.0
    }
}

impl<const N: usize> Drop for Secret<N> {
    #[inline]
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

/// All ones if the top bit is set, else zero. The barrier keeps the compiler from branching on it.
#[inline]
pub(crate) fn top_bit_spread(value: u128) -> u128 {
    let spread = core::hint::black_box((value >> 64) as i64 >> 63);
    i128::from(spread) as u128
}

/// Whether `received` is the start of `computed`. Only the verdict depends on their contents.
#[inline]
pub(crate) fn tag_matches(computed: &[u8; 16], received: &[u8]) -> bool {
    match <[u8; 16]>::try_from(received) {
        Ok(received) => u128::from_ne_bytes(*computed)
            .ct_eq(&u128::from_ne_bytes(received))
            .into(),
        Err(_) => computed
            .get(..received.len())
            .is_some_and(|start| equal(start, received)),
    }
}

/// Whether two secrets are the same. Only the verdict depends on their contents.
pub(crate) fn equal(a: &[u8], b: &[u8]) -> bool {
    a.ct_eq(b).into()
}
