//! Turns any [`Buffers`] into the flat, bounded pieces that drivers take.

use core::mem::MaybeUninit;

use super::cursor::{Meter, Unmetered, direct_len};
use super::{BLOCK, Buffers, InOut};
use crate::budget::{Budget, SLICE, SimdToken};
use crate::secret::{self, Secret};

/// A scattered text up to this long is copied together: for an Ethernet packet two copies cost
/// less than a driver call for each segment and each block that straddles two. A kernel's stack
/// has no room for that beside the section's save area.
pub(crate) const BOUNCE: usize = if crate::target::BARE_METAL { 256 } else { 1504 };

impl Buffers<'_> {
    /// Runs `step` over the text in order, in flat pieces of at most a slice. Each piece but the
    /// last is a whole number of granules.
    #[inline]
    pub(super) fn each_piece<const GRANULE: usize, M: Meter>(
        mut self,
        meter: &mut M,
        mut step: impl FnMut(&mut M, InOut<'_>),
    ) {
        while self.len > 0 {
            let direct = direct_len::<GRANULE>(self.flat_len(), self.len);
            if direct > 0 {
                // SAFETY: both runs cover these bytes, which stay borrowed through `self`.
                step(meter, unsafe {
                    InOut::from_raw(self.src.at, self.dst.at, direct)
                });
                self.split_to(meter, direct);
            } else {
                self.edit::<GRANULE, _>(meter, |meter, granule| {
                    step(meter, InOut::in_place(granule))
                });
                self.split_to(meter, GRANULE);
            }
        }
    }

    /// [`Self::each_piece`], with each piece counted as work.
    #[inline]
    pub(crate) fn walk<const GRANULE: usize>(
        self,
        budget: &mut Budget<'_>,
        mut step: impl FnMut(SimdToken<'_>, InOut<'_>),
    ) {
        self.each_piece::<GRANULE, _>(budget, |budget, piece| {
            step(budget.spend(piece.len()), piece)
        });
    }

    /// [`Self::walk`] in blocks. One slice is a plain call, and the loop stays out of line.
    #[inline(always)]
    pub(crate) fn walk_blocks(
        mut self,
        budget: &mut Budget<'_>,
        mut step: impl FnMut(SimdToken<'_>, InOut<'_>),
    ) {
        #[inline(never)]
        fn walk(
            text: Buffers<'_>,
            budget: &mut Budget<'_>,
            step: impl FnMut(SimdToken<'_>, InOut<'_>),
        ) {
            text.walk::<BLOCK>(budget, step);
        }

        match self.one_slice() {
            Some(text) => step(budget.spend(text.len()), text),
            None => walk(self, budget, step),
        }
    }

    /// The text, if a driver can take it in one call: it is flat, and at most a slice.
    #[inline(always)]
    pub(crate) fn one_slice(&mut self) -> Option<InOut<'_>> {
        self.flat().filter(|text| text.len() <= SLICE)
    }

    /// Rewrites the first `N` bytes, or all if there are fewer, through a copy on the stack.
    #[inline]
    fn edit<const N: usize, M: Meter>(
        &mut self,
        meter: &mut M,
        edit: impl FnOnce(&mut M, &mut [u8]),
    ) {
        let mut copy = Secret::<N>::zeroed();
        let copy = &mut copy[..self.len.min(N)];
        self.source().copy_to(meter, copy);
        edit(meter, copy);
        self.store(meter, copy);
    }

    /// XORs a text of at most 64 bytes with the start of `keystream`.
    #[inline]
    pub(crate) fn xor_with(mut self, budget: &mut Budget<'_>, keystream: &[u8]) {
        self.edit::<64, _>(budget, |_, text| {
            text.iter_mut()
                .zip(keystream)
                .for_each(|(byte, key)| *byte ^= key)
        });
    }

    /// Runs `step` once, on a text of at most [`BOUNCE`] bytes that is not flat, and whose
    /// segments have been counted as work. `secret` says whether its result is.
    #[inline]
    pub(crate) fn in_one_piece(&mut self, secret: bool, step: impl FnOnce(InOut<'_>)) {
        if self.dst.run < self.len || self.src.run >= self.len {
            return self.bounce(secret, step);
        }
        // SAFETY: the destination is flat. The source is not, so it lies apart from it.
        let output = unsafe { core::slice::from_raw_parts_mut(self.dst.at, self.len) };
        self.source().copy_to(&mut Unmetered, output);
        step(InOut::in_place(output));
    }

    /// Never inlined, so that only this path has the copy in its frame.
    #[inline(never)]
    fn bounce(&mut self, secret: bool, step: impl FnOnce(InOut<'_>)) {
        #[repr(align(64))]
        struct Aligned([MaybeUninit<u8>; BOUNCE]);

        let mut copy = Aligned([MaybeUninit::uninit(); BOUNCE]);
        let start = copy.0[..self.len].as_mut_ptr().cast::<u8>();
        // SAFETY: the source has `len` bytes, which fill the first `len` of the copy.
        let copy = unsafe {
            let mut src = self.src;
            src.advance(&mut Unmetered, self.len, |piece, len, offset| {
                piece.copy_to_nonoverlapping(start.add(offset), len);
            });
            core::slice::from_raw_parts_mut(start, self.len)
        };
        step(InOut::in_place(copy));
        self.store(&mut Unmetered, copy);
        if secret {
            secret::wipe(copy);
        }
    }

    /// Zeroes the destination.
    #[inline]
    pub(crate) fn wipe(mut self, budget: &mut Budget<'_>) {
        self.output()
            .walk::<1>(budget, |_, piece| secret::wipe(piece.into_slice()));
    }
}
