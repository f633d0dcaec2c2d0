//! RustCrypto's buffers as ours.

use inout::InOutBuf;

use super::InOut;

/// A byte, or an array of them.
///
/// # Safety
/// It has no padding, and any bytes are a valid one.
pub(crate) unsafe trait Bytes {}

// SAFETY: it is a byte.
unsafe impl Bytes for u8 {}
// SAFETY: `Array` is a transparent wrapper of `[u8; 16]`.
#[cfg(feature = "cipher-0_5")]
unsafe impl Bytes for cipher::Array<u8, cipher::consts::U16> {}

impl<'a> InOut<'a> {
    #[inline]
    pub(crate) fn from_inout<T: Bytes>(buffer: InOutBuf<'a, 'a, T>) -> Self {
        let len = buffer.len() * size_of::<T>();
        let (src, dst) = buffer.into_raw();
        // SAFETY: an `InOutBuf` borrows a source and a destination that are the same or apart.
        unsafe { Self::from_raw(src.cast(), dst.cast(), len) }
    }
}
