//! Turns any [`Buffers`] into the flat, bounded pieces that drivers take.

use core::mem::MaybeUninit;

use super::cursor::{Meter, Unmetered, direct_len};
use super::{BLOCK, Buffers, InOut};
use crate::budget::{Budget, SLICE, SimdToken};
use crate::secret::{self, Secret};
use crate::target::{BARE_METAL, inline_unless_bare_metal};

/// A scattered text up to this long is copied together: for an Ethernet packet two copies cost
/// less than a driver call for each segment and each block that straddles two. A kernel's stack
/// has no room for that beside the section's save area.
pub(crate) const BOUNCE: usize = if BARE_METAL { 256 } else { 1504 };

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
            let mut granule;
            let mut straddling = None;
            let piece = if direct > 0 {
                // SAFETY: both runs cover these bytes, which stay borrowed through `self`.
                unsafe { InOut::from_raw(self.src.at, self.dst.at, direct) }
            } else {
                granule = Secret::<GRANULE>::zeroed();
                let copy = straddling.insert(&mut *granule);
                self.load_granule(meter, *copy);
                InOut::in_place(&mut copy[..self.len.min(GRANULE)])
            };
            let len = piece.len();
            // Its only call, so that it is inlined and needs no frame.
            step(meter, piece);
            if let Some(copy) = straddling {
                self.store_granule(meter, copy);
            }
            // SAFETY: both cursors have `self.len` bytes left, and a panic drops them.
            unsafe {
                self.src.skip(meter, len, self.len);
                self.dst.skip(meter, len, self.len);
            }
            self.len -= len;
        }
    }

    inline_unless_bare_metal!(
        fn load_granule(&self, meter: &mut impl Meter, granule: &mut [u8]) {
            self.source().copy_to(meter, granule);
        }

        fn store_granule(&mut self, meter: &mut impl Meter, granule: &[u8]) {
            self.store(meter, granule);
        }
    );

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

    /// XORs a text of at most 64 bytes with the start of `keystream`.
    #[inline]
    pub(crate) fn xor_with(mut self, budget: &mut Budget<'_>, keystream: &[u8]) {
        let mut copy = Secret::<64>::zeroed();
        let copy = &mut copy[..self.len.min(64)];
        self.source().copy_to(budget, copy);
        (copy.iter_mut().zip(keystream)).for_each(|(byte, key)| *byte ^= key);
        self.store(budget, copy);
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

impl InOut<'_> {
    /// [`Buffers::walk`] for a text that is known to be flat, which takes far less stack.
    #[inline(always)]
    pub(crate) fn walk(
        mut self,
        budget: &mut Budget<'_>,
        mut step: impl FnMut(SimdToken<'_>, InOut<'_>),
    ) {
        while self.len() > 0 {
            let simd = budget.spend(self.len().min(SLICE));
            step(simd, self.split_to(SLICE));
        }
    }
}
