//! The buffer shape that nearly every driver call takes.

use core::marker::PhantomData;
use core::ops::Range;

use crate::Error;

/// A flat source and destination of one length.
///
/// They are the same bytes, or apart, or (only when an AEAD opens) overlap with the destination
/// at any lower address. So a driver works forwards, and is done reading a source byte before it
/// stores to the destination byte of the same or a later index.
#[repr(C)]
pub(crate) struct InOut<'a> {
    src: *const u8,
    dst: *mut u8,
    len: usize,
    buffers: PhantomData<&'a mut [u8]>,
}

/// Field offsets, for assembly.
#[allow(dead_code, reason = "only some architectures read them")]
impl InOut<'_> {
    pub(crate) const SRC: usize = core::mem::offset_of!(Self, src);
    pub(crate) const DST: usize = core::mem::offset_of!(Self, dst);
    pub(crate) const LEN: usize = core::mem::offset_of!(Self, len);
}

impl<'a> InOut<'a> {
    /// # Safety
    /// For `'a`, `src` is readable and `dst` readable and writable for `len` bytes, and nothing
    /// else writes to either or reads `dst`. They overlap only as the type allows.
    #[inline]
    pub(super) unsafe fn from_raw(src: *const u8, dst: *mut u8, len: usize) -> Self {
        Self {
            src,
            dst,
            len,
            buffers: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn in_place(bytes: &'a mut [u8]) -> Self {
        let start = bytes.as_mut_ptr();
        // SAFETY: both pointers come from one exclusive borrow of that length.
        unsafe { Self::from_raw(start, start, bytes.len()) }
    }

    #[inline]
    pub(crate) fn separate(src: &'a [u8], dst: &'a mut [u8]) -> Result<Self, Error> {
        if src.len() != dst.len() {
            return Err(Error::OutputLength {
                input: src.len(),
                output: dst.len(),
            });
        }
        // SAFETY: the borrows are apart, and have the same length.
        Ok(unsafe { Self::from_raw(src.as_ptr(), dst.as_mut_ptr(), src.len()) })
    }

    /// From `buffer[offset..]` to the start of `buffer`.
    #[inline]
    pub(crate) fn shifted(buffer: &'a mut [u8], offset: usize) -> Result<Self, Error> {
        let got = buffer.len();
        let len = got.checked_sub(offset).ok_or(Error::BufferTooShort {
            got,
            needed: offset,
        })?;
        let start = buffer.as_mut_ptr();
        // SAFETY: both ranges lie in one exclusive borrow, the destination first.
        Ok(unsafe { Self::from_raw(start.add(offset), start, len) })
    }

    #[inline]
    pub(crate) fn block<const N: usize>(src: &'a [u8; N], dst: &'a mut [u8; N]) -> Self {
        // SAFETY: the borrows are apart, and both are `N` bytes long.
        unsafe { Self::from_raw(src.as_ptr(), dst.as_mut_ptr(), N) }
    }

    /// Readable for `len()` bytes.
    #[inline]
    pub(crate) fn src(&self) -> *const u8 {
        self.src
    }

    /// Writable for `len()` bytes.
    #[inline]
    pub(crate) fn dst(&self) -> *mut u8 {
        self.dst
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn source(&self) -> &[u8] {
        // SAFETY: the source is readable, and nothing can write while `self` is borrowed.
        unsafe { core::slice::from_raw_parts(self.src(), self.len) }
    }

    #[inline]
    pub(crate) fn output(&self) -> &[u8] {
        // SAFETY: the destination is readable, and nothing can write while `self` is borrowed.
        unsafe { core::slice::from_raw_parts(self.dst(), self.len) }
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> InOut<'_> {
        Self { ..*self }
    }

    /// Takes the first `len` bytes off, or all of them if there are fewer.
    #[inline]
    pub(crate) fn split_to(&mut self, len: usize) -> InOut<'_> {
        let front = Self {
            len: len.min(self.len),
            ..*self
        };
        self.src = self.src.wrapping_add(front.len);
        self.dst = self.dst.wrapping_add(front.len);
        self.len -= front.len;
        front
    }

    /// The bytes of `range`, as far as there are any.
    #[inline]
    pub(crate) fn into_range(mut self, range: Range<usize>) -> Self {
        self.len = self.len.min(range.end);
        self.split_to(range.start);
        self
    }

    /// Becomes its own output, as a text in place.
    #[inline]
    pub(crate) fn forget_source(&mut self) {
        self.src = self.dst;
    }

    #[inline]
    pub(crate) fn into_source(self) -> &'a [u8] {
        // SAFETY: the source is readable, and consuming `self` leaves no way to write.
        unsafe { core::slice::from_raw_parts(self.src, self.len) }
    }

    /// Moves the source to the destination, for code that can only work in place.
    #[inline]
    pub(crate) fn into_slice(self) -> &'a mut [u8] {
        // SAFETY: both are valid for `len` bytes, `copy` allows an overlap, and consuming `self`
        // leaves the slice as the only way to the destination.
        unsafe {
            if self.src != self.dst {
                core::ptr::copy(self.src, self.dst, self.len);
            }
            core::slice::from_raw_parts_mut(self.dst, self.len)
        }
    }
}
