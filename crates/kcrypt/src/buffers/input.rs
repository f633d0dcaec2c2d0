//! Bytes that are only read: AAD, and text that is being hashed.

use core::marker::PhantomData;

use super::BLOCK;
use super::cursor::{Cursor, Meter, direct_len};
use crate::Error;
use crate::budget::{Budget, SLICE, SimdToken};
use crate::secret::Secret;
use crate::target::inline_unless_bare_metal;

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    /// On a byte, unless `len` is zero. `len` bytes from there are readable for `'a`.
    cursor: Cursor,
    len: usize,
    bytes: PhantomData<&'a [u8]>,
}

impl<'a> Input<'a> {
    /// # Safety
    /// `cursor` is on the first of `len` bytes that are readable and unchanged for `'a`.
    #[inline]
    pub(super) unsafe fn from_raw(cursor: Cursor, len: usize) -> Self {
        Self {
            cursor,
            len,
            bytes: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        // SAFETY: the borrow covers the bytes, and an `Input` never writes.
        unsafe {
            Self::from_raw(
                Cursor::flat(bytes.as_ptr().cast_mut(), bytes.len()),
                bytes.len(),
            )
        }
    }

    #[inline]
    pub(crate) fn gathered(
        meter: &mut impl Meter,
        segments: &'a [&'a [u8]],
    ) -> Result<Self, Error> {
        let (cursor, len) = Cursor::over(meter, segments).ok_or(Error::SegmentsTooLong)?;
        // SAFETY: the borrow covers the list and its segments.
        Ok(unsafe { Self::from_raw(cursor, len) })
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The bytes, if they lie in one piece.
    #[inline]
    pub(crate) fn flat(&self) -> Option<&'a [u8]> {
        // SAFETY: the cursor's run covers all `len` bytes.
        let bytes = || unsafe { core::slice::from_raw_parts(self.cursor.at, self.len) };
        (self.cursor.run >= self.len).then(bytes)
    }

    /// Takes the first `len` bytes off, or all of them if there are fewer.
    #[inline]
    pub(crate) fn split_to(&mut self, meter: &mut impl Meter, len: usize) -> Self {
        let (cursor, len) = (self.cursor, len.min(self.len));
        // SAFETY: `self.len` bytes are left.
        self.cursor = unsafe { cursor.after(meter, len, self.len) };
        self.len -= len;
        Self {
            cursor,
            len,
            bytes: PhantomData,
        }
    }

    /// Takes off the bytes at the start that lie in one piece, unless none is left.
    #[inline]
    pub(crate) fn take_flat(&mut self, meter: &mut impl Meter) -> Option<&'a [u8]> {
        if self.len == 0 {
            return None;
        }
        self.split_to(meter, self.cursor.run).flat()
    }

    /// Copies to the start of `out`, as much as fits.
    #[inline]
    pub(crate) fn copy_to(mut self, meter: &mut impl Meter, out: &mut [u8]) {
        let to = out.as_mut_ptr();
        // SAFETY: both sides have that many bytes, and an exclusive borrow overlaps nothing.
        unsafe {
            self.cursor
                .advance(meter, self.len.min(out.len()), |piece, len, offset| {
                    piece.copy_to_nonoverlapping(to.add(offset), len);
                });
        }
    }

    /// Shows `step` all the bytes in order, in flat pieces of at most a slice. Each piece but the
    /// last is a whole number of granules.
    #[inline]
    pub(crate) fn walk<const GRANULE: usize>(
        mut self,
        budget: &mut Budget<'_>,
        mut step: impl FnMut(SimdToken<'_>, &[u8]),
    ) {
        while self.len > 0 {
            let direct = direct_len::<GRANULE>(self.cursor.run, self.len);
            let mut granule;
            let piece = if direct > 0 {
                // SAFETY: the cursor's run covers these bytes.
                unsafe { core::slice::from_raw_parts(self.cursor.at, direct) }
            } else {
                granule = Secret::<GRANULE>::zeroed();
                self.load_granule(budget, &mut *granule);
                &granule[..self.len.min(GRANULE)]
            };
            step(budget.spend(piece.len()), piece);
            // SAFETY: `self.len` bytes are left, and a panic drops the cursor.
            unsafe { self.cursor.skip(budget, piece.len(), self.len) };
            self.len -= piece.len();
        }
    }

    inline_unless_bare_metal!(
        fn load_granule(&self, budget: &mut Budget<'_>, granule: &mut [u8]) {
            self.copy_to(budget, granule);
        }
    );

    /// [`Self::walk`] in blocks. One slice is a plain call, and the loop stays out of line.
    #[inline(always)]
    pub(crate) fn walk_blocks(
        self,
        budget: &mut Budget<'_>,
        mut step: impl FnMut(SimdToken<'_>, &[u8]),
    ) {
        #[inline(never)]
        fn walk(data: Input<'_>, budget: &mut Budget<'_>, step: impl FnMut(SimdToken<'_>, &[u8])) {
            data.walk::<BLOCK>(budget, step);
        }

        match self.flat() {
            Some(data) if data.len() <= SLICE => step(budget.spend(data.len()), data),
            _ => walk(self, budget, step),
        }
    }
}
