//! A position in a flat buffer or a list of segments.

use core::ptr::{self, NonNull};

use crate::budget::Budget;

/// The work of moving to the next segment, empty or not, in bytes of text.
const SEGMENT_WORK: usize = 64;
/// The most segments that are looked at ahead of a walk, since that look is not counted.
const LOOK_AHEAD: usize = 64;

/// Is told of each move to the next segment, since a list may be of any length.
pub(crate) trait Meter {
    fn count_segment(&mut self);
}

impl Meter for Budget<'_> {
    #[inline]
    fn count_segment(&mut self) {
        self.spend(SEGMENT_WORK);
    }
}

/// For a walk that is outside any section of ours, or that has been counted in advance.
pub(crate) struct Unmetered;

impl Meter for Unmetered {
    #[inline]
    fn count_segment(&mut self) {}
}

/// It does not know where the bytes end: its owner counts them, and keeps them borrowed.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Cursor {
    pub(super) at: *mut u8,
    /// The bytes from `at` to the end of its segment.
    pub(super) run: usize,
    pub(super) next_segment: *const *mut [u8],
}

impl Cursor {
    #[inline]
    pub(super) fn flat(at: *mut u8, len: usize) -> Self {
        Self {
            at,
            run: len,
            next_segment: ptr::null(),
        }
    }

    /// The start of `segments`, a list of `&[u8]` or `&mut [u8]`, and the bytes in it.
    #[inline]
    pub(super) fn over<S: Segment>(
        meter: &mut impl Meter,
        segments: &[S],
    ) -> Option<(Self, usize)> {
        let len = segments.iter().try_fold(0usize, |sum, segment| {
            meter.count_segment();
            sum.checked_add(segment.len())
        })?;
        let next_segment = segments.as_ptr().cast();
        let mut cursor = Self {
            at: NonNull::dangling().as_ptr(),
            run: 0,
            next_segment,
        };
        if len > 0 {
            // SAFETY: a byte is left, and a `Segment` is laid out as a `*mut [u8]`.
            unsafe { cursor.find_byte(meter) };
        }
        Some((cursor, len))
    }

    /// Passes over spent and empty segments.
    ///
    /// # Safety
    /// At least one byte is left.
    #[inline]
    pub(super) unsafe fn find_byte(&mut self, meter: &mut impl Meter) {
        while self.run == 0 {
            meter.count_segment();
            // SAFETY: the byte that is left is in a later segment.
            let segment = unsafe { self.next_segment.read() };
            let next_segment = self.next_segment.wrapping_add(1);
            *self = Self {
                at: segment.cast(),
                run: segment.len(),
                next_segment,
            };
        }
    }

    /// The work of passing the segments that hold the `left` bytes, unless they are too many.
    ///
    /// # Safety
    /// `left` bytes are left.
    #[inline]
    pub(super) unsafe fn work_to_end(&self, left: usize) -> Option<usize> {
        let (mut seen, mut count) = (self.run, 0);
        while seen < left {
            if count == LOOK_AHEAD {
                return None;
            }
            // SAFETY: a byte is left beyond the segments seen.
            seen += unsafe { self.next_segment.add(count).read() }.len();
            count += 1;
        }
        Some(count * SEGMENT_WORK)
    }

    /// Advances by `len` bytes, showing `visit` each flat piece and its offset among them.
    ///
    /// # Safety
    /// At least `len` bytes are left.
    #[inline]
    pub(super) unsafe fn advance(
        &mut self,
        meter: &mut impl Meter,
        len: usize,
        mut visit: impl FnMut(*mut u8, usize, usize),
    ) {
        let mut done = 0;
        while done < len {
            // SAFETY: `len - done` bytes are left.
            unsafe { self.find_byte(meter) };
            let piece = self.run.min(len - done);
            visit(self.at, piece, done);
            self.at = self.at.wrapping_add(piece);
            self.run -= piece;
            done += piece;
        }
    }

    /// The position `len` bytes on, or at the end of the `left` that there are. It is a copy, so
    /// that a panic at a yield leaves its owner as it was.
    ///
    /// # Safety
    /// `left` bytes are left.
    #[inline]
    pub(super) unsafe fn after(mut self, meter: &mut impl Meter, len: usize, left: usize) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { self.skip(meter, len, left) };
        self
    }

    /// Moves to that position. After a panic at a yield, it must not be used again.
    ///
    /// # Safety
    /// `left` bytes are left.
    #[inline(always)]
    pub(super) unsafe fn skip(&mut self, meter: &mut impl Meter, len: usize, left: usize) {
        let len = len.min(left);
        if len < self.run || left <= self.run {
            self.at = self.at.wrapping_add(len);
            self.run -= len;
        } else {
            // SAFETY: passed on to the caller.
            unsafe { self.skip_to_later_segment(meter, len, left) }
        }
    }

    crate::target::inline_unless_bare_metal!(
        /// On bare metal this stays out of line, so that what it keeps across a yield is off the stack
        /// while a driver runs.
        ///
        /// # Safety
        /// `left` bytes are left, and `len` is at most that.
        unsafe fn skip_to_later_segment(
            &mut self,
            meter: &mut impl Meter,
            len: usize,
            left: usize,
        ) {
            // SAFETY: `len` is at most `left`, and a byte follows if it is less.
            unsafe {
                self.advance(meter, len, |_, _, _| ());
                if len < left {
                    self.find_byte(meter);
                }
            }
        }
    );
}

/// A reference with the layout of `*mut [u8]`.
pub(super) trait Segment {
    fn len(&self) -> usize;
}

impl Segment for &[u8] {
    fn len(&self) -> usize {
        <[u8]>::len(self)
    }
}

impl Segment for &mut [u8] {
    fn len(&self) -> usize {
        <[u8]>::len(self)
    }
}

/// How much of the `left` bytes to take straight from a flat `run`: all of them if they fit, or
/// else whole granules, and at most a slice. Zero means that a granule straddles segments.
#[inline]
pub(super) fn direct_len<const GRANULE: usize>(run: usize, left: usize) -> usize {
    let run = run.min(crate::budget::SLICE);
    if left <= run {
        left
    } else {
        run - run % GRANULE
    }
}
