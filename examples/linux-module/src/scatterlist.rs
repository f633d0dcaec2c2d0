//! A stretch of a scatterlist, as flat pieces.

use core::ptr;

use crate::linux::{self, Errno, Scatterlist};

pub type Piece = *mut [u8];

/// Yields the pieces that are not empty.
#[derive(Clone)]
pub struct Pieces {
    entry: *mut Scatterlist,
    skip: usize,
    left: usize,
}

impl Pieces {
    /// The `len` bytes of `list` after the first `skip`.
    ///
    /// # Safety
    /// The list and its bytes stay valid for as long as this or a clone is used.
    pub unsafe fn new(list: *mut Scatterlist, skip: usize, len: usize) -> Self {
        Self {
            entry: list,
            skip,
            left: len,
        }
    }

    /// How many there are. It fails if the list ends too soon.
    pub fn checked_count(&self) -> Result<usize, Errno> {
        let mut rest = self.clone();
        let count = rest.by_ref().count();
        (rest.left == 0).then_some(count).ok_or(Errno::Invalid)
    }
}

impl Iterator for Pieces {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        while self.left > 0 && !self.entry.is_null() {
            let mut len = 0;
            // SAFETY: the entry is in the list, which is valid.
            let start = unsafe { linux::kcrypt_linux_segment(self.entry, &mut len) };
            let skipped = self.skip.min(len);
            let taken = self.left.min(len - skipped);
            self.skip -= skipped;
            self.left -= taken;
            // A list that is just long enough need not mark its end.
            if self.left > 0 {
                // SAFETY: as above.
                self.entry = unsafe { linux::kcrypt_linux_next(self.entry) };
            }
            if taken > 0 {
                let start = start.wrapping_add(skipped);
                return Some(ptr::slice_from_raw_parts_mut(start, taken));
            }
        }
        None
    }
}

/// Shows `visit` each run of bytes that is flat in both: its two addresses and its length.
pub fn side_by_side(
    from: impl IntoIterator<Item = Piece>,
    to: impl IntoIterator<Item = Piece>,
    mut visit: impl FnMut(*mut u8, *mut u8, usize),
) {
    let (mut from, mut to) = (from.into_iter(), to.into_iter());
    let (mut source, mut destination) = (from.next(), to.next());
    while let (Some(a), Some(b)) = (source, destination) {
        let len = a.len().min(b.len());
        visit(a.cast(), b.cast(), len);
        source = after(a, len).or_else(|| from.next());
        destination = after(b, len).or_else(|| to.next());
    }
}

fn after(piece: Piece, len: usize) -> Option<Piece> {
    let start = piece.cast::<u8>().wrapping_add(len);
    (len < piece.len()).then(|| ptr::slice_from_raw_parts_mut(start, piece.len() - len))
}

/// Copies the bytes that are not already in their place.
///
/// # Safety
/// `from` may be read and `to` written.
pub unsafe fn copy(from: impl IntoIterator<Item = Piece>, to: impl IntoIterator<Item = Piece>) {
    side_by_side(from, to, |from, to, len| {
        if from != to {
            // SAFETY: the caller's promise.
            unsafe { to.copy_from(from, len) };
        }
    });
}
